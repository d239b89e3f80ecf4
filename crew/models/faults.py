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
from crew.text import excerpt, t

# down: it may pass, so wait.       empty, garbled, markup: a useless reply, so ask again.
# rejected: try another route.      account: only the owner can mend it, so
#                                   try another provider.
# overflow: send less, or else try another route.
# broken: down, but in mid-reply. Each such try may be billed, so the waiting has an end.
Kind = Literal["down", "broken", "empty", "garbled", "markup", "rejected", "overflow", "account"]

_OVERFLOW = re.compile(
    "context[ _](length|window|size|limit)|maximum prompt length|(prompt|input) is too long"
    "|exceeds the maximum number of tokens|request[ _]too[ _]large|string_above_max_length"
    "|reduce the length of the messages",
    re.IGNORECASE,
)
_REPLY_LIMIT = re.compile(
    r"(?:can only afford|max_tokens: \d+ >|max_\w*tokens\b.{0,80}?(?:at most|equal to|is \[1,))"
    r" `?(\d{1,9})\b"
)
_GARBLED = re.compile(r"(?i)tool_use_failed|output_parse_failed|malformed_function_call")
# llama.cpp answers 500 for a history or a tool that it can never take.
_CANNOT_TAKE = re.compile(r"(?i)json schema|jinja|chat template|grammar")
_REFUSING_CODE = re.compile("policy|invalid|image|mismatch|unsupported|filter")  # In a stream.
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
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "rate_limit_error": 429,
    "overloaded_error": 529,
}


class ModelFault(CrewError):
    def __init__(
        self, kind: Kind, message: str, retry_after: float = 0, may_be_billed: bool = False
    ) -> None:
        super().__init__(storable(redact(message)))
        self.kind, self.retry_after, self.may_be_billed = kind, retry_after, may_be_billed
        self.reply_limit: int | None = None  # The longest reply that the provider would allow.
        # The whole error, if it was something in the request that the provider would not take.
        self.complaint = ""


def fault_from(error: Any, status: int, headers: Mapping[str, str], at: Endpoint) -> ModelFault:
    """Reads an error in any of the shapes that providers send, at any HTTP status."""
    details = error if isinstance(error, dict) else {"message": error}
    metadata = details["metadata"] if isinstance(details.get("metadata"), dict) else {}
    said = excerpt(redact(str(details.get("message") or t("no reason given"))), 300).rstrip(".")
    if metadata.get("raw"):
        said += f" ({excerpt(redact(str(metadata['raw'])), 300)})"
    code = _code(details, metadata, status)
    if code < 500 and _NO_CREDIT.search(f"{said} {details.get('type')}"):
        code = 402
    wait = _retry_after(headers.get("retry-after", ""))
    names = (details.get("code"), details.get("type"), metadata.get("error_type"))
    whole = " ".join(map(str, (details.get("message"), metadata.get("raw"), *names)))[:20_000]

    if _GARBLED.search(whole):
        return ModelFault(
            "garbled", t("the model's tool call was malformed ({said})", said=said), 0, True
        )
    is_busy = code == 429 and "too large" not in whole.lower()
    if code == 413 or (not is_busy and _OVERFLOW.search(whole)):
        fault = ModelFault(
            "overflow",
            t(
                "the request is too long for this model ({said}). Send less at once, or use a "
                "model with a larger window",
                said=said,
            ),
        )
    elif code == 500 and _CANNOT_TAKE.search(whole):
        fault = ModelFault("rejected", t("error {code}: {said}", code=code, said=said))
    else:
        is_held = metadata.get("limit_source") == "openrouter_in_flight_budget"
        fault = _by_code(code, said, wait, is_held, at)
    if fault.kind in ("rejected", "overflow") and code >= 400 and code not in (404, 405):
        fault.complaint = f"{whole} {details.get('param')}"
    if limit := _REPLY_LIMIT.search(whole):
        # A balance shrinks while other calls run.
        fault.reply_limit = int(int(limit[1]) * (0.9 if code == 402 else 1))
    return fault


def _by_code(code: int, said: str, wait: float, is_credit_held: bool, at: Endpoint) -> ModelFault:
    if code == 401 or (code in (400, 403) and re.search(r"(?i)api[ _]?key", said)):
        refused = t("{name} refused the key ({why}).", name=at.provider, why=said)
        return ModelFault("account", f"{refused} {_key_fix(at)}")
    if code == 402 and not (wait or is_credit_held):
        return ModelFault(
            "account",
            t(
                "{provider} has no credit for this call ({said}). Add credit there, or raise the "
                "key's spending limit",
                provider=at.provider,
                said=said,
            ),
        )
    if code in (402, 408, 409, 425, 429) or code >= 500:
        return ModelFault("down", t("error {code}: {said}", code=code, said=said), wait)
    fix = ""
    if at.is_being_set_up:
        fix = (
            ". " + t("Check the address and the model's name") if code < 400 or code == 404 else ""
        )
    elif "/responses" in said and at.protocol == "chat":
        fix = ". " + t(
            "Give {provider} `protocol: responses` in {file}",
            provider=at.provider,
            file=home.config,
        )
    elif code < 400 or code == 404:
        fix = ". " + t("Check the model's name, and the provider's base_url and protocol")
    return ModelFault("rejected", t("error {code}: {said}{fix}", code=code, said=said, fix=fix))


def _code(details: dict[str, Any], metadata: dict[str, Any], status: int) -> int:
    if code := _CODE_OF_TYPE.get(str(metadata.get("error_type"))):
        return code
    given = str(details.get("code"))
    if re.fullmatch(r"[45]\d\d", given):
        return int(given)
    if status == 200 and given not in _CODE_OF_TYPE and _REFUSING_CODE.search(given):
        return 400
    fallback = _CODE_OF_TYPE.get(str(details.get("type")), 502) if status == 200 else status
    return _CODE_OF_TYPE.get(given, fallback) if status in (200, 429) else status


def _key_fix(at: Endpoint) -> str:
    if at.is_being_set_up:
        return (
            t("Paste the right one") if at.key else t("None was sent to this address, so paste one")
        )
    if not at.key_name:
        return t(
            "Give that provider an api_key_env in {file}, and put the key in {env}",
            file=home.config,
            env=home.env,
        )
    if os.environ.get(at.key_name):
        return t(
            "Correct {key_name} in Crew's environment, which beats the env file, and restart",
            key_name=at.key_name,
        )
    return t("Put a valid {key_name} in {file}", key_name=at.key_name, file=home.env)


def _retry_after(header: str) -> float:
    seconds = 0.0
    try:
        seconds = float(header)
    except ValueError:
        with suppress(ValueError):
            seconds = parsedate_to_datetime(header).timestamp() - clock.now()
    return min(max(seconds, 0), 86400) if math.isfinite(seconds) else 0
