"""Reads and changes a profile's skills through Hermes' own skill code."""

import json
import shutil
import tempfile
from pathlib import Path

from stoa_admin import files, skill_folders, skill_list
from stoa_admin.skill_folders import INDEX, LARGEST_SHOWN_FILE, Skill
from stoa_compat import hermes

from . import rpc, skill_history, skill_names, skill_switches, skill_trash
from .rpc import Json


def install() -> None:
    rpc.register(
        skills=skill_list.list_all,
        skill=_read,
        change_skill=_change,
        enable_skill=_enable,
        deleted_skills=lambda _: skill_trash.deleted(),
    )


def folder_of(name: str) -> Path | None:
    found = hermes.find_skill(name)
    return found["path"] if found else None


def files_in(folder: Path) -> list[Path]:
    inside = folder.resolve()
    files = (path for path in folder.rglob("*") if path.is_file() and path.resolve().is_relative_to(inside))
    return sorted(files, key=lambda path: (path != folder / "SKILL.md", path))


def _text_of(path: Path) -> str | None:
    try:
        return path.read_text(encoding="utf-8") if path.stat().st_size <= LARGEST_SHOWN_FILE else None
    except UnicodeDecodeError:
        return None


def _read(params: Json) -> list[Json]:
    skill = skill_names.find(params["id"])
    return [{"path": relative, "text": _text_of(path)} for relative, path in skill.files().items()]


def _enable(params: Json) -> None:
    skill_switches.switch(skill_names.find(params["name"]), enabled=params["enabled"])


def _change(payload: Json) -> None:
    match payload["action"]:
        case "create":
            _create(payload)
        case "restore":
            skill_trash.restore(payload["name"])
        case "delete":
            skill_trash.delete(skill_names.find(payload["name"], rpc.INVALID))
        case "edit":
            with skill_switches.kept():
                _change_file(payload, INDEX)
        case _:
            _change_file(payload, payload["file_path"])


def _apply(payload: Json) -> None:
    """The owner's own edit passes the approval gate, and every other check of Hermes' still runs."""
    result = json.loads(hermes.apply_skill_write(payload))
    if not result.get("success"):
        raise ValueError(result.get("error") or "Hermes refused the change")


def _create(payload: Json) -> None:
    """No skill may hold another, because Hermes deletes a skill's folder with all that is in it."""
    name = payload["name"]
    if refusal := hermes.check_skill_name(name):
        raise ValueError(refusal)
    folder = hermes.new_skill_folder(name, payload.get("category"))
    for other in skill_folders.installed():
        if other.folder.name == name:
            raise ValueError(f"a skill named {name} already exists, at {other.path}")
        if other.folder.is_relative_to(folder):
            raise ValueError(f"{name} is a category, which holds {other.folder.name}. Choose another name")
        if other.folder == folder.parent != other.root:
            raise ValueError(f"{other.path} is a skill, and cannot be a category too. Choose another category")
    if folder.is_dir() and any(folder.iterdir()):
        raise ValueError(f"a folder named {name} already exists there. Choose another name")
    with skill_switches.kept():
        _apply(payload)


def _change_file(payload: Json, relative: str) -> None:
    skill = skill_names.find(payload["name"], rpc.INVALID)
    target = skill.folder / relative
    if payload["action"] == "remove_file" and relative == INDEX:
        raise ValueError(f"a skill needs its {INDEX}. Delete the skill instead")
    # Hermes refuses `..` and absolute paths itself.
    is_plain = ".." not in Path(relative).parts and not Path(relative).is_absolute()
    if is_plain and relative not in skill.files():
        # A link, or a disk that ignores case, gives a file a second name.
        if target.exists():
            raise rpc.Refusal(rpc.CONFLICT, f"{relative} is another name for something that exists")
        if not target.resolve().is_relative_to(skill.folder.resolve()):
            raise ValueError(f"{relative} leads out of the skill's folder")
    skill_history.keep(skill)
    name = skill.folder.name
    if folder_of(name) == skill.folder and not hermes.check_skill_name(name) and not target.is_symlink():
        _apply({**payload, "name": name})
    else:
        _change_through_copy(payload, skill, relative)


def _change_through_copy(payload: Json, skill: Skill, relative: str) -> None:
    """For a skill that Hermes' tool cannot name, such as a linked one. Hermes changes a copy, with all its checks."""
    with tempfile.TemporaryDirectory(prefix="stoa-skill-") as scratch:
        home = Path(scratch).resolve()
        copy = home / "skills/copy"
        for own, path in skill.files().items():
            (copy / own).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy / own)
        guard = (hermes.load_config().get("skills") or {}).get("guard_agent_created")
        (home / files.CONFIG).write_text(json.dumps({"skills": {"guard_agent_created": guard}}))
        token = hermes.override_home(home)
        try:
            if folder_of(copy.name) != copy:
                raise ValueError(f"Hermes cannot change {skill.path}. Edit its files in {skill.folder}")
            _apply({**payload, "name": copy.name})
        finally:
            hermes.restore_home(token)
        _copy_back(copy / relative, skill.folder / relative)
    hermes.forget_skills_prompt(clear_snapshot=True)


def _copy_back(changed: Path, target: Path) -> None:
    if not changed.exists():
        target.unlink()
    elif target.exists():
        files.write(target, changed.read_text(encoding="utf-8"))
    else:
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(changed, target)
