"""What can be known of the installed Hermes as a whole."""

import contextlib
import gc
import importlib.util
import os
import sqlite3
import threading
from pathlib import Path
from typing import Any

from . import hermes

START_SECONDS = 10


def bootstrap() -> None:
    """Hermes selects its packages here, so it comes before any other import. Its launcher has done it already."""
    _hold_garbage_collection()
    if importlib.util.find_spec("hermes_bootstrap"):
        importlib.import_module("hermes_bootstrap")
    # A home with no packages of its own was started under the one that has them.
    if home := os.environ.pop("STOA_HERMES_HOME", None):
        os.environ["HERMES_HOME"] = home
        hermes.point_temporary_files_at_home()


def _hold_garbage_collection() -> None:
    """Importing Hermes leaves little garbage, and looking for it takes a fifth of the time."""
    gc.disable()
    timer = threading.Timer(START_SECONDS, gc.enable)
    timer.daemon = True
    timer.start()


def declares_protocol() -> bool:
    """From 0.21 on, Hermes declares its methods and sends its questions as requests. This imports neither."""
    package = importlib.util.find_spec("tui_gateway")
    folders = (package.submodule_search_locations or []) if package else []
    return any((Path(folder) / "contracts").is_dir() for folder in folders)


def version() -> str:
    """A git install has no version in its package's metadata, so Hermes itself is asked."""
    if not hermes.has("version"):
        return "unknown"
    found = hermes.version
    return found if isinstance(found, str) else str(found().display_version)


def source_files() -> list[str]:
    """Files of which at least one changes when Hermes is updated."""
    server = Path(hermes.server.__file__)
    code = server.parents[1]
    return [str(path) for path in (server, code / "hermes_cli/__init__.py", code / ".git/logs/HEAD")]


def version_files() -> list[str]:
    """The same, for a process that has not loaded the worker's code."""
    package = importlib.util.find_spec("hermes_cli")
    index = Path(package.origin or "") if package else Path()
    return [str(path) for path in (index, index.parent.parent / ".git/logs/HEAD")]


def contract() -> dict[str, Any] | None:
    """The fields of each method, request and event, as Hermes declares them."""
    if not hermes.has("contracts"):
        return None
    registry = hermes.contracts

    def fields(model: Any) -> dict[str, bool]:
        declared = model.model_fields if model else {}
        return {field.alias or name: field.is_required() for name, field in declared.items()}

    def calls(table: dict[str, Any]) -> dict[str, Any]:
        return {name: {"params": fields(call.params), "result": fields(call.result)} for name, call in table.items()}

    return {
        "methods": calls(registry.METHODS),
        "requests": calls(registry.SERVER_REQUESTS),
        "events": {name: {"params": fields(event.payload), "result": {}} for name, event in registry.EVENTS.items()},
    }


def newer_database(home: Path) -> str | None:
    """Why this Hermes must not use that home, if a later one has. An older Hermes would open it with no warning."""
    database = home / "state.db"
    if not database.is_file() or not hermes.has("schema_version"):
        return None
    try:
        with contextlib.closing(sqlite3.connect(f"{database.resolve().as_uri()}?mode=ro", uri=True)) as connection:
            stored = connection.execute("SELECT max(version) FROM schema_version").fetchone()[0] or 0
    except sqlite3.Error:
        return None  # Hermes gives its own reason when it opens the file.
    if stored <= hermes.schema_version:
        return None
    return (
        f"{database} was written by a newer Hermes (schema {stored}) than the one that Stoa runs "
        f"({version()}, schema {hermes.schema_version}). Run `hermes update`, or put the newer `hermes` on PATH and "
        "leave out --hermes-python."
    )
