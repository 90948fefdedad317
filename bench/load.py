"""Many tabs and turns at once, for a long time. Each tab checks every event that it gets."""

import asyncio
import re
import statistics
import time
from dataclasses import dataclass, field

from . import report
from .report import Samples
from .servers import MEGABYTE, Bench, Server
from .tabs import Tab

PROFILES = ["p1", "p2", "p3", "p4", "p5"]
TURNS = 20
TABS = 200
WORDS = 200
PACE_MS = 50
MARKER = re.compile(r"marker-of-(p\d)")
# One that is slower than this has lost something.
TURN_SECONDS = 120


@dataclass
class Tally:
    events: int = 0
    replies: int = 0
    faults: list[str] = field(default_factory=list)
    sends: list[float] = field(default_factory=list)
    megabytes: list[float] = field(default_factory=list)


async def _read_reply(tab: Tab, expected: str, tally: Tally) -> None:
    streamed = ""
    while True:
        kind, content = await tab.next()
        tally.events += 1
        if set(MARKER.findall(tab.last_text)) - {tab.profile}:
            tally.faults.append(f"a tab of {tab.profile} was told {tab.last_text[:300]}")
        if kind == "delta":
            streamed += content["delta"]["text"]["text"]
        elif kind == "snapshot" and streamed and not content["running"]:
            break
    tally.replies += 1
    if [streamed.strip(), content["messages"][-1]["text"]] != [expected] * 2:
        tally.faults.append(f"a tab of {tab.profile} read {streamed!r}")


async def _converse(server: Server, tabs: list[Tab], until: float, tally: Tally) -> None:
    profile, conversation = tabs[0].profile, tabs[0].conversation
    while time.monotonic() < until:
        start, opening = time.perf_counter(), f"marker-of-{profile}-{len(tally.sends)}:"
        server.submit(profile, conversation, f"[[say {opening}]][[stream {WORDS} {PACE_MS}]]")
        tally.sends.append((time.perf_counter() - start) * 1000)
        expected = opening + " ".join(f"w{number + 1}" for number in range(WORDS))
        await asyncio.wait_for(asyncio.gather(*(_read_reply(tab, expected, tally) for tab in tabs)), TURN_SECONDS)


async def _run(server: Server, chats: list[tuple[str, str]], tab_count: int, seconds: float) -> Tally:
    groups = [[await Tab.open(server, *chat) for _ in range(tab_count // len(chats))] for chat in chats]
    tally, until = Tally(), time.monotonic() + seconds

    async def watch_memory() -> None:
        while time.monotonic() < until:
            tally.megabytes.append(server.megabytes())
            await asyncio.sleep(1)

    await asyncio.gather(watch_memory(), *(_converse(server, tabs, until, tally) for tabs in groups))
    await asyncio.gather(*(tab.socket.close() for tabs in groups for tab in tabs))
    return tally


def _proportional_megabytes(server: Server) -> float:
    processes = [server.process, *server.process.children(recursive=True)]
    return float(sum(process.memory_full_info().pss for process in processes) / MEGABYTE)


def measure(bench: Bench) -> None:
    report.table(
        f"{TABS} tabs and {TURNS} turns over {len(PROFILES)} profiles, for {bench.minutes:g} minutes", "Beside"
    )
    with bench.scripted_home(PROFILES) as home, bench.stoa(home) as server:
        chats = [(profile, server.submit(profile, None, "hello")) for profile in PROFILES * (TURNS // len(PROFILES))]
        few = asyncio.run(_run(server, chats, TABS // 10, bench.minutes * 6))
        many = asyncio.run(_run(server, chats, TABS, bench.minutes * 60))
        own, children = server.megabytes(), server.megabytes_of_children()
        shared_once = _proportional_megabytes(server)

    faults = few.faults + many.faults
    checked = f"{many.events:,} events, {many.replies:,} replies"
    report.row("Lost, reordered or crossed", len(faults), checked, target="None", met=not faults)
    peak, fifth = max(many.megabytes), max(1, len(many.megabytes) // 5)
    report.row("Server memory at its peak", f"{peak:.1f} MB", target="Under 100 MB", met=peak < 100)
    # By the middle, each conversation has filled the page that a snapshot holds.
    middle, last = (
        statistics.median(part) for part in (many.megabytes[2 * fifth : 3 * fifth], many.megabytes[-fifth:])
    )
    report.within("Server memory in the last fifth against the middle one", last, middle, 1.1)
    report.within(f"Server memory against {TABS // 10} tabs", peak, max(few.megabytes), 10)
    report.within(f"A send against {TABS // 10} tabs", Samples(many.sends), Samples(few.sends), 10)
    report.row(f"The workers and their children, {len(children)} processes", f"{sum(children):,.0f} MB")
    total = own + sum(children)
    report.row("All together", f"{total:,.0f} MB", target="At most 1,000 MB", met=total <= 1000)
    report.row("The same, with each page that they share counted once", f"{shared_once:,.0f} MB")
    for fault in faults[:5]:
        print(fault)
