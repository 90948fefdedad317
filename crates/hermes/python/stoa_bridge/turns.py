"""Readies a session for a turn, and reports what the turn's closing event leaves out."""

import contextlib
import functools
import sqlite3
import threading
import traceback
from collections.abc import Callable

from stoa_compat import hermes, live, storage

from . import footprint, handshake, rpc, sessions
from .rpc import Json

LOCK_SECONDS = 15
# Longer than Stoa allows a snapshot to take.
SNAPSHOT_SECONDS = 60

# For each session whose first tool waits for a snapshot, what lets it go on.
_held_tools: dict[str, threading.Event] = {}


def install() -> None:
    rpc.register(
        follow_history=_follow_history,
        prepare_turn=_prepare,
        await_queue=lambda params: rpc.session_of(params).wait_until_queue_is_done(),
        release_tools=_release_tools,
        compress=_compress,
        stop_compression=lambda params: rpc.session_of(params).stop_compression(),
    )


def _follow_history(params: Json) -> bool:
    """Gives the agent the history that is stored. Returns False if the session has to be opened anew for that."""
    session = rpc.idle_session_of(params)
    if session.stored_id != params["stored_id"]:
        return False
    if params["has_changed"] or session.has_drifted_from(params["rows"]):
        if not hermes.has("read_history"):
            return False
        session.reload_history()
    session.note_agreement_with(params["rows"])
    return True


def _prepare(params: Json) -> Json:
    """Waits until the session is idle, so that Hermes never merges the next prompt into another."""
    session = rpc.idle_session_of(params)
    _check_writable()
    footprint.note_turn()
    session.instruct(params["instructions"])
    session.clear_images()
    session.clear_steer()
    session.accept_steers()
    session.around_turns(functools.partial(_run_and_report, session))
    return {"paths": handshake.paths(session)}


def _check_writable() -> None:
    """Hermes would wait for minutes, and then run the turn and its tools with no record of them."""
    path = storage.path()
    try:
        with contextlib.closing(sqlite3.connect(f"{path.as_uri()}?mode=rw", LOCK_SECONDS, uri=True)) as connection:
            connection.execute("DELETE FROM sessions WHERE 0")
    except sqlite3.Error as error:
        advice = "Check that no other program holds it, and that this user may write to it."
        raise rpc.Refusal(rpc.INTERNAL, f"{path} cannot be written ({error}). {advice}") from error


def _run_and_report(session: live.LiveSession, run: Callable[[], Json]) -> Json:
    stored_id, cwd = session.stored_id, session.cwd
    session.accept_steers()
    with session.before_first_tool(functools.partial(_hold_tools, session)):
        result = run()
    try:
        storage.flush_usage()
        cwd = sessions.keep_cwd(session, stored_id, cwd)
    except Exception:  # The reply matters more than its footer.
        traceback.print_exc()
    report = {
        "paths": handshake.paths(session),
        "cwd": cwd,
        "exhausted": session.is_exhausted(result),
        "unused_steer": session.take_unused_steer(result),
    }
    hermes.emit("stoa.turn_report", session.live_id, report)
    return result


def _hold_tools(session: live.LiveSession) -> None:
    """Waits while Stoa takes a snapshot. A turn that calls no tool needs none, and no first token waits for one."""
    released = _held_tools[session.live_id] = threading.Event()
    hermes.emit("stoa.tools_held", session.live_id, {"cwd": session.cwd})
    released.wait(SNAPSHOT_SECONDS)
    del _held_tools[session.live_id]


def _release_tools(params: Json) -> None:
    if released := _held_tools.get(params["session_id"]):
        released.set()


def _compress(params: Json) -> Json:
    """`session.compress`, of a session that no other program holds, and which keeps its directory."""
    session = rpc.claimed_session_of(params)
    stored_id, cwd = session.stored_id, session.cwd
    with session.compressing():
        reply = rpc.call("session.compress", **params)
    sessions.keep_cwd(session, stored_id, cwd)
    return {"summary": reply.get("summary"), "message": reply.get("message")}
