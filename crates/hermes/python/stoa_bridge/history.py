"""Changes to stored conversations, each through Hermes' own database code."""

import json
from typing import Any

from hermes_constants import get_hermes_home
from tui_gateway import server

from . import rpc
from .rpc import Json

JSON_COLUMNS = ("reasoning_details", "codex_reasoning_items", "codex_message_items")
TITLE_ROOM = 90


def install() -> None:
    rpc.register(
        create=_create,
        rename=_rename,
        archive=_archive,
        end=lambda params: rpc.database().end_session(params["stored_id"], params["reason"]),
        store_cwd=lambda params: rpc.database().update_session_cwd(params["stored_id"], params["cwd"]),
        delete=_delete,
        rewind=_rewind,
        branch=_branch,
        import_session=_import_session,
    )


def _create(params: Json) -> Json:
    db, stored_id = rpc.database(), server._new_session_key()
    db.create_session(stored_id, source=params["source"], model=server._resolve_model())
    try:
        if params.get("title"):
            db.set_session_title(stored_id, params["title"])
    except ValueError:
        db.delete_session(stored_id)
        raise
    return {"stored_id": stored_id}


def _rename(params: Json) -> None:
    if not rpc.database().set_session_title(params["stored_id"], params["title"]):
        raise rpc.Refusal(rpc.NOT_FOUND, "the session is gone")


def _archive(params: Json) -> None:
    for stored_id in params["stored_ids"]:
        rpc.database().set_session_archived(stored_id, params["archived"])


def _delete(params: Json) -> None:
    # Newest first: an interruption then leaves a shorter conversation, not one under another id.
    for stored_id in reversed(params["stored_ids"]):
        rpc.database().delete_session(stored_id, sessions_dir=get_hermes_home() / "sessions")


def _rewind(params: Json) -> None:
    """Hermes' `/undo N` counts back from the end; the row is named so that a miscount cuts nothing else."""
    session = rpc.idle_session_of(params)
    active = rpc.database().get_messages(session["session_key"])
    later = [row["id"] for row in active if row["role"] == "user" and row["id"] >= params["row"]]
    if params["row"] not in later:
        raise rpc.Refusal(rpc.CONFLICT, "that message is no longer in the agent's context")
    rpc.call("command.dispatch", session_id=params["session_id"], name="undo", arg=str(len(later)))


def _branch(params: Json) -> Json:
    """Hermes' own branch starts only from the end, and drops tool calls and reasoning."""
    db, stored_id = rpc.database(), server._new_session_key()
    rows = {row["id"]: row for each in params["stored_ids"] for row in db.get_messages(each, include_inactive=True)}
    parent = db.get_session(params["stored_ids"][-1])
    config = {**json.loads(parent.get("model_config") or "{}"), "_branched_from": parent["id"]}
    config.pop("_delegate_from", None)
    db.create_session(
        stored_id,
        source=params["source"],
        model=parent["model"],
        model_config=config,
        parent_session_id=parent["id"],
        cwd=params["cwd"],
    )
    try:
        _replay(db, stored_id, [[rows[row] for row in generation] for generation in params["generations"]])
        db.set_session_title(stored_id, params["title"] or _free_title(db, params["parent_title"]))
    except Exception:
        db.delete_session(stored_id)
        raise
    return {"stored_id": stored_id}


def _free_title(db: Any, wanted: str) -> str:
    return str(db.get_next_title_in_lineage(db.sanitize_title(wanted[:TITLE_ROOM]) or "Untitled"))


def _replay(db: Any, stored_id: str, generations: list[list[Json]]) -> None:
    """Writes rows as they were first written: each generation compacts the one before it."""
    for generation in generations:
        for row in generation:
            row.update({name: json.loads(row[name]) for name in JSON_COLUMNS if isinstance(row.get(name), str)})
        db.archive_and_compact(stored_id, generation)


def _import_session(params: Json) -> Json:
    """Hermes checks and stores the session. Its messages follow apart, as its importer caps their size."""
    db, session = rpc.database(), params["session"]
    if db.get_session(session["id"]):
        return {"imported": False}
    if session.get("title"):
        title = db.sanitize_title(session["title"][: db.MAX_TITLE_LENGTH])
        session["title"] = _free_title(db, title) if title and db.get_session_by_title(title) else title
    result = db.import_sessions([{**session, "messages": []}])
    if not result["ok"]:
        raise ValueError("; ".join(str(error.get("error", error)) for error in result["errors"]))
    try:
        _replay(db, session["id"], params["generations"])
    except Exception:
        db.delete_session(session["id"])
        raise
    return {"imported": True}
