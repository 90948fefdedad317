"""The messaging platforms of Hermes' gateway as Hermes describes them, and who may talk to the agent there."""

from stoa_compat import hermes

from . import Json, env_text, errors, files, secret_rules, yaml_text

# Stoa serves this one itself, and a bot's token can be polled by one program only.
OWN = "telegram"


def list_all(_: Json) -> list[Json]:
    texts = files.current()
    config = yaml_text.load(texts[files.CONFIG])
    variables = env_text.load(texts[files.ENV])
    described = (entry for entry in hermes.platforms() if entry["id"] != OWN)
    platforms = (_platform(entry, config, variables) for entry in described)
    return sorted(platforms, key=lambda platform: platform["name"].lower())


def _platform(entry: Json, config: Json, variables: dict[str, str]) -> Json:
    switch = yaml_text.value_at(config, ["platforms", entry["id"], "enabled"])
    # Hermes serves a platform whose variables are set, unless the config says not to.
    has_variables = bool(entry["required_env"]) and all(map(variables.get, entry["required_env"]))
    return {
        "id": entry["id"],
        "name": entry["name"],
        "about": entry["description"],
        "docs_url": entry["docs_url"] if entry["docs_url"].startswith("https://") else None,
        "on": has_variables if switch is None else bool(switch),
        "fields": [_field(name, variables.get(name, ""), entry) for name in entry["env_vars"]],
    }


def _field(name: str, value: str, entry: Json) -> Json:
    described = hermes.platform_variable(name)
    is_secret = bool(described["is_password"]) or secret_rules.names_secret(name)
    is_shown = not is_secret and not secret_rules.parts((name,), value)
    return {
        "name": name,
        "label": described["prompt"],
        "about": described["description"],
        "secret": is_secret,
        "required": name in entry["required_env"],
        "set": bool(value),
        "value": value if is_shown else "",
    }


def _person(entry: Json) -> Json:
    return {
        "platform": entry["platform"],
        "user_id": str(entry["user_id"]),
        "user_name": str(entry.get("user_name") or ""),
        "request": entry.get("request_id") or None,
    }


def pairing(_: Json) -> Json:
    store = hermes.PairingStore()
    return {"waiting": list(map(_person, store.list_pending())), "paired": list(map(_person, store.list_approved()))}


def decide(request: Json) -> None:
    """Approves a request by its id, or by the code that the person was given, or takes an approval back."""
    ((action, target),) = request.items()
    # The allow-list in `.env` is kept in step.
    hermes.load_env()
    store = hermes.PairingStore()
    platform = target["platform"]
    if platform not in {entry["platform"] for entry in [*store.list_pending(), *store.list_approved()]}:
        raise errors.pairing_not_found()
    if action == "revoke":
        is_done = store.revoke(platform, target["user_id"])
    elif target["code"] in (entry.get("request_id") for entry in store.list_pending(platform)):
        is_done = store.approve_request(platform, target["code"])
    else:
        is_done = store.approve_code(platform, target["code"].strip())
    if not is_done:
        raise errors.pairing_not_found()
