"""Hermes' gateway, which is what fires scheduled jobs. It runs in the Hermes home itself."""

import subprocess
import sys
import time
from pathlib import Path

from gateway import status
from hermes_cli import profiles

from . import Json, Refusal, files

START_SECONDS = 90
STOP_SECONDS = 60


def _home_of(name: str) -> Path:
    return files.home() if name == "default" else files.home() / "profiles" / name


def _has_own(name: str) -> bool:
    """A status file outlives a crash, so Hermes checks its process too."""
    return bool(profiles._check_gateway_running(_home_of(name)))


def serves(name: str) -> bool:
    shared = status.read_runtime_status(files.home() / "gateway_state.json") or {}
    return _has_own(name) or (name in (shared.get("served_profiles") or []) and _has_own("default"))


def describe(request: Json) -> Json:
    name = request["name"]
    running, shared = serves(name), serves(name) and not _has_own(name)
    record = status.read_runtime_status(_home_of("default" if shared else name) / "gateway_state.json") or {}
    platforms = (record.get("platforms") or {}) if running else {}
    return {
        "running": running,
        "shared": shared,
        "exit_reason": None if running else record.get("exit_reason"),
        "platforms": [
            (platform, ": ".join(filter(None, (each.get("state"), each.get("error_message")))))
            for platform, each in platforms.items()
        ],
    }


def start(request: Json) -> None:
    """In a session of its own, so that it outlives Stoa."""
    name, log = request["name"], Path(request["home"]) / "logs" / "gateway-start.log"
    if serves(name):
        return
    log.parent.mkdir(exist_ok=True)
    with log.open("w") as output:
        command = [sys.executable, "-P", "-m", "hermes_cli.main", "-p", name, "gateway", "run"]
        gateway = subprocess.Popen(
            command, cwd=request["home"], stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
        )
    deadline = time.monotonic() + START_SECONDS
    while not _has_own(name):
        if gateway.poll() is not None or time.monotonic() > deadline:
            raise Refusal(f"The gateway did not start. {log.name}, under Usage and logs, says why.", "unavailable")
        time.sleep(0.2)


def stop(request: Json) -> None:
    name, home = request["name"], Path(request["home"])
    if serves(name) and not _has_own(name):
        raise Refusal("The default profile's gateway serves this one. Stop it there.", "conflict")
    pid = status.get_running_pid(home / "gateway.pid", cleanup_stale=False)
    if pid:
        status.terminate_pid(pid)
    deadline = time.monotonic() + STOP_SECONDS
    while _has_own(name):
        if time.monotonic() > deadline:
            raise Refusal("The gateway is still running. If it is a service, use `hermes gateway stop`.", "conflict")
        time.sleep(0.2)
