"""Keeps the keys that are written in a config out of what a page is sent, and out of a copy without keys."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

from stoa_compat import hermes

from . import env_text, errors, files, secret_rules, secret_search, yaml_text
from .secret_rules import Path, Span
from .secret_search import Scalar, Secret

PLACEHOLDER = re.compile(r"hidden-value-\d+")
# A shorter secret is hidden only where it is assigned, as it may be an ordinary word elsewhere.
MIN_DISTINCT_LENGTH = 12
MIN_SCRUBBED_LENGTH = 6


@dataclass(frozen=True)
class _Hidden:
    """What a placeholder stands for."""

    # The characters of the file, with their escapes and line breaks.
    written: str
    value: str
    # It is not if it stood in a comment or in a broken file. It then goes back exactly as it was written.
    is_parsed: bool = field(default=True, compare=False)


class Mask:
    """Stands a numbered placeholder in for each secret of a config, and puts it back after an edit.

    `reveal` takes an edit of the first text that was hidden.
    """

    def __init__(self, variables: dict[str, str]) -> None:
        self._known: set[str] = set()
        self._hidden: dict[str, _Hidden] = {}
        # Words of the config's own that look like placeholders, and stay as they are.
        self._lookalikes: set[str] = set()
        self._first: str | None = None
        self.learn(variables)

    def learn(self, variables: dict[str, str]) -> None:
        """Hides the secrets among these variables too, wherever they are repeated."""
        self._known |= {value for name, value in variables.items() if secret_rules.is_secret(name, value)}

    def hide(self, text: str) -> str:
        bom, text = yaml_text.split_bom(text)
        self._lookalikes.update(PLACEHOLDER.findall(text))
        found = secret_search.find(text)
        self._known |= {secret.value for secret in found if secret.path}
        edits = []
        for secret in _outermost([*found, *self._repeats(text)]):
            hidden = _Hidden(text[slice(*secret.span)], secret.value, is_parsed=bool(secret.path))
            edits.append((secret.span, self._placeholder(hidden)))
        masked = _spliced(text, edits)
        if self._first is None:
            self._first = masked
        return bom + masked

    def scrub(self, said: str) -> str:
        """What another program has said, without the secrets that are known by now."""
        for secret in sorted(self._known, key=len, reverse=True):
            if len(secret) >= MIN_SCRUBBED_LENGTH:
                said = said.replace(secret, "…")
        return said

    def _repeats(self, text: str) -> list[Secret]:
        """Where a known secret stands again, under any name. A digit after it would join its placeholder."""
        distinct = [value for value in self._known if len(value) >= MIN_DISTINCT_LENGTH and len(value.split()) == 1]
        repeats = (found for value in distinct for found in re.finditer(rf"{re.escape(value)}\d*", text))
        return [Secret((), found.span(), found[0]) for found in repeats]

    def _placeholder(self, hidden: _Hidden) -> str:
        for placeholder, known in self._hidden.items():
            if known == hidden:
                return placeholder
        number = len(self._hidden) + 1
        while (placeholder := f"hidden-value-{number}") in self._hidden or placeholder in self._lookalikes:
            number += 1
        self._hidden[placeholder] = hidden
        return placeholder

    def reveal(self, text: str) -> str:
        """Puts the secrets back. It refuses a placeholder that is unknown, or that stands in the wrong place."""
        for placeholder in PLACEHOLDER.findall(text):
            if placeholder not in self._hidden and placeholder not in self._lookalikes:
                raise errors.unknown_secret_placeholder(placeholder)
        bom, text = yaml_text.split_bom(text)
        revealed = _filled(text, self._hidden)
        self._check_places(text, revealed)
        return bom + revealed

    def _check_places(self, edited: str, revealed: str) -> None:
        """Refuses a secret where it would be shown, as in a prompt, and one that has taken another's place.

        The second happens when the file gains a secret during an edit, which shifts the numbers.
        """
        before = _places(self._first or "")
        after = _places(edited)
        if before is None or after is None:
            return
        moved = [(path, each) for path, used in after.items() for each in used - before[path] if each in self._hidden]
        found = secret_search.find(revealed) if moved else []
        for path, placeholder in moved:
            value = self._hidden[placeholder].value
            stays_hidden = any(secret.path == path and value in secret.value for secret in found)
            is_renamed = any(old[-1:] == path[-1:] and placeholder in used for old, used in before.items())
            displaces = bool(path and before[path] - after[path])
            if displaces or not (stays_hidden or is_renamed):
                raise errors.secret_placeholder_misplaced(placeholder, ".".join(path) or "a comment")


def scrubbed(said: str, *typed: str) -> str:
    """What a provider or a server has said, without the profile's secrets and those just typed."""
    texts = files.current()
    mask = Mask(env_text.load(texts[files.ENV]))
    mask.hide(texts[files.CONFIG])
    for secret in filter(None, typed):
        said = said.replace(secret, "…")
    return str(hermes.redact(mask.scrub(said), force=True))


