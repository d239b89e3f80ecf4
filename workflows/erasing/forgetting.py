"""Forgetting a text. The step's state holds it until nothing else does, and then that goes too."""

import os
from dataclasses import dataclass
from functools import partial
from typing import Any

from peewee import fn

from crew import workspace
from crew.agents import MASTER
from crew.base import clock
from crew.base.errors import CrewError, ToolError
from crew.db.connection import after_commit, transaction
from crew.db.enums import MessageRole, RunStatus
from crew.db.tables import Call, Conversation, Message, Run
from crew.erasing import files, rows
from crew.erasing.wanted import MARK, Wanted
from crew.marks.tables import Mark, MarkedPeriod
from crew.memory import indexing, origins
from crew.schedules.tables import Schedule
from crew.text import t
from crew.tools.base import tool
from crew.tools.context import ToolContext
from crew.tools.results import Result
from tasks.steps import Commit, Fail, Wait
from tasks.table import Lane, Step, StepStatus
from workflows.erasing import compacting, places, undo_history
from workflows.model.memos import forget_all_turns
from workflows.model.summaries import summarise
from workflows.runs import lifecycle
from workflows.runs.queries import step_of_call
from workflows.runs.starting import start_turn
from workflows.schedules import registry
from workflows.seams import CoreStep, Request, StepKind, queue_step, step
from workflows.turn.calls import bar, give_result

MOST_PASSES = 10  # Work that goes on beside it may write the text again.
_WANTED = "wanted"


def start_own_run(title: str, kind: StepKind, state: dict[str, Any]) -> Run:
    """It has the newest ids, so those of what it deletes are never given out again."""

    def first_step(run: Run, wait: Wait) -> Step:
        run.add_message(MessageRole.NOTE, title)
        (made := queue_step(kind, run, wait)).change(state=state)
        return made

    with transaction():
        own = Conversation.add(agent=MASTER, title=title, delegated=True)
        return start_turn(title, conversation_ref=own.ref, by_owner=False, prepare=first_step)


def start(text: str) -> Run:
    Wanted(text)
    return start_own_run(t("Forget a text"), forget, {_WANTED: text})


def _drop_text(step: Step) -> None:
    step.change(state={})


@step(
    Lane.SLOW,
    waits_for=lambda _: t("the erasing"),
    reads_inbox=lambda _: False,
    on_cancel=_drop_text,
)
def forget(step: Step) -> Commit:
    if not step.state:
        return partial(Fail, t("Give the text again, since Crew does not keep it."))
    end = partial(lifecycle.end, Run.load(step.run_id), RunStatus.DONE, reply=t("It is forgotten."))
    return _go_on(step) or end


def _go_on(step: Step) -> Commit | None:
    """None once it is done."""
    step.time_limit = None
    if _WANTED not in step.state:
        return compacting.compact()
    wanted, passes = Wanted(step.state[_WANTED]), step.state.get("passes", 0)
    if passes == 1 and _is_a_model_answering(step):  # It has read the text, and may repeat it.
        return partial(Wait, clock.now() + 0.5)
    files.erase(wanted)
    copies = undo_history.holding(wanted)
    found = [row for row in rows.holding(wanted) if row != ("step", step.id)]
    state = step.state

    def commit() -> Wait:
        for row in found:
            _erase(wanted, row)
        _unmark_missing_files(wanted)
        said = (Message.find(row.id) for row in found if row.table == "message")
        indexing.redo_runs(_drop_reasoning([each for each in said if each]))
        undo_history.give_up(wanted, copies)
        after_commit(partial(undo_history.drop, copies))
        after_commit(forget_all_turns)
        is_clean = not (found or copies) or passes >= MOST_PASSES
        step.state = {"is_erased": True} if is_clean else state | {"passes": passes + 1}
        step.output = step.output | {"passed_at": clock.now()}
        return Wait(clock.now())

    return commit


def _is_a_model_answering(step: Step) -> bool:
    """To a request from before the first pass."""
    earlier = Step.claimed_at <= step.output["passed_at"]
    asking = Step.kind.in_([CoreStep.MODEL_CALL, str(summarise)])
    return bool(Step.select().where(Step.status == StepStatus.RUNNING, asking, earlier).exists())


def _erase(wanted: Wanted, row: rows.Row) -> None:
    """What has yet to run would now do something else: `rm name*` has become `rm [forgotten]*`."""
    if row.table == "call" and (call := Call.find(row.id)) and call.tool != memory_forget.name:
        bar(call, "The owner had part of this call forgotten while it waited, so it was not run.")
    elif row.table == "schedule" and (schedule := Schedule.find(row.id)):
        registry.pause(schedule.ref)
    elif row.table == "message" and (message := Message.find(row.id)):
        origins.keep_outdated(message, wanted.out_of)
    rows.erase(wanted, row)


def _unmark_missing_files(wanted: Wanted) -> None:
    for table, column in ((Mark, Mark.holder), (MarkedPeriod, MarkedPeriod.path)):
        paths = table.select(column).where(column.startswith("/")).distinct().scalars()
        gone = [path for path in paths if wanted.is_in(path) and not os.path.lexists(path)]
        table.delete().where(column.in_(gone)).execute()


def _drop_reasoning(erased: list[Message]) -> set[int]:
    """A model's sealed thoughts on them may hold the text. Returns their runs."""
    ended = Run.select(Run.id).where(Run.id == Message.run_id, Run.ended_at.is_null(False))
    for conversation_id in {each.conversation_id for each in erased}:
        here = Message.conversation_id == conversation_id
        Message.update(reasoning={}).where(here, fn.EXISTS(ended)).execute()
    return {each.run_id for each in erased}


@dataclass(frozen=True)
class Forget(Request):
    text: str
    left: list[str]  # In the caller's own workspace.

    def carry_out(self, step: Step, call: Call, context: ToolContext) -> Commit:
        step.state = {_WANTED: self.text}
        step.output = {"left": self.left}
        return partial(Wait, clock.now())

    @classmethod
    def take_up(cls, step: Step, call: Call) -> Commit | None:
        if not step.state:
            return None
        left = ", ".join(step.output.get("left", ()))
        said = (
            f"It is erased from memory and from every chat, this one too, and now reads {MARK}. "
            "Do not repeat it. The model's provider, and any backup or Telegram chat, may have it."
        )
        more = f" So do these workspace files, which you may offer to edit: {left}" if left else ""
        return _go_on(step) or give_result(step, call, Result(said + more, read_from=()))

    @classmethod
    def stop(cls, run: Run, call: Call) -> None:
        if step := step_of_call(call, cls.step_kind):
            _drop_text(step)


def _review(run: Run, arguments: dict[str, Any]) -> str:
    try:
        return places.places_of(Wanted(arguments["text"]), hides_private=True).in_words(most=12)
    except CrewError as error:
        raise ToolError(str(error)) from None


@tool(repeatable=True, rare=True, review=_review, words=lambda text: t("Forget {text}", text=text))
def memory_forget(context: ToolContext, text: str) -> Forget:
    """Forget or erase something for good, from memory and all chats. Search for it first.

    Args:
        text: The exact words that must go, such as a name or a number. Not a description of them.
            Call this for each wording that memory_search shows.
    """
    wanted, root = Wanted(text), workspace.root_of(context.agent)
    own = (path for path in files.owners_holding(wanted, [root])[0] if path.is_relative_to(root))
    return Forget(text, [wanted.out_of_name(str(path.relative_to(root))) for path in own][:20])
