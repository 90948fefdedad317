"""Decides and previews the skill and memory writes that Hermes has staged."""

from stoa_admin import files
from stoa_compat import hermes

from . import preview, rpc
from .rpc import Json


def install() -> None:
    rpc.register(writes_command=_command, preview_write=preview.of_write)


def _command(params: Json) -> Json:
    """The handler behind `/skills approve …` and `/memory …`, without the process that a slash command costs."""
    subsystem = params["subsystem"]

    def set_gate(enabled: bool) -> None:
        files.set_value([subsystem, "write_approval"], enabled)

    store = hermes.load_memory()
    return {"output": hermes.writes_command(subsystem, params["words"], memory_store=store, set_mode_fn=set_gate)}
