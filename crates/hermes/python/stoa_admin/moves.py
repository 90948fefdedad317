"""Has a profile's working directories follow a folder that has moved. It runs in that profile's home."""

import os
from dataclasses import dataclass
from pathlib import Path

from stoa_compat import hermes

from . import Json, env_text, files, yaml_text

VARIABLES = ("TERMINAL_CWD", "MESSAGING_CWD", "HERMES_SHARED_AUTH_DIR")


@dataclass(frozen=True)
class Move:
    old: Path
    new: Path

    def of(self, written: object) -> str | None:
        """Where a directory is now, if it was inside the folder."""
        if not isinstance(written, str) or written.strip() in ("", "."):
            return None
        user_home = Path.home()
        expanded = Path(written.strip().replace("${HOME}", str(user_home))).expanduser()
        real = Path(os.path.realpath(user_home / expanded))
        if not real.is_relative_to(self.old) or real.is_relative_to(self.new):
            return None
        moved = self.new / real.relative_to(self.old)
        if not moved.is_dir():
            return None
        if written.startswith("~") and moved.is_relative_to(user_home):
            return f"~/{moved.relative_to(user_home)}"
        return str(moved)


def follow(request: Json) -> None:
    move = Move(Path(request["old"]), Path(request["new"]))
    _follow_in_settings(move)
    _follow_in_jobs(move)
    _follow_in_sessions(move, request["sessions"])


def _follow_in_settings(move: Move) -> None:
    before = files.current()
    variables = before[files.ENV]
    for name in VARIABLES:
        if moved := move.of(env_text.load(variables).get(name)):
            variables = env_text.changed(variables, name, moved)
    if variables != before[files.ENV]:
        files.write(files.home() / files.ENV, variables)
    terminal = yaml_text.load(before[files.CONFIG]).get("terminal")
    if isinstance(terminal, dict) and (moved := move.of(terminal.get("cwd"))):
        config = yaml_text.changed(before[files.CONFIG], ["terminal", "cwd"], moved)
        files.write(files.home() / files.CONFIG, config)


def _follow_in_jobs(move: Move) -> None:
    # Hermes would make the folders of its store when it read it.
    if not (files.home() / "cron/jobs.json").exists():
        return
    for job in hermes.list_jobs(include_disabled=True):
        if moved := move.of(job.get("workdir")):
            hermes.update_job(job["id"], {"workdir": moved})


def _follow_in_sessions(move: Move, directories: dict[str, str]) -> None:
    moves = {session_id: moved for session_id, cwd in directories.items() if (moved := move.of(cwd))}
    if moves:
        files.require_own_database()
    for session_id, moved in moves.items():
        hermes.store_cwd(session_id, moved)
