"""Listens to the judge of a goal. Hermes' protocol gives its verdict only as a line of text."""

import functools
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from . import hermes

Verdict = dict[str, Any]
# Given a session's stored id, it lasts for one judgement, and its dictionary is filled with the verdict.
Listener = Callable[[str], AbstractContextManager[Verdict]]

# While a thread judges, `expected` is the goal as it last stored or found it.
_judge = threading.local()
# Makes looking at the stored goal and storing the judge's copy one step.
_saving = threading.Lock()


def is_supported() -> bool:
    return all(map(hermes.has, ("GoalManager", "judge_turn", "load_goal", "save_goal")))


def listen(listener: Listener) -> None:
    """Hands each verdict to the listener, and leaves the next turn to it."""
    evaluate = hermes.judge_turn
    hermes.replace("save_goal", functools.partial(_save, hermes.save_goal))

    @functools.wraps(evaluate)
    def judged(manager: Any, *args: Any, **kwargs: Any) -> Any:
        with listener(manager.session_id) as verdict:
            _judge.expected = manager.state and manager.state.to_json()
            # If the judging breaks off, the goal is reported as it stands.
            verdict["next_prompt"] = None
            try:
                decision = evaluate(manager, *args, **kwargs)
                if _stored(manager.session_id) == _judge.expected:
                    verdict["next_prompt"] = decision.get("continuation_prompt")
                elif prompt := _prompt_if_amended(manager):
                    verdict["next_prompt"] = prompt
                else:
                    verdict.clear()
            finally:
                del _judge.expected
        return {**decision, "should_continue": False}

    hermes.GoalManager.evaluate_after_turn = judged


def _prompt_if_amended(judged: Any) -> str | None:
    """The next prompt of a goal that was only added to while it was judged, as by `/subgoal`."""
    current = hermes.GoalManager(judged.session_id)
    is_same = current.is_active() and current.state.created_at == judged.state.created_at
    return str(current.next_continuation_prompt()) if is_same else None


def _stored(session_id: str) -> str | None:
    state = hermes.load_goal(session_id)
    return None if state is None else str(state.to_json())


def _save(save: Callable[[str, Any], None], session_id: str, state: Any) -> None:
    """The judge stores the copy that it began with, which would undo a pause or a new goal from meanwhile."""
    with _saving:
        if not hasattr(_judge, "expected"):
            save(session_id, state)
        elif _stored(session_id) == _judge.expected:
            save(session_id, state)
            _judge.expected = _stored(session_id)
