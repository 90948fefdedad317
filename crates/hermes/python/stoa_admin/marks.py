"""The pins and read marks that Hermes keeps in its own database, from 0.21 on."""

from stoa_compat import hermes, install

from . import Json, files


def set_pinned(request: Json) -> bool:
    """Pins or unpins sessions. Returns whether this Hermes keeps pins."""
    if not install.declares_protocol():
        return False
    files.require_own_database()
    for session_id in request["ids"]:
        hermes.set_pinned(session_id, request["pinned"])
    return True


def set_read(request: Json) -> None:
    files.require_own_database()
    hermes.set_read(request["id"], True)
