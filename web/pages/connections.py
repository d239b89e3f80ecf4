"""Everything outside that Crew talks to, and how each stands."""

from datetime import datetime
from urllib.parse import urlsplit

from crew import agents
from crew.base.errors import ConfigError
from crew.config.settings import config
from crew.mcp import servers
from crew.mcp.connections import Connection, connections, refresh
from crew.models.routes import endpoint
from crew.reading.searching import provider_in
from crew.text import t
from web.http import Routes, form, query, whole_number
from web.pages import accounts, mcp_sign_in
from web.rendering import page, see_other
from workflows.mcp.tools import servers_of, tools_on, warnings_about
from workflows.model.metering import Providers
from workflows.seams import engine
from workflows.telegram.polling import Health

routes = Routes()
TOOLS_SHOWN = 50


@routes.get("/connections")
def show() -> str:
    crew = agents.all_readable()
    used = [route for agent in crew for route in agent.settings.routes] + config().vision_routes
    refresh(opened := connections(list(servers.configured())))
    return page(
        "connections",
        "connections",
        t("Connections"),
        providers=map(_provider, dict.fromkeys(route.partition(":")[0] for route in used)),
        telegram=engine().state(Health),
        accounts=accounts.cards(crew),
        told=accounts.last_told() if query("changed") else [],
        agent_ids=accounts.agent_choices(),
        search=provider_in(config().web_search),
        servers=[
            (each, [*tools_on(each).values()], [a.id for a in crew if each.name in servers_of(a)])
            for each in opened
        ],
        checked={
            each.name: _time_of_check(each) for each in opened if each.name == query("checked")
        },
        signed_in=[each.name for each in opened if mcp_sign_in.is_signed_in(each.name)],
        signing_in=query("sign_in"),
        sign_in_link=(link := mcp_sign_in.link_for(query("sign_in") or "")),
        sign_in_host=urlsplit(link or "").hostname,
        warnings_about=warnings_about,
        paged=query("server"),
        skip=whole_number("skip"),
        tools_shown=TOOLS_SHOWN,
    )


@routes.post("/connections")
def check_now() -> str:
    name = form().get("server", "")
    for connection in connections([name]):
        connection.check_now()
    return see_other("/connections", checked=name)


def _time_of_check(connection: Connection) -> str | None:
    """To the second, so that pressing again changes something."""
    at = connection.checked_at
    return f"{datetime.fromtimestamp(at, config().zone):%H:%M:%S}" if at else None


def _provider(name: str) -> tuple[str, str, float | None, str | None]:
    """Its name and address, when it was last called, and what is wrong."""
    called_at, problem = engine().state(Providers).last_calls.get(name) or (None, None)
    try:
        return name, endpoint(name).base_url, called_at, problem
    except ConfigError as error:
        return name, "", None, str(error)
