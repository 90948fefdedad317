"""The commands that the agent's `terminal` tool runs, in the foreground and in the background."""

import contextlib
import contextvars
import functools
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from . import hermes

# The line by which Hermes learns a command's last directory. It is not the command's own output.
_DIRECTORY_LINE = re.compile(r"\n?__HERMES_CWD_.*")
# How much text before a tail is searched for secrets too, so that the cut leaves no half of one.
_SECRET_CHARS = 8000


@dataclass
class ForegroundCommand:
    """A command that a tool call is waiting for."""

    live_id: str
    tool_id: str
    command: str
    collector: Any = None

    def output(self, length: int) -> str:
        """The end of what it has printed so far."""
        printed = self.collector.render() if self.collector else ""
        return _safe_tail(_DIRECTORY_LINE.sub("", printed), self.command, length)


_current: contextvars.ContextVar[ForegroundCommand | None] = contextvars.ContextVar("stoa_command", default=None)


def around_foreground_commands(watch: Callable[[ForegroundCommand], contextlib.AbstractContextManager[None]]) -> None:
    """Runs each foreground command inside `watch`. Hermes itself tells of one's output only at its end."""
    needed = ("ShellEnvironment", "OutputCollector", "tool_call_id", "session_variable", "hide_secrets")
    if not all(map(hermes.has, needed)):
        return
    execute = hermes.ShellEnvironment.execute
    begin_collecting = hermes.OutputCollector.__init__

    @functools.wraps(execute)
    def execute_watched(environment: Any, command: str, *args: Any, **kwargs: Any) -> Any:
        # The file tools run commands too. Only the `terminal` tool bounds what is captured.
        if not kwargs.get("bounded_capture"):
            return execute(environment, command, *args, **kwargs)
        running = ForegroundCommand(hermes.session_variable("HERMES_UI_SESSION_ID"), hermes.tool_call_id.get(), command)
        token = _current.set(running)
        try:
            with watch(running):
                return execute(environment, command, *args, **kwargs)
        finally:
            _current.reset(token)

    @functools.wraps(begin_collecting)
    def note_collector(collector: Any, *args: Any, **kwargs: Any) -> None:
        begin_collecting(collector, *args, **kwargs)
        if running := _current.get():
            running.collector = collector

    hermes.ShellEnvironment.execute = execute_watched
    hermes.OutputCollector.__init__ = note_collector


class BackgroundProcess:
    """A process in Hermes' registry, which keeps one for a while after its end."""

    def __init__(self, record: Any) -> None:
        self._record = record
        self.id: str = record.id
        self.command: str = record.command
        self.started_at: float = record.started_at
        self.is_running: bool = not record.exited
        self.was_stopped: bool = record.exited and record.completion_reason == "killed"
        self.exit_code: int | None = record.exit_code

    @classmethod
    def all_of(cls, stored_ids: list[str]) -> "list[BackgroundProcess]":
        """Those that these sessions have started, oldest first."""
        records = [hermes.processes.get(listed["session_id"]) for listed in hermes.processes.list_sessions()]
        own = [cls(record) for record in records if record and record.session_key in stored_ids]
        return sorted(own, key=lambda process: process.started_at)

    def output(self, length: int) -> str:
        """The end of what it has printed."""
        return _safe_tail(self._record.output_buffer or "", self.command, length)

    def stop(self) -> str | None:
        """Ends it and its children. Returns why that failed."""
        outcome = hermes.processes.kill_process(self.id)
        return str(outcome.get("error")) if outcome.get("status") == "error" else None


def _safe_tail(output: str, command: str, length: int) -> str:
    """The last whole lines that fit, with secrets hidden as they are in a tool's result."""
    hidden: str = hermes.hide_secrets(output[-(length + _SECRET_CHARS) :], command)
    if len(hidden) <= length:
        return hidden
    tail = hidden[-length:]
    return tail.partition("\n")[2] or tail
