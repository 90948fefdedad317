"""Opens a stored session in the worker, in the directory that Stoa names."""

import functools
import importlib
import os
import threading
from collections.abc import Callable
from typing import Any

from hermes_constants import get_hermes_home
from tui_gateway import server

from . import models, rpc
from .rpc import Json

AGENT_START_SECONDS = 120


def install() -> None:
    _apply_terminal_config()
    rpc.register(whereabouts=lambda _: whereabouts(None), open=_open, set_cwd=_set_cwd, warm=_warm)
    rpc.keep_off_main_thread("command.dispatch", "session.close", "session.context_breakdown", "commands.catalog")
    rpc.wrap("tui_gateway.server", "_SlashWorker", _LazySlashWorker)
    rpc.wrap("tui_gateway.server", "_terminal_task_cwd", _terminal_cwd)
    rpc.wrap("os", "mkdir", functools.partial(_never_make_home, os.fspath(get_hermes_home())))


def _never_make_home(home: str, original: Callable[..., None], path: Any, *args: Any, **kwargs: Any) -> None:
    """Hermes makes the folders that it writes to, which would bring a deleted profile back as an empty one."""
    if os.fspath(path) == home and not os.access(home, os.F_OK):
        raise PermissionError(f"the profile at {home} has been deleted")
    original(path, *args, **kwargs)


def _apply_terminal_config() -> None:
    """Hermes' launcher does this for its own worker. Without it, a remote back end is taken for local."""
    apply = getattr(importlib.import_module("hermes_cli.config"), "apply_terminal_config_to_env", None)
    if apply:
        apply()


def _warm(_: Json) -> None:
    importlib.import_module("run_agent")


def whereabouts(session: Json | None) -> Json:
    """The home and the database that this worker, or this session's agent, really uses."""
    db = getattr((session or {}).get("agent"), "_session_db", None) or rpc.database()
    return {"home": os.path.realpath(get_hermes_home()), "database": os.path.realpath(db.db_path)}


def _open(params: Json) -> Json:
    stored_id = params["stored_id"]
    _resume_exactly(rpc.database())
    models.chosen[stored_id] = params["options"]
    try:
        live_id = rpc.call("session.resume", session_id=stored_id, source=params["source"])["session_id"]
        session = server._sessions[live_id]
        move_to(session, params["cwd"])
        server._start_agent_build(live_id, session)
        session["agent_ready"].wait(AGENT_START_SECONDS)
    finally:
        models.chosen.pop(stored_id, None)
    if session.get("agent") is None:
        reason = session.get("agent_error") or "the agent did not start in time"
        rpc.call("session.close", session_id=live_id)
        raise rpc.Refusal(rpc.INTERNAL, reason)
    # A pinned model keeps Hermes from following config.yaml by itself; Stoa starts a new worker for that.
    session["model_override"] = {"model": session["agent"].model, "provider": session["agent"].provider}
    return {"session_id": live_id}


def _resume_exactly(db: Any) -> None:
    """Hermes resumes a session's newest child in its place, even one that does not continue it."""
    follow = type(db).resolve_resume_session_id
    db.resolve_resume_session_id = lambda stored_id: stored_id if stored_id in models.chosen else follow(db, stored_id)


def move_to(session: Json, cwd: str | None) -> None:
    """Unlike `session.cwd.set`, this leaves the path unchecked and the shell that sessions share running."""
    session["stoa_cwd"] = cwd
    if cwd and server._is_local_terminal_backend():
        session["cwd"] = cwd
    server._register_session_cwd(session)


def _terminal_cwd(original: Callable[[Json | None], str], session: Json | None) -> str:
    return (session or {}).get("stoa_cwd") or original(session)


def keep_cwd(session: Json, key_at_start: str, cwd_at_start: str) -> str:
    """Hermes forgets a `cd` when the next turn begins, and a continuation starts with no directory."""
    from tools.terminal_tool import get_session_cwd

    db = rpc.database()
    cwd: str = get_session_cwd(key_at_start) or cwd_at_start
    inherited = session["session_key"] != key_at_start and (db.get_session(key_at_start) or {}).get("cwd")
    if cwd != cwd_at_start or inherited:
        db.update_session_cwd(session["session_key"], cwd)
        move_to(session, cwd)
    return cwd


def _set_cwd(params: Json) -> None:
    move_to(rpc.session_of(params), params["cwd"])


class _LazySlashWorker:
    """Hermes starts a 50 MB child with every session, for slash commands that most never run."""

    def __init__(self, start: Callable[..., Any], *args: Any, **kwargs: Any) -> None:
        self._start = functools.partial(start, *args, **kwargs)
        self._worker: Any = None
        self._lock = threading.Lock()

    def run(self, command: str) -> str:
        with self._lock:
            self._worker = self._worker or self._start()
        return str(self._worker.run(command))

    def close(self) -> None:
        if self._worker:
            self._worker.close()
