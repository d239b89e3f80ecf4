"""The one way to a model: it picks a route, records the spend, and says what follows a fault."""

from collections.abc import Callable
from dataclasses import dataclass, field

from crew.agents import is_private
from crew.base import clock
from crew.base.errors import ConfigError
from crew.config.settings import config, owners_language
from crew.db.tables import Run
from crew.models import client
from crew.models.fallback import Fallback
from crew.models.faults import ModelFault
from crew.models.markup import has_tool_call
from crew.models.messages import ModelMessage, ModelRequest, Reply, Schema
from crew.models.routes import Endpoint, endpoint, is_local, no_local_route, no_routes, provider_of
from crew.text import t
from tasks.steps import Blocked, Fail, Retry
from tasks.table import Step
from workflows.model import fitting, spending
from workflows.model.setbacks import Setback, routes_fingerprint
from workflows.runs import keys, limits
from workflows.seams import CoreStep, engine, model_time_limit

CHAT_PATIENCE_SECONDS = 3600


@dataclass
class Providers:
    """What this process has learned of them."""

    # By provider: when it was last called, and what went wrong.
    last_calls: dict[str, tuple[float, str | None]] = field(default_factory=dict)

    def note(self, route: str, fault: ModelFault | None) -> None:
        problem = None if fault is None or fault.kind == "overflow" else f"{route}: {fault}."
        self.last_calls[provider_of(route)] = clock.now(), problem


class Attempt:
    """One try at a model call. What went wrong in earlier ones is kept in the step's state."""

    def __init__(self, step: Step, run: Run, routes: list[str]) -> None:
        if not routes:
            raise ConfigError(no_routes())
        if is_private(run) and not (routes := list(filter(is_local, routes))):
            raise ConfigError(no_local_route())
        self._step, self._run = step, run
        # The route that answered last goes first, so that each round does not wait on a dead one.
        routes = sorted(dict.fromkeys(routes), key=lambda route: route != run.route)
        self.fallback = Fallback(routes, step.state.setdefault("routes", {}))
        self.route, self.last_fault = routes[0], None
        if self.fallback.record:
            self.fallback.forget_mended_accounts()
            self.route = self.fallback.next_route() or routes[0]
            self.last_fault = self.fallback.last_fault(self.route)
        self._at: Endpoint | None = None
        self._sent: ModelRequest | None = None
        step.time_limit = model_time_limit()
        spending.count_cut_calls(step, self.route)

    def send(
        self, request: ModelRequest, watch: Callable[[Reply], None] = lambda reply: None
    ) -> Reply:
        """A usable reply, or ModelFault."""
        step, route, reply = self._step, self.route, Reply()
        providers = engine().state(Providers)
        if step.is_overdue:
            raise ModelFault("down", t("no whole reply came in time"))
        self._sent = request = fitting.fitted(step, request)

        def on_data() -> None:
            if step.abandoned.is_set():
                raise ModelFault("down", t("the call was abandoned"))
            watch(reply)

        step.output = {"route": route}
        try:
            self._at = _reachable(route)
            client.complete(self._at, request, reply, config().model_timeout_seconds, on_data)
        except ModelFault as fault:
            providers.note(route, fault)
            if fault.kind == "down" and reply.progress:
                fault.kind = "broken"
            raise
        finally:
            if reply.may_be_billed:
                spending.count(step, route, reply)
        providers.note(route, None)
        fitting.keep_what_worked(step, request)
        _require_usable(request, reply, may_call=step.kind == CoreStep.MODEL_CALL)
        return reply

    def refit(self, fault: ModelFault) -> Retry | None:
        at, sent = self._at, self._sent
        return fitting.refit(self._step, at, sent, fault) if at and sent else None

    def after(self, fault: ModelFault, is_patient: bool = True, may_block: bool = True) -> Setback:
        """A patient call waits out an outage. Any other fails once each route has had its tries."""
        step, fallback, route = self._step, self.fallback, self.route
        if named := [key for key in config().params.get(route, ()) if key in fault.complaint]:
            fault = ModelFault(
                fault.kind,
                t(
                    "{fault}. Check {named} under params in config.yaml",
                    fault=fault,
                    named=named[0],
                ),
            )
        if fault.kind == "account":
            fallback.note_account(route, fault, self._at.fingerprint if self._at else None)
        else:
            fallback.note(route, fault)
        following = fallback.next_route()
        if following is None or (fallback.is_exhausted() and not is_patient):
            return self._with_no_route_left(may_block)
        # Only time spent trying counts, so a night with the machine off does not use up the hour.
        delay = max(fallback.ready_at(following) - clock.now(), 0)
        step.state["waited"] = step.state.get("waited", 0) + delay
        is_chat = not (self._run.autonomous or self._run.unattended)
        if is_chat and step.state["waited"] + step.worked > CHAT_PATIENCE_SECONDS:
            return Fail(
                t(
                    "No route is available within an hour, the most that a chat waits. {summary}",
                    summary=fallback.summary(),
                )
            )
        is_later = fallback.routes.index(following) > fallback.routes.index(route)
        switch = " " + t("Falling back to {route}.", route=following) if is_later else ""
        # A key or credit is what the owner can mend, so another route's outage must not hide it.
        why = fallback.summary() if fallback.refused_accounts() else f"{route}: {fault}."
        return Retry(clock.now() + delay, why + switch)

    def _with_no_route_left(self, may_block: bool) -> Blocked | Fail:
        """Unattended work waits for its key or its credit, since no one would ask again."""
        summary, refused = self.fallback.summary(), self.fallback.refused_accounts()
        if not refused:
            return Fail(t("No route gave a usable reply. {summary}", summary=summary))
        if not (may_block and self._run.unattended) or "is_last_try" in self._step.state:
            return Fail(summary)
        mended_by = {"keys": refused, "routes": routes_fingerprint(self._run)}
        self._step.state |= {"routes": {}, "blocked_on": mended_by}
        return Blocked(summary, keys.CREDENTIALS)


