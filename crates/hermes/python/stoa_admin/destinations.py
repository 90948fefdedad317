"""Keeps a stored key away from addresses that it was not entered for."""

from collections.abc import Iterator
from typing import Any

from . import Json, errors, secret_rules
from .variables import NAMING_FIELDS, NO_KEY, REFERENCE, expanded

URL_FIELDS = ("base_url", "url", "api")

# A parsed config, and the variables of its `.env`.
Settings = tuple[Json, dict[str, str]]


def _without_secrets(url: str) -> str:
    for start, end in sorted(secret_rules.in_urls(url), reverse=True):
        url = f"{url[:start]}…{url[end:]}"
    return url


def _keys_in(path: secret_rules.Path, value: str) -> Iterator[str]:
    """The keys that one value holds. One that is in `.env` goes by its variable's name."""
    yield from (value[start:end] for start, end in secret_rules.parts(path, value))
    if path[-1] in URL_FIELDS:
        yield from REFERENCE.findall(value.partition("?")[2])
    elif path[0] == "headers" or secret_rules.names_secret(path[-1]):
        yield from REFERENCE.findall(value)
    elif path[-1] in NAMING_FIELDS:
        yield value


def _destinations(node: Any, variables: dict[str, str]) -> Iterator[tuple[str, str, str]]:
    """Each key that a config would send, the address that it would go to, and that address as it may be shown."""
    if isinstance(node, list):
        for inner in node:
            yield from _destinations(inner, variables)
    if not isinstance(node, dict):
        return
    url = next((str(node[field]) for field in URL_FIELDS if node.get(field)), "").rstrip("/")
    address = _without_secrets(expanded(url, variables)).partition("?")[0].rstrip("/")
    keys: list[str] = []
    for name, value in node.items():
        if isinstance(value, dict) and str(name).endswith("headers"):
            keys += [key for header, text in value.items() for key in _keys_in(("headers", str(header)), str(text))]
        elif value and not isinstance(value, dict | list):
            keys += _keys_in((str(name),), str(value))
    if not keys and node.get("provider") and not str(node["provider"]).startswith("custom"):
        keys = [f"the key of {node['provider']}"]
    yield from ((key, address, _without_secrets(url)) for key in keys)
    for inner in node.values():
        yield from _destinations(inner, variables)


def check(before: Settings, after: Settings, typed: str) -> None:
    """Refuses to send a stored key to a new address. `typed` is all that the user has just entered."""
    old = {(key, address) for key, address, _ in _destinations(*before)}
    stored = {key for key, _ in old}
    variables = after[1]
    for key, address, shown in _destinations(*after):
        is_redirected = address and key in stored and (key, address) not in old
        if is_redirected and variables.get(key, key) not in typed and variables.get(key) != NO_KEY:
            raise errors.stored_key_redirected(shown)
    for name, url in variables.items():
        key = name.removesuffix("_BASE_URL") + "_API_KEY"
        if name.endswith("_BASE_URL") and url != before[1].get(name) and variables.get(key):
            raise errors.env_key_redirected(key)
