"""Changes one value in a YAML text, and no other character.

ruamel.yaml's round trip rewrites indentation and line endings, so only its parser is used, for where each node is.
Hermes' own loader then has to read back exactly what was meant, or the change is refused.
"""

import copy
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import YAMLError
from stoa_compat import Unsupported, hermes

from . import Json, Refusal, errors, yaml_list

BOM = "\ufeff"
COLON = re.compile(r"\s*:")
PLAIN = re.compile(r"[A-Za-z/~][\w./~@+-]*(:[\w./~@+-]+)*", re.ASCII)
# Line breaks to YAML, and characters that it does not allow, although JSON leaves them as they are.
UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


def split_bom(text: str) -> tuple[str, str]:
    """A text's byte-order mark, if it has one, and the rest."""
    return (BOM if text.startswith(BOM) else ""), text.removeprefix(BOM)


def load(text: str) -> Json:
    """Parses a config as Hermes does. An error quotes nothing, since the line could hold a key."""
    try:
        settings = hermes.load_yaml(text)
    except Unsupported:
        raise
    except Exception as error:  # Hermes' loader is PyYAML up to 0.21, and ruamel.yaml after it.
        raise _explain(error, text) from None
    if not isinstance(settings or {}, dict):
        raise errors.yaml_not_a_mapping()
    return settings or {}


def _explain(error: Exception, text: str) -> Refusal:
    if problem := getattr(error, "problem", None):
        # The message about a repeated key goes on to quote both values.
        problem = problem.partition(" with value ")[0]
        if mark := getattr(error, "problem_mark", None) or getattr(error, "context_mark", None):
            return errors.yaml_problem_at(mark.line + 1, mark.column + 1, problem)
        return errors.yaml_problem(problem)
    if (position := getattr(error, "position", None)) is not None:
        return errors.yaml_bad_character(text.count("\n", 0, position) + 1)
    return errors.yaml_bad_scalar(error)


def changed(text: str, path: list[str], value: Any) -> str:
    """The text with one setting changed. `None` removes the setting."""
    before = load(text)
    meant = _with(before, path, value)
    if _same(meant, before):
        return text
    bom, body = split_bom(text)
    try:
        edited = bom + _Edit(body, value_at(before, path)).apply(path, meant)
        if _same(_pruned(load(edited), path), _pruned(meant, path)):
            return edited
    except (YAMLError, Refusal, TypeError):
        pass
    raise errors.setting_not_editable_alone(".".join(path))


def value_at(settings: Any, path: list[str]) -> Any:
    """The value of a setting, or None."""
    for name in path:
        settings = settings.get(name) if isinstance(settings, dict) else None
    return settings


def _same(first: Any, second: Any) -> bool:
    """Whether two values are equal. Unlike `==`, this tells 1 from True."""
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(_same(first[key], second[key]) for key in first)
    return repr(first) == repr(second)


def _with(settings: Json, path: list[str], value: Any) -> Json:
    """A copy of the settings with one value changed."""
    name = path[0]
    result = copy.copy(settings)
    inner = result.get(name)
    if len(path) > 1 and (value is not None or isinstance(inner, dict)):
        # `model: name` is short for `model: {default: name}`.
        short = {"default": inner} if name == "model" and inner and isinstance(inner, str) else {}
        result[name] = _with(inner if isinstance(inner, dict) else short, path[1:], value)
    elif value is not None:
        result[name] = value
    elif len(path) == 1:
        result.pop(name, None)
    return result


def _pruned(settings: Json, path: list[str]) -> Json:
    """The settings with each null section along the path made empty.

    A section whose last setting is gone reads as null, which to Hermes is the same as empty.
    """
    inner = settings.get(path[0]) or {}
    if len(path) == 1 or not isinstance(inner, dict):
        return settings
    return {**settings, path[0]: _pruned(inner, path[1:])}


@dataclass(eq=False)
class _Node:
    event: Any
    end: int
    children: list["_Node"] = field(default_factory=list)

    @property
    def start(self) -> int:
        return int(self.event.start_mark.index)

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.event, events.MappingStartEvent)

    @property
    def is_flow(self) -> bool:
        return bool(getattr(self.event, "flow_style", False))

    @property
    def is_empty(self) -> bool:
        return isinstance(self.event, events.ScalarEvent) and not self.event.value and not self.event.style

    @property
    def entries(self) -> list[tuple["_Node", "_Node"]]:
        return list(zip(self.children[::2], self.children[1::2], strict=True))


