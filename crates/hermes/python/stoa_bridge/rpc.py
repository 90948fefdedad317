"""Adds methods to the worker, and calls its own."""

import functools
import traceback
from collections.abc import Callable
from typing import Any

from stoa_compat import Unsupported, hermes
from stoa_compat.live import LiveSession

Json = dict[str, Any]
Handler = Callable[[Json], Any]

# Hermes' own codes.
INVALID = 4000
NOT_FOUND = 4007
CONFLICT = 4009
HELD_ELSEWHERE = 4090
INTERNAL = 5000


class Refusal(Exception):
    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code


def register(**handlers: Handler) -> None:
    """Adds each handler as `stoa.<name>`."""
    for name, handler in handlers.items():
        provide(f"stoa.{name}", handler)


def provide(method: str, handler: Handler) -> None:
    """Adds a method, unless Hermes has its own of that name."""
    hermes.methods.setdefault(method, functools.partial(_answer, handler))
    keep_off_main_thread(method)


def _answer(handler: Handler, request_id: object, params: Json) -> Json:
    reply: Json = {"jsonrpc": "2.0", "id": request_id}
    try:
        return {**reply, "result": handler(params)}
    except Refusal as refusal:
        code, message = refusal.code, str(refusal)
    except Unsupported as gap:
        code, message = INTERNAL, str(gap)
    except ValueError as error:
        code, message = INVALID, str(error)
    except Exception as error:  # Whatever Hermes raises, the caller is waiting for an answer.
        traceback.print_exc()
        code, message = INTERNAL, f"{type(error).__name__}: {error}"
    return {**reply, "error": {"code": code, "message": message}}


def keep_off_main_thread(*methods: str) -> None:
    hermes.replace("pooled_methods", frozenset(hermes.pooled_methods) | set(methods))


def call(method: str, **params: Any) -> Json:
    reply = hermes.handle_request({"jsonrpc": "2.0", "id": "stoa", "method": method, "params": params})
    if "error" in reply:
        raise Refusal(reply["error"]["code"], reply["error"]["message"])
    result: Json = reply["result"]
    return result


def session_of(params: Json) -> LiveSession:
    session = LiveSession.find(params["session_id"])
    if session is None:
        raise Refusal(NOT_FOUND, "the session is no longer open in the worker")
    return session


def idle_session_of(params: Json) -> LiveSession:
    session = session_of(params)
    session.wait_until_idle()
    return session


def claimed_session_of(params: Json) -> LiveSession:
    """The session once it is idle, and no other program can write to it."""
    session = idle_session_of(params)
    if refusal := session.claim():
        raise Refusal(HELD_ELSEWHERE, refusal)
    return session
