"""Tests a provider, and says which settings would make it a profile's."""

import httpx
from stoa_compat import hermes, install

from . import Json, Refusal, accounts, env_text, errors, files, provider_catalog, variables, yaml_text
from .files import CONFIG, ENV, Texts

TIMEOUT_SECONDS = 30


def send(request: Json, path: str, body: Json | None = None) -> Json:
    url = request["base_url"].rstrip("/") + path
    key = request["key"]
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    if request["provider"] == "anthropic":
        headers = {"x-api-key": key, "anthropic-version": "2023-06-01"}
    try:
        response = httpx.request("POST" if body else "GET", url, json=body, headers=headers, timeout=TIMEOUT_SECONDS)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise errors.provider_unreachable(url, error) from error
    if response.status_code in (401, 403):
        raise errors.provider_refused_key(response.status_code)
    if not response.is_success:
        said = response.text.replace(key, "…") if key else response.text
        raise errors.provider_http_error(url, response.status_code, said[:300])
    try:
        return dict(response.json())
    except (ValueError, TypeError) as error:
        raise errors.provider_answer_not_json(url) from error


def test(request: Json) -> list[str]:
    """Lists the models, and has the chosen one say a word, since some providers list them for any key."""
    if request["from_catalog"]:
        return provider_catalog.test(request)
    request = {**request, "key": request["key"] or _stored_key(request, files.current())}
    if not request["key"] and accounts.of(request["provider"]):
        return provider_catalog.test(request)
    if not request["key"] and request["provider"] != "custom":
        raise errors.provider_has_no_key()
    try:
        models = [str(model["id"]) for model in send(request, "/models").get("data") or []]
    except Refusal:
        if not request["model"]:
            raise
        models = []
    if request["model"]:
        limit = "max_completion_tokens" if request["provider"] == "openai-api" else "max_tokens"
        body = {"model": request["model"], "messages": [{"role": "user", "content": "Say OK."}], limit: 16}
        send(request, "/messages" if request["provider"] == "anthropic" else "/chat/completions", body)
    if request["provider"] == "custom":
        _check_window(request, [request["model"]] if request["model"] else models)
    return models


def _check_window(request: Json, candidates: list[str]) -> None:
    """Refuses a context window that is too small.

    A local server's often is, and Hermes would refuse it only at the first turn.
    """
    least = hermes.least_context_length
    configured = hermes.read_raw_config().get("model")
    if isinstance(configured, dict) and configured.get("context_length"):
        return
    reported = hermes.fetch_models(request["base_url"], api_key=request["key"], force_refresh=True)
    windows = [reported.get(model, {}).get("context_length") or least for model in candidates]
    if windows and max(windows) < least:
        raise errors.provider_context_too_small(max(windows), least)


def _stored_model(request: Json, texts: Texts) -> Json | None:
    """The profile's `model` section, if it is for the address that was typed."""
    try:
        model = yaml_text.load(texts[CONFIG]).get("model")
    except Refusal:
        return None
    if not isinstance(model, dict):
        return None
    if entry := _named_entry(yaml_text.load(texts[CONFIG]), str(model.get("provider"))):
        model = {**entry, **{name: value for name, value in model.items() if value}}
    address = variables.expanded(str(model.get("base_url") or ""), env_text.load(texts[ENV]))
    if address:
        return model if _normalized(address) == _normalized(request["base_url"]) else None
    return model if request["provider"] != "custom" and model.get("provider") == request["provider"] else None


def _named_entry(config: Json, provider: str) -> Json:
    """The settings of a provider that the config defines under a name, such as `custom:mine`."""
    name = provider.removeprefix("custom:").lower()
    listed = config.get("custom_providers")
    entries = [entry for entry in listed if isinstance(entry, dict)] if isinstance(listed, list) else []
    by_name = {str(entry.get("name")).lower().replace(" ", "-"): entry for entry in entries}
    entry = yaml_text.value_at(config, ["providers", name]) or by_name.get(name)
    return entry if isinstance(entry, dict) else {}


def _normalized(address: str) -> str:
    """An address without what makes no difference: a last slash, the case of its host, and the usual port."""
    try:
        return str(httpx.URL(address.strip())).rstrip("/")
    except httpx.InvalidURL:
        return address


def _stored_key(request: Json, texts: Texts) -> str:
    """The key that stays in use when the form's key is left blank. It is never one for another address."""
    env = env_text.load(texts[ENV])
    model = _stored_model(request, texts) or {}
    named = next((model[field] for field in variables.NAMING_FIELDS if model.get(field)), None)
    written = model.get("api_key") or (f"${{{named}}}" if named else "")
    key = variables.expanded(str(written), env)
    if unset := variables.REFERENCE.search(key):
        raise errors.provider_key_variable_unset(unset[1])
    if key or request["provider"] == "custom":
        return key
    return env.get(request["key_variable"], "")


def settings_for(request: Json, texts: Texts) -> tuple[list[Json], dict[str, str]]:
    """The changes to config.yaml and to .env. With no key typed, the stored one stays only if its address does."""
    if request["from_catalog"]:
        return provider_catalog.settings_for(request, yaml_text.load(texts[CONFIG]))
    custom = request["provider"] == "custom"
    if not (custom or request["key"] or _stored_key(request, texts) or accounts.of(request["provider"])):
        raise errors.provider_has_no_key()
    variable = request["key_variable"]
    model = {"default": request["model"], "provider": request["provider"]}
    stored = None if request["key"] else _stored_model(request, texts)
    if stored is None:
        model["base_url"] = request["base_url"] if custom else None
        model["api_key"] = f"${{{variable}}}" if custom and request["key"] else None
        model |= dict.fromkeys(variables.NAMING_FIELDS)
    elif _named_entry(yaml_text.load(texts[CONFIG]), str(stored.get("provider"))):
        # Its key is found by that name.
        del model["provider"]
    changes = [{"path": ["model", name], "value": value} for name, value in model.items()]
    return changes, {variable: request["key"]} if request["key"] else {}


def check_context_length(before: Json, after: Json) -> None:
    """Refuses a new `model.context_length` that Hermes would ignore, or would refuse at every turn."""
    path = ["model", "context_length"]
    length = yaml_text.value_at(after, path)
    if length in (None, "", yaml_text.value_at(before, path)) or variables.REFERENCE.search(str(length)):
        return
    if not str(length).isdecimal():
        raise errors.context_length_not_a_number()
    # From 0.21 on, Hermes takes the user's word for a model in LM Studio.
    is_exempt = install.declares_protocol() and after["model"].get("provider") == "lmstudio"
    if int(length) < hermes.least_context_length and not is_exempt:
        raise errors.context_length_too_small(int(length), hermes.least_context_length)
