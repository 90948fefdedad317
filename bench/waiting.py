"""Where people wait for the agent, on Hermes 0.22: an idle profile's first message, and a new conversation's."""

import time
import uuid

from . import report
from .report import Samples
from .servers import Bench, Server

STARTS = 5
TYPING_SECONDS = 5
# For Hermes to finish what it does after a turn, which would otherwise be timed with the next.
REST_SECONDS = 1
POLL_SECONDS = 0.003


def _first_text(server: Server, conversation: str | None) -> tuple[float, str]:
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


def _after_typing(server: Server) -> tuple[float, str]:
    """Starts the worker as a composer does, and sends a message some seconds later."""
    start = time.monotonic()
    server.call("warm", profile="default")
    time.sleep(max(0, start + TYPING_SECONDS - time.monotonic()))
    return _first_text(server, None)


def measure(bench: Bench) -> None:
    report.table("Waiting for the agent, on Hermes 0.22", "A later turn")
    idle, new, later = [], [], []
    with bench.scripted_home() as home:
        # The first start in a home also fills Hermes' caches.
        with bench.stoa(home) as server:
            _first_text(server, None)
        for _ in range(STARTS):
            with bench.stoa(home) as server:
                first, conversation = _after_typing(server)
                idle.append(first)
                later += [_first_text(server, conversation)[0] for _ in range(2)]
                new += [_first_text(server, None)[0] for _ in range(2)]
    report.within("An idle profile's first message, after five seconds", Samples(idle), Samples(later), 1.5)
    report.within("A new conversation's first message", Samples(new), Samples(later), 1.2)
