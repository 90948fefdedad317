"""Reads and changes a profile's skills through Hermes' own skill code."""

import json
from pathlib import Path

from stoa_admin.files import set_value

from . import rpc
from .rpc import Json

LARGEST_SHOWN_FILE = 1 << 20


def install() -> None:
    rpc.register(skills=_list, skill=_read, change_skill=_change, enable_skill=_enable)


def folder_of(name: str) -> Path | None:
    from tools.skill_manager_tool import _find_skill

    found = _find_skill(name)
    return found["path"] if found else None


def files_in(folder: Path) -> list[Path]:
    inside = folder.resolve()
    files = (path for path in folder.rglob("*") if path.is_file() and path.resolve().is_relative_to(inside))
    return sorted(files, key=lambda path: (path != folder / "SKILL.md", path))


def _disabled() -> set[str]:
    from hermes_cli.config import load_config
    from hermes_cli.skills_config import get_disabled_skills

    return set(get_disabled_skills(load_config()))


def _list(_: Json) -> list[Json]:
    """Hermes changes a skill by its folder's name, and lists and disables it by the name in its header."""
    from agent.skill_utils import get_all_skills_dirs, iter_skill_index_files, parse_frontmatter

    disabled, skills = _disabled(), dict[str, Json]()
    for root in filter(Path.is_dir, get_all_skills_dirs()):
        for index in iter_skill_index_files(root, "SKILL.md"):
            header, _body = parse_frontmatter(index.read_text(encoding="utf-8", errors="replace"))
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
    from tools.skill_manager_tool import apply_skill_pending

    result = json.loads(apply_skill_pending(payload))
    if not result.get("success"):
        raise ValueError(result.get("error") or "Hermes refused the change")


def _enable(params: Json) -> None:
    from agent.prompt_builder import clear_skills_system_prompt_cache

    disabled = _disabled() - {params["name"]} if params["enabled"] else _disabled() | {params["name"]}
    set_value(["skills", "disabled"], sorted(disabled))
    clear_skills_system_prompt_cache(clear_snapshot=True)
