import subprocess

import pytest

from tests.support.crew import kinds, until
from tests.support.model import Hold, call, echo, fail, say, tries, use
from tests.support.telegram import OWNER, TOKEN


@pytest.fixture
def crew(crew, telegram):
    crew.basics["telegram"] = {"api_url": telegram.url, "allow": [OWNER]}
    crew.configure()
    crew.write("env", f"TELEGRAM_BOT_TOKEN={TOKEN}\n")
    return crew


def watch(crew, **more):
    crew.agent(
        "master", schedules=[{"id": "watch", "every": "1d", "prompt": "check prices"} | more]
    )


def listed(server):
    return server.get("schedules")["schedules"]


def tick(server, status="done"):
    """Runs the job once, and waits until its result has been dealt with."""
    run_id = server.post("schedules/watch/run")["occurrences"][0]["run_id"]
    server.wait(run_id, status)
    until(lambda: all(step["ended_at"] for step in server.run(run_id)["steps"]))
    return server.run(run_id)


def test_a_job_runs_unattended_and_its_result_is_context_for_a_reply(crew, telegram, model):
    watch(crew)
    looks = use(call("shell_run", command="echo looked >> log"))
    model.script("yes, do it", say("Bought."))
    model.script(
        "check prices", looks, tries(say("It fell to 9. Buy?"), say("NO_REPLY"), say("Now 8."))
    )
    assert listed(crew.start())[0]["meaning"] == "Every 1d"
    assert kinds(tick(crew))[:3] == ["model_call", "tool_call", "model_call"]
    assert telegram.expect("It fell to 9")["text"].startswith("watch\n")
    tick(crew), tick(crew)
    assert "It fell to 9" in model.requests[-1]["messages"][1]["content"]
    assert len(telegram.sent) == 2 and crew.lines("log") == ["looked"] * 3

    telegram.write("yes, do it")
    telegram.expect("Bought.")
    told = model.requests[-1]["messages"][-1]["content"]
    assert told.index("fell to 9") < told.index("Now 8.") < told.index("yes, do it")
    assert "Now 8." in crew.request("GET", "/chats/c2").text
    assert listed(crew)[0]["cost_usd"] == 0.006


def test_a_failing_job_says_so_once_and_again_when_it_recovers(crew, telegram, model):
    watch(crew)
    model.script("check prices", tries(*[fail(400, "bad juju")] * 3, say("NO_REPLY")))
    crew.start()
    for status in ("failed", "failed", "failed", "done"):
        tick(crew, status)
        assert len(crew.queue(stuck=1)) == (status == "failed")
    failing, recovered = telegram.texts()
    assert "bad juju" in failing and "works again" in recovered


def test_overlaps_are_skipped_kills_double_nothing_and_edits_in_mid_run_stand(crew, model):
    watch(crew, every="1s", missed="skip")
    model.script("check prices", held := Hold(say("ok")))
    crew.start()
    until(lambda: held.arrivals)
    crew.restart()
    until(lambda: [each["status"] for each in listed(crew)[0]["occurrences"]].count("skipped") >= 2)
    assert len(crew.get("runs")["runs"]) == 1
    watch(crew, every="7d")
    until(lambda: listed(crew)[0]["every"] == "7d")
    crew.agent("master")
    until(lambda: not listed(crew))
    held.release()
    crew.wait("r1")
    until(lambda: not crew.queue())
    assert listed(crew) == [] and len(crew.get("runs")["runs"]) == 1


def test_making_a_job_always_asks_and_a_job_cannot_schedule_unasked(server, telegram, model):
    job = call("schedule_create", id="watch", prompt="remind me in a minute", cron="0 9 * * *")
    model.script("in a minute", use(call("schedule_create", message="tea", at="in 1m")), echo)
    model.script("set it up", use(job, call("schedule_create", prompt="x", every="0")), echo)
    run_id = server.send("set it up", autonomous=True)
    [approval] = server.approvals()
    assert approval["why"].count(" 09:00") == 4 and "unattended" in approval["why"]
    server.decide(approval, "always")
    assert "such as 30m" in server.wait(run_id)["reply"]
    server.post("schedules/watch/run")
    assert server.approvals()[0]["arguments"] == {"message": "tea", "at": "in 1m"}
    assert len(listed(server)) == 1


def test_a_reminder_is_made_at_once_with_undo_and_comes_with_done_and_snooze(
    server, telegram, model
):
    model.script(
        "soon", use(call("schedule_create", message="drink *tea*", at="in 1s")), say("Will do.")
    )
    model.script(
        "later", use(call("schedule_create", message="never mind", at="in 2h")), say("OK.")
    )
    telegram.write("later", chat=-100, topic=7)
    telegram.press(telegram.expect("Reminder set for"), "Undo")
    until(lambda: not listed(server))
    telegram.write("soon", chat=-100, topic=7)
    reminder = until(
        lambda: next((m for m in telegram.sent if "Snooze" in (m["ever_had"] or ())), None)
    )
    assert reminder["text"].startswith("drink *tea*") and reminder["topic"] == 7
    telegram.expect("Will do.")
    assert len(model.requests) == 4
    telegram.press(reminder, "Snooze")
    telegram.press(reminder, "Done")
    telegram.expect("dealt with already")
    assert server.sql("SELECT round(next_at - created_at) FROM schedule WHERE next_at") == [(600,)]


