"""The sidebar, opening a conversation, search and the start, beside Hermes' dashboard; and the inbox."""

import contextlib
import functools
import itertools
import json
import sqlite3
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter, sleep, time

from hermes_state import SessionDB

from . import homes, report, servers
from .report import Samples, sample
from .servers import Bench, Server

SIZES = (500, 20_000, 100_000)
COMPARED_AT = 20_000
PAGE = 50
STARTS = 5
# How many skills a home has, and how many staged writes to them.
INBOX_SIZES = ((200, 3), (2_000, 30))
# By rank in the vocabulary.
QUERIES = {"a common word": [9], "a middling word": [999], "a rare word": [39_999], "two words": [99, 199]}
RANKED = """SELECT rowid, snippet(messages_fts, 0, '[', ']', '…', 40) FROM messages_fts
            WHERE messages_fts MATCH ? ORDER BY rank LIMIT 50"""

# How long it took, and the rows that it gave.
Answer = tuple[float, list[str]]


@dataclass
class Stoa:
    server: Server
    runs = 200

    def sidebar(self) -> Answer:
        elapsed = self.server.milliseconds("/api/list_conversations", {"profile": "default", "limit": PAGE})
        return elapsed, [row["id"] for row in self.server.last_reply["items"]]

    def open(self, name: str) -> Answer:
        elapsed = self.server.milliseconds("/api/read_conversation", {"profile": "default", "id": name})
        return elapsed, [message["text"] for message in self.server.last_reply["messages"]]

    def search(self, query: str) -> Answer:
        elapsed = self.server.milliseconds("/api/search", {"profiles": ["default"], "query": query})
        return elapsed, sorted({hit["conversation"] for hit in self.server.last_reply["hits"] if hit["message"]})


@dataclass
class Dashboard:
    server: Server
    runs = 20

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
    return sample(lambda: work(side)[0], side.runs)


def _read_only(home: Path) -> contextlib.closing[sqlite3.Connection]:
    return contextlib.closing(sqlite3.connect(f"file:{home / 'state.db'}?mode=ro", uri=True))


def _word_that_fits_a_page(home: Path) -> str:
    """One side ranks and the other goes by time, so they give the same rows only if a page holds them all."""
    count = "SELECT count(*) FROM messages_fts WHERE messages_fts MATCH ?"
    with _read_only(home) as database:
        return next(
            word for word in reversed(homes.VOCABULARY) if 20 <= database.execute(count, (word,)).fetchone()[0] <= 40
        )


def _after_a_write(side: Side, home: Path) -> Samples:
    sessions = itertools.cycle(f"s{number}" for number in range(200))
    with contextlib.closing(SessionDB(home / "state.db")) as writer:

        def write_and_list(side: Side) -> Answer:
            session = next(sessions)
            writer.append_message(session, "user", "news")
            elapsed, rows = side.sidebar()
            report.same("the newest conversation", rows[0], session)
            return elapsed, rows

        return _timed(side, write_and_list)


def _side_by_side(bench: Bench, size: int, home: Path) -> dict[str, tuple[Samples, Samples]]:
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
        found["Sidebar after a write"] = _after_a_write(ours, home), _after_a_write(theirs, home)
    margins = {"Sidebar": 100, "Sidebar after a write": 50} if size == COMPARED_AT else {}
    for name, pair in found.items():
        report.faster(f"{name}, at {size:,}", *pair, margins.get(name, 1))
    return found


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


def _idle_megabytes(bench: Bench, home: Path) -> tuple[float, float]:
    with bench.stoa(home) as server:
        server.milliseconds("/p/default/c/of_100")
        sleep(5)
        return server.megabytes(), server.own_megabytes()


def _beside_bare_search(bench: Bench, home: Path) -> None:
    def bare(query: str) -> float:
        start = perf_counter()
        database.execute(RANKED, (query,)).fetchall()
        return (perf_counter() - start) * 1000

    report.table("Search in a million messages", "Bare FTS5")
    with bench.stoa(home) as server, _read_only(home) as database:
        for name, ranks in QUERIES.items():
            query = " ".join(homes.VOCABULARY[rank] for rank in ranks)
            report.same(f"whether {query} is found", bool(Stoa(server).search(query)[1]), True)
            ours = _timed(Stoa(server), functools.partial(lambda query, side: side.search(query), query))
            report.within(name.capitalize(), ours, sample(functools.partial(bare, query), 20), 2)
        report.row("A search for no word", _timed(Stoa(server), lambda side: side.search(" ")))
        report.row("A request that does nothing", sample(lambda: server.milliseconds("/health"), 300))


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
        f"Sidebar after a write against none, at {large:,}",
        found[large]["Sidebar after a write"][0],
        found[large]["Sidebar"][0],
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
    idle = {size: _idle_megabytes(bench, home) for size, home in made.items()}
    for size in (small, COMPARED_AT):
        resident, own = idle[size]
        shown = f"{resident:.1f} MB, {own:.1f} of it data"
        report.row(f"Idle memory, at {size:,}", shown, target="Under 30 MB", met=resident < 30)
    report.within(f"Idle memory, at {large:,} against {COMPARED_AT:,}", idle[large][0], idle[COMPARED_AT][0], growth)

    _beside_bare_search(bench, made[large])


def _stage_patches(home: Path, skills: int, writes: int) -> list[Path]:
    """Gives a home this many skills, and stages a patch to some of them. Returns the files that would change."""
    files = [home / f"skills/category-{number % 20}/skill-{number}/SKILL.md" for number in range(skills)]
    for file in files:
        file.parent.mkdir(parents=True)
        file.write_text(f"---\nname: {file.parent.name}\ndescription: Takes notes\n---\n\nWrite short notes.\n")
    patched = files[:: skills // writes][:writes]
    (home / "pending/skills").mkdir(parents=True)
    for file in patched:
        name = file.parent.name
        payload = {"action": "patch", "name": name, "old_string": "short", "new_string": "long"}
        record = {"id": name, "summary": f"patch '{name}'", "created_at": time(), "payload": payload}
        (home / f"pending/skills/{name}.json").write_text(json.dumps(record))
    return patched


def _inbox(bench: Bench, skills: int, writes: int) -> dict[str, Samples]:
    with bench.scripted_home() as home:
        patched = _stage_patches(home, skills, writes)
        with bench.stoa(home) as server:

            def read() -> float:
                elapsed = server.milliseconds("/api/read_inbox", {"profiles": ["default"]})
                shown = [file["path"] for write in server.last_reply[0]["writes"] for file in write["files"]]
                report.same("the files that would change", sorted(home / path for path in shown), sorted(patched))
                return elapsed

            def change_and_read() -> float:
                patched[0].touch()
                return read()

            return {"Inbox after a change": sample(change_and_read, STARTS), "Inbox": sample(read, 50)}


def measure_inbox(bench: Bench) -> None:
    small, large = (_inbox(bench, *size) for size in INBOX_SIZES)
    sizes = " against ".join(f"{skills:,} skills and {writes} writes" for skills, writes in reversed(INBOX_SIZES))
    report.table("Staged writes", "With a tenth")
    for name in small:
        report.within(f"{name}, at {sizes}", large[name], small[name], 10)
