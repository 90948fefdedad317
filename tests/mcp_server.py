"""An MCP server made with the official SDK. It speaks on its standard streams.

With `--oauth` it listens on loopback instead, prints its URL, and approves whoever asks to sign in.
"""

import os
import secrets
import socket
import sys
import time

import uvicorn
from mcp.server.auth.provider import AccessToken, AuthorizationCode, construct_redirect_uri
from mcp.server.auth.settings import AuthSettings, ClientRegistrationOptions
from mcp.server.fastmcp import FastMCP
from mcp.shared.auth import OAuthToken

TOKEN = "mcp-access-token"


class Authorizer:
    def __init__(self):
        self.clients = {}
        self.codes = {}

    async def get_client(self, client_id):
        return self.clients.get(client_id)

    async def register_client(self, client):
        self.clients[client.client_id] = client

    async def authorize(self, client, params):
        code = secrets.token_hex(16)
        self.codes[code] = AuthorizationCode(
            code=code,
            scopes=[],
            expires_at=time.time() + 300,
            client_id=client.client_id,
            code_challenge=params.code_challenge,
            redirect_uri=params.redirect_uri,
            redirect_uri_provided_explicitly=params.redirect_uri_provided_explicitly,
        )
        return construct_redirect_uri(str(params.redirect_uri), code=code, state=params.state)

    async def load_authorization_code(self, _client, code):
        return self.codes.get(code)

    async def exchange_authorization_code(self, _client, _code):
        return OAuthToken(access_token=TOKEN, expires_in=3600)

    async def load_access_token(self, token):
        return AccessToken(token=token, client_id="any", scopes=[]) if token == TOKEN else None


def with_tools(server):
    @server.tool()
    def add(a: int, b: int) -> str:
        """Adds two numbers."""
        has_key = os.environ.get("SUMS_API_KEY") == "key-of-the-server"
        return f"The sum is {a + b}{', with the key' * has_key}."

    @server.tool()
    def erase() -> str:
        """Erases everything."""
        return "Erased."

    return server


if "--oauth" in sys.argv:
    listener = socket.create_server(("127.0.0.1", 0))
    origin = f"http://127.0.0.1:{listener.getsockname()[1]}"
    registration = ClientRegistrationOptions(enabled=True)
    auth = AuthSettings(
        issuer_url=origin, resource_server_url=f"{origin}/mcp", client_registration_options=registration
    )
    app = with_tools(FastMCP("sums", auth_server_provider=Authorizer(), auth=auth)).streamable_http_app()
    print(f"{origin}/mcp", flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="critical")).run([listener])
elif "--broken" in sys.argv:
    sys.exit(f"The database at /nowhere refused {os.environ.get('SUMS_API_KEY')}")
else:
    with_tools(FastMCP("sums")).run()
