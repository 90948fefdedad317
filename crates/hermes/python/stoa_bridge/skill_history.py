"""Keeps the earlier versions of a skill, whether a person, the agent or an install changed it."""

import functools
import shutil
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import quote

from stoa_admin import skill_folders
from stoa_admin.skill_folders import Skill
from stoa_compat import hermes

from . import rpc
from .rpc import Json
from .skill_sources import MAX_BYTES, Files

# In the profile's home. It has a folder for each skill, and in that one for each version, named by its time.
HISTORY = ".stoa-skill-history"
KEPT_VERSIONS = 20

_lock = threading.Lock()


def install() -> None:
    if hermes.has("manage_skill"):
        hermes.replace("manage_skill", _keeping(hermes.manage_skill))


def _keeping(manage: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(manage)
    def keep_and_manage(*args: Any, **options: Any) -> Any:
        operations = options.get("operations")
        calls = [options, *(operations if isinstance(operations, list) else [])]
        names = {str(call.get("name")) for call in calls if isinstance(call, dict)}
        for skill in skill_folders.installed():
            if skill.folder.name in names or skill.path in names:
                keep(skill)
        return manage(*args, **options)

    return keep_and_manage


def _versions(skill: Skill) -> list[Path]:
    """The newest first."""
    return sorted(_folder(skill).glob("[0-9]*"), reverse=True)


def _folder(skill: Skill) -> Path:
    return Path(hermes.home()) / HISTORY / quote(skill.path, safe="")


def files_of(skill: Skill) -> Files:
    return {relative: path.read_bytes() for relative, path in skill.files().items()}


def read_folder(folder: Path) -> Files:
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def write_folder(folder: Path, files: Files) -> None:
    for relative, content in files.items():
        (folder / relative).parent.mkdir(parents=True, exist_ok=True)
        (folder / relative).write_bytes(content)


def keep(skill: Skill) -> bool:
    """Keeps the skill as it is now, unless that is its newest version already. False if it is too large."""
    if sum(path.stat().st_size for path in skill.files().values()) > MAX_BYTES:
        return False
    with _lock:
        files = files_of(skill)
        versions = _versions(skill)
        if versions and read_folder(versions[0]) == files:
            return True
        partial = _folder(skill) / "partial"
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir(parents=True)
        write_folder(partial, files)
        partial.rename(_folder(skill) / str(time.time_ns()))
        for old in versions[KEPT_VERSIONS - 1 :]:
            shutil.rmtree(old)
    return True


def listed(skill: Skill) -> list[Json]:
    """The versions that differ from what it is now, each with the files that do."""
    now = files_of(skill)
    versions = []
    for folder in _versions(skill):
        then = read_folder(folder)
        if differing := sorted(path for path in {*now, *then} if now.get(path) != then.get(path)):
            versions.append({"id": folder.name, "replaced_at": int(folder.name) / 1e9, "files": differing})
    return versions


def version(skill: Skill, wanted: str) -> Files:
    folder = next((folder for folder in _versions(skill) if folder.name == wanted), None)
    if folder is None:
        raise rpc.Refusal(rpc.NOT_FOUND, f"{skill.path} has no such version")
    return read_folder(folder)
