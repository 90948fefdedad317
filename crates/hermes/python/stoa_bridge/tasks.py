"""Background tasks. Hermes' own `prompt.background` cannot be stopped, ask for approval, or be found again."""

import threading
import uuid
from typing import Any

from stoa_compat import hermes, storage, v0_19
from stoa_compat.install import declares_protocol

from . import goals, rpc
from .rpc import Json

STEP_CHARS = 120

# The agent of each task that is running, by the task's id.
_running: dict[str, Any] = {}


def install() -> None:
    rpc.register(start_task=_start, stop_task=_stop, steer_task=_steer, busy=_busy)
    rpc.provide("subagent.steer", _refuse_to_steer)


def _start(params: Json) -> Json:
    session, task_id = rpc.session_of(params), f"bg_{uuid.uuid4().hex[:12]}"
    parent, cwd = session.stored_id, session.cwd
    # Looked up now, so that a missing one refuses the task before it is announced.
    enter, leave, ask_as = hermes.enter_session, hermes.leave_session, hermes.set_approval_session
    agent = hermes.Agent(**hermes.background_agent_options(session.agent, task_id))
    storage.create(
        task_id, "subagent", model=agent.model, model_config={"_delegate_from": parent}, parent_session_id=parent
    )
    hermes.set_task_environment(task_id, {"cwd": cwd})
    agent.stoa_live_id = session.live_id
    _running[task_id] = agent
    task = {"subagent_id": task_id, "child_session_id": task_id, "goal": params["text"]}

    def report_tool(_call_id: str, name: str, arguments: Json) -> None:
        target = next((value for value in arguments.values() if isinstance(value, str)), "")
        step = {"tool_name": name, "text": hermes.redact(target)[:STEP_CHARS]}
        hermes.emit("stoa.task_progress", session.live_id, {**task, **step})

    agent.tool_start_callback = report_tool

    def converse() -> Any:
        if not declares_protocol():
            return v0_19.ask_through(session.live_id, agent.run_conversation, params["text"], task_id=task_id)
        # Hermes takes an answer only for an approval that was asked in the session's own name.
        ask_as(parent)
        return agent.run_conversation(params["text"], task_id=task_id)

    def run() -> None:
        tokens = enter(task_id, cwd=cwd, ui_session_id=session.live_id)
        try:
            result = converse()
        except Exception as error:  # The conversation is waiting to hear how the task ended.
            result = {"error": str(error)}
        finally:
            leave(tokens)
        status = "interrupted" if result.get("interrupted") else "failed" if result.get("error") else "completed"
        summary = result.get("final_response") or result.get("error") or ""
        storage.flush_usage()
        hermes.emit("stoa.task_ended", session.live_id, {**task, "status": status, "summary": summary})
        del _running[task_id]

    hermes.emit("stoa.task_started", session.live_id, task)
    threading.Thread(target=run, daemon=True).start()
    return {"task_id": task_id}


def _stop(params: Json) -> Json:
    agent = _running.get(params["task_id"])
    if agent:
        agent.interrupt()
    return {"found": agent is not None}


def _steer(params: Json) -> Json:
    agent = _running.get(params["task_id"])
    return {"found": bool(agent and agent.steer(params["text"]))}


def _refuse_to_steer(_: Json) -> Json:
    raise rpc.Refusal(rpc.INVALID, "a subagent can be steered from Hermes 0.21 on")


def _busy(_: Json) -> bool:
    """Whether work is going on, or a result is undelivered, that stopping the worker would lose."""
    if not (hermes.has("processes") and hermes.has("running_delegations")):
        return True
    processes = any(process.get("status") == "running" for process in hermes.processes.list_sessions())
    has_results = not hermes.processes.completion_queue.empty()
    return bool(_running or goals.judging or processes or hermes.running_delegations() or has_results)
