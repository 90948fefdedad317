"""What each kind of edit asks of config.yaml and of .env."""

from collections.abc import Mapping

from . import Json, extensions, mcp_drafts, mcp_servers, provider, speech, yaml_text
from .files import CONFIG, Texts


def wanted(edit: Json, texts: Texts) -> tuple[list[Json], Mapping[str, str | None]]:
    """The changes to the config, and the variables to set or remove."""
    ((kind, request),) = edit.items()
    match kind:
        case "values":
            return request, {}
        case "key":
            return [], {request["name"]: request["value"]}
        case "several":
            return request["values"], request["keys"]
        case "provider":
            return provider.settings_for(request, texts)
        case "mcp_server" | "catalog_server":
            read = mcp_drafts.from_text if kind == "mcp_server" else mcp_drafts.from_catalog
            servers, variables = read(request)
            return mcp_servers.additions(servers, yaml_text.load(texts[CONFIG])), variables
        case "mcp_tools":
            return mcp_servers.tool_switches(request), {}
        case "plugin":
            return extensions.plugin_switch(request, yaml_text.load(texts[CONFIG])), {}
        case "speech":
            return speech.choice(request, texts)
        case _:
            return [], {}
