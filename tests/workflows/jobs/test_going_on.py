"""A job or a child that has stopped is no dead end."""

import pytest

from tests.support.crew import until
from tests.support.model import Hold, call, echo, fail, say, text_of, tries, use
from tests.workflows.flows.helpers import answer, define, role


def pass_on(exchange):
    say(text_of(exchange.body["messages"][-1]))(exchange)


def work(word, **more):
    return use(call("shell_run", command=f"echo {word} >> log"), **more)


def delegating(task, **more):
    return use(call("delegate", agent="master", task=task, **more))


def results(crew, count):
    """What the turns that pass on a job's ending have said."""
    told = "SELECT reply FROM run WHERE reply LIKE '%[Crew] Background job%' ORDER BY id"
    return until(lambda: len(found := crew.sql(told)) >= count and [reply for (reply,) in found])


@pytest.fixture
def crew(crew, model):
    model.script("Background job", pass_on)
    model.script("start", delegating("the job", background=True), say("Started."))
    return crew


@pytest.mark.parametrize("how", ["retry", "steer"])
def test_a_failed_job_goes_on_and_its_result_arrives_as_usual(crew, model, how):
    model.script("the job", work("once"), tries(fail(400), say("Finished.")))
    crew.start().turn("start", autonomous=True)
    assert "did not finish" in results(crew, 1)[0]
    [step] = crew.queue(stuck=1)
    assert f"crew retry {step['id']}" in step["why"] and step["run_id"] == "r2"
    for page in ("/jobs", "/chats/c1"):
        assert f"/steps/{step['id']}/retry" in crew.request("GET", page).text
    crew.turn("hi", after="r1")
    crew.cli(how, "r2", *["Also be brief"] * (how == "steer"))
    assert "Finished." in results(crew, 2)[1]
    assert ("Also be brief" in str(model.asked("the job")[-1])) == (how == "steer")
    assert crew.lines("log") == ["once"] and crew.queue() == []


@pytest.mark.parametrize("how", ["resume", "steer"])
def test_a_halted_job_goes_on_and_asks_again_at_its_next_limit(crew, model, how):
    crew.configure(max_steps=2)
    model.script("the job", *map(work, "abcd"), say("Finished."))
    crew.start().turn("start", autonomous=True)
    crew.decide(*crew.approvals(), "deny")
    assert "halted" in results(crew, 1)[0] and "crew resume r2" in crew.run("r2")["why"]
    crew.cli(how, "r2", *["Also be brief"] * (how == "steer"))
    crew.decide(*crew.approvals())  # One grant is enough.
    assert "Finished." in results(crew, 2)[1] and crew.lines("log") == list("abcd")


def test_an_agent_cannot_take_a_job_past_its_limit(crew, model):
    crew.configure(max_steps=2)
    model.script("the job", *map(work, "abc"))
    model.script("push", use(call("job_steer", id="r2", text="Go on")), echo)
    crew.start().turn("start", autonomous=True)
    crew.decide(*crew.approvals(), "deny")
    crew.wait("r2", "halted")
    assert "no background job 'r2' at work" in crew.turn("push")["reply"]


@pytest.mark.parametrize("cap", ["cost_cap_usd", "daily_cost_cap_usd"])
def test_continuing_a_turn_continues_the_children_that_its_cap_halted(crew, model, cap):
    crew.configure(**{cap: 0.5})
    model.script("the deepest", work("a", cost=0.5), work("b"), say("From the bottom."))
    model.script("the middle", delegating("the deepest"), echo)
    model.script("top", delegating("the middle"), echo)
    crew.start().turn("top", "halted", autonomous=True)
    assert "`crew resume r1` continues it" in crew.run("r3")["why"]
    crew.restart()
    crew.cli("resume", "r1")
    reply = crew.wait("r1")["reply"]
    assert reply.endswith("From the bottom.") and "did not finish" not in reply
    assert [run["status"] for run in crew.get("runs")["runs"]] == ["done"] * 3
    assert crew.lines("log") == ["a", "b"] and len(model.requests) == 7


def test_a_child_that_is_halted_again_can_be_continued_again(crew, model):
    crew.configure(cost_cap_usd=0.5)
    model.script("the child", work("a", cost=0.5), work("b", cost=0.6), say("At last."))
    model.script("top", delegating("the child"), echo)
    crew.start().turn("top", "halted", autonomous=True)
    crew.post("runs/r1/resume")
    assert crew.wait("r1", "halted")["cost_usd"] == 1.101
    crew.post("runs/r1/resume")
    assert crew.wait("r1")["reply"].endswith("At last.") and crew.lines("log") == ["a", "b"]


def test_writing_instead_of_continuing_tells_the_model_where_the_child_stopped(crew, model):
    crew.configure(cost_cap_usd=0.5)
    model.script("the child", work("a", cost=0.5), say("Never."))
    model.script("top", delegating("the child"), echo)
    crew.start().turn("top", "halted", autonomous=True)
    crew.turn("hi", after="r1")
    assert "did not finish (status: halted)" in model.results()[0]
    assert crew.post("runs/r1/resume", 409)["error"]["code"] == "Superseded"


def test_continuing_a_turn_continues_the_flow_that_its_cap_halted(crew, model):
    crew.configure(cost_cap_usd=0.5)
    define(crew, {"poet": role("inputs", "poem", instructions="Write.", tools=["shell_run"])})
    model.script("the poet", work("a", cost=0.5), answer(text="Roses"))
    model.script("top", use(call("flow_run", name="mine")), echo)
    crew.start().turn("top", "halted", autonomous=True)
    crew.post("runs/r1/resume")
    assert "has the status done" in crew.wait("r1")["reply"]
    assert len(crew.get("runs")["runs"]) == 3 and crew.lines("flows/mine-r2/log") == ["a"]


