"""The step that a turn keeps coming back to. Like any, it works, and then returns its commit.

start_turn ─► model_call ─► answer
                 ▲   └─ for each tool call: the gate                      rounds.py
                 │        run    ─► tool_call ──────────────────────┐     calls.py
                 │        ask    ─► approval_wait ─ approved ─► the same  decisions.py
                 │                       └─ denied or expired ─► denial
                 │        refuse ─► denial ─────────────────────────┤
                 └──────────── when every call has its result ◄─────┘     rounds.py
"""

from functools import partial
from typing import Any

from crew import agents
from crew.base import clock
from crew.base.bus import bus
from crew.base.errors import ToolError
from crew.base.files import storable
from crew.db.enums import MessageRole, RunStatus
from crew.db.tables import Conversation, Message, Run
from crew.models.messages import MOST_CALLS, ProposedCall, Reply
from crew.text import in_english, t
from crew.text.silence import is_silent
from crew.tools import gate
from crew.tools.signature import parse_arguments
from tasks.steps import Commit
from tasks.table import Lane, Step
from workflows.channels import outbox
from workflows.model import spending
from workflows.model.asking import ask_model
from workflows.runs import halting, inbox, lifecycle, limits
from workflows.seams import Equipment, equipment_of, kind_of, step
from workflows.turn import answers, rounds
from workflows.turn.rounds import JudgedCall

WATCHED_SECONDS = 60  # After that, the owner has probably looked away.


def _keep_what_there_is(step: Step) -> None:
    spending.count_cuts_of_cancelled(step)
    if words := bus.text_of(step.ref):  # The owner was reading this. The model never gets it.
        Run.load(step.run_id).add_message(MessageRole.PARTIAL, storable(words))


@step(Lane.SLOW, waits_for=lambda _: t("the model"), on_cancel=_keep_what_there_is)
def model_call(step: Step) -> Commit:
    """Asks the model once. Its reply either ends the turn or opens a round of tool calls."""
    run = Run.load(step.run_id)
    if inbox.unread(run.id):
        return partial(inbox.read_then_ask, run)
    if cap := limits.spent_cap(run):
        return partial(halting.halt, run, "budget", cap)

    agent = agents.agent_in(run)
    reply = ask_model(step, run, agent, has_answered=partial(_has_answered, run))
    if not isinstance(reply, Reply):
        return reply  # A trim, a retry, or an honest failure.
    run.autonomous = bool(Run.value("autonomous", run.id))  # It may have been switched meanwhile.
    calls = _judge_calls(run, equipment_of(agent), reply)
    instead_of_answer = None if calls else kind_of(run).judge_answer(run, reply)
    text = storable(reply.text.strip())
    earlier = [] if calls or run.contract else answers.said_before(run, text)
    if earlier and (not text or is_silent(text)):
        text = answers.ANSWERED_ABOVE

    def commit() -> None:
        run, route = Run.load(step.run_id), step.output["route"]
        run.change(model_calls=run.model_calls + 1, route=route)
        message = run.add_message(
            MessageRole.ASSISTANT, text, route=route, reasoning=reply.reasoning
        )
        step.output["message"] = message.ref
        if calls:
            rounds.open_round(run, message, calls)
        elif instead_of_answer:
            instead_of_answer()
        else:
            _give_answer(run, [*earlier, message], reply)

    return commit


def _has_answered(run: Run) -> bool:
    return not run.contract and bool(answers.said_before(run))


@in_english()
def _judge_calls(run: Run, equipment: Equipment, reply: Reply) -> list[JudgedCall]:
    if (count := len(reply.calls)) > MOST_CALLS:  # Only the first is kept, to carry the refusal.
        objection = f"One reply may hold at most {MOST_CALLS} calls, and yours had {count:,}."
        return [_judge_call(run, equipment, reply.calls[0], f"{objection} Send fewer at a time.")]
    objection = ""
    if reply.finish == "length":
        objection = "Your reply was cut off by the token limit. Send it again in smaller pieces."
    return [_judge_call(run, equipment, call, objection) for call in reply.calls]


def _judge_call(run: Run, equipment: Equipment, call: ProposedCall, objection: str) -> JudgedCall:
    arguments: dict[str, Any] = {}
    try:
        arguments = parse_arguments(call.arguments)
        arguments = equipment.tool(call.name).convert(arguments)
    except ToolError as error:
        objection = f"{objection} {error}".strip()
    verdict = gate.Refuse(objection) if objection else equipment.judge(run, call.name, arguments)
    return JudgedCall(call, arguments, verdict)


def _give_answer(run: Run, messages: list[Message], reply: Reply) -> None:
    conversation = Conversation.load(run.conversation_id)
    parts = [each for each in messages if each.text != answers.ANSWERED_ABOVE] or messages
    answers.deliver(run, parts)
    if run.unattended or clock.now() - run.created_at > WATCHED_SECONDS:
        conversation.announce(parts[-1])
    elif conversation.is_archived:
        conversation.change(archived_at=None)
    if reply.finish == "length":
        outbox.add_notice(run, t("The model's token limit cut this answer short."))
    elif reply.is_filtered:
        outbox.add_notice(run, t("The provider's content filter stopped this answer."))
    if inbox.unread(run.id):  # The owner steered while this was being written.
        rounds.next_round(run)
    else:
        lifecycle.end(run, RunStatus.DONE, reply="\n\n".join(part.text for part in parts))
