import os
import pty
import readline
import select
import signal
import subprocess

import pytest

from tests.support.crew import is_alive, until
from tests.support.model import Hold, call, delta_event, echo, events, fail, say, tries, use

FINISH = {"choices": [{"delta": {}, "finish_reason": "stop"}]}


@pytest.fixture(params=["alone", "with a server"])
def either(request, crew):
    return crew if request.param == "alone" else crew.start()


@pytest.fixture
def terminal(either):
    """Starts `crew chat` on a real terminal. Gives a function that types, then awaits some text."""
    ours, theirs = pty.openpty()
    process = either.spawn("chat", stdin=theirs, stdout=theirs, stderr=theirs)
    screen = bytearray()

    def converse(keys, awaited):
        def appeared():
            if select.select([ours], [], [], 0)[0]:
                screen.extend(os.read(ours, 65536))
            return awaited.encode() in screen

        os.write(ours, keys.encode())
        until(appeared)
        del screen[: screen.index(awaited.encode()) + len(awaited.encode())]

    converse.process = process
    converse("", "> ")
    yield converse
    os.close(theirs)
    os.close(ours)


def test_ask_prints_the_reply_alone_on_stdout(either, model):
    model.script("go", use(call("progress_note", text="Looking.")), say("Done.\x1b[2J"))
    done = either.cli("ask", "-", stdin="go")
    assert done.stdout == "Done.\\x1b[2J\n"
    assert "Looking." in done.stderr
    assert either.cli_json("ask", "hi", "--conversation", "c1")["reply"] == "Hello."
    assert len(model.requests[-1]["messages"]) == 6


def test_ask_with_no_server_runs_its_own_steps_and_no_others(crew, model):
    model.script("gated", use(call("shell_run", command="touch ran")), echo)
    parked = crew.cli("ask", "gated", expect=1)
    assert parked.stdout == "" and "crew approve a1" in parked.stderr
    assert crew.cli_json("approvals")["approvals"][0]["arguments"] == {"command": "touch ran"}
    assert "No server is running" in crew.cli("approve", "a1").stderr
    assert crew.cli("ask", "hi").stdout == "Hello.\n"
    assert not crew.file("ran").exists()
    assert "no server is running" in crew.cli("queue").stdout
    assert crew.cli("ask", "and now?", "--conversation", "c1").stdout == "Hello.\n"
    assert crew.file("ran").exists()


def test_serve_waits_for_an_ask_that_holds_the_home(crew, model):
    model.script("go", held := Hold(say("ok")))
    asking = crew.spawn("ask", "go")
    until(lambda: held.arrivals)
    other = crew.spawn("ask", "hi", stderr=subprocess.PIPE)
    assert f"Waiting for `crew ask` (pid {asking.pid})" in other.stderr.readline()
    assert "runs only its own turn" in crew.cli_json("show", "r2")["why"]
    other.kill()
    serving = crew.spawn("serve", "--port", "0", stderr=subprocess.STDOUT)
    assert f"Waiting for `crew ask` (pid {asking.pid})" in serving.stdout.readline()
    held.release()
    assert (asking.stdout.read(), asking.wait(30)) == ("ok\n", 0)
    assert "Crew is running" in serving.stdout.readline()


def test_ctrl_c_cancels_the_turn_and_stops_its_command(either, model):
    model.script("go", use(call("shell_run", command="echo $$ > pid; sleep 600")))
    asking = either.spawn("ask", "go", "--autonomous")
    [pid] = until(lambda: either.lines("pid"))
    asking.send_signal(signal.SIGINT)
    assert asking.wait(30) == 1
    until(lambda: not is_alive(pid))
    assert either.cli_json("show", "r1")["status"] == "cancelled"


def test_a_time_zone_rule_in_the_environment_is_no_error(crew, model):
    crew.env["TZ"] = "ICT-7"
    crew.cli("ask", "hi")
    assert model.requests[0]["messages"][-1]["content"].endswith("ICT]")


def test_exit_codes(crew, model):
    model.script("go", fail(400, "bad juju"))
    assert "bad juju" in crew.cli("ask", "go", expect=1).stderr
    assert "[STUCK]" in crew.cli("queue", "--stuck").stdout
    assert "failed" in crew.cli("runs").stdout
    assert "no agent 'mastr'" in crew.cli("ask", "x", "--agent", "mastr", expect=2).stderr
    assert "no run r9" in crew.cli("show", "r9", expect=2).stderr
    crew.write("config.yaml", "max_step: 1")
    for command in (["check"], ["serve"], ["ask", "x"]):
        assert "config.yaml:1: max_step" in crew.cli(*command, expect=2).stderr
    crew.write("config.yaml", "")
    assert "crew init" in crew.cli("ask", "x", expect=2).stderr
    assert "crew init" in crew.cli("check").stderr


def test_chat_streams_and_takes_approvals_and_answers_at_the_prompt(either, model, terminal):
    halves = [delta_event({"content": text}) for text in ("First half, ", "second half.")]
    model.script("talk", events(halves[0], pause := Hold(), halves[1], FINISH))
    terminal("talk\n", "First half,")
    pause.release()
    terminal("", "second half.\r\n")

    calls = (call("shell_run", command=f"touch {name}") for name in "ab")
    question = call("ask_user", question="Which?", options=["tea", "coffee"])
    model.script("work", use(*calls), use(question), say("All done."))
    terminal("work\ny\n", "Allow?")  # The y is typed ahead, so it must approve nothing.
    terminal("yes but not now\n", "Allow?")
    terminal("n too messy\n", "Allow?")
    terminal("y\n", "Your answer")
    terminal("2\n", "All done.")
    assert (either.file("a").exists(), either.file("b").exists()) == (False, True)
    assert "too messy" in model.results()[0] and model.results()[2].endswith("coffee")

    terminal("", "> ")
    marks = ("", "") if "libedit" in readline.__doc__ else ("\x1b[200~", "\x1b[201~")
    terminal("line one\rline two".join(marks) + "\n", "Hello.")
    assert model.requests[-1]["messages"][-1]["content"].startswith("line one\nline two")

    model.script("flaky", tries(fail(400), say("Mended.")))
    terminal("flaky\n", "Failed.")
    terminal("/continue\n", "Mended.")
    terminal("/quit\n", "")
    assert terminal.process.wait(30) == 0