@owners_language()  # Also for a tool, since the owner is shown why it waits.
def ask_aside(
    step: Step,
    run: Run,
    routes: list[str],
    question: ModelMessage,
    schema: Schema | None = None,
    is_patient: bool = False,
    may_block: bool = True,
) -> Reply | Setback:
    """One question with no history and no tools, paid for by the run."""
    if cap := limits.spent_cap(run):
        return Fail(t("The model was not asked, because the budget is spent ({cap}).", cap=cap))
    attempt = Attempt(step, run, routes)
    try:
        reply = attempt.send(ModelRequest(attempt.route, [question], schema=schema))
    except ModelFault as fault:
        return attempt.refit(fault) or attempt.after(fault, is_patient, may_block)
    del step.state["routes"]
    return reply


def _reachable(route: str) -> Endpoint:
    try:
        return endpoint(route)
    except ConfigError as missing_key:
        raise ModelFault("account", str(missing_key).removesuffix(".")) from None


def _require_usable(request: ModelRequest, reply: Reply, may_call: bool) -> None:
    if reply.calls and may_call:
        return
    if may_call and has_tool_call(reply.text, [tool.name for tool in request.tools]):
        raise ModelFault(
            "markup", t("the model wrote a tool call as text. Use one that has tool calls")
        )
    if reply.text.strip():
        return
    if reply.finish == "length":
        raise ModelFault(
            "rejected", t("the reply was empty: the token limit came before any answer")
        )
    fault = ModelFault("empty", t("the reply was empty"))
    if reply.is_filtered:
        fault = ModelFault(
            "rejected", t("{fault}: the provider's content filter stopped it", fault=fault)
        )
    # The history may be why. These tries are billed, so this must not read as a plain refusal.
    fault.complaint = "empty"
    raise fault
