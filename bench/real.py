"""Every page that reads history, in a home shaped like a real one and in one ten times as large."""

import contextlib
import functools
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from hermes_state import SessionDB

from . import homes, real_home, report, servers
from .real_home import LONG
from .report import Samples, sample_briefly
from .servers import Bench, Server

SIZES = (300, 3_000)
FLAT = 2
LINEAR = 10
PAGE = 50
STARTS = 3
# The conversations that are opened once each. The others are scheduled jobs' runs.
ORDINARY = [f"c{number}" for number in range(10, 60) if number % 10 != 9]
# The conversations that another program adds while Stoa runs.
NEWS = [f"news{number}" for number in range(30)]
NEWS_SECONDS = 20
IN_LONG = {"profile": "default", "id": LONG}
PROFILES = {"profiles": ["default"]}


@dataclass
class Page:
    name: str
    path: str
    request: dict[str, Any] | None
    # Whether Stoa's reply shows what it should.
    is_right: Callable[[Any], object]
    dashboard_path: str = ""
    # How many times as long it may take in the larger home.
    growth: int = FLAT
    # Whether the dashboard's reply shows the same as Stoa's.
    agree: Callable[[Any, Any], object] | None = None

    def ours(self, server: Server) -> float:
        return server.milliseconds(self.path, self.request)

    def check(self, server: Server) -> None:
        """Looks at the server's last reply."""
        if not self.is_right(server.last_reply if self.request else server.last_text):
            raise RuntimeError(f"{self.name} shows the wrong thing: {server.last_text[:500]}")


def _messages_path(conversation: str, offset: int = 0) -> str:
    return f"/api/sessions/{conversation}/messages?limit={PAGE}&offset={offset}&order=latest&include_compacted=true"


def _same_last_reply(ours: Any, theirs: Any) -> bool:
    return bool(ours["messages"][-1]["text"].strip() == theirs["messages"][-1]["content"].strip())


def _same_conversations(ours: Any, theirs: Any) -> bool:
    return {hit["conversation"] for hit in ours["hits"]} == {hit["session_id"] for hit in theirs["results"]}


def _search(name: str, query: str, hits: int, agree: Callable[[Any, Any], object] | None = None) -> Page:
    def is_right(reply: Any) -> bool:
        return len(reply["hits"]) == hits and not reply["failures"]

    theirs = f"/api/sessions/search?q={quote(query)}&limit={PAGE}"
    return Page(f"Search: {name}", "/api/search", PROFILES | {"query": query}, is_right, theirs, LINEAR, agree)


def _opening(name: str, conversation: str) -> Page:
    request = {"profile": "default", "id": conversation}
    theirs = _messages_path(conversation)
    return Page(
        name, "/api/read_conversation", request, lambda reply: reply["messages"], theirs, FLAT, _same_last_reply
    )


RARE = len(real_home.WITH_RARE_WORDS)
SIDEBAR = Page(
    "Sidebar",
    "/api/read_sidebar",
    PROFILES | {"shelf": "chats", "limit": PAGE},
    lambda reply: len(reply["listing"]["items"]) == PAGE,
    f"/api/sessions?limit={PAGE}&order=recent&exclude_sources=cron",
    agree=lambda ours, theirs: (
        [row["id"] for row in ours["listing"]["items"]] == [row["id"] for row in theirs["sessions"]]
    ),
)
OPEN_LONG = _opening("Open the long conversation", LONG)
OUTLINE = Page(
    "Its outline",
    "/api/outline",
    IN_LONG,
    lambda reply: len(reply) == real_home.LONG_TURNS,
    f"/api/sessions/{LONG}/timeline",
)
RARE_SEARCH = _search("a rare word", real_home.RARE_WORD, RARE, _same_conversations)
PATH_SEARCH = _search("a path", real_home.RARE_PATH, RARE)
COMMON_SEARCH = _search("a common word", homes.VOCABULARY[9], PAGE)
ACTIVITY = Page("Activity", "/api/read_activity", PROFILES, lambda reply: len(reply["items"]) == len(NEWS))


