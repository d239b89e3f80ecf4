"""Finding what a route refuses in a conversation, by asking again without it.

A refused request is free. So the suspects are left out one at a time, the smallest loss first, and
the first request that works shows what has to stay out.
"""

import re
from collections.abc import Iterator
from functools import partial

from crew.base import clock
from crew.config.settings import local_time, owners_language
from crew.db.enums import MessageRole
from crew.db.tables import Call, ContextMarks, Message, Run
from crew.models.faults import ModelFault
from crew.models.history import History, entries_after
from crew.models.omissions import NOTHING, Omissions, named_in
from crew.text import excerpt, t
from tasks.steps import Fail, Retry
from tasks.table import Step
from workflows.channels import outbox
from workflows.runs.explain import describe_call
from workflows.seams import engine

MOST_TOOLS_TRIED = 12
MOST_CUTS_TRIED = 8
_ABOUT_TOOLS = re.compile(r"(?i)\btools?\b|function|schema")
_ABOUT_CONTENT = re.compile(r"(?i)content.(exists|filter|policy|management)|moderat|flagged|safety")


class Refusals:
    """Of one route. The suspects still to try are kept in the step's state."""

    def __init__(self, step: Step, run: Run, route: str, marks: ContextMarks | None) -> None:
        self._step, self._run, self._route = step, run, route
        self._refused_after = marks.refused_after if marks else None
        kept = marks.omitted.get(route) if marks else None
        self._search = step.state.get("leaving_out", {}).get(route)
        left = self._search["suspects"] if self._search else ()
        self._trial = Omissions.stored(left[0]) if left else NOTHING
        self.omitted = Omissions.stored(kept or {}) | self._trial if kept or left else NOTHING

    def leave_out(
        self, fault: ModelFault, history: History, tools: list[str], is_last_route: bool
    ) -> Retry | None:
        if not fault.complaint or (self._search and not self._search["suspects"]):
            return None
        if self._search:
            search, suspects = self._search, self._search["suspects"][1:]
        else:
            search = {"why": str(fault)}
            # One refusal may be a passing fault. A second in a row starts the search.
            is_second = self._refused_after == history.last_answered
            is_second = self._step.state.setdefault("is_second_refusal", is_second)
            is_sure = is_second or bool(is_last_route and _ABOUT_CONTENT.search(fault.complaint))
            self._step.always.append(partial(_note_refusal, self._run, history.last_answered))
            suspects = [each.to_store() for each in self._suspects(fault, history, tools, is_sure)]
        if (named := named_in(fault.complaint, tools, history.last_reasoning)) != NOTHING:
            suspects = [(self._trial | named).to_store(), *suspects]
        self._step.state.setdefault("leaving_out", {})[self._route] = search | {
            "suspects": suspects
        }
        if not suspects:
            return None
        return Retry(
            clock.now(),
            t(
                "{route}: {fault}. Asking without what it may refuse.",
                route=self._route,
                fault=fault,
            ),
        )

    def keep_what_worked(self) -> None:
        if self._step.state.pop("leaving_out", None) and self._trial != NOTHING:
            self._step.always.append(self._keep)

    def with_hint(self, failure: Fail) -> Fail:
        if "is_second_refusal" not in self._step.state:
            return failure
        with owners_language():
            if self._step.state["is_second_refusal"]:
                hint = t("Leaving out parts of this chat did not help. Try other words.")
            else:
                hint = t(
                    "Write again or retry: if part of this chat is the cause, "
                    "Crew then leaves that out."
                )
        return Fail(f"{failure.why} {hint}")

    def _suspects(
        self, fault: ModelFault, history: History, tools: list[str], is_sure: bool
    ) -> Iterator[Omissions]:
        earlier = list(self._in_history(history)) if is_sure else []
        yield from earlier
        added = [name for name in reversed(tools) if name not in engine().tools]
        if added and (is_sure or _ABOUT_TOOLS.search(fault.complaint)):
            yield from (Omissions(tools=frozenset([name])) for name in added[:MOST_TOOLS_TRIED])
            every = Omissions(tools=frozenset(added))
            yield from [every] if len(added) > 1 else []
            yield from (every | largest for largest in earlier[-1:])

    def _in_history(self, history: History) -> Iterator[Omissions]:
        if history.last_reasoning:
            yield Omissions(reasoning_to=history.last_reasoning)
        said = [entry.message for entry in entries_after(self._run, history.starts_after)]
        others = [
            m.id for m in said if not (m.role == MessageRole.USER and m.run_id == self._run.id)
        ]
        # What came before the last answer has been taken once, so the rest goes first.
        unanswered = frozenset(each for each in others if each > history.last_answered)
        results = [call.id for call in Call.of_message(history.last_answered)]
        for group in dict.fromkeys(
            [*((each,) for each in results[:MOST_CUTS_TRIED]), tuple(results)]
        ):
            yield from [Omissions(results=frozenset(group))] if group else []
        singles = [{each} for each in sorted(unanswered)[:MOST_CUTS_TRIED]]
        last_round = {history.last_answered} & {*others}
        groups = map(frozenset, [*singles, last_round, unanswered, unanswered | last_round])
        yield from (Omissions(messages=group) for group in dict.fromkeys(groups) if group)
        turns = [m.id - 1 for m in said[1:] if m.role == MessageRole.USER]
        cuts = [history.starts_after, *turns[:: len(turns) // MOST_CUTS_TRIED + 1], *others[-1:]]
        cuts = [cut for cut in sorted({*cuts}) if cut > self.omitted.up_to]
        yield from (Omissions(up_to=cut) for cut in cuts)

    def _keep(self) -> None:
        run, marks = Run.load(self._run.id), ContextMarks.of(self._run.conversation_id)
        marks.change(omitted=marks.omitted | {self._route: self.omitted.to_store()})
        with owners_language():
            words = t(
                "{route} refused part of this chat, so Crew now leaves out {what}. It said: {why}",
                route=self._route,
                what="; ".join(_described(self._trial)),
                why=self._search["why"],
            )
        outbox.add_notice(run, words)


def _note_refusal(run: Run, last_answered: int) -> None:
    ContextMarks.of(run.conversation_id).change(refused_after=last_answered)


def _described(omitted: Omissions) -> Iterator[str]:
    if omitted.tools:
        yield t("the tool {names}", names=", ".join(sorted(omitted.tools)))
    for call in map(Call.load, sorted(omitted.results)):
        yield t("the result of {call}", call=describe_call(call))
    for message in map(Message.load, sorted(omitted.messages)):
        calls = map(describe_call, Call.of_message(message.id))
        yield ", ".join(calls) or t("the message “{start}”", start=excerpt(message.text, 60))
    if omitted.up_to:
        last = Message.select().where(Message.id <= omitted.up_to).order_by(Message.id.desc()).get()
        yield t("the messages up to {time}", time=local_time(last.created_at))
    if omitted.reasoning_to:
        yield t("the model's earlier reasoning")
