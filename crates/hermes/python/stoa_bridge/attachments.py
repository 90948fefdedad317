"""Attaches a file where Hermes will read it."""

import shutil
from pathlib import Path

from stoa_compat import hermes

from . import rpc
from .rpc import Json


def install() -> None:
    rpc.register(attach_file=_attach)


def _attach(params: Json) -> Json:
    """`file.attach`. Hermes 0.21 puts the file outside the working directory, and then refuses to read it there."""
    attached = rpc.call("file.attach", **params)
    stored = Path(attached["path"])
    if not hermes.has("pastes_folder") or _is_readable(stored, Path(rpc.session_of(params).cwd)):
        return attached
    # The one other place that it reads from.
    copy = hermes.home() / hermes.pastes_folder / "attachments" / stored.name
    copy.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(stored, copy)
    return {"ref_text": attached["ref_text"].replace(attached["ref_path"], str(copy))}


def _is_readable(path: Path, cwd: Path) -> bool:
    try:
        hermes.resolve_reference(cwd, str(path), allowed_root=cwd.resolve())
    except ValueError:
        return False
    return True
