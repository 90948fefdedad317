"""The inbox of staged writes, in a home with many skills beside one with a tenth as many."""

import json
from pathlib import Path
from time import time

from . import report
from .report import Samples, sample
from .servers import Bench

CHANGES = 5
# How many skills a home has, and how many staged writes to them.
SIZES = ((200, 3), (2_000, 30))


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

            return {"Inbox after a change": sample(change_and_read, CHANGES), "Inbox": sample(read, 50)}


def measure(bench: Bench) -> None:
    small, large = (_inbox(bench, *size) for size in SIZES)
    sizes = " against ".join(f"{skills:,} skills and {writes} writes" for skills, writes in reversed(SIZES))
    report.table("Staged writes", "With a tenth")
    for name in small:
        report.within(f"{name}, at {sizes}", large[name], small[name], 10)
