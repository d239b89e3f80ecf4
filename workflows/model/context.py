"""What a model is sent, kept within its window."""

import time
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from crew.agents import Agent
from crew.base import clock
from crew.config.settings import config, owners_language
from crew.db.tables import ContextMarks, Run
from crew.models import trimming
from crew.models.client import protocol_of
from crew.models.history import History, Trim, entries_for
from crew.models.messages import ModelMessage
from crew.models.windows import budget_of, reply_room_of, unknown_window_warning, window_of
from crew.text import t
from tasks.steps import Commit, Fail, Retry, Wait
from tasks.table import Step
from workflows.channels import outbox
from workflows.model.memos import memo_of
from workflows.model.prompt import prompt_for
from workflows.model.refusals import Refusals
from workflows.model.summaries import LEAST_ROOM, excerpts_of, summarise
from workflows.runs import keys
from workflows.seams import engine, equipment_of, model_time_limit, queue_step

AFTER_OVERFLOW = 0.7
LEARNED_SECONDS = 3600  # The overflow may have had a passing cause.
WINDOW_KEPT_SECONDS = 60


class _WarnedRoutes(set[str]): ...


class Context:
    """Each size of window has its own trim, so a small fallback costs a large route nothing."""

    def __init__(self, step: Step, run: Run, agent: Agent, route: str) -> None:
        self._step, self._run, self._agent, self._route = step, run, agent, route
        marks, equipment = ContextMarks.find(run.conversation_id), equipment_of(agent)
        self.refusals = Refusals(step, run, route, marks)
        self.tools, omitted = equipment.offered(marks.tools if marks else []), self.refusals.omitted
        if omitted.tools:
            self.tools = [tool for tool in self.tools if tool.name not in omitted.tools]
        with memo_of(run, route) as memo:
            minute = time.monotonic() // WINDOW_KEPT_SECONDS
            self._window, usual = memo.part(
                "window", (equipment, minute), partial(_sizes, agent, route)
            )
            # After an overflow, the smaller size is on trial, and is kept only if it works.
            self._trial = step.state.get("on_trial", {}).get(route)
            self._kept = self._trial or (marks.kept_for(self._window) if marks else {})
            self._trim = trim = Trim(**self._kept.get("trim", {}))
            is_learned = self._kept.get("until", 0) > clock.now()
            self._budget = self._kept["budget"] if is_learned else usual
            # The history only grows, so each round adds to what the last one built.
            self.history = memo.part(
                "history",
                (trim, omitted, config()),
                partial(History, run.id, route, trim, (), omitted),
            )
            self.history.catch_up(run)
            memo.size = self.history.size
            held = marks.memory if marks else {}
            self._prompt_within = partial(
                prompt_for, run, equipment, held, self.history.starts_after
            )
            # Memory is read once for each message.
            inputs = equipment, self.history.last_heard, self.history.starts_after, self._budget
            self._prompt = memo.part("prompt", inputs, partial(self._prompt_within, self._budget))
        self._fixed = self._size_with_tools(self._prompt)

    @property
    def reply_room(self) -> int:
        return reply_room_of(self._window)

    def messages(self) -> list[ModelMessage]:
        return [self._prompt, *self.history.messages]

    def make_room(self) -> Commit | None:
        """The commit that trims the history, if that has to come first."""
        room = max(self._budget - self._fixed, LEAST_ROOM)
        attempt = [self._window, self.history.last_id]
        if self.history.size <= room or self._trial or self._step.state.get("trimmed") == attempt:
            return None
        entries = entries_for(self._run, self._trim)
        if trimming.request_size(entries, self._run.id, self._route) > room + self._budget / 2:
            # No trim would help, so the history is spared and the provider decides.
            loaded = protocol_of(self._route).provider.loaded
            return partial(Fail, _too_long(loaded.fix)) if loaded else None
        trim = trimming.trim_to_fit(entries, self._trim, self._run.id, self._route, room)
        self._step.state["trimmed"] = attempt
        return partial(self._apply, trim, room) if trim != self._trim else None

    def shrink(self) -> Commit | None:
        """After the provider has refused the size: the commit that tries again with less."""
        sent, entries = self._fixed + self.history.size, entries_for(self._run, self._trim)
        least = self._fixed_within(0) + trimming.request_size(entries, self._run.id, self._route)
        budget = int(max(sent * AFTER_OVERFLOW, (least + sent) / 2))
        room = budget - (fixed := self._fixed_within(budget))
        trim = trimming.trim_to_fit(entries, self._trim, self._run.id, self._route, room)
        if least > sent * 0.9 or (trim == self._trim and self._fixed - fixed < sent / 50):
            return None
        if trim.dropped_to != self._trim.dropped_to:
            trim = replace(trim, summary=excerpts_of(self._run, self._trim, trim, room))
        trial = {"trim": asdict(trim), "budget": budget, "until": clock.now() + LEARNED_SECONDS}
        self._step.state.setdefault("on_trial", {})[self._route] = trial
        why = t("{route}: the request was too long, so it has been shortened.", route=self._route)
        return partial(Retry, clock.now(), why)

    def keep_what_worked(self) -> None:
        if self._step.state.pop("on_trial", None) and self._trial:
            self._step.always.append(partial(_keep, self._run, self._window, self._trial))

    def warn_of_unknown_window(self) -> None:
        """After a reply, when the server has certainly loaded its model. Once in a process."""
        loaded, warned = protocol_of(self._route).provider.loaded, engine().state(_WarnedRoutes)
        if not loaded or self._route in warned:
            return
        warned.add(self._route)
        with owners_language():
            if words := unknown_window_warning(self._agent, self._route, self._window):
                self._step.always.append(partial(outbox.add_notice, self._run, words))

    def _fixed_within(self, budget: int) -> int:
        """The size of the tools and the prompt, whose memory takes a share of the budget."""
        return self._size_with_tools(self._prompt_within(budget))

    def _size_with_tools(self, prompt: ModelMessage) -> int:
        return protocol_of(self._route).size_of([prompt], self.tools)

    def _apply(self, trim: Trim, room: int) -> Wait:
        if room == LEAST_ROOM and not self._kept:
            with owners_language():
                words = t(
                    "The model's window is nearly filled by the prompt and the tools, so it keeps "
                    "little of this conversation. Give the agent fewer tools, or a larger window."
                )
            outbox.add_notice(self._run, words)
        if trim.dropped_to == self._trim.dropped_to:
            _keep(self._run, self._window, {"trim": asdict(trim)})
            return Wait(clock.now())
        sizes = {"window": self._window, "budget": self._budget, "room": room}
        given = {"trim": asdict(replace(trim, summary="")), "for": self._step.id, **sizes}
        self._step.state["calls"] = 1
        queue_step(summarise, self._run, None, model_time_limit(), **given)
        return Wait(key=keys.summary_for(self._step.id))


def _sizes(agent: Agent, route: str) -> tuple[int, int]:
    """The window in tokens, and the bytes that a request may have."""
    window = window_of(agent, route)
    return window, budget_of(window)


def _keep(run: Run, window: int, news: dict[str, Any]) -> None:
    ContextMarks.of(run.conversation_id).keep(window, news)


def _too_long(fix: str) -> str:
    return t(
        "The message is too long for this model's window, and its server may cut it without a "
        "word. Send less at once, or give its server {fix}.",
        fix=fix,
    )
