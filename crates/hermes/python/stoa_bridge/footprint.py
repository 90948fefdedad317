"""Keeps a worker small, and tells when it has grown."""

import contextlib
import functools
import gc
import sys
import threading
from collections.abc import Iterator
from typing import Any

import psutil
from pydantic import BaseModel

from . import parent

GROWN = 1.4

# The worker's bytes when its first turn began.
_usual_size: int | None = None
# Those that it had started with its first agent, which are its MCP servers.
_usual_processes: set[psutil.Process] = set()


@contextlib.contextmanager
def lean_imports() -> Iterator[None]:
    """Import Hermes' worker inside this, before it serves any request."""
    # httpx loads its command line, with click and rich, unless that cannot be imported.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    # Hermes declares hundreds of models for its protocol, of which Stoa uses few. Each is now built at its first use.
    _build_one_model_at_a_time()
    BaseModel.model_config["defer_build"] = True
    try:
        yield
    finally:
        del BaseModel.model_config["defer_build"]


def _build_one_model_at_a_time() -> None:
    """pydantic's late building is not safe between threads."""
    lock = threading.RLock()
    rebuild = vars(BaseModel)["model_rebuild"].__func__

    def model_rebuild(model: type, /, *, _parent_namespace_depth: int = 2, **options: Any) -> Any:
        # pydantic looks for names in its caller's frame, which is now one further up.
        depth = _parent_namespace_depth and _parent_namespace_depth + 1
        with lock:
            return rebuild(model, _parent_namespace_depth=depth, **options)

    BaseModel.model_rebuild = classmethod(model_rebuild)


@functools.cache
def note_first_agent() -> None:
    _usual_processes.update(parent.started_processes())
    # What is loaded by now stays for good, so garbage collection need not look at it.
    gc.freeze()
    gc.enable()


def note_turn() -> None:
    global _usual_size
    if _usual_size is None:
        _usual_size = _size()


@contextlib.contextmanager
def growing_on_purpose() -> Iterator[None]:
    """For what is worth keeping loaded, such as a speech model."""
    global _usual_size
    before = _size()
    try:
        yield
    finally:
        if _usual_size is not None:
            _usual_size += max(0, _size() - before)


def has_grown() -> bool:
    """Not while it has a process that a turn has left, such as a browser or a kernel of `execute_code`."""
    is_large = _usual_size is not None and _size() > _usual_size * GROWN
    return is_large and parent.started_processes() <= _usual_processes


def _size() -> int:
    return int(psutil.Process().memory_info().rss)
