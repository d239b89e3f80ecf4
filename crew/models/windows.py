"""How much a route can be sent. Sizes are bytes of JSON, since each model counts tokens its way."""

import time
from dataclasses import replace
from typing import Any

from crew.agents import Agent
from crew.base.errors import CrewError
from crew.config.settings import config
from crew.models import client
from crew.models.routes import Endpoint, endpoint, model_of, provider_of

ASSUMED_WINDOW = 128_000
BYTES_PER_TOKEN = 3  # English takes about 4, and code, Vietnamese and Chinese about 3.
LONGEST_REPLY = 16_000
LISTING_SECONDS = 5
KEPT_SECONDS = 600

_listings: dict[str, tuple[float, dict[str, int]]] = {}


def budget_of(window: int) -> int:
    return (window - min(window // 5, LONGEST_REPLY)) * BYTES_PER_TOKEN


def window_of(agent: Agent, route: str, may_ask: bool = True) -> int:
    return configured_window(agent, route) or listed_window(route, may_ask) or ASSUMED_WINDOW


def configured_window(agent: Agent, route: str) -> int | None:
    setting = agent.settings.context_window
    return setting.get(route) if isinstance(setting, dict) else setting


def listed_window(route: str, may_ask: bool = True) -> int | None:
    provider = repr(config().providers.get(provider_of(route)))  # Another address has other models.
    expires_at, windows = _listings.get(provider, (0.0, {}))
    if may_ask and time.monotonic() >= expires_at:
        # Set first, so that turns which start together ask once.
        _listings[provider] = time.monotonic() + KEPT_SECONDS, windows
        windows = _ask_for_windows(route) or windows
        _listings[provider] = time.monotonic() + KEPT_SECONDS, windows
    model = model_of(route)
    return windows.get(model) or windows.get(f"{model}:latest") or windows.get("")


def window_in(entry: dict[str, Any]) -> int | None:
    """Under the names that OpenRouter, Ollama, Groq, vLLM and llama.cpp give it."""
    meta = entry["meta"] if isinstance(entry.get("meta"), dict) else {}
    named = [entry.get(key) for key in ("context_length", "context_window", "max_model_len")]
    return next((n for n in (*named, meta.get("n_ctx")) if type(n) is int and n > 0), None)


def is_ollama(at: Endpoint) -> bool:
    return at.provider == "ollama" or ":11434" in at.base_url


def _ask_for_windows(route: str) -> dict[str, int]:
    try:
        at = endpoint(route)
        if is_ollama(at):  # Only its list of loaded models has the size that it really uses.
            native = replace(at, base_url=at.base_url.removesuffix("/v1"))
            entries = client.get_json(native, "/api/ps", LISTING_SECONDS)["models"]
        else:
            entries = client.get_json(at, "/models", LISTING_SECONDS)["data"]
        sizes = {str(e.get("id") or e.get("name")): window_in(e) for e in entries}
    except (CrewError, LookupError, TypeError, AttributeError):
        return {}
    windows = {name: size for name, size in sizes.items() if size}
    if len(sizes) == len(windows) == 1 and not is_ollama(at):  # It answers to any name.
        windows[""] = max(windows.values())
    return windows
