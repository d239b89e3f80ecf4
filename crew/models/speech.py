"""Speech to text: by the owner's transcription route, or else on this machine."""

import threading
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from crew.config.settings import config
from crew.models import client
from crew.models.faults import ModelFault
from crew.models.messages import Reply, Usage
from crew.models.routes import endpoint, is_local, model_of
from crew.text import t

_one_at_a_time = threading.Lock()


def can_transcribe() -> bool:
    return bool(config().transcription_route or find_spec("faster_whisper"))


def route_for(only_here: bool) -> str:
    route = config().transcription_route
    is_allowed = route and (is_local(route) or not only_here)
    return route if route and is_allowed else f"whisper:{config().whisper_model}"


def transcribe(route: str, path: Path) -> Reply:
    """The transcript, with what it cost."""
    if route == config().transcription_route:
        at, timeout = endpoint(route), config().model_timeout_seconds
        return client.transcribe(at, model_of(route), path.name, path.read_bytes(), timeout)
    name = model_of(route)
    try:
        with _one_at_a_time:
            segments, _ = _whisper(name).transcribe(str(path))
            text = "".join(segment.text for segment in segments)
    except Exception as error:  # It fails in many ways: no download, no such model, bad audio.
        raise ModelFault(
            "rejected", t("the whisper_model '{name}' failed ({error})", name=name, error=error)
        ) from None
    return Reply(text, usage=Usage(cost=0))


@lru_cache(maxsize=1)
def _whisper(name: str) -> Any:
    from faster_whisper import WhisperModel

    return WhisperModel(name, device="cpu", compute_type="int8")
