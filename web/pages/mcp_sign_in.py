"""Signing in to an MCP server, and out of it, from the Connections page."""

from contextlib import suppress
from dataclasses import dataclass, field

import bottle

from crew.base.errors import CrewError
from crew.base.home import home
from crew.mcp import servers
from crew.mcp.connections import connections
from crew.text import t
from web import auth
from web.http import Routes, form
from web.pages.accounts import tell
from web.rendering import see_other
from workflows.seams import engine

routes = Routes()


@dataclass
class _Links:
    """Where each browser's sign-in goes on. The page links there, so the owner sees the host."""

    by_session: dict[tuple[str, str], str] = field(default_factory=dict)


def link_for(name: str) -> str | None:
    return engine().state(_Links).by_session.get((_session(), name))


def is_signed_in(name: str) -> bool:
    if home.sign_ins.exists():
        with suppress(CrewError):  # Its connection says what is wrong.
            servers.load_sdk()
            from crew.mcp import oauth

            return oauth.is_signed_in(name)
    return False


@routes.post("/connections/mcp/sign-in")
def begin() -> str:
    servers.to_sign_in_to(name := form().get("server", ""))
    from crew.mcp import oauth

    link = oauth.begin(name, bottle.request.environ.get("HTTP_ORIGIN", ""), _session())
    engine().state(_Links).by_session[_session(), name] = link
    return see_other("/connections", sign_in=name)


@routes.get("/connections/mcp/<issuer>/callback")
def finish(issuer: str) -> str:
    servers.load_sdk()
    from crew.mcp import oauth

    name = oauth.finish(bottle.request.url, _session())
    engine().state(_Links).by_session.pop((_session(), name), None)
    return _check(name, t("Signed in to {name}.", name=name))


@routes.post("/connections/mcp/sign-out")
def sign_out() -> str:
    servers.load_sdk()
    from crew.mcp import oauth

    name = form().get("server", "")
    return _check(name, oauth.sign_out(name))


def _check(name: str, news: str) -> str:
    for connection in connections([name]):
        connection.check_now()
    return tell([news])


def _session() -> str:
    return auth.current().session() or "token"
