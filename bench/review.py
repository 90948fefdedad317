"""What snapshots add to a turn, in a repository of 5,000 files beside an empty one."""

import asyncio
import json
import random
import subprocess
import tempfile
from pathlib import Path
from time import perf_counter

from . import report
from .report import Samples
from .servers import Bench, Server
from .tabs import Tab

FILES = 5_000
FILE_BYTES = 8_000
TURNS = 30
WARMING_TURNS = 3
# For Hermes to finish what it does after a turn, which would otherwise be timed with the next.
REST_SECONDS = 0.3


def _repository(folder: Path, files: int) -> Path:
    chance = random.Random(1)
    folder.mkdir()
    for number in range(files):
        path = folder / f"part{number // 25}" / f"file{number}.txt"
        path.parent.mkdir(exist_ok=True)
        path.write_text(chance.randbytes(FILE_BYTES // 2).hex())
    subprocess.run(["git", "init", "--quiet"], cwd=folder, check=True)
    subprocess.run(["git", "add", "."], cwd=folder, check=True)
    return folder


async def _tab_in(server: Server, directory: Path) -> Tab:
    conversation = server.call("create_conversation", profile="default", cwd=str(directory))["conversation"]
    server.submit("default", conversation, "hello")
    server.when_idle("default", conversation)
    return await Tab.open(server, "default", conversation)


async def _turn(server: Server, tab: Tab, number: int) -> tuple[float, float]:
    """The time to the first token and to the end, of a turn that speaks and then writes a file."""
    call = json.dumps({"path": f"made{number}.txt", "content": "Made.\n"})
    await asyncio.sleep(REST_SECONDS)
    start = perf_counter()
    server.submit(tab.profile, tab.conversation, f"[[say Writing.]][[tool write_file {call}]]")
    await tab.until_text()
    first = perf_counter()
    await tab.until_idle()
    end = perf_counter()
    card = server.when_idle(tab.profile, tab.conversation)["messages"][-1]["changes"]
    report.same("the changed files", [file["path"] for file in card["files"]], [f"made{number}.txt"])
    return (first - start) * 1000, (end - start) * 1000


async def _compare(server: Server, directories: list[Path]) -> None:
    tabs = [await _tab_in(server, directory) for directory in directories]
    times: list[list[tuple[float, float]]] = [[] for _ in tabs]
    for number in range(WARMING_TURNS + TURNS):
        # The empty one goes first, and so pays for loading Hermes' file tools.
        for tab, own in zip(tabs, times, strict=True):
            own.append(await _turn(server, tab, number))
    for tab in tabs:
        await tab.socket.close()
    empty_first, large_first = (Samples([first for first, _ in own[WARMING_TURNS:]]) for own in times)
    empty_whole, large_whole = (Samples([whole for _, whole in own[WARMING_TURNS:]]) for own in times)
    report.within("Send to first token", large_first, empty_first, 1.05)
    report.row("The whole turn, with both snapshots", large_whole, empty_whole)
    report.row("The first such turn, which copies every file, timed once", f"{report.figure(times[1][0][1])} ms")


def measure(bench: Bench) -> None:
    report.table(f"A turn that writes a file, among {FILES:,}", "In an empty repository")
    with tempfile.TemporaryDirectory() as folder, bench.scripted_home() as home, bench.stoa(home) as server:
        directories = [_repository(Path(folder, "empty"), 0), _repository(Path(folder, "large"), FILES)]
        asyncio.run(_compare(server, directories))
