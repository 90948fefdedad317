"""Adds and removes the items of a YAML list, and leaves the other items and the comments as they are."""

import difflib
import re
from dataclasses import dataclass

DASH = re.compile(r"[ \t]*-[ \t]+")
COMMA = re.compile(r"\s*,[ \t]*")
REST_OF_LINE = re.compile(r"[^\r\n]*")
NOTHING_BUT_A_COMMENT = re.compile(r"[ \t]*(#[^\r\n]*)?\r?\n")


@dataclass(frozen=True)
class Item:
    start: int
    end: int
    # The item on one line, as it would be written anew.
    inline: str


def _line_start(text: str, index: int) -> int:
    return text.rfind("\n", 0, index) + 1


def _line_end(text: str, index: int) -> int:
    rest = REST_OF_LINE.match(text, index)
    return rest.end() if rest else index


def _changes(items: list[Item], new: list[str]) -> list[tuple[int, list[Item], list[str]]]:
    """Each place that differs, from the last to the first: its index, the items that go, and those that come."""
    matcher = difflib.SequenceMatcher(None, [item.inline for item in items], new, autojunk=False)
    steps = reversed(matcher.get_opcodes())
    return [(start, items[start:end], new[first:last]) for tag, start, end, first, last in steps if tag != "equal"]


def has_item_lines(text: str, items: list[Item]) -> bool:
    """Whether each item begins a line, after its dash."""
    return all(DASH.fullmatch(text, _line_start(text, item.start), item.start) for item in items)


def changed_block(text: str, items: list[Item], new: list[str], newline: str) -> str:
    """Edits a list that has a line for each item. A comment beside an item goes with that item."""
    dash = text[_line_start(text, items[0].start) : items[0].start]
    for index, removed, added in _changes(items, new):
        lines = [dash + item for item in added]
        after = index + len(removed)
        if after:
            end = _line_end(text, items[after - 1].end)
            text = text[:end] + "".join(newline + line for line in lines) + text[end:]
        else:
            start = _line_start(text, items[0].start)
            text = text[:start] + "".join(line + newline for line in lines) + text[start:]
        for item in reversed(removed):
            above = text[: _line_start(text, item.start)].removesuffix("\n").removesuffix("\r")
            text = above + text[_line_end(text, item.end) :]
    return text


def changed_flow(text: str, items: list[Item], new: list[str]) -> str:
    """Edits a list in brackets."""
    for index, removed, added in _changes(items, new):
        after = index + len(removed)
        if after:
            end = items[after - 1].end
            text = text[:end] + "".join(f", {item}" for item in added) + text[end:]
        else:
            start = items[0].start
            text = text[:start] + "".join(f"{item}, " for item in added) + text[start:]
        for item in reversed(removed):
            text = _without_flow_item(text, item)
    return text


def _without_flow_item(text: str, item: Item) -> str:
    comma = COMMA.match(text, item.end)
    end = comma.end() if comma else item.end
    line_start = _line_start(text, item.start)
    rest = NOTHING_BUT_A_COMMENT.match(text, end)
    if rest and not text[line_start : item.start].strip():
        return text[:line_start] + text[rest.end() :]
    return text[: item.start] + text[end:]
