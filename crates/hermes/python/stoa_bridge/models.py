"""Gives a session exactly the provider, model and reasoning effort that were chosen for it."""

from collections.abc import Callable
from typing import Any

from hermes_constants import parse_reasoning_effort
from tui_gateway import server

from . import rpc
from .rpc import Json

# The options of each stored session that is being opened.
chosen: dict[str, Json] = {}


def install() -> None:
    rpc.register(configure=_configure, models=_models)
    rpc.wrap("tui_gateway.server", "_make_agent", _make_agent)


def _make_agent(original: Callable[..., Any], live_id: str, stored_id: str, **kwargs: Any) -> Any:
    options = chosen.get(stored_id)
    if options is not None:
        # Hermes would pair the stored model with a stored URL, and then find no key for it.
        kwargs.update(model_override=options["model"], provider_override=None)
        kwargs["reasoning_config_override"] = parse_reasoning_effort(options["effort"]) if options["effort"] else None
    return original(live_id, stored_id, **kwargs)


def _configure(params: Json) -> None:
    """Switches in place, since closing the session would end its background processes."""
    from hermes_cli.runtime_provider import resolve_runtime_provider

    session, options = rpc.idle_session_of(params), params["options"]
    pair = options["model"] or {"model": server._resolve_model(), "provider": None}
    runtime = resolve_runtime_provider(requested=pair["provider"], target_model=pair["model"])
    agent = session["agent"]
    agent.switch_model(
        new_model=pair["model"],
        new_provider=runtime.get("provider"),
        api_key=runtime.get("api_key"),
        base_url=runtime.get("base_url"),
        api_mode=runtime.get("api_mode"),
    )
    effort = options["effort"]
    agent.reasoning_config = parse_reasoning_effort(effort) if effort else server._load_reasoning_config(pair["model"])
    session["model_override"] = pair
    server._persist_live_session_system_prompt(session)


def _models(_: Json) -> list[Json]:
    from hermes_cli.inventory import build_models_payload, load_picker_context

    providers = build_models_payload(load_picker_context(), explicit_only=True)["providers"]
    return [
        {"id": provider["slug"], "name": provider.get("name") or provider["slug"], "models": provider["models"]}
        for provider in providers
        if provider["slug"] != "moa" and provider.get("models")
    ]
