"""crew init and crew check"""

import logging
import sys
import time

import click

from crew import agents
from crew.check import Findings, check_home, require_readable_settings
from crew.cli import service, telegram
from crew.cli.terminal import ask_secret, json_option, say, say_json, warn
from crew.config.settings import config
from crew.db.connection import damage, open_database
from crew.errors import BadInput, ConfigError, CrewError
from crew.home import home
from crew.mcp import servers
from crew.mcp.connections import WAIT_SECONDS, closing_servers, connections
from crew.models import setup, windows
from crew.models.faults import ModelFault
from crew.models.routes import Endpoint, endpoint
from crew.service import for_this_machine
from crew.tools.registry import BUILT_IN, all_tools

SMALLEST_FOR_OLLAMA = 16_000


@click.command()
@click.option("--provider", help="openrouter, ollama, or a name for the server at --url.")
@click.option("--url", help="An OpenAI-compatible server, such as http://127.0.0.1:8081/v1.")
@click.option("--model", "models", multiple=True, help="Use this one. Repeat it for a fallback.")
@click.option(
    "--yes",
    "-y",
    is_flag=True,
    help="Ask nothing. A key comes from the environment or the env file.",
)
@click.option(
    "--telegram",
    "only_telegram",
    is_flag=True,
    help="Only connect a Telegram bot, and pair with it.",
)
def init(
    provider: str | None, url: str | None, models: tuple[str, ...], yes: bool, only_telegram: bool
) -> None:
    """Set up a model provider: propose routes, test a tool call, and save them. Offers Telegram."""
    home.open()
    require_readable_settings()
    if not only_telegram:
        _set_up_model(provider, url, models, yes)
    may_offer = not yes and sys.stdin.isatty() and not config().telegram.allow
    if only_telegram or (may_offer and click.confirm("Connect Telegram too?")):
        telegram.connect()
    unit = for_this_machine([])
    may_offer = not (yes or only_telegram or unit.path.exists()) and sys.stdin.isatty()
    if may_offer and click.confirm("Start Crew at boot, and keep it running?"):
        service.set_up(unit)


def _set_up_model(
    provider: str | None, url: str | None, models: tuple[str, ...], yes: bool
) -> None:
    at = _choose_endpoint(provider, url, yes)
    try:
        routes, vision = (setup.routes_for(at, models), []) if models else _propose(at, yes)
        problems = setup.try_routes(at, routes)
    except ModelFault as fault:
        raise CrewError(f"{fault}. Nothing was saved.") from None
    for route, problem in problems.items():
        say(f"{route}: {problem or 'made a tool call'}.")
    working = [route for route, problem in problems.items() if not problem]
    if not working:
        if yes or not click.confirm("No model made a tool call. Save anyway, for plain chat?"):
            raise CrewError(
                "No model made a tool call, so nothing was saved. Try another with --model."
            )
        working = routes
    setup.save(at, working, vision)
    say(f'Saved to {home.config}. Next: `crew serve`, or `crew ask "hello"`.')


def _choose_endpoint(provider: str | None, url: str | None, yes: bool) -> Endpoint:
    if not (provider or url or yes):
        choice = click.prompt(
            "Provider: openrouter, ollama, or a server's URL", default="openrouter"
        ).strip()
        provider, url = (None, choice) if ":" in choice or "." in choice else (choice.lower(), None)
    at = setup.candidate(provider, url, None)
    if yes or at.provider == "ollama":
        if at.key_name and not at.key:
            raise BadInput(
                f"Set {at.key_name} in the environment or in {home.env}, or leave out --yes."
            )
        return at
    hint = (
        "Enter keeps the present one"
        if at.key
        else "it is not shown"
        if at.key_name
        else "Enter for none"
    )
    pasted = ask_secret(f"API key ({hint})")
    at = setup.candidate(provider, url, pasted)
    if at.key_name and not at.key:
        raise BadInput(
            f"{at.provider} needs a key. Make one in your account there, and run this again."
        )
    return at


def _propose(at: Endpoint, yes: bool) -> tuple[list[str], list[str]]:
    proposal = setup.propose(at)
    labelled = [*zip(("Route", "Fallback"), proposal.routes, strict=False)]
    for label, route in labelled + [("Vision", route) for route in proposal.vision_routes]:
        price = proposal.models[route].price
        say(f"{label:<9}{route}" + (f"  (about ${price:.2f} per million tokens)" if price else ""))
    replacing = f", in place of {', '.join(config().routes)}" if config().routes else ""
    if yes or click.confirm(f"Test and save these{replacing}?", default=True):
        return proposal.routes, proposal.vision_routes
    names = click.prompt("Models to use instead, in order, with spaces between").split()
    return setup.routes_for(at, names), []


@click.command()
@click.option(
    "--online", is_flag=True, help="Also try a tool call on each route, Telegram and MCP."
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
        with closing_servers():
            deadline = time.monotonic() + 3 * WAIT_SECONDS
            opened = connections(list(servers.configured()))
            findings.broken += [each.trouble for each in opened if not each.wait(deadline)]
    if as_json:
        say_json({"errors": findings.errors, "warnings": findings.warnings})
    else:
        for label, problems in (("Warning", findings.warnings), ("Error", findings.errors)):
            for problem in problems:
                warn(f"{label}: {problem}")
        if not findings.errors:
            own_tools = ", ".join(name for name in all_tools() if name not in BUILT_IN) or "none"
            say(f"{home.root} is in order.")
            say(f"Agents: {', '.join(agents.agent_ids())}. Your own tools: {own_tools}.")
    sys.exit(2 if findings.errors else 0)


def _database_problem() -> str | None:
    if not home.database.exists():
        return None
    try:
        open_database(home.database)
    except ConfigError as error:
        return str(error)
    return damage()


def _check_routes_online(findings: Findings) -> None:
    crew = map(agents.agent, agents.agent_ids())
    for route in dict.fromkeys(route for agent in crew for route in agent.settings.routes):
        try:
            if not setup.try_tool_call(endpoint(route), route):
                findings.warnings.append(f"{route} answered, but made no tool call.")
            findings.warnings += filter(None, [_window_warning(route)])
        except ConfigError:
            continue  # A missing key, which is reported already.
        except ModelFault as fault:
            findings.broken.append(f"{route}: {fault}.")


def _window_warning(route: str) -> str | None:
    window = windows.listed_window(route)
    if not windows.is_ollama(endpoint(route)) or (window or 0) >= SMALLEST_FOR_OLLAMA:
        return None
    size = f"a window of {window:,} tokens" if window else "a window of 4,096 tokens by default"
    return (
        f"{route}: Ollama gives it {size}, and silently drops the history that does not fit. "
        "Start Ollama with OLLAMA_CONTEXT_LENGTH=64000, and set context_window to the same."
    )
