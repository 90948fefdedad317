"""Changes to stored conversations that Hermes has no method for, each through its own database code."""

import contextlib
import json
from collections.abc import Iterator

from stoa_compat import hermes, live, storage

from . import rpc
from .rpc import Json

JSON_COLUMNS = ("reasoning_details", "codex_reasoning_items", "codex_message_items")
LONGEST_TITLE = 100
# Leaves room for the number that Hermes adds to a title that is taken.
TITLE_ROOM = 90
# How long a deletion waits for a title.
TITLE_SECONDS = 15


def install() -> None:
    rpc.register(
        create=_create,
        rename=_rename,
        end=lambda params: hermes.end_session(params["stored_id"], params["reason"]),
        await_titles=lambda _: live.await_titles(TITLE_SECONDS),
        rewind=_rewind,
        restore_rows=_restore_rows,
        forget_skills=lambda _: hermes.forget_skills_prompt(clear_snapshot=True),
        branch=_branch,
        import_session=_import_session,
    )
    rpc.provide("session.archive", lambda params: storage.set_archived(params["session_key"], params["archived"]))


@contextlib.contextmanager
def _deleted_on_failure(stored_id: str) -> Iterator[None]:
    try:
        yield
    except Exception:
        rpc.call("session.delete", session_id=stored_id)
        raise


def _set_title(stored_id: str, title: str) -> bool:
    try:
        return bool(hermes.set_title(stored_id, title))
    except ValueError as error:
        taken = len(title) <= LONGEST_TITLE and hermes.session_by_title(hermes.clean_title(title))
        raise rpc.Refusal(rpc.CONFLICT if taken else rpc.INVALID, str(error)) from error


def _create(params: Json) -> Json:
    """`session.create` stores nothing until the first prompt."""
    stored_id = params.get("stored_id") or hermes.new_session_id()
    storage.create(stored_id, params["source"], model=hermes.default_model())
    if params["title"]:
        with _deleted_on_failure(stored_id):
            _set_title(stored_id, params["title"])
    return {"stored_id": stored_id}


def _rename(params: Json) -> None:
    """`session.title` needs the session to be open."""
    if not _set_title(params["stored_id"], params["title"]):
        raise rpc.Refusal(rpc.NOT_FOUND, "the session is gone")


def _rewind(params: Json) -> None:
    """Hermes' `/undo N` counts back from the end; the row is named so that a miscount cuts nothing else."""
    # To wait for that turn would be to cut it unseen, maybe long after Stoa has given up.
    if rpc.session_of(params).is_running:
        raise rpc.Refusal(rpc.CONFLICT, "the agent has just begun another turn")
    session = rpc.claimed_session_of(params)
    active = storage.messages(session.stored_id, include_inactive=False)
    later = [row["id"] for row in active if row["id"] >= params["row"] and live.is_user_turn(row)]
    if params["row"] not in later:
        raise rpc.Refusal(rpc.CONFLICT, "that message is no longer in the agent's context")
    rpc.call("command.dispatch", session_id=session.live_id, name="undo", arg=str(len(later)))


def _restore_rows(params: Json) -> None:
    """Brings back what a rewind undid, if the history still ends where that left it."""
    session = rpc.claimed_session_of(params)
    active = storage.messages(session.stored_id, include_inactive=False)
    if max((row["id"] for row in active), default=0) != params["after"]:
        raise rpc.Refusal(rpc.CONFLICT, "the conversation has gone on since the rewind")
    storage.restore_rows(session.stored_id, params["rows"])


def _branch(params: Json) -> Json:
    """`session.branch` drops tool calls and reasoning, and what a compression has summarised."""
    stored_id = hermes.new_session_id()
    rows = {row["id"]: row for each in params["stored_ids"] for row in storage.messages(each, include_inactive=True)}
    parent = storage.session(params["stored_ids"][-1])
    if parent is None:
        raise rpc.Refusal(rpc.NOT_FOUND, "the session is gone")
    config = {**_without_bypass(parent.get("model_config")), "_branched_from": parent["id"]}
    config.pop("_delegate_from", None)
    storage.create(
        stored_id,
        params["source"],
        model=parent["model"],
        model_config=config,
        parent_session_id=parent["id"],
        cwd=params["cwd"],
    )
    with _deleted_on_failure(stored_id):
        _replay(stored_id, [[rows[row] for row in generation] for generation in params["generations"]])
        _set_title(stored_id, params["title"] or _free_title(params["parent_title"]))
    return {"stored_id": stored_id}


def _without_bypass(model_config: str | Json | None) -> Json:
    """From 0.22 on, Hermes keeps `/yolo` here. A branch or an import would run dangerous commands unasked."""
    config = json.loads(model_config) if model_config and isinstance(model_config, str) else model_config or {}
    if not isinstance(config, dict):
        raise ValueError("model_config is not an object")
    return {name: value for name, value in config.items() if name != "yolo_mode"}


def _free_title(wanted: str) -> str:
    return str(hermes.next_title(hermes.clean_title(wanted[:TITLE_ROOM]) or "Untitled"))


def _replay(stored_id: str, generations: list[list[Json]]) -> None:
    """Writes rows as they were first written: each generation compacts the one before it."""
    for generation in generations:
        for row in generation:
            row.update({name: json.loads(row[name]) for name in JSON_COLUMNS if isinstance(row.get(name), str)})
        storage.compact(stored_id, generation)


def _import_session(params: Json) -> Json:
    """Hermes checks and stores the session. Its messages follow apart, as its importer caps their size."""
    session = params["session"]
    if storage.session(session["id"]):
        return {"imported": False}
    if session.get("title"):
        title = hermes.clean_title(session["title"][:LONGEST_TITLE])
        session["title"] = _free_title(title) if title and hermes.session_by_title(title) else title
    if session.get("model_config"):
        session["model_config"] = _without_bypass(session["model_config"])
    if objections := storage.import_session({**session, "messages": []}):
        raise ValueError("; ".join(objections))
    with _deleted_on_failure(session["id"]):
        _replay(session["id"], params["generations"])
    return {"imported": True}
