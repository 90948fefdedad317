"""Takes secrets and home folders out of texts that are about to be public."""

import contextlib
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from stoa_compat import hermes

from . import Json, env_text, files, secret_rules, secret_search, yaml_text
from .secrets import MIN_DISTINCT_LENGTH

HIDDEN = "(hidden)"
# A shorter secret may be an ordinary word.
MIN_HIDDEN_LENGTH = 8
# Within an address, the letters of a folder are only a path of that site. A path may also follow an escaped line
# break, as in JSON, or a flag such as `-I`.
PATH_START = r"(?:(?<![\w.~-])|(?<=\\[nrt])|(?<=\s-[A-Za-z]))"
# Anybody's, on any system.
HOME_FOLDER = re.compile(
    rf"{PATH_START}(?:(?:/mnt/[a-z])?/(?:home|Users)/[\w.-]*\w|/root\b(?![.-]\w)|[A-Z]:\\+Users\\+[\w.-]*\w)"
)
# The secret in one of Stoa's API keys, invitations or share links.
OWN_TOKEN = re.compile(r"(?:(?<=stoa-)|(?<=token=)|(?<=/share/))[0-9a-f]{48}\b")


def hide(request: Json) -> list[str]:
    """`folders` has pairs of a folder and what stands for it, the innermost first."""
    homes = [Path(home) for home in request["homes"]]
    known = sorted({secret for home in homes for secret in _secrets_of(home)}, key=len, reverse=True)
    own_address = re.compile(rf"(?i:https?://{re.escape(request['host'])})(?![\w:-]|\.\w)[^\s)>\]\"'`]*")
    folders = [(re.compile(rf"{PATH_START}{re.escape(path)}(?![\w-])"), name) for path, name in request["folders"]]

    def hidden(text: str) -> str:
        for secret in known:
            text = text.replace(secret, HIDDEN)
        for pattern, name in [(own_address, HIDDEN), (OWN_TOKEN, HIDDEN), *folders, (HOME_FOLDER, "~")]:
            text = pattern.sub(name, text)
        return str(hermes.redact(text, force=True, redact_url_credentials=True))

    return list(map(hidden, request["texts"]))


def _secrets_of(home: Path) -> Iterator[str]:
    """What the settings page would mask, the variables that workers are given, and the tokens of sign-ins."""
    texts = files.read(home)
    variables = [*os.environ.items(), *env_text.load(texts.get(files.ENV, "")).items()]
    found = [value for name, value in variables if secret_rules.is_secret(name, value)]
    _, config = yaml_text.split_bom(texts.get(files.CONFIG, ""))
    found += [secret.value for secret in secret_search.find(config)]
    yield from (secret for secret in found if len(secret) >= MIN_HIDDEN_LENGTH)
    for file in (home / "auth.json", *home.glob("mcp-tokens/*.json")):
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
