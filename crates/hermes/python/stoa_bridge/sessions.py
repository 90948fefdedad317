"""Starts a resumed session's agent, and keeps its directory, its options and its claim."""

from stoa_compat import hermes, preload, storage
from stoa_compat.live import LiveSession, answer_seconds

from . import footprint, rpc
from .rpc import Json


def install() -> None:
    rpc.register(
        start_agent=_start_agent,
        default_model=_default_model,
        use_default_effort=lambda params: rpc.idle_session_of(params).use_default_effort(),
        release=lambda params: rpc.idle_session_of(params).release(),
        move_unchecked=_move,
        draft_prompt=lambda params: preload.for_prompts(rpc.session_of(params).agent),
        has_grown=lambda _: footprint.has_grown(),
    )
    rpc.provide("session.workspace.move", _move)


def _move(params: Json) -> None:
    """Hermes' own method wants the directory to exist on this machine, whatever the back end."""
    hermes.store_cwd(params["session_key"], params["cwd"])
    for session in LiveSession.all_of(params["session_key"]):
        session.work_in(params["cwd"])


def _start_agent(params: Json) -> Json:
    session = rpc.session_of(params)
    session.work_in(params["cwd"])
    if reason := session.start_agent(params["model"]):
        raise rpc.Refusal(rpc.INTERNAL, reason)
    preload.for_turns()
    footprint.note_first_agent()
    return {"answer_seconds": answer_seconds()}


def _default_model(_: Json) -> Json:
    model = hermes.default_model()
    runtime = hermes.resolve_provider(requested=None, target_model=model)
    requested = runtime.get("requested_provider")
    return {"model": model, "provider": runtime["provider"] if requested in (None, "auto") else requested}


def keep_cwd(session: LiveSession, id_at_start: str, cwd_at_start: str) -> str:
    """Hermes forgets a `cd` when the next turn begins, and a continuation starts with no directory."""
    if not (hermes.has("shell_cwd") and hermes.has("store_cwd")):
        return cwd_at_start
    cwd: str = hermes.shell_cwd(id_at_start) or cwd_at_start
    inherited = session.stored_id != id_at_start and (storage.session(id_at_start) or {}).get("cwd")
    if cwd != cwd_at_start or inherited:
        hermes.store_cwd(session.stored_id, cwd)
        session.work_in(cwd)
    return cwd
