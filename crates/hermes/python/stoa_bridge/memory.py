"""Reads and saves MEMORY.md, USER.md and SOUL.md in Hermes' format, under Hermes' lock."""

import contextlib
from pathlib import Path

from stoa_compat import hermes

from . import rpc
from .rpc import Json


def install() -> None:
    rpc.register(memory=lambda params: _read(params["file"]), save_memory=_save)


def _path_of(file: str) -> Path:
    return Path(hermes.home() / "SOUL.md" if file == "soul" else hermes.memory_path(file))


def _read(file: str) -> Json:
    path = _path_of(file)
    text = path.read_text(encoding="utf-8", errors="replace") if path.exists() else ""
    limit = hermes.soul_limit if file == "soul" else hermes.memory_limit(hermes.load_memory(), file)
    return {"file": file, "text": text, "limit": limit}


def _save(params: Json) -> Json:
    """Saves only over the text that the editor started from. Otherwise the answer holds what is there now."""
    file, text, path = params["file"], params["text"].replace("\r\n", "\n"), _path_of(params["file"])
    with contextlib.nullcontext() if file == "soul" else hermes.lock_memory(path):
        current = _read(file)
        if current["text"] != params["base"]:
            return {"saved": False, "current": current}
        entries = [text]
        if file != "soul":
            entries = list(filter(None, (entry.strip() for entry in f"\n{text}\n".split(hermes.memory_delimiter))))
            size = len(hermes.memory_delimiter.join(entries))
            if size > current["limit"]:
                raise ValueError(f"{path.name} would hold {size} characters, and Hermes allows {current['limit']}")
        hermes.write_memory(path, entries)
        return {"saved": True, "current": _read(file)}
