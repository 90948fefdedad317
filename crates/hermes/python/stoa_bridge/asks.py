"""Gives every question an id and an expiry, and says when it is over.

Hermes answers approvals oldest first and without ids, so a late click would approve a later command.
"""

import inspect
import uuid
from collections.abc import Callable
from typing import Any

from gateway.session_context import get_session_env
from tools import approval

from . import rpc
from .rpc import Json


def install() -> None:
    rpc.register(approve=_approve)
    rpc.wrap("tools.approval", "_await_gateway_decision", _await_approval)
    rpc.wrap("tui_gateway.server", "_emit_approval_request", _announce_approval)
    rpc.wrap("tui_gateway.server", "_block", _await_answer)


# The live session in which each open approval was announced.
_announced_in: dict[str, str] = {}


def _await_approval(original: Callable[..., Any], key: str, notify: Any, data: Json, **kwargs: Any) -> Any:
    request_id = uuid.uuid4().hex
    data.update(request_id=request_id, timeout=approval._get_approval_timeout())
    try:
        return original(key, notify, data, **kwargs)
    finally:
        if live_id := _announced_in.pop(request_id, None):
            rpc.emit("stoa.ask_closed", live_id, {"request_id": request_id})


def _announce_approval(original: Callable[..., None], live_id: str, data: Json) -> None:
    if "request_id" in data:
        _announced_in[data["request_id"]] = live_id
    original(live_id, data)


def _approve(params: Json) -> None:
    with approval._lock:
        for queue in approval._gateway_queues.values():
            for entry in queue:
                if entry.data.get("request_id") == params["request_id"]:
                    queue.remove(entry)
                    entry.result = params["choice"]
                    entry.event.set()
                    return
    raise rpc.Refusal(rpc.CONFLICT, "the approval has expired")


def _await_answer(original: Callable[..., str], event: str, live_id: str, payload: Json, **kwargs: Any) -> str:
    if event == "terminal.read.request":
        return ""  # Only Hermes' desktop app has a terminal pane to read.
    # The callback for secrets is one per process, and names whichever session last began a turn.
    live_id = get_session_env("HERMES_UI_SESSION_ID", "") or live_id
    payload["timeout"] = kwargs.get("timeout", inspect.signature(original).parameters["timeout"].default)
    try:
        return original(event, live_id, payload, **kwargs)
    finally:
        rpc.emit("stoa.ask_closed", live_id, {"request_id": payload.get("request_id")})
