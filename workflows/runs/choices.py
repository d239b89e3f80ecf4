"""What the owner can choose for one conversation: the folder that it works in, and its model."""

import os
import re
from pathlib import Path

from crew import agents, workspace
from crew.agents import Agent
from crew.base.errors import BadInput, ToolError
from crew.base.files import storable
from crew.config.settings import config
from crew.db.connection import transaction
from crew.db.tables import Conversation
from crew.models.routes import endpoint, is_local, no_local_route
from crew.text import excerpt, t

USUAL = "default"


def folder_named(agent: Agent, given: str) -> str:
    """Its real path, or BadInput."""
    if "\0" in given or not os.path.isdir(expanded := os.path.expanduser(given)):  # noqa: PTH111, PTH112
        raise BadInput(
            t("There is no folder '{given}'. Name one that exists.", given=excerpt(given, 200))
        )
    if storable(real := str(Path(expanded).resolve())) != real:
        raise BadInput(t("That folder's name is not UTF-8. Rename it."))
    try:
        workspace.resolve(agent.working_in(real), ".")
    except ToolError:
        raise BadInput(
            t("{real} holds Crew's own files, which tools may not touch. Name another.", real=real)
        ) from None
    return real


def route_named(agent: Agent, given: str) -> str | None:
    """A whole route, or the model of one that is in use. None stands for the agent's own routes."""
    if (given := given.strip()).lower() in ("", USUAL):
        return None
    known = known_routes(agent)
    alike = [r for r in known if given.lower() in (r.lower(), r.partition(":")[2].lower())]
    provider, _, model = (alike[0] if len(alike) == 1 else given).partition(":")
    provider = next((name for name in config().providers if name.lower() == provider.lower()), "")
    if not (
        provider and re.fullmatch(r"\S{1,200}", model := model.strip()) and model.isprintable()
    ):
        raise BadInput(
            t(
                "“{given}” names no model. Give provider:model, such as {example}. "
                "The providers are {providers}.",
                given=excerpt(storable(given)),
                example=next(iter(known), "openrouter:openai/gpt-4o-mini"),
                providers=", ".join(config().providers),
            )
        )
    endpoint(route := f"{provider}:{model}")  # It says so if the key is missing.
    if agent.settings.private and not is_local(route):
        raise BadInput(no_local_route())
    return route


def known_routes(agent: Agent) -> list[str]:
    return list(dict.fromkeys([*agent.settings.routes, *config().routes, *config().vision_routes]))


def choose_model(conversation: Conversation, given: str) -> str:
    """/model. It counts from the next turn. With nothing given, it only says how things stand."""
    agent = agents.agent(conversation.agent)
    if given.strip():
        route = route_named(agent, given)
        with transaction():
            conversation.change(route=route)
    return model_in_words(agent, conversation.route)


def model_in_words(agent: Agent, route: str | None) -> str:
    if route:
        return t("This chat uses only {route}. /model default takes that back.", route=route)
    return t(
        "This chat uses the agent's own routes: {routes}. /model ROUTE chooses another.",
        routes=", ".join(agent.settings.routes),
    )


def rename(conversation_ref: str, typed: str) -> Conversation:
    if not (title := excerpt(storable(typed))):
        raise BadInput(t("A chat needs a title."))
    with transaction():
        (conversation := Conversation.named(conversation_ref)).change(title=title)
        return conversation
