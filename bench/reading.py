"""The sidebar, opening a conversation, search and the start, beside Hermes' dashboard."""

import contextlib
import functools
import itertools
import sqlite3
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter, sleep

from hermes_state import SessionDB

from . import homes, report, servers
from .report import Samples, sample, sample_briefly
from .servers import Bench, Server

SIZES = (500, 20_000, 100_000)
COMPARED_AT = 20_000
PAGE = 50
STARTS = 5
# By rank in the vocabulary.
QUERIES = {"a common word": [9], "a middling word": [999], "a rare word": [39_999], "two words": [99, 199]}
MATCHES = "SELECT rowid, snippet(messages_fts, 0, '[', ']', '…', 40) FROM messages_fts WHERE messages_fts MATCH ?"

# How long it took, and the rows that it gave.
Answer = tuple[float, list[str]]


@dataclass
class Stoa:
    server: Server

    def sidebar(self) -> Answer:
        elapsed = self.server.milliseconds("/api/list_conversations", {"profile": "default", "limit": PAGE})
        return elapsed, [row["id"] for row in self.server.last_reply["items"]]

    def open(self, name: str) -> Answer:
        elapsed = self.server.milliseconds("/api/read_conversation", {"profile": "default", "id": name})
        return elapsed, [message["text"] for message in self.server.last_reply["messages"]]

    def search(self, query: str) -> Answer:
        elapsed = self.server.milliseconds("/api/search", {"profiles": ["default"], "query": query})
        return elapsed, sorted({hit["conversation"] for hit in self.server.last_reply["hits"]})


@dataclass
class Dashboard:
    server: Server

    def sidebar(self) -> Answer:
        elapsed = self.server.milliseconds(f"/api/sessions?limit={PAGE}&order=recent")
        return elapsed, [row["id"] for row in self.server.last_reply["sessions"]]

    def open(self, name: str) -> Answer:
        offset = homes.LONG_CONVERSATIONS[name] - PAGE
        elapsed = self.server.milliseconds(f"/api/sessions/{name}/messages?limit={PAGE}&offset={offset}")
        return elapsed, [message["content"] for message in self.server.last_reply["messages"]]

    def search(self, query: str) -> Answer:
        elapsed = self.server.milliseconds(f"/api/sessions/search?q={query}&limit={PAGE}")
        return elapsed, sorted(hit["session_id"] for hit in self.server.last_reply["results"])


Side = Stoa | Dashboard
Work = Callable[[Side], Answer]


def _timed(side: Side, work: Work) -> Samples:
    return sample_briefly(lambda: work(side)[0])


def _read_only(home: Path) -> contextlib.closing[sqlite3.Connection]:
    return contextlib.closing(sqlite3.connect(f"file:{home / 'state.db'}?mode=ro", uri=True))


def _word_that_fits_a_page(home: Path) -> str:
    """One side ranks and the other goes by time, so they give the same rows only if a page holds them all."""
    count = "SELECT count(*) FROM messages_fts WHERE messages_fts MATCH ?"
    with _read_only(home) as database:
        return next(
            word for word in reversed(homes.VOCABULARY) if 20 <= database.execute(count, (word,)).fetchone()[0] <= 40
        )


def _after_a_write(side: Side, home: Path) -> tuple[Samples, list[float]]:
    """The list just after another process's write, and how many seconds each write took."""
    sessions = itertools.cycle(f"s{number}" for number in range(200))
    pauses: list[float] = []

    def write_and_list() -> float:
        session, start = next(sessions), perf_counter()
        writer.append_message(session, "user", "news")
        pauses.append(perf_counter() - start)
        elapsed, rows = side.sidebar()
        report.same("the newest conversation", rows[0], session)
        return elapsed

    with contextlib.closing(SessionDB(home / "state.db")) as writer:
        return sample_briefly(write_and_list), pauses


def _after_a_pause(side: Side, seconds: float) -> float:
    """The list with no write before it. Any request is slower after a pause than in a tight loop."""
    # This does not sleep, since a write keeps the benchmark's process busy too.
    end = perf_counter() + seconds
    while perf_counter() < end:
        pass
    return side.sidebar()[0]


def _side_by_side(bench: Bench, size: int, home: Path) -> dict[str, tuple[Samples, Samples]]:
    """Stoa's times, each with its baseline."""
    word = _word_that_fits_a_page(home)
    works: dict[str, Work] = {
        "Sidebar": lambda side: side.sidebar(),
        "Open 100 messages": lambda side: side.open("of_100"),
        "Open 10,000 messages": lambda side: side.open("of_10000"),
        "Search": lambda side: side.search(word),
    }
    found = {}
    with bench.stoa(home) as our_server, servers.dashboard(home) as their_server:
        ours, theirs = Stoa(our_server), Dashboard(their_server)
        for name, work in works.items():
            report.same(name, work(ours)[1], work(theirs)[1])
            found[name] = _timed(ours, work), _timed(theirs, work)
        written, pauses = _after_a_write(ours, home)
        paused = Samples([_after_a_pause(ours, seconds) for seconds in pauses])
        found["Sidebar after a write"] = written, _after_a_write(theirs, home)[0]
    margins = {"Sidebar": 100, "Sidebar after a write": 50} if size == COMPARED_AT else {}
    for name, pair in found.items():
        report.faster(f"{name}, at {size:,}", *pair, margins.get(name, 1))
    return found | {"A write against a pause": (written, paused)}


