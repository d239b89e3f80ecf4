"""Waits and signals, with the test in place of the workers."""

import pytest

from crew.db.connection import database, transaction
from crew.db.opening import open_database
from crew.db.tables import Conversation, Run
from tasks import control
from tasks.broker import huey, storage
from tasks.steps import Task, Wait, add_step, register
from tasks.table import Lane, Signal, Step


def listen(step):
    """Waits for two signals, and then is done."""
    step.state["woken"] = step.state.get("woken", -1) + 1
    return lambda: Wait(step.input.get("until"), "news") if step.state["woken"] < 2 else None


@pytest.fixture
def add(tmp_path):
    open_database(tmp_path / "crew.db")
    register([task := Task(listen, Lane.QUICK)], on_failure=lambda step, why: pytest.fail(why))
    storage.open(slow_workers=1, scope=None, watchdog=lambda: None)
    here = Conversation.add(agent="a", title="").id
    Run.add(conversation_id=here, agent="a", title="", autonomous=0, approval_ttl=0, max_steps=0)
    yield lambda **input: add_step(task, run_id=1, input=input)
    storage.shut()
    database.close()


def claim():
    with transaction():
        return storage._claim()


def work(step=None):
    """Runs steps until none is due, and returns how each stands."""
    while step := step or storage.take_successor() or claim():
        step = huey.execute(huey.task_for(step))
    return [(each.status, each.state["woken"]) for each in Step.select()]


def test_a_signal_wakes_every_step_that_is_parked_on_its_key(add):
    add(), add()
    assert work() == [("waiting", 0)] * 2
    control.signal("other news", 1)
    assert work() == [("waiting", 0)] * 2
    control.signal("news", 1)
    assert work() == [("waiting", 1)] * 2


def test_a_signal_that_comes_before_the_step_has_parked_is_kept_and_taken_once(add):
    add()
    at_work = claim()
    control.signal("news", 1)
    assert work(at_work) == [("waiting", 1)]
    assert not Signal.select().exists()


def test_a_signal_is_not_kept_when_no_step_is_left_to_take_it(add):
    control.signal("news", 1)
    assert not Signal.select().exists()


def test_a_wait_on_a_key_also_ends_at_its_deadline(add):
    add(until=1)
    assert work() == [("waiting", 0)]
    assert storage.reserve()[0].state == {"woken": 0}
