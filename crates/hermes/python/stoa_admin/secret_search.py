"""Finds where the secrets of a config stand in its text.

The values come from the parsed document. Only what has no structure, a comment or a broken file, is read by lines.
"""

import functools
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ruamel.yaml import YAML, nodes
from ruamel.yaml.error import YAMLError

from . import secret_rules
from .secret_rules import Path, Span

NO_BREAK_SPACE = "\u00a0"
# A scalar's anchor and tag, with the comments that may follow them.
PROPERTIES = re.compile(r"(?:[&!]\S*\s+(?:#.*\s+)*)*")
SETTING_LINE = re.compile(
    r"""(?:^[ \t#-]*|[{,][ \t]*)["']?(?P<name>[\w.-]+)["']?[ \t]*:[ \t]*(?:[&!]\S+[ \t]+)*"""
    r"""(?:"(?P<double>(?:\\.|[^"\\\r\n])+)|'(?P<single>(?:''|[^'\r\n])+)"""
    r"""|(?P<bare>[^\s"'#|>*&{\[][^\r\n]*?)(?=[ \t]+#|[ \t]*(?:[\r\n]|\Z|[,}](?:\s|\Z))))""",
    re.MULTILINE,
)
# A flag in a list of arguments, and the item after it.
FLAG_ITEMS = re.compile(
    r"""(?<![\w-])(?P<name>--?\w[\w-]*)["']?[ \t]*(?:,[\s#]*|(?:#[^\r\n]*)?\r?\n[ \t#]*- +)"""
    r"""["']?(?P<item>\w[^\s"',\]]*)"""
)


@dataclass(frozen=True)
class Scalar:
    """One value of a document. A value that aliases repeat is one of these for each place."""

    path: Path
    # The item before it, if it is in a list.
    previous: str
    value: str
    # A quote, `|`, `>`, or nothing.
    style: str
    # Where it stands, without its anchor and tag.
    span: Span
    # Where it stands, without its quotes or its block's header too.
    body: Span


@dataclass(frozen=True)
class Secret:
    """One appearance of a secret. Its path is empty outside the document's values."""

    path: Path
    span: Span
    value: str


# One read of the settings asks for them several times, and parsing is most of its work.
@functools.lru_cache(maxsize=1)
def scalars(text: str) -> list[Scalar] | None:
    """The values of a document, or None if it cannot be parsed."""
    try:
        # A warning would quote the line, which could hold a key.
        with warnings.catch_warnings(action="ignore"):
            root = YAML().compose(text)
    except YAMLError:
        return None
    if isinstance(root, nodes.ScalarNode) and root.value:
        return None
    return list(_walk(text, root, (), "", set()))


def _walk(text: str, node: Any, path: Path, previous: str, seen: set[object]) -> Iterator[Scalar]:
    # Aliases may form a loop, or repeat a node without limit.
    visit = (id(node), path[-2:], previous)
    if visit in seen:
        return
    seen.add(visit)
    if isinstance(node, nodes.MappingNode):
        for key, inner in node.value:
            name = key.value if isinstance(key, nodes.ScalarNode) else "?"
            yield from _walk(text, inner, path if name == "<<" else (*path, name), "", seen)
    elif isinstance(node, nodes.SequenceNode):
        before = ""
        for item in node.value:
            yield from _walk(text, item, path, before, seen)
            before = item.value if isinstance(item, nodes.ScalarNode) else ""
    elif isinstance(node, nodes.ScalarNode) and node.value.strip():
        yield _scalar(text, node, path, previous)


def _scalar(text: str, node: Any, path: Path, previous: str) -> Scalar:
    written = PROPERTIES.sub("", text[node.start_mark.index : node.end_mark.index], count=1)
    start = node.end_mark.index - len(written)
    end = start + len(written.rstrip())
    style = node.style or ""
    value = node.value
    body = (start + 1, end - 1) if style else (start, end)
    if style in ("|", ">"):
        lines = written.partition("\n")[2].strip()
        body = (end - len(lines), end)
        # ruamel.yaml marks each fold with a bell.
        value = value.replace("\a", "").strip()
    return Scalar(path, previous, value, style, (start, end), body)


def find(text: str) -> list[Secret]:
    """Every secret that the rules find. Two of them may overlap."""
    values = scalars(text)
    if values is None:
        spans = [*_in_lines(text, is_comment=False), *secret_rules.random_words(text)]
        return [Secret((), span, text[slice(*span)]) for span in spans]
    found = [secret for scalar in values for secret in _in_scalar(text, scalar)]
    spans = list(_in_lines(_comments(text, values), is_comment=True))
    return found + [Secret((), span, text[slice(*span)]) for span in spans]


def _in_scalar(text: str, scalar: Scalar) -> Iterator[Secret]:
    offset = scalar.body[0]
    written = text[slice(*scalar.body)]
    # A setting that was pasted from a web page, with such a space after its colon, is read as one word.
    if f":{NO_BREAK_SPACE}" in written and not scalar.style:
        for start, end in _in_setting_lines(written, is_comment=False):
            yield Secret(scalar.path, (offset + start, offset + end), written[start:end])
    for start, end in secret_rules.parts(scalar.path, scalar.value, scalar.previous):
        part = scalar.value[start:end]
        # Escapes and folded lines shift a part, so it is found again by counting.
        as_read = _starts(part, scalar.value)
        as_written = _starts(part, written)
        if len(as_read) == len(as_written):
            at = offset + as_written[as_read.index(start)]
            yield Secret(scalar.path, (at, at + len(part)), part)
        else:
            yield Secret(scalar.path, scalar.body, scalar.value)


def _starts(part: str, text: str) -> list[int]:
    return [found.start() for found in re.finditer(f"(?={re.escape(part)})", text)]


def _comments(text: str, values: list[Scalar]) -> str:
    """The text with spaces in place of all but its comments."""
    characters = list(text)
    for scalar in values:
        for index in range(*scalar.body):
            if characters[index] == "#":
                characters[index] = " "
    return re.sub(r"^[^#\r\n]+", lambda code: " " * len(code[0]), "".join(characters), flags=re.MULTILINE)


def _in_lines(text: str, is_comment: bool) -> Iterator[Span]:
    """The secrets in settings that have been commented out, or that stand in a broken file."""
    yield from secret_rules.in_command(text)
    for flag in FLAG_ITEMS.finditer(text):
        if secret_rules.is_secret(flag["name"], flag["item"]):
            yield flag.span("item")
    yield from _in_setting_lines(text, is_comment)


def _in_setting_lines(text: str, is_comment: bool) -> Iterator[Span]:
    for line in SETTING_LINE.finditer(text.replace(NO_BREAK_SPACE, " ")):
        group = line.lastgroup or 0
        value = line[group]
        is_prose = is_comment and group == "bare" and " " in value and not secret_rules.SCHEME_AND_KEY.fullmatch(value)
        if not is_prose and secret_rules.is_secret(line["name"], value):
            yield line.span(group)
