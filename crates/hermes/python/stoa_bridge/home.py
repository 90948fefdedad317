"""Keeps the worker from running in a home that it would misread, or that is gone."""

import os
from typing import Any

from stoa_admin import Refusal, yaml_text
from stoa_compat import hermes
from stoa_compat.install import newer_database


def unfit() -> str | None:
    """Why the worker must not start here."""
    return newer_database(hermes.home()) or _unreadable_config()


def _unreadable_config() -> str | None:
    """Hermes would go on with its defaults, in which no write is held for approval. From 0.22 on it is the stricter."""
    path = hermes.home() / "config.yaml"
    if not (path.is_file() and hermes.has("load_yaml")):
        return None
    try:
        yaml_text.load(path.read_text(encoding="utf-8-sig"))
    except Refusal as refusal:
        return f"Hermes cannot read {refusal} Mend it in the profile's settings."
    return None


def keep_deleted() -> None:
    """Hermes makes the folders that it writes to, which would bring a deleted profile back as an empty one."""
    home = os.fspath(hermes.home())
    make_folder = os.mkdir

    def make_any_other(path: Any, *args: Any, **kwargs: Any) -> None:
        if os.fspath(path) == home and not os.access(home, os.F_OK):
            raise PermissionError(f"the profile at {home} has been deleted")
        make_folder(path, *args, **kwargs)

    os.mkdir = make_any_other
