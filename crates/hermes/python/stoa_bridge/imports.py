"""Imports a session from a file, so that the server never has to hold it."""

import json
from pathlib import Path

from . import rpc
from .rpc import Json


def install() -> None:
    rpc.register(import_entry=_import_entry)


def _import_entry(params: Json) -> Json:
    """Imports the object that takes up these bytes of a file. Stoa has checked its id and its roles."""
    with Path(params["path"]).open("rb") as file:
        file.seek(params["start"])
        session = json.loads(file.read(params["length"]))
    generations = session.pop("generations", [session.pop("messages")])
    session.pop("stoa", None)
    return rpc.call("stoa.import_session", session=session, generations=generations)
