"""What the settings page shows, and the edits that it makes."""

import functools
from typing import Any

from stoa_compat import hermes, install, v0_19

from . import Json, Refusal, destinations, edits, env_text, errors, files, provider, variables, yaml_text
from .files import CONFIG, ENV, Texts
from .secrets import PLACEHOLDER, Mask

FORM_SECTIONS = ("model", "agent", "terminal", "compression", "approvals", "skills", "memory", "display", "sessions")


def _printable(text: str) -> str:
    return text.encode("utf-8", "replace").decode()


def read(_: Json) -> Json:
    texts = files.current()
    env = env_text.load(texts[ENV])
    hidden = Mask(env).hide(texts[CONFIG])
    can_restore = bool(files.read(files.home() / files.PREVIOUS))
    page = {
        "version": files.version(texts),
        "text": _printable(hidden),
        "keys": variables.keys(texts[CONFIG], env),
        "can_restore": can_restore,
        "edited_since_save": can_restore and files.edited_since_save(texts),
    }
    try:
        config = yaml_text.load(texts[CONFIG])
        return {**page, "forms": _forms(config if hidden == texts[CONFIG] else yaml_text.load(hidden))}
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
        "oauth_servers": [
            str(name)
            for name, server in _section(config, "mcp_servers").items()
            if yaml_text.value_at(server, ["auth"]) == "oauth"
        ],
        "fallbacks": hermes.fallback_chain(config),
        "auxiliary": _auxiliary(config),
    }


def _auxiliary(config: Json) -> list[Json]:
    """Hermes' side tasks, each with the model that the profile has chosen for it."""
    defaults = _section(hermes.default_config, "auxiliary")
    tasks = (task for task in defaults if "provider" in _section(defaults, task))
    chosen = ((task, _section(_section(config, "auxiliary"), task)) for task in tasks)
    return [
        {"task": task, "provider": str(own.get("provider") or "auto"), "model": str(own.get("model") or "")}
        for task, own in chosen
    ]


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
    args = server.get("args")
    words = [server.get("url") or server.get("command") or "", *(args if isinstance(args, list) else [])]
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


@functools.cache
def _built_in_personalities() -> Json:
    if not install.declares_protocol():
        return v0_19.built_in_personalities()
    return dict(hermes.personalities()) if hermes.has("personalities") else {}


def _edited(before: Texts, edit: Json, mask: Mask) -> Texts:
    config = before[CONFIG]
    env = before[ENV]
    changes, assigned = edits.wanted(edit, before)
    if "text" in edit:
        # A mistake is reported by its line in the editor, where a secret of many lines has one.
        yaml_text.load(edit["text"])
        config = _as_saved_before(mask.reveal(edit["text"]), config)
        yaml_text.load(config)
    elif PLACEHOLDER.search(_strings(changes)):
        # The forms show the masked text, so a value with a placeholder is an edit of that.
        config = mask.reveal(_changed(mask.hide(config), changes))
    else:
        config = _changed(config, changes)
    for name, value in assigned.items():
        _check_variable(name, value)
        env = env_text.changed(env, name, value)
    return {CONFIG: config, ENV: env}


def _changed(config: str, changes: list[Json]) -> str:
    for change in changes:
        path = change["path"]
        value = change["value"]
        if path[0] == "platform_toolsets":
            value = _in_stored_order(value, yaml_text.value_at(yaml_text.load(config), path))
        config = yaml_text.changed(config, path, value)
    return config


def _in_stored_order(chosen: Any, stored: Any) -> Any:
    """Toolsets as the file orders them, and then the new ones. Their order means nothing to Hermes."""
    if not (isinstance(chosen, list) and isinstance(stored, list)):
        return chosen
    return [name for name in stored if name in chosen] + [name for name in chosen if name not in stored]


def _as_saved_before(text: str, old: str) -> str:
    """Restores the old line endings and byte-order mark, which a browser's text area may lose."""
    bom = yaml_text.BOM if old.startswith(yaml_text.BOM) else ""
    newline = "\r\n" if "\r\n" in old else "\n"
    text = text.removeprefix(yaml_text.BOM).replace("\r\n", "\n")
    return bom + text.replace("\n", newline)


def _check_variable(name: str, value: str | None) -> None:
    if value is not None and name in hermes.forbidden_variables:
        raise errors.env_variable_forbidden(name)
    if placeholder := PLACEHOLDER.search(value or ""):
        raise errors.unknown_secret_placeholder(placeholder[0])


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
        mask.learn(env_text.load(previous.get(ENV, "")))
        return before, {**before, **previous}, mask
    after = _edited(before, edit, mask)
    old = _parsed(before)
    new = _parsed(after)
    destinations.check(old, new, _strings(edit))
    provider.check_context_length(old[0], new[0])
    return before, after, mask


def _parsed(texts: Texts) -> destinations.Settings:
    try:
        return yaml_text.load(texts[CONFIG]), env_text.load(texts[ENV])
    except Refusal:
        return {}, env_text.load(texts[ENV])


def _env_outlines(before: str, after: str) -> tuple[str, str]:
    """What differs between two texts of `.env`, with no value and no comment, since either may be a key."""
    old = env_text.load(before)
    new = env_text.load(after)
    differing = sorted(name for name in {*old, *new} if old.get(name) != new.get(name))
    removed = "".join(f"{name}=(the stored value)\n" for name in differing if name in old)
    added = "".join(f"{name}=(a new value)\n" for name in differing if name in new)
    if env_text.comments(before) != env_text.comments(after):
        return f"{removed}# (the stored comments)\n", f"{added}# (other comments)\n"
    return removed, added


def preview(request: Json) -> Json:
    """Both files before and after, with no secret in them."""
    before, after, mask = _plan(request)
    changes = [
        (CONFIG, mask.hide(before[CONFIG]), mask.hide(after[CONFIG])),
        (ENV, *_env_outlines(before[ENV], after[ENV])),
    ]
    return {
        "version": files.version(before),
        "changes": [
            {"path": name, "before": _printable(a), "after": _printable(b)} for name, a, b in changes if a != b
        ],
    }


def save(request: Json) -> None:
    before, after, _ = _plan(request)
    if request["edit"] == "restore" and request["version"] is None and files.edited_since_save(before):
        raise errors.settings_edited_since_save()
    if files.current() != before:
        raise errors.settings_changed_during_save()
    files.save(before, after)
