"""Signing in to a server. The SDK's client discovers, registers, and refreshes tokens."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

from mcp.client import oauth

from crew.base.errors import BadInput
from crew.base.secrets import redact
from crew.mcp import servers
from crew.mcp.token_store import TokenStore
from crew.mcp.transports import http_client
from crew.text import excerpt, t

T = TypeVar("T")

CALLBACK = "/connections/mcp/{issuer_hash}/callback"
_OWNER = "owner"


def auth_for(name: str) -> oauth.UserAuth:
    """Tokens belong to a name and an address, so a changed address is never sent them."""
    return _APP.auth(servers.to_sign_in_to(name).url or "", user_id=_OWNER, account=name)


def begin(name: str, origin: str, session: str) -> str:
    """Returns where the owner signs in. From there, the browser is sent back to `origin`."""
    back = origin + CALLBACK
    return _run(auth_for(name).start_authorization(session_id=session, redirect_uri=back)).url


def finish(came_back_to: str, session: str) -> str:
    """Returns the server's name."""
    finishing = _APP.finish_authorization(came_back_to, user_id=_OWNER, session_id=session)
    return _run(finishing).account or ""


def sign_in_with_browser(name: str) -> None:
    """Opens this machine's browser, and listens on loopback for it to come back."""
    _run(oauth.authorize_in_browser(auth_for(name)))


def is_signed_in(name: str) -> bool:
    return _run(auth_for(name).status()).state == "authorized"


def sign_out(name: str) -> str:
    """Returns what to tell the owner."""
    auth = auth_for(name)
    if not _run(auth.get_tokens()):
        return t("Crew was not signed in to {name}.", name=name)
    if _run(auth.delete_tokens()):
        return t("Signed out of {name}.", name=name)
    return t(
        "Crew has deleted its tokens for {name}, but could not revoke them. "
        "Remove Crew in your account's settings there.",
        name=name,
    )


async def _settings_for(context: oauth.AuthContext) -> oauth.ServerSettings:
    given = servers.to_sign_in_to(context.account or "").sign_in
    client = given.model_dump(exclude={"scopes"})
    return oauth.ServerSettings(
        client=oauth.RegisteredClient(**client) if given.client_id else None,
        redirect_uri=f"http://127.0.0.1:0{CALLBACK}",
    )


class _Steps(oauth.OAuthSteps):
    async def select_scopes(self, ctx: oauth.StepContext, found: oauth.Discovery, /) -> list[str]:
        added = servers.to_sign_in_to(ctx.account or "").sign_in.scopes
        return list(dict.fromkeys([*await super().select_scopes(ctx, found), *added]))


_APP = oauth.OAuthApp(
    "Crew",
    store=TokenStore(),
    server_settings=_settings_for,
    steps=_Steps(),
    http_client_factory=http_client,
)


def _run(work: Coroutine[Any, Any, T]) -> T:
    try:
        return asyncio.run(work)
    except (oauth.OAuthError, ValueError) as error:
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
