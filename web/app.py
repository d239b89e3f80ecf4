"""Puts the routes together behind one check of who asks."""

import logging
from collections.abc import Callable
from http import HTTPStatus
from typing import Any
from urllib.parse import quote

import bottle

from crew.admin.tokens import Scope
from crew.base.errors import CrewError
from crew.config.settings import config
from crew.db.connection import database
from crew.text import language, t
from web import api, events, files, metrics
from web.auth import Auth
from web.http import Unauthorized, drain_body, error_json, status_for
from web.pages import (
    accounts,
    approvals,
    branches,
    canvas,
    changes,
    chat,
    connections,
    costs,
    crew,
    demo,
    flow_files,
    flows,
    forgetting,
    jobs,
    login,
    marks,
    mcp_sign_in,
    memory,
    queue,
    runs,
    scripts,
    setup,
    telegram,
)
from web.rendering import render, see_other
from workflows.runs.naming import calls_in_words

log = logging.getLogger(__name__)

GROUPS = (
    *(*api.GROUPS, events, files, mcp_sign_in, metrics),
    *(approvals, canvas, chat, connections, costs, crew, demo, flows, jobs, login, memory, queue),
    *(accounts, branches, changes, flow_files, forgetting, marks, runs, scripts, setup, telegram),
)
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none'; "
        "frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",  # Or a link's host name would leave unclicked.
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def make_app(auth: Auth) -> Any:
    app = bottle.Bottle()
    app.config["crew.auth"] = auth
    # Bottle compiles all earlier routes again with each new one, which is a tenth of start-up.
    app.router._MAX_GROUPS_PER_PATTERN = 1
    for group in GROUPS:
        for entry in group.routes.entries:
            handler = _guarded(
                auth, entry["callback"], entry.get("public", False), _scope_of(entry)
            )
            app.route(entry["path"], entry["method"], handler)
    # Unknown paths and methods come here, so they get the same checks and the same error shape.
    app.default_error_handler = _guarded(auth, _not_routed, public=False)
    return app


def _scope_of(entry: dict[str, Any]) -> Scope | None:
    is_reading = entry["method"] == "GET" and entry["path"].startswith(("/api/", "/metrics"))
    scope: Scope | None = entry.get("scope", Scope.READ if is_reading else None)
    return scope


def _guarded(
    auth: Auth, handler: Callable[..., Any], public: bool, scope: Scope | None = None
) -> Callable[..., Any]:
    def guarded(*args: Any, **kwargs: Any) -> Any:
        language.set("en" if _is_api() else config().language)
        try:
            auth.check_source()
            if not public:
                auth.check_login(scope)
            with calls_in_words(bottle.request.method == "GET" and not _is_api()):
                answer = handler(*args, **kwargs)
        except CrewError as error:
            answer = _error(status_for(error), error.code, str(error))
            if isinstance(error, Unauthorized) and not _wants_json():
                answer = see_other("/login", next=_asked_for())
        except Exception:
            log.exception("%s %s failed", bottle.request.method, bottle.request.path)
            answer = _error(500, "InternalError", t("Crew hit a bug. Its log has the details."))
        finally:
            database.close()
        response = answer if isinstance(answer, bottle.HTTPResponse) else bottle.response
        for name, value in HEADERS.items():
            response.headers.setdefault(name, value)
        return answer

    return guarded


def _not_routed(error: Any) -> str:
    phrase, request = HTTPStatus(error.status_code).phrase, bottle.request
    message = f"{phrase}: {request.method} {request.path[:200]}. docs/api.md lists the routes."
    shown = message if _is_api() else t("There is no such page.")
    return _error(error.status_code, phrase.replace(" ", ""), shown)


def _error(status: int, code: str, message: str) -> str:
    drain_body()
    bottle.response.status = status
    if status == 401:
        bottle.response.set_header("WWW-Authenticate", "Bearer")
    if status == 429:
        bottle.response.set_header("Retry-After", "60")
    return error_json(code, message) if _wants_json() else render("error", message=message)


def _asked_for() -> str | None:
    """The page to go on to after a login."""
    request = bottle.request
    wanted = f"{quote(request.path)}?{request.query_string}".removesuffix("?")
    return wanted if request.method == "GET" and wanted != "/" else None


def _is_api() -> bool:
    return bool(
        bottle.request.path.startswith(("/api/", "/v1/", "/hooks/", "/healthz", "/metrics"))
    )


def _wants_json() -> bool:
    """The page's script asks for errors as JSON, to show them without losing what was typed."""
    return _is_api() or "HTTP_X_CREW_SCRIPT" in bottle.request.environ
