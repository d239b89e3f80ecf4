"""A turn under contract must answer with JSON that fits its fields."""

import json
from functools import partial
from typing import Any

from pydantic import TypeAdapter

from crew.db.tables import Run
from crew.flows import fields
from crew.flows.fields import Fields, InvalidArtifact
from crew.models.reply import Reply
from tasks.steps import Commit
from workflows import inbox, runs
from workflows.rounds import next_round

MOST_CORRECTIONS = 2
INVALID = "invalid"  # The reason of a run that never gave a fitting answer.


def bind(run: Run, name: str, wanted: Fields, tools: list[str], self_review: str | None) -> None:
    declared = {key: field.model_dump() for key, field in wanted.items()}
    contract = {"name": name, "fields": declared, "schema": fields.json_schema(wanted)}
    run.change(contract=contract | {"tools": tools, "self_review": self_review, "faults": 0})


def judge_answer(run: Run, reply: Reply) -> Commit:
    """What happens once the reply is stored."""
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
    if inbox.has_unread(run):  # The owner steered while this was being written.
        next_round(run)
    elif review := run.contract["self_review"]:
        run.change(contract=run.contract | {"self_review": None})
        _ask_again(run, f"Review your answer. {review.strip()} Then give the whole JSON again.")
    else:
        runs.end(run, "done", reply=json.dumps(answer, ensure_ascii=False))


def _correct(run_id: int, fault: str) -> None:
    run = Run.load(run_id)
    faults = run.contract["faults"] + 1
    run.change(contract=run.contract | {"faults": faults})
    if faults > MOST_CORRECTIONS:
        runs.end(run, "failed", INVALID, f"The model gave {faults} invalid answers. Last: {fault}")
    else:
        _ask_again(run, f"Your answer is invalid. {fault} Give the whole JSON again, corrected.")


def _ask_again(run: Run, words: str) -> None:
    run.add_message("user", f"[Crew] {words}")
    next_round(run)
