"""Reads and saves MEMORY.md, USER.md and SOUL.md in Hermes' format, under Hermes' lock."""

import contextlib
from pathlib import Path

from hermes_constants import get_hermes_home

from . import rpc
from .rpc import Json


def install() -> None:
    rpc.register(memory=lambda params: _read(params["file"]), save_memory=_save)


def path_of(file: str) -> Path:
    from tools.memory_tool import MemoryStore

    return Path(get_hermes_home() / "SOUL.md" if file == "soul" else MemoryStore._path_for(file))


def _read(file: str) -> Json:
    from agent.prompt_builder import CONTEXT_FILE_MAX_CHARS
    from tools.memory_tool import load_on_disk_store

    path = path_of(file)
    text = path.read_text(encoding="utf-8", errors="replace") if path.exists() else ""
    limit = CONTEXT_FILE_MAX_CHARS if file == "soul" else load_on_disk_store()._char_limit(file)
    return {"file": file, "text": text, "limit": limit}


def _save(params: Json) -> Json:
    """Saves only over the text that the editor started from. Otherwise the answer holds what is there now."""
    from tools.memory_tool import ENTRY_DELIMITER, MemoryStore

    file, text, path = params["file"], params["text"].replace("\r\n", "\n"), path_of(params["file"])
    with contextlib.nullcontext() if file == "soul" else MemoryStore._file_lock(path):
        current = _read(file)
        if current["text"] != params["base"]:
            return {"saved": False, "current": current}
        entries = [text]
        if file != "soul":
            entries = list(filter(None, (entry.strip() for entry in f"\n{text}\n".split(ENTRY_DELIMITER))))
            size = len(ENTRY_DELIMITER.join(entries))
            if size > current["limit"]:
                raise ValueError(f"{path.name} would hold {size} characters, and Hermes allows {current['limit']}")
        MemoryStore._write_file(path, entries)
        return {"saved": True, "current": _read(file)}
