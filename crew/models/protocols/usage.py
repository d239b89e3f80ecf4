"""Token counts, under the names that each protocol and provider gives them."""

import math
from typing import Any

from crew.models.messages import Usage


def usage_in(usage: dict[str, Any]) -> Usage:
    """For chat completions and Responses, whose input count includes the cache's share."""
    prompt = _count(usage, "prompt_tokens", "input_tokens")
    completion = _count(usage, "completion_tokens", "output_tokens")
    if prompt is not None and (total := _count(usage, "total_tokens")) and total > prompt:
        completion = max(completion or 0, total - prompt)  # Gemini has its thinking only there.
    details = usage | _section(usage, "prompt_tokens_details", "input_tokens_details")
    cached = _count(details, "cached_tokens", "prompt_cache_hit_tokens", "num_cached_tokens") or 0
    written = _count(details, "cache_write_tokens") or 0
    return Usage(prompt, completion, _cost(usage), min(cached, prompt or 0), written)


def anthropic_usage_in(usage: dict[str, Any]) -> Usage:
    fresh = _count(usage, "input_tokens")
    cached = _count(usage, "cache_read_input_tokens") or 0
    written = _count(usage, "cache_creation_input_tokens") or 0
    prompt = None if fresh is None else fresh + cached + written
    return Usage(prompt, _count(usage, "output_tokens"), _cost(usage), cached, written)


def _cost(usage: dict[str, Any]) -> float | None:
    cost = _amount(usage.get("cost"))
    if cost is not None and usage.get("is_byok"):
        cost += _amount(_section(usage, "cost_details").get("upstream_inference_cost")) or 0
    return cost


def _section(usage: dict[str, Any], *names: str) -> dict[str, Any]:
    return next((usage[name] for name in names if isinstance(usage.get(name), dict)), {})


def _count(usage: dict[str, Any], *names: str) -> int | None:
    amounts = (_amount(usage[name]) for name in names if name in usage)
    return next((int(amount) for amount in amounts if amount is not None), None)


def _amount(value: Any) -> float | None:
    try:
        amount = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return amount if math.isfinite(amount) and 0 <= amount < 1e12 else None
