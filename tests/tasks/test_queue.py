import signal
import sqlite3
from contextlib import closing

from tests.support.crew import kinds, until
from tests.support.model import Hold, call, echo, say, use

HANGING = """
    @tool(timeout=0.5, asks=False)
    def hang_writing():
        time.sleep(600)

    @tool(timeout=0.5, read_only=True)
    def hang_reading(number: int):
        time.sleep(600)
"""


def test_a_second_server_says_who_holds_the_home(server):
    refusal = server.cli("serve", "--port", "0", expect=2).stderr
    assert f"pid {server.process.pid}" in refusal and server.url in refusal
    server.turn("still fine")


def test_a_clean_stop_is_not_counted_as_a_cut(server, model):
    model.script("go", held := Hold(say("ok")))
    run_id = server.send("go")
    until(lambda: held.arrivals)
    with server.http.stream(
        "GET", f"{server.url}/api/events", headers={"Authorization": f"Bearer {server.token}"}
    ):
        server.process.send_signal(signal.SIGTERM)
        assert server.process.wait(10) == 0
    assert server.sql("SELECT status, cause, cuts FROM step") == [("queued", "stop", 0)]
    assert "no server is running" in server.cli("queue").stdout
    held.release()
    server.start().wait(run_id)


def test_a_result_outlasts_a_write_lock_held_past_the_busy_timeout(server, model):
    model.script("go", held := Hold(use(call("shell_run", command="echo once >> log"))), echo)
    run_id = server.send("go", autonomous=True)
    until(lambda: held.arrivals)
    with closing(sqlite3.connect(server.home / "crew.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        held.release()
        until(lambda: "will commit again" in server.log.read_text())
        assert server.run(run_id)["status"] == "running"
    run = server.wait(run_id)
    assert [step["attempts"] for step in run["steps"]] == [1, 1, 1]
    assert (held.arrivals, server.lines("log")) == (1, ["once"])


def test_short_steps_run_while_every_worker_is_busy(crew, model):
    crew.configure(workers=2)
    model.script("gated", use(call("shell_run", command="true")))
    model.script("slow", held := Hold(say("ok")))
    gated = crew.start().send("gated")
    [approval] = crew.approvals()
    slow = [crew.send("slow") for _ in range(3)]
    until(lambda: held.arrivals == 2)
    crew.decide(approval, "deny")
    until(lambda: kinds(crew.run(gated))[-2:] == ["denial", "model_call"])
    assert "for a free worker" in crew.run(slow[2])["why"]
    assert held.arrivals == 2


def test_cancelled_calls_that_hang_do_not_use_up_the_workers(crew, model):
    crew.configure(workers=1)
    model.script("slow", held := Hold())
    crew.start()
    for count in range(1, 8):
        run_id = crew.send("slow")
        until(lambda count=count: held.arrivals == count)
        crew.post(f"runs/{run_id}/cancel")
    assert crew.turn("hi")["reply"] == "Hello."


def test_overdue_tools_are_abandoned_and_the_turn_goes_on(crew, model):
    crew.configure(workers=2)
    crew.tools(HANGING)
    reads = (call("hang_reading", number=number) for number in range(7))
    model.script("go", use(*reads, call("hang_writing")), say("ok"))
    crew.start().turn("go")
    *reading, writing = model.results()
    assert reading == ["Error: This call timed out after 0.5 s."] * 7
    assert "timed out after 0.5 s: outcome unknown" in writing


def test_a_step_of_an_unknown_kind_fails_visibly(server, model):
    model.script("go", Hold())
    run_id = server.send("go")
    server.kill()
    server.sql("UPDATE step SET kind = 'teleport'")
    assert "no step of the kind 'teleport'" in server.start().wait(run_id, "failed")["why"]


def test_a_step_queued_before_the_clock_was_set_back_still_runs(server, model):
    model.script("go", held := Hold(say("ok")))
    run_id = server.send("go")
    server.kill()
    server.sql("UPDATE step SET status = 'queued', due_at = strftime('%s') + 3600")
    held.release()
    assert server.start().wait(run_id)["reply"] == "ok"


def test_many_turns_at_once_all_finish(server, model):
    model.script("go", use(call("workspace_list")), say("ok"))
    run_ids = [server.send("go") for _ in range(60)]
    assert {server.wait(run_id)["reply"] for run_id in run_ids} == {"ok"}
    assert len(model.requests) == 120
    assert server.log.read_text() == ""
