"""Finds the skills that staged writes name.

Hermes searches all the skills for each name. Here they are walked once, and Hermes is left to choose among the few
that a name may mean.
"""

import os
import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from stoa_compat import hermes

from . import Json, errors
from .preview_files import Overlay

INDEX = "SKILL.md"
# How much of a skill Hermes reads to find the name in its header.
HEADER_CHARS = 4000


def steps_of(payload: Json) -> list[Json]:
    """The write itself, and each operation of a batch."""
    operations = payload.get("operations")
    steps = operations if isinstance(operations, list) else []
    return [payload, *(step for step in steps if isinstance(step, dict))]


def _names_in(payload: Json) -> list[str]:
    """The skills that a write changes, and the one that has absorbed a deleted one, which must exist."""
    steps = steps_of(payload)
    changed = [str(step.get("name") or "") for step in steps]
    absorbing = [str(step.get("absorbed_into") or "").strip() for step in steps]
    return sorted({*changed, *absorbing} - {""})


@dataclass
class Targets:
    """What Hermes needs a copy of, to apply one write."""

    names: list[str]
    folders: list[Path] = field(default_factory=list)
    # The folder that Hermes really chooses, for each name that several skills have.
    chosen: dict[str, Path] = field(default_factory=dict)


class SkillIndex:
    """The folders that each name in the staged writes may mean: by their own name, or by that in their header."""

    def __init__(self, overlay: Overlay, payloads: list[Json]) -> None:
        self._overlay = overlay
        self._wanted = {Path(name).name for payload in payloads for name in _names_in(payload)}
        self._folders: defaultdict[str, set[Path]] = defaultdict(set)
        for root in hermes.skill_roots():
            self._walk(root)

    def targets_of(self, payload: Json) -> Targets:
        targets = Targets(_names_in(payload))
        named = {name: self._folders_for(name, targets) for name in targets.names}
        for folders in named.values():
            targets.folders += folders
        for step in steps_of(payload):
            name = str(step.get("name") or payload.get("name") or "")
            if step.get("action") == "create":
                place = _place_for(name, step.get("category"))
                self._refuse_other_skills(name, place)
                targets.folders += place
            elif step.get("action") == "delete":
                self._refuse_other_skills(name, named.get(name, []))
            if file_path := step.get("file_path"):
                for folder in named.get(name, []):
                    _refuse_links(folder, str(file_path))
        return targets

    def follow(self, folders: list[Path]) -> None:
        """Takes in the skills that a write has made or renamed in these folders."""
        for path, content in self._overlay.written_under(folders).items():
            if path.name == INDEX and content is not None:
                self._add(path.parent, content.decode(errors="replace"))

    def _refuse_other_skills(self, name: str, folders: list[Path]) -> None:
        """Hermes deletes a skill's folder with all that is in it, so none may hold another skill."""
        for folder in folders:
            indexes = (path for path in self._overlay.read_all([folder]) if path.name == INDEX)
            if any(index.parent != folder and not hermes.is_excluded_skill(index) for index in indexes):
                raise errors.write_holds_other_skills(name)

    def _folders_for(self, name: str, targets: Targets) -> list[Path]:
        folders = [folder for folder in self._folders[Path(name).name] if self._overlay.has(folder / INDEX)]
        # Among several, Hermes takes the first that the file system lists, and copies may be listed otherwise.
        found = hermes.find_skill(name) if len(folders) > 1 else None
        if not found:
            return folders
        if found["path"] not in folders:
            raise errors.write_names_ambiguous_skill(name)
        targets.chosen[name] = found["path"]
        return [found["path"]]

    def _walk(self, root: Path) -> None:
        is_excluded = hermes.is_excluded_skill
        self._overlay.watch(root)
        for parent, children, file_names in os.walk(root):
            folder = Path(parent)
            children[:] = [child for child in children if not is_excluded(folder / child / INDEX)]
            for child in children:
                self._overlay.watch(folder / child)
            if INDEX in file_names:
                self._overlay.watch(folder / INDEX)
                self._add(folder, _start_of(folder / INDEX))

    def _add(self, folder: Path, text: str) -> None:
        self._folders[folder.name].add(folder)
        # Parsing is slow, and a header that does not hold a name cannot give it.
        if not self._wanted.isdisjoint(re.findall(r"[\w.-]+", text.partition("\n---")[0])):
            header, _body = hermes.parse_frontmatter(text)
            self._folders[Path(str(header.get("name"))).name].add(folder)


def _start_of(index: Path) -> str:
    try:
        with index.open(encoding="utf-8-sig", errors="replace") as file:
            return file.read(HEADER_CHARS)
    except OSError:
        return ""  # Hermes too finds such a skill by its folder's name alone.


def _place_for(name: str, category: object) -> list[Path]:
    """The folder that a new skill would get, where something may be already. Hermes refuses one outside its root."""
    root = hermes.new_skill_folder("any", None).parent
    folder = hermes.new_skill_folder(name, category)
    return [folder] if root in folder.parents and ".." not in folder.parts else []


def _refuse_links(folder: Path, file_path: str) -> None:
    """Refuses a write through a link, which would change another file than the one that is shown."""
    relative = Path(file_path)
    if relative == Path(INDEX) or relative.is_absolute() or ".." in relative.parts:
        return  # The first is followed, and Hermes refuses the others.
    for part in (relative, *relative.parents[:-1]):
        if (folder / part).is_symlink():
            raise errors.write_goes_through_link(part)
