"""Adds methods to the worker, calls its own, and wraps its functions."""

import functools
import importlib
import sys
import time
from collections.abc import Callable
from typing import Any

from tui_gateway import server

Json = dict[str, Any]
Handler = Callable[[Json], Any]

INVALID = 4000
NOT_FOUND = 4007
CONFLICT = 4009
INTERNAL = 5000


class Refusal(Exception):
    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code


def register(**handlers: Handler) -> None:
    """Adds each handler as `stoa.<name>`."""
    for name, handler in handlers.items():
        server.method(f"stoa.{name}")(functools.partial(_answer, handler))
        keep_off_main_thread(f"stoa.{name}")


def _answer(handler: Handler, request_id: object, params: Json) -> Json:
    reply: Json = {"jsonrpc": "2.0", "id": request_id}
    try:
        return {**reply, "result": handler(params)}
    except Refusal as refusal:
        code, message = refusal.code, str(refusal)
    except ValueError as error:
        code, message = INVALID, str(error)
    except Exception as error:  # Whatever Hermes raises, the caller is waiting for an answer.
        code, message = INTERNAL, f"{type(error).__name__}: {error}"
    return {**reply, "error": {"code": code, "message": message}}


def keep_off_main_thread(*methods: str) -> None:
    """The main thread reads requests, so a slow method there would hold up every conversation."""
    server._LONG_HANDLERS = frozenset(getattr(server, "_LONG_HANDLERS", ())) | set(methods)


def call(method: str, **params: Any) -> Json:
    reply = server.handle_request({"jsonrpc": "2.0", "id": "stoa", "method": method, "params": params})
    if "error" in reply:
        raise Refusal(reply["error"]["code"], reply["error"]["message"])
    result: Json = reply["result"]
    return result


def emit(event: str, live_id: str, payload: Json) -> None:
    server._emit(event, live_id, payload)


def wrap(module_name: str, name: str, wrapper: Callable[..., Any]) -> None:
    """Routes calls of a Hermes function to `wrapper(original, ...)`, if this Hermes has it."""
    try:
        module = importlib.import_module(module_name)
        original = getattr(module, name)
    except (ImportError, AttributeError):
        print(f"stoa: this Hermes has no {module_name}.{name}", file=sys.stderr)
        return
    setattr(module, name, functools.partial(wrapper, original))


def session_of(params: Json) -> Json:
    session: Json | None = server._sessions.get(params["session_id"])
    if session is None:
        raise Refusal(NOT_FOUND, "the session is no longer open in the worker")
    return session


def idle_session_of(params: Json) -> Json:
    """Hermes announces the end of a turn a moment before it marks the session idle."""
    session = session_of(params)
    while session.get("running") and not session.get("_finalized"):
        time.sleep(0.002)
    return session


def database() -> Any:
    db = server._get_db()
    if db is None:
        raise Refusal(INTERNAL, f"Hermes cannot open state.db: {getattr(server, '_db_error', 'no reason given')}")
    return db
