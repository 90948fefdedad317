"""Goals. Hermes keeps and judges them, and each continuation goes through Stoa's outbox, queue and caps."""

import contextlib
from collections.abc import Iterator
from typing import Any

from stoa_compat import goals, hermes
from stoa_compat.live import LiveSession

from . import rpc
from .rpc import Json

DEFAULT_MAX_TURNS = 20

# The stored ids of the sessions whose last turn is being judged.
judging: set[str] = set()


def install() -> None:
    rpc.register(set_goal=_set, pause_goal=_pause, resume_goal=_resume, clear_goal=_clear)
    if goals.is_supported():
        goals.listen(_report)


@contextlib.contextmanager
def _report(stored_id: str) -> Iterator[Json]:
    sessions = LiveSession.all_of(stored_id)
    verdict: Json = {}
    judging.add(stored_id)
    for session in sessions:
        hermes.emit("stoa.goal_judging", session.live_id, {"stored_id": stored_id})
    try:
        yield verdict
    finally:
        judging.discard(stored_id)
        for session in sessions:
            report = {"stands": bool(verdict), "next_prompt": verdict.get("next_prompt")}
            hermes.emit("stoa.goal_judged", session.live_id, report)


def _manager(params: Json) -> Any:
    max_turns = (hermes.load_config().get("goals") or {}).get("max_turns") or DEFAULT_MAX_TURNS
    return hermes.GoalManager(params["stored_id"], default_max_turns=int(max_turns))


def _set(params: Json) -> None:
    _manager(params).set(params["text"])


def _pause(params: Json) -> None:
    _manager(params).pause(reason=params["reason"])


def _resume(params: Json) -> Json:
    """Its count of turns goes on, unless that is what paused it."""
    manager = _manager(params)
    if not manager.is_active() and manager.has_goal():
        manager.resume(reset_budget=manager.state.turns_used >= manager.state.max_turns)
    return {"next_prompt": manager.next_continuation_prompt()}


def _clear(params: Json) -> None:
    _manager(params).clear()
