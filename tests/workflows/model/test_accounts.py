"""No credit, or a bad key."""

import pytest

from tests.support.crew import until
from tests.support.model import by_model, call, echo, fail, say, use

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
    return [text for (text,) in crew.sql("SELECT text FROM message WHERE role = 'notice'")]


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
    assert crew.sql("SELECT text FROM message WHERE role = 'posted'") == []
    model.has_credit = True
    assert crew.wait("r1")["reply"] == "Seen."


def test_a_command_that_runs_its_own_steps_says_that_they_are_stuck(crew, model):
    crew.write("agents/master/memory/2020-01-01.md", "- A note")
    model.script("long-term memory", by_model(one=NO_CREDIT, two=say("Remembered.")))
    assert "Stuck for" in crew.cli("memory", "consolidate", expect=1).stderr
    crew.configure(routes=["other:two"])
    assert "+Remembered." in crew.cli("memory", "consolidate").stdout
