"""Starts Stoa, Hermes' dashboard or the scripted model on loopback, and times requests over one kept connection."""

import contextlib
import http.client
import json
import os
import socket
import subprocess
import tempfile
import time
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

TOKEN = "benchmark"
SIGNED_IN = {"Authorization": f"Bearer {TOKEN}"}
START_SECONDS = 60
MEGABYTE = 1e6


class Server:
    def __init__(self, port: int, pid: int, spawned: float) -> None:
        self.port, self.process, self.spawned = port, psutil.Process(pid), spawned
        self._connection = http.client.HTTPConnection("127.0.0.1", port)
        self._last_used = 0.0
        self._content = b""

    @property
    def last_reply(self) -> Any:
        return json.loads(self._content)

    @property
    def last_text(self) -> str:
        return self._content.decode()

    def milliseconds(self, path: str, body: dict[str, Any] | None = None) -> float:
        """From the first byte sent to the last byte read."""
        if time.monotonic() - self._last_used > 4:  # The dashboard closes a connection that is idle for longer.
            self._connection.close()
            self._connection.connect()
        payload = json.dumps(body).encode() if body else None
        start = time.perf_counter()
        self._connection.request("POST" if body else "GET", path, payload, SIGNED_IN)
        response = self._connection.getresponse()
        self._content = response.read()
        elapsed = time.perf_counter() - start
        if response.status != 200:
            raise RuntimeError(f"{path} answered {response.status}: {self._content!r}")
        self._last_used = time.monotonic()
        return elapsed * 1000

    def call(self, function: str, **request: Any) -> Any:
        self.milliseconds(f"/api/{function}", request)
        return self.last_reply

    def submit(self, profile: str, conversation: str | None, text: str) -> str:
        reply = self.call("submit", profile=profile, conversation=conversation, text=text, key=str(uuid.uuid4()))
        return str(reply["conversation"])

    def when_idle(self, profile: str, conversation: str) -> Any:
        while (transcript := self.call("read_conversation", profile=profile, id=conversation))["running"]:
            time.sleep(0.05)
        return transcript

    def megabytes(self) -> float:
        """Resident, with the pages of the binary itself."""
        return float(self.process.memory_info().rss / MEGABYTE)

    def own_megabytes(self) -> float:
        """Without those, which the system can drop at any time."""
        memory = self.process.memory_info()
        return float((memory.rss - memory.shared) / MEGABYTE)

    def megabytes_of_children(self) -> list[float]:
        sizes = []
        for child in self.process.children(recursive=True):
            with contextlib.suppress(psutil.NoSuchProcess):
                sizes.append(child.memory_info().rss / MEGABYTE)
        return sizes


@dataclass
class Bench:
    binary: Path
    kept: Path
    minutes: float

    def stoa(self, home: Path, *flags: str) -> contextlib.AbstractContextManager[Server]:
        """Each has a new data directory, unless a flag names one."""
        return _serving([str(self.binary), *flags], home)

    @contextlib.contextmanager
    def scripted_home(self, profiles: Sequence[str] = ()) -> Iterator[Path]:
        """A new home whose profiles all use the scripted model."""
        with tempfile.TemporaryDirectory() as folder:
            home = Path(folder, "hermes")
            command: list[str | Path] = [
                self.binary,
                "scripted-model",
                home,
                *(home / "profiles" / name for name in profiles),
            ]
            with running(command, stdout=subprocess.PIPE) as model:
                assert model.stdout and model.stdout.readline()
                yield home


def dashboard(home: Path) -> contextlib.AbstractContextManager[Server]:
    return _serving([str(launcher()), "dashboard", "--skip-build", "--no-open"], home)


def _hermes_user() -> Path:
    """The folder of a user who has installed Hermes 0.22, as the tests lay it out."""
    return Path(os.environ["STOA_TEST_INSTALLS"], "hermes-0.22/user")


def launcher() -> Path:
    """The `hermes` command. Stoa finds it on the path, as it does a user's."""
    return _hermes_user() / ".local/bin/hermes"


@contextlib.contextmanager
def running(command: Sequence[str | Path], **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def environment(home: Path, scratch: str) -> dict[str, str]:
    """For a program that runs in this home, which it links to Hermes' packages."""
    if not (home / "installs").exists():
        (home / "installs").symlink_to(_hermes_user() / ".hermes/installs")
    # This packaging of Hermes has no built front end, and the dashboard does not start without one.
    front_end = Path(scratch, "front-end")
    (front_end / "assets").mkdir(parents=True, exist_ok=True)
    (front_end / "index.html").write_text("<html><head></head></html>")
    return {
        "PATH": f"{launcher().parent}:{os.environ['PATH']}",
        "HOME": scratch,
        "HERMES_HOME": str(home),
        "HERMES_DASHBOARD_SESSION_TOKEN": TOKEN,
        "HERMES_WEB_DIST": str(front_end),
        "HERMES_DISABLE_LAZY_INSTALLS": "1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "STOA_TOKEN": TOKEN,
        "STOA_DRAIN": "0",
    }


@contextlib.contextmanager
def _serving(command: list[str], home: Path) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as scratch:
        variables = environment(home, scratch)
        spawned = time.perf_counter()
        with running([*command, "--port", str(port)], env=variables, stdout=subprocess.DEVNULL) as process:
            _wait_for(port)
            yield Server(port, process.pid, spawned)


def _wait_for(port: int) -> None:
    deadline = time.monotonic() + START_SECONDS
    while time.monotonic() < deadline:
        with contextlib.suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.002)
    raise RuntimeError(f"nothing listens on port {port} after {START_SECONDS} s")
