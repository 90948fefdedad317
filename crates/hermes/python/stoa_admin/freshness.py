"""Notes what the answer that is being made depends on, beyond the files that Stoa knows of.

Stoa gives an answer again for as long as none of those has changed.
"""

from pathlib import Path

# `None` among them stands for something that no file tells of.
_dependencies: list[str | None] = []


def begin() -> None:
    _dependencies.clear()


def depends_on_the_moment() -> None:
    _dependencies.append(None)


def depends_on_file(path: str) -> None:
    _dependencies.append(path)


def depends_on_process(pid: int) -> None:
    """On Linux, this link leads nowhere from the moment that the process ends."""
    link = Path(f"/proc/{pid}/exe")
    _dependencies.append(str(link) if link.exists() else None)


def files() -> list[str] | None:
    """`None` if the answer must not be given again."""
    known = [path for path in _dependencies if path]
    return known if len(known) == len(_dependencies) else None
