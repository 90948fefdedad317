"""Keeps keys out of what a page is sent, and away from addresses that they were not entered for."""

import contextlib
import re
from collections.abc import Iterator
from typing import Any

from . import Json, Refusal, errors, yaml_text

SECRET_NAME = r"[\w-]*(?:api[_-]?key|token|secret|password|authorization)"
# Finds a key line by line, with no parser, since a broken file and a comment hold keys too.
ASSIGNED = re.compile(
    rf"""(?i)\b{SECRET_NAME}["']?[ \t]*[:=][ \t]*"""
    r"""(?:"([^"\r\n]+)"|'([^'\r\n]+)'|([^\s"'#|>*&{{\[][^\r\n,}}]*?)(?=\s+#|[ \t]*[\r\n,}}]|\Z))"""
)
REFERENCE = re.compile(r"\$\{(\w+)\}")
PLACEHOLDER = re.compile(r"hidden-value-(\d+)")
# A shorter secret is hidden only where it is assigned, as it may be an ordinary word elsewhere.
MIN_DISTINCT_LENGTH = 12
URL_FIELDS = ("base_url", "url", "api")


def _is_literal(value: Any) -> bool:
    return isinstance(value, str) and "${" not in value and value.lower() not in ("", "null", "true", "false", "~")


def _secrets_in(node: Any, name: str = "") -> Iterator[Any]:
    if isinstance(node, dict):
        for key, inner in node.items():
            if name in ("env", "headers"):
                yield inner
            else:
                yield from _secrets_in(inner, str(key))
    elif isinstance(node, list):
        for inner in node:
            yield from _secrets_in(inner, name)
    elif re.fullmatch(SECRET_NAME, name, re.IGNORECASE):
        yield node


class Mask:
    """Stands a numbered placeholder in for each secret of a config, and puts it back after an edit."""

    def __init__(self, variables: dict[str, str]) -> None:
        self._known = {value for name, value in variables.items() if re.search("KEY|TOKEN|SECRET|PASS", name.upper())}
        self._hidden: list[str] = []

    def hide(self, text: str) -> str:
        found = [(match.span(match.lastindex or 0), match[match.lastindex or 0]) for match in ASSIGNED.finditer(text)]
        found = [(span, value) for span, value in found if _is_literal(value) and not value.startswith("$")]
        known = self._known | {value for _, value in found}
        with contextlib.suppress(Refusal):
            for value in filter(_is_literal, _secrets_in(yaml_text.load(text))):
                known.update(value.split("\n"))
        for value in (value for value in known if len(value) >= MIN_DISTINCT_LENGTH):
            found += [(match.span(), value) for match in re.finditer(re.escape(value), text)]
        pieces = []
        reached = 0
        for (start, end), value in sorted(found, key=lambda each: (each[0][0], -each[0][1])):
            if start >= reached:
                if value not in self._hidden:
                    self._hidden.append(value)
                pieces += [text[reached:start], f"hidden-value-{self._hidden.index(value) + 1}"]
                reached = end
        return "".join(pieces) + text[reached:]

    def reveal(self, text: str) -> str:
        def original(placeholder: re.Match[str]) -> str:
            if not 0 < int(placeholder[1]) <= len(self._hidden):
                raise errors.unknown_secret_placeholder(placeholder[0])
            return self._hidden[int(placeholder[1]) - 1]

        return PLACEHOLDER.sub(original, text)


def without_keys(text: str) -> str:
    """The config with every key that is written in it made empty."""

    def key_paths(node: Any, name: str = "") -> Iterator[list[str]]:
        if not isinstance(node, dict):
            return
        for key, inner in node.items():
            if isinstance(inner, dict):
                yield from ([key, *path] for path in key_paths(inner, key))
            elif any(map(_is_literal, _secrets_in({key: inner}, name))) and not isinstance(inner, list):
                yield [key]

    for path in list(key_paths(yaml_text.load(text))):
        with contextlib.suppress(Refusal):
            text = yaml_text.changed(text, path, "")
    hidden = Mask({}).hide(text)
    return re.sub(rf"""(["']?){PLACEHOLDER.pattern}\1""", lambda found: found[1] * 2 or '""', hidden)


def _destinations(node: Any, variables: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Each key that a config would send, with the address that it would go to."""
    if isinstance(node, list):
        for inner in node:
            yield from _destinations(inner, variables)
    if not isinstance(node, dict):
        return
    url = next((str(node[field]) for field in URL_FIELDS if node.get(field)), "")
    url = REFERENCE.sub(lambda found: variables.get(found[1], found[0]), url).rstrip("/")
    own = {name: inner for name, inner in node.items() if name == "headers" or not isinstance(inner, dict | list)}
    keys = [str(value) for value in _secrets_in(own) if value]
    keys += [f"${{{node[field]}}}" for field in ("key_env", "api_key_env") if node.get(field)]
    if not keys and node.get("provider") and not str(node["provider"]).startswith("custom"):
        keys = [f"the key of {node['provider']}"]
    for key in keys:
        yield from ((name, url) for name in REFERENCE.findall(key) or [key])
    for inner in node.values():
        yield from _destinations(inner, variables)


def check_destinations(before: tuple[Json, dict[str, str]], after: tuple[Json, dict[str, str]], typed: str) -> None:
    """Refuses to send a stored key to a new address. `typed` is all that the user has just entered."""
    old = set(_destinations(*before))
    for key, url in set(_destinations(*after)) - old:
        if url and any(key == known for known, _ in old) and after[1].get(key, key) not in typed:
            raise errors.stored_key_redirected(url)
    for name, url in after[1].items():
        key = name.removesuffix("_BASE_URL") + "_API_KEY"
        if name.endswith("_BASE_URL") and url != before[1].get(name) and after[1].get(key):
            raise errors.env_key_redirected(key)
