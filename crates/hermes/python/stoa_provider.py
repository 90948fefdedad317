"""Tests a provider, or saves it in a home. Reads one JSON request, and prints one JSON answer."""

import json
import sys
from typing import Any

import httpx

Json = dict[str, Any]
TIMEOUT_SECONDS = 30


class Problem(Exception):
    pass


def send(request: Json, path: str, body: Json | None = None) -> Json:
    url, key = request["base_url"].rstrip("/") + path, request["key"]
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    if request["provider"] == "anthropic":
        headers = {"x-api-key": key, "anthropic-version": "2023-06-01"}
    try:
        response = httpx.request("POST" if body else "GET", url, json=body, headers=headers, timeout=TIMEOUT_SECONDS)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise Problem(f"Could not reach {url}: {error}. Check the address, and that the server is running.") from error
    if response.status_code in (401, 403):
        raise Problem(f"The provider refused the key (HTTP {response.status_code}). Check it and try again.")
    if not response.is_success:
        said = response.text.replace(key, "…") if key else response.text
        raise Problem(f"{url} answered HTTP {response.status_code}: {said[:300]}")
    try:
        return dict(response.json())
    except (ValueError, TypeError) as error:
        raise Problem(f"{url} did not answer with JSON. The address usually ends in /v1.") from error


def test(request: Json) -> Json:
    """Lists the models, and has the chosen one say a word, since some providers list them for any key."""
    try:
        models = [str(model["id"]) for model in send(request, "/models").get("data") or []]
    except Problem:
        if not request["model"]:
            raise
        models = []
    if request["model"]:
        limit = "max_completion_tokens" if request["provider"] == "openai-api" else "max_tokens"
        body = {"model": request["model"], "messages": [{"role": "user", "content": "Say OK."}], limit: 16}
        send(request, "/messages" if request["provider"] == "anthropic" else "/chat/completions", body)
    return {"models": models}


def save(request: Json) -> Json:
    from hermes_cli.config import get_config_path, save_env_value
    from utils import atomic_roundtrip_yaml_update

    model = {"default": request["model"], "provider": request["provider"]}
    if request["key"]:
        save_env_value(request["key_variable"], request["key"])
    if request["provider"] == "custom":
        model |= {
            "base_url": request["base_url"],
            "api_key": f"${{{request['key_variable']}}}" if request["key"] else "",
        }
    else:
        model |= {"base_url": "", "api_key": ""}
    for name, value in reversed(model.items()):  # The model comes last, as it marks the home as set up.
        atomic_roundtrip_yaml_update(get_config_path(), f"model.{name}", value)
    return {"models": []}


def main() -> None:
    request = json.load(sys.stdin)
    try:
        answer = test(request) if request["action"] == "test" else save(request)
    except Problem as problem:
        answer = {"problem": str(problem)}
    print(json.dumps(answer))


if __name__ == "__main__":
    main()
