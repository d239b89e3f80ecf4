"""Fitting a request to a route by what the route has said of earlier ones."""

from dataclasses import dataclass, field, replace
from typing import Any

from crew.base import clock
from crew.config.providers import Quirk
from crew.config.settings import config
from crew.models import client
from crew.models.faults import ModelFault
from crew.models.messages import ModelRequest
from crew.models.routes import Endpoint
from crew.text import t
from tasks.steps import Retry
from tasks.table import Step
from workflows.seams import engine

LIMIT_KEPT_SECONDS = 600  # Credit may have been added.


@dataclass
class _Learned:
    """By route. It enters here once a request with it has worked."""

    quirks: dict[str, frozenset[Quirk]] = field(default_factory=dict)
    reply_limits: dict[str, tuple[int, float]] = field(default_factory=dict)


def fitted(step: Step, request: ModelRequest) -> ModelRequest:
    route, learned = request.route, engine().state(_Learned)
    trial, params = _trial(step, route), config().params.get(route, {})
    quirks = learned.quirks.get(route, frozenset()).union(map(Quirk, trial.get("quirks", ())))
    limit, until = learned.reply_limits.get(route, (None, 0))
    limit = trial.get("reply_limit") or (limit if until > clock.now() else None)
    if route in step.state.get("untyped", ()):
        request = replace(request, schema=None)
    if not (params or quirks or limit):
        return request
    return replace(request, params=params, quirks=quirks, reply_limit=limit)


def keep_what_worked(step: Step, request: ModelRequest) -> None:
    if trial := _trial(step, request.route):
        learned = engine().state(_Learned)
        learned.quirks[request.route] = request.quirks
        if limit := trial.get("reply_limit"):
            learned.reply_limits[request.route] = limit, clock.now() + LIMIT_KEPT_SECONDS


def refit(step: Step, at: Endpoint, sent: ModelRequest, fault: ModelFault) -> Retry | None:
    """Asks the same route again, in a form that it may take."""
    route = sent.route
    if better := client.refitted(at, sent, fault):
        trial = {"quirks": sorted(better.quirks), "reply_limit": better.reply_limit}
        step.state.setdefault("fitting", {})[route] = trial
        if better.reply_limit != sent.reply_limit:
            why = t(
                "it allows a reply of only {reply_limit} tokens. Asking for that.",
                reply_limit=f"{better.reply_limit:,}",
            )
            return Retry(clock.now(), f"{route}: {why}")
        return Retry(
            clock.now(),
            t("{route}: {fault}. Asking in the form that it wants.", route=route, fault=fault),
        )
    if fault.kind == "rejected" and sent.schema:
        step.state.setdefault("untyped", []).append(route)  # The prompt has the form too.
        return Retry(
            clock.now(), t("{route}: {fault}. Asking without the schema.", route=route, fault=fault)
        )
    return None


def _trial(step: Step, route: str) -> dict[str, Any]:
    trial: dict[str, Any] = step.state.get("fitting", {}).get(route, {})
    return trial
