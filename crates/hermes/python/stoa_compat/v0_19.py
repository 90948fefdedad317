"""Makes Hermes 0.19 speak the protocol that later versions declare. It is frozen, as that release is.

This is the only module that patches the worker. If one of them is absent, the worker does not start.
"""

import ast
import concurrent.futures
import contextvars
import functools
import importlib
import importlib.util
import inspect
import threading
import time
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

from . import hermes, names

Json = dict[str, Any]
Original = Callable[..., Any]

# For each kind of question that is not an approval, the field that its `<kind>.respond` method takes.
ANSWER_FIELDS = {"clarify": "answer", "sudo": "password", "secret": "value"}

# The kind of each open question, and the live session of each open approval, by id.
_questions: dict[str, str] = {}
_approvals: dict[str, str] = {}
# A turn's agent loop and its closing event run on one thread.
_turn = threading.local()


def install() -> None:
    _patch(f"{names.SERVER}:_emit", _emit)
    _patch(f"{names.SERVER}:_block", _await_answer)
    _patch(f"{names.SERVER}:_emit_approval_request", _request_approval)
    _patch(f"{names.SERVER}:_make_agent", _make_agent)
    _patch(f"{names.SERVER}:_SlashWorker", _LazySlashWorker)
    _patch(f"{names.SERVER}:_terminal_task_cwd", _terminal_cwd)
    _patch("tui_gateway.entry:dispatch", _dispatch)
    _patch("tools.approval:_await_gateway_decision", _await_approval)
    _patch("tools.delegate_tool:_run_single_child", _run_child)
    # It cuts `@file:…` out of the text that it stores, so a retry would go without the file.
    _patch("agent.context_references:_remove_reference_tokens", lambda _, message, __: message)
    _patch("agent.context_references:preprocess_context_references", _expand_references)

    _serve("ping", lambda _: {"pong": True})
    _serve("client.capabilities", lambda _: {"server_requests": ["approval", *ANSWER_FIELDS]})
    _serve("approval.respond", _approve)
    _serve("clarify.lock", _lock_answer)
    _serve("image.attach", _attach_image)
    hermes.methods["config.set"] = functools.partial(_set_config, hermes.methods["config.set"])


def _patch(name: str, wrapper: Original) -> None:
    """Routes the calls of a function to `wrapper(original, ...)`."""
    module, _, attribute = name.partition(":")
    setattr(importlib.import_module(module), attribute, functools.partial(wrapper, names.find(name)))


def _serve(method: str, handler: Callable[[Json], Json]) -> None:
    hermes.methods[method] = lambda request_id, params: hermes.server._ok(request_id, handler(params))


# Questions: it sends them as events, and answers approvals oldest first and without ids.


def _request(method: str, request_id: str, live_id: str, params: Json) -> None:
    frame = {"jsonrpc": "2.0", "id": request_id, "method": method, "params": {**params, "session_id": live_id}}
    hermes.server.write_json(frame)


def _cancel(method: str, request_id: str, live_id: str, deadline: float) -> None:
    reason = "timeout" if time.monotonic() >= deadline else "resolved"
    hermes.emit("request.cancel", live_id, {"id": request_id, "method": method, "reason": reason})


def _emit(original: Original, event: str, live_id: str, payload: Json | None = None) -> None:
    kind, fields = event.removesuffix(".request"), payload or {}
    if event == "approval.request":
        _request(kind, fields["request_id"], live_id, fields)
    elif kind in ANSWER_FIELDS:
        _questions[fields["request_id"]] = kind
        questions = [{"qid": "q0", "question": fields.get("question"), "choices": fields.get("choices")}]
        _request(kind, fields["request_id"], live_id, {"questions": questions} if kind == "clarify" else fields)
    elif event == "message.complete":
        original(event, live_id, {**fields, **_error_surface()})
    else:
        original(event, live_id, payload)


def _dispatch(original: Original, frame: Any) -> Any:
    """Takes a response to a request, which it would refuse as a request with no method."""
    if not isinstance(frame, dict) or "method" in frame:
        return original(frame)
    request_id = str(frame.get("id"))
    if request_id in _approvals:
        _approve({"request_id": request_id, "choice": "deny"})
    else:
        _answer(request_id, (frame.get("result") or {}).get("value", ""))
    return None


def _answer(request_id: str, text: str) -> bool:
    kind = _questions.get(request_id)
    if kind is None:
        return False
    reply = hermes.methods[f"{kind}.respond"]("stoa", {"request_id": request_id, ANSWER_FIELDS[kind]: text})
    return bool(reply.get("result", {}).get("status") == "ok")


def _lock_answer(params: Json) -> Json:
    return {"status": "ok" if _answer(params["request_id"], params["answer"] or "") else "expired"}


