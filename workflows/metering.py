"""The one way to a model: it picks a route, records the spend, and says what follows a fault."""

from collections.abc import Callable
from functools import partial
from typing import Any

from crew.agents import is_private
from crew.base import clock
from crew.base.errors import ConfigError
from crew.config.settings import config
from crew.db.tables import Run
from crew.models import client, health
from crew.models.fallback import Fallback
from crew.models.faults import ModelFault
from crew.models.reply import Reply
from crew.models.request import ask_for_schema, request_body
from crew.models.routes import NO_LOCAL_ROUTE, NO_ROUTES, endpoint, is_local
from crew.models.wire import Fixed
from tasks.steps import Fail, Retry
from tasks.table import Step
from workflows import limits
from workflows.queueing import model_time_limit

CHAT_PATIENCE_SECONDS = 3600
_optionless: set[str] = set()  # The routes that have worked only without stream_options.


class Attempt:
    """One try at a model call. What went wrong in earlier ones is kept in the step's state."""

    def __init__(self, step: Step, run: Run, routes: list[str]) -> None:
        if not routes:
            raise ConfigError(NO_ROUTES)
        if is_private(run) and not (routes := list(filter(is_local, routes))):
            raise ConfigError(NO_LOCAL_ROUTE)
        self._step, self._run = step, run
        # The route that answered last goes first, so that each round does not wait on a dead one.
        routes = sorted(dict.fromkeys(routes), key=lambda route: route != run.route)
        self.fallback = Fallback(routes, step.state.setdefault("routes", {}))
        self.route = self.fallback.next_route() or routes[0]
        self._is_typed = False
        step.time_limit = model_time_limit()

    def send(
        self,
        body: dict[str, Any],
        schema: tuple[str, dict[str, Any]] | None = None,
        watch: Callable[[Reply], None] = lambda reply: None,
    ) -> Reply:
        """A usable reply, or ModelFault."""
        step, reply = self._step, Reply()
        if step.cause == "overdue":
            raise ModelFault("down", "no whole reply came in time")
        if schema and self.route not in step.state.get("untyped", ()):
            self._is_typed = True
            ask_for_schema(body, self.route, *schema)

        if self.route in _optionless or self.route in step.state.get("optionless", ()):
            del body["stream_options"]

        def on_progress() -> None:
            if step.abandoned.is_set():
                raise ModelFault("down", "the call was abandoned")
            watch(reply)

        step.output = {"route": self.route}
        try:
            timeout = config().model_timeout_seconds
            client.complete(endpoint(self.route), body, reply, timeout, on_progress)
        except ModelFault as fault:
            health.note(self.route, fault)
            if fault.kind == "down" and (reply.content or reply.calls or reply.reasoning):
                fault.kind = "broken"
            raise
        finally:
            if reply.began:
                step.always.append(partial(limits.record_spend, step, self.route, reply))
        health.note(self.route, None)
        if "stream_options" not in body:
            _optionless.add(self.route)
        _require_usable(reply, may_call=step.kind == "model_call")
        return reply

    def after(self, fault: ModelFault, is_patient: bool = True) -> Retry | Fail:
        """A patient call waits out an outage. Any other fails once each route has had its tries."""
        step, fallback, route = self._step, self.fallback, self.route
        if fault.kind == "account":
            return Fail(f"{fault}.")
        is_about_options = fault.kind == "rejected" and "stream_options" in str(fault)
        if is_about_options and route not in step.state.setdefault("optionless", []):
            step.state["optionless"].append(route)
            return Retry(clock.now(), f"{route}: {fault}. Asking without stream_options.")
        if fault.kind == "rejected" and self._is_typed:
            step.state.setdefault("untyped", []).append(route)  # The prompt has the form too.
            return Retry(clock.now(), f"{route}: {fault}. Asking without the schema.")
        fallback.note(route, fault)
        following = fallback.next_route()
        if following is None or (fallback.is_exhausted() and not is_patient):
            return Fail(f"No route gave a usable reply. {fallback.summary()}")
        # Only time spent trying counts, so a night with the machine off does not use up the hour.
        delay = max(fallback.ready_at(following) - clock.now(), 0)
        step.state["waited"] = step.state.get("waited", 0) + delay
        is_chat = not (self._run.autonomous or self._run.unattended)
        if is_chat and step.state["waited"] + step.worked > CHAT_PATIENCE_SECONDS:
            return Fail(
                f"No route is available within an hour, the most that a chat waits. "
                f"{fallback.summary()}"
            )
        is_later = fallback.routes.index(following) > fallback.routes.index(route)
        switch = f" Falling back to {following}." if is_later else ""
        return Retry(clock.now() + delay, f"{route}: {fault}.{switch}")


def ask_aside(
    step: Step,
    run: Run,
    routes: list[str],
    content: object,
    schema: tuple[str, dict[str, Any]] | None = None,
    is_patient: bool = False,
) -> Reply | Retry | Fail:
    """One question with no history and no tools, paid for by the run."""
    if cap := limits.spent_cap(run):
        return Fail(f"The model was not asked, because the budget is spent ({cap}).")
    attempt = Attempt(step, run, routes)
    body = request_body(attempt.route, [Fixed(role="user", content=content)], ())
    try:
        reply = attempt.send(body, schema)
    except ModelFault as fault:
        return attempt.after(fault, is_patient)
    del step.state["routes"]
    return reply


def _require_usable(reply: Reply, may_call: bool) -> None:
    if reply.calls and may_call:
        return
    if reply.has_markup and may_call:
        raise ModelFault(
            "markup", "the model wrote a tool call as text. Use one that has tool calls"
        )
    if reply.text.strip():
        return
    if reply.finish == "length":
        raise ModelFault("rejected", "the reply was empty: the token limit came before any answer")
    if reply.finish == "content_filter":
        raise ModelFault(
            "rejected", "the reply was empty: the provider's content filter stopped it"
        )
    raise ModelFault("empty", "the reply was empty")
