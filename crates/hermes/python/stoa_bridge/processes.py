"""Reports a running command's output, and lists and stops a conversation's background processes.

Hermes' own `process.list` and `process.kill` need an open session, lose sight of a process when a compression moves
the conversation to another session, and leave secrets in the output.
"""

import contextlib
import threading
import time
from collections.abc import Iterator

from stoa_compat import commands, hermes
from stoa_compat.commands import BackgroundProcess, ForegroundCommand

from . import rpc
from .rpc import Json

REPORT_SECONDS = 0.25
RUNNING_OUTPUT_CHARS = 2000
BACKGROUND_OUTPUT_CHARS = 8000


def install() -> None:
    rpc.register(processes=_list, stop_process=_stop)
    commands.around_foreground_commands(_reporting)


def _list(params: Json) -> list[Json]:
    return [_describe(process) for process in BackgroundProcess.all_of(params["stored_ids"])]


def _describe(process: BackgroundProcess) -> Json:
    return {
        "id": process.id,
        "command": process.command,
        "running": process.is_running,
        "seconds": max(0, int(time.time() - process.started_at)) if process.is_running else None,
        "stopped": process.was_stopped,
        "exit_code": process.exit_code,
        "output": process.output(BACKGROUND_OUTPUT_CHARS),
    }


def _stop(params: Json) -> Json:
    for process in BackgroundProcess.all_of(params["stored_ids"]):
        if process.id == params["process_id"]:
            if failure := process.stop():
                raise rpc.Refusal(rpc.INTERNAL, failure)
            return {"found": True}
    return {"found": False}


@contextlib.contextmanager
def _reporting(command: ForegroundCommand) -> Iterator[None]:
    ended = threading.Event()
    threading.Thread(target=_report, args=(command, ended), name="stoa-command", daemon=True).start()
    try:
        yield
    finally:
        ended.set()


def _report(command: ForegroundCommand, ended: threading.Event) -> None:
    """Tells of each change to the output or to the whole seconds, at a pace that a flood does not raise."""
    began = time.monotonic()
    reported: Json = {"output": "", "seconds": 0}
    while not ended.wait(REPORT_SECONDS):
        progress = {"output": command.output(RUNNING_OUTPUT_CHARS), "seconds": int(time.monotonic() - began)}
        if progress != reported:
            hermes.emit("stoa.command_progress", command.live_id, {"tool_id": command.tool_id, **progress})
            reported = progress
