"""Decides the skill and memory writes that Hermes has staged."""

import contextlib
import json

from stoa_admin import files
from stoa_admin.preview_files import content_of, digest_of
from stoa_admin.preview_skills import steps_of
from stoa_compat import hermes

from . import rpc, skill_trash
from .rpc import Json


def install() -> None:
    rpc.register(writes_command=_command, approve_write=_approve)


def _command(params: Json) -> Json:
    return {"output": _run(params["subsystem"], params["words"])}


def _run(subsystem: str, words: list[str]) -> str | None:
    """The handler behind `/skills approve …` and `/memory …`, without the process that a slash command costs."""

    def set_gate(enabled: bool) -> None:
        files.set_value([subsystem, "write_approval"], enabled)

    store = hermes.load_memory()
    output: str | None = hermes.writes_command(subsystem, words, memory_store=store, set_mode_fn=set_gate)
    return output


def _approve(params: Json) -> Json | None:
    """Has Hermes apply a write. Returns None, and does nothing, if it or its files are not as they were previewed."""
    home = files.home()
    if not _is_as_previewed(params):
        return None
    with contextlib.ExitStack() as copies:
        for step in steps_of(params["payload"]):
            if step.get("action") == "delete":
                copies.enter_context(skill_trash.copy_kept(str(step.get("name") or params["payload"].get("name"))))
        output = _run(params["subsystem"], ["approve", params["id"]])
    written = [name for name in params["base"] if (home / name).is_file()]
    return {"output": output or "", "modified_at": {name: (home / name).stat().st_mtime for name in written}}


def _is_as_previewed(params: Json) -> bool:
    home = files.home()
    record = home / "pending" / params["subsystem"] / f"{params['id']}.json"
    if not record.is_file() or json.loads(record.read_bytes()).get("payload") != params["payload"]:
        return False
    return all(digest_of(content_of(home / name)) == digest for name, digest in params["base"].items())
