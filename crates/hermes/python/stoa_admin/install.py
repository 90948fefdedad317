"""Describes the installed Hermes."""

import stoa_bridge
from stoa_bridge import handshake, home
from stoa_compat import install, names

from . import Json


def unfit(_: Json) -> str | None:
    return home.unfit()


def describe(_: Json) -> Json:
    """It runs in an empty home, since looking at the session store opens it."""
    stoa_bridge.install()
    return {"hello": handshake.hello(names.FEATURES), "contract": install.contract()}