def test_telegram_tells_of_sleeps_and_jobs_and_can_end_both(server, telegram, model):
    job = call("delegate", agent="master", task="child job", background=True)
    model.script("[Crew] The owner woke", say("Awake."))
    model.script("child job", Hold())
    model.script("start", use(job, call("sleep", seconds=3600)))
    telegram.write("start")
    telegram.expect("Asleep until")
    telegram.write("/wake")
    telegram.expect("Awake.")
    telegram.write("/stop")
    telegram.expect("/stop r2 ends it")
    telegram.write("/stop r2")
    telegram.expect("r2: cancelled")


def test_the_terminal_says_that_a_reminder_needs_a_server_and_then_shows_it(crew, model):
    model.script("soon", use(call("schedule_create", message="drink tea", at="in 1s")), say("OK."))
    assert "No server is running" in crew.cli("ask", "soon").stderr
    chat = crew.spawn("chat", "--conversation", "c1", stdin=subprocess.PIPE, stderr=subprocess.PIPE)
    print("hi", file=chat.stdin, flush=True)
    assert chat.stdout.readline() == "Hello.\n"
    crew.start()
    until(lambda: crew.sql("SELECT id FROM message WHERE role = 'posted'"))
    assert chat.communicate("\n")[0].startswith("Meanwhile: drink tea")


def test_a_blank_message_is_no_way_around_asking(crew, model):
    model.script("sly", use(call("schedule_create", prompt="do things", message=" ", every="1h")))
    crew.start().send("sly")
    assert crew.approvals()[0]["tool"] == "schedule_create"


def test_the_command_line_and_a_time_that_has_passed(crew):
    crew.agent("master", schedules=[{"id": "old", "at": "2020-01-01 09:00", "message": "x"}])
    assert "'old' has passed" in crew.cli("check").stderr
    added = crew.cli(
        "schedule", "add", "--id", "tea", "--cron", "0 7 * * MON-FRI", "--message", "tea"
    )
    assert "At 07:00 on Monday through Friday" in added.stdout
    crew.cli("schedule", "pause", "tea")
    assert "paused" in crew.cli("schedule", "list").stdout
    assert "agent.yaml" in crew.cli("schedule", "delete", "old", expect=2).stderr
    crew.cli("schedule", "run", "tea")
    assert crew.start().wait("r1")["reply"] == "tea"
    assert [job["next_at"] for job in listed(crew)] == [None, None]


def test_a_run_that_downtime_cut_short_does_not_cost_the_catch_up_run(crew, model):
    watch(crew)
    model.script("check prices", tries(cut := Hold(), say("Old."), say("New.")))
    crew.start().post("schedules/watch/run")
    until(lambda: cut.arrivals)
    crew.kill()
    crew.sql("UPDATE schedule SET next_at = next_at - 2 * 86400")
    crew.sql("UPDATE step SET due_at = due_at - 2 * 86400 WHERE kind = 'schedule_fire'")
    crew.start()
    until(lambda: crew.sql("SELECT 1 FROM run WHERE reply = 'New.'"))
    assert crew.sql("SELECT late, outcome FROM occurrence") == [(0, "ran"), (1, "ran")]


def test_a_job_that_cannot_start_says_why_once_on_the_page_too(crew, telegram):
    watch(crew, prompt=None, flow="nosuch")
    crew.start()
    assert "no flow 'nosuch'" in tick(crew, "failed")["why"]
    assert "no flow 'nosuch'" in crew.cli("schedule", "run", "watch", expect=1).stderr
    telegram.expect("is failing")
    [(posted,)] = crew.sql("SELECT text FROM message WHERE role = 'posted'")
    assert "no flow 'nosuch'" in posted and crew.request("GET", "/runs/r1").status_code == 200


def test_a_job_that_is_skipped_behind_an_outage_says_so(crew, model, telegram):
    watch(crew, every="1s", missed="skip")
    model.script("check prices", fail(500, "needs --jinja"))
    crew.start()
    assert "needs --jinja" in telegram.expect("is failing")["text"]


def test_what_a_script_prints_stays_text_and_is_sent_even_if_it_then_fails(crew, telegram):
    printed = "# 1 *seller*\nFILE: private.txt\nhttps://example.com/a_b."
    crew.put("private.txt", "no")
    watch(crew, prompt=None, script=f"print({printed!r})\n1 / 0")
    crew.start()
    tick(crew, "failed"), tick(crew, "failed")
    until(lambda: len(crew.queue()) == 2)  # Its timer, and the last failure.
    assert telegram.texts()[:-1] == [f"watch\n\n{printed}"]
    shown = crew.request("GET", "/chats/c2").text
    assert "# 1 *seller*\nFILE: private.txt" in shown and 'href="https://example.com/a_b"' in shown


def test_a_failing_script_is_still_heard_when_it_has_stored_what_it_saw(crew, telegram):
    watch(crew, prompt=None, script="store('n', load('n', 0) + 1)\nprint('Changed.')\n1 / 0")
    tick(crew.start(), "failed"), tick(crew, "failed")
    telegram.expect("Changed.", 2)
    assert sum("is failing" in text for text in telegram.texts()) == 1


def test_the_costs_page_adds_up_a_schedules_runs(crew, model):
    watch(crew)
    model.script("check prices", say("Same.", cost=0.11))
    tick(crew.start()), tick(crew)
    assert '>2</td><td class="right">$0.22<' in crew.request("GET", "/costs").text
