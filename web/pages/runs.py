"""The list of runs, and one run as a waterfall of its steps."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from crew import agents
from crew.base import clock
from crew.base.secrets import redact
from crew.db.connection import snapshot
from crew.db.enums import CallStatus
from crew.db.tables import Call, Run
from crew.flows.tables import Flow
from crew.text import excerpt, money, t
from crew.tools.results import shorten, whole_result
from tasks.table import Step, StepStatus
from web.http import Routes, query, whole_number
from web.pages.cards import ApprovalCard
from web.pages.changes import ChangesCard
from web.rendering import cost_of, page
from workflows import views
from workflows.changes.undoing import undo
from workflows.runs import approvals
from workflows.runs.children import child_of
from workflows.runs.explain import (
    call_subject,
    explain_ending,
    explain_step,
    telling_steps,
)
from workflows.runs.naming import call_words
from workflows.runs.queries import call_of, failed_step
from workflows.scripts.views import progress_of
from workflows.seams import request_of
from workflows.views import listings, live_output
from workflows.views.costs import total_of
from workflows.views.runs import count_of_steps_after, restarts_between, spends_in, steps_after

PAGE_SIZE = 50
STEPS_SHOWN = 100
CHILD_STEPS_SHOWN = 30
LONGEST_OUTPUT_SHOWN = 100_000
routes = Routes()


@dataclass
class Row:
    step: Step
    depth: int
    child: Run | None = None
    steps_after: int = 0  # Of a child, that do not fit on this page.

    @cached_property
    def call(self) -> Call | None:
        return call_of(self.step)

    @cached_property
    def usage(self) -> views.View:
        return views.usage_of(spends_in(self.step.run_id or 0, self.step.id))

    @property
    def cost(self) -> str:
        if self.child:  # The sum of the rows under it.
            return t("{cost} in all", cost=cost_of(total_of(self.child)))
        return "" if self.usage.get("cost_usd") is None else money(self.usage["cost_usd"])

    @property
    def name(self) -> str:
        return call_words(self.call) if self.call else self.step.kind

    @property
    def subject(self) -> str:
        if self.call:
            return call_subject(self.call, 80) if self.child else self.step.kind
        return str(self.step.output.get("route") or self.step.input.get("role", ""))

    @property
    def status(self) -> str:
        """A step can be done and its call have failed."""
        if self.step.status == StepStatus.WAITING and self._parked_at_work:
            return StepStatus.RUNNING
        ending = self.step.output.get("status") if self.step.status == StepStatus.DONE else None
        return "failed" if ending == CallStatus.ERROR else self.step.status

    @property
    def end(self) -> float:
        return self.step.ended_at or clock.now()

    @cached_property
    def _parked_at_work(self) -> float | None:
        """Since when, for a call whose work goes on outside Crew while its step is parked."""
        request = request_of(self.call.tool) if self.call else None
        return request.at_work_since(self.step) if request else None

    @property
    def working(self) -> list[list[float]]:
        if self._parked_at_work:
            return [[self._parked_at_work, self.end]]
        is_running = self.step.status == StepStatus.RUNNING
        return [*self.step.spans, *([[self.step.claimed_at or 0, self.end]] if is_running else [])]

    @property
    def seconds_working(self) -> float:
        if self._parked_at_work:
            return self.end - self._parked_at_work
        running = self.step.status == StepStatus.RUNNING and self.step.claimed_at
        return self.step.worked + (self.end - running if running else 0)

    @property
    def seconds_waiting(self) -> float:
        return self.end - self.step.created_at - self.seconds_working

    @cached_property
    def restarts(self) -> list[float]:
        return [start.at for start in restarts_between(self.step.created_at, self.end)]

    @property
    def fell_back(self) -> bool:
        return bool(set(self.step.state.get("routes", ())) - {self.step.output.get("route")})

    def input_and_output(self) -> tuple[list[tuple[str, str]], str | None]:
        if self.call is None:
            exchange = views.model_exchange(self.step)
            return [("", exchange["input"])] if exchange["input"] else [], exchange["reply"]
        if "decision" in self.step.output:
            return views.arguments_of(self.call.arguments), self.step.output["decision"]
        if so_far := live_output(self.call):
            return views.arguments_of(self.call.arguments), so_far
        result = shorten(whole_result(self.call), LONGEST_OUTPUT_SHOWN, self.call.wire_id)
        return views.arguments_of(self.call.arguments), result


@routes.get("/runs")
def listing() -> str:
    agent, status = query("agent"), query("status")
    rows, following = listings.list_runs(agent, status, PAGE_SIZE, query("cursor"))
    filters = {"agent": agent, "status": status, "agent_ids": agents.agent_ids()}
    return page("runs", "runs", t("Runs"), rows=rows, following=following, **filters)


@routes.get("/runs/<ref>")
def show(ref: str) -> str:
    with snapshot():
        run, after = Run.named(ref), whole_number("after")
        rows = list(islice(_rows(run, after, STEPS_SHOWN, depth=0), STEPS_SHOWN * 2))
        last = max((row.step.id for row in rows if row.step.run_id == run.id), default=0)
        start = min((row.step.created_at for row in rows), default=0)
        own_work = (row for row in rows if row.step.kind != str(undo))  # That may come days later.
        length = max(max((row.end for row in own_work), default=0) - start, 0.001)
        step, total = next(iter(telling_steps(run)), None), total_of(run)
        return page(
            "run",
            "runs",
            t("Run {id}", id=run.ref),
            run=run,
            script=progress_of(run),
            cards=[ApprovalCard(each) for each in approvals.asked_by(run)] if run.program else [],
            arguments_of=views.arguments_of,
            excerpt=excerpt,
            redact=redact,
            is_flow=bool(Flow.find(run.id)),
            status=views.shown_status(run),
            acting_step=step or failed_step(run),
            explanation=explain_step(step) if step else explain_ending(run),
            seconds=(run.ended_at or clock.now()) - run.created_at,
            total=total,
            changes=ChangesCard.of(run, opens_at_first=True),
            is_beyond_cap=round(total.cost - run.cost, 8) > 0,  # A child has a budget of its own.
            rows=rows,
            length=length,
            percent=lambda moment: min(round((moment - start) / length * 100, 2), 100),
            opened=query("step"),
            after=after,
            following=last if last and count_of_steps_after(run.id, last) else None,
        )


def _rows(run: Run, after: int, limit: int, depth: int) -> Iterator[Row]:
    steps = steps_after(run.id, after, limit)
    for step in steps:
        child = child_of(step)
        is_cut = depth and step is steps[-1]
        yield Row(
            step,
            depth + bool((call := call_of(step)) and call.cannot_wait),
            child,
            count_of_steps_after(run.id, step.id) if is_cut else 0,
        )
        if child:
            yield from _rows(child, 0, CHILD_STEPS_SHOWN, depth + 1)