def inline(value: Any, style: str | None = None) -> str:
    """A value as it is written on one line. `style` is the quote to use, if any."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{inline(key, style)}: {inline(inner, style)}" for key, inner in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(inline(item, style) for item in value) + "]"
    if isinstance(value, float):
        # YAML 1.1 takes a number with an exponent and no point for text.
        return repr(value) if "." in repr(value) else repr(value).replace("e", ".0e")
    if isinstance(value, str) and style == "'" and value.isprintable():
        return "'" + value.replace("'", "''") + "'"
    if isinstance(value, str) and style != '"' and PLAIN.fullmatch(value) and hermes.load_yaml(value) == value:
        return value
    return UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=False))


class _Edit:
    def __init__(self, text: str, old_value: Any) -> None:
        self.text = text
        self.old_value = old_value
        self.newline = "\r\n" if "\r\n" in text else "\n"

    def apply(self, path: list[str], meant: Json) -> str:
        parsed = iter(YAML().parse(self.text))
        first = next((event for event in parsed if isinstance(event, events.NodeEvent)), None)
        root = first and self._node(first, parsed)
        if root and root.is_mapping:
            return self._within(root, path, meant)
        rest = self.text if not root or root.is_empty else self._splice(root.start, root.end, "")
        gap = self.newline if rest and not rest.endswith("\n") else ""
        return rest + gap + self._block(path[0], meant[path[0]], 0) + self.newline

    def _node(self, event: Any, parsed: Iterator[Any]) -> _Node:
        node = _Node(event, event.end_mark.index)
        if not isinstance(event, events.CollectionStartEvent):
            # A block scalar takes in the line breaks that follow it.
            node.end = node.start + len(self.text[node.start : node.end].rstrip())
            return node
        while not isinstance(inner := next(parsed), events.CollectionEndEvent):
            child = self._node(inner, parsed)
            if child.is_empty and node.is_mapping and len(node.children) % 2 and not inner.anchor:
                child.end = self._after_colon(node.children[-1])
            node.children.append(child)
        node.end = inner.end_mark.index if node.is_flow else node.children[-1].end
        return node

    def _after_colon(self, key: _Node) -> int:
        colon = COLON.match(self.text, key.end)
        return colon.end() if colon else key.end

    def _splice(self, start: int, end: int, new: str) -> str:
        return self.text[:start] + new + self.text[end:]

    def _line_end(self, index: int) -> int:
        found = re.compile(r"\r?\n|\Z").search(self.text, index)
        return found.start() if found else index

    def _column(self, node: _Node) -> int:
        return node.start - self.text.rfind("\n", 0, node.start) - 1

    def _block(self, name: str, value: Any, indent: int) -> str:
        line = f"{' ' * indent}{inline(name)}:"
        if not (isinstance(value, dict) and value):
            return f"{line} {inline(value)}"
        return self.newline.join([line, *(self._block(key, inner, indent + 2) for key, inner in value.items())])

    def _within(self, mapping: _Node, path: list[str], meant: Json) -> str:
        name = path[0]
        # Of two equal keys, Hermes takes the last.
        entry = next((each for each in reversed(mapping.entries) if getattr(each[0].event, "value", 0) == name), None)
        if entry is None:
            return self._add(mapping, name, meant.get(name))
        key, value = entry
        if name not in meant:
            return self._remove(mapping, key, value)
        if path[1:] and value.is_mapping:
            return self._within(value, path[1:], meant[name])
        if path[1:] and isinstance(value.event, events.AliasEvent):
            own = inline({path[1]: meant[name].get(path[1])})
            return self._splice(value.start, value.end, f"{{<<: *{value.event.anchor}, {own[1:]}")
        return self._replace(mapping, key, value, meant[name])

    def _add(self, mapping: _Node, name: str, value: Any) -> str:
        if not mapping.is_flow:
            end = self._line_end(mapping.end)
            return self._splice(end, end, self.newline + self._block(name, value, self._column(mapping.children[0])))
        # Quoted, so that a file that is JSON stays JSON.
        entry = inline({name: value}, '"')[1:-1]
        end = mapping.children[-1].end if mapping.children else mapping.end - 1
        return self._splice(end, end, f", {entry}" if mapping.children else entry)

    def _remove(self, mapping: _Node, key: _Node, value: _Node) -> str:
        if not mapping.is_flow:
            start = key.start - self._column(key)
            end = self._line_end(value.end)
            return self.text[:start] + self.text[end:].removeprefix("\r").removeprefix("\n")
        index = mapping.children.index(key)
        if index:
            return self._splice(mapping.children[index - 1].end, value.end, "")
        return self._splice(key.start, mapping.children[2].start if mapping.children[2:] else mapping.end - 1, "")

    def _replace(self, mapping: _Node, key: _Node, old: _Node, value: Any) -> str:
        start = self._after_colon(key)
        if isinstance(value, dict) and value and not mapping.is_flow and "\n" not in self.text[start : old.end]:
            lines = [self._block(name, inner, self._column(key) + 2) for name, inner in value.items()]
            end = self._line_end(old.end)
            return self._splice(start, end, self.newline.join([self.text[old.end : end], *lines]))
        if (edited := self._change_items(key, old, value)) is not None:
            return edited
        anchor = f"&{old.event.anchor} " if old.event.anchor and not isinstance(old.event, events.AliasEvent) else ""
        new = anchor + inline(value, getattr(old.event, "style", None) or getattr(key.event, "style", None))
        if old.is_empty or (old.children and not old.is_flow):
            return self._splice(start, old.end, f" {new}")
        return self._splice(old.start, old.end, new)

    def _change_items(self, key: _Node, old: _Node, value: Any) -> str | None:
        """Edits a list item by item. None if there is no list, or it has no layout or comment to lose."""
        if not (isinstance(value, list) and isinstance(self.old_value, list) and old.children):
            return None
        pairs = zip(old.children, self.old_value, strict=True)
        items = [yaml_list.Item(node.start, node.end, inline(item)) for node, item in pairs]
        new = [inline(item) for item in value]
        if old.is_flow:
            has_comments = re.search(r"\s#.*\n", self.text[old.start : old.end])
            return yaml_list.changed_flow(self.text, items, new) if has_comments else None
        if not yaml_list.has_item_lines(self.text, items):
            return None
        edited = yaml_list.changed_block(self.text, items, new, self.newline)
        if value:
            return edited
        start = self._after_colon(key)
        return f"{edited[:start]} []{edited[start:]}"
