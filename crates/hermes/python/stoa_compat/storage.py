"""Hermes' session store, which is a `SessionDB` up to 0.23.2 and a set of repositories after it."""

import json
import sqlite3
from pathlib import Path
from typing import Any

from . import hermes, names

Row = dict[str, Any]

SESSIONS = "persistence.conversation.sessions"
MESSAGES = "persistence.conversation.messages"


def _has_repositories() -> bool:
    return not names.exists("store:get_session")


def path() -> Path:
    return Path(hermes.database_path(names.store().scope) if _has_repositories() else hermes.database_path)


def create(session_id: str, source: str, **columns: Any) -> None:
    if _has_repositories():
        hermes.create_session(names.find(f"{SESSIONS}:NewSession")(session_id, source, **columns))
    else:
        hermes.create_session(session_id, source=source, **columns)


def session(session_id: str) -> Row | None:
    found = hermes.get_session(session_id)
    row: Row | None = found.as_session_row() if found and _has_repositories() else found
    return row


def messages(session_id: str, *, include_inactive: bool) -> list[Row]:
    if not _has_repositories():
        return list(hermes.read_messages(session_id, include_inactive=include_inactive))
    view = names.find(f"{MESSAGES}:TranscriptView.{'ALL' if include_inactive else 'ACTIVE'}")
    rows = hermes.read_messages(session_id, names.find(f"{MESSAGES}:TranscriptRead")(view=view))
    return [row.as_wire_row() for row in rows]


def compact(session_id: str, rows: list[Row]) -> None:
    """Puts these rows in place of the session's active ones, which are kept as compacted."""
    if _has_repositories():
        rows = [names.find(f"{MESSAGES}:NewMessage.from_live")(row) for row in rows]
    hermes.compact(session_id, rows)


def restore_rows(session_id: str, rows: list[int]) -> None:
    """Makes rows that were undone active again. It counts as a rewind, so that every reader looks again."""

    def restore(connection: sqlite3.Connection) -> None:
        connection.execute(
            "UPDATE messages SET active = 1 WHERE session_id = ? AND id IN (SELECT value FROM json_each(?))",
            (session_id, json.dumps(rows)),
        )
        connection.execute(
            """UPDATE sessions SET rewind_count = coalesce(rewind_count, 0) + 1,
                   (message_count, tool_call_count) = (
                       SELECT count(*), total(iif(json_valid(tool_calls), json_array_length(tool_calls), 0))
                       FROM messages WHERE session_id = :id AND active = 1)
               WHERE id = :id""",
            {"id": session_id},
        )

    hermes.write_store(restore)


def import_session(exported: Row) -> list[str]:
    """Returns Hermes' objections."""
    result = hermes.import_sessions([exported])
    errors = result.errors if _has_repositories() else result["errors"]
    return [str(error.get("error", error) if isinstance(error, dict) else error) for error in errors]


def set_archived(session_id: str, archived: bool) -> None:
    """For a Hermes without the method `session.archive`, which is one with a `SessionDB`."""
    names.store().set_session_archived(session_id, archived)


def flush_usage() -> None:
    """Waits until the tokens that were spent are in the database. From 0.21 on, a thread writes them later."""
    if hermes.has("flush_usage"):
        hermes.flush_usage()
