"""Starts Stoa or Hermes' dashboard on loopback, and times requests over one kept connection."""

import contextlib
import http.client
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

TOKEN = "benchmark"
START_SECONDS = 60


class Client:
    def __init__(self, port: int) -> None:
        self._connection = http.client.HTTPConnection("127.0.0.1", port)
        self._last_used = 0.0
        self.last_reply: Any = None

    def milliseconds(self, path: str, body: dict[str, Any] | None = None) -> float:
        """From the first byte sent to the last byte read."""
        if time.monotonic() - self._last_used > 4:  # The dashboard closes a connection that is idle for longer.
            self._connection.close()
            self._connection.connect()
        payload = json.dumps(body).encode() if body else None
        start = time.perf_counter()
        self._connection.request("POST" if body else "GET", path, payload, {"Authorization": f"Bearer {TOKEN}"})
        response = self._connection.getresponse()
        content = response.read()
        elapsed = time.perf_counter() - start
        if response.status != 200:
            raise RuntimeError(f"{path} answered {response.status}: {content!r}")
        self.last_reply, self._last_used = json.loads(content), time.monotonic()
        return elapsed * 1000


@contextlib.contextmanager
def _serving(command: list[str], home: Path) -> Iterator[Client]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as scratch:
        variables = {
            "PATH": os.environ["PATH"],
            "HOME": scratch,
            "HERMES_HOME": str(home),
            "HERMES_DASHBOARD_SESSION_TOKEN": TOKEN,
            "HERMES_DISABLE_LAZY_INSTALLS": "1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "STOA_TOKEN": TOKEN,
            "STOA_HERMES_PYTHON": sys.executable,
        }
        quiet = subprocess.DEVNULL
        with subprocess.Popen([*command, "--port", str(port)], env=variables, stdout=quiet, stderr=quiet) as server:
            try:
                _wait_for(port)
                yield Client(port)
            finally:
                server.terminate()


def _wait_for(port: int) -> None:
    deadline = time.monotonic() + START_SECONDS
    while time.monotonic() < deadline:
        with contextlib.suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.1)
    raise RuntimeError(f"nothing listens on port {port} after {START_SECONDS} s")


def stoa(binary: Path, home: Path) -> contextlib.AbstractContextManager[Client]:
    return _serving([str(binary)], home)


def dashboard(home: Path) -> contextlib.AbstractContextManager[Client]:
    return _serving([str(Path(sys.executable).with_name("hermes")), "dashboard", "--skip-build", "--no-open"], home)
