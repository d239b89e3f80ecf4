"""A turn's request to its model: the prompt, the history that fits, and the streamed reply."""

from functools import partial

from crew.agents import Agent
from crew.base import clock
from crew.base.bus import Draft, bus
from crew.base.secrets import known_secrets, redact
from crew.config.settings import owners_language
from crew.db.tables import Conversation, Run
from crew.models.faults import ModelFault
from crew.models.images import add_images, images_in, vision_routes
from crew.models.reply import TOOL_MARKUP, Reply
from crew.models.request import request_body
from crew.models.wire import Fixed
from crew.text import t
from tasks.steps import Commit, Fail, Wait
from tasks.table import Step
from workflows.context import Context
from workflows.metering import Attempt
from workflows.notices import add_notice, tell_of_delay

_USE_REAL_CALLS = (
    "[Crew] Your last reply wrote a tool call as text, so nothing ran. "
    "Make a real tool call, or answer in plain words."
)


def ask_model(step: Step, run: Run, agent: Agent) -> Reply | Commit:
    """A usable reply, or else the commit that says what comes first: a trim, a retry, a failure."""
    images = images_in(run)
    seeing = bool(images) and not run.blind
    if seeing and not vision_routes(run):
        return partial(_go_on_blind, step, None)
    attempt = Attempt(step, run, vision_routes(run) if seeing else agent.settings.routes)
    context = Context(step, run, agent, attempt.route)
    if trimming := context.make_room():
        return trimming

    messages = context.messages()
    if attempt.fallback.last_fault(attempt.route) == "markup":
        messages[-1] = Fixed(
            messages[-1], content=f"{messages[-1]['content']}\n\n{_USE_REAL_CALLS}"
        )
    add_images(messages, images, seeing)
    body = request_body(attempt.route, messages, context.tools, run.conversation_id)
    # A schema keeps many models from calling tools, so with those it waits for a first bad answer.
    is_typed = run.contract and (not context.tools or run.contract["faults"])
    schema = (run.contract["name"], run.contract["schema"]) if is_typed else None
    step.state["after"] = context.history.last_said
    try:
        reply = attempt.send(body, schema, _Streamer(step, run))
    except ModelFault as fault:
        if fault.kind == "overflow" and (shrinking := context.shrink()):
            return shrinking
        outcome = attempt.after(fault)
        if seeing and isinstance(outcome, Fail) and attempt.fallback.next_route() is None:
            return partial(_go_on_blind, step, attempt.fallback.summary())
        return partial(tell_of_delay, step, outcome)
    finally:
        bus.erase(step.ref)
    if not seeing:  # Images take room that the next turn has back.
        context.keep_what_worked()
    return reply


def _go_on_blind(step: Step, refusal: str | None) -> Wait:
    run = Run.load(step.run_id)
    run.change(blind=True)
    with owners_language():
        why = refusal or t("Set vision_routes in config.yaml to a model that takes images.")
        add_notice(run, t("The image is saved, but the model cannot see it. {why}", why=why))
    step.state["routes"] = {}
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
    text = redact(text.partition(TOOL_MARKUP)[0])
    for hidden in (TOOL_MARKUP, "<think>", *known_secrets()):
        starts = range(max(len(text) - len(hidden), 0), len(text))
        text = text[: next((at for at in starts if hidden.startswith(text[at:])), None)]
    return text
