"""What approving a staged write would do, found by letting Hermes apply it to a copy in a temporary home."""

import atexit
import contextlib
import functools
import json
import shutil
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path

from stoa_compat import hermes

from . import rpc, skills
from .rpc import Json

# Settings that name folders outside the home, which the copy must not reach.
OUTSIDE_FOLDERS = ("external_dirs", "create_dir")

_one_at_a_time = threading.Lock()


def of_write(params: Json) -> Json:
    """The files as they are and as approval would leave them, or the reason why Hermes would refuse."""
    preview = _of_memory if params["subsystem"] == "memory" else _of_skills
    with _one_at_a_time:
        changes, obstacle = preview(params["payload"], _empty_home())
    return {"changes": changes, "obstacle": obstacle}


@functools.cache
def _scratch() -> Path:
    """One for the life of the worker, because Hermes keeps caches for each home that it sees."""
    folder = Path(tempfile.mkdtemp(prefix="stoa-preview-")).resolve()
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def _empty_home() -> Path:
    """With the profile's limits and guards for memory and skills, and none of its other settings."""
    home, config = _scratch(), hermes.load_config()
    for folder in (home / "memories", home / "skills"):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
    own_skills = {name: value for name, value in (config.get("skills") or {}).items() if name not in OUTSIDE_FOLDERS}
    settings = {"memory": config.get("memory") or {}, "skills": own_skills}
    (home / "config.yaml").write_text(json.dumps(settings, default=str))
    return home


@contextlib.contextmanager
def _inside(home: Path) -> Iterator[None]:
    """Until it ends, Hermes takes this for its home, on this thread alone."""
    token = hermes.override_home(home)
    try:
        yield
    finally:
        hermes.restore_home(token)


def _require_within(home: Path, *paths: Path) -> None:
    if outside := [path for path in paths if not path.resolve().is_relative_to(home)]:
        raise rpc.Refusal(rpc.INTERNAL, f"this write cannot be previewed, since Hermes would change {outside[0]}")


def _text(path: Path) -> str | None:
    return path.read_text(encoding="utf-8", errors="replace") if path.is_file() else None


def _change(real: Path, copy: Path) -> Json:
    home = hermes.home()
    return {
        "path": str(real.relative_to(home) if real.is_relative_to(home) else real),
        "before": _text(real),
        "after": _text(copy),
        "modified_at": real.stat().st_mtime if real.is_file() else None,
    }


def _operations(payload: Json) -> list[Json]:
    return [{**payload, **step} for step in payload.get("operations") or [payload] if isinstance(step, dict)]


def _of_memory(payload: Json, home: Path) -> tuple[list[Json], str | None]:
    targets = sorted({str(step.get("target") or "memory") for step in _operations(payload)})
    reals = [hermes.memory_path(target) for target in targets]
    with _inside(home):
        copies = [hermes.memory_path(target) for target in targets]
        _require_within(home, *copies)
        for real, copy in zip(reals, copies, strict=True):
            if real.is_file():
                shutil.copyfile(real, copy)
        result = hermes.apply_memory_write(payload, hermes.load_memory())
    if not result.get("success"):
        return [], _reason(result, home)
    changes = [_change(real, copy) for real, copy in zip(reals, copies, strict=True)]
    if all(step.get("action") == "add" for step in _operations(payload)):
        # An addition does not depend on the other entries.
        changes = [{**change, "modified_at": None} for change in changes]
    return changes, None


def _of_skills(payload: Json, home: Path) -> tuple[list[Json], str | None]:
    steps = _operations(payload)
    named = {str(step.get("name") or ""): step for step in reversed(steps)}
    # Hermes deletes a skill that another has absorbed only if that other exists.
    needed = {*named, *(str(step["absorbed_into"]).strip() for step in steps if step.get("absorbed_into"))}
    # Each skill's real folder, by its copy.
    folders = {_copy_skill(real, home): real for real in filter(None, map(skills.folder_of, sorted(needed)))}
    _copy_pins(home)
    with _inside(home):
        _require_within(home, *hermes.skill_roots(), hermes.new_skill_folder("any", None))
        result = json.loads(hermes.apply_skill_write(payload))
        copies = {name: skills.folder_of(name) for name in named}
    if not result.get("success"):
        return [], _reason(result, home)
    for name, copy in copies.items():
        if copy and copy not in folders:
            folders[copy] = hermes.new_skill_folder(name, named[name].get("category"))
    return [change for copy, real in folders.items() for change in _differences(real, copy)], None


def _copy_skill(real: Path, home: Path) -> Path:
    """Files are copied by their content, so that no link leads from the copy back to the original."""
    root = next((root for root in hermes.skill_roots() if real.is_relative_to(root)), real.parent)
    copy = home / "skills" / real.relative_to(root)
    _require_within(home, copy)
    for file in skills.files_in(real):
        target = copy / file.relative_to(real)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, target)
    return copy


def _copy_pins(home: Path) -> None:
    """A pinned skill cannot be deleted. The rest of its record stays behind, as Hermes would sync a changed copy."""
    pins = {name: {"pinned": True} for name, record in hermes.skill_usage().items() if record.get("pinned")}
    (home / "skills/.usage.json").write_text(json.dumps(pins))


def _differences(real: Path, copy: Path) -> Iterator[Json]:
    relatives = dict.fromkeys(file.relative_to(folder) for folder in (copy, real) for file in skills.files_in(folder))
    for relative in relatives:
        before, after = real / relative, copy / relative
        if not before.resolve().is_relative_to(real.resolve()):
            raise rpc.Refusal(rpc.INVALID, f"{relative} is a link that leaves the skill's folder")
        if not (before.is_file() and after.is_file() and before.read_bytes() == after.read_bytes()):
            yield _change(before, after)


def _reason(result: Json, home: Path) -> str:
    return str(result.get("error") or "Hermes would refuse it.").replace(str(home), str(hermes.home()))
