"""Says how the worker's connections to MCP servers stand."""

from stoa_admin import secrets
from stoa_compat import hermes

from . import rpc
from .rpc import Json

# Hermes' names for a state. With `lazy`, it knows the tools and connects at their first call.
STATES = {"connected": "connected", "lazy": "ready", "disabled": "off", "failed": "failed"}


def install() -> None:
    rpc.register(mcp_states=_states)


def _states(_: Json) -> list[Json]:
    return [
        {
            "name": str(server["name"]),
            "state": STATES.get(server["status"], "connecting"),
            "tools": server["tools"],
            "error": secrets.scrubbed(str(server["error"])) if server.get("error") else None,
        }
        for server in hermes.server_states()
    ]
