"""Reads a `.env` with the parser that Hermes uses, and changes one variable and no other character."""

import io
import re

from dotenv.parser import parse_stream

from . import errors
from .yaml_text import BOM

NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
ASSIGNMENT = re.compile(
    r"""(?P<before>[^=]*=[ \t]*)(?P<value>'(?:\\'|[^'])*'|"(?:\\"|[^"])*"|.*?)(?P<after>([ \t]+#[^\r\n]*)?\s*)\Z""",
    re.DOTALL,
)


def load(text: str) -> dict[str, str]:
    bindings = parse_stream(io.StringIO(text.removeprefix(BOM), newline=""))
    return {binding.key: binding.value or "" for binding in bindings if binding.key}


def comments(text: str) -> list[str]:
    """The lines that are comments."""
    return [line.strip() for line in text.removeprefix(BOM).splitlines() if line.lstrip().startswith("#")]


def changed(text: str, name: str, value: str | None) -> str:
    """The text with one variable set. `None` removes the variable."""
    if not NAME.fullmatch(name):
        raise errors.env_name_invalid()
    if value is not None and (not value.isprintable() or "${" in value):
        raise errors.env_value_invalid()
    bom = BOM if text.startswith(BOM) else ""
    newline = "\r\n" if "\r\n" in text else "\n"
    bindings = list(parse_stream(io.StringIO(text.removeprefix(BOM), newline="")))
    pieces = [_assign(each.original.string, value) if each.key == name else each.original.string for each in bindings]
    edited = "".join(pieces)
    if value is not None and all(binding.key != name for binding in bindings):
        if edited and not edited.endswith("\n"):
            edited += newline
        edited += f"{name}={_quoted(value, '')}{newline}"
    meant = {**load(text), name: value}
    if value is None:
        del meant[name]
    if load(edited) != meant:
        raise errors.env_value_not_read_back(name)
    return bom + edited


def _assign(original: str, value: str | None) -> str:
    """Gives one assignment a new value. `original` includes the blank lines before it."""
    if value is None:
        return original[: len(original) - len(original.lstrip())].rstrip(" \t")
    parts = ASSIGNMENT.match(original)
    if parts is None:
        bare = original.rstrip()
        return f"{bare}={_quoted(value, '')}{original[len(bare) :]}"
    return parts["before"] + _quoted(value, parts["value"][:1]) + parts["after"]


def _quoted(value: str, old_quote: str) -> str:
    if old_quote == "'" and not re.search(r"['\\]", value):
        return f"'{value}'"
    if old_quote != '"' and not re.search(r"""[\s#'"]""", value):
        return value
    return '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'
