"""Hermes homes full of seeded, made-up conversations. Hermes makes the schema, and its triggers fill the indexes."""

import itertools
import json
import random
import sqlite3
import time
from collections.abc import Callable
from pathlib import Path

from hermes_state import SessionDB
from hermes_state_common import SCHEMA_VERSION

MESSAGES_PER_SESSION = 10
WORDS_PER_MESSAGE = 16
SYSTEM_PROMPT = "You are Hermes. " * 128
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
# As in a language, the word of rank r is 1/r as frequent as the first.
VOCABULARY = random.Random(1).sample(["".join(word) for word in itertools.product(SYLLABLES, repeat=3)], 50_000)
FREQUENCIES = list(itertools.accumulate(1 / rank for rank in range(1, len(VOCABULARY) + 1)))
LONG_CONVERSATIONS = {"of_100": 100, "of_10000": 10_000}
QUIET_CONFIG = {
    "security": {"tirith_enabled": False, "allow_lazy_installs": False},
    "model_catalog": {"enabled": False},
    "lsp": {"enabled": False},
    "sessions": {"auto_prune": False},
}


def home_with(sessions: int, folder: Path) -> Path:
    return kept(folder / f"{sessions}-sessions", lambda home: _fill(home / "state.db", sessions))


def kept(home: Path, fill: Callable[[Path], None]) -> Path:
    """Makes a home, unless an earlier run has made it with the same schema."""
    mark = home / "complete"
    if not mark.exists() or mark.read_text() != str(SCHEMA_VERSION):
        print(f"Making the home {home.name}", flush=True)
        (home / "cache").mkdir(parents=True, exist_ok=True)
        for stale in home.glob("state.db*"):
            stale.unlink()
        SessionDB(home / "state.db").close()
        fill(home)
        mark.write_text(str(SCHEMA_VERSION))
    _configure(home)
    return home


def _fill(path: Path, sessions: int) -> None:
    chance, start = random.Random(sessions), time.time() - (sessions + 100) * 600

    def words(count: int) -> str:
        return " ".join(chance.choices(VOCABULARY, cum_weights=FREQUENCIES, k=count))

    sizes = [(f"s{number}", MESSAGES_PER_SESSION) for number in range(sessions - len(LONG_CONVERSATIONS))]
    sizes[sessions // 2 : sessions // 2] = LONG_CONVERSATIONS.items()
    database = sqlite3.connect(path)
    database.execute("PRAGMA cache_size = -1000000")
    with database:
        for number, (name, size) in enumerate(sizes):
            at = start + number * 600
            database.execute(
                "INSERT INTO sessions (id, source, started_at, title, system_prompt, message_count) "
                "VALUES (?, 'cli', ?, ?, ?, ?)",
                (name, at, f"{words(4)} {number}", SYSTEM_PROMPT, size),
            )
            rows = [(("user", "assistant")[n % 2], words(WORDS_PER_MESSAGE), at + n / 100) for n in range(size)]
            database.execute(
                "INSERT INTO messages (session_id, role, content, timestamp) SELECT ?, json_extract(value, '$[0]'), "
                "json_extract(value, '$[1]'), json_extract(value, '$[2]') FROM json_each(?)",
                (name, json.dumps(rows)),
            )
    database.close()


def _configure(home: Path) -> None:
    """Keeps Hermes off the network, and gives it a workspace."""
    workspace = home.resolve() / "workspace"
    workspace.mkdir(exist_ok=True)
    for name, content in {
        "config.yaml": QUIET_CONFIG | {"terminal": {"cwd": str(workspace)}},
        ".update_check": {"ts": time.time(), "behind": 0, "rev": None, "ver": "0.22.2"},
        "models_dev_cache.json": {"none": {"models": {}}},
        "cache/openrouter_model_metadata.json": {"none": {"context_length": 128_000}},
    }.items():
        (home / name).write_text(json.dumps(content))
