"""A provider's list of models, and the ones to propose from it."""

import math
import re
from dataclasses import dataclass
from typing import Any

from crew.base.errors import BadInput
from crew.config.providers import KnownProvider
from crew.models import client
from crew.models.routes import Endpoint
from crew.models.windows import window_in
from crew.text import t

SMALLEST_WINDOW = 64_000
_NOT_FOR_CHAT = re.compile(
    r"(?i)embed|:batch$|whisper|moderation|dall-e|"
    r"(^|[-/])(tts|transcribe|realtime|audio|image|imagen|veo|sora|guard|ocr|rerank|live)(-|$)"
)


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


def list_models(at: Endpoint) -> list[Model]:
    """Newest first, where the list says."""
    listing = client.get_json(at, "/models")
    entries = listing.get("data") if isinstance(listing, dict) else listing
    valid = [e for e in entries or () if isinstance(e, dict) and isinstance(e.get("id"), str)]
    valid.sort(key=lambda e: -e["created"] if isinstance(e.get("created"), int) else 0)
    return [_model(entry, at.known) for entry in valid if not _NOT_FOR_CHAT.search(entry["id"])]


def propose(at: Endpoint) -> Proposal:
    """The cheapest model that can use tools, a fallback from another maker, and one that sees."""
    listed = list_models(at)
    capable = [model for model in listed if model.takes_tools]
    # Free and router models have daily quotas or no fixed price, which a long job cannot live with.
    solid = [m for m in capable if m.price and (m.window or SMALLEST_WINDOW) >= SMALLEST_WINDOW]
    # With no prices to go by, a dear model is never proposed beside a cheap one.
    cheap = [m for m in capable if at.known.cheap and re.search(at.known.cheap, m.id)]
    ranked = sorted(solid, key=lambda model: model.price or 0) or cheap or capable
    if not ranked:
        raise BadInput(
            t("{url} lists no model that can call tools. Load one, and try again.", url=at.base_url)
        )
    first, *others = ranked
    maker = first.id.partition("/")[0]
    fallbacks = [model for model in others if model.id.partition("/")[0] != maker] or others
    seeing = [model for model in ranked if model.sees_images]

    def routes(models: list[Model]) -> list[str]:
        return [f"{at.provider}:{model.id}" for model in models]

    by_route = dict(zip(routes(listed), listed, strict=True))
    return Proposal(routes([first, *fallbacks[:1]]), routes(seeing[:1]), by_route)


def _model(entry: dict[str, Any], known: KnownProvider) -> Model:
    try:
        pricing = entry["pricing"]
        price = (0.9 * float(pricing["prompt"]) + 0.1 * float(pricing["completion"])) * 1e6
    except (LookupError, TypeError, ValueError):
        price = -1
    name, parameters = entry["id"].removeprefix(known.id_prefix), entry.get("supported_parameters")
    can = entry["capabilities"] if isinstance(entry.get("capabilities"), dict) else {}
    takes = (entry.get("architecture") or {}).get("input_modalities") or ()
    return Model(
        id=name,
        price=price if math.isfinite(price) and price >= 0 else None,
        takes_tools=(parameters is None or "tools" in parameters)
        and can.get("function_calling", True),
        sees_images=bool(
            "image" in takes
            or can.get("vision")
            or (known.seeing and re.search(known.seeing, name))
        ),
        window=window_in(entry),
    )
