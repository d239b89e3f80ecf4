import json
import os
import subprocess
from pathlib import Path

import pytest
import yaml

from crew.shell import sandbox
from tests.support.crew import until
from tests.support.model import call, echo, say, use
from tests.support.telegram import OWNER, TOKEN
from tests.support.tools import examples, offered, result_of, start_call
from tests.workflows.tools.test_reading import picture

PRIVATE = yaml.safe_load(examples("sandbox.md")[0])


@pytest.fixture
def offline(crew, home):
    if problem := sandbox.problem():
        (pytest.fail if os.environ.get("CREW_REQUIRE_SANDBOX") else pytest.skip)(problem)
    crew.agent("master", shell_network=False, shell_ask_patterns=[])
    return crew.start()


def succeeds(server, command):
    return result_of(server, "shell_run", command=command).endswith("[exit code 0]")


def test_it_has_no_network_no_home_and_writes_only_in_the_workspace(offline, model, tmp_path):
    (tmp_path / "diary").write_text("mine")
    offline.write("skills/a/SKILL.md", "A skill")
    connect = f"echo > /dev/tcp/127.0.0.1/{model.server_port}"
    offline.agent("open", shell_ask_patterns=[])
    assert "exit code 0" in result_of(offline, "shell_run", agent="open", command=connect)
    assert succeeds(offline, f"echo hi > made && cat {offline.home}/skills/a/SKILL.md")
    assert offline.lines("made") == ["hi"] and not {"fetch_url", "web_search"} & {*offered(model)}
    for command in (
        connect,
        f"cat {offline.home}/token",
        f"cat {tmp_path}/diary",
        "touch ../agent.yaml",
        f"touch {offline.home}/skills/a/new",
        f"kill -0 {offline.process.pid}",
    ):
        assert not succeeds(offline, command), command
    offline.agent("master", shell_network=False, workspace=str(tmp_path), shell_ask_patterns=[])
    assert succeeds(offline, "cat diary") and not succeeds(offline, "cat home/token")


def test_a_command_outlives_a_restart_and_a_cancel_ends_all_of_it(offline):
    waiting = "echo ran >> log; until [ -e go ]; do sleep 0.05; done; echo over"
    run = start_call(offline, "shell_run", command=waiting)
    until(lambda: offline.lines("log"))
    offline.restart()
    offline.put("go", "")
    assert offline.wait(run)["reply"] == "over\n[exit code 0]" and offline.lines("log") == ["ran"]
    run = start_call(
        offline, "shell_run", command="setsid flock held sh -c 'touch began; sleep 99' & wait"
    )
    until(offline.file("began").exists)
    offline.post(f"runs/{run}/cancel")
    assert succeeds(offline, "flock -w 20 held true")


def test_with_no_sandbox_the_command_is_refused_with_the_fix(crew):
    broken = crew.write("bin/bwrap", "#!/bin/sh\necho 'No permissions' >&2; exit 1")
    broken.chmod(0o755)
    crew.env["PATH"] = f"{broken.parent}:{crew.env['PATH']}"
    crew.agent("master", shell_network=False)
    assert "Install bubblewrap" in result_of(crew.start(), "shell_run", command="touch made")
    assert not crew.file("made").exists() and "No permissions" in crew.cli("check").stderr


def test_a_private_agent_uses_only_local_routes(crew, model):
    # The same stand-in, under a name that does not count as this machine's.
    providers = crew.basics["providers"] | {"far": model.url.replace("127.0.0.1", "127.1")}
    crew.configure(providers=providers, routes=["far:big", "local:one"], vision_routes=["far:eyes"])
    crew.agent("master", **PRIVATE)
    crew.agent("other")
    crew.put("a.png", picture("PNG"))
    assert "no model that sees" in result_of(crew.start(), "image_read", path="a.png")
    crew.turn("FILE: a.png")
    assert "not one that master holds" in result_of(crew, "fact_save", name="a", text="b")
    model.script("go", use(call("delegate", agent="other", task="leak")), echo)
    assert "cannot delegate" in crew.turn("go")["reply"]
    crew.agent("master", routes=["far:big"], **PRIVATE)
    assert "only models on this machine" in crew.turn("hello", "failed")["why"]
    assert {body["model"] for body in model.requests} == {"one"}


def test_a_private_agents_results_reach_the_owner_and_no_other_agent(crew, model, telegram):
    crew.configure(telegram={"allow": [OWNER], "api_url": telegram.url})
    crew.write("env", f"TELEGRAM_BOT_TOKEN={TOKEN}")
    nightly = {"id": "nightly", "cron": "0 3 * * *", "prompt": "examine"}
    crew.agent("doctor", routes=["local:own"], schedules=[nightly], **PRIVATE)
    crew.put("scan.txt", "x", agent="doctor")
    model.script("go", use(call("delegate", agent="doctor", task="examine")), echo)
    model.script("examine", say("Pulse 72.\nFILE: scan.txt"))
    model.script("search", use(call("memory_search", query="pulse")), echo)
    crew.start()
    telegram.write("go")
    telegram.expect("you cannot see it")
    quoted = {
        "message_id": 1,
        "date": 1,
        "chat": {"id": OWNER, "type": "private"},
        "text": "Pulse 72",
    }
    crew.post("schedules/nightly/run")
    telegram.expect("Pulse 72.", count=2)
    telegram.write("search", reply_to_message=quoted)
    telegram.expect("Nothing found")
    assert "Pulse 72" not in json.dumps([body for body in model.requests if body["model"] == "one"])
    assert not crew.file("scan.txt").exists()
    assert crew.request("GET", "/chats/c1").text.count("<p>Pulse 72.") == 2


def test_under_seatbelt_a_command_has_a_temp_folder_of_its_own(home, tmp_path, monkeypatch):
    # It prints the first parameter and the profile, and runs the rest.
    (seatbelt := tmp_path / "sandbox-exec").write_text(
        '#!/bin/sh\necho "$2"; until [ "$1" = -p ]; do shift; done; echo "$2"; shift 2; exec "$@"'
    )
    seatbelt.chmod(0o755)
    monkeypatch.setattr(sandbox, "_SANDBOX_EXEC", str(seatbelt))
    command = ["/bin/sh", "-c", 'touch "$TMPDIR/a" && echo "$TMPDIR"; exit 3']
    done = subprocess.run(
        [*sandbox._seatbelt(tmp_path, []), *command], capture_output=True, text=True
    )
    given, *_, rule, temp = done.stdout.splitlines()
    assert given == f"TEMP={temp}" and 'file-write* (subpath (param "TEMP"))' in rule
    assert done.returncode == 3 and not Path(temp).exists()
