import os
import signal

from tests.support.crew import is_alive, until
from tests.support.model import call, echo, say, use

WAITS_FOR_GO = (
    "echo $$ >> pids; echo begun; until [ -e go ]; do sleep 0.05; done; echo ended; exit 3"
)


def shell(command, **more):
    return use(call("shell_run", command=command, **more))


def test_a_command_holds_no_worker(crew, model):
    crew.configure(workers=1)
    model.script("slow", shell(WAITS_FOR_GO), echo)
    run_id = crew.start().send("slow", autonomous=True)
    until(lambda: crew.lines("pids"))
    assert "for shell_run “echo $$" in crew.wait(run_id, "waiting")["why"]
    crew.turn("another turn")
    crew.put("go", "")
    assert crew.wait(run_id)["reply"] == "begun\nended\n[exit code 3]"
    until(lambda: not any(crew.home.glob("commands/*")))


def test_a_command_outlives_the_server_and_its_real_result_arrives(server, model):
    model.script("slow", shell(WAITS_FOR_GO), echo)
    run_id = server.send("slow", autonomous=True)
    [pid] = until(lambda: server.lines("pids"))
    server.restart()
    server.kill()
    server.put("go", "")
    until(lambda: not is_alive(pid))
    assert server.start().wait(run_id)["reply"] == "begun\nended\n[exit code 3]"
    assert server.lines("pids") == [pid]


def test_a_command_that_died_with_the_machine_is_unknown_with_its_output_so_far(server, model):
    model.script("slow", shell(WAITS_FOR_GO), echo)
    run_id = server.send("slow", autonomous=True)
    [pid] = until(lambda: server.lines("pids"))
    [folder] = server.home.glob("commands/*")
    until(lambda: (folder / "output").read_text())
    server.kill()
    os.kill(int((folder / "pid").read_text()), signal.SIGKILL)
    os.killpg(int(pid), signal.SIGKILL)
    reply = server.start().wait(run_id)["reply"]
    assert "outcome unknown" in reply and reply.endswith("begun")
    assert server.lines("pids") == [pid]
    assert "outcome unknown" in server.queue(stuck=1)[0]["why"]


def test_the_timeout_holds_while_the_server_is_down_and_kills_the_whole_group(server, model):
    model.script("slow", shell("echo begun; sleep 600 & echo $! > pids; wait", timeout_s=5), echo)
    run_id = server.send("slow", autonomous=True)
    [pid] = until(lambda: server.lines("pids"))
    server.kill()
    until(lambda: not is_alive(pid))
    assert server.start().wait(run_id)["reply"] == "begun\n[timed out after 5 s and was killed]"


def test_odd_commands(server, model):
    commands = (
        "cat; echo no input >&2",
        "printf 'caf\\xe9\\0'; echo ' Việt'",
        "sleep 3 & echo left behind",
        "yes | head -c 20000000; echo last",
    )
    model.script("go", use(*(call("shell_run", command=text) for text in commands)), say("ok"))
    server.turn("go", autonomous=True)
    no_input, binary, background, flood = model.results()
    assert no_input == "no input\n[exit code 0]"
    assert binary.startswith("caf\ufffd\ufffd Việt\n[Bytes that are not UTF-8")
    assert background == "left behind\n[exit code 0]"
    assert len(flood) <= 8000 and flood.endswith("last\n[exit code 0]")
    assert server.sql("SELECT length(text) < 9100000 FROM output") == [(1,)]


def test_a_process_left_in_the_background_can_go_on_printing(server, model):
    later = "until [ -e go ]; do sleep 0.05; done; echo a line; touch alive"
    model.script("go", use(call("shell_run", command=f"({later}) & echo started")), echo)
    assert server.turn("go", autonomous=True)["reply"].startswith("started")
    server.put("go", "")
    until(server.file("alive").exists)


def test_output_and_input_that_are_not_utf8_are_named(crew, model):
    model.script("go", use(call("shell_run", command=r"printf 'M\374sli'")), echo)
    assert "not UTF-8" in crew.cli("ask", "--autonomous", "go").stdout
    assert "not UTF-8" in crew.cli("ask", "-", stdin="M\udcfcsli", expect=2).stderr
