"""Reading requests and writing errors, the same way for every route."""

import json
from collections.abc import Callable
from typing import Any, TypeVar
from urllib.parse import parse_qsl

import bottle
from pydantic import BaseModel, ConfigDict, ValidationError

from crew.base import errors
from crew.base.errors import BadInput, CrewError, TooLarge
from crew.base.files import decode, storable
from crew.base.secrets import redact
from crew.text import t

LARGEST_BODY = 1_000_000
_MOST_DRAINED = 64_000_000

Handler = TypeVar("Handler", bound=Callable[..., Any])
Shape = TypeVar("Shape", bound=BaseModel)


class Unauthorized(CrewError):
    pass


class Forbidden(CrewError):
    pass


class TooManyStreams(CrewError):
    pass


_STATUS: dict[type, int] = {
    Unauthorized: 401,
    Forbidden: 403,
    errors.NotFound: 404,
    errors.TooLarge: 413,
    errors.TooMany: 429,
    errors.BadInput: 400,
    errors.Conflict: 409,
    errors.StorageUnavailable: 503,
    TooManyStreams: 503,
}


class Routes:
    """A group of routes. Unlike Bottle's decorators, these keep a handler's types."""

    def __init__(self) -> None:
        self.entries: list[dict[str, Any]] = []

    def get(self, path: str, **options: Any) -> Callable[[Handler], Handler]:
        return self._add("GET", path, options)

    def post(self, path: str, **options: Any) -> Callable[[Handler], Handler]:
        return self._add("POST", path, options)

    def _add(self, method: str, path: str, options: dict[str, Any]) -> Callable[[Handler], Handler]:
        def register(handler: Handler) -> Handler:
            self.entries.append({"path": path, "method": method, "callback": handler, **options})
            return handler

        return register


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True, coerce_numbers_to_str=True)


def status_for(error: CrewError) -> int:
    return next((_STATUS[kind] for kind in type(error).__mro__ if kind in _STATUS), 500)


def error_json(code: str, message: str) -> str:
    bottle.response.content_type = "application/json"
    if bottle.request.path.startswith("/v1/"):
        return openai_error(bottle.response.status_code, code, message)
    return json.dumps({"error": {"code": code, "message": redact(message)}})


def openai_error(status: int, code: str, message: str) -> str:
    kind = "server_error" if status >= 500 else "invalid_request_error"
    code = {"Unauthorized": "invalid_api_key", "NotFound": "model_not_found"}.get(code, code)
    about = {"message": redact(message), "type": kind, "param": None, "code": code}
    return json.dumps({"error": about})


def raw_body(largest: int = LARGEST_BODY) -> bytes:
    """Reads the stream itself: cheroot has undone any chunking, and Bottle would try again."""
    stream = bottle.request.environ["wsgi.input"]
    promised = bottle.request.content_length
    if promised > largest or len(data := stream.read(largest + 1)) > largest:
        raise TooLarge(t("That is over the limit of {n} MB. Send less.", n=largest // 1_000_000))
    if len(data) < promised:
        raise BadInput(t("The connection dropped before the whole request arrived. Send it again."))
    return bytes(data)


def drain_body() -> None:
    """A client that is still sending when we hang up sees a reset instead of our answer."""
    stream = bottle.request.environ["wsgi.input"]
    if bottle.request.content_length <= _MOST_DRAINED:
        for _ in range(_MOST_DRAINED // 65536):
            if not stream.read(65536):
                break


def any_json(largest: int = LARGEST_BODY, if_empty: bytes = b"{}") -> Any:
    try:
        return json.loads(raw_body(largest).strip() or if_empty)
    except (ValueError, RecursionError) as error:
        raise BadInput(t("The body is not valid JSON: {error}.", error=error)) from None


def json_body(shape: type[Shape], largest: int = LARGEST_BODY) -> Shape:
    if not isinstance(given := any_json(largest), dict):
        raise BadInput(t("The body must be a JSON object."))
    try:
        return shape.model_validate(
            {storable(k): storable(v) if isinstance(v, str) else v for k, v in given.items()}
        )
    except ValidationError as invalid:
        faults = "; ".join(f"{str(e['loc'][0])[:40]}: {e['msg']}" for e in invalid.errors()[:5])
        raise BadInput(
            t(
                "{faults}. The fields are {names}.",
                faults=faults,
                names=", ".join(shape.model_fields),
            )
        ) from None


def form(largest: int = 10 * LARGEST_BODY) -> dict[str, str]:
    # Percent-encoding can make text nine times as long as it is.
    fields = parse_qsl(decode(raw_body(largest)), keep_blank_values=True)
    return {name: value.replace("\r\n", "\n") for name, value in fields}


def query(name: str) -> str | None:
    return bottle.request.query.getunicode(name) or None


def page_size() -> int:
    return whole_number("limit", 50)


def whole_number(name: str, default: int = 0) -> int:
    given = query(name) or str(default)
    if not (given.isascii() and given.isdigit() and len(given) < 18):
        raise BadInput(t("Give {name} as a whole number, such as 50.", name=name))
    return int(given)
