"""Prints each figure, and whether each target is met. It exits with 1 if one is not."""

import functools
import itertools
import sqlite3
import statistics
import sys
from collections.abc import Callable
from pathlib import Path
from time import perf_counter

from hermes_state import SessionDB

from . import homes, servers
from .servers import Client

SIZES = (500, 20_000, 100_000)
COMPARED_AT = 20_000
# By rank in the vocabulary.
QUERIES = {"a common word": [9], "a middling word": [999], "a rare word": [39_999], "two words": [99, 199]}
RANKED = """SELECT rowid, snippet(messages_fts, 0, '[', ']', '…', 40) FROM messages_fts
            WHERE messages_fts MATCH ? ORDER BY rank LIMIT 50"""
NEWEST = RANKED.replace("ORDER BY rank", "ORDER BY rowid DESC")

Timed = Callable[[], float]
missed: list[str] = []


def median(timed: Timed, runs: int) -> float:
    for _ in range(max(1, runs // 10)):
        timed()
    return statistics.median(timed() for _ in range(runs))


def show(name: str, milliseconds: float) -> float:
    print(f"{name:<66}{milliseconds:>10.2f} ms", flush=True)
    return milliseconds


def judge(name: str, ratio: float, *, at_most: float = float("inf"), at_least: float = 0) -> None:
    met = at_least <= ratio <= at_most
    missed.extend([] if met else [name])
    target = f"at least {at_least}" if at_least else f"at most {at_most}"
    print(f"  {name}: {ratio:.2f}x, target {target}: {'met' if met else 'MISSED'}", flush=True)


def stoa_page(client: Client) -> tuple[float, str]:
    elapsed = client.milliseconds("/api/list_conversations", {"profile": "default", "limit": 50})
    return elapsed, client.last_reply["items"][0]["id"]


def dashboard_page(client: Client) -> tuple[float, str]:
    return client.milliseconds("/api/sessions?limit=50&order=recent"), client.last_reply["sessions"][0]["id"]


def first_page(name: str, page: Callable[[], tuple[float, str]], home: Path, runs: int) -> tuple[float, float]:
    """When idle, and just after this process has written a message, which the page must show."""
    show(f"{name}, first request", page()[0])
    idle = show(f"{name}, warm", median(lambda: page()[0], runs))
    writer, sessions = SessionDB(home / "state.db"), itertools.cycle(f"s{number}" for number in range(400))

    def after_write() -> float:
        session = next(sessions)
        writer.append_message(session, "user", "news")
        elapsed, first = page()
        if first != session:
            raise RuntimeError(f"{name} lists {first} first, and not {session}")
        return elapsed

    written = show(f"{name}, after a write", median(after_write, runs))
    writer.close()
    return idle, written


def lists(binary: Path, made: dict[int, Path]) -> None:
    pages = {}
    for size, home in made.items():
        with servers.stoa(binary, home) as client:
            pages[size] = first_page(f"First page at {size:,}", functools.partial(stoa_page, client), home, 300)
    with servers.dashboard(made[COMPARED_AT]) as client:
        theirs = first_page(f"Dashboard at {COMPARED_AT:,}", lambda: dashboard_page(client), made[COMPARED_AT], 15)
    judge("largest against smallest", pages[SIZES[-1]][0] / pages[SIZES[0]][0], at_most=2)
    judge("faster than the dashboard", theirs[0] / pages[COMPARED_AT][0], at_least=100)
    judge("after a write against idle, at worst", max(after / idle for idle, after in pages.values()), at_most=2)
    judge("faster than the dashboard after a write", theirs[1] / pages[COMPARED_AT][1], at_least=50)


def long_conversations(client: Client) -> None:
    opened = []
    for name, size in homes.LONG_CONVERSATIONS.items():
        read = functools.partial(client.milliseconds, "/api/read_conversation", {"profile": "default", "id": name})
        opened.append(show(f"Opening a conversation of {size:,} messages", median(read, 300)))
    judge("long against short", opened[1] / opened[0], at_most=2)


def bare(database: sqlite3.Connection, sql: str, query: str) -> float:
    start = perf_counter()
    database.execute(sql, (query,)).fetchall()
    return (perf_counter() - start) * 1000


def search(client: Client, home: Path) -> None:
    database = sqlite3.connect(f"file:{home / 'state.db'}?mode=ro", uri=True)
    for name, ranks in QUERIES.items():
        query = " ".join(homes.VOCABULARY[rank] for rank in ranks)
        find = functools.partial(client.milliseconds, "/api/search", {"profiles": ["default"], "query": query})
        ours = show(f"Search for {name}", median(find, 50))
        if not client.last_reply["hits"]:
            raise RuntimeError(f"nothing was found for {query}")
        ranked = show("  the bare FTS5 query, by rank", median(functools.partial(bare, database, RANKED, query), 20))
        show("  the bare FTS5 query, newest first", median(functools.partial(bare, database, NEWEST, query), 20))
        judge(f"{name} against the bare query by rank", ours / ranked, at_most=2)
    show("A request that does nothing", median(functools.partial(client.milliseconds, "/health"), 300))


def main() -> int:
    binary, folder = map(Path, sys.argv[1:])
    made = {size: homes.home_with(size, folder) for size in SIZES}
    lists(binary, made)
    with servers.stoa(binary, made[SIZES[-1]]) as client:
        long_conversations(client)
        search(client, made[SIZES[-1]])
    print(f"Missed: {'; '.join(missed)}" if missed else "Every target is met.")
    return 1 if missed else 0


sys.exit(main())
