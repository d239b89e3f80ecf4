"""A role's turn is under contract: it must answer with JSON that fits its fields."""

import json
from functools import partial
from typing import Any

from pydantic import TypeAdapter

from crew.db.enums import MessageRole, RunStatus
from crew.db.tables import Run
from crew.flows import fields
from crew.flows.fields import Fields, InvalidArtifact
from crew.models.messages import Reply, Schema
from crew.text import in_english, t
from tasks.steps import Commit
from workflows.runs import children, inbox, lifecycle
from workflows.turn.rounds import next_round

MOST_CORRECTIONS = 2
INVALID = "invalid"  # The reason of a run that never gave a fitting answer.


class Contracted(children.AwaitedKind):
    """It sees only its artifacts, so it gets no memory. A limit halts its flow."""

    name = "role"
    has_memory = False

    def answer_schema(self, run: Run, has_tools: bool) -> Schema | None:
        """A schema keeps many models from calling tools, so with tools it awaits a bad answer."""
        is_typed = not has_tools or run.contract["faults"]
        return Schema(run.contract["name"], run.contract["schema"]) if is_typed else None

    def judge_answer(self, run: Run, reply: Reply) -> Commit:
        return _judge_answer(run, reply)


def bind(run: Run, name: str, wanted: Fields, tools: list[str], self_review: str | None) -> None:
    declared = {key: field.model_dump() for key, field in wanted.items()}
    contract = {"name": name, "fields": declared, "schema": fields.json_schema(wanted)}
    run.change(contract=contract | {"tools": tools, "self_review": self_review, "faults": 0})


@in_english()
def _judge_answer(run: Run, reply: Reply) -> Commit:
    try:
        answer = fields.parse(
            TypeAdapter(Fields).validate_python(run.contract["fields"]), reply.text
        )
    except InvalidArtifact as fault:
        cut = "The token limit cut it off, so make it shorter. " if reply.finish == "length" else ""
        return partial(_correct, run.id, f"{cut}{fault}")
    return partial(_accept, run.id, answer)


def _accept(run_id: int, answer: dict[str, Any]) -> None:
    run = Run.load(run_id)
    if inbox.unread(run.id):  # The owner steered while this was being written.
        next_round(run)
    elif review := run.contract["self_review"]:
        run.change(contract=run.contract | {"self_review": None})
        _ask_again(run, f"Review your answer. {review.strip()} Then give the whole JSON again.")
    else:
        lifecycle.end(run, RunStatus.DONE, reply=json.dumps(answer, ensure_ascii=False))


def _correct(run_id: int, fault: str) -> None:
    run = Run.load(run_id)
    faults = run.contract["faults"] + 1
    run.change(contract=run.contract | {"faults": faults})
    if faults > MOST_CORRECTIONS:
        lifecycle.end(
            run,
            RunStatus.FAILED,
            INVALID,
            t("The model gave {faults} invalid answers. Last: {fault}", faults=faults, fault=fault),
        )
    else:
        _ask_again(run, f"Your answer is invalid. {fault} Give the whole JSON again, corrected.")


def _ask_again(run: Run, words: str) -> None:
    run.add_message(MessageRole.USER, f"[Crew] {words}")
    next_round(run)
