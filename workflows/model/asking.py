"""A turn's request to its model: the prompt, the history that fits, and the streamed reply."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from peewee import fn

from crew.agents import Agent
from crew.base import clock
from crew.base.bus import Draft, bus
from crew.base.secrets import known_secrets, redact
from crew.config.settings import owners_language
from crew.db import compiled
from crew.db.enums import MessageRole
from crew.db.tables import Conversation, Message, Run
from crew.models.faults import ModelFault
from crew.models.images import add_images, images_in, vision_routes
from crew.models.markup import before_tool_call
from crew.models.messages import ModelRequest, Reply
from crew.text import t
from tasks.steps import Commit, Fail, Wait
from tasks.table import Step
from workflows.channels import outbox
from workflows.model import setbacks
from workflows.model.context import Context
from workflows.model.metering import Attempt
from workflows.seams import kind_of

_USE_REAL_CALLS = (
    "[Crew] Your last reply wrote a tool call as text, so nothing ran. "
    "Make a real tool call, or answer in plain words."
)


def ask_model(
    step: Step, run: Run, agent: Agent, has_answered: Callable[[], bool]
) -> Reply | Commit:
    """A usable reply, or else the commit that says what comes first: a trim, a retry, a failure."""
    naming_files = [text for (text,) in _requests_that_name_files(run.id)]
    images = images_in(run, naming_files) if naming_files else []
    seeing = bool(images) and not run.blind
    if seeing and not vision_routes(run):
        return partial(_go_on_blind, step, None)
    attempt = Attempt(step, run, vision_routes(run) if seeing else agent.settings.routes)
    context = Context(step, run, agent, attempt.route)
    if trimming := context.make_room():
        return trimming

    messages = context.messages()
    if attempt.last_fault == "markup":
        messages[-1] = replace(messages[-1], text=f"{messages[-1].text}\n\n{_USE_REAL_CALLS}")
    if images:
        add_images(messages, images, seeing)
    schema = kind_of(run).answer_schema(run, bool(context.tools))
    session, room = _session_of(run), context.reply_room
    request = ModelRequest(attempt.route, messages, context.tools, schema, session, reply_room=room)
    step.state["after"] = context.history.last_said
    try:
        reply = attempt.send(request, _Streamer(step, run))
    except ModelFault as fault:
        if fault.kind == "empty" and has_answered():  # It has nothing to add.
            return Reply()
        return _after_fault(step, fault, attempt, context, seeing)
    finally:
        bus.erase(step.ref)
    if not seeing:  # Images take room that the next turn has back.
        context.keep_what_worked()
    context.refusals.keep_what_worked()
    context.warn_of_unknown_window()
    return reply


def _after_fault(
    step: Step, fault: ModelFault, attempt: Attempt, context: Context, seeing: bool
) -> Commit:
    """The same route is asked again in any way that may help, and then the others."""
    if refitted := attempt.refit(fault):
        return lambda: refitted
    if fault.kind == "overflow" and (shrinking := context.shrink()):
        return shrinking
    tools = [tool.name for tool in context.tools]
    is_last = attempt.fallback.is_last(attempt.route)
    if with_less := context.refusals.leave_out(fault, context.history, tools, is_last):
        return lambda: with_less
    setback, routes = attempt.after(fault), attempt.fallback
    if isinstance(setback, Fail):
        if seeing and not (routes.next_route() or routes.refused_accounts()):
            return partial(_go_on_blind, step, routes.summary())
        setback = context.refusals.with_hint(setback)
    return partial(setbacks.report, step, setback)


@compiled.tuples
def _requests_that_name_files(run_id: int) -> Any:
    asked = Message.run_id == run_id, Message.role == MessageRole.USER
    return Message.select(Message.text).where(*asked, fn.instr(Message.text, "FILE:"))


def _session_of(run: Run) -> str:
    began = Conversation.value("created_at", run.conversation_id)
    return f"crew-{Conversation.ref_of(run.conversation_id)}-{began:.0f}"


def _go_on_blind(step: Step, refusal: str | None) -> Wait:
    run = Run.load(step.run_id)
    run.change(blind=True)
    with owners_language():
        why = refusal or t("Set vision_routes in config.yaml to a model that takes images.")
        outbox.add_notice(run, t("The image is saved, but the model cannot see it. {why}", why=why))
    step.state |= {"routes": {}, "leaving_out": {}}
    return Wait(until=clock.now())


class _Streamer:
    """Puts the reply's text on the bus as it grows."""

    def __init__(self, step: Step, run: Run) -> None:
        conversation = str(Conversation.ref_of(run.conversation_id))
        self._draft = partial(Draft, run.ref, conversation, step.ref, step.attempts)
        self._seen = 0

    def __call__(self, reply: Reply) -> None:
        if len(reply.content) != self._seen and not reply.finish:
            self._seen = len(reply.content)
            bus.write(self._draft(_showable(reply.text.lstrip())))


def _showable(text: str) -> str:
    """Holds back tool markup, and an ending that may turn out to be the start of a secret."""
    text = redact(before_tool_call(text))
    for hidden in known_secrets():
        starts = range(max(len(text) - len(hidden), 0), len(text))
        text = text[: next((at for at in starts if hidden.startswith(text[at:])), None)]
    return text
