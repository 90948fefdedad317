"""The server's memory while it takes in and sends out the largest files that it accepts."""

import gzip
import http.client
import json
import os
import re
import tarfile
from collections.abc import Iterator
from pathlib import Path

from . import report
from .servers import MEGABYTE, SIGNED_IN, Bench, Server

PIECE_BYTES = 1 << 20
ATTACHMENT_BYTES = 50 << 20
WORKSPACE_BYTES = 256 << 20
CONVERSATIONS_BYTES = 1 << 30
ARCHIVE_BYTES = 8 << 30
# Leaves room for the headers of `tar` and `gzip`, and for the last conversation.
MARGIN_BYTES = 4 << 20
MESSAGE_BYTES = 20_000
MESSAGES = 100
LIMIT_MEGABYTES = 100


def _repeated(piece: bytes, size: int) -> Iterator[bytes]:
    for start in range(0, size, len(piece)):
        yield piece[: size - start]


def _conversation(name: str, messages: int) -> Iterator[bytes]:
    # Hermes indexes each word, which would take most of the time.
    text = ("word" + " " * 96) * (MESSAGE_BYTES // 100)
    yield f'{{"id": "{name}", "source": "cli", "messages": ['.encode()
    for number in range(messages):
        message = json.dumps({"role": ("user", "assistant")[number % 2], "content": text})
        yield f"{',' if number else ''}{message}".encode()
    yield b"]}\n"


def _conversations(size: int) -> Iterator[bytes]:
    """One conversation with an eighth of the bytes, and many of 2 MB."""
    messages = (size - MARGIN_BYTES) // (MESSAGE_BYTES + 50)
    yield from _conversation("long", messages // 8)
    for number in range(messages * 7 // 8 // MESSAGES):
        yield from _conversation(f"c{number}", MESSAGES)


def _archive(size: int) -> Iterator[bytes]:
    """A profile with one large file. Each piece is a gzip member, stored as it is, so that none is kept on a disk."""
    filler = tarfile.TarInfo("large/workspace/filler")
    filler.size = (size - MARGIN_BYTES) // PIECE_BYTES * PIECE_BYTES
    yield gzip.compress(tarfile.TarInfo("large/SOUL.md").tobuf() + filler.tobuf())
    piece = gzip.compress(os.urandom(PIECE_BYTES), compresslevel=0)
    yield from [piece] * (filler.size // PIECE_BYTES)
    yield gzip.compress(bytes(2 * tarfile.BLOCKSIZE))


def _transfer(server: Server, work: str, path: str, body: Iterator[bytes] | None = None) -> bytes:
    """Makes one request, and reports the server's peak during it. Returns the last piece of the reply."""
    status = Path(f"/proc/{server.process.pid}/status")
    # This has Linux count the peak anew.
    status.with_name("clear_refs").write_text("5")
    size = 0

    def counted(pieces: Iterator[bytes]) -> Iterator[bytes]:
        nonlocal size
        for piece in pieces:
            size += len(piece)
            yield piece

    connection = http.client.HTTPConnection("127.0.0.1", server.port)
    connection.request("POST" if body else "GET", path, counted(body) if body else None, SIGNED_IN)
    response = connection.getresponse()
    last = b""
    for piece in counted(iter(lambda: response.read(PIECE_BYTES), b"")):
        last = piece
    connection.close()
    if response.status != 200:
        raise RuntimeError(f"{path} answered {response.status}: {last!r}")
    peak = int(re.findall(r"VmHWM:\s*(\d+)", status.read_text())[0]) * 1024 / MEGABYTE
    target = f"At most {LIMIT_MEGABYTES} MB"
    report.row(work, f"{peak:.1f} MB", f"{size / MEGABYTE:,.0f} MB", target=target, met=peak <= LIMIT_MEGABYTES)
    return last


def measure(bench: Bench) -> None:
    report.table("Server memory at its peak during a transfer", "Transferred")
    noise = os.urandom(PIECE_BYTES)
    with bench.scripted_home(["p1"]) as home, bench.stoa(home) as server:
        reply = _transfer(server, "Upload an attachment", "/p/p1/uploads?name=a", _repeated(noise, ATTACHMENT_BYTES))
        _transfer(server, "Download it", f"/p/p1/uploads/{json.loads(reply)['id']}")
        _transfer(server, "Upload to the workspace", "/p/p1/files/raw?path=a", _repeated(noise, WORKSPACE_BYTES))
        _transfer(server, "Download it", "/p/p1/files/raw?path=a")
        reply = _transfer(server, "Import conversations", "/p/p1/import", _conversations(CONVERSATIONS_BYTES))
        if skipped := json.loads(reply)["skipped"]:
            raise RuntimeError(f"the import skipped some: {skipped[0]}")
        _transfer(server, "Export them", "/p/p1/export")
        for extension, title in {"json": "JSON", "md": "Markdown", "html": "HTML"}.items():
            _transfer(server, f"Export the longest as {title}", f"/p/p1/c/long/export?format={extension}")
    with bench.scripted_home() as home, bench.stoa(home) as server:
        _transfer(server, "Import a profile", "/archive?name=large", _archive(ARCHIVE_BYTES))
        _transfer(server, "Export it", "/p/large/archive")