def _pages(server: Server) -> list[Page]:
    earlier = server.call("read_conversation", **IN_LONG)["earlier"]
    return [
        SIDEBAR,
        OPEN_LONG,
        Page(
            "Its earlier page",
            "/api/read_conversation",
            IN_LONG | {"before": earlier},
            lambda reply: reply["messages"] and reply["earlier"] < earlier,
            _messages_path(LONG, PAGE),
        ),
        Page("Its page, rendered on the server", f"/p/default/c/{LONG}", None, lambda html: "pytest -k" in html),
        OUTLINE,
        Page("Find in it", "/api/outline", IN_LONG | {"query": homes.VOCABULARY[999]}, bool),
        Page("Its files", "/api/list_artefacts", IN_LONG, bool),
        Page("Its status", "/api/status", IN_LONG, lambda reply: reply["input_tokens"]),
        COMMON_SEARCH,
        RARE_SEARCH,
        _search("a phrase", f'"the {real_home.RARE_WORD}"', RARE, _same_conversations),
        PATH_SEARCH,
        _search("Chinese", real_home.RARE_CJK, RARE, _same_conversations),
        # The dashboard does not find these two.
        _search("a word at the end of long outputs", real_home.WORD_IN_A_LONG_OUTPUT, RARE),
        _search("the inside of a word", real_home.RARE_WORD[2:], RARE),
        _search("a word that is nowhere", "elderflower", 0),
        _search("a short word that is nowhere", "fjord", 0),
        # It adds up every session of the year, and the larger home has ten times as many.
        Page(
            "Usage",
            "/api/read_usage",
            PROFILES | {"days": 365},
            lambda reply: reply["rows"],
            "/api/analytics/usage?days=365",
            LINEAR,
        ),
        Page(
            "Projects",
            "/api/list_projects",
            {"profile": "default"},
            lambda reply: len(reply["repositories"]) == real_home.PROJECTS,
        ),
        Page("Inbox", "/api/read_inbox", PROFILES, lambda reply: not reply[0]["writes"]),
    ]


@dataclass
class Timing:
    ours: Samples
    theirs: Samples | None
    growth: int


def _side_by_side(page: Page, stoa: Server, dashboard: Server) -> Timing:
    ours = sample_briefly(functools.partial(page.ours, stoa))
    page.check(stoa)
    if not page.dashboard_path:
        return Timing(ours, None, page.growth)
    theirs = sample_briefly(functools.partial(dashboard.milliseconds, page.dashboard_path))
    if page.agree and not page.agree(stoa.last_reply, dashboard.last_reply):
        raise RuntimeError(f"the two sides differ on {page.name}")
    return Timing(ours, theirs, page.growth)


def _first_openings(stoa: Server, dashboard: Server) -> Timing:
    ours, theirs = [], []
    for conversation in ORDINARY:
        page = _opening(conversation, conversation)
        ours.append(page.ours(stoa))
        theirs.append(dashboard.milliseconds(page.dashboard_path))
        report.same(conversation, _same_last_reply(stoa.last_reply, dashboard.last_reply), True)
    return Timing(Samples(ours), Samples(theirs), FLAT)


@contextlib.contextmanager
def _news(home: Path, stoa: Server) -> Iterator[None]:
    """Has another program finish some turns, which fill the activity. They are deleted afterwards."""
    with contextlib.closing(SessionDB(home / "state.db")) as database:
        try:
            for name in NEWS:
                database.create_session(name, source="telegram")
                database.append_message(name, "user", "Any news?")
                database.append_message(name, "assistant", "None.")
            deadline = time.monotonic() + NEWS_SECONDS
            while not ACTIVITY.is_right(stoa.call("read_activity", **PROFILES)) and time.monotonic() < deadline:
                time.sleep(0.1)
            yield
        finally:
            database.delete_sessions(NEWS)


def _after_a_start(bench: Bench, home: Path, page: Page) -> float:
    """A page's first request, in a new Stoa that has only shown its sidebar."""
    with bench.stoa(home) as server:
        SIDEBAR.ours(server)
        elapsed = page.ours(server)
        page.check(server)
        return elapsed


def _timings(bench: Bench, home: Path) -> tuple[dict[str, Timing], float]:
    """Each page's times, and Stoa's megabytes after them all."""
    with bench.stoa(home) as stoa, servers.dashboard(home) as dashboard:
        SIDEBAR.ours(stoa)
        found = {"Open a conversation for the first time": _first_openings(stoa, dashboard)}
        found |= {page.name: _side_by_side(page, stoa, dashboard) for page in _pages(stoa)}
        with _news(home, stoa):
            found[ACTIVITY.name] = _side_by_side(ACTIVITY, stoa, dashboard)
        megabytes = stoa.megabytes()
    # The dashboard keeps nothing from one request to the next, so these are set beside its usual times.
    for page in (OPEN_LONG, OUTLINE, RARE_SEARCH, PATH_SEARCH):
        first = Samples([_after_a_start(bench, home, page) for _ in range(STARTS)])
        found[f"{page.name}, first after a start"] = Timing(first, found[page.name].theirs, page.growth)
    return found, megabytes


def measure(bench: Bench) -> None:
    made = [real_home.home_with(size, bench.kept) for size in SIZES]
    (small, small_memory), (large, large_memory) = (_timings(bench, home) for home in made)
    for size, home, found in zip(SIZES, made, (small, large), strict=True):
        megabytes = (home / "state.db").stat().st_size / servers.MEGABYTE
        report.table(f"A real home of {size:,} conversations in {megabytes:,.0f} MB", "Dashboard")
        for name, timing in found.items():
            if timing.theirs:
                report.faster(f"{name}, at {size:,}", timing.ours, timing.theirs)
    report.table("A real home at ten times the size", f"At {SIZES[0]}")
    for name, timing in large.items():
        report.within(name, timing.ours, small[name].ours, timing.growth)
    report.within("Memory after all these", large_memory, small_memory, LINEAR)
