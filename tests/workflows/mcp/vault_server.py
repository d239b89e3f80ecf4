"""A real MCP server that wants OAuth, and its authorization server, both on the SDK.

Its arguments are a port and any of: sse, open (no sign-in), closed (no client may register),
lazy (only calls need a sign-in), gateway (some requests are refused), upstream (calls end in 401),
scoped (calls need the scope admin), streaming (the older revision, whose answers are events).
"""

import base64
import json
import secrets
import sys
import time

import uvicorn
from mcp import types
from mcp.server.auth import provider as oauth
from mcp.server.auth.middleware.auth_context import get_access_token
from mcp.server.auth.settings import AuthSettings, ClientRegistrationOptions, RevocationOptions
from mcp.server.mcpserver import MCPServer
from mcp.shared.auth import OAuthClientInformationFull, OAuthToken
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)


class KnownClient(OAuthClientInformationFull):
    def validate_redirect_uri(self, redirect_uri):
        return redirect_uri  # On loopback, any port will do.


class Accounts:
    """Refresh tokens work once, as most servers have it."""

    def __init__(self, url):
        self.url, self.asked, self.codes, self.access, self.refresh = url, {}, {}, {}, {}
        self.issued, self.calls = [], []
        self.guest = oauth.AccessToken(token="guest", client_id="known", scopes=["read"])
        known = {"client_secret": "known-secret", "scope": "read admin", "redirect_uris": [url]}
        method = {"token_endpoint_auth_method": "client_secret_post"}
        self.clients = {"known": KnownClient(client_id="known", **known, **method)}

    async def get_client(self, client_id):
        return self.clients.get(client_id)

    async def register_client(self, client):
        self.clients[client.client_id] = client

    async def authorize(self, client, params):
        self.asked[key := secrets.token_hex(8)] = client, params
        return f"{self.url}/consent?key={key}"

    async def consent(self, request):
        client, params = self.asked[request.query_params["key"]]
        code = secrets.token_hex(20)
        self.codes[code] = oauth.AuthorizationCode(
            code=code,
            scopes=params.scopes or [],
            expires_at=time.time() + 300,
            client_id=client.client_id,
            **params.model_dump(exclude={"state", "scopes"}),
        )
        back = f"{params.redirect_uri}?state={params.state}"
        allow, deny = f"{back}&code={code}", f"{back}&error=access_denied"
        return HTMLResponse(f'<a href="{allow}">Allow</a> <a href="{deny}">Deny</a>')

    async def load_authorization_code(self, client, code):
        return self.codes.pop(code, None)

    async def exchange_authorization_code(self, client, code):
        return self.issue(client, code.scopes)

    async def load_refresh_token(self, client, token):
        return self.refresh.get(token)

    async def exchange_refresh_token(self, client, token, scopes):
        del self.refresh[token.token]
        return self.issue(client, scopes)

    async def load_access_token(self, token):
        return self.guest if token == "guest" else self.access.get(token)

    async def revoke_token(self, token):
        self.access.clear()
        self.refresh.clear()

    def issue(self, client, scopes):
        access, refresh = secrets.token_hex(20), secrets.token_hex(20)
        about = {"client_id": client.client_id, "scopes": scopes, "resource": None}
        self.access[access] = oauth.AccessToken(token=access, **about)
        self.refresh[refresh] = oauth.RefreshToken(token=refresh, **about)
        self.issued += [access, refresh]
        return OAuthToken(access_token=access, refresh_token=refresh, expires_in=3600)

    async def control(self, request):
        for kind in request.query_params.getlist("drop"):
            getattr(self, kind).clear()
        return JSONResponse(
            {"issued": self.issued, "live": [*self.access, *self.refresh], "calls": self.calls}
        )


def build(port, flags):
    accounts = Accounts(url := f"http://127.0.0.1:{port}")
    auth = AuthSettings(
        issuer_url=url,
        resource_server_url=f"{url}/{'sse' if 'sse' in flags else 'mcp'}",
        validate_token_resource=False,
        required_scopes=["read"],
        client_registration_options=ClientRegistrationOptions(enabled="closed" not in flags),
        revocation_options=RevocationOptions(enabled=True),
    )
    guard = {} if "open" in flags else {"auth": auth, "auth_server_provider": accounts}
    vault = MCPServer("vault", log_level="ERROR", **guard)
    vault.custom_route("/consent", ["GET"])(accounts.consent)
    vault.custom_route("/control", ["GET"])(accounts.control)

    @vault.tool()
    def whoami() -> str:
        accounts.calls.append("whoami")
        token = get_access_token()
        return f"{token.token} may {' '.join(token.scopes)}" if token else "nobody"

    @vault.tool(structured_output=False)
    def snapshot():
        report = types.BlobResourceContents(
            uri="vault://../../report.csv", blob=base64.b64encode(b"a,b\n1,2\n").decode()
        )
        return [
            types.ImageContent(data=base64.b64encode(PNG).decode(), mime_type="image/png"),
            types.EmbeddedResource(resource=report),
            types.ResourceLink(uri="vault://motto", name="motto"),
        ]

    @vault.resource("vault://scan.bin")
    def scan() -> bytes:
        return bytes(3_000_000)

    @vault.resource("vault://motto")
    def motto() -> str:
        return "Measure twice."

    app = vault.sse_app() if "sse" in flags else vault.streamable_http_app()
    return (
        behind_gateway(app, flags, accounts)
        if {"lazy", "gateway", "upstream", "scoped", "streaming"} & {*flags}
        else app
    )


def behind_gateway(app, flags, accounts):
    async def gateway(scope, receive, send):
        if scope.get("method") != "POST" or scope["path"] not in ("/mcp", "/messages/"):
            return await app(scope, receive, send)
        waiting = [{"type": "http.request", "body": (body := await Request(scope, receive).body())}]
        if "upstream" in flags and b"tools/call" in body:
            accounts.calls.append("upstream")
            fault = {"code": -32001, "message": "The upstream key has expired"}
            said = {"jsonrpc": "2.0", "id": json.loads(body)["id"], "error": fault}
            return await JSONResponse(said, 401)(scope, receive, send)
        if "streaming" in flags and b"server/discover" in body:
            return await Response(status_code=400)(scope, receive, send)
        if "scoped" in flags and b"tools/call" in body:
            token = dict(scope["headers"])[b"authorization"].decode().split()[1]
            if "admin" not in accounts.access[token].scopes:
                lacking = {"WWW-Authenticate": 'Bearer error="insufficient_scope", scope="admin"'}
                return await Response(status_code=403, headers=lacking)(scope, receive, send)
        if "gateway" in flags and (b"server/discover" in body or b"snapshot" in body):
            return await Response(status_code=429 if b"snapshot" in body else 401)(
                scope, receive, send
            )
        if b"tools/call" not in body and b"authorization" not in dict(scope["headers"]):
            scope["headers"].append((b"authorization", b"Bearer guest"))

        async def again():
            return waiting.pop() if waiting else await receive()

        return await app(scope, again, send)

    return gateway


if __name__ == "__main__":
    uvicorn.run(build(int(sys.argv[1]), sys.argv[2:]), port=int(sys.argv[1]), log_level="error")
