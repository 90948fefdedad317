"""Reads the files that staged writes change, as they are and as earlier writes would leave them."""

import hashlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from . import files

# The files that Hermes reads and writes through a link. No other link is followed, since it may lead anywhere.
FOLLOWED_LINKS = ("SKILL.md", "MEMORY.md", "USER.md")

Contents = dict[Path, bytes]


def content_of(path: Path) -> bytes | None:
    """A file's bytes, or None if there is no such file. A link is described."""
    if path.is_symlink() and path.name not in FOLLOWED_LINKS:
        return b"(a link to %s)" % os.fsencode(path.readlink())
    return path.read_bytes() if path.is_file() else None


def digest_of(content: bytes | None) -> str:
    """Stands for a file's content. It is empty for a file that does not exist."""
    return "" if content is None else hashlib.sha256(content).hexdigest()


def text_of(content: bytes | None) -> str | None:
    """A file's text. Any other file is described."""
    if content is None:
        return None
    try:
        return content.decode()
    except UnicodeDecodeError:
        return f"({len(content):,} bytes that are not UTF-8 text, with the SHA-256 {digest_of(content)})"


def name_of(path: Path) -> str:
    """A path as it is shown: relative to the home, if it is inside."""
    home = files.home()
    return _as_text(path.relative_to(home) if path.is_relative_to(home) else path)


def _as_text(path: Path) -> str:
    return os.fsencode(path).decode(errors="replace")


def read_tree(target: Path, before_reading: Callable[[Path], None] = lambda _: None) -> Contents:
    """Reads a file, or every file under a folder."""
    contents = {}
    for path in _paths_under(target, before_reading):
        if (content := content_of(path)) is not None:
            contents[path] = content
    return contents


def _paths_under(target: Path, visit: Callable[[Path], None]) -> Iterator[Path]:
    visit(target)
    if not target.is_dir():
        yield target
        return
    for child in target.iterdir():
        if child.is_symlink():
            visit(child)
            yield child
        else:
            yield from _paths_under(child, visit)


class Overlay:
    """The real files, with the changes of the writes so far laid over them. Nothing on disk is changed."""

    def __init__(self) -> None:
        # The inode, size and time of change of each path that has been looked at. None is for one that is absent.
        self.stamps: dict[str, list[int] | None] = {}
        self._written: dict[Path, bytes | None] = {}
        # The id of each write, oldest first, with the paths that it has changed.
        self._writers: list[tuple[str, list[str]]] = []

    def watch(self, path: Path) -> None:
        """Stamps a path. Do it before reading, so that a change in between cannot be missed."""
        try:
            status = path.stat()
            stamp = [status.st_ino, status.st_size, status.st_ctime_ns]
        except OSError:
            stamp = None
        self.stamps.setdefault(_as_text(path), stamp)

    def has(self, path: Path) -> bool:
        return self._written[path] is not None if path in self._written else path.is_file()

    def read_all(self, targets: list[Path]) -> Contents:
        """Reads the files at or under these paths."""
        contents: dict[Path, bytes | None] = {}
        for target in targets:
            contents.update(read_tree(target, self.watch))
        contents.update(self.written_under(targets))
        return {path: content for path, content in contents.items() if content is not None}

    def written_under(self, targets: list[Path]) -> dict[Path, bytes | None]:
        is_under = _test_for(targets)
        return {path: content for path, content in self._written.items() if is_under(str(path))}

    def last_writer(self, targets: list[Path]) -> str | None:
        """The id of the latest write that has changed a file at or under these paths."""
        is_under = _test_for(targets)
        return next((write for write, paths in reversed(self._writers) if any(map(is_under, paths))), None)

    def write(self, write_id: str, changes: dict[Path, bytes | None]) -> None:
        self._written.update(changes)
        self._writers.append((write_id, [str(path) for path in changes]))


def _test_for(targets: list[Path]) -> Callable[[str], bool]:
    """A test of whether a path is one of the targets, or is under one."""
    starts = tuple(f"{target}/" for target in targets)
    return lambda path: f"{path}/".startswith(starts)
