"""Subagents and background tasks: ties each to the conversation that started it."""

import threading
import uuid
from collections.abc import Callable
from typing import Any

from tools import approval
from tui_gateway import server

from . import rpc
from .rpc import Json

_background: dict[str, Any] = {}


def install() -> None:
    rpc.register(background=_start, stop_task=_stop, busy=_busy)
    rpc.wrap("tui_gateway.server", "_make_agent", _remember_owner)


_wrapped_children = threading.Lock()


def _remember_owner(original: Callable[..., Any], live_id: str, *args: Any, **kwargs: Any) -> Any:
    agent = original(live_id, *args, **kwargs)
    agent.stoa_live_id = live_id
    if _wrapped_children.acquire(blocking=False):
        rpc.wrap("tools.delegate_tool", "_run_single_child", _run_child)
    return agent


def _run_child(
    original: Callable[..., Any], task_index: int, goal: str, child: Any = None, parent_agent: Any = None, **kwargs: Any
) -> Any:
    if live_id := getattr(parent_agent, "stoa_live_id", None):
        _ask_through(live_id, child)
    return original(task_index, goal, child, parent_agent, **kwargs)


def _ask_through(live_id: str, agent: Any) -> None:
    """A child runs on a thread that belongs to no session, so its approvals would reach nobody."""
    run_conversation = agent.run_conversation

    def run(*args: Any, task_id: str, **kwargs: Any) -> Any:
        token = approval.set_current_session_key(task_id)
        approval.register_gateway_notify(task_id, lambda data: server._emit_approval_request(live_id, data))
        try:
            return run_conversation(*args, task_id=task_id, **kwargs)
        finally:
            approval.unregister_gateway_notify(task_id)
            approval.reset_current_session_key(token)

    agent.stoa_live_id = live_id
    agent.run_conversation = run


def _start(params: Json) -> Json:
    """`prompt.background`, but stored under its conversation, stoppable, and able to ask for approval."""
    from run_agent import AIAgent
    from tools.terminal_tool import register_task_env_overrides

    live_id, session, task_id = params["session_id"], rpc.session_of(params), f"bg_{uuid.uuid4().hex[:12]}"
    parent = session["session_key"]
    agent = AIAgent(**server._background_agent_kwargs(session["agent"], task_id))
    rpc.database().create_session(
        task_id, source="subagent", model=agent.model, model_config={"_delegate_from": parent}, parent_session_id=parent
    )
    register_task_env_overrides(task_id, {"cwd": server._terminal_task_cwd(session)})
    _ask_through(live_id, agent)
    _background[task_id] = agent
    task = {"subagent_id": task_id, "child_session_id": task_id, "goal": params["text"], "background": True}

    def run() -> None:
        tokens = server._set_session_context(task_id, cwd=server._session_cwd(session), ui_session_id=live_id)
        try:
            result = agent.run_conversation(params["text"], task_id=task_id)
        except Exception as error:  # The conversation is waiting to hear how the task ended.
            result = {"error": str(error)}
        finally:
            server._clear_session_context(tokens)
        status = "interrupted" if result.get("interrupted") else "failed" if result.get("error") else "completed"
        summary = result.get("final_response") or result.get("error") or ""
        rpc.emit("subagent.complete", live_id, {**task, "status": status, "summary": summary})
        del _background[task_id]

    rpc.emit("subagent.start", live_id, task)
    threading.Thread(target=run, daemon=True).start()
    return {"task_id": task_id}


def _stop(params: Json) -> None:
    if agent := _background.get(params["task_id"]):
        agent.interrupt()
    elif not rpc.call("subagent.interrupt", subagent_id=params["task_id"])["found"]:
        raise rpc.Refusal(rpc.CONFLICT, "that task has already ended")


def _busy(_: Json) -> bool:
    """Whether work is going on, or a result is undelivered, that closing a session would lose."""
    from tools.async_delegation import active_count
    from tools.process_registry import process_registry

    processes = any(process.get("status") == "running" for process in process_registry.list_sessions())
    return bool(_background or processes or active_count() or not process_registry.completion_queue.empty())
