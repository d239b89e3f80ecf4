"""One metered attempt to get a usable reply from one of an agent's routes."""

from functools import partial

from crew import clock
from crew.agents import Agent
from crew.bus import Draft, bus
from crew.config.settings import config, owners_language
from crew.db.tables import Conversation, Message, Run
from crew.errors import ConfigError
from crew.models import client
from crew.models.fallback import Fallback
from crew.models.faults import ModelFault
from crew.models.images import add_images, images_in
from crew.models.reply import TOOL_MARKUP, Reply
from crew.models.request import WireMessage, ask_for_schema, history, request_body
from crew.models.routes import NO_ROUTES, endpoint
from crew.prompt import system_prompt
from crew.secrets import known_secrets, redact
from crew.text import t
from crew.tools.registry import held_tools
from tasks.steps import Commit, Fail, Retry, Wait
from tasks.table import Step
from workflows import limits
from workflows.notices import add_notice, tell_of_delay
from workflows.queueing import model_time_limit

CHAT_PATIENCE_SECONDS = 3600
_SAID_IN_RUN = "run_id = ? AND role IN ('user', 'assistant')"
_USE_REAL_CALLS = (
    "[Crew] Your last reply wrote a tool call as text, so nothing ran. "
    "Make a real tool call, or answer in plain words."
)


def ask_model(step: Step, run: Run, agent: Agent) -> Reply | Commit:
    """A usable reply, or else the commit that says what happens next: a retry, or a failure."""
    if not agent.settings.routes:
        raise ConfigError(NO_ROUTES)
    images = images_in(run)
    seeing = bool(images) and not run.blind
    if seeing and not config().vision_routes:
        return partial(_go_on_blind, step, None)
    listed = config().vision_routes if seeing else agent.settings.routes
    # The route that answered last goes first, so that each round does not wait on a dead one.
    routes = sorted(dict.fromkeys(listed), key=lambda route: route != run.route)
    fallback = Fallback(routes, step.state.setdefault("routes", {}))
    route = fallback.next_route() or routes[0]
    step.time_limit = model_time_limit()
    try:
        if step.cause == "overdue":
            raise ModelFault("down", "no whole reply came in time")
        messages = [
            {
                "role": "system",
                "content": system_prompt(agent, bool(run.parent_id) and not run.contract),
            }
        ]
        messages += history(run.conversation_id, route)
        if fallback.last_fault(route) == "markup":
            messages[-1]["content"] += f"\n\n{_USE_REAL_CALLS}"
        add_images(messages, images, seeing)
        return _ask(step, run, agent, route, messages)
    except ModelFault as fault:
        if fault.kind == "account":
            return partial(Fail, f"{fault}.")
        if fault.kind == "rejected" and step.state.pop("typed", False):
            step.state.setdefault("untyped", []).append(route)  # The prompt has the form too.
            return partial(Retry, clock.now(), f"{route}: {fault}. Asking without the schema.")
        fallback.note(route, fault)
        if seeing and fallback.next_route() is None:
            return partial(_go_on_blind, step, fallback.summary())
        return partial(tell_of_delay, step, _after_fault(step, run, fallback, route, fault))


def _ask(step: Step, run: Run, agent: Agent, route: str, messages: list[WireMessage]) -> Reply:
    conversation = Conversation.load(run.conversation_id)
    session = f"crew-{conversation.ref}-{conversation.created_at:.0f}"
    body = request_body(route, messages, held_tools(agent).values(), session)

    # A schema keeps many models from calling tools, so with those it waits for a first bad answer.
    is_typed = run.contract and ("tools" not in body or run.contract["faults"])
    step.state["typed"] = bool(is_typed) and route not in step.state.get("untyped", ())
    if step.state["typed"]:
        ask_for_schema(body, route, run.contract["name"], run.contract["schema"])

    reply = Reply()
    step.output = {"route": route}
    newest = Message.first(f"{_SAID_IN_RUN} ORDER BY id DESC", run.id)
    step.state["after"] = newest.id if newest else None
    try:
        timeout = config().model_timeout_seconds
        client.complete(endpoint(route), body, reply, timeout, _Streamer(step, run, reply))
    except ModelFault as fault:
        if fault.kind == "down" and (reply.content or reply.calls or reply.reasoning):
            fault.kind = "broken"
        raise
    finally:
        bus.erase(step.ref)
        if reply.began:
            step.always.append(partial(limits.record_spend, step, route, reply))
    _require_usable(reply)
    return reply


def _require_usable(reply: Reply) -> None:
    if reply.calls:
        return
    if reply.has_markup:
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


def _after_fault(
    step: Step, run: Run, fallback: Fallback, route: str, fault: ModelFault
) -> Retry | Fail:
    following = fallback.next_route()
    if following is None:
        return Fail(f"No route gave a usable reply. {fallback.summary()}")
    # Only time spent trying counts, so a night with the machine off does not use up the hour.
    delay = max(fallback.ready_at(following) - clock.now(), 0)
    step.state["waited"] = step.state.get("waited", 0) + delay
    if (
        not (run.autonomous or run.unattended)
        and step.state["waited"] + step.worked > CHAT_PATIENCE_SECONDS
    ):
        return Fail(
            f"No route is available within an hour, the most that a chat waits. "
            f"{fallback.summary()}"
        )
    is_later = fallback.routes.index(following) > fallback.routes.index(route)
    switch = f" Falling back to {following}." if is_later else ""
    return Retry(clock.now() + delay, f"{route}: {fault}.{switch}")


def _go_on_blind(step: Step, refusal: str | None) -> Wait:
    run = Run.load(step.run_id)
    run.change(blind=True)
    with owners_language():
        why = refusal or t("Set vision_routes in config.yaml to a model that takes images.")
        add_notice(run, t("The image is saved, but the model cannot see it. {why}", why=why))
    step.state["routes"] = {}
    return Wait(until=clock.now())


class _Streamer:
    """Puts the reply's text on the bus as it grows, and ends a call that nobody waits for."""

    def __init__(self, step: Step, run: Run, reply: Reply) -> None:
        self._step, self._reply = step, reply
        conversation = str(Conversation.ref_of(run.conversation_id))
        self._draft = partial(Draft, run.ref, conversation, step.ref, step.attempts)
        self._seen = 0

    def __call__(self) -> None:
        if self._step.abandoned.is_set():
            raise ModelFault("down", "the call was abandoned")
        if len(self._reply.content) != self._seen and not self._reply.finish:
            self._seen = len(self._reply.content)
            bus.write(self._draft(_showable(self._reply.text.lstrip())))


def _showable(text: str) -> str:
    """Holds back tool markup, and an ending that may turn out to be the start of a secret."""
    text = redact(text.partition(TOOL_MARKUP)[0])
    for hidden in (TOOL_MARKUP, "<think>", *known_secrets()):
        starts = range(max(len(text) - len(hidden), 0), len(text))
        text = text[: next((at for at in starts if hidden.startswith(text[at:])), None)]
    return text
