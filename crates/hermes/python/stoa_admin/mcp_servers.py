"""Adds and tests a profile's MCP servers, and switches their tools."""

import fnmatch
import importlib.util
import time
from pathlib import Path
from typing import Any

from stoa_compat import hermes, install

from . import Json, errors, files, secrets, yaml_text

SHOWN_OUTPUT_CHARS = 600
LOG_TRIES = 20
LOG_PAUSE_SECONDS = 0.05


def _all(config: Json) -> Json:
    servers = config.get("mcp_servers")
    return {str(name): server for name, server in servers.items()} if isinstance(servers, dict) else {}


def stored(name: str) -> Json:
    server = _all(yaml_text.load(files.current()[files.CONFIG])).get(name)
    if not isinstance(server, dict):
        raise errors.mcp_server_unknown(name)
    return server


def additions(servers: Json, config: Json) -> list[Json]:
    """The changes that add these. A name that is taken is refused, and so is what Hermes would not run."""
    for name, server in servers.items():
        if name in _all(config):
            raise errors.mcp_name_taken(name)
        if objections := hermes.check_server(name, server):
            raise errors.mcp_server_refused("; ".join(objections))
    return [{"path": ["mcp_servers", name], "value": server} for name, server in servers.items()]


def test(request: Json) -> Json:
    """Starts or calls the server as Hermes does, and lists its tools."""
    name = request["name"]
    server = stored(name)
    if importlib.util.find_spec("mcp") is None:
        raise errors.mcp_not_installed()
    if server.get("auth") == "oauth" and not hermes.ServerTokens(name).has_cached_tokens():
        raise errors.mcp_server_needs_sign_in(name)
    log = files.home() / "logs/mcp-stderr.log"
    logged_before = log.stat().st_size if log.exists() else 0
    try:
        tools = hermes.probe_server(name, server)
    except Exception as error:  # It may be any of the system's, the SDK's or Hermes' own.
        output = _logged_since(log, logged_before)
        cause = f"{str(error) or type(error).__name__}\n{_last_words(secrets.scrubbed(output))}"
        raise errors.mcp_server_failed(name, secrets.scrubbed(cause).strip()) from error
    return {
        "tools": [tool for tool, _ in tools],
        "switches": [{"id": tool, "label": tool, "about": about, "on": _is_on(server, tool)} for tool, about in tools],
    }


def _logged_since(log: Path, offset: int) -> str:
    """A server's last words can reach the log a moment after its connection has closed."""
    output = ""
    for _ in range(LOG_TRIES):
        output = log.read_bytes()[offset:].decode(errors="replace") if log.exists() else ""
        if _last_words(output):
            break
        time.sleep(LOG_PAUSE_SECONDS)
    return output


def _last_words(output: str) -> str:
    """What a server printed on its last try. Hermes heads each try with a line of `=`."""
    return output.rpartition("=====")[2].strip()[-SHOWN_OUTPUT_CHARS:]


def _listed(server: Json, kind: str) -> list[str] | None:
    listed: Any = yaml_text.value_at(server, ["tools", kind])
    if isinstance(listed, str):
        return [listed]
    return list(map(str, listed)) if isinstance(listed, list) else None


def _matches(tool: str, patterns: list[str]) -> bool:
    """From 0.21 on, an entry may be a pattern."""
    return tool in patterns or (install.declares_protocol() and any(fnmatch.fnmatchcase(tool, p) for p in patterns))


def _is_on(server: Json, tool: str) -> bool:
    included = _listed(server, "include")
    if included or (included is not None and install.declares_protocol()):
        return _matches(tool, included)
    return not _matches(tool, _listed(server, "exclude") or [])


def tool_switches(request: Json) -> list[Json]:
    """The changes that switch tools, in whichever of the two lists the server has."""
    server = stored(request["server"])
    kind = "include" if _listed(server, "include") else "exclude"
    listed = _listed(server, kind) or []
    for tool, is_on in request["tools"].items():
        listed = [other for other in listed if other != tool]
        if is_on == (kind == "include"):
            listed.append(tool)
    if kind == "include" and not listed:
        raise errors.mcp_last_tool()
    changed = {**server, "tools": {"include": _listed(server, "include"), kind: listed}}
    for tool, is_on in request["tools"].items():
        if _is_on(changed, tool) != is_on:
            raise errors.mcp_tool_under_pattern(tool)
    return [{"path": ["mcp_servers", request["server"], "tools", kind], "value": listed or None}]
