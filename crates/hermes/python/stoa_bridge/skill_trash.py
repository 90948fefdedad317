"""Keeps a deleted skill for a while, so that it can be brought back.

Hermes' own archive takes only the skills that its curator manages, finds them by name, and forgets their category.
"""

import contextlib
import json
import secrets
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from stoa_admin import skill_folders
from stoa_admin.skill_folders import INDEX, SUPPORT_FOLDERS, Skill, own_root
from stoa_compat import hermes

from . import rpc, skill_switches
from .rpc import Json

# In the profile's home. It has a folder for each deletion, with the record and the skill's files.
TRASH = ".stoa-deleted-skills"
RECORD = "record.json"
FILES = "files"
KEPT_SECONDS = 30 * 24 * 3600


def _trash() -> Path:
    return Path(hermes.home()) / TRASH


def deleted() -> list[Json]:
    """The records, newest first. Those that have been kept long enough go for good."""
    records = []
    for file in list(_trash().glob(f"*/{RECORD}")):
        record = json.loads(file.read_text(encoding="utf-8"))
        if record["deleted_at"] < time.time() - KEPT_SECONDS:
            shutil.rmtree(file.parent)
        else:
            records.append({**record, "id": file.parent.name})
    return sorted(records, key=lambda record: -record["deleted_at"])


def delete(skill: Skill) -> None:
    """Takes the skill's own files away. Of a linked folder, only the link goes."""
    header = skill.header()
    if refusal := hermes.refuse_pinned_skill(skill.folder.name) or hermes.refuse_pinned_skill(skill.name(header)):
        raise ValueError(refusal)
    others = (other for other in skill_folders.installed() if other != skill)
    is_shared = skill.folder == skill.root or any(other.folder.is_relative_to(skill.folder) for other in others)
    is_link = skill.folder.is_symlink() and not is_shared
    with skill_switches.kept() as off:
        record = _record_of(skill, is_link=is_link, is_enabled=skill.folder not in off)
        place = _new_place()
        try:
            _take_away(skill, place / FILES, is_shared=is_shared)
        finally:
            # A move between two disks can fail with a part of the skill on each.
            if (place / FILES).exists() or not skill.folder.exists():
                _write_record(place, record)
    _remove_if_empty(skill.folder.parent, skill.root)


@contextlib.contextmanager
def copy_kept(name: str) -> Iterator[None]:
    """Around a deletion by Hermes' own code, which keeps nothing."""
    found = hermes.find_skill(name)
    skill = next((skill for skill in skill_folders.installed() if found and skill.folder == found["path"]), None)
    if skill is None:
        yield
        return
    with skill_switches.kept() as off:
        place = _new_place()
        shutil.copytree(skill.folder, place / FILES, symlinks=True)
        _write_record(place, _record_of(skill, is_link=False, is_enabled=skill.folder not in off))
        try:
            yield
        finally:
            if (skill.folder / INDEX).exists():
                shutil.rmtree(place)


def _new_place() -> Path:
    place = _trash() / f"deleted-{secrets.token_hex(8)}"
    place.mkdir(parents=True)
    return place


def _record_of(skill: Skill, *, is_link: bool, is_enabled: bool) -> Json:
    header = skill.header()
    return {
        "name": skill.name(header),
        "description": str(header.get("description") or ""),
        "path": skill.path,
        "deleted_at": time.time(),
        # The profile's own root is not named, as it moves when the profile is renamed.
        "root": None if skill.root == own_root() else str(skill.root),
        "folder": str(skill.folder.relative_to(skill.root)),
        "link": str(skill.folder.readlink()) if is_link else None,
        "enabled": is_enabled,
    }


def _write_record(place: Path, record: Json) -> None:
    (place / "record.part").write_text(json.dumps(record), encoding="utf-8")
    (place / "record.part").rename(place / RECORD)


def _take_away(skill: Skill, target: Path, *, is_shared: bool) -> None:
    if is_shared:
        target.mkdir()
        for name in (*SUPPORT_FOLDERS, INDEX):
            if (skill.folder / name).exists():
                shutil.move(skill.folder / name, target / name)
    elif skill.folder.is_symlink():
        skill.folder.unlink()
    else:
        shutil.move(skill.folder, target)


def _remove_if_empty(category: Path, root: Path) -> None:
    if root in category.parents and not category.is_symlink() and not any(category.iterdir()):
        category.rmdir()


def restore(wanted: str) -> None:
    """Brings back the deletion with this id, or the newest of a skill with this path or folder name."""
    records = (each for each in deleted() if wanted in (each["id"], each["path"], Path(each["path"]).name))
    record = next(records, None)
    if record is None:
        raise rpc.Refusal(rpc.NOT_FOUND, f"there is no deleted skill named {wanted}")
    root = next((root for root in hermes.skill_roots() if str(root) == record["root"]), None)
    # A skill whose root is no longer in the config comes back to the profile's own.
    relative = Path(record["folder"] if root else record["path"])
    if relative.is_absolute() or ".." in relative.parts:
        raise ValueError(f"{relative} is not inside a folder of skills")
    folder = (root or own_root()) / relative
    place = _trash() / record["id"]
    entries = [] if record["link"] else list((place / FILES).iterdir())
    targets = [folder] if record["link"] else [folder / entry.name for entry in entries]
    if any(target.exists() or target.is_symlink() for target in targets):
        raise rpc.Refusal(rpc.CONFLICT, f"there is another {record['path']} now. Delete that one first")
    with skill_switches.kept() as off:
        if record["link"]:
            folder.parent.mkdir(parents=True, exist_ok=True)
            folder.symlink_to(record["link"])
        for entry in entries:
            folder.mkdir(parents=True, exist_ok=True)
            shutil.move(entry, folder / entry.name)
        if not record["enabled"]:
            off.add(folder)
    shutil.rmtree(place)
