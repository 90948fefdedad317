"""Hermes' gateway, which is what fires scheduled jobs. It runs in the Hermes home itself.

From 0.21 on, the default profile's gateway serves every profile, and one that is stopped by itself is "parked".
"""

import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from stoa_compat import hermes

from . import Json, Refusal, errors, files, freshness

START_SECONDS = 90
STOP_SECONDS = 60


def _home_of(name: str) -> Path:
    return files.home() if name == "default" else files.home() / "profiles" / name


def _own_pid(name: str) -> int | None:
    """The id of the profile's own gateway. Hermes checks it, since a status file outlives a crash."""
    pid: int | None = hermes.gateway_pid(_home_of(name) / "gateway.pid", cleanup_stale=False)
    return pid


def _uses_the_hosts(name: str) -> bool:
    """Whether Hermes refuses this profile a gateway of its own."""
    return name != "default" and hermes.has("is_parked") and not hermes.has_standalone_gateway(_home_of(name))


def _served_by(host: str) -> list[str]:
    profiles = (home.name for home in files.home().glob("profiles/*/") if host == "default")
    return [host, *filter(_uses_the_hosts, profiles)]


def _is_shared(name: str) -> bool:
    if name == "default" or _own_pid(name):
        return False
    # Hermes counts a profile as served from the start of the host's gateway, some seconds before that lists it.
    return _is_listed_by_host(name) or (_uses_the_hosts(name) and bool(hermes.gateway_is_running(_home_of(name))))


def _is_listed_by_host(name: str) -> bool:
    host = hermes.gateway_status(files.home() / "gateway_state.json") or {}
    return name in (host.get("served_profiles") or []) and serves("default")


def serves(name: str) -> bool:
    return bool(hermes.gateway_is_running(_home_of(name))) or _is_shared(name)


def describe(request: Json) -> Json:
    name = request["name"]
    running = serves(name)
    shared = _is_shared(name)
    host = "default" if shared or (not running and _uses_the_hosts(name)) else name
    record = hermes.gateway_status(_home_of(host) / "gateway_state.json") or {}
    if running and (pid := _own_pid(host)):
        freshness.depends_on_process(pid)
    elif running:
        freshness.depends_on_the_moment()
    return {
        "running": running,
        "shared": shared,
        "one_per_host": hermes.has("is_parked") and (name == "default" or _uses_the_hosts(name)),
        "exit_reason": None if running else record.get("exit_reason"),
        "platforms": _platforms(record, f"{name}:" if shared else "") if running else [],
    }


def _platforms(record: Json, prefix: str) -> list[tuple[str, str]]:
    """Each platform with its state. Those of another profile are listed as `profile:platform`."""
    own = {key.removeprefix(prefix): each for key, each in (record.get("platforms") or {}).items() if prefix in key}
    return [
        (platform, ": ".join(filter(None, (each.get("state"), each.get("error_message")))))
        for platform, each in own.items()
        if ":" not in platform
    ]


def start(request: Json) -> None:
    """Starts a gateway for a profile. `request["hermes"]` is the command line of Hermes itself."""
    name = request["name"]
    if serves(name):
        return
    host = "default" if _uses_the_hosts(name) else name
    for served in _served_by(host):
        files.require_own_database(_home_of(served))
    if host != name and hermes.is_parked(_home_of(name)):
        _unpark(request["hermes"], name)
    if not serves(host):
        _launch(request["hermes"], host)
    is_ready = serves if host == name else _is_listed_by_host
    _wait(lambda: is_ready(name), START_SECONDS, errors.gateway_does_not_serve(name))


def _unpark(command: list[str], name: str) -> None:
    if serves("default"):
        _run([*command, "-p", name, "gateway", "start"])
    else:
        # With no gateway to tell, that command would go on to install a service.
        (_home_of(name) / "gateway.parked").unlink(missing_ok=True)


def _run(command: list[str]) -> None:
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=STOP_SECONDS)
    if done.returncode:
        raise errors.gateway_command_refused((done.stderr or done.stdout).strip()[-400:])


def _launch(command: list[str], name: str) -> None:
    """Starts a gateway in a session of its own, so that it outlives Stoa."""
    log = _home_of(name) / "logs" / "gateway-start.log"
    log.parent.mkdir(exist_ok=True)
    with log.open("w") as output:
        gateway = subprocess.Popen(
            [*command, "-p", name, "gateway", "run"],
            cwd=_home_of(name),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    failure = errors.gateway_did_not_start(log.name, name)
    _wait(lambda: serves(name) or gateway.poll() is not None, START_SECONDS, failure)
    if not serves(name):
        raise failure


def stop(request: Json) -> None:
    name = request["name"]
    if pid := _own_pid(name):
        hermes.end_gateway(pid)
    elif _is_shared(name) and _uses_the_hosts(name):
        _run([*request["hermes"], "-p", name, "gateway", "stop"])
    elif _is_shared(name):
        raise errors.gateway_is_shared()
    failure = errors.gateway_did_not_stop()
    _wait(lambda: not serves(name), STOP_SECONDS, failure)


def _wait(done: Callable[[], bool], seconds: float, failure: Refusal) -> None:
    deadline = time.monotonic() + seconds
    while not done():
        if time.monotonic() > deadline:
            raise failure
        time.sleep(0.2)
