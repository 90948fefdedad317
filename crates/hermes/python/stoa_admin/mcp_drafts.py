"""Turns what a person types, pastes or picks from Hermes' catalogue into the settings of MCP servers."""

import json
import re
import shlex
from typing import Any

from stoa_compat import hermes

from . import Json, errors, files, secret_rules
from .variables import REFERENCE

NAME = re.compile(r"[\w.-]{1,64}", re.ASCII)
ASSIGNMENT = re.compile(r"(?:export\s+)?([A-Za-z_]\w*)\s*=\s*(.*)", re.ASCII | re.DOTALL)
HEADER = re.compile(r"([\w-]+)\s*:\s*(.+)", re.ASCII)
SCHEME = re.compile(r"(?:(?:Bearer|Basic|Token) +)?", re.IGNORECASE)
# What Claude, Cursor, VS Code and Hermes call their list of servers.
LISTS = ("mcpServers", "servers", "mcp_servers")
STRAIGHT_QUOTES = str.maketrans("“”‘’", "\"\"''")  # noqa: RUF001


def catalog(_: Json) -> list[Json]:
    hermes.load_env()
    return [
        {
            "name": entry.name,
            "about": entry.description,
            "target": entry.transport.url or shlex.join([entry.transport.command or "", *entry.transport.args]),
            "needs_build": entry.install is not None,
            "fields": [
                {"name": each.name, "label": each.prompt, "secret": each.secret, "required": each.required}
                | {"value": each.default}
                for each in entry.auth.env
            ],
        }
        for entry in hermes.mcp_catalog()
    ]


def from_catalog(request: Json) -> tuple[Json, dict[str, str]]:
    """The server by its name, and the variables to store."""
    hermes.load_env()
    entry = next((entry for entry in hermes.mcp_catalog() if entry.name == request["name"]), None)
    if entry is None or entry.install is not None:
        raise errors.mcp_server_not_in_catalog(request["name"])
    server = hermes.catalog_server_config(entry, None)
    variables = {}
    for field in entry.auth.env:
        value = request["values"].get(field.name, "").strip() or field.default
        if not value and field.required:
            raise errors.mcp_value_missing(field.prompt)
        if value:
            variables[field.name] = value
        # Hermes gives a command only the variables that its settings name.
        if value and "command" in server:
            server.setdefault("env", {}).setdefault(field.name, f"${{{field.name}}}")
    return {entry.name: server}, variables


def from_text(draft: Json) -> tuple[Json, dict[str, str]]:
    """The servers by their names, and the secrets that were taken out of them for `.env`."""
    source = draft["source"].strip()
    name = draft["name"].strip()
    servers = _pasted(source, name) if source.startswith(("{", '"', "```")) and ":" in source else None
    in_use = REFERENCE.findall(files.current()[files.CONFIG])
    variables: dict[str, str] = {}
    servers = servers or {name: _typed(source)}
    for own, server in servers.items():
        if not NAME.fullmatch(own):
            raise errors.mcp_name_invalid()
        _add_extras(server, draft)
        variables |= _take_secrets(own, server, {*in_use, *variables})
    return servers, variables


def _typed(line: str) -> Json:
    if line.startswith(("http://", "https://")) and len(line.split()) == 1:
        return {"url": line}
    try:
        words = shlex.split(line.translate(STRAIGHT_QUOTES).replace("\\\n", " ").removeprefix("$ "))
    except ValueError:
        raise errors.mcp_quote_not_closed() from None
    variables = {}
    while words and (assignment := ASSIGNMENT.fullmatch(words[0])):
        variables[assignment[1]] = assignment[2]
        del words[0]
    if not words:
        raise errors.mcp_target_missing()
    return {"command": words[0], "args": words[1:], **({"env": variables} if variables else {})}


def _pasted(text: str, name: str) -> Json | None:
    """Takes a whole file, its list of servers, one entry of that, or one server. `None` for a quoted command."""
    text = re.sub(r"^```\w*|```$", "", text).strip().removesuffix(",")
    is_entry = text.startswith('"')
    if is_entry and not re.match(r'"[^"]*"\s*:', text):
        return None
    try:
        document = json.loads(f"{{{text}}}" if is_entry else text)
    except json.JSONDecodeError as error:
        raise errors.mcp_json_invalid(error.lineno, error.msg) from None
    if isinstance(document, dict):
        document = document.get("mcp", document)
    if isinstance(document, dict):
        document = next((document[key] for key in LISTS if key in document), document)
    if not isinstance(document, dict) or not document:
        raise errors.mcp_target_missing()
    if any(isinstance(document.get(key), str) for key in ("command", "url", "serverUrl")):
        document = {name: document}
    if name and len(document) == 1:
        return {name: _as_hermes_has_it(*document.values())}
    return {own: _as_hermes_has_it(server) for own, server in document.items()}


def _as_hermes_has_it(pasted: Any) -> Json:
    server = dict(pasted) if isinstance(pasted, dict) else {}
    if "serverUrl" in server:
        server["url"] = server.pop("serverUrl")
    if server.pop("type", None) == "sse":
        server["transport"] = "sse"
    if server.pop("disabled", False):
        server["enabled"] = False
    is_well_formed = all(isinstance(server.get(key, {}), dict) for key in ("env", "headers"))
    if not is_well_formed or not isinstance(server.get("url") or server.get("command"), str):
        raise errors.mcp_target_missing()
    return server


def _pairs(text: str, pattern: re.Pattern[str], form: str) -> dict[str, str]:
    pairs = {}
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if not line or line.startswith("#"):
            continue
        pair = pattern.fullmatch(line)
        if pair is None:
            raise errors.mcp_line_invalid(number, form)
        pairs[pair[1]] = re.sub(r"""^(["'])(.*)\1$""", r"\2", pair[2])
    return pairs


def _add_extras(server: Json, draft: Json) -> None:
    variables = _pairs(draft["variables"], ASSIGNMENT, "NAME=value")
    headers = _pairs(draft["headers"], HEADER, "Name: value")
    if "url" in server and variables:
        raise errors.mcp_variables_need_command()
    if "url" not in server and (headers or draft["oauth"]):
        raise errors.mcp_headers_need_url()
    for section, pairs in (("env", variables), ("headers", headers)):
        if pairs:
            server[section] = {**server.get(section, {}), **pairs}
    if draft["oauth"]:
        server["auth"] = "oauth"


def _take_secrets(name: str, server: Json, in_use: set[str]) -> dict[str, str]:
    """Another server's variable may have the same name, as `my-api` and `my_api` give one."""
    taken: dict[str, str] = {}
    for section in ("env", "headers"):
        for key, value in server.get(section, {}).items():
            text = str(value)
            if "${" in text or not secret_rules.parts((section, key), text):
                continue
            variable = re.sub(r"\W", "_", f"MCP_{name}_{key}").upper()
            while variable in in_use or variable in taken:
                variable += "_2"
            taken[variable] = SCHEME.sub("", text, count=1)
            server[section][key] = text.removesuffix(taken[variable]) + f"${{{variable}}}"
    return taken
