"""crew init"""

import sys

import click

from crew.admin.service import for_this_machine
from crew.base.errors import BadInput, CrewError
from crew.base.home import home
from crew.cli import service, telegram
from crew.cli.terminal import ask_secret, say
from crew.config.settings import config
from crew.models import setup
from crew.models.faults import ModelFault
from crew.models.routes import Endpoint
from workflows.server.check import require_readable_settings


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
