"""SIGKILL the real server at each kind of step. Nothing is typed again; nothing happens twice."""

import random
import signal
import time

from tests.support.crew import kinds, until
from tests.support.model import Hold, call, echo, say, use

APPEND = call("shell_run", command="echo once >> log")
MARKING = """
    def mark(context, name="log"):
        with context.path(name).open("a") as file:
            print("once", file=file)

    @tool
    def mark_and_hang(context: ToolContext):
        mark(context)
        while not context.path("go").exists():
            time.sleep(0.02)
        return "marked"

    @tool(read_only=True)
    def look_and_hang(context: ToolContext):
        return mark_and_hang(context)

    @tool
    def mark_and_kill(context: ToolContext):
        mark(context)
        os.kill(os.getpid(), signal.SIGKILL)

    @tool(read_only=True)
    def always_kill(context: ToolContext):
        mark_and_kill(context)

    @tool
    def mark_as(context: ToolContext, name: str):
        mark(context, name)
        time.sleep(0.02)
"""


def test_killed_during_a_model_call(server, model):
    model.script("go", use(APPEND), held := Hold(say("finished")))
    run_id = server.send("go", autonomous=True)
    until(lambda: held.arrivals)
    server.kill()
    held.release()
    run = server.start().wait(run_id)
    assert run["reply"] == "finished"
    assert [step["attempts"] for step in run["steps"]] == [1, 1, 2]
    assert [event["type"] for event in run["steps"][-1]["events"]] == ["crash"]
    assert server.lines("log") == ["once"]


def test_killed_during_a_write_which_is_repeated_only_on_the_owners_word(server, model):
    server.tools(MARKING)
    model.script("go", use(call("mark_and_hang")), echo)
    run_id = server.send("go", autonomous=True)
    until(lambda: server.lines("log"))
    server.restart()
    assert "outcome unknown" in server.wait(run_id)["reply"]
    assert server.lines("log") == ["once"]

    [step] = server.queue(stuck=1)
    assert "outcome unknown" in step["why"] and "--confirm" in step["why"]
    retry = f"steps/{step['id']}/retry"
    assert server.post(retry, 409)["error"]["code"] == "NeedsConfirmation"
    assert server.run(run_id)["status"] == "done"
    server.put("go", "")
    server.post(retry, confirm=True)
    assert server.wait(run_id)["reply"] == "marked"
    assert server.post(retry, 409, confirm=True)["error"]["code"] == "Superseded"
    assert server.lines("log") == ["once", "once"]


def test_killed_during_a_read_which_is_repeated(server, model):
    server.tools(MARKING)
    model.script("go", use(call("look_and_hang")), echo)
    run_id = server.send("go")
    until(lambda: server.lines("log"))
    server.kill()
    server.put("go", "")
    assert server.start().wait(run_id)["reply"] == "marked"


def test_killed_during_an_approval_wait_and_right_after_the_decision(server, model):
    model.script("go", use(APPEND), echo)
    run_id = server.send("go")
    [approval] = server.approvals()
    server.restart()
    assert server.approvals() == [approval]
    server.decide(approval)
    server.restart()
    assert server.wait(run_id)["reply"] == "[exit code 0]"
    assert server.lines("log") == ["once"]


def test_killed_during_a_childs_turn(server, model):
    server.agent("helper")
    model.script("child job", use(APPEND), held := Hold(say("child's answer")))
    model.script("go", use(call("delegate", agent="helper", task="child job")), echo)
    run_id = server.send("go", autonomous=True)
    until(lambda: held.arrivals)
    server.kill()
    held.release()
    run = server.start().wait(run_id)
    assert run["reply"].count("child's answer") == len(run["children"]) == 1
    assert kinds(run) == ["model_call", "delegate", "model_call"]
    assert server.lines("log", "helper") == ["once"]


def test_a_tool_that_kills_the_server_causes_no_restart_loop(server, model):
    server.tools(MARKING)
    model.script("go", use(call("mark_and_kill")), echo)
    run_id = server.send("go")
    server.cli("approve", server.approvals()[0]["id"])
    assert server.process.wait(30) == -signal.SIGKILL
    assert "outcome unknown" in server.start().wait(run_id)["reply"]
    assert server.lines("log") == ["once"]


def test_a_step_that_always_kills_the_server_fails_and_harms_no_other_turn(server, model):
    server.tools(MARKING)
    model.script("innocent", slow := Hold(say("unharmed")))
    model.script("poison", poison := Hold(use(call("always_kill"))))
    innocent, poisoned = server.send("innocent"), server.send("poison")
    until(lambda: slow.arrivals and poison.arrivals)
    poison.release()
    for deaths in range(1, 8):
        assert server.process.wait(30) == -signal.SIGKILL
        if deaths == 2:
            slow.release()
        server.start(may_die=deaths < 7)
    run = server.wait(poisoned, "failed")
    assert "died 7 times" in run["why"]
    assert len(server.lines("log")) == 7
    assert server.wait(innocent)["reply"] == "unharmed"
    assert server.turn("hi", after=poisoned)["reply"] == "Hello."


def test_kills_at_random_moments_repeat_no_effect_and_hide_none(server, model):
    server.tools(MARKING)
    server.configure(cost_cap_usd=None, max_steps=100)
    turns, rounds = range(4), range(20)
    for turn in turns:
        moves = (
            use(
                call("shell_run", command=f"echo once >> shell-{turn}-{n}"),
                call("mark_as", name=f"tool-{turn}-{n}"),
            )
            for n in rounds
        )
        model.script(f"job {turn}", *moves, say("ok"))
    run_ids = [server.send(f"job {turn}", autonomous=True) for turn in turns]
    moments = random.Random(7)
    for _ in range(6):
        time.sleep(moments.uniform(0.02, 0.25))
        server.restart()
    for turn, run_id in zip(turns, run_ids, strict=True):
        results = [s["result"] for s in server.wait(run_id)["steps"] if s.get("tool") == "mark_as"]
        for n, result in zip(rounds, results, strict=True):
            assert server.lines(f"shell-{turn}-{n}") == ["once"]
            possible = (["once"], []) if "outcome unknown" in result else (["once"],)
            assert server.lines(f"tool-{turn}-{n}") in possible
