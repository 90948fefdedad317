"""Tests a provider, and says which settings would make it a profile's."""

import httpx
from stoa_compat import hermes

from . import Json, Refusal, errors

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


def settings_for(request: Json) -> tuple[list[Json], dict[str, str]]:
    """The changes to config.yaml and to .env. The key is always the one that was just typed."""
    custom = request["provider"] == "custom"
    variable = request["key_variable"]
    model = {
        "default": request["model"],
        "provider": request["provider"],
        "base_url": request["base_url"] if custom else None,
        "api_key": f"${{{variable}}}" if custom and request["key"] else None,
    }
    changes = [{"path": ["model", name], "value": value} for name, value in model.items()]
    return changes, {variable: request["key"]} if request["key"] else {}
