"""Previews and decides the skill and memory writes that Hermes has staged."""

from pathlib import Path
from typing import Any

from hermes_constants import get_hermes_home
from stoa_admin import files

from . import memory, rpc, skills
from .rpc import Json


def install() -> None:
    rpc.register(writes_command=_command, preview_write=_preview)


def _command(params: Json) -> Json:
    """The handler behind `/skills approve …` and `/memory …`, without the process that a slash command costs."""
    from hermes_cli.write_approval_commands import handle_pending_subcommand
    from tools.memory_tool import load_on_disk_store

    subsystem = params["subsystem"]

    def set_gate(enabled: bool) -> None:
        files.set_value([subsystem, "write_approval"], enabled)

    store = load_on_disk_store()
    return {"output": handle_pending_subcommand(subsystem, params["words"], memory_store=store, set_mode_fn=set_gate)}


def _preview(params: Json) -> Json:
    """The files as they are and as approval would leave them, or the reason why Hermes would refuse."""
    preview = _preview_memory if params["subsystem"] == "memory" else _preview_skill
    changes, obstacle = preview(params["payload"])
    return {"changes": changes, "obstacle": obstacle}


def _change(path: Path, after: str | None) -> Json:
    home, exists = get_hermes_home(), path.is_file()
    return {
        "path": str(path.relative_to(home) if path.is_relative_to(home) else path),
        "before": path.read_text(encoding="utf-8", errors="replace") if exists else None,
        "after": after,
        "modified_at": path.stat().st_mtime if exists else None,
    }


def _preview_memory(payload: Json) -> tuple[list[Json], str | None]:
    from tools.memory_tool import ENTRY_DELIMITER, apply_memory_pending, load_on_disk_store

    target = payload.get("target") or "memory"
    store = load_on_disk_store()
    # Hermes' own checks run on this store, which can neither reload nor save.
    store.save_to_disk = store._reload_target = lambda *_, **__: None
    result = apply_memory_pending(payload, store)
    if not result.get("success"):
        return [], result.get("error")
    change = _change(memory.path_of(target), ENTRY_DELIMITER.join(store._entries_for(target)))
    if all(step.get("action") == "add" for step in payload.get("operations") or [payload]):
        change["modified_at"] = None  # An addition does not depend on the other entries.
    return [change], None


def _preview_skill(payload: Json) -> tuple[list[Json], str | None]:
    from tools import skill_manager_tool as manager

    action, name, content = payload.get("action"), payload.get("name") or "", payload.get("content") or ""
    folder = skills.folder_of(name)
    if action == "create":
        obstacle: Any = manager._validate_name(name) or manager._validate_category(payload.get("category"))
        if obstacle:
            return [], obstacle
        obstacle = f"A skill named '{name}' already exists." if folder else manager._validate_frontmatter(content)
        folder = folder or manager._resolve_skill_dir(name, payload.get("category"))
        return [_change(folder / "SKILL.md", content)], obstacle
    if folder is None:
        return [], f"The skill '{name}' no longer exists."
    if action == "delete":
        return [_change(path, None) for path in skills.files_in(folder)], None
    if action == "edit":
        return [_change(folder / "SKILL.md", content)], manager._validate_frontmatter(content)
    return _preview_skill_file(folder, payload)


def _preview_skill_file(folder: Path, payload: Json) -> tuple[list[Json], str | None]:
    from tools import skill_manager_tool as manager
    from tools.fuzzy_match import fuzzy_find_and_replace

    action, relative = payload.get("action"), payload.get("file_path") or "SKILL.md"
    path, outside = manager._resolve_skill_target(folder, relative)
    if obstacle := manager._validate_file_path(relative) or outside:
        return [], obstacle
    if action == "write_file":
        return [_change(path, payload.get("file_content") or "")], None
    if action not in ("patch", "remove_file"):
        return [], f"Stoa cannot preview the action '{action}'."
    if not path.is_file():
        return [], f"{relative} no longer exists."
    if action == "remove_file":
        return [_change(path, None)], None
    old, new = payload.get("old_string") or "", payload.get("new_string") or ""
    after, _, _, error = fuzzy_find_and_replace(path.read_text(encoding="utf-8"), old, new, payload.get("replace_all"))
    return ([], error) if error else ([_change(path, after)], None)
