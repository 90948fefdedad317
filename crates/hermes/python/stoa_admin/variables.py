"""The variables of `.env` that a config refers to, and the list of keys that the page shows."""

import os
import re
from collections.abc import Iterator

from . import Json, secret_search, yaml_text

COMMON_KEYS = ("OPENROUTER_API_KEY", "ANTHROPIC_API_KEY", "OPENAI_API_KEY")
REFERENCE = re.compile(r"\$\{\s*(?:env:\s*)?([A-Za-z_]\w*)\s*\}", re.ASCII)
# The settings whose value is a variable's bare name.
NAMING_FIELDS = ("key_env", "api_key_env")
# Stands in for the key of a server that takes none.
NO_KEY = "not-needed"
# Hermes fills these in by itself, in an MCP server's settings.
BUILT_IN = {"userHome", "workspaceFolder", "workspaceFolderBasename", "pathSeparator"}


def expanded(text: str, variables: dict[str, str]) -> str:
    return REFERENCE.sub(lambda found: {**os.environ, **variables}.get(found[1], found[0]), text)


def _referred_to(config: str) -> Iterator[str]:
    for scalar in secret_search.scalars(yaml_text.split_bom(config)[1]) or []:
        yield from REFERENCE.findall(scalar.value)
        if scalar.path and scalar.path[-1] in NAMING_FIELDS and scalar.value.isidentifier():
            yield scalar.value


def keys(config: str, variables: dict[str, str]) -> list[Json]:
    """The variables that are set, the common ones, and those that the config needs."""
    wanted = {name for name in _referred_to(config) if name not in BUILT_IN and name not in os.environ}
    return [
        {"name": name, "set": bool(variables.get(name)), "needed": name in wanted and not variables.get(name)}
        for name in sorted({*COMMON_KEYS, *variables, *wanted})
    ]
