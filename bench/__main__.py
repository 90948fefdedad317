"""Prints a table for each part, and exits with 1 if a target is missed."""

import argparse
import sys
import time
from pathlib import Path

from . import inbox, load, page, reading, real, report, review, settings, transfers, turns, waiting, workers
from .servers import Bench

PARTS = {
    "reading": reading.measure,
    "real": real.measure,
    "inbox": inbox.measure,
    "settings": settings.measure,
    "turns": turns.measure,
    "waiting": waiting.measure,
    "workers": workers.measure,
    "review": review.measure,
    "page": page.measure,
    "load": load.measure,
    "transfers": transfers.measure,
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("target", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--minutes", type=float, default=10, help="how long the load lasts")
    given = parser.parse_args()
    if unknown := set(given.parts) - set(PARTS):
        parser.error(f"there is no part named {unknown.pop()}")
    for part in given.parts or PARTS:
        start = time.monotonic()
        PARTS[part](Bench(given.target / "release/stoa", given.target / "bench", given.minutes))
        print(f"\nThe part {part} took {time.monotonic() - start:.0f} s.", flush=True)
    print(f"\nMissed: {'; '.join(report.missed)}" if report.missed else "\nEvery target is met.")
    return 1 if report.missed else 0


sys.exit(main())
