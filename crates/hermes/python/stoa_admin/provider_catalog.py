"""The providers that the installed Hermes knows, and those that the profile's config defines."""

from typing import Any

from stoa_compat import hermes

from . import Json, Refusal, accounts, env_text, errors, files, secrets, yaml_text

# The form has fields of its own for the first, and the second is no provider.
NOT_LISTED = ("custom", "moa")


def list_all(_: Json) -> list[Json]:
    texts = files.current()
    variables = env_text.load(texts[files.ENV])
    known = [_described(each, variables) for each in hermes.providers() if each.slug not in NOT_LISTED]
    taken = {each["id"] for each in known}
    return [each for each in _defined_in(texts[files.CONFIG]) if each["id"] not in taken] + known


def _described(provider: Any, variables: dict[str, str]) -> Json:
    takes_key = provider.auth_type == "api_key" and bool(provider.api_key_env_vars)
    registered = hermes.provider_registry.get(provider.slug)
    return {
        "id": provider.slug,
        "name": provider.label,
        "about": provider.description,
        "key_variable": provider.api_key_env_vars[0] if takes_key else None,
        "has_key": takes_key and any(map(variables.get, provider.api_key_env_vars)),
        "key_url": provider.signup_url if provider.signup_url.startswith("https://") else None,
        "needs_address": takes_key and registered is not None and not registered.inference_base_url,
        "signs_in": provider.slug in hermes.oauth_providers or provider.auth_type.startswith("oauth"),
        "account": accounts.of(provider.slug),
    }


def _defined_in(config_text: str) -> list[Json]:
    try:
        config = yaml_text.load(config_text)
    except Refusal:
        return []
    listed = config.get("custom_providers")
    entries = [entry for entry in listed if isinstance(entry, dict)] if isinstance(listed, list) else []
    names = {f"custom:{str(entry.get('name')).lower().replace(' ', '-')}": entry.get("name") for entry in entries}
    if isinstance(keyed := config.get("providers"), dict):
        names |= {str(name): name for name, entry in keyed.items() if isinstance(entry, dict)}
    about = "Defined in this profile's config.yaml"
    return [{"id": own, "name": str(name), "about": about, "has_key": True} for own, name in names.items()]


def resolved(request: Json) -> Json:
    """A request for one of these, with its key's variable. Refused if it lacks what the provider needs."""
    provider = next((each for each in list_all({}) if each["id"] == request["provider"]), None)
    if provider is None:
        raise errors.provider_unknown(request["provider"])
    variable = provider.get("key_variable")
    if request["key"] and not variable:
        raise errors.provider_takes_no_key(provider["name"])
    if provider.get("needs_address") and not request["base_url"].startswith(("http://", "https://")):
        raise errors.provider_needs_address(provider["name"])
    if provider.get("signs_in") and not variable and not provider["account"]:
        raise errors.provider_needs_sign_in(provider["name"])
    address = request["base_url"] if provider.get("needs_address") else ""
    return {**request, "key_variable": variable, "base_url": address}


def test(request: Json) -> list[str]:
    """Lists the models that Hermes knows of the provider, and has the chosen one say a word through Hermes."""
    request = resolved(request)
    stored_address = yaml_text.value_at(hermes.read_raw_config(), ["model", "base_url"])
    if request["base_url"] not in ("", stored_address) and not request["key"]:
        raise errors.stored_key_redirected(request["base_url"])
    hermes.load_env()
    models = [str(model) for model in hermes.provider_models(request["provider"])]
    if request["model"]:
        _ask(request)
    return models


def _ask(request: Json) -> None:
    try:
        client, model = hermes.provider_client(
            request["provider"],
            request["model"],
            explicit_base_url=request["base_url"] or None,
            explicit_api_key=request["key"] or None,
        )
        if client is not None:
            question = {"role": "user", "content": "Say OK."}
            client.chat.completions.create(model=model, messages=[question], timeout=30)
    except Exception as error:  # Each provider's library has exceptions of its own.
        raise errors.provider_test_failed(secrets.scrubbed(str(error), request["key"])[:400]) from error
    if client is None:
        raise errors.provider_has_no_credential()


def settings_for(request: Json, config: Json) -> tuple[list[Json], dict[str, str]]:
    """The changes to config.yaml and to .env. What was set for another provider goes."""
    request = resolved(request)
    model = {"default": request["model"], "provider": request["provider"]}
    if request["key"] or yaml_text.value_at(config, ["model", "provider"]) != request["provider"]:
        model |= dict.fromkeys(("base_url", "api_key", "api_mode", "key_env", "api_key_env"))
    if request["base_url"]:
        model["base_url"] = request["base_url"]
    changes = [{"path": ["model", name], "value": value} for name, value in model.items()]
    return changes, {request["key_variable"]: request["key"]} if request["key"] else {}