def test_a_scheduled_job_starts_a_background_job_within_its_caps(crew, model):
    crew.agent(
        "master", cost_cap_usd=0.5, schedules=[{"id": "x", "every": "1d", "prompt": "start"}]
    )
    model.script("the job", held := Hold(work("a", cost=0.5)), say("Finished."))
    model.script("Background job", delegating("another", background=True), echo)
    crew.start().cli("schedule", "run", "x")
    crew.wait("r1")
    assert "still at work" in crew.cli("schedule", "run", "x", expect=1).stderr
    held.release()
    [more] = crew.approvals()
    assert "cost_cap_usd" in more["why"]
    crew.decide(more)
    posted = "SELECT text FROM message WHERE role = 'posted' AND run_id = 3"
    [(text,)] = until(lambda: crew.sql(posted))
    assert "Finished." in str(model.requests[-1]) and "cannot be started from here" in text
    assert crew.get("schedules")["schedules"][0]["cost_usd"] == 0.505


def test_a_child_starts_no_background_job(crew, model):
    model.script("the child", delegating("the job", background=True), echo)
    model.script("top", delegating("the child"), echo)
    assert "Leave out background" in crew.start().turn("top")["reply"]


@pytest.mark.parametrize(("parents_cost", "grant"), [(0.001, ["--usd", "10"]), (0.3, [])])
def test_the_money_that_continues_a_turn_reaches_its_child(crew, model, parents_cost, grant):
    spent = work("a", cost=0.5 - parents_cost), work("b", cost=0.6 if grant else 0.35)
    model.script("the child", *spent, say("At last."))
    top = use(call("delegate", agent="master", task="the child"), cost=parents_cost)
    model.script("top", top, echo)
    crew.start().turn("top", "halted", autonomous=True)
    assert "when r1 is continued" in crew.cli("resume", "r2", expect=1).stderr
    crew.cli("resume", "r1", *grant)
    assert "At last." in crew.wait("r1")["reply"] and crew.lines("log") == ["a", "b"]


def test_a_child_whose_parent_has_gone_on_is_not_said_to_continue(crew, model):
    crew.configure(max_steps=2)
    model.script("the child", work("a"), work("b"))
    model.script("top", delegating("the child"), work("c"))
    crew.start().turn("top", "halted", autonomous=True)
    assert "resume" not in crew.run("r2")["why"]


def test_retrying_a_turn_takes_up_the_child_that_ran_out_of_credit_with_it(crew, model):
    model.script("the child", work("a"), tries(fail(402), say("At last.")))
    model.script("top", delegating("the child"), tries(fail(402), echo))
    crew.start().turn("top", "failed", autonomous=True)
    crew.cli("retry", "r1")
    assert "At last." in crew.wait("r1")["reply"] and crew.lines("log") == ["a"]
    assert crew.queue() == []


def test_a_halted_job_is_reported_in_its_own_words_and_can_be_dismissed(crew, model):
    crew.configure(max_steps=2)
    model.script("the job", *map(work, "abc"))
    crew.start().turn("start", autonomous=True)
    crew.decide(*crew.approvals(), "deny")
    [told] = results(crew, 1)
    assert "shell_run" in told and "continue_job" not in told and "Approving" not in told
    assert "crew resume r2" in crew.cli("jobs").stdout
    crew.cli("cancel", "r2")
    assert "r2" not in crew.cli("jobs").stdout


def test_a_schedule_whose_job_keeps_failing_says_so_once_and_again_when_it_works(crew, model):
    crew.agent("master", schedules=[{"id": "x", "every": "1d", "prompt": "start"}])
    model.script("start", delegating("the job", background=True), say("NO_REPLY"))
    model.script("the job", tries(fail(400), fail(400), say("Fine.")))
    model.script("Background job", tries(say("It failed."), say("It is fine.")))
    crew.start()
    busy = "SELECT 1 FROM step WHERE ended_at IS NULL AND run_id IS NOT NULL"
    for status in ("failed", "failed", "done"):
        crew.cli("schedule", "run", "x")
        until(lambda: not crew.sql(busy))
        assert crew.get("schedules")["schedules"][0]["occurrences"][0]["status"] == status
    failed, mended, result = crew.sql("SELECT text FROM message WHERE role = 'posted'")
    assert "It failed." in failed[0] and "works again" in mended[0] and "fine" in result[0]


def test_the_turns_that_pass_on_a_schedules_results_share_one_cap(crew, model):
    schedule = {"id": "x", "every": "1d", "prompt": "start", "approval_ttl_seconds": 60}
    crew.agent("master", schedules=[schedule])
    jobs = (call("delegate", agent="master", task=f"job {n}", background=True) for n in range(4))
    model.script("start", use(*jobs), say("NO_REPLY"))
    model.script("Background job", say("Told.", cost=0.4))
    crew.start().cli("schedule", "run", "x")
    until(lambda: len(crew.sql("SELECT 1 FROM run WHERE ended_at")) == 9)
    later = "SELECT status, approval_ttl FROM run WHERE kind = 'scheduled' AND id > 1 ORDER BY id"
    assert crew.sql(later) == [("done", 60)] * 2 + [("halted", 60)] * 2
