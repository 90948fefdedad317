"""A home shaped like a real one, written through Hermes' own `SessionDB` in the way that its agent writes.

Conversations are numbered back from the newest, and each has its own seed. So a larger home has the same newest
conversations as a smaller one, and more old ones.
"""

import contextlib
import sqlite3
import subprocess
import time
from pathlib import Path

from hermes_state import SessionDB

from . import homes
from .real_turns import LARGEST_OUTPUT, Author, Message, sources

SECONDS_APART = 2 * 3600
PROJECTS = 8
LONG_NUMBER = 2
LONG = f"c{LONG_NUMBER}"
LONG_TURNS = 150
# About 100,000 tokens. Hermes then keeps the first and the last messages, with a summary between them.
COMPACTED_AT_BYTES = 400_000
KEPT_FIRST = 3
KEPT_LAST = 20
# Each of these is in one conversation in ten, of the newest 300.
RARE_WORD = "marmalade"
RARE_PATH = "/srv/pantry/jars.toml"
RARE_CJK = "橙子果酱"
# This one comes after the 8,192 characters that Hermes indexes of a tool's output.
WORD_IN_A_LONG_OUTPUT = "gooseberry"
WITH_RARE_WORDS = range(5, 300, 10)


def home_with(conversations: int, folder: Path) -> Path:
    return homes.kept(folder / f"{conversations}-real-conversations", lambda home: _fill(home, conversations))


def _fill(home: Path, conversations: int) -> None:
    for number in range(PROJECTS):
        subprocess.run(["git", "init", "--quiet", _project(home, number)], check=True)
    # A conversation lists only those of its files that still exist.
    for name, _ in sources():
        file = _project(home, LONG_NUMBER) / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    now = time.time()
    with contextlib.closing(SessionDB(home / "state.db")) as database:
        for number in reversed(range(conversations)):
            _store_conversation(database, home, number, Author(number, now - (number + 1) * SECONDS_APART))
    # Hermes has dated each session by the clock.
    with contextlib.closing(sqlite3.connect(home / "state.db")) as sql, sql:
        sql.execute(
            "UPDATE sessions SET (started_at, last_activity_at) = "
            "(SELECT min(timestamp), max(timestamp) FROM messages WHERE session_id = sessions.id)"
        )


def _project(home: Path, number: int) -> Path:
    return home.resolve() / f"workspace/project-{number % PROJECTS}"


def _store_conversation(database: SessionDB, home: Path, number: int, author: Author) -> None:
    """One in ten is a scheduled job's run, and one in ten has a subagent."""
    name, source = f"c{number}", "cli"
    turns = LONG_TURNS if name == LONG else min(60, 1 + int(3 * author.chance.lognormvariate(0, 1)))
    if number % 10 == 9:
        name, source, turns = f"cron_0123456789ab_20260101_{number:06}", "cron", 1
    _store_session(database, home, name, author, turns, source=source, cwd=str(_project(home, number)))
    database.set_session_title(name, f"{author.words(4)} {number}")
    if number % 10 == 7:
        parent = {"parent_session_id": name, "model_config": {"_delegate_from": name}}
        _store_session(database, home, f"task{number}", author, 2, source="subagent", **parent)
    if number in WITH_RARE_WORDS:
        database.append_messages_batch(name, _turn_with_rare_words(author))


def _turn_with_rare_words(author: Author) -> list[Message]:
    output = f"{author.log(LARGEST_OUTPUT // 2)}\n{WORD_IN_A_LONG_OUTPUT} failed"
    return [
        author.message("user", f"Where is the {RARE_WORD} ( {RARE_CJK} ) kept?"),
        *author.call("terminal", {"command": "make"}, {"output": output, "exit_code": 1}),
        author.message("assistant", f"In {RARE_PATH} for now.", finish_reason="stop"),
    ]


def _store_session(database: SessionDB, home: Path, name: str, author: Author, turns: int, **columns: object) -> None:
    model = author.chance.choice(["large-model", "small-model"])
    database.create_session(name, model=model, system_prompt=homes.SYSTEM_PROMPT * 8 + name, **columns)
    context: list[Message] = []
    for _ in range(turns):
        if sum(len(_without_pictures(message)["content"]) for message in context) > COMPACTED_AT_BYTES:
            context = _compact(database, name, author, context)
        turn = author.turn(home / "images")
        database.append_messages_batch(name, [_without_pictures(message) for message in turn])
        context += turn
    database.update_token_counts(
        name, 40_000 * turns, 900 * turns, model, estimated_cost_usd=0.1 * turns, api_call_count=5 * turns
    )


def _without_pictures(message: Message) -> Message:
    """As the agent stores a new message. Only the copies that a compaction makes hold a picture's bytes."""
    if isinstance(message["content"], str):
        return dict(message)
    return message | {"content": f"{message['content'][0]['text']}\n[screenshot]"}


def _compact(database: SessionDB, name: str, author: Author, context: list[Message]) -> list[Message]:
    """Compacts a session in place, and returns what its agent then holds."""
    # This takes a second to load, and only the making of a home needs it.
    from agent.context_compressor import _SUMMARY_END_MARKER, SUMMARY_PREFIX

    # Neither cut parts a call from its result.
    head_end = next(at for at in range(KEPT_FIRST, len(context)) if context[at]["role"] != "tool")
    tail_start = next(at for at in range(len(context) - KEPT_LAST, len(context)) if context[at]["role"] != "tool")
    head, tail = context[:head_end], context[tail_start:]
    text = f"{SUMMARY_PREFIX}\n{author.words(900)}\n\n{_SUMMARY_END_MARKER}"
    kept = [*head, author.message("user", text, _compressed_summary=True), *tail]
    database.archive_and_compact(name, [dict(message) for message in kept], tail_count=len(tail), carried_messages=head)
    return kept
