"""Reads and writes a profile's two settings files, keeping their mode, a symlink, and the version before."""

import hashlib
import os
import tempfile
from pathlib import Path
from typing import Any

from stoa_compat import install

from . import errors, yaml_text

CONFIG = "config.yaml"
ENV = ".env"
# Hermes' own export leaves out any file named `.env`, so the copies keep their names.
PREVIOUS = ".stoa-previous"
# The file in that folder that holds the version which the last save left behind.
SAVED_VERSION = "saved-version"
# More than a save takes.
SAVE_SECONDS = 2

Texts = dict[str, str]


def home() -> Path:
    return Path(os.environ["HERMES_HOME"])


def require_own_database(folder: Path | None = None) -> None:
    """Refuses a home that a newer Hermes has written to."""
    folder = folder or home()
    if message := install.newer_database(folder):
        raise errors.database_schema_too_new(folder / "state.db", message)


def read(folder: Path) -> Texts:
    """Reads the settings files that exist. A byte that is not UTF-8 is carried through as it is."""
    paths = [folder / name for name in (CONFIG, ENV) if (folder / name).exists()]
    return {path.name: _decode(path.read_bytes(), path.name) for path in paths}


def _decode(content: bytes, name: str) -> str:
    # Hermes reads a `.env` that Windows saved as UTF-16, and turns it into UTF-8.
    utf16 = name == ENV and content[:2] in (b"\xff\xfe", b"\xfe\xff")
    return content.decode("utf-16" if utf16 else "utf-8", "surrogateescape")


def current() -> Texts:
    return {CONFIG: "", ENV: "", **read(home())}


def version(texts: Texts) -> str:
    return hashlib.sha256(ascii(sorted(texts.items())).encode()).hexdigest()


def save(before: Texts, after: Texts) -> None:
    """Writes the files that differ, a key before the setting that names it."""
    changed = [name for name in (ENV, CONFIG) if after[name] != before[name]]
    if not changed:
        return
    previous = home() / PREVIOUS
    previous.mkdir(mode=0o700, exist_ok=True)
    for name in (ENV, CONFIG):
        (previous / name).unlink(missing_ok=True)
    for name in changed:
        write(previous / name, before[name])
    for name in changed:
        write(home() / name, after[name])
    write(previous / SAVED_VERSION, version(after))


def edited_since_save(texts: Texts) -> bool:
    """Whether the files may differ from what the last save wrote, so that a restore would undo more than it."""
    saved = home() / PREVIOUS / SAVED_VERSION
    if saved.exists():
        return saved.read_text() != version(texts)
    # Stoa 0.1 noted no version. It wrote the copies just before the files.
    copied_at = max(copy.stat().st_mtime for copy in saved.parent.iterdir())
    return any((home() / name).stat().st_mtime > copied_at + SAVE_SECONDS for name in read(home()))


def write(path: Path, text: str) -> None:
    target = path.resolve()
    descriptor, temporary = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.", suffix=".tmp")
    try:
        with os.fdopen(descriptor, "wb") as file:
            if target.exists():
                status = target.stat()
                os.fchmod(descriptor, status.st_mode)
                if os.geteuid() == 0:
                    os.fchown(descriptor, status.st_uid, status.st_gid)
            file.write(text.encode("utf-8", "surrogateescape"))
            file.flush()
            os.fsync(descriptor)
        Path(temporary).replace(target)
    finally:
        Path(temporary).unlink(missing_ok=True)


def set_value(path: list[str], value: Any) -> None:
    before = current()
    save(before, {**before, CONFIG: yaml_text.changed(before[CONFIG], path, value)})