def without_keys(text: str) -> str:
    """The config with every key that is written in it made empty."""
    mask = Mask({})
    bom, masked = yaml_text.split_bom(mask.hide(text))
    own = set(PLACEHOLDER.findall(text))
    return bom + _filled(masked, {each: _Hidden("", "") for each in PLACEHOLDER.findall(masked) if each not in own})


def _outermost(found: list[Secret]) -> list[Secret]:
    """The secrets in the order of the text, without those that begin inside another."""
    kept: list[Secret] = []
    for secret in sorted(found, key=lambda each: (each.span[0], -each.span[1])):
        if not kept or secret.span[0] >= kept[-1].span[1]:
            kept.append(secret)
    return kept


def _spliced(text: str, edits: list[tuple[Span, str]]) -> str:
    for (start, end), new in sorted(edits, reverse=True):
        text = text[:start] + new + text[end:]
    return text


def _places(text: str) -> defaultdict[Path, set[str]] | None:
    """The placeholders of each setting, with those of comments under the empty path. None for a broken text."""
    values = secret_search.scalars(text)
    if values is None:
        return None
    places: defaultdict[Path, set[str]] = defaultdict(set)
    for scalar in values:
        places[scalar.path].update(PLACEHOLDER.findall(scalar.value))
    outside = _spliced(text, [(body, "") for body in {scalar.body for scalar in values}])
    places[()].update(PLACEHOLDER.findall(outside))
    return places


def _filled(text: str, hidden: dict[str, _Hidden]) -> str:
    """The text with each placeholder replaced, so that every value reads as it is meant to."""

    def fill(piece: str, form: Callable[[_Hidden], str]) -> str:
        return PLACEHOLDER.sub(lambda found: form(hidden[found[0]]) if found[0] in hidden else found[0], piece)

    values = secret_search.scalars(text) or []
    parsed = {placeholder for placeholder, each in hidden.items() if each.is_parsed}
    holders = {scalar.span: scalar for scalar in values if parsed.intersection(PLACEHOLDER.findall(scalar.value))}
    edits = []
    for scalar in holders.values():
        meant = fill(scalar.value, lambda each: each.value)
        written = fill(text[slice(*scalar.span)], lambda each: each.written)
        fits = _reads_as(text, scalar, written, meant)
        edits.append((scalar.span, written if fits else yaml_text.inline(meant, '"')))
    for found in PLACEHOLDER.finditer(text):
        if not any(start <= found.start() < end for start, end in holders):
            # A line break would end a comment.
            edits.append((found.span(), fill(found[0], lambda each: re.sub(r"\s*\n\s*", " ", each.written))))
    return _spliced(text, edits)


def _reads_as(text: str, scalar: Scalar, written: str, meant: str) -> bool:
    """Whether a scalar can be written so. It may not be, if its quotes or its indentation were edited."""
    if not meant:
        return scalar.style in ("'", '"')
    if yaml_text.PLAIN.fullmatch(meant) and written.strip("'\"") == meant:
        return True
    reread = secret_search.scalars(_spliced(text, [(scalar.span, written)])) or []
    return any(each.span[0] == scalar.span[0] and each.value == meant for each in reread)
