"""Runs one of Hermes' own sign-ins, which are written for a terminal, for a person at a browser.

The address and the code that it prints go to Stoa as a line of their own, and what the person pastes comes by
standard input.
"""

import contextlib
import getpass
import io
import os
import re
import sys
import webbrowser
from collections.abc import Iterator

from stoa_compat import hermes

from . import Json, Refusal, accounts, calls, errors, mcp_servers, secrets

COLOUR = re.compile(r"\x1b\[[0-9;]*m")
ADDRESS = re.compile(r"https?://\S+")
DEVICE_CODE = re.compile(r"(?:enter (?:this )?|^\s*)code:\s+(\S+)\s", re.IGNORECASE | re.MULTILINE)
FAILURE = re.compile(r"fail|error|denied|expired|no (?:access|code|oauth)", re.IGNORECASE)


class Terminal(io.StringIO):
    """Stands in for the screen and the keyboard."""

    def __init__(self) -> None:
        super().__init__()
        self._has_sent_code = False
        self.pasted: list[str] = []

    def shown(self) -> str:
        return COLOUR.sub("", self.getvalue())

    def write(self, text: str) -> int:
        written = super().write(text)
        shown = self.shown()
        code = DEVICE_CODE.search(shown)
        if code and not self._has_sent_code and (addresses := ADDRESS.findall(shown[: code.start()])):
            self._has_sent_code = True
            calls.send({"step": {"url": addresses[-1], "code": code[1]}})
        return written

    def readline(self, _size: int = -1, /) -> str:  # type: ignore[override]
        # Any other address is one of help, with no query.
        addresses = ADDRESS.findall(self.shown())
        if not addresses or sys.__stdin__ is None:
            return ""
        calls.send({"step": {"url": max(addresses, key=len), "code": None}})
        line = sys.__stdin__.readline()
        self.pasted.append(line.strip())
        return line

    def failures(self) -> str:
        return " ".join(line.strip(" ✗⚠") for line in self.shown().splitlines() if FAILURE.search(line))


@contextlib.contextmanager
def _at(terminal: Terminal) -> Iterator[None]:
    # The person's browser is not on this machine, as in a session over SSH.
    os.environ["SSH_TTY"] = "stoa"
    webbrowser.open = lambda *_, **__: False
    getpass.getpass = input  # type: ignore[assignment]
    sys.stdin = terminal
    with contextlib.redirect_stdout(terminal), contextlib.redirect_stderr(terminal):
        yield


def run(request: Json) -> None:
    hermes.load_env()
    terminal = Terminal()
    try:
        with _at(terminal):
            _sign_in(request)
    except Refusal:
        raise
    except (Exception, SystemExit) as error:  # Hermes' commands end with `SystemExit`.
        cause = terminal.failures() if str(error) in ("", "1") else f"{error} {terminal.failures()}"
        raise errors.sign_in_failed(secrets.scrubbed(cause.strip(), *terminal.pasted)[:500]) from error


def _sign_in(request: Json) -> None:
    if "provider" in request:
        accounts.sign_in(request["provider"])
        return
    name = request["mcp_server"]
    server = mcp_servers.stored(name)
    if server.get("auth") != "oauth":
        raise errors.mcp_server_takes_no_sign_in(name)
    with hermes.as_if_interactive():
        if not hermes.sign_in_to_server(name, server):
            raise SystemExit


def sign_out(request: Json) -> None:
    if "provider" in request:
        accounts.sign_out(request["provider"])
    else:
        hermes.ServerTokens(request["mcp_server"]).remove()
