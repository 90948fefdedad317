"""What approving the staged writes would do, found by letting Hermes apply each to a copy of its target.

The writes are taken in order, and each is applied on top of those before it.
"""

import functools
import inspect
import io
import json
import sys
import tempfile
import traceback
from collections.abc import Callable
from pathlib import Path

import dotenv
from stoa_compat import Unsupported, hermes

from . import Json, Refusal, errors, files
from .preview_files import Overlay, content_of, digest_of, name_of, text_of
from .preview_home import ScratchHome
from .preview_skills import SkillIndex, steps_of


def of_writes(request: Json) -> Json:
    """A preview of each write, and a stamp of each file and folder that the previews depend on."""
    overlay = Overlay()
    overlay.watch(files.home() / files.CONFIG)
    overlay.watch(files.home() / files.ENV)
    # The settings may name a folder of skills by a variable.
    dotenv.load_dotenv(stream=io.StringIO(files.current()[files.ENV]))
    with tempfile.TemporaryDirectory(prefix="stoa-preview-") as folder:
        previewer = Previewer(request["writes"], overlay, ScratchHome(Path(folder).resolve()))
        previews = [previewer.preview(write) for write in request["writes"]]
    for source in _hermes_sources():
        overlay.watch(source)
    return {"previews": previews, "stamps": overlay.stamps}


def _hermes_sources() -> list[Path]:
    """The files of Hermes' tools that have been used, which an update may change."""
    package = Path(inspect.getfile(hermes.apply_memory_write)).parent
    sources = (getattr(module, "__file__", None) for module in list(sys.modules.values()))
    return [Path(source) for source in sources if source and Path(source).parent == package]


class Previewer:
    """Previews one write after another, and remembers what each has changed."""

    def __init__(self, writes: list[Json], overlay: Overlay, scratch: ScratchHome) -> None:
        self._writes = writes
        self._overlay = overlay
        self._scratch = scratch

    def preview(self, write: Json) -> Json:
        try:
            return self._of_memory(write) if write["subsystem"] == "memory" else self._of_skills(write)
        except (Refusal, Unsupported) as error:
            return {"problem": str(error)}
        except Exception as error:  # Whatever one write makes Hermes raise, the others are still shown.
            traceback.print_exc()
            return {"problem": self._scratch.real_paths_in(str(errors.hermes_raised(type(error).__name__, error)))}

    @functools.cached_property
    def _skills(self) -> SkillIndex:
        """Made for the first write to a skill, so that a write to memory depends on no skill."""
        self._overlay.watch(self._scratch.copy_pins())
        payloads = [write["payload"] for write in self._writes if write["subsystem"] == "skills"]
        return SkillIndex(self._overlay, payloads)

    def _of_memory(self, write: Json) -> Json:
        payload = write["payload"]
        steps = steps_of(payload)
        targets = [hermes.memory_path(str(step.get("target") or "memory")) for step in steps]

        def apply() -> Json:
            self._scratch.require_inside(hermes.memory_path("memory"), hermes.memory_path("user"))
            return dict(hermes.apply_memory_write(payload, hermes.load_memory()))

        preview = self._try(write, targets, apply)
        if all(step.get("action") in ("add", "batch") for step in steps):
            # An addition does not depend on the other entries, so it is never stale.
            for change in preview.get("changes", []):
                change["modified_at"] = None
        return preview

    def _of_skills(self, write: Json) -> Json:
        targets = self._skills.targets_of(write["payload"])
        copies = [self._scratch.copy_of(folder) for folder in targets.folders]

        def apply() -> Json:
            self._scratch.require_inside(*hermes.skill_roots(), hermes.new_skill_folder("any", None))
            for name, folder in targets.chosen.items():
                if hermes.find_skill(name) != {"path": self._scratch.copy_of(folder)}:
                    raise errors.write_names_ambiguous_skill(name)
            result: Json = json.loads(hermes.apply_skill_write(write["payload"]))
            for found in filter(None, map(hermes.find_skill, targets.names)):
                if not any(map(found["path"].is_relative_to, copies)):
                    raise errors.write_leaves_preview(self._scratch.real_paths_in(str(found["path"])))
            return result

        preview = self._try(write, targets.folders, apply)
        self._skills.follow(targets.folders)
        return preview

    def _try(self, write: Json, targets: list[Path], apply: Callable[[], Json]) -> Json:
        """Copies the files at or under the targets, has Hermes apply the write to the copies, and compares."""
        before = self._overlay.read_all(targets)
        follows = self._overlay.last_writer(targets)
        with self._scratch.holding(targets, before):
            result = apply()
            after = self._scratch.read_all(targets)
        if not result.get("success"):
            reason = str(result.get("error") or "Hermes gave no reason.")
            return {"obstacle": self._scratch.real_paths_in(reason), "follows": follows}

        paths = [path for path in {*before, *after} if before.get(path) != after.get(path)]
        paths.sort(key=lambda path: (path.name != "SKILL.md", path))
        self._overlay.write(write["id"], {path: after.get(path) for path in paths})
        return {
            "changes": [_change(path, before.get(path), after.get(path)) for path in paths],
            "follows": follows,
            "base": {name_of(path): digest_of(before.get(path)) for path in paths},
            "on_disk": {name_of(path): digest_of(content_of(path)) for path in paths},
        }


def _change(path: Path, before: bytes | None, after: bytes | None) -> Json:
    return {
        "path": name_of(path),
        "before": text_of(before),
        # What is written is always shown in full, whatever it holds.
        "after": None if after is None else after.decode(errors="replace"),
        "modified_at": path.stat().st_mtime if path.is_file() else None,
    }
