"""A session that is open in the worker. Hermes keeps it as a dictionary, whose keys are known here alone."""

import contextlib
import functools
import os
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

from . import hermes, install

AGENT_START_SECONDS = 120
# Without these, Stoa could not tell that a turn is going on, or which conversation it belongs to.
REQUIRED_KEYS = ("agent", "agent_ready", "running", "session_key")

Result = dict[str, Any]

# Keeps a stop from reaching an agent whose compression has ended, where it would stop the next turn.
_compression_lock = threading.Lock()


class LiveSession:
    def __init__(self, live_id: str, record: dict[str, Any]) -> None:
        self.live_id = live_id
        self._record = record

    @classmethod
    def find(cls, live_id: str) -> "LiveSession | None":
        record = hermes.live_sessions.get(live_id)
        return None if record is None else cls(live_id, record)

    @classmethod
    def all_of(cls, stored_id: str) -> "list[LiveSession]":
        records = list(hermes.live_sessions.items())
        return [cls(live_id, record) for live_id, record in records if record.get("session_key") == stored_id]

    @property
    def agent(self) -> Any:
        return self._record["agent"]

    @property
    def stored_id(self) -> str:
        """A compression can move the agent to a new session a moment before the record follows."""
        return str(getattr(self.agent, "session_id", None) or self._record["session_key"])

    @property
    def cwd(self) -> str:
        return str(hermes.terminal_cwd(self._record))

    @property
    def database(self) -> Any:
        """The file that its agent writes to, if the agent says."""
        return getattr(getattr(self.agent, "_session_db", None), "db_path", None)

    @property
    def is_running(self) -> bool:
        return bool(self._record.get("running")) and not self._record.get("_finalized")

    def wait_until_idle(self) -> None:
        """Hermes announces the end of a turn a moment before it marks the session idle."""
        while self.is_running:
            time.sleep(0.002)

    def wait_until_queue_is_done(self) -> None:
        """Waits for the turn that is running, and for that of the prompt which Hermes has queued behind it."""
        while not self._record.get("_finalized"):
            with self._history_lock():
                if not (self._record.get("running") or self._record.get("queued_prompt")):
                    return
            time.sleep(0.02)

    def _history_lock(self) -> contextlib.AbstractContextManager[Any]:
        return self._record.get("history_lock") or contextlib.nullcontext()

    def has_drifted_from(self, stored_rows: int) -> bool:
        """Whether rows were stored or undone that the agent knows nothing of, even in the middle of its own turn."""
        agreed: int | None = self._record.get("stoa_surplus_rows")
        return agreed is not None and agreed != self._surplus(stored_rows)

    def note_agreement_with(self, stored_rows: int) -> None:
        self._record["stoa_surplus_rows"] = self._surplus(stored_rows)

    def _surplus(self, stored_rows: int) -> int:
        """Hermes merges and drops some rows as it loads them, so the two counts differ by a constant."""
        return stored_rows - len(self._record.get("history") or ())

    def reload_history(self) -> None:
        """Loads the history as `session.resume` does, and leaves the agent and its background work as they are."""
        if install.declares_protocol():
            history = hermes.read_history(self.stored_id, repair_alternation=True, include_row_ids=True)
        else:
            history = hermes.read_history(self.stored_id, repair_alternation=True)
            history = hermes.server.sanitize_replay_history(history)
        with self._history_lock():
            self._record["history"] = history
            self._record["history_version"] = int(self._record.get("history_version", 0)) + 1

    @contextlib.contextmanager
    def compressing(self) -> Iterator[None]:
        """Marks the time in which `stop_compression` acts."""
        self._record["stoa_compressing"] = True
        try:
            yield
        finally:
            with _compression_lock:
                del self._record["stoa_compressing"]
                if self._record.pop("stoa_compression_stopped", False):
                    self.agent.clear_interrupt()

    def stop_compression(self) -> None:
        """`session.interrupt` spares a compression that was asked for, but the agent itself can cancel one."""
        with _compression_lock:
            if self._record.get("stoa_compressing"):
                self._record["stoa_compression_stopped"] = True
                if install.declares_protocol():
                    hermes.cancel_compression(self.agent)
                else:
                    self.agent.interrupt()

    def clear_steer(self) -> None:
        """Drops a steer that the last turn never took. Stoa sends it as a message of its own."""
        if hermes.has("take_steer"):
            hermes.take_steer(self.agent)

    def accept_steers(self) -> None:
        """Ends the refusal that `take_unused_steer` begins."""
        vars(self.agent).pop("steer", None)

    def take_unused_steer(self, result: Result) -> str | None:
        """A steer that came too late. Left in the result, Hermes would send it itself, past Stoa's outbox and queue."""
        steers = [result.pop("pending_steer", None)]
        # On 0.19 it is still with the agent, and not in the result.
        if not install.declares_protocol() and hermes.has("take_steer"):
            self.agent.steer = lambda _text: False
            steers.append(hermes.take_steer(self.agent))
        return "\n".join(filter(None, steers)) or None

    def start_agent(self, model: dict[str, str] | None) -> str | None:
        """Returns why it did not start. `session.resume` takes no model, and `config.set` needs an agent for some."""
        if absent := [key for key in REQUIRED_KEYS if key not in self._record]:
            return f"Stoa cannot drive this Hermes safely: its sessions have no field {absent[0]}. Update Stoa."
        self._record["model_override"] = model
        hermes.enable_prompts()
        hermes.start_agent_build(self.live_id, self._record)
        self._record["agent_ready"].wait(AGENT_START_SECONDS)
        if self.agent is None:
            return self._record.get("agent_error") or "the agent did not start in time"
        return None

    def work_in(self, cwd: str | None) -> None:
        """Unlike `session.cwd.set`, this works during a turn, and with a path that only the back end has.

        Hermes stores a record's directory as the session's own at the next prompt. So the record names none where
        Hermes would choose the same, and the conversation goes on following the profile's directory.
        """
        self._record.update(cwd="", explicit_cwd=False)
        # Hermes mounts a directory in a session's own container only if the record names it.
        may_be_mounted = os.environ.get("TERMINAL_ENV") == "docker" and install.declares_protocol()
        if cwd and (cwd != self.cwd or may_be_mounted):
            self._record.update(cwd=cwd, explicit_cwd=True)
        hermes.register_cwd(self._record)

    def clear_images(self) -> None:
        self._record["attached_images"] = []

    def instruct(self, instructions: str) -> None:
        """Adds to the agent's prompt until the next call."""
        if "stoa_own_prompt" in vars(self.agent):
            self.agent.ephemeral_system_prompt = vars(self.agent).pop("stoa_own_prompt")
        if instructions:
            own = self.agent.stoa_own_prompt = self.agent.ephemeral_system_prompt
            self.agent.ephemeral_system_prompt = "\n\n".join(filter(None, (own, instructions)))

    def use_default_effort(self) -> None:
        self._record.pop("create_reasoning_override", None)
        self.agent.reasoning_config = hermes.default_reasoning(self.agent.model)

    def around_turns(self, wrapper: Callable[[Callable[[], Result]], Result]) -> None:
        """Has `wrapper` run each turn of this agent. Hermes reads the signature to know what to pass, so it is kept."""
        agent = self.agent
        if vars(agent).get("stoa_wrapped"):
            return
        run = agent.run_conversation

        @functools.wraps(run)
        def wrapped(*args: Any, **kwargs: Any) -> Result:
            return wrapper(functools.partial(run, *args, **kwargs))

        agent.run_conversation = wrapped
        agent.stoa_wrapped = True
        if hermes.has("on_provider_error"):
            agent._invoke_api_request_error_hook = functools.partial(_note_provider_error, agent)

    @contextlib.contextmanager
    def before_first_tool(self, wait: Callable[[], None]) -> Iterator[None]:
        """Calls `wait` once, just before the agent runs its first tool."""
        if not hermes.has("run_tools"):
            yield
            return
        agent = self.agent
        # On 0.19 this is a wrapper already, which stores steers, so it is put back and not deleted.
        usual = agent._execute_tool_calls

        def run_tools(*args: Any, **kwargs: Any) -> Any:
            agent._execute_tool_calls = usual
            wait()
            return usual(*args, **kwargs)

        agent._execute_tool_calls = run_tools
        try:
            yield
        finally:
            agent._execute_tool_calls = usual

    def is_exhausted(self, result: Result) -> bool:
        """Hermes takes a rate limit or an outage for an overflow when the provider words it like one."""
        status = vars(self.agent).pop("stoa_provider_status", None) or 0
        return bool(result.get("compression_exhausted")) and status != 429 and status < 500

    def claim(self) -> str | None:
        """Takes the session from no one. Returns Hermes' refusal if another program holds it."""
        if not (install.declares_protocol() and hermes.has("claim")):
            return None
        refusal = hermes.claim(self.live_id, self._record)
        return None if refusal is None else str(refusal)

    def release(self) -> None:
        """Lets another program take the session, unless a turn has begun. Hermes claims it again at the next one."""
        if not (install.declares_protocol() and hermes.has("release")):
            return
        with self._history_lock():
            if not self._record.get("running"):
                hermes.release(self._record)


