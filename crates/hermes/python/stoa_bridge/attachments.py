"""Attaches files where Hermes will read them."""

import shutil
from pathlib import Path

from stoa_compat import hermes

from . import rpc
from .rpc import Json

# Hermes runs no model with a smaller context.
LEAST_CONTEXT_TOKENS = 64_000
# Hermes expands no more references in one message.
MOST_REFERENCES = 16
# Hermes takes a file for binary if this much of it holds a NUL.
SNIFFED_BYTES = 4096


def install() -> None:
    rpc.register(attach_files=_attach_all)


def _attach_all(params: Json) -> list[Json]:
    """`file.attach` for each. Hermes refuses a message whose files fill half the context, so some get no reference."""
    session = rpc.session_of(params)
    files = [rpc.call("file.attach", session_id=session.live_id, path=path) for path in params["paths"]]
    sizes = [_text_bytes(Path(file["path"])) for file in files]
    # At four bytes a token, this is a quarter of the context.
    room = LEAST_CONTEXT_TOKENS
    if sum(sizes) > room:
        room = max(room, rpc.call("session.context_breakdown", session_id=session.live_id)["context_max"])
    attached: list[Json] = []
    for file, size in zip(files, sizes, strict=True):
        path = Path(file["path"])
        reference = None
        if len(attached) < MOST_REFERENCES and (size == 0 or (size <= room and _is_utf8(path))):
            reference = _readable_reference(file, Path(session.cwd))
            room -= size
        visible = hermes.path_for_tools(path) if hermes.has("path_for_tools") else str(path)
        attached.append({"path": visible, "reference": reference})
    return attached


def _text_bytes(path: Path) -> int:
    """What the file would add to the prompt. For a binary one, Hermes gives only the path."""
    with path.open("rb") as file:
        return 0 if b"\0" in file.read(SNIFFED_BYTES) else path.stat().st_size


def _is_utf8(path: Path) -> bool:
    try:
        path.read_text(encoding="utf-8")
    except UnicodeDecodeError:
        return False
    return True


def _readable_reference(attached: Json, cwd: Path) -> str:
    """Hermes 0.21 puts the file outside the working directory, and then refuses to read it there."""
    stored = Path(attached["path"])
    reference: str = attached["ref_text"]
    if not hermes.has("pastes_folder") or _is_readable(stored, cwd):
        return reference
    # The one other place that it reads from.
    copy = hermes.home() / hermes.pastes_folder / "attachments" / stored.name
    copy.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(stored, copy)
    return reference.replace(attached["ref_path"], str(copy))


def _is_readable(path: Path, cwd: Path) -> bool:
    try:
        hermes.resolve_reference(cwd, str(path), allowed_root=cwd.resolve())
    except ValueError:
        return False
    return True
