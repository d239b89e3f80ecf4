"""Setting up a provider: its address and key, a test of each route, and saving them."""

import io
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import Any

from crew.base import secrets
from crew.base.errors import BadInput, ToolError, suggest
from crew.config.editor import change_config
from crew.config.providers import ProtocolName, known_as, name_for
from crew.config.schema import Provider
from crew.config.settings import config
from crew.config.values import check_url
from crew.models import client
from crew.models.faults import ModelFault
from crew.models.messages import Image, ModelMessage, ModelRequest, Reply
from crew.models.routes import Endpoint, provider_of
from crew.text import t
from crew.tools.base import tool
from crew.tools.signature import parse_arguments

TEST_SECONDS = 120
TEST_REPLY_TOKENS = 2000
Meter = Callable[[str, Reply], None]  # Given each test call that may have cost money.


def candidate(
    provider: str | None,
    url: str | None,
    pasted_key: str | None,
    protocol: ProtocolName | None = None,
) -> Endpoint:
    """The endpoint that the owner describes. Nothing is saved."""
    name = provider or ("local" if url else "openrouter")
    name = name if name in config().providers else name_for(name)
    saved = config().providers.get(name)
    if not re.fullmatch(r"[A-Za-z]\w{0,39}", name, re.ASCII):
        raise BadInput(t("Name the provider with letters, digits and _ only."))
    if not (url or saved):
        near = suggest(name, config().providers)
        raise BadInput(
            t(
                "There is no provider '{name}'. {near} For a new one, give its URL.",
                name=name,
                near=near,
            )
        )
    url = saved.base_url if saved and not url else _whole(url or "")
    # A saved key goes only to the address that it was saved for.
    same = saved if saved and saved.base_url == url else None
    key_name = same.api_key_env if same else None
    protocol = protocol or (same or known_as(name, url)).protocol
    if pasted := secrets.clean_key(t("The key"), pasted_key or ""):
        return Endpoint(name, url, key_name or f"{name.upper()}_API_KEY", pasted, protocol, True)
    key = secrets.key(key_name) if key_name else None
    return Endpoint(name, url, key_name, key, protocol, is_being_set_up=not key)


def name_at(url: str) -> str:
    """The provider that has this address, or else a name that none has."""
    providers, url = config().providers, _whole(url)
    same = (name for name, each in providers.items() if each.base_url == url)
    unused = (name for n in count(1) if (name := f"local{n if n > 1 else ''}") not in providers)
    return next(same, None) or next(unused)


def _whole(url: str) -> str:
    try:
        url = check_url(url.strip() if "://" in url else f"http://{url.strip()}")
    except ValueError as error:
        raise BadInput(t("That address will not do: {why}.", why=error)) from None
    return url + "/v1" if url.count("/") == 2 else url


@tool(read_only=True)
def confirm_setup(word: str) -> None:
    """Confirm that tool calls work."""


def try_tool_call(at: Endpoint, route: str, meter: Meter, images: Sequence[Image] = ()) -> bool:
    """Whether the model answers with a valid tool call. Raises ModelFault if it cannot answer."""
    messages = [ModelMessage("user", "Call confirm_setup with the word 'ready'.", images)]
    params = config().params.get(route, {})
    request = ModelRequest(
        route, messages, [confirm_setup], params=params, reply_room=TEST_REPLY_TOKENS
    )
    # A small model may need forcing, but not every server accepts that, so it comes second.
    if _confirms(_ask(at, request, meter)):
        return True
    with suppress(ModelFault):
        return _confirms(_ask(at, replace(request, must_call=True), meter))
    return False


def _ask(at: Endpoint, request: ModelRequest, meter: Meter) -> Reply:
    reply = Reply()
    try:
        client.complete(at, request, reply, TEST_SECONDS)
    except ModelFault as fault:
        if (fitted := client.refitted(at, request, fault)) is None:
            raise
    else:
        return reply
    finally:
        if reply.may_be_billed and (at.key or reply.usage.cost):
            meter(request.route, reply)
    return _ask(at, fitted, meter)


def _confirms(reply: Reply) -> bool:
    for call in reply.calls:
        with suppress(ToolError):
            confirm_setup.signature.convert(parse_arguments(call.arguments))
            if call.name == confirm_setup.name:
                return True
    return False


def try_routes(
    at: Endpoint, routes: list[str], meter: Meter, with_image: bool = False
) -> dict[str, str | None]:
    """What is wrong with each route, if anything. A bad key or no credit raises ModelFault."""
    problems: dict[str, str | None] = {}
    for route in routes:
        try:
            called = try_tool_call(at, route, meter, [_blank_image()] if with_image else [])
            problems[route] = None if called else t("answered, but made no tool call")
        except ModelFault as fault:
            if fault.kind == "account":
                raise
            problems[route] = str(fault)
    return problems


def _blank_image() -> Image:
    import PIL.Image  # Slow to import, and seldom needed.

    PIL.Image.new("RGB", (64, 64), "white").save(file := io.BytesIO(), "PNG")
    return Image("image/png", file.getvalue())


def routes_for(at: Endpoint, names: Iterable[str]) -> list[str]:
    models = (name.strip(", ").removeprefix(f"{at.provider}:") for name in names)
    return [f"{at.provider}:{model}" for model in dict.fromkeys(models) if model]


def save(at: Endpoint, routes: list[str], vision_routes: list[str]) -> None:
    changes: dict[str, Any] = {}
    provider: dict[str, Any] = {"base_url": at.base_url}
    earlier = config().providers.get(at.provider)
    if at.key or (earlier and earlier.api_key_env):  # An earlier address's key must not follow.
        provider["api_key_env"] = at.key_name if at.key else None
    if at.protocol != "chat" or (earlier and earlier.protocol != "chat"):
        provider["protocol"] = at.protocol
    if Provider(**provider) != earlier:
        changes["providers"] = {at.provider: provider}
    changes["routes"] = routes
    if "distrust_outside_text" not in config().model_fields_set:
        changes["distrust_outside_text"] = True
    if vision_routes:
        changes["vision_routes"] = vision_routes
    elif earlier and earlier.base_url != at.base_url and (seeing := config().vision_routes):
        changes["vision_routes"] = [each for each in seeing if provider_of(each) != at.provider]
    if at.key_name and at.key:
        secrets.save_variable(at.key_name, at.key)
    change_config(changes)
