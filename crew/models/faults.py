"""What can go wrong with a model call, sorted by what to do about it."""

import math
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, Literal

from crew.base import clock
from crew.base.errors import CrewError
from crew.base.files import storable
from crew.base.home import home
from crew.base.secrets import redact
from crew.models.routes import Endpoint
from crew.text import excerpt

# down: it may pass, so wait.       empty, markup: a useless reply, so ask a few more times.
# rejected: try another route.      account: only the owner can mend it, so
#                                   try another provider.
# overflow: send less, or else try another route.
# broken: down, but in mid-reply. Each such try may be billed, so the waiting has an end.
Kind = Literal["down", "broken", "empty", "markup", "rejected", "overflow", "account"]

_OVERFLOW = re.compile(
    "context[ _](length|window|size)|maximum prompt length|prompt is too long"
    "|exceeds the maximum number of tokens",
    re.IGNORECASE,
)
_NO_CREDIT = re.compile(r"(?i)insufficient_quota|key limit exceeded|credit balance is too low")
_CODE_OF_TYPE = {
    "authentication": 401,
    "invalid_api_key": 401,
    "payment_required": 402,
    "insufficient_quota": 402,
    "rate_limit_exceeded": 429,
    "provider_overloaded": 503,
    "provider_unavailable": 502,
    "invalid_request": 400,
    "invalid_request_error": 400,
}


class ModelFault(CrewError):
    def __init__(self, kind: Kind, message: str, retry_after: float = 0) -> None:
        super().__init__(storable(redact(message)))
        self.kind = kind
        self.retry_after = retry_after


def fault_from(error: Any, status: int, headers: Mapping[str, str], at: Endpoint) -> ModelFault:
    """Reads an error in any of the shapes that providers send, at any HTTP status."""
    details = error if isinstance(error, dict) else {"message": error}
    metadata = details["metadata"] if isinstance(details.get("metadata"), dict) else {}
    said = excerpt(redact(str(details.get("message") or "no reason given")), 300).rstrip(".")
    if metadata.get("raw"):
        said += f" ({excerpt(redact(str(metadata['raw'])), 300)})"
    code = _code(details, metadata, status)
    if code < 500 and _NO_CREDIT.search(f"{said} {details.get('type')}"):
        code = 402
    wait = _retry_after(headers.get("retry-after", ""))

    if code != 429 and _OVERFLOW.search(
        f"{said} {details.get('type')} {metadata.get('error_type')}"
    ):
        return ModelFault(
            "overflow",
            f"the request is too long for this model ({said}). "
            "Send less at once, or use a model with a larger window",
        )
    if code == 401 or (code in (400, 403) and re.search(r"(?i)api[ _]?key", said)):
        return ModelFault("account", f"{at.provider} refused the key ({said}). {_key_fix(at)}")
    if code == 402 and not (wait or metadata.get("limit_source") == "openrouter_in_flight_budget"):
        return ModelFault(
            "account",
            f"{at.provider} has no credit for this call ({said}). "
            "Add credit there, or raise the key's spending limit",
        )
    if code in (402, 408, 409, 425, 429) or code >= 500:
        return ModelFault("down", f"error {code}: {said}", wait)
    fix = (
        ". Check the model's name and the provider's base_url" if code < 400 or code == 404 else ""
    )
    return ModelFault("rejected", f"error {code}: {said}{fix}")


def _code(details: dict[str, Any], metadata: dict[str, Any], status: int) -> int:
    if code := _CODE_OF_TYPE.get(str(metadata.get("error_type"))):
        return code
    given = str(details.get("code"))
    if re.fullmatch(r"[45]\d\d", given):
        return int(given)
    fallback = _CODE_OF_TYPE.get(str(details.get("type")), 502) if status == 200 else status
    return _CODE_OF_TYPE.get(given, fallback) if status in (200, 429) else status


def _key_fix(at: Endpoint) -> str:
    if not at.key_name:
        return f"Give that provider an api_key_env in {home.config}, and put the key in {home.env}"
    if os.environ.get(at.key_name):
        return f"Correct {at.key_name} in Crew's environment, which beats the env file, and restart"
    return f"Put a valid {at.key_name} in {home.env}"


def _retry_after(header: str) -> float:
    seconds = 0.0
    try:
        seconds = float(header)
    except ValueError:
        with suppress(ValueError):
            seconds = parsedate_to_datetime(header).timestamp() - clock.now()
    return min(max(seconds, 0), 86400) if math.isfinite(seconds) else 0
