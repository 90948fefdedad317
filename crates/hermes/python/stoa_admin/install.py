"""Describes the installed Hermes. It runs in an empty home, since looking at the session store opens it."""

import stoa_bridge
from stoa_bridge import handshake
from stoa_compat import install, names

from . import Json


def describe(_: Json) -> Json:
    stoa_bridge.install()
    return {"hello": handshake.hello(names.FEATURES), "contract": install.contract()}
