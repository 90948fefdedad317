"""The chat page on a slow processor: from a click to a conversation's text, and from a key to its letter."""

import contextlib
import json
import random
import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hermes_state import SessionDB
from playwright.sync_api import Browser, Page

from . import report
from .homes import FREQUENCIES, VOCABULARY
from .report import Samples

SLOWDOWN = 4
MESSAGES = 2000
CONVERSATIONS = 100
CLICKS = 20
CLICK_MILLISECONDS = 100
FRAME_MILLISECONDS = 1000 / 60
# It fills more than one line, so that the composer grows.
TYPED = (
    "Please look at the failing test again, and tell me why the second run of it takes so much longer than the first"
)
CODE = (
    "def total(prices: list[float]) -> float:\n    # Leaves out refunds.\n    return sum(p for p in prices if p > 0)\n"
)


def _messages(name: str, count: int) -> Iterator[tuple[str, str]]:
    """Short questions, and replies that take turns at having a list, code, a table or only paragraphs."""
    chance = random.Random(name)

    def words(count: int) -> str:
        return " ".join(chance.choices(VOCABULARY, cum_weights=FREQUENCIES, k=count))

    def paragraph() -> str:
        return f"{words(14)} **{words(2)}** {words(12)} `{words(1)}` {words(12)}."

    for turn in range(count // 2):
        middle = [
            f"## {words(3)}\n\n" + "".join(f"- **{words(1)}**: {words(9)}\n" for _ in range(4)),
            f"```python\n# {words(4)}\n{CODE * 4}```",
            "| Name | Size | Note |\n|---|--:|---|\n"
            + "".join(f"| {words(1)} | {n} | {words(4)} |\n" for n in range(4)),
            paragraph(),
        ][turn % 4]
        yield "user", f"{words(18)}?"
        yield "assistant", f"{paragraph()}\n\n{middle}\n\n{_last_line(name, turn)}"


def _last_line(name: str, turn: int = MESSAGES // 2 - 1) -> str:
    return f"That was answer {turn} in {name}."


def store_conversations(home: Path) -> None:
    """The newest are long: one to begin on, and one for each click."""
    SessionDB(home / "state.db").close()
    with contextlib.closing(sqlite3.connect(home / "state.db")) as database, database:
        for number in reversed(range(CONVERSATIONS)):
            name, at = f"chat{number}", time.time() - number * 600
            size = MESSAGES if number <= CLICKS else 2
            database.execute(
                "INSERT INTO sessions (id, source, started_at, title, message_count) VALUES (?, 'cli', ?, ?, ?)",
                (name, at, f"Conversation {number}", size),
            )
            database.execute(
                "INSERT INTO messages (session_id, role, content, timestamp) "
                "SELECT ?, json_extract(value, '$[0]'), json_extract(value, '$[1]'), ? FROM json_each(?)",
                (name, at, json.dumps(list(_messages(name, size)))),
            )


@contextlib.contextmanager
def _slowed(page: Page) -> Iterator[None]:
    session = page.context.new_cdp_session(page)
    session.send("Emulation.setCPUThrottlingRate", {"rate": SLOWDOWN})
    yield
    session.send("Emulation.setCPUThrottlingRate", {"rate": 1})
    session.detach()


def _list_all(page: Page) -> None:
    while page.locator(".conversations .row").count() < CONVERSATIONS:
        page.locator(".conversations .row").last.scroll_into_view_if_needed()
        page.wait_for_timeout(200)


def _click(page: Page, name: str) -> float:
    """From the press to the frame that shows the last line. The pointer does not rest, nor the button stay down."""
    link = page.locator(f".conversations a[href$='/{name}']")
    link.scroll_into_view_if_needed()
    box = link.bounding_box()
    assert box
    page.mouse.move(0, 0)
    page.evaluate("text => watchFor(text)", _last_line(name))
    page.wait_for_timeout(2000)
    page.mouse.click(box["x"] + box["width"] / 4, box["y"] + box["height"] / 2)
    return float(page.evaluate("observed.shown"))


def _work_for_each_key(events: list[dict[str, Any]]) -> list[float]:
    """The main thread's tasks from each key on, up to the one that commits the first frame after its input."""

    def starts(name: str, kind: str | None = None) -> list[float]:
        named = (event for event in events if event["name"] == name)
        return sorted(event["ts"] for event in named if not kind or event["args"]["data"]["type"] == kind)

    thread = next((event["pid"], event["tid"]) for event in events if event["name"] == "EventDispatch")
    events = [event for event in events if (event["pid"], event["tid"]) == thread]
    tasks = [(event["ts"], event.get("dur", 0)) for event in events if event["name"] == "RunTask"]
    commits = starts("Commit")
    work = []
    for pressed, entered in zip(starts("EventDispatch", "keydown"), starts("EventDispatch", "input"), strict=True):
        drawn = next(commit for commit in commits if commit > entered)
        work.append(sum(length for start, length in tasks if start + length >= pressed and start <= drawn) / 1000)
    return work


def _type(browser: Browser, page: Page) -> Samples:
    """The pointer rests in the middle of the page, so the browser looks for what is under it after each layout."""
    composer = page.locator("textarea")
    composer.fill("")
    page.mouse.move(700, 400)
    page.wait_for_timeout(1000)
    with _slowed(page):
        browser.start_tracing(page=page, categories=["devtools.timeline", "disabled-by-default-devtools.timeline"])
        for letter in TYPED:
            page.keyboard.press(letter)
            page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done, 100)))")
        trace = json.loads(browser.stop_tracing())
    work = _work_for_each_key(trace["traceEvents"])
    report.same("what was typed", (composer.input_value(), len(work)), (TYPED, len(TYPED)))
    return Samples(work)


def _load_all(page: Page) -> None:
    """Scrolls back to the first message, and returns to the end."""
    count = "document.querySelectorAll('[role=log] article').length"
    while (shown := page.evaluate(count)) < MESSAGES:
        page.evaluate("document.querySelector('.scroller').scrollTo(0, 0)")
        page.wait_for_function(f"() => {count} > {shown}")
    page.click(".to-end button")


def _at_most(work: str, samples: Samples, milliseconds: float, baseline: Samples | str = "") -> None:
    report.row(work, samples, baseline, target=f"At most {milliseconds:.3g} ms", met=samples.median <= milliseconds)


def _typing(work: str, browser: Browser, page: Page) -> None:
    with contextlib.closing(browser.new_page()) as bare:
        bare.set_content("<textarea></textarea>")
        baseline = _type(browser, bare)
    _at_most(work, _type(browser, page), FRAME_MILLISECONDS, baseline)


def measure(browser: Browser, page: Page) -> None:
    """The page is open on the newest of `store_conversations`."""
    report.table(f"The page, with the processor slowed {SLOWDOWN} times", "A bare text area")
    _list_all(page)
    with _slowed(page):
        clicks = Samples([_click(page, f"chat{number}") for number in range(1, CLICKS + 1)])
    _at_most(f"From a click to the text of a conversation of {MESSAGES:,} messages", clicks, CLICK_MILLISECONDS)
    _typing("From a key to its letter, with its last page loaded", browser, page)
    _load_all(page)
    _typing(f"The same with all {MESSAGES:,} messages loaded", browser, page)
