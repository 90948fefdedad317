"""Ends the worker, and all that it has started, when Stoa is killed.

Otherwise a turn would go on with nobody to show it to, beside the worker of the next Stoa.
"""

import contextlib
import os
import threading
import time
from collections.abc import Iterator

import psutil

LOOK_SECONDS = 0.1
MARKER = "STOA_WORKER"

_parent = os.getppid()


def install() -> None:
    threading.Thread(target=_watch, name="stoa-parent", daemon=True).start()


def _watch() -> None:
    while True:
        end_if_orphaned()


def end_if_orphaned() -> None:
    """It waits first, because the input closes a moment before the parent is gone."""
    time.sleep(LOOK_SECONDS)
    if os.getppid() == _parent:
        return
    for process in _marked_processes():
        with contextlib.suppress(psutil.Error):
            process.kill()
    os._exit(1)


def started_processes() -> set[psutil.Process]:
    """The worker's descendants, and those that have since been cut loose from it."""
    return {*psutil.Process().children(recursive=True), *_marked_processes()}


def _marked_processes() -> Iterator[psutil.Process]:
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if process.pid != os.getpid() and process.environ().get(MARKER) == os.environ[MARKER]:
                yield process
