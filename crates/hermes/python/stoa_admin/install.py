"""Describes the installed Hermes."""

import stoa_bridge
from stoa_bridge import handshake, home
from stoa_compat import install, names

from . import Json


def unfit(_: Json) -> str | None:
    return home.unfit()


def describe(_: Json) -> Json:
    """Describes this Hermes. Run it in an empty home, since it opens the session store."""
    stoa_bridge.install()
    return {"hello": handshake.hello(names.FEATURES), "contract": install.contract()}
