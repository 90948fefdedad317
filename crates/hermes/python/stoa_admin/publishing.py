"""Takes secrets and home folders out of texts that are about to be public."""

import contextlib
import json
import re
from collections.abc import Iterator
from typing import Any

from stoa_compat import hermes

from . import Json, files, secret_rules
from .secrets import MIN_DISTINCT_LENGTH

HIDDEN = "(hidden)"
# Anybody's, on any system. Within an address, the same letters are only a path of that site.
HOME_FOLDER = re.compile(r"(?<![\w.~-])(?:/(?:home|Users)/[\w.-]*\w|/root\b(?![.-]\w)|[A-Z]:\\+Users\\+[\w.-]*\w)")


def hide(request: Json) -> list[str]:
    """`folders` has pairs of a folder and what stands for it, the innermost first."""
    known = sorted(_signed_in_tokens(), key=len, reverse=True)
    folders = [(re.compile(rf"(?<![\w.~-]){re.escape(path)}(?![\w-])"), name) for path, name in request["folders"]]

    def hidden(text: str) -> str:
        for secret in known:
            text = text.replace(secret, HIDDEN)
        for folder, name in [*folders, (HOME_FOLDER, "~")]:
            text = folder.sub(name, text)
        return str(hermes.redact(text, force=True))

    return list(map(hidden, request["texts"]))


def _signed_in_tokens() -> Iterator[str]:
    for file in (files.home() / "auth.json", *files.home().glob("mcp-tokens/*.json")):
        with contextlib.suppress(OSError, ValueError):
            yield from _secrets_in("", json.loads(file.read_bytes()))


def _secrets_in(name: str, node: Any) -> Iterator[str]:
    if isinstance(node, dict):
        for own, inner in node.items():
            yield from _secrets_in(own, inner)
    elif isinstance(node, list):
        for inner in node:
            yield from _secrets_in(name, inner)
    elif isinstance(node, str) and len(node) >= MIN_DISTINCT_LENGTH and secret_rules.names_secret(name):
        yield node
