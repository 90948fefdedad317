"""A temporary home, in which Hermes applies a write to copies of its targets."""

import contextlib
import json
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from stoa_compat import hermes

from . import errors, files
from .preview_files import Contents, read_tree

PINS = "skills/.usage.json"


class ScratchHome:
    """A folder that stands for `/`: each copy is under it, at the path of its original.

    Its home has the profile's limits and guards for memory and skills, and none of its other settings.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._home = self.copy_of(files.home())
        local_root, *other_roots = map(self.copy_of, hermes.skill_roots())
        for root in (self._home / "memories", local_root, *other_roots):
            root.mkdir(parents=True, exist_ok=True)
        config = hermes.load_config()
        skills = {
            **(config.get("skills") or {}),
            "external_dirs": other_roots,
            "create_dir": self.copy_of(hermes.new_skill_folder("any", None).parent),
        }
        settings = {"memory": config.get("memory") or {}, "skills": skills}
        (self._home / files.CONFIG).write_text(json.dumps(settings, default=str, ensure_ascii=False), encoding="utf-8")

    def copy_of(self, real: Path) -> Path:
        return self._folder / os.path.normpath(real).lstrip("/")

    def real_paths_in(self, message: str) -> str:
        return message.replace(str(self._folder), "")

    def require_inside(self, *paths: Path) -> None:
        """Refuses to go on if Hermes would use a path that is not a copy."""
        for path in paths:
            if not path.resolve().is_relative_to(self._folder):
                raise errors.write_leaves_preview(path)

    def copy_pins(self) -> Path:
        """Copies which skills are pinned, and so cannot be deleted. Returns the file that says so.

        The rest of each record stays behind, as Hermes would sync a changed copy.
        """
        pins = {name: {"pinned": True} for name, record in hermes.skill_usage().items() if record.get("pinned")}
        (self._home / PINS).write_text(json.dumps(pins))
        return files.home() / PINS

    @contextlib.contextmanager
    def holding(self, targets: list[Path], contents: Contents) -> Iterator[None]:
        """Until it ends, this is Hermes' home, and holds these files. Then the targets' copies are removed."""
        try:
            for real, content in contents.items():
                copy = self.copy_of(real)
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(content)
            with self._as_home():
                yield
        finally:
            for copy in map(self.copy_of, targets):
                if copy.is_dir():
                    shutil.rmtree(copy)
                elif copy.exists():
                    copy.unlink()

    def read_all(self, targets: list[Path]) -> Contents:
        """Reads the copies of the files at or under these paths. Each is given by its real path."""
        contents = {}
        for target in targets:
            copy = self.copy_of(target)
            contents.update({target / path.relative_to(copy): content for path, content in read_tree(copy).items()})
        return contents

    @contextlib.contextmanager
    def _as_home(self) -> Iterator[None]:
        # Hermes goes by the variable to find the other profiles, all of which it searches for a missing skill.
        real_home = os.environ["HERMES_HOME"]
        os.environ["HERMES_HOME"] = str(self._home)
        token = hermes.override_home(self._home)
        try:
            yield
        finally:
            hermes.restore_home(token)
            os.environ["HERMES_HOME"] = real_home
