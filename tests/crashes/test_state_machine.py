"""The real queue and turn steps, with hypothesis in place of the worker threads and the clock."""

import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path
from unittest import mock

from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    rule,
    run_state_machine_as_test,
)

from crew.base import clock
from crew.base.errors import AlreadyDecided
from crew.base.home import home
from crew.db.connection import database, transaction
from crew.db.tables import Approval, Call, Run
from tasks import control, recovery, steps
from tasks.broker import huey, storage
from tasks.storage import _queue_due_timers
from tasks.table import UNFINISHED, Step
from tests.support.model import call, say, use
from workflows.runs import approvals
from workflows.runs.explain import explain_run
from workflows.runs.starting import start_turn
from workflows.seams import kind_of_step
from workflows.server import process
from workflows.turn import controls

TOOL = """
from crew import ToolContext, tool

@tool
def pay(context: ToolContext) -> None:
    with context.path("paid").open("a") as log:
        print(context.key, file=log)
"""
anything = st.integers(0, 20)


class Queue(RuleBasedStateMachine):
    def __init__(self, folder, model):
        super().__init__()
        home.open(Path(tempfile.mkdtemp(dir=folder)))
        home.config.write_text(f"providers: {{local: '{model.url}'}}\nroutes: [local:one]")
        home.tools.mkdir()
        (home.tools / "pay.py").write_text(TOOL)
        process.load()
        process.open_home()
        database.pragma("synchronous", "off")  # No process dies here, only attempts.
        storage.open(slow_workers=2, scope=None, watchdog=lambda: None)
        self.model, self.now = model, 2e9
        self.claimed, self.worked, self.endings, self.results = [], [], {}, {}
        self.clock = mock.patch.object(clock, "now", self.tick)
        self.clock.start()

    def tick(self):
        self.now += 0.001
        return self.now

    @rule(
        text=st.sampled_from(["hello", "pay", "share"]),
        again=st.booleans(),
        autonomous=st.booleans(),
    )
    def write(self, text, again, autonomous):
        where = "c1" if again and Run.select().exists() else None
        start_turn(text, conversation_ref=where, autonomous=autonomous, if_busy="queue")

    @rule()
    def claim(self):
        with transaction():
            _queue_due_timers(clock.now(), None)
            self.claimed += filter(None, [storage._claim()])

    @rule(which=anything)
    def work(self, which):
        if not self.claimed:
            return
        step = self.claimed.pop(which % len(self.claimed))
        with mock.patch.object(steps, "_commit", lambda *held: self.worked.append(held)):
            huey.execute(huey.task_for(step))

    @rule(which=anything)
    def commit(self, which):
        if self.worked:
            steps._commit(*self.worked.pop(which % len(self.worked)))
            self.claimed += filter(None, [storage.take_successor()])

    @rule(count=st.integers(1, 6))
    def go_on(self, count):
        for _ in range(count):
            self.claim()
            self.work(0)
            self.commit(0)

    @rule()
    def kill(self):
        self.claimed, self.worked = [], []
        recovery.release_all("crash")

    @rule(which=anything)
    def give_up_on_an_attempt(self, which):
        with transaction():
            if running := recovery.claimed_steps():
                recovery.release(running[which % len(running)], "overdue")

    @rule(which=anything)
    def cancel(self, which):
        if runs := list(Run.select()):
            controls.cancel(runs[which % len(runs)].ref)

    @rule(which=anything, decision=st.sampled_from(["approve", "deny", "always"]))
    def decide(self, which, decision):
        if asked := list(Approval.select()):
            with suppress(AlreadyDecided):
                approvals.decide(asked[which % len(asked)].ref, decision)

    @rule(seconds=st.sampled_from([-600, 5, 4000]))
    def jump(self, seconds):
        self.now += seconds

    @invariant()
    def every_turn_has_ended_for_good_or_has_a_step_and_can_say_why(self):
        for run in list(Run.select()):
            if run.ended or run.id in self.endings:
                assert self.endings.setdefault(run.id, run.status) == run.status
                # A child that has gone to the background is followed by its report.
                assert all(kind_of_step(s).follows_run for s in control.unfinished_steps(run.id))
            else:
                assert control.unfinished_steps(run.id) and explain_run(run).state

    @invariant()
    def a_result_is_final_and_only_allowed_calls_ran_once(self):
        log = home.agents / "master/workspace/paid"
        paid = Counter(log.read_text().split() if log.exists() else [])
        for each in Call.select().where(Call.result.is_null(False)):
            assert self.results.setdefault(each.id, each.result) == each.result
            if each.tool == "pay":
                assert paid[each.key] in {"ok": [1], "unknown": [0, 1]}.get(each.status, [0])
        assert max(paid.values(), default=0) <= 1 and not self.model.faults

    def teardown(self):
        try:
            for _ in range(300):
                if not Step.get_or_none(UNFINISHED):
                    break
                self.go_on(3)
                self.jump(0 if self.claimed or self.worked else 4000)
            assert not Run.get_or_none(ended_at=None)
            self.a_result_is_final_and_only_allowed_calls_ran_once()
        finally:
            self.clock.stop()
            storage.shut()
            database.close()


def test_any_order_of_claims_kills_cancels_decisions_and_clock_jumps(tmp_path, model):
    model.script("pay", use(call("workspace_list"), call("pay"), call("pay")), say("Paid."))
    model.script("share", use(call("delegate", agent="master", task="pay")), say("Shared."))
    limits = settings(
        max_examples=60,
        stateful_step_count=40,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(seed(10)(lambda: Queue(tmp_path, model)), settings=limits)
