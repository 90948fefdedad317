"""The chat page in Chromium: what it fetches, how much it shifts, and what a token costs."""

import contextlib
import json
import os
from pathlib import Path

from hermes_state import SessionDB
from playwright.sync_api import Browser, Page, sync_playwright

from . import interaction, report
from .homes import VOCABULARY
from .report import Samples
from .servers import TOKEN, Bench, Server

MESSAGES = 2000
CHARACTERS = 50_000
TOKENS_A_SECOND = 200
# Hermes discards a reply that repeats itself, so each has other words all along.
WORDS = VOCABULARY[:8000]
SENTENCES = [f"Some {word} with **weight** and `code` in them, and more. " for word in WORDS]
REPLIES = {
    "paragraphs": "\n\n".join("".join(SENTENCES[at : at + 6]) for at in range(0, 1200, 6)),
    "one block of code": "```python\n"
    + "".join(f"total = total + {word} * count  # one more line\n" for word in WORDS),
    "one paragraph": " ".join(WORDS),
}
OBSERVERS = Path(__file__).with_name("observers.js")
LANGUAGES = sorted(file.stem for file in Path(__file__).parents[1].glob("locales/*.po"))
READY = ".shell[data-connected=true]"


def _store_conversation(home: Path, name: str, messages: int) -> None:
    with contextlib.closing(SessionDB(home / "state.db")) as database:
        database.create_session(name, source="cli")
        for number in range(messages):
            database.append_message(
                name, ("user", "assistant")[number % 2], f"Message {number}, in **brief** and in `code`."
            )


def _address(server: Server, conversation: str) -> str:
    return f"http://127.0.0.1:{server.port}/login?token={TOKEN}&next=/p/default/c/{conversation}"


def _open(browser: Browser, address: str, width: int = 1280, locale: str = "en") -> Page:
    page = browser.new_page(viewport={"width": width, "height": 800}, locale=locale)
    page.add_init_script(path=OBSERVERS)
    page.goto(address)
    page.wait_for_selector(READY)
    return page


def _kilobytes_in(language: str, browser: Browser, address: str) -> float:
    with contextlib.closing(_open(browser, address, locale=language)) as page:
        report.same("the page's language", page.get_attribute("html", "lang"), language)
        return float(page.evaluate("bytesFetched()")) / 1000


def _loading(browser: Browser, address: str) -> None:
    for name, width in {"desktop": 1280, "phone": 390}.items():
        with contextlib.closing(_open(browser, address, width)) as page:
            kilobytes = page.evaluate("bytesFetched()") / 1000
            page.wait_for_timeout(1000)
            shift = page.evaluate("observed.shift")
            report.row(f"Layout shift while loading, {name}", f"{shift:.3f}", target="Under 0.02", met=shift < 0.02)
    report.row("Over the wire until interactive", f"{kilobytes:.0f} kB", target="At most 500 kB", met=kilobytes <= 500)
    kilobytes, language = max((_kilobytes_in(language, browser, address), language) for language in LANGUAGES)
    shown = f"{kilobytes:.0f} kB, in {language}"
    report.row("The same in the largest translation", shown, target="At most 500 kB", met=kilobytes <= 500)
    with contextlib.closing(browser.new_page(java_script_enabled=False)) as page:
        page.goto(address)
        shown = page.get_by_role("log").get_by_text(f"Message {MESSAGES - 1},").is_visible()
        report.row("Readable with no WebAssembly", "Yes" if shown else "No", target="Yes", met=shown)


def _streaming(page: Page, server: Server, conversation: str, name: str) -> None:
    text = REPLIES[name][:CHARACTERS]
    server.submit("default", conversation, "hello")
    server.when_idle("default", conversation)
    page.wait_for_timeout(1000)
    page.evaluate("forget()")
    server.submit("default", conversation, f"[[pace {1000 // TOKENS_A_SECOND}]][[say {json.dumps(text)}]]")
    page.wait_for_selector("[role=log][aria-busy=true]")
    page.wait_for_selector("[role=log][aria-busy=false]", timeout=300_000)
    report.same("a long reply", server.when_idle("default", conversation)["messages"][-1]["text"], text.strip())
    observed = page.evaluate("observed")
    tokens, longest = observed["tokens"], max(observed["tasks"], default=0)
    rate = text.count(" ") * 1000 / (tokens[-1]["at"] - tokens[0]["at"])
    shown = f"{len(observed['tasks'])}, up to {longest:.0f} ms" if longest else "0"
    report.row(f"Tasks over 50 ms: {name}, {rate:.0f} tokens a second", shown, target="None", met=not longest)
    # An update holds a frame's tokens. The browser's clock is too coarse for one, so a sample is the mean of fifty.
    means = [sum(token["cost"] for token in tokens[at : at + 50]) / 50 for at in range(0, len(tokens) - 50, 50)]
    report.within(f"Last tokens against first: {name}", Samples(means[-10:]), Samples(means[:10]), 2)


def measure(bench: Bench) -> None:
    report.table(f"The page, on a conversation of {MESSAGES:,} messages", "First tokens")
    with bench.scripted_home() as home, sync_playwright() as playwright:
        for number in range(len(REPLIES)):
            _store_conversation(home, f"long{number}", MESSAGES)
        for number in range(100):
            _store_conversation(home, f"short{number}", 2)
        browser = playwright.chromium.launch(executable_path=os.environ.get("STOA_CHROMIUM"))
        with bench.stoa(home) as server:
            # The agent shares this machine's cores, and a task would count the time that it waits for one.
            for thread in server.process.threads():
                os.setpriority(os.PRIO_PROCESS, thread.id, 19)
            _loading(browser, _address(server, "long0"))
            for number, name in enumerate(REPLIES):
                with contextlib.closing(_open(browser, _address(server, f"long{number}"))) as page:
                    _streaming(page, server, f"long{number}", name)
        with bench.scripted_home() as home:
            interaction.store_conversations(home)
            with bench.stoa(home) as server, contextlib.closing(_open(browser, _address(server, "chat0"))) as page:
                interaction.measure(browser, page)
