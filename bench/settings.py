"""Reading a profile's settings, jobs, skills, the profiles and the gateway's state, beside Hermes' dashboard."""

import functools
import itertools
import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from . import report, servers
from .report import sample
from .servers import Bench, Server

SKILLS = 100
JOBS = 10
RUNS = 30
# How long Stoa keeps a profile's reader, and a little more.
IDLE_SECONDS = 62

_counter = itertools.count(100)


def _change_config(home: Path) -> None:
    config = json.loads((home / "config.yaml").read_text())
    config["approvals"]["timeout"] = next(_counter)
    (home / "config.yaml").write_text(json.dumps(config, indent=2))


def _change_job(home: Path) -> None:
    stored = json.loads((home / "cron/jobs.json").read_text())
    stored["jobs"][0]["name"] = f"Job {next(_counter)}"
    (home / "cron/jobs.json").write_text(json.dumps(stored))


def _write_skill(home: Path, number: int = 0) -> None:
    file = home / f"skills/category-{number % 10}/skill-{number}/SKILL.md"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f"---\nname: skill-{number}\ndescription: Takes {next(_counter)} notes\n---\n\nWrite.\n")


def _change_gateway(home: Path) -> None:
    state = {"gateway_state": "stopped", "exit_reason": f"Exit {next(_counter)}"}
    (home / "gateway_state.json").write_text(json.dumps(state))


@dataclass
class Read:
    name: str
    function: str
    dashboard_path: str
    # What another program does to the file behind it.
    change: Callable[[Path], None]

    def ours(self, server: Server) -> float:
        return server.milliseconds(f"/api/{self.function}", {"profile": "default"})

    def theirs(self, server: Server) -> float:
        return server.milliseconds(self.dashboard_path)

    def after_change(self, home: Path, read: Callable[[], float]) -> float:
        self.change(home)
        return read()


READS = (
    Read("Settings", "read_settings", "/api/config", _change_config),
    Read("Jobs", "list_jobs", "/api/cron/jobs", _change_job),
    Read("Skills", "list_skills", "/api/skills", _write_skill),
    Read("Profiles", "describe_profiles", "/api/profiles", _change_config),
    Read("The gateway's state", "read_gateway", "/api/status", _change_gateway),
)


def measure(bench: Bench) -> None:
    report.table("Settings", "Dashboard")
    with bench.scripted_home(("a", "b")) as home, bench.stoa(home) as stoa, servers.dashboard(home) as dashboard:
        for number in range(SKILLS):
            _write_skill(home, number)
        for number in range(JOBS):
            stoa.call("save_job", profile="default", job={"prompt": f"Job {number}", "schedule": "0 8 * * *"})
        for read in READS:
            sides = (functools.partial(read.ours, stoa), functools.partial(read.theirs, dashboard))
            ours, theirs = (sample(side, RUNS) for side in sides)
            report.faster(read.name, ours, theirs)
            ours, theirs = (sample(functools.partial(read.after_change, home, side), RUNS) for side in sides)
            report.within(f"{read.name}, just after a change", ours, theirs, 2)
        settings = READS[0]
        settings.ours(stoa)
        time.sleep(IDLE_SECONDS)
        readers = [child for child in stoa.process.children() if "stoa_reader" in str(child.cmdline())]
        report.row("Readers left after a minute", len(readers), target="None", met=not readers)
        report.row("Settings after that minute, once", report.figure(settings.ours(stoa)))
        cold = settings.after_change(home, functools.partial(settings.ours, stoa))
        base = settings.after_change(home, functools.partial(settings.theirs, dashboard))
        shown = (report.figure(cold), report.figure(base), f"{report.figure(cold / base)}x")
        report.row("The same, just after a change", *shown, target="2x", met=cold <= 2 * base)
