"""crew check"""

import logging
import sys

import click

from crew import agents
from crew.base.errors import ConfigError, CrewError
from crew.base.home import home
from crew.cli import telegram
from crew.cli.terminal import json_option, say, say_json, warn
from crew.db.connection import damage
from crew.mcp import servers
from crew.mcp.connections import tried
from crew.models import setup, windows
from crew.models.faults import ModelFault
from crew.models.messages import Reply
from crew.models.routes import endpoint
from workflows.mcp.tools import warnings_about
from workflows.model import spending
from workflows.office import health
from workflows.seams import engine
from workflows.server import process
from workflows.server.check import Findings, check_home


@click.command()
@click.option(
    "--online",
    is_flag=True,
    help="Also try a tool call on each route, and Telegram, mail, calendars and MCP.",
)
@json_option
def check(online: bool, as_json: bool) -> None:
    """Validate the home. Contacts nothing unless given --online."""
    home.open()
    logging.disable(logging.WARNING)  # What would be logged is what this prints.
    findings = check_home()
    findings.broken += filter(None, [_database_problem()])
    if online and not findings.unreadable:
        _check_routes_online(findings)
        findings.broken += filter(None, [telegram.problem()])
        for kind, name, account in health.accounts():
            findings.broken += [f"{kind}.{name}: {each}" for each in health.check(account)]
        with tried(list(servers.configured())) as opened:
            findings.broken += [each.trouble for each in opened if each.state != "connected"]
            findings.warnings += [words for each in opened for words in warnings_about(each)]
    if as_json:
        say_json({"errors": findings.errors, "warnings": findings.warnings})
    else:
        for label, problems in (("Warning", findings.warnings), ("Error", findings.errors)):
            for problem in problems:
                warn(f"{label}: {problem}")
        if not findings.errors:
            own_tools = (
                ", ".join(name for name in engine().all_tools() if name not in engine().tools)
                or "none"
            )
            say(f"{home.root} is in order.")
            say(f"Agents: {', '.join(agents.agent_ids())}. Your own tools: {own_tools}.")
    sys.exit(2 if findings.errors else 0)


def _database_problem() -> str | None:
    if not home.database.exists():
        return None
    try:
        process.open_home()
    except CrewError as error:
        return str(error)
    return damage()


def _check_routes_online(findings: Findings) -> None:
    crew = map(agents.agent, agents.agent_ids())
    for route in dict.fromkeys(route for agent in crew for route in agent.settings.routes):
        try:
            if not setup.try_tool_call(endpoint(route), route, count_aside_call):
                findings.warnings.append(f"{route} answered, but made no tool call.")
            findings.warnings += filter(None, [windows.small_window_warning(route)])
        except ConfigError:
            continue  # A missing key, which is reported already.
        except ModelFault as fault:
            findings.broken.append(f"{route}: {fault}.")


def count_aside_call(route: str, reply: Reply) -> None:
    process.open_home()
    spending.count_aside(route, reply)
