"""A turn through Stoa, beside the same turn in a bare Hermes worker that is driven directly."""

import asyncio
import contextlib
import itertools
import json
import sqlite3
from pathlib import Path
from time import clock_gettime, perf_counter

from hermes_state import SessionDB

from . import homes, report
from .bare import BareWorker, bare_worker
from .report import Samples
from .servers import Bench, Server
from .tabs import Tab

TURNS = 60
WARMING_TURNS = 5
# For Hermes to finish what it does after a turn, which would otherwise be timed with the next.
REST_SECONDS = 0.3
# Each clause has words of its own, since Hermes discards a reply that repeats itself.
CLAUSE = "{} {} with **{}** and `{}` in {}, "
PARAGRAPH = CLAUSE * 8 + "and a full stop.\n\n"
LONG_REPLIES = 3
TOOL_OUTPUTS = 12
QUEUED = 10
TIMED_TOKENS = 200
# Longer than a frame, so that each token is an event of its own.
TOKEN_MILLISECONDS = 25
# The head of each kind of block, and its lines.
BLOCKS = {
    "table": ("| Number | Words |\n|---|---|\n", "| {} | with **weight** and `code` |\n"),
    "list": ("", "- Item {} with **weight** and `code`\n"),
}


async def _turn(server: Server, tab: Tab, text: str) -> tuple[float, float, str]:
    """The time to the first token, the time to the end, and the reply."""
    start = perf_counter()
    server.submit(tab.profile, tab.conversation, text)
    await tab.until_text()
    first = perf_counter()
    await tab.until_idle()
    end, reply = perf_counter(), server.when_idle(tab.profile, tab.conversation)["messages"][-1]["text"]
    return (first - start) * 1000, (end - start) * 1000, reply


async def _new_tab(server: Server) -> Tab:
    return await Tab.open(server, "default", server.submit("default", None, "hello"))


async def _first_token(server: Server, bare: BareWorker) -> None:
    tab, ours, theirs = await _new_tab(server), [], []
    bare.turn("hello")
    for number in range(WARMING_TURNS + TURNS):
        await asyncio.sleep(REST_SECONDS)
        our_time, _, our_reply = await _turn(server, tab, f"turn {number}")
        await asyncio.sleep(REST_SECONDS)
        their_time, their_reply = bare.turn(f"turn {number}")
        report.same("a reply", our_reply, their_reply)
        ours.append(our_time)
        theirs.append(their_time)
    await tab.socket.close()
    mine, limit = Samples(ours[WARMING_TURNS:]), Samples(theirs[WARMING_TURNS:])
    met = mine.median <= max(limit.median * 1.05, limit.median + 5)
    report.row(
        "Send to first token", mine, limit, f"{mine.median / limit.median:.2f}x", target="1.05x, or 5 ms more", met=met
    )


def _paragraphs(characters: int) -> str:
    words, text = iter(homes.VOCABULARY), ""
    while len(text) < characters:
        text += PARAGRAPH.format(*itertools.islice(words, PARAGRAPH.count("{}")))
    return text[:characters]


async def _long_replies(server: Server, characters: int) -> tuple[Samples, float]:
    text, times = _paragraphs(characters), []
    for _ in range(LONG_REPLIES):
        tab = await _new_tab(server)
        _, elapsed, reply = await _turn(server, tab, f"[[pace 1]][[say {json.dumps(text)}]]")
        report.same("a long reply", reply, text.strip())
        times.append(elapsed)
        await tab.socket.close()
    return Samples(times), server.megabytes()