def _starts(start: Callable[[], contextlib.AbstractContextManager[Server]], *paths: str) -> Samples:
    def once() -> float:
        with start() as server:
            for path in paths:
                server.milliseconds(path)
            return (perf_counter() - server.spawned) * 1000

    return sample(once, STARTS)


def _first_list(bench: Bench, home: Path) -> float:
    with bench.stoa(home) as server:
        return Stoa(server).sidebar()[0]


def _idle_megabytes(bench: Bench, made: dict[int, Path]) -> dict[int, tuple[float, float]]:
    with contextlib.ExitStack() as stack:
        running = {size: stack.enter_context(bench.stoa(home)) for size, home in made.items()}
        for server in running.values():
            server.milliseconds("/p/default/c/of_100")
        sleep(5)
        return {size: (server.megabytes(), server.own_megabytes()) for size, server in running.items()}


def _beside_bare_search(bench: Bench, home: Path) -> None:
    def bare(query: str, order: str) -> float:
        """What any server would need: the query, and a request to carry it."""
        start = perf_counter()
        database.execute(f"{MATCHES} ORDER BY {order} LIMIT {PAGE}", (query,)).fetchall()
        return (perf_counter() - start) * 1000 + empty.median

    report.table("Search in a million messages", "Bare FTS5 and an empty request")
    with bench.stoa(home) as server, _read_only(home) as database:
        empty = sample(lambda: server.milliseconds("/health"), 300)
        for name, ranks in QUERIES.items():
            query = " ".join(homes.VOCABULARY[rank] for rank in ranks)
            report.same(f"whether {query} is found", bool(Stoa(server).search(query)[1]), True)
            ours = _timed(Stoa(server), functools.partial(lambda query, side: side.search(query), query))
            report.within(name.capitalize(), ours, sample_briefly(functools.partial(bare, query, "rank")), 2)
            # Stoa lists hits newest first, which spares FTS5 the ranking of every match.
            newest = sample_briefly(functools.partial(bare, query, "rowid DESC"))
            report.row("The same, beside FTS5's newest first", ours, newest, f"{ours.median / newest.median:.2f}x")
        report.row("A search for no word", _timed(Stoa(server), lambda side: side.search(" ")))
        report.row("An empty request", empty)


def measure(bench: Bench) -> None:
    made = {size: homes.home_with(size, bench.kept) for size in SIZES}
    small, large = SIZES[0], SIZES[-1]

    report.table("Lists, history and search", "Dashboard")
    found = {size: _side_by_side(bench, size, home) for size, home in made.items()}
    cold = {size: sample(functools.partial(_first_list, bench, home), STARTS) for size, home in made.items()}
    report.faster(
        f"First list after a start against a warm one, at {COMPARED_AT:,}",
        cold[COMPARED_AT],
        found[COMPARED_AT]["Sidebar"][1],
    )
    for size in (small, COMPARED_AT):
        # Stoa's page holds the list, and the dashboard's has to fetch it.
        ours = _starts(functools.partial(bench.stoa, made[size]), "/p/default")
        theirs = _starts(
            functools.partial(servers.dashboard, made[size]), "/", f"/api/sessions?limit={PAGE}&order=recent"
        )
        report.faster(f"Process start to first page, at {size:,}", ours, theirs, 10)

    report.table("More data", "With less")
    growth = large // COMPARED_AT
    report.within(f"Sidebar, at {large:,} against {small}", found[large]["Sidebar"][0], found[small]["Sidebar"][0], 2)
    report.within(
        f"Sidebar after a write against an idle one after the same pause, at {large:,}",
        *found[large]["A write against a pause"],
        2,
    )
    report.within(
        "Open 10,000 messages against 100",
        found[large]["Open 10,000 messages"][0],
        found[large]["Open 100 messages"][0],
        2,
    )
    report.within(
        f"Search, at {large:,} against {COMPARED_AT:,}",
        found[large]["Search"][0],
        found[COMPARED_AT]["Search"][0],
        growth,
    )
    report.within(
        f"First list, at {COMPARED_AT:,} against {small}", cold[COMPARED_AT], cold[small], COMPARED_AT // small
    )
    report.within(f"First list, at {large:,} against {COMPARED_AT:,}", cold[large], cold[COMPARED_AT], growth)
    idle = _idle_megabytes(bench, made)
    for size in (small, COMPARED_AT):
        resident, own = idle[size]
        shown = f"{resident:.1f} MB, {own:.1f} of it data"
        report.row(f"Idle memory, at {size:,}", shown, target="Under 30 MB", met=resident < 30)
    report.within(f"Idle memory, at {large:,} against {COMPARED_AT:,}", idle[large][0], idle[COMPARED_AT][0], growth)

    _beside_bare_search(bench, made[large])
