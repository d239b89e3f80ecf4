"""Puts the routes together behind one door."""

import logging
from collections.abc import Callable
from http import HTTPStatus
from typing import Any

import bottle

from crew.errors import CrewError
from web import api, events, pages
from web.auth import Door
from web.http import Unauthorized, drain_body, error_json, status_for

log = logging.getLogger(__name__)

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def make_app(door: Door) -> Any:
    app = bottle.Bottle()
    app.config["crew.door"] = door
    for group in (api, events, pages):
        for entry in group.routes.entries:
            handler = _guarded(door, entry["callback"], entry.get("public", False))
            app.route(entry["path"], entry["method"], handler)
    # Unknown paths and methods come here, so they get the same checks and the same error shape.
    app.default_error_handler = _guarded(door, _not_routed, public=False)
    return app


def _guarded(door: Door, handler: Callable[..., Any], public: bool) -> Callable[..., Any]:
    def guarded(*args: Any, **kwargs: Any) -> Any:
        for name, value in HEADERS.items():
            bottle.response.set_header(name, value)
        try:
            door.check_source()
            if not public:
                door.check_login()
            return handler(*args, **kwargs)
        except CrewError as error:
            if isinstance(error, Unauthorized) and not _wants_json():
                return pages.see_other("/login")
            return _error(status_for(error), error.code, str(error))
        except Exception:
            log.exception("%s %s failed", bottle.request.method, bottle.request.path)
            return _error(500, "InternalError", "Crew hit a bug. The server's log has the details.")

    return guarded


def _not_routed(error: Any) -> str:
    phrase, request = HTTPStatus(error.status_code).phrase, bottle.request
    message = f"{phrase}: {request.method} {request.path[:200]}. docs/api.md lists the routes."
    return _error(error.status_code, phrase.replace(" ", ""), message)


def _error(status: int, code: str, message: str) -> str:
    drain_body()
    bottle.response.status = status
    if status == 401:
        bottle.response.set_header("WWW-Authenticate", "Bearer")
    return error_json(code, message) if _wants_json() else pages.error_page(message)


def _wants_json() -> bool:
    return bool(bottle.request.path.startswith(("/api/", "/healthz")))
