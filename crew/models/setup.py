"""Choosing routes from a provider's model list, testing them, and saving them."""

import math
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from crew.base import secrets
from crew.base.errors import BadInput, ToolError, suggest
from crew.config.editor import change_config
from crew.config.schema import BUILT_IN_PROVIDERS
from crew.config.settings import config
from crew.config.values import check_url
from crew.models import client
from crew.models.faults import ModelFault
from crew.models.messages import ModelMessage, ModelRequest, Reply
from crew.models.routes import Endpoint
from crew.models.windows import window_in
from crew.text import t
from crew.tools.base import tool
from crew.tools.signature import parse_arguments

SMALLEST_WINDOW = 64_000
TEST_SECONDS = 120


@dataclass(frozen=True)
class Model:
    id: str
    price: float | None  # US dollars for a million tokens, nine parts input to one of output.
    takes_tools: bool
    sees_images: bool
    window: int | None


@dataclass(frozen=True)
class Proposal:
    routes: list[str]
    vision_routes: list[str]
    models: dict[str, Model]  # By route.


def candidate(provider: str | None, url: str | None, pasted_key: str | None) -> Endpoint:
    """The endpoint that the owner describes. Nothing is saved."""
    name = provider or ("local" if url else "openrouter")
    known = config().providers.get(name)
    if not re.fullmatch(r"[A-Za-z]\w{0,39}", name, re.ASCII):
        raise BadInput("Name the provider with letters, digits and _ only.")
    if url:
        try:
            url = check_url(url.strip() if "://" in url else f"http://{url.strip()}")
        except ValueError as error:
            raise BadInput(f"That address will not do: {error}.") from None
        url += "/v1" if url.count("/") == 2 else ""
    elif known:
        url = known.base_url
    else:
        near = suggest(name, config().providers)
        raise BadInput(f"There is no provider '{name}'. {near} For a new one, give its URL.")
    # A saved key goes only to the address that it was saved for.
    saved_name = known.api_key_env if known and known.base_url == url else None
    if key := secrets.clean_key("The key", pasted_key or ""):
        return Endpoint(name, url, saved_name or f"{name.upper()}_API_KEY", key)
    return Endpoint(name, url, saved_name, secrets.key(saved_name) if saved_name else None)


def list_models(at: Endpoint) -> list[Model]:
    listing = client.get_json(at, "/models")
    entries = listing.get("data") if isinstance(listing, dict) else listing
    valid = [e for e in entries or () if isinstance(e, dict) and isinstance(e.get("id"), str)]
    return [_model(entry) for entry in valid]


def propose(at: Endpoint) -> Proposal:
    """The cheapest model that can use tools, a fallback from another maker, and one that sees."""
    listed = list_models(at)
    capable = [m for m in listed if m.takes_tools and "embed" not in m.id.lower()]
    # Free and router models have daily quotas or no fixed price, which a long job cannot live with.
    solid = [m for m in capable if m.price and (m.window or SMALLEST_WINDOW) >= SMALLEST_WINDOW]
    ranked = sorted(solid, key=lambda model: model.price or 0) or capable
    if not ranked:
        raise BadInput(
            f"{at.base_url} lists no model that can call tools. Load one, and try again."
        )
    first, *others = ranked
    maker = first.id.partition("/")[0]
    fallbacks = [model for model in others if model.id.partition("/")[0] != maker] or others
    seeing = [model for model in ranked if model.sees_images]

    def routes(models: list[Model]) -> list[str]:
        return [f"{at.provider}:{model.id}" for model in models]

    by_route = dict(zip(routes(listed), listed, strict=True))
    return Proposal(routes([first, *fallbacks[:1]]), routes(seeing[:1]), by_route)


@tool(read_only=True)
def confirm_setup(word: str) -> None:
    """Confirm that tool calls work."""


def try_tool_call(at: Endpoint, route: str) -> bool:
    """Whether the model answers with a valid tool call. Raises ModelFault if it cannot answer."""
    messages = [ModelMessage("user", "Call confirm_setup with the word 'ready'.")]
    # A small model may need forcing, but not every server accepts that, so it comes second.
    for forced in (False, True):
        reply = Reply()
        try:
            request = ModelRequest(route, messages, [confirm_setup], must_call=forced)
            client.complete(at, request, reply, TEST_SECONDS)
        except ModelFault:
            if not forced:
                raise
        for call in reply.calls:
            with suppress(ToolError):
                confirm_setup.signature.convert(parse_arguments(call.arguments))
                if call.name == confirm_setup.name:
                    return True
    return False


def try_routes(at: Endpoint, routes: list[str]) -> dict[str, str | None]:
    """What is wrong with each route, if anything. A bad key or no credit raises ModelFault."""
    problems: dict[str, str | None] = {}
    for route in routes:
        try:
            called = try_tool_call(at, route)
            problems[route] = None if called else t("answered, but made no tool call")
        except ModelFault as fault:
            if fault.kind == "account":
                raise
            problems[route] = str(fault)
    return problems


def routes_for(at: Endpoint, names: Iterable[str]) -> list[str]:
    models = (name.strip(", ").removeprefix(f"{at.provider}:") for name in names)
    return [f"{at.provider}:{model}" for model in dict.fromkeys(models) if model]


def save(at: Endpoint, routes: list[str], vision_routes: list[str]) -> None:
    changes: dict[str, Any] = {}
    provider: dict[str, str | None] = {"base_url": at.base_url}
    earlier = config().providers.get(at.provider)
    if at.key or (earlier and earlier.api_key_env):  # An earlier address's key must not follow.
        provider["api_key_env"] = at.key_name if at.key else None
    if provider != BUILT_IN_PROVIDERS.get(at.provider):
        changes["providers"] = {at.provider: provider}
    changes["routes"] = routes
    if vision_routes:
        changes["vision_routes"] = vision_routes
    if at.key_name and at.key:
        secrets.save_variable(at.key_name, at.key)
    change_config(changes)


def _model(entry: dict[str, Any]) -> Model:
    try:
        pricing = entry["pricing"]
        price = (0.9 * float(pricing["prompt"]) + 0.1 * float(pricing["completion"])) * 1e6
    except (LookupError, TypeError, ValueError):
        price = -1
    parameters = entry.get("supported_parameters")
    return Model(
        id=entry["id"],
        price=price if math.isfinite(price) and price >= 0 else None,
        takes_tools=parameters is None or "tools" in parameters,
        sees_images="image" in ((entry.get("architecture") or {}).get("input_modalities") or ()),
        window=window_in(entry),
    )
