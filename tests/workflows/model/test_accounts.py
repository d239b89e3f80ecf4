"""No credit, or a bad key."""

import pytest

from tests.support.crew import until, unused_port
from tests.support.model import by_model, call, echo, fail, say, tries, use

NO_CREDIT = fail(402, "Insufficient credits")


@pytest.fixture
def crew(crew, model):
    crew.basics["providers"]["local"]["api_key_env"] = "KEY"
    crew.basics["providers"]["other"] = {"base_url": model.url}
    crew.configure()
    crew.write("env", "KEY=first-key")
    model.has_credit = False
    model.once_paid = lambda move: lambda ask: (move if model.has_credit else NO_CREDIT)(ask)
    model.script("Background job", say("Passed on."))
    return crew


def start_job(crew, model, *moves):
    model.script("the job", *moves)
    model.script("go", use(call("delegate", agent="master", task="the job", background=True)), echo)
    crew.start().turn("go", autonomous=True)


def stuck(crew, count=1):
    def parked():
        found = [step for step in crew.queue(stuck=1) if step["status"] == "waiting"]
        return len(found) == count and all("Stuck for" in step["why"] for step in found) and found

    return until(parked)


def notices(crew):
    return [text for (text,) in crew.sql("SELECT text FROM message WHERE text LIKE '%is stuck%'")]


@pytest.mark.parametrize("refusal", [NO_CREDIT, fail(401), None], ids=["credit", "key", "no key"])
def test_another_provider_is_tried_but_no_other_route_of_the_same_one(crew, model, refusal):
    crew.configure(routes=["local:one", "local:two", "other:three"])
    crew.write("env", "KEY=first-key" if refusal else "")
    model.script("go", by_model(one=refusal, three=say("From the other.")))
    assert crew.start().turn("go")["reply"] == "From the other."
    assert [body["model"] for body in model.requests] == ["one"] * bool(refusal) + ["three"]


def test_a_chat_with_no_provider_left_fails_and_names_each_cause(crew, model):
    crew.configure(routes=["local:one", "other:two"])
    model.script("go", by_model(one=NO_CREDIT, two=fail(401)))
    why = crew.start().turn("go", "failed")["why"]
    assert "local has no credit" in why and "other refused the key" in why


def test_a_job_parks_tells_the_owner_once_and_goes_on_from_that_step_on_retry(crew, model):
    start_job(
        crew, model, use(call("shell_run", command="echo x >> n")), model.once_paid(say("Ok"))
    )
    [step] = stuck(crew)
    assert "Add credit" in step["why"] and f"crew retry {step['id']}" in step["why"]
    crew.restart()
    assert crew.run("r2")["status"] == "waiting" and len(model.asked("the job")) == 2
    crew.cli("retry", step["id"])  # Too early.
    until(lambda: len(model.asked("the job")) == 3 and stuck(crew))
    model.has_credit = True
    crew.cli("retry", "r2")
    assert crew.wait("r2")["reply"] == "Ok"
    until(lambda: crew.get("runs")["runs"][0]["reply"] == "Passed on.")
    [notice] = notices(crew)
    assert "“the job” is stuck" in notice and "no credit" in notice
    assert crew.lines("n") == ["x"] and crew.queue() == []


@pytest.mark.parametrize("change", ["key", "key while stopped", "routes"])
def test_it_goes_on_by_itself_once_the_key_or_the_routes_change(crew, model, change):
    def answer(exchange):
        is_refused = exchange.headers["Authorization"] == "Bearer first-key"
        (fail(401) if is_refused else say("Ok"))(exchange)

    start_job(crew, model, answer)
    stuck(crew)
    assert "first-key" not in str(crew.sql("SELECT * FROM step"))
    if change == "key while stopped":
        crew.kill()
    if change == "routes":
        crew.configure(routes=["other:two"])
    else:
        crew.write("env", "KEY=second-key")
    if change == "key while stopped":
        crew.start()
    assert crew.wait("r2")["reply"] == "Ok"


