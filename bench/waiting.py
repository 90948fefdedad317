"""Where people wait for the agent: an idle profile's first message, and a new conversation's."""

import time
import uuid
from collections import defaultdict
from pathlib import Path

from . import report
from .bare import bare_worker
from .report import Samples
from .servers import Bench, Server

STARTS = 5
TYPING_SECONDS = 5
# For Hermes to finish what it does after a turn, which would otherwise be timed with the next.
REST_SECONDS = 1
POLL_SECONDS = 0.002

# The milliseconds that were taken, by the kind of message.
Times = dict[str, list[float]]


def first_text(server: Server, conversation: str | None) -> tuple[float, str]:
    """The time from a send to its reply's first text, and the conversation. A new one has no tab yet, so it polls."""
    word = uuid.uuid4().hex
    start = time.perf_counter()
    conversation = server.submit("default", conversation, f"[[say {word}]]")
    while True:
        messages = server.call("read_conversation", profile="default", id=conversation)["messages"]
        if messages and messages[-1]["role"] == "assistant" and word in messages[-1]["text"]:
            break
        time.sleep(POLL_SECONDS)
    elapsed = (time.perf_counter() - start) * 1000
    server.when_idle("default", conversation)
    time.sleep(REST_SECONDS)
    return elapsed, conversation


def _after_typing(server: Server, conversation: str | None) -> tuple[float, str]:
    """Asks for what a browser does as a chat opens, and sends a message some seconds later."""
    server.milliseconds(f"/p/default/c/{conversation}" if conversation else "/p/default")
    start = time.monotonic()
    server.call("warm", profile="default", conversation=conversation, typing=conversation is not None)
    time.sleep(max(0, start + TYPING_SECONDS - time.monotonic()))
    return first_text(server, conversation)


def _in_stoa(bench: Bench, home: Path, times: Times) -> None:
    same_data = f"--data-dir={home.with_name('data')}"
    with bench.stoa(home, same_data) as server:
        first, conversation = _after_typing(server, None)
        times["idle"].append(first)
        for _ in range(2):
            times["later"].append(first_text(server, conversation)[0])
            times["new"].append(first_text(server, None)[0])
    with bench.stoa(home, same_data) as server:
        times["stored"].append(_after_typing(server, conversation)[0])
    # To a Stoa with new data, the conversation is another program's, which it does not open ahead.
    with bench.stoa(home) as server:
        times["foreign"].append(_after_typing(server, conversation)[0])


def _in_bare_worker(home: Path, times: Times) -> None:
    """As in Hermes' own interfaces, the session is made, and its agent built, before the message is typed."""
    start = time.monotonic()
    with bare_worker(home) as worker:
        time.sleep(max(0, start + TYPING_SECONDS - time.monotonic()))
        for kind in ("idle", "later", "new", "later"):
            if kind == "new":
                worker.new_session()
                time.sleep(REST_SECONDS)
            times[kind].append(worker.turn("hello")[0])
            time.sleep(REST_SECONDS)


def measure(bench: Bench) -> None:
    ours: Times = defaultdict(list)
    bare: Times = defaultdict(list)
    with bench.scripted_home() as home:
        # The first start in a home also fills Hermes' caches.
        with bench.stoa(home) as server:
            first_text(server, None)
        for _ in range(STARTS):
            _in_stoa(bench, home, ours)
            _in_bare_worker(home, bare)
    later = Samples(ours["later"])
    report.table("Waiting for the agent", "A later turn")
    report.within("An idle profile's first message, after five seconds", Samples(ours["idle"]), later, 1.5)
    report.within("The same, typed in a stored conversation", Samples(ours["stored"]), later, 1.5)
    report.within("The same, in one that Stoa has never used", Samples(ours["foreign"]), later, 1.5)
    report.within("A new conversation's first message", Samples(ours["new"]), later, 1.2)
    report.table("The same beside a bare worker", "Bare worker")
    for kind, work in {"idle": "An idle profile", "new": "A new conversation", "later": "A later turn"}.items():
        mine, theirs = Samples(ours[kind]), Samples(bare[kind])
        report.row(work, mine, theirs, f"{mine.median / theirs.median:.2f}x")
