"""Lists a profile's skills, and which of them are enabled."""

import contextlib
import os
from collections import Counter
from collections.abc import Container

from stoa_compat import hermes
from stoa_compat.names import disables_skills_by_path

from . import Json, freshness, skill_folders, yaml_text
from .skill_folders import INDEX, Skill


class Listing:
    """The profile's skills and its list of disabled ones, as they are now."""

    def __init__(self) -> None:
        self.headers = {skill: skill.header() for skill in skill_folders.installed()}
        self.names = {skill: skill.name(header) for skill, header in self.headers.items()}
        self.config = hermes.load_config()
        self.listed = set(hermes.disabled_skills(self.config))
        self._by_path = disables_skills_by_path()
        self._counts = Counter((skill.root, name) for skill, name in self.names.items())

    def entry(self, skill: Skill) -> str:
        """What to list to disable the skill, and if Hermes allows it no other."""
        name = self.names[skill]
        is_shared = self._counts[skill.root, name] > 1
        return skill.path if is_shared and self._by_path else name

    def is_off(self, skill: Skill) -> bool:
        return self.names[skill] in self.listed or self.entry(skill) in self.listed


def list_all(_: Json) -> list[Json]:
    listing = Listing()
    _note_dependencies(listing.config)
    skills: list[Json] = [
        {
            "id": own,
            "name": listing.names[skill],
            "description": str(listing.headers[skill].get("description") or ""),
            "category": skill.category,
            "enabled": not listing.is_off(skill),
        }
        for own, skill in skill_folders.by_id(list(listing.names)).items()
    ]
    return sorted(skills, key=lambda skill: (skill["category"], skill["name"]))


def _note_dependencies(config: Json) -> None:
    roots = hermes.skill_roots()
    external = yaml_text.value_at(config, ["skills", "external_dirs"]) or []
    # Hermes leaves out a folder that is missing, and it may appear.
    if len(roots) <= len(external):
        freshness.depends_on_the_moment()
    for root in roots:
        _note_folder(str(root), hermes.excluded_skill_folders)


def _note_folder(folder: str, excluded: Container[str]) -> None:
    """Notes each place where Hermes looks for a skill. A folder's time changes when its entries do."""
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        freshness.depends_on_file(folder)
        for entry in entries:
            if entry.name == INDEX:
                freshness.depends_on_file(entry.path)
            elif entry.is_dir():
                if entry.name not in excluded:
                    _note_folder(entry.path, excluded)
            elif entry.is_symlink():
                freshness.depends_on_file(entry.path)