def _store_outputs(home: Path, name: str, size: int) -> None:
    """A conversation in which each turn runs a command that prints about `size` bytes."""
    output = json.dumps({"output": "a line of a build's log\n" * (size // 24), "exit_code": 0})
    rows: list[tuple[str, str, str | None, str | None]] = []
    for number in range(TOOL_OUTPUTS):
        call = {"id": f"c{number}", "function": {"name": "terminal", "arguments": '{"command": "make"}'}}
        rows += [
            ("user", f"turn {number}", None, None),
            ("assistant", "", json.dumps([call]), None),
            ("tool", output, None, f"c{number}"),
            ("assistant", "Done.", None, None),
        ]
    SessionDB(home / "state.db").close()
    with contextlib.closing(sqlite3.connect(home / "state.db")) as database, database:
        database.execute("INSERT INTO sessions (id, source, started_at) VALUES (?, 'cli', 1)", (name,))
        database.executemany(
            "INSERT INTO messages (session_id, timestamp, role, content, tool_calls, tool_call_id) "
            "VALUES (?, ?, ?, ?, ?, ?)",
            [(name, number, *row) for number, row in enumerate(rows)],
        )


def _reading(server: Server, function: str, name: str) -> Samples:
    return report.sample(lambda: server.milliseconds(f"/api/{function}", {"profile": "default", "id": name}), 100)


def _long_outputs(bench: Bench) -> None:
    with bench.scripted_home() as home:
        _store_outputs(home, "large", 3_000_000)
        _store_outputs(home, "small", 300_000)
        with bench.stoa(home) as server:
            for work, function in {"Outline": "outline", "Open again": "read_conversation"}.items():
                large, small = (_reading(server, function, name) for name in ("large", "small"))
                report.within(f"{work}: twelve tool outputs of 3 MB against 0.3 MB", large, small, 1.5)
        with bench.stoa(home) as server:
            server.call("list_conversations", profile="default")
            large, small = (
                Samples([server.milliseconds("/api/read_conversation", {"profile": "default", "id": name})])
                for name in ("large", "small")
            )
            report.row("Open them for the first time", large, small, f"{large.median / small.median:.2f}x")


def _processor_milliseconds(server: Server) -> float:
    """The time that all of Stoa's threads have run. The clock's number is that of `clock_getcpuclockid` on Linux."""
    return clock_gettime(~server.process.pid << 3 | 2) * 1000


async def _token_costs(server: Server, tab: Tab) -> Samples:
    """Stoa's processor time for each of the next tokens."""
    times = []
    for _ in range(WARMING_TURNS + TIMED_TOKENS):
        await tab.until_text()
        times.append(_processor_milliseconds(server))
    await tab.socket.close()
    return Samples([after - before for before, after in itertools.pairwise(times[WARMING_TURNS:])])


async def _behind_a_queue(server: Server, size: int) -> tuple[Samples, float]:
    """A token's cost, and the megabytes in use, while messages of this size wait."""
    conversation = server.submit("default", None, f"[[stream 100000 {TOKEN_MILLISECONDS}]]")
    for number in range(QUEUED):
        server.submit("default", conversation, f"{number} ".ljust(size, "x"))
    seq = server.call("read_conversation", profile="default", id=conversation)["seq"]
    tab = await Tab.after(server, "default", conversation, seq)
    return await _token_costs(server, tab), server.megabytes()


def _long_queue(bench: Bench) -> None:
    results = []
    for size in (4_000_000, 40):
        with bench.scripted_home() as home, bench.stoa(home) as server:
            results.append(asyncio.run(_behind_a_queue(server, size)))
    (large_cost, large_memory), (small_cost, small_memory) = results
    report.within("A token behind ten queued messages of 4 MB against 40 bytes", large_cost, small_cost, 1.5)
    report.row(
        "Memory meanwhile",
        f"{report.figure(large_memory)} MB",
        f"{report.figure(small_memory)} MB",
        target="At most 100 MB more",
        met=large_memory <= small_memory + 100,
    )


async def _in_a_block(server: Server, kind: str, lines: int) -> Samples:
    """A token's cost once a block has this many lines."""
    head, line = BLOCKS[kind]
    start = head + "".join(map(line.format, range(lines)))
    rest = "".join(map(line.format, range(lines, lines + TIMED_TOKENS)))
    tab = await _new_tab(server)
    script = f"[[say {json.dumps(start)}]][[pace {TOKEN_MILLISECONDS}]][[say {json.dumps(rest)}]]"
    server.submit(tab.profile, tab.conversation, script)
    costs = await _token_costs(server, tab)
    server.call("stop", profile=tab.profile, id=tab.conversation)
    server.when_idle(tab.profile, tab.conversation)
    return costs


def _long_blocks(bench: Bench) -> None:
    with bench.scripted_home() as home, bench.stoa(home) as server:
        for kind in BLOCKS:
            long, short = (asyncio.run(_in_a_block(server, kind, lines)) for lines in (600, 60))
            report.within(f"A token in a {kind} of 600 lines against 60", long, short, 1.5)


def measure(bench: Bench) -> None:
    report.table("A turn", "Bare worker, or a shorter reply")
    with bench.scripted_home(["bare"]) as home, bench.stoa(home) as server:
        with bare_worker(home / "profiles/bare") as bare:
            asyncio.run(_first_token(server, bare))
        short, long = (asyncio.run(_long_replies(server, characters)) for characters in (5_000, 50_000))
    report.within("A reply of 50,000 characters against 5,000", long[0], short[0], 10)
    report.within("Memory after it", long[1], short[1], 10)
    report.table("Large things that show little", "A small one")
    _long_outputs(bench)
    _long_queue(bench)
    _long_blocks(bench)