def _await_answer(original: Original, event: str, live_id: str, payload: Json, **kwargs: Any) -> Any:
    kind = event.removesuffix(".request")
    if kind not in ANSWER_FIELDS:
        return ""  # Only its desktop app has a terminal pane to read.
    # The callback for secrets is one per process, and names whichever session last began a turn.
    live_id = names.find("gateway.session_context:get_session_env")("HERMES_UI_SESSION_ID", "") or live_id
    deadline = time.monotonic() + kwargs.get("timeout", inspect.signature(original).parameters["timeout"].default)
    try:
        return original(event, live_id, payload, **kwargs)
    finally:
        if _questions.pop(payload.get("request_id", ""), None):
            _cancel(kind, payload["request_id"], live_id, deadline)


def _await_approval(original: Original, key: str, notify: Any, data: Json, **kwargs: Any) -> Any:
    request_id = data["request_id"] = uuid.uuid4().hex
    deadline = time.monotonic() + names.find("tools.approval:_get_approval_timeout")()
    try:
        return original(key, notify, data, **kwargs)
    finally:
        if live_id := _approvals.pop(request_id, None):
            _cancel("approval", request_id, live_id, deadline)


def _request_approval(original: Original, live_id: str, data: Json) -> None:
    _approvals[data.setdefault("request_id", uuid.uuid4().hex)] = live_id
    original(live_id, data)


def _approve(params: Json) -> Json:
    approval = names.find("tools.approval:")
    with approval._lock:
        for queue in approval._gateway_queues.values():
            for entry in queue:
                if entry.data.get("request_id") == params["request_id"]:
                    queue.remove(entry)
                    entry.result = params["choice"]
                    entry.event.set()
                    return {"resolved": 1}
    return {"resolved": 0}


def _run_child(
    original: Original, task_index: int, goal: str, child: Any = None, parent_agent: Any = None, **kwargs: Any
) -> Any:
    """A subagent runs on a thread that belongs to no session, so its approvals would reach nobody."""
    if live_id := getattr(parent_agent, "stoa_live_id", None):
        child.stoa_live_id = live_id
        child.run_conversation = functools.partial(ask_through, live_id, child.run_conversation)
    return original(task_index, goal, child, parent_agent, **kwargs)


def ask_through(live_id: str, run: Original, *args: Any, task_id: str, **kwargs: Any) -> Any:
    """Runs a child agent's turn with approvals of its own, which are shown in that session."""
    approval = names.find("tools.approval:")
    token = approval.set_current_session_key(task_id)
    approval.register_gateway_notify(task_id, lambda data: hermes.server._emit_approval_request(live_id, data))
    try:
        return run(*args, task_id=task_id, **kwargs)
    finally:
        approval.unregister_gateway_notify(task_id)
        approval.reset_current_session_key(token)


# Turns: it does not say why one failed.


def _make_agent(original: Original, live_id: str, *args: Any, **kwargs: Any) -> Any:
    agent = original(live_id, *args, **kwargs)
    agent.stoa_live_id = live_id
    run = agent.run_conversation

    @functools.wraps(run)
    def watched(*args: Any, **kwargs: Any) -> Any:
        _turn.result = run(*args, **kwargs)
        return _turn.result

    agent.run_conversation = watched
    # It would add a steer to a tool's result that it has stored already, and so never store the steer.
    agent._drain_pending_steer = lambda: None
    agent._execute_tool_calls = functools.partial(_run_tools_then_steer, agent, agent._execute_tool_calls)
    if compressor := getattr(agent, "context_compressor", None):
        compressor.compress = functools.wraps(compressor.compress)(
            functools.partial(_until_interrupted, agent, compressor.compress)
        )
    if record := hermes.live_sessions.get(live_id):
        # A pinned model keeps it from following config.yaml by itself, which it does with the old key.
        record["model_override"] = {"model": agent.model, "provider": agent.provider}
        # A lazy resume leaves this out, so the model would not be told that a tool call was cut short by a crash.
        record["history"] = hermes.server.sanitize_replay_history(record["history"])
    return agent


def _run_tools_then_steer(agent: Any, run_tools: Original, reply: Any, messages: list[Json], *args: Any) -> None:
    """Stores a steer as later versions do: as a message of the user's, after the results."""
    run_tools(reply, messages, *args)
    if not agent._interrupt_requested and (steer := hermes.take_steer(agent)):
        marked = names.find("agent.prompt_builder:format_steer_marker")(steer)
        messages.append({"role": "user", "content": marked.lstrip()})
        names.find("agent.tool_executor:_flush_session_db_after_tool_progress")(agent, messages, stage="steer")


