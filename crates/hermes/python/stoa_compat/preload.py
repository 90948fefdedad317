"""Loads ahead what Hermes would import in the middle of a worker's first turn."""

import contextlib
import copy
import functools
import importlib
import os
import sys
import threading
from typing import Any

from . import hermes

# Nothing is taken from these, so one that a version of Hermes lacks costs it nothing.
FOR_A_TURN = (
    "agent.anthropic_thinking_replay",
    "agent.aux_accounting",
    "agent.auxiliary_hooks",
    "agent.auxiliary_wire",
    "agent.chat_completion_helpers",
    "agent.chat_completion_helpers_relay",
    "agent.chat_completion_helpers_tool_calls",
    "agent.codex_service_tiers",
    "agent.interrupt_scope",
    "agent.onboarding",
    "agent.periodic_scheduler",
    "agent.plugin_stream_hooks",
    "agent.rate_limit_tracker",
    "agent.reactions",
    "agent.reasoning_carriers",
    "agent.relay_cwd",
    "agent.relay_llm",
    "agent.review_idle_queue",
    "agent.subagent_lifecycle",
    "agent.title_generator",
    "agent.turn_facade_lease",
    "agent.turn_liveness",
    "hermes_cli.build_info",
    "hermes_cli.input_sanitize",
    "hermes_state_user_copy",
    "nemo_relay",
    "tools.approval_yolo",
    "tools.bot_mode_dm",
    "tools.mcp_tool_agent",
    "tools.tts_streaming",
    "unittest.mock",
)

_importing = threading.Lock()


def for_turns() -> None:
    with _importing:
        for module in FOR_A_TURN:
            # A turn that needs a broken one reports it.
            with contextlib.suppress(Exception):
                importlib.import_module(module)
    with contextlib.suppress(Exception):
        if "openai" in sys.modules:
            openai_routes()
            _rehearse_request()
        _build_models()


def for_prompts(agent: Any) -> None:
    """Drafts a system prompt for what that loads. An agent keeps parts of its first prompt, so a copy drafts it."""
    # With another back end, the draft would start a container or a connection.
    if os.environ.get("TERMINAL_ENV", "local") == "local" and hermes.has("prompt_parts"):
        hermes.prompt_parts(copy.copy(agent))
        hermes.forget_skills_prompt()


@functools.cache
def _rehearse_request() -> None:
    """OpenAI's client does much at its first request alone. This one is answered inside the process."""
    import httpx
    import openai

    chunk = b'data: {"choices": [{"delta": {"content": ""}}]}\n\n'
    answering = httpx.Client(transport=httpx.MockTransport(lambda _: httpx.Response(200, content=chunk)))
    with openai.OpenAI(api_key="none", base_url="http://rehearsal.invalid", http_client=answering) as client:
        options = {"include_usage": True}
        list(client.chat.completions.create(model="none", messages=[], stream=True, stream_options=options))


def _build_models() -> None:
    """pydantic builds each of these at its first use, which would be just before the first token."""
    if hermes.has("contracts"):
        submit = hermes.contracts.METHODS["prompt.submit"]
        events = (hermes.contracts.EVENTS[name].payload for name in ("message.start", "message.delta"))
        for model in filter(None, (submit.params, submit.result, *events)):
            model.model_rebuild()


def openai_routes() -> None:
    """OpenAI's client imports each route when it is first named, and that imports all the others.

    Two threads that begin at different routes, such as chat and audio, would each wait for the other's.
    """
    importlib.import_module("openai.resources")
