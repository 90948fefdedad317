"""Finds a profile's skills as Hermes lists them, and gives each an id that names no other."""

import functools
import io
import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from stoa_compat import hermes

from . import Json

INDEX = "SKILL.md"
SUPPORT_FOLDERS = ("references", "templates", "scripts", "assets")
GENERATED_FOLDERS = ("node_modules", "venv", "__pycache__")
LARGEST_SHOWN_FILE = 1 << 20


@functools.lru_cache(maxsize=512)
def _header_in(content: bytes) -> Json:
    """Parsing the headers is most of the work of listing the skills."""
    text = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8", errors="replace").read()
    header: Json = hermes.parse_frontmatter(text)[0]
    return header


@dataclass(frozen=True)
class Skill:
    # The profile's own `skills` folder, or one of `skills.external_dirs`.
    root: Path
    # Where it is listed, with no link followed.
    folder: Path

    @functools.cached_property
    def category(self) -> str:
        return "/".join(self.folder.parts[len(self.root.parts) : -1])

    @property
    def path(self) -> str:
        return f"{self.category}/{self.folder.name}".removeprefix("/")

    def header(self) -> Json:
        with open(f"{self.folder}/{INDEX}", "rb", buffering=0) as file:  # noqa: PTH123 (pathlib takes twice as long)
            return _header_in(file.read())

    def name(self, header: Json) -> str:
        """The name by which Hermes lists and disables it."""
        return str(header.get("name") or self.folder.name)

    def files(self) -> dict[str, Path]:
        """Its own files by relative path, SKILL.md first. A linked folder may be a whole repository."""
        inside = self.folder.resolve()
        is_linked = inside != self.root.resolve() / self.folder.relative_to(self.root)
        found = []
        for parent, folders, names in os.walk(self.folder):
            here = Path(parent)
            folders[:] = [name for name in folders if self._is_own_folder(here / name)]
            hides_dot_files = is_linked or here == self.folder
            found += [here / name for name in names if not (hides_dot_files and name.startswith("."))]
        index = self.folder / INDEX
        own = [path for path in found if path.is_file() and path.resolve().is_relative_to(inside)]
        # Hermes reads a SKILL.md that is a link, such as one into a folder of dotfiles.
        if index not in own and index.resolve().suffix == ".md":
            own.append(index)
        own.sort(key=lambda path: (path != index, path))
        return {str(path.relative_to(self.folder)): path for path in own}

    def _is_own_folder(self, folder: Path) -> bool:
        if folder.name.startswith(".") or folder.name in GENERATED_FOLDERS:
            return False
        supports = folder.relative_to(self.folder).parts[0] in SUPPORT_FOLDERS
        return supports or not (folder / INDEX).exists()


def own_root() -> Path:
    return Path(hermes.skill_roots()[0])


def installed() -> list[Skill]:
    roots = filter(Path.is_dir, hermes.skill_roots())
    indexes = ((root, index) for root in roots for index in hermes.skill_indexes(root, INDEX))
    return [Skill(root, index.parent) for root, index in indexes if index.is_file()]


def by_id(skills: list[Skill]) -> dict[str, Skill]:
    """An id is the folder's name. Where several share that it is the path, as in `web/ship`.

    Where a later root has the same path again, the count comes first, as in `@2/web/ship`.
    """
    names = Counter(skill.folder.name for skill in skills)
    paths = Counter[str]()
    found = {}
    for skill in skills:
        paths[skill.path] += 1
        if names[skill.folder.name] == 1:
            found[skill.folder.name] = skill
        elif paths[skill.path] == 1:
            found[skill.path] = skill
        else:
            found[f"@{paths[skill.path]}/{skill.path}"] = skill
    return found
