"""Hermes' plugins, and the keys that its toolsets lack."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from stoa_compat import hermes

from . import Json, errors, files, yaml_text

# Hermes loads these by itself, when they come with it.
ON_BY_DEFAULT = ("backend", "platform", "model-provider")


def read(_: Json) -> Json:
    config = yaml_text.load(files.current()[files.CONFIG])
    hermes.load_env()
    enabled = set(hermes.enabled_toolsets(config, "cli", include_default_mcp_servers=False))
    enabled -= set(yaml_text.value_at(config, ["agent", "disabled_toolsets"]) or [])
    lacking = {name: keys for name in enabled if (keys := _lacking_keys(name))}
    return {"lacking_keys": lacking, "plugins": list(_plugins(config))}


def _lacking_keys(toolset: str) -> list[str]:
    """The variables of which any would make a toolset work. Empty if it has one, or works without."""
    services = hermes.toolset_services.get(toolset, {}).get("providers", [])
    keys = [service["env_vars"][0]["key"] for service in services if service.get("env_vars")]
    keys += [name for name, _ in hermes.toolset_variables.get(toolset, [])]
    if not keys or any(map(os.environ.get, keys)) or hermes.toolset_works(toolset):
        return []
    return list(dict.fromkeys(keys))


def _listed(config: Json, state: str) -> list[str]:
    listed = yaml_text.value_at(config, ["plugins", state])
    return list(map(str, listed)) if isinstance(listed, list) else []


def _kind(folder: Any) -> str:
    manifests = sorted(Path(str(folder)).glob("plugin.y*ml"))
    return str(hermes.load_yaml(manifests[0].read_text(encoding="utf-8")).get("kind")) if manifests else ""


def _plugins(config: Json) -> Iterator[Json]:
    """The profile's own come first."""
    for name, _, about, source, folder, key in sorted(hermes.plugins(), key=lambda each: each[3] == "bundled"):
        is_default = source == "bundled" and _kind(folder) in ON_BY_DEFAULT
        is_wanted = is_default or not {name, key}.isdisjoint(_listed(config, "enabled"))
        is_on = is_wanted and {name, key}.isdisjoint(_listed(config, "disabled"))
        yield {"id": key, "label": name, "about": " ".join(str(about).split()), "on": is_on}


def plugin_switch(request: Json, config: Json) -> list[Json]:
    """The changes that switch a plugin."""
    plugin = next((plugin for plugin in _plugins(config) if plugin["id"] == request["id"]), None)
    if plugin is None:
        raise errors.plugin_unknown(request["id"])
    changes = []
    for state, is_listed in (("enabled", request["on"]), ("disabled", not request["on"])):
        others = [name for name in _listed(config, state) if name not in (plugin["id"], plugin["label"])]
        changes.append({"path": ["plugins", state], "value": [*others, plugin["id"]] if is_listed else others or None})
    return changes
