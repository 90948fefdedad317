"""What the settings page shows, and the edits that it makes."""

from typing import Any

from stoa_compat import hermes, install, v0_19

from . import Json, Refusal, env_text, errors, files, provider, yaml_text
from .files import CONFIG, ENV, Texts
from .secrets import Mask, check_destinations

COMMON_KEYS = ("OPENROUTER_API_KEY", "ANTHROPIC_API_KEY", "OPENAI_API_KEY")
FORM_SECTIONS = ("model", "agent", "terminal", "compression", "approvals", "skills", "memory", "display", "sessions")


def _printable(text: str) -> str:
    return text.encode("utf-8", "replace").decode()


def read(_: Json) -> Json:
    texts = files.current()
    variables = env_text.load(texts[ENV])
    hidden = Mask(variables).hide(texts[CONFIG])
    page = {
        "version": files.version(texts),
        "text": _printable(hidden),
        "keys": [{"name": name, "set": bool(variables.get(name))} for name in sorted({*COMMON_KEYS, *variables})],
        "can_restore": bool(files.read(files.home() / files.PREVIOUS)),
    }
    try:
        yaml_text.load(texts[CONFIG])
        return {**page, "forms": _forms(yaml_text.load(hidden))}
    except Refusal as refusal:
        return {**page, "problem": str(refusal)}


def _section(config: Json, name: str) -> Json:
    section = config.get(name)
    return section if isinstance(section, dict) else {}


def _forms(config: Json) -> Json:
    model = _section(config, "model") or {"default": config.get("model")}
    values = {
        f"{section}.{name}": value
        for source in (hermes.default_config, {**config, "model": model})
        for section in FORM_SECTIONS
        for name, value in _section(source, section).items()
        if isinstance(value, str | int | float)
    }
    for gate in ("skills.write_approval", "memory.write_approval"):
        # Hermes takes these words too. From 0.22 on, a bare `on` is one in a file that starts with `---`.
        if isinstance(word := values.get(gate), str):
            values[gate] = word.strip().lower() in ("on", "true", "yes", "1", "approve", "enabled")
    enabled = hermes.enabled_toolsets(config, "cli", include_default_mcp_servers=False)
    # Toolsets that the form does not list, such as a plugin's, stay as they are.
    known = {name: (label.split(maxsplit=1)[1], about) for name, label, about in hermes.toolsets}
    listed = _section(config, "platform_toolsets").get("cli")
    others = [name for name in listed if not str(name).startswith("hermes-")] if isinstance(listed, list) else []
    known |= {str(name): (str(name), "") for name in others if name not in known}
    window = model.get("context_length") or hermes.cached_context_length(
        str(model.get("default")), model.get("base_url") or ""
    )
    return {
        "values": values,
        "window": window if isinstance(window, int) else None,
        "personalities": _personalities(config),
        "personality_overrides_prompt": install.declares_protocol(),
        "pruning": _pruning(values),
        "compression": _compression_rule(config),
        "toolsets": [
            {"id": name, "label": label, "about": about, "on": name in enabled or not about}
            for name, (label, about) in known.items()
        ],
        "servers": [_server(name, server) for name, server in _section(config, "mcp_servers").items()],
    }


def _pruning(values: Json) -> Json | None:
    days = str(values.get("sessions.retention_days"))
    if not values.get("sessions.auto_prune") or not days.isdigit():
        return None
    return {"days": int(days), "spares_pinned": install.declares_protocol()}


def _compression_rule(config: Json) -> Json:
    most = {**_section(hermes.default_config, "compression"), **_section(config, "compression")}.get("threshold_tokens")
    current = install.declares_protocol()
    return {"floor_gives_way": current, "most_tokens": most if current and type(most) is int and most > 0 else None}


def _server(name: Any, server: Any) -> Json:
    server = server if isinstance(server, dict) else {}
    words = [server.get("url") or server.get("command") or "", *(server.get("args") or [])]
    return {
        "id": str(name),
        "label": str(name),
        "about": " ".join(map(str, words)),
        "on": server.get("enabled") is not False,
    }


