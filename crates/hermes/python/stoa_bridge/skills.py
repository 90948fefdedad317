"""Reads and changes a profile's skills through Hermes' own skill code."""

import json
from pathlib import Path

from stoa_admin.files import set_value
from stoa_compat import hermes

from . import rpc
from .rpc import Json

LARGEST_SHOWN_FILE = 1 << 20


def install() -> None:
    rpc.register(skills=_list, skill=_read, change_skill=_change, enable_skill=_enable)


def folder_of(name: str) -> Path | None:
    found = hermes.find_skill(name)
    return found["path"] if found else None


def files_in(folder: Path) -> list[Path]:
    inside = folder.resolve()
    files = (path for path in folder.rglob("*") if path.is_file() and path.resolve().is_relative_to(inside))
    return sorted(files, key=lambda path: (path != folder / "SKILL.md", path))


def _disabled() -> set[str]:
    return set(hermes.disabled_skills(hermes.load_config()))


def _list(_: Json) -> list[Json]:
    """Hermes changes a skill by its folder's name, and lists and disables it by the name in its header."""
    disabled, skills = _disabled(), dict[str, Json]()
    for root in filter(Path.is_dir, hermes.skill_roots()):
        for index in hermes.skill_indexes(root, "SKILL.md"):
            header, _body = hermes.parse_frontmatter(index.read_text(encoding="utf-8", errors="replace"))
            name = str(header.get("name") or index.parent.name)
            skill = {
                "id": index.parent.name,
                "name": name,
                "description": str(header.get("description") or ""),
                "category": "/".join(index.relative_to(root).parts[:-2]),
                "enabled": name not in disabled,
            }
            skills.setdefault(index.parent.name, skill)
    return sorted(skills.values(), key=lambda skill: (skill["category"], skill["name"]))


def _text_of(path: Path) -> str | None:
    try:
        return path.read_text(encoding="utf-8") if path.stat().st_size <= LARGEST_SHOWN_FILE else None
    except UnicodeDecodeError:
        return None


def _read(params: Json) -> list[Json]:
    folder = folder_of(params["id"])
    if folder is None:
        raise rpc.Refusal(rpc.NOT_FOUND, f"there is no skill named {params['id']}")
    return [{"path": str(path.relative_to(folder)), "text": _text_of(path)} for path in files_in(folder)]


def _change(payload: Json) -> None:
    """The owner's own edit passes the approval gate, and every other check of Hermes' still runs."""
    result = json.loads(hermes.apply_skill_write(payload))
    if not result.get("success"):
        raise ValueError(result.get("error") or "Hermes refused the change")


def _enable(params: Json) -> None:
    disabled = _disabled() - {params["name"]} if params["enabled"] else _disabled() | {params["name"]}
    set_value(["skills", "disabled"], sorted(disabled))
    hermes.forget_skills_prompt(clear_snapshot=True)
