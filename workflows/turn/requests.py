"""The requests that any tool can return. A feature's own are beside its tools."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from crew.base.errors import CrewError, ToolError
from crew.db.connection import savepoint
from crew.db.enums import ApprovalCause
from crew.db.tables import Call, Run
from crew.models.messages import ModelMessage, Reply, Schema
from crew.tools.context import ToolContext
from crew.tools.results import Result
from tasks.steps import Commit, Fail, Outcome
from tasks.table import Step
from workflows.model import setbacks
from workflows.model.metering import ask_aside
from workflows.runs import approvals
from workflows.seams import Request
from workflows.turn import answers
from workflows.turn.calls import give_result


@dataclass(frozen=True)
class InCommit(Request):
    """A change to the database, made exactly once. It returns text, or raises CrewError."""

    act: Callable[[Run, Call], str]

    def carry_out(self, step: Step, call: Call, context: ToolContext) -> Commit:
        def commit() -> Outcome:
            try:
                with savepoint():
                    result = Result(self.act(Run.load(call.run_id), call))
            except CrewError as error:
                result = Result.error(error)
            return give_result(step, call, result)()

        return commit


@dataclass(frozen=True)
class AskModel(Request):
    """One question with no history. `finish` makes the result of the answer."""

    routes: list[str]
    question: ModelMessage
    finish: Callable[[str], str] = str
    otherwise: Callable[[str], str] | None = None  # The result if no route answers, given why.
    schema: Schema | None = None
    source: str | None = None

    def carry_out(self, step: Step, call: Call, context: ToolContext) -> Commit:
        asked = self.routes, self.question, self.schema
        match ask_aside(step, context.run, *asked, may_block=not self.otherwise):
            case Reply(text=answer):
                text = self.finish(answer.strip())
            case Fail(why) if self.otherwise:
                text = self.otherwise(why)
            case Fail(why):
                raise ToolError(why)
            case setback:
                return partial(setbacks.report, step, setback)
        return give_result(step, call, Result(text, source=self.source))


class AskOwner(Request):
    """The question is in the call's arguments."""

    def carry_out(self, step: Step, call: Call, context: ToolContext) -> Commit:
        def commit() -> None:
            if Call.of_message(call.message_id)[:1] == [call]:
                earlier = answers.said_before(context.run, before=call.message_id)
                answers.deliver(context.run, earlier)
            approvals.request(call, ApprovalCause.QUESTION)

        return commit
