import json
import resource
import sqlite3
import subprocess
import time
from contextlib import closing

from crew.base import clock
from crew.db.tables import Run
from tasks import control
from tests.support.crew import until
from tests.support.model import Hold, call, echo, fail, say, tries, use
from workflows.model import memos
from workflows.runs.clock_changes import follow_clock
from workflows.runs.starting import start_turn
from workflows.seams import engine
from workflows.turn import controls


def test_too_many_calls_get_one_refusal(server, model):
    model.script("go", use(*(call("workspace_list", path=str(n)) for n in range(1500))), echo)
    run = server.turn("go")
    assert len(run["steps"]) == 3 and "at most 128 calls, and yours had 1,500" in run["reply"]


def test_deep_arguments_are_refused_and_stored_ones_break_no_page(server, model):
    deep = "[" * 600 + "]" * 600
    calls = (
        call("workspace_list", f'{{"path": {deep}}}'),
        call("ask_user", question="?", options=deep),
    )
    model.script("go", use(*calls), echo)
    assert server.turn("go")["reply"].count("nested over 50 levels") == 2
    server.sql("UPDATE call SET arguments = ?", f'{{"path": {deep}}}')
    for path in ("/chats/c1", "/runs/r1", "/api/runs/r1/export"):
        assert server.request("GET", path).status_code == 200


def test_no_secret_is_sent_to_a_provider(crew, model):
    crew.write("env", "BANK_KEY=sk-very-secret\n").chmod(0o600)
    crew.write("agents/master/AGENTS.md", "The key is sk-very-secret.")
    crew.write("skills/pay/SKILL.md", "---\ndescription: sk-very-secret\n---\nUse sk-very-secret.")
    crew.tools('@tool\ndef pay() -> None:\n    "Uses sk-very-secret."')
    crew.cli("ask", "/pay now")
    sent = json.dumps(model.requests)
    assert "very-secret" not in sent and "Use [secret]" in sent and "Uses [secret]" in sent


def test_cancelled_messages_leave_room_in_the_inbox(running, model):
    model.script("go", Hold())
    with running():
        queue = {"conversation_ref": f"c{start_turn('go').conversation_id}", "if_busy": "queue"}
        for _ in range(101):
            controls.cancel(start_turn("more", **queue).ref)
        assert start_turn("more", **queue).status == "queued"
        controls.cancel("r103")
        controls.cancel("r1")


def test_waits_recover_from_a_clock_that_was_wrong(running, model, monkeypatch):
    model.script("retry", tries(fail(429, **{"Retry-After": "50"}), say("Back.")))
    model.script("nap", use(call("sleep", seconds=50)))

    def parked(text, kind, ahead):
        monkeypatch.setattr(clock, "now", lambda: time.time() + ahead)
        follow_clock()
        run = start_turn(text)
        steps = lambda: control.unfinished_steps(run.id)  # noqa: E731
        until(lambda: any(s.kind == kind and s.status == "waiting" for s in steps()))
        monkeypatch.setattr(clock, "now", time.time)
        follow_clock()
        return run

    with running():
        run = parked("retry", "model_call", 7200)
        assert until(lambda: Run.load(run.id).reply) == "Back."
        [sleep] = control.unfinished_steps(parked("nap", "sleep", 7200).id)
        assert 0 < sleep.due_at - time.time() <= 50


def test_what_turns_keep_in_memory_is_bounded_and_given_back(running, crew, model, monkeypatch):
    crew.configure(context_window=1_000_000)
    monkeypatch.setattr(memos, "BYTES_KEPT", 250_000)
    with running():
        for _ in range(6):
            run = start_turn("word " * 20_000)
            until(lambda run=run: Run.load(run.id).ended)
        assert len(kept := engine().state(memos._Recent)) == 3
        monkeypatch.setattr(memos, "IDLE_SECONDS", 0)
        memos.forget_idle_turns()
        assert not kept


def test_a_full_disk_at_start_is_named_and_worth_a_restart(crew):
    crew.cli("ask", "hello")

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    crew.env["PYTHONDONTWRITEBYTECODE"] = "1"  # Python would leave its caches cut short.
    process = crew.spawn("serve", "--port", "0", stderr=subprocess.PIPE, preexec_fn=fill_disk)
    said = process.communicate(timeout=100)[1]
    assert process.returncode == 1 and "Free some" in said and "restore" not in said
    assert crew.start().turn("hello")


def test_the_queue_names_a_locked_database_and_a_step_that_runs_alone(server, model):
    model.script("go", held := Hold(say("ok")))
    first = server.send("go")
    until(lambda: held.arrivals)
    with closing(sqlite3.connect(server.home / "crew.db", isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        until(lambda: "Another program has locked the database" in server.cli("queue").stdout)
    for arrivals in (2, 3):
        server.restart()
        until(lambda arrivals=arrivals: held.arrivals == arrivals)
    assert f"of run {first}, which runs alone" in server.run(server.send("hello"))["why"]
