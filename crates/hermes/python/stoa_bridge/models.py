"""Completes Hermes' list of models with those that the config names, and with their context and price."""

from collections.abc import Iterator
from typing import Any

from stoa_compat import hermes

from . import rpc
from .rpc import Json


def install() -> None:
    rpc.register(describe_models=_describe)


def _named_in(config: Json) -> Iterator[tuple[str, str]]:
    """Each provider and model. One with an address of its own cannot be chosen by those two alone."""
    own = config.get("model") if isinstance(config.get("model"), dict) else {}
    others: list[Any] = [*hermes.fallback_chain(config), *(config.get("auxiliary") or {}).values()]
    entries = [entry for entry in others if isinstance(entry, dict) and not entry.get("base_url")]
    for entry in [{**(own or {}), "model": (own or {}).get("default")}, *entries]:
        if entry.get("model") and entry.get("provider") not in (None, "", "auto", "main"):
            yield str(entry["provider"]), str(entry["model"])


def _describe(params: Json) -> list[Json]:
    providers = {provider["id"]: provider for provider in params["providers"]}
    for own, model in _named_in(hermes.load_config()):
        models = providers.setdefault(own, {"id": own, "name": own, "models": []})["models"]
        if model not in models:
            models.insert(0, model)
    # With no list at hand, Hermes would try to fetch it again for each model.
    if hermes.model_registry():
        for provider in providers.values():
            provider["facts"] = dict(_facts(provider))
    return list(providers.values())


def _facts(provider: Json) -> Iterator[tuple[str, Json]]:
    for model in provider["models"]:
        if info := hermes.model_info(provider["id"], model):
            prices = [info.cost_input, info.cost_output] if info.cost_input or info.cost_output else None
            yield model, {"context": info.context_window or None, "prices": prices}