def _note_provider_error(agent: Any, **details: Any) -> None:
    agent.stoa_provider_status = details.get("status_code")
    hermes.on_provider_error(agent, **details)


def is_user_turn(row: dict[str, Any]) -> bool:
    """Whether `/undo` counts this stored row."""
    if row["role"] != "user":
        return False
    return not install.declares_protocol() or hermes.user_turn_of(row) is not None


def answer_seconds() -> dict[str, float]:
    """How long each kind of question stays open, since no request says. Zero is for ever."""
    config = hermes.load_config()

    def setting(section: str, name: str) -> float | None:
        try:
            return float(config[section][name])
        except (KeyError, TypeError, ValueError):
            return None

    limits = (setting("clarify", "timeout"), setting("agent", "clarify_timeout"), 3600.0)
    clarify = next(limit for limit in limits if limit is not None) if install.declares_protocol() else 300.0
    return {"approval": setting("approvals", "timeout") or 300.0, "clarify": clarify, "sudo": 120.0, "secret": 300.0}


def await_titles(seconds: float) -> None:
    """Waits for the titles that are being written. Each then stores its cost, and its session if that is gone."""
    deadline = time.monotonic() + seconds
    for thread in threading.enumerate():
        if thread.name == "auto-title" and thread.is_alive():
            thread.join(max(0, deadline - time.monotonic()))
