"""A worker's size after much use and a minute's rest, and the next message's time."""

import time

import psutil

from . import report
from .bare import bare_worker
from .report import Samples
from .servers import MEGABYTE, Bench, Server
from .waiting import first_text

CONVERSATIONS = 40
TURNS = 200
IDLE_SECONDS = 60
TIMED = 3
# What each turn is given. Long ones stay in the worker, with their conversation's history.
MESSAGES = {"short turns": "hello", "turns of 40 kB": "[[say Noted.]] " + "word " * 8_000}


def _megabytes(server: Server) -> float:
    return sum(server.megabytes_of_children())


def _use_and_rest(bench: Bench, name: str, text: str) -> None:
    def turn(conversation: str | None) -> str:
        conversation = server.submit("default", conversation, text)
        server.when_idle("default", conversation)
        return conversation

    def next_messages(conversations: list[str]) -> Samples:
        return Samples([first_text(server, conversation)[0] for conversation in conversations])

    with bench.scripted_home() as home, bench.stoa(home) as server:
        first_text(server, None)
        small = _megabytes(server)
        conversations = [turn(None) for _ in range(CONVERSATIONS)]
        for number in range(TURNS):
            turn(conversations[number % CONVERSATIONS])
        # A new worker opens the latest conversations ahead, and no others.
        latest = conversations[-TIMED:]
        before = {"an older conversation": next_messages(conversations[:TIMED]), "the latest": next_messages(latest)}
        used, processes = _megabytes(server), server.process.children()
        time.sleep(IDLE_SECONDS)
        rested, is_same = _megabytes(server), server.process.children() == processes
        after = {"the latest": next_messages(latest)}
        after["an older conversation"] = next_messages(conversations[TIMED : 2 * TIMED])
    report.row(f"After {name}", f"{used:.0f} MB", f"{small:.0f} MB", f"{used / small:.2f}x")
    report.within(f"A minute later, {'kept' if is_same else 'replaced'}", rested, small, 1.5)
    # The two are a minute apart, and such medians differ by a tenth by themselves.
    for where, times in after.items():
        report.within(f"The next message in {where}, against one before that minute", times, before[where], 1.2)


def measure(bench: Bench) -> None:
    report.table(f"A worker after {CONVERSATIONS} conversations and {TURNS} more turns", "After one turn")
    for name, text in MESSAGES.items():
        _use_and_rest(bench, name, text)
    with bench.scripted_home() as home, bare_worker(home) as worker:
        worker.turn("hello")
        time.sleep(1)
        report.row("A bare worker", "", f"{psutil.Process(worker.pid).memory_info().rss / MEGABYTE:.0f} MB")
