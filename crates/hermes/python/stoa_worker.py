"""Hermes' own worker, with the methods that Stoa adds to it."""

import gc
import sys
from typing import NoReturn

from stoa_compat import Unsupported, hermes, install

install.bootstrap()

import stoa_bridge  # noqa: E402
from stoa_bridge import footprint, home, parent  # noqa: E402


def refuse(reason: str) -> NoReturn:
    """Stoa shows a line that starts like this as the reason, and not as a crash."""
    sys.exit(f"Not started: {reason}")


try:
    # Before the worker starts, because it opens the database at once.
    if refusal := home.unfit():
        refuse(refusal)
    home.keep_deleted()
    parent.install()
    with footprint.lean_imports():
        stoa_bridge.install()
    serve = hermes.serve
except Unsupported as gap:
    refuse(f"Stoa cannot drive this Hermes safely: it has no {gap.name}. Update Stoa.")
try:
    serve()
finally:
    parent.end_if_orphaned()
    # Otherwise Python spends a second on collecting what the system is about to take back.
    gc.freeze()