def _personalities(config: Json) -> list[tuple[str, str]]:
    own = _section(_section(config, "agent"), "personalities")
    prompts = {name: each.get("system_prompt", "") if isinstance(each, dict) else each for name, each in own.items()}
    return [(str(name), str(prompt)) for name, prompt in {**_built_in_personalities(), **prompts}.items()]


def _built_in_personalities() -> Json:
    if not install.declares_protocol():
        return v0_19.built_in_personalities()
    return dict(hermes.personalities()) if hermes.has("personalities") else {}


def _edited(before: Texts, edit: Json, mask: Mask) -> Texts:
    config = before[CONFIG]
    env = before[ENV]
    changes = edit.get("values", [])
    variables = {edit["key"]["name"]: edit["key"]["value"]} if "key" in edit else {}
    if "provider" in edit:
        changes, variables = provider.settings_for(edit["provider"])
    if "text" in edit:
        config = _as_saved_before(mask.reveal(edit["text"]), config)
        yaml_text.load(config)
    for change in changes:
        config = yaml_text.changed(config, change["path"], change["value"])
    for name, value in variables.items():
        _check_variable(name, value)
        env = env_text.changed(env, name, value)
    return {CONFIG: config, ENV: env}


def _as_saved_before(text: str, old: str) -> str:
    """Restores the old line endings and byte-order mark, which a browser's text area may lose."""
    bom = yaml_text.BOM if old.startswith(yaml_text.BOM) else ""
    newline = "\r\n" if "\r\n" in old else "\n"
    text = text.removeprefix(yaml_text.BOM).replace("\r\n", "\n")
    return bom + text.replace("\n", newline)


def _check_variable(name: str, value: str | None) -> None:
    if value is not None and name in hermes.forbidden_variables:
        raise errors.env_variable_forbidden(name)


def _strings(value: Any) -> str:
    """Every value within a piece of JSON, one to a line."""
    if isinstance(value, dict):
        return "\n".join(map(_strings, value.values()))
    if isinstance(value, list):
        return "\n".join(map(_strings, value))
    return str(value)


def _plan(request: Json) -> tuple[Texts, Texts, Mask]:
    """Both files before and after an edit, and the mask of their secrets."""
    before = files.current()
    edit = request["edit"]
    if request["version"] not in (None, files.version(before)):
        raise errors.settings_changed_since_shown()
    mask = Mask(env_text.load(before[ENV]))
    mask.hide(before[CONFIG])
    if edit == "restore":
        previous = files.read(files.home() / files.PREVIOUS)
        if not previous:
            raise errors.no_earlier_settings()
        return before, {**before, **previous}, mask
    after = _edited(before, edit, mask)
    check_destinations(_parsed(before), _parsed(after), _strings(edit))
    return before, after, mask


def _parsed(texts: Texts) -> tuple[Json, dict[str, str]]:
    try:
        return yaml_text.load(texts[CONFIG]), env_text.load(texts[ENV])
    except Refusal:
        return {}, env_text.load(texts[ENV])


def preview(request: Json) -> Json:
    """Both files before and after, with no secret in them."""
    before, after, mask = _plan(request)
    old = env_text.load(before[ENV])
    new = env_text.load(after[ENV])
    differing = sorted(name for name in {*old, *new} if old.get(name) != new.get(name))
    changes = [
        (CONFIG, mask.hide(before[CONFIG]), mask.hide(after[CONFIG])),
        (
            ENV,
            "".join(f"{name}=(the stored value)\n" for name in differing if name in old),
            "".join(f"{name}=(a new value)\n" for name in differing if name in new),
        ),
    ]
    return {
        "version": files.version(before),
        "changes": [
            {"path": name, "before": _printable(a), "after": _printable(b)} for name, a, b in changes if a != b
        ],
    }


def save(request: Json) -> None:
    before, after, _ = _plan(request)
    if files.current() != before:
        raise errors.settings_changed_during_save()
    files.save(before, after)
