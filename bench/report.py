"""Takes samples, and prints them as Markdown tables."""

import math
import statistics
from collections.abc import Callable
from dataclasses import dataclass

Timed = Callable[[], float]
missed: list[str] = []


@dataclass
class Samples:
    """In milliseconds."""

    values: list[float]

    @property
    def median(self) -> float:
        return statistics.median(self.values)

    def __str__(self) -> str:
        p95 = sorted(self.values)[math.ceil(len(self.values) * 0.95) - 1]
        return f"{figure(self.median)} / {figure(p95)} ms"


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 1 else f"{value:.2f}"


def sample(timed: Timed, runs: int) -> Samples:
    for _ in range(max(1, runs // 10)):
        timed()
    return Samples([timed() for _ in range(runs)])


def sample_briefly(timed: Timed) -> Samples:
    """Up to 200 runs, or as many as fit in a second, but at least five."""
    timed()
    values: list[float] = []
    while len(values) < 5 or len(values) < 200 and sum(values) < 1000:
        values.append(timed())
    return Samples(values)


def table(title: str, baseline: str = "Baseline") -> None:
    print(f"\n### {title}\n\n| Work | Stoa | {baseline} | Ratio | Target |\n|---|--:|--:|--:|---|", flush=True)


def row(work: str, ours: object, theirs: object = "", ratio: str = "", *, target: str = "", met: bool = True) -> None:
    missed.extend([] if met else [work])
    verdict = target and f"{target}: {'met' if met else 'MISSED'}"
    print(f"| {work} | {ours} | {theirs} | {ratio} | {verdict} |", flush=True)


def faster(work: str, ours: Samples, theirs: Samples, times: float = 1) -> None:
    ratio = theirs.median / ours.median
    target = "Ahead" if times == 1 else f"{times}x faster"
    row(work, ours, theirs, f"{figure(ratio)}x faster", target=target, met=ratio >= times)


def within(work: str, ours: Samples | float, base: Samples | float, times: float) -> None:
    """A bare number is megabytes."""
    (mine, shown), (other, base_shown) = (
        (side.median, str(side)) if isinstance(side, Samples) else (side, f"{figure(side)} MB") for side in (ours, base)
    )
    row(work, shown, base_shown, f"{mine / other:.2f}x", target=f"At most {times}x", met=mine <= other * times)


def same(what: str, ours: object, theirs: object) -> None:
    if not ours or ours != theirs:
        raise RuntimeError(f"the two sides differ on {what}: {ours!r} and {theirs!r}")
