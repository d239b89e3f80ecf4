"""Signing in to a server. The SDK's client discovers, registers, and refreshes tokens."""

import asyncio
from collections.abc import AsyncGenerator, Coroutine
from contextlib import aclosing, suppress
from functools import partial
from typing import Any, TypeVar

import httpx2
from mcp.client import oauth

from crew.base.errors import BadInput
from crew.base.secrets import redact
from crew.config.schema import McpSignIn
from crew.mcp import servers
from crew.mcp.token_store import TokenStore
from crew.text import excerpt, t

T = TypeVar("T")

CALLBACK = "/connections/mcp/{issuer_hash}/callback"
_OWNER = "owner"
_NO_PROXY = ("all://localhost", "all://127.0.0.1", "all://[::1]")


class WhenSignedIn(httpx2.Auth):
    """For one session. With no sign-in it leaves requests alone: a 401 need not be about OAuth."""

    def __init__(self, name: str, url: str) -> None:
        self._auth = _auth_at(name, url)
        self._has_signed = False

    async def async_auth_flow(
        self, request: httpx2.Request
    ) -> AsyncGenerator[httpx2.Request, httpx2.Response]:
        if (await self._auth.status()).state == "not_authorized":
            if self._has_signed:  # The server may still take the session for the owner's.
                raise oauth.AuthorizationRequiredError
            yield request
            return
        self._has_signed = True
        async with aclosing(self._auth.async_auth_flow(request)) as flow:
            with suppress(StopAsyncIteration):
                response = yield await anext(flow)
                while response.status_code != 401 or is_about_the_token(response):
                    response = yield await flow.asend(response)


def is_about_the_token(response: httpx2.Response) -> bool:
    """Such a request is sent again with a new one. A call's bare 401 may come after it has run."""
    challenge = response.headers.get("www-authenticate", "").lower()
    if response.status_code == 401:
        return "bearer" in challenge or b'"tools/call"' not in response.request.content
    return "insufficient_scope" in challenge


def begin(name: str, origin: str, session: str) -> str:
    """Returns where the owner signs in. From there, the browser is sent back to `origin`."""
    back = origin + CALLBACK
    return _run(_noted(name).start_authorization(session_id=session, redirect_uri=back)).url


def finish(came_back_to: str, session: str) -> str:
    """Returns the server's name."""
    finished = _run(_APP.finish_authorization(came_back_to, user_id=_OWNER, session_id=session))
    if finished.repeated and not is_signed_in(finished.account or ""):
        raise BadInput(t("That sign-in is unknown, or has expired. Start it again."))
    return finished.account or ""


def sign_in_with_browser(name: str) -> None:
    """Opens this machine's browser, and listens on loopback for it to come back."""
    _run(oauth.authorize_in_browser(_noted(name)))


def is_signed_in(name: str) -> bool:
    return bool(_with_tokens(name))


def sign_out(name: str) -> str:
    """Also if its address has changed, or it is gone. Returns what to tell the owner."""
    if not (revoked := [_run(auth.delete_tokens()) for auth in _with_tokens(name)]):
        if not _run(_STORE.addresses_of(name)):
            servers.to_sign_in_to(name)  # It says so if the name is mistyped.
        return t("Crew was not signed in to {name}.", name=name)
    if all(revoked):
        return t("Signed out of {name}.", name=name)
    return t(
        "Crew has deleted its tokens for {name}, but could not revoke them. "
        "Remove Crew in your account's settings there.",
        name=name,
    )


def _auth_at(name: str, url: str) -> oauth.UserAuth:
    """Tokens belong to a name and an address, so a changed address is never sent them."""
    return _APP.auth(url, user_id=_OWNER, account=name)


def _noted(name: str) -> oauth.UserAuth:
    url = servers.to_sign_in_to(name).url or ""
    _run(_STORE.note_address(name, url))
    return _auth_at(name, url)


def _with_tokens(name: str) -> list[oauth.UserAuth]:
    used = (_auth_at(name, url) for url in _run(_STORE.addresses_of(name)))
    return [auth for auth in used if _run(auth.get_tokens())]


def _sign_in_of(context: oauth.AuthContext) -> McpSignIn:
    server = servers.configured().get(context.account or "")
    return servers.with_variables(server).sign_in if server else McpSignIn()


async def _settings_for(context: oauth.AuthContext) -> oauth.ServerSettings:
    given = _sign_in_of(context)
    client = given.model_dump(exclude={"scopes"})
    return oauth.ServerSettings(
        client=oauth.RegisteredClient(**client) if given.client_id else None,
        redirect_uri=f"http://127.0.0.1:0{CALLBACK}",
    )


class _Steps(oauth.OAuthSteps):
    async def select_scopes(self, ctx: oauth.StepContext, found: oauth.Discovery, /) -> list[str]:
        added = _sign_in_of(ctx).scopes
        return list(dict.fromkeys([*await super().select_scopes(ctx, found), *added]))


_STORE = TokenStore()
_APP = oauth.OAuthApp(
    "Crew",
    store=_STORE,
    server_settings=_settings_for,
    steps=_Steps(),
    http_client_factory=partial(httpx2.AsyncClient, mounts=dict.fromkeys(_NO_PROXY)),
)


def _run(work: Coroutine[Any, Any, T]) -> T:
    try:
        return asyncio.run(work)
    except (oauth.OAuthError, ValueError, ImportError) as error:
        raise BadInput(_explained(error)) from None


def _explained(error: Exception) -> str:
    match error:
        case oauth.PreRegistrationRequiredError(issuer=issuer, redirect_uri=back):
            return t(
                "{issuer} lets in only apps that it knows. Register one there with the redirect "
                "address {address}. Then put its issuer, client_id and client_secret under the "
                "server's sign_in in config.yaml.",
                issuer=issuer,
                address=back,
            )
        case oauth.OAuthError(reason="access_denied"):
            return t("The sign-in was declined, so nothing has changed.")
        case oauth.OAuthError(reason="unknown_state" | "expired"):
            return t("That sign-in is unknown, or has expired. Start it again.")
        case oauth.OAuthError(reason="wrong_session"):
            return t("Finish a sign-in in the browser that began it, or start it again here.")
        case oauth.OAuthError(reason="insecure_server_url"):
            return t(
                "A sign-in needs https or localhost, for both the server and this page. "
                "If it is the page that has neither, run `crew mcp login` in a terminal."
            )
    return t("The sign-in failed: {cause}.", cause=excerpt(redact(str(error)), 300).rstrip("."))