def _expand_references(original: Original, message: str, **options: Any) -> Any:
    """It refuses a message that names too large a file, where later versions leave the file to the agent's tools."""
    result = original(message, **options)
    if result.blocked:
        advice = "too large to include, so the agent has to read it with its tools"
        warnings = "".join(f"\n- {reference.raw}: {advice}" for reference in result.references)
        result.message = f"{message}\n\n--- Context Warnings ---{warnings}"
        result.blocked = False
    return result


def _until_interrupted(agent: Any, compress: Original, messages: list[Json], *args: Any, **kwargs: Any) -> Any:
    """It cannot cancel a compression. So an interruption leaves that behind, and takes the messages as they were."""
    pool = concurrent.futures.ThreadPoolExecutor(1)
    compressed = pool.submit(contextvars.copy_context().run, compress, messages, *args, **kwargs)
    pool.shutdown(wait=False)
    while not concurrent.futures.wait([compressed], timeout=0.05).done:
        if agent._interrupt_requested:
            agent.context_compressor._last_compress_aborted = True
            return messages
    return compressed.result()


def _error_surface() -> Json:
    result = vars(_turn).pop("result", None) or {}
    return {"error_surface": {"code": "context_overflow"}} if result.get("compression_exhausted") else {}


# Sessions


def _terminal_cwd(original: Original, record: Json | None) -> Any:
    """On a remote back end it ignores the session's directory."""
    return record["cwd"] if record and record.get("explicit_cwd") else original(record)


def _attach_image(params: Json) -> Json:
    """Its own method imports the terminal program, which takes seconds."""
    hermes.live_sessions[params["session_id"]].setdefault("attached_images", []).append(params["path"])
    return {"attached": True}


def _set_config(original: Original, request_id: object, params: Json) -> Any:
    """Its own switch of model stores a URL that it later finds no key for, and that of effort changes the profile."""
    setter = {"model": _set_model, "reasoning": _set_effort}.get(params["key"])
    if setter is None:
        return original(request_id, params)
    return hermes.server._ok(request_id, {"value": setter(hermes.live_sessions[params["session_id"]], params["value"])})


def _set_model(record: Json, value: str) -> str:
    model, _, provider = value.removesuffix(" --session").partition(" --provider ")
    runtime = hermes.resolve_provider(requested=provider, target_model=model)
    route = {name: runtime.get(name) for name in ("api_key", "base_url", "api_mode")}
    record["agent"].switch_model(new_model=model, new_provider=runtime.get("provider"), **route)
    hermes.server._persist_live_session_system_prompt(record)
    record["model_override"] = {"model": model, "provider": provider}
    return model


def _set_effort(record: Json, effort: str) -> str:
    record["create_reasoning_override"] = names.find("hermes_constants:parse_reasoning_effort")(effort)
    if record["agent"]:
        record["agent"].reasoning_config = record["create_reasoning_override"]
    return effort


class _LazySlashWorker:
    """It starts a 50 MB child with every session, for slash commands that most never run."""

    def __init__(self, start: Original, *args: Any, **kwargs: Any) -> None:
        self._start = functools.partial(start, *args, **kwargs)
        self._worker: Any = None
        self._lock = threading.Lock()

    def run(self, command: str) -> str:
        with self._lock:
            self._worker = self._worker or self._start()
        return str(self._worker.run(command))

    def close(self) -> None:
        if self._worker:
            self._worker.close()


def built_in_personalities() -> Json:
    """They are a literal in its terminal program, which takes seconds to import."""
    module = importlib.util.find_spec("cli")
    source = Path(module.origin).read_text(encoding="utf-8") if module and module.origin else ""
    literal = source.partition('"personalities": {')[2].partition("\n            },")[0]
    try:
        return dict(ast.literal_eval(f"{{{literal}}}"))
    except (SyntaxError, ValueError, TypeError):
        return {}


def transcription_services() -> list[dict[str, Any]]:
    """What later versions list under `stt` among the services of their tools."""
    keys = {
        "local": ("Local Whisper", None),
        "openai": ("OpenAI", "VOICE_TOOLS_OPENAI_KEY"),
        "groq": ("Groq", "GROQ_API_KEY"),
        "xai": ("xAI", "XAI_API_KEY"),
        "elevenlabs": ("ElevenLabs Scribe", "ELEVENLABS_API_KEY"),
        "mistral": ("Mistral Voxtral", "MISTRAL_API_KEY"),
        "deepinfra": ("DeepInfra", "DEEPINFRA_API_KEY"),
    }
    return [
        {"stt_provider": provider, "name": name, "env_vars": [{"key": key}] if key else []}
        for provider, (name, key) in keys.items()
    ]
