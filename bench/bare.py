"""Hermes' own worker, `tui_gateway`, driven directly: what a turn costs with no Stoa."""

import contextlib
import json
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from time import perf_counter
from typing import Any

from . import servers


class BareWorker:
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdin and process.stdout
        self.pid = process.pid
        self._input, self._frames = process.stdin, map(json.loads, process.stdout)
        self.new_session()

    def new_session(self) -> None:
        """Later turns go to it."""
        self._send("session.create", source="webui")
        self._session = next(frame["result"]["session_id"] for frame in self._frames if "result" in frame)

    def _send(self, method: str, **params: str) -> None:
        self._input.write(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode() + b"\n")
        self._input.flush()

    def _until(self, kind: str) -> Any:
        return next(frame["params"] for frame in self._frames if frame.get("params", {}).get("type") == kind)

    def turn(self, text: str) -> tuple[float, str]:
        """The time to the first token, and the reply."""
        start = perf_counter()
        self._send("prompt.submit", session_id=self._session, text=text)
        self._until("message.delta")
        return (perf_counter() - start) * 1000, self._until("message.complete")["payload"]["text"]


@contextlib.contextmanager
def bare_worker(home: Path) -> Iterator[BareWorker]:
    # A profile shares the packages of the home that holds it.
    root = home.parents[1] if home.parent.name == "profiles" else home
    with tempfile.TemporaryDirectory() as scratch:
        command = [str(servers.launcher()), "--run-module", "tui_gateway.entry"]
        variables = servers.environment(root, scratch) | {"HERMES_HOME": str(home)}
        with servers.running(
            command, env=variables, cwd=scratch, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        ) as process:
            yield BareWorker(process)