def test_children_that_are_stuck_together_are_told_of_once_and_go_on_together(crew, model):
    model.script("a part", model.once_paid(say("Part done.")))
    parts = (call("delegate", agent="master", task=f"a part {n}") for n in range(3))
    start_job(crew, model, use(*parts), echo)
    stuck(crew, 3)
    model.has_credit = True
    crew.cli("retry", "r2")
    assert crew.wait("r2")["reply"].count("Part done.") == 3 and len(notices(crew)) == 1


def test_a_stuck_job_can_be_cancelled(crew, model):
    start_job(crew, model, NO_CREDIT)
    stuck(crew)
    crew.post("runs/r2/cancel")
    until(lambda: crew.queue() == [])


def test_a_stuck_schedule_tries_again_when_it_is_next_due_and_piles_nothing_up(crew, model):
    crew.agent("master", schedules=[{"id": "watch", "every": "1s", "prompt": "look"}])
    model.script("look", model.once_paid(say("Seen.")))
    crew.start()
    until(lambda: len(model.requests) >= 5)
    assert len(crew.get("runs")["runs"]) == len(notices(crew)) == 1
    assert crew.sql("SELECT text FROM message WHERE text LIKE '%failing%'") == []
    model.has_credit = True
    assert crew.wait("r1")["reply"] == "Seen."


def test_a_command_that_runs_its_own_steps_says_that_they_are_stuck(crew, model):
    crew.write("agents/master/memory/2020-01-01.md", "- A note")
    model.script("long-term memory", by_model(one=NO_CREDIT, two=say("Remembered.")))
    assert "Stuck for" in crew.cli("memory", "consolidate", expect=1).stderr
    crew.configure(routes=["other:two"])
    assert "+Remembered." in crew.cli("memory", "consolidate").stdout


@pytest.mark.parametrize("has_paid", [True, False])
def test_a_stuck_turn_does_not_keep_the_owner_waiting(crew, model, has_paid):
    model.script("Background job", tries(fail(402), say("Told.") if has_paid else fail(402)))
    starting = call("delegate", agent="master", task="anything", background=True)
    model.script("begin", use(starting), say("Begun."))
    crew.start().turn("begin")
    [stuck] = until(lambda: crew.queue(stuck=1))
    assert crew.turn("hello", after="r1")["status"] == "done"
    assert crew.run(stuck["run_id"])["status"] == ("done" if has_paid else "failed")


def test_steering_a_stuck_job_tries_it_again(crew, model):
    model.script("topped up", say("Finished."))
    model.script("some work", fail(402))
    starting = call("delegate", agent="master", task="some work", background=True)
    model.script("begin", use(starting), say("Begun."))
    model.scripts = {"Background job": [say("Told.")]} | model.scripts
    crew.start().turn("begin")
    until(lambda: crew.queue(stuck=1))
    assert 'class="badge stuck"' in crew.request("GET", "/jobs").text
    crew.cli("steer", "r2", "topped up")
    assert crew.wait("r2")["reply"] == "Finished."


def test_another_routes_outage_does_not_hide_the_lack_of_credit(crew, model):
    crew.basics["providers"]["off"] = {"base_url": f"http://127.0.0.1:{unused_port()}/v1"}
    crew.configure(routes=["local:one", "off:two"])
    model.script("go", fail(402))
    run_id = crew.start().send("go")
    why = until(lambda: "cannot be reached" in (why := crew.run(run_id)["why"]) and why)
    assert "Add credit" in why


def test_a_stuck_schedule_is_told_of_in_a_chat_that_the_page_lists(crew, model):
    crew.agent("master", schedules=[{"id": "x", "every": "1d", "prompt": "look"}])
    model.script("look", fail(402))
    crew.start().cli("schedule", "run", "x")
    until(lambda: crew.queue(stuck=1))
    unread = "SELECT text FROM message JOIN conversation ON unseen_id = message.id"
    assert "Add credit" in crew.sql(unread)[0][0]
    assert "r1: Stuck" in crew.cli("schedule", "run", "x", expect=1).stderr
