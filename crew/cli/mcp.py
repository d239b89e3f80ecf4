"""crew mcp"""

import logging
from secrets import token_hex

import click

from crew.base.errors import CrewError
from crew.base.home import home
from crew.cli.terminal import say, say_table, warn
from crew.mcp import servers
from crew.mcp.connections import tried
from workflows.mcp.tools import warnings_about
from workflows.server.check import require_readable_settings

NOWHERE = "http://127.0.0.1:8976"  # The browser fails to load it, and so keeps the address.


@click.group()
def mcp() -> None:
    """See how MCP servers stand, and sign in to those that ask for it."""
    home.open()
    require_readable_settings()
    logging.disable(logging.WARNING)  # What would be logged is what this prints.


@mcp.command("list")
def list_servers() -> None:
    """Connect to each server, and say how it stands."""
    with tried(list(servers.configured())) as opened:
        rows = [[each.name, each.transport, each.state, str(len(each.listed))] for each in opened]
        if rows:
            say_table(["Server", "Transport", "State", "Tools"], rows)
        else:
            say("No servers. Add one under mcp_servers in config.yaml.")
        for each in opened:
            for remark in warnings_about(each) if each.state == "connected" else [each.trouble]:
                warn(remark)


@mcp.command()
@click.argument("name")
@click.option(
    "--paste",
    is_flag=True,
    help="Sign in with a browser on another machine, and paste the address that it ends at.",
)
def login(name: str, paste: bool) -> None:
    """Sign in to a server in a browser."""
    servers.to_sign_in_to(name)
    from crew.mcp import oauth

    if paste:
        say(f"Open this address and sign in:\n\n{oauth.begin(name, NOWHERE, run := token_hex())}\n")
        asked = "The browser then fails to load a page at 127.0.0.1. Paste that page's address"
        oauth.finish(click.prompt(asked).strip(), run)
    else:
        warn("If your browser is on another machine, press Ctrl-C and add --paste.", dim=True)
        oauth.sign_in_with_browser(name)
    with tried([name]) as [connection]:
        if connection.state != "connected":
            raise CrewError(f"You are signed in, but: {connection.trouble}")
        say(f"Signed in to {name}. Its tools: {len(connection.listed)}.")


@mcp.command()
@click.argument("name")
def logout(name: str) -> None:
    """Delete a server's tokens, and ask it to revoke them."""
    servers.load_sdk()
    from crew.mcp import oauth

    say(oauth.sign_out(name))
