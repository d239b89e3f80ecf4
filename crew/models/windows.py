"""How much a route can be sent. Sizes are bytes of JSON, since each model counts tokens its way."""

import time
from contextlib import suppress
from dataclasses import replace
from typing import Any

from crew.agents import Agent
from crew.base.errors import CrewError
from crew.config.providers import LoadedModels
from crew.config.settings import config
from crew.models import client
from crew.models.faults import ModelFault
from crew.models.messages import LONGEST_REPLY
from crew.models.routes import Endpoint, endpoint, model_of, provider_of
from crew.text import t

ASSUMED_WINDOW = 128_000
BYTES_PER_TOKEN = 3  # English takes about 4, and code, Vietnamese and Chinese about 3.
LISTING_SECONDS = 5
LOADING_SECONDS = 120
KEPT_SECONDS = 600
SMALLEST_TO_WORK_IN = 16_000

_listings: dict[str, tuple[float, dict[str, int]]] = {}


def reply_room_of(window: int) -> int:
    return min(window // 5, LONGEST_REPLY)


def budget_of(window: int) -> int:
    return (window - reply_room_of(window)) * BYTES_PER_TOKEN


def window_of(agent: Agent, route: str, may_ask: bool = True) -> int:
    return configured_window(agent, route) or listed_window(route, may_ask) or ASSUMED_WINDOW


def configured_window(agent: Agent, route: str) -> int | None:
    setting = agent.settings.context_window
    return setting.get(route) if isinstance(setting, dict) else setting


def listed_window(route: str, may_ask: bool = True) -> int | None:
    provider = repr(config().providers.get(provider_of(route)))  # Another address has other models.
    expires_at, windows = _listings.get(provider, (0.0, {}))
    # A local server lists a model only while it is loaded, which can change at any moment.
    is_awaited = client.protocol_of(route).provider.loaded and not _among(windows, route)
    if may_ask and (is_awaited or time.monotonic() >= expires_at):
        # Set first, so that turns which start together ask once.
        _listings[provider] = time.monotonic() + KEPT_SECONDS, windows
        windows = windows | _ask_for_windows(route)
        _listings[provider] = time.monotonic() + KEPT_SECONDS, windows
    return _among(windows, route)


def window_in(entry: dict[str, Any]) -> int | None:
    """Under the names that the known providers and vLLM give it."""
    meta = entry["meta"] if isinstance(entry.get("meta"), dict) else {}
    keys = ["loaded_context_length", "context_length", "context_window", "max_model_len"]
    # LM Studio gives each model's state, and loads it with less than its maximum.
    keys += ["max_input_tokens"] if "state" in entry else ["max_input_tokens", "max_context_length"]
    named = (*map(entry.get, keys), meta.get("n_ctx"))
    return next((n for n in named if type(n) is int and n > 0), None)


def unknown_window_warning(agent: Agent, route: str, assumed: int) -> str | None:
    """For a server that may have cut the prompt, because its window was not known in time."""
    if configured_window(agent, route) or (listed_window(route) or 0) >= assumed:
        return None
    return small_window_warning(route)


def small_window_warning(route: str) -> str | None:
    server = client.protocol_of(route).provider
    if not server.loaded or (window := listed_window(route) or 0) >= SMALLEST_TO_WORK_IN:
        return None
    size = f"{window:,}" if window else t("perhaps only 4,096")
    return t(
        "{route}: {server} gives it a window of {size} tokens, and silently drops the history that "
        "does not fit. Run it with {fix}, and set context_window to the same.",
        route=route,
        server=server.title,
        size=size,
        fix=server.loaded.fix,
    )


def _among(windows: dict[str, int], route: str) -> int | None:
    model = model_of(route)
    return windows.get(model) or windows.get(f"{model}:latest") or windows.get("")


def _ask_for_windows(route: str) -> dict[str, int]:
    with suppress(CrewError, LookupError, TypeError, AttributeError):
        at = endpoint(route)
        if at.known.loaded:
            with suppress(ModelFault):  # Another server may have taken its port.
                return _loaded_windows(at, at.known.loaded, route)
        entries = client.get_json(at, "/models", LISTING_SECONDS)["data"]
        windows = _windows_in(entries)
        # With one model, a server answers to any name.
        return (
            windows | {"": max(windows.values())} if len(entries) == len(windows) == 1 else windows
        )
    return {}


def _loaded_windows(at: Endpoint, loaded: LoadedModels, route: str) -> dict[str, int]:
    native = replace(at, base_url=at.base_url.removesuffix("/v1"))

    def listed() -> dict[str, int]:
        return _windows_in(client.get_json(native, loaded.path, LISTING_SECONDS)[loaded.key])

    if _among(windows := listed(), route) or not loaded.load_path:
        return windows
    asked = {"model": model_of(route), "stream": False}
    client.post_json(native, loaded.load_path, asked, LOADING_SECONDS)
    return listed()


def _windows_in(entries: Any) -> dict[str, int]:
    sizes = {str(entry.get("id") or entry.get("name")): window_in(entry) for entry in entries}
    return {name: size for name, size in sizes.items() if size}
