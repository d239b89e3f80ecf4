"""A schedule's script. No model is asked unless it prints something for `then_prompt`."""

from dataclasses import replace
from functools import partial
from typing import Any

from crew.db.enums import MessageRole, RunStatus
from crew.db.tables import Run
from crew.text import t
from crew.text.silence import NO_REPLY
from tasks.steps import Commit, Fail, Wait
from tasks.table import Lane, Step
from workflows.runs import lifecycle
from workflows.scripts import running as scripts
from workflows.seams import queue_step, step

SECONDS = 120


def first_step(
    code: str, then: str | None, variables: dict[str, Any], run: Run, wait: Wait
) -> Step:
    # Its calls have to belong to a message, and a note is one that the model never gets.
    run.add_message(MessageRole.NOTE, code)
    return queue_step(
        schedule_script, run, wait, SECONDS, code=code, then=then, variables=variables
    )


@step(
    Lane.SLOW,
    waits_for=lambda _: t("its script"),
    reads_inbox=lambda step: bool(step.input["then"]),
    on_cancel=scripts.drop_bulk,
)
def schedule_script(step: Step) -> Commit:
    if step.is_overdue:
        return partial(_give_up, step)
    return scripts.carry_on(step, step.input["code"], lambda ending: partial(_end, step, ending))


def _give_up(step: Step) -> Fail:
    scripts.drop_bulk(step)
    return Fail(t("The script passed its limit of {n} s between two calls.", n=SECONDS))


def _end(step: Step, ending: scripts.Ending) -> Fail | None:
    run, printed = Run.load(step.run_id), "\n".join([ending.printed, *ending.unknown]).strip()
    step.output = {"printed": printed[:4000]}
    if ending.fault:
        return Fail(replace(ending, printed="").report[:4000])
    if printed and step.input["then"]:
        scripts.hand_to_model(run, step.input["then"], printed)
    else:
        lifecycle.end(run, RunStatus.DONE, reply=printed or NO_REPLY)
    return None
