import tarfile
from contextlib import closing

from prometheus_client.parser import text_string_to_metric_families

from tests.support.crew import Crew, until
from tests.support.model import call, echo, use


def test_a_live_home_is_backed_up_and_its_parked_turns_go_on_elsewhere(server, model, tmp_path):
    server.write("env", "MY_KEY=very-secret")
    server.put("notes/a.txt", "kept")
    server.file("link").symlink_to("/nowhere")
    model.script("ask", use(call("workspace_write", path="b", content="new")), echo)
    model.script("wait", use(call("shell_run", command="echo ran >> log; sleep 60")), echo)
    parked, running = server.send("ask"), server.send("wait", autonomous=True)
    until(lambda: server.lines("log") and server.run(running)["status"] == "waiting")
    server.approvals()
    plain, whole = (str(tmp_path / name) for name in ("plain.tar.gz", "whole.tar.gz"))
    server.cli("backup", plain)
    server.cli("backup", whole, "--secrets")
    assert "overwrites nothing" in server.cli("backup", plain, expect=2).stderr
    assert "no folder" in server.cli("backup", str(tmp_path / "disk/a"), expect=2).stderr
    assert "Stop it" in server.cli("restore", plain, expect=2).stderr
    with tarfile.open(plain) as first, tarfile.open(whole) as second:
        assert set(second.getnames()) - set(first.getnames()) == {"env", "token"}
    (tmp_path / "other").mkdir()
    with closing(Crew(tmp_path / "other", model)) as other:
        other.write("env", "OTHER=mine")
        assert "--replace" in other.cli("restore", plain, expect=2).stderr
        assert "may run again. 2 unfinished" in other.cli("restore", plain, "--replace").stderr
        assert (other.home / "env").read_text() == "OTHER=mine"
        assert len(list(other.home.glob("trash/before-restore-*/config.yaml"))) == 1
        other.cli("backup", again := str(tmp_path / "again"))
        with tarfile.open(again) as archive:
            assert not [name for name in archive.getnames() if "before-restore" in name]
        other.start().decide(*other.approvals())
        other.wait(parked)
        assert "outcome unknown" in other.wait(running)["reply"]
        assert [other.lines(name) for name in ("notes/a.txt", "b", "log")] == [
            ["kept"],
            ["new"],
            ["ran"],
        ]
        assert other.file("link").is_symlink()


def test_a_cut_or_foreign_file_restores_nothing(crew, tmp_path):
    good, bad = tmp_path / "good", tmp_path / "bad"
    crew.cli("backup", str(good))
    with tarfile.open(tmp_path / "escape", "w:gz") as archive:
        archive.addfile(tarfile.TarInfo("../../outside"))
    before = sorted(crew.home.glob("[!l]*"))
    for data in (good.read_bytes()[:-4], b"text", (tmp_path / "escape").read_bytes()):
        bad.write_bytes(data)
        assert "Nothing was changed" in crew.cli("restore", str(bad), "--replace", expect=2).stderr
    assert sorted(crew.home.glob("[!l]*")) == before and not (tmp_path / "outside").exists()


def test_only_the_payloads_of_old_finished_runs_are_pruned(server, model):
    server.put("big", "x" * 50_000)
    read, write = call("workspace_read", path="big"), call("workspace_write", path="a", content="a")
    model.script("go", use(read), use(write), echo)
    done, recent = server.send("go"), server.turn("go", autonomous=True)["id"]
    server.decide(*server.approvals())
    server.wait(done)
    parked = server.turn("go", "waiting")["id"]
    server.configure(max_steps=1)
    halted = server.turn("go", "halted")["id"]
    server.sql("UPDATE run SET ended_at = ended_at - 31 * 86400 WHERE id != ?", recent[1:])
    kept = [f"SELECT * FROM {table}" for table in ("message", "call", "approval", "spend")]
    kept.append("SELECT * FROM step WHERE run_id != 1")
    before = [server.sql(each) for each in kept]
    server.configure(prune_after_days="off")
    assert "Pruned 0" in server.cli("prune").stdout
    server.configure()
    assert ["Pruned 1" in server.cli("prune").stdout for _ in range(2)] == [True, False]
    assert [server.sql(each) for each in kept] == before
    assert server.sql("SELECT run_id FROM output JOIN call USING (id) ORDER BY 1") == [
        (2,),
        (3,),
        (4,),
    ]
    for path in ("/runs/r1", "/runs/r1?step=s1", "/chats/c1", "/api/runs/r1/export"):
        assert server.request("GET", path).status_code == 200
    model.script("read on", use(call("tool_output_read", id=read["id"], offset=6000)), echo)
    assert "has been pruned" in server.turn("read on", after=done)["reply"]
    server.post(f"runs/{halted}/resume")
    server.wait(parked, "waiting")


def test_metrics_are_behind_the_token_and_prometheus_can_read_them(server, model):
    model.script("go", use(call("shell_run", command="true")))
    server.turn("hello")
    server.turn("go", "waiting")
    assert server.http.get(f"{server.url}/metrics").status_code == 401
    families = text_string_to_metric_families(server.request("GET", "/metrics").text)
    seen = {(s.name, *s.labels.values()): s.value for each in families for s in each.samples}
    assert seen["crew_runs", "done"] == seen["crew_approvals_pending",] == 1
    assert (seen["crew_cost_usd_total",], seen["crew_tokens_total", "prompt"]) == (0.002, 200)


def test_a_mistyped_home_is_no_backup_and_one_that_was_only_looked_at_is_empty(crew, tmp_path):
    crew.cli("backup", good := str(tmp_path / "good"))
    crew.env["CREW_HOME"] = str(tmp_path / "typo")
    assert "no Crew home" in crew.cli("backup", str(tmp_path / "bad"), expect=2).stderr
    crew.cli("queue")
    crew.cli("restore", good)
    assert (tmp_path / "typo/config.yaml").exists()


def test_a_flow_that_is_restored_elsewhere_reads_and_publishes_there(server, model, tmp_path):
    notes = server.put("notes.md", "# Retries\n\nA retry waits.")
    inputs = {"topic": "Retries", "sources": "notes.md", "approval": True}
    server.post("flows", 202, name="research-brief", inputs=inputs, output="b.md")
    server.approvals()
    server.cli("backup", backup := str(tmp_path / "b"))
    notes.unlink()
    (tmp_path / "nhà").mkdir()
    with closing(Crew(tmp_path / "nhà", model)) as other:
        other.cli("restore", backup, "--replace")
        other.start().decide(*other.approvals())
        other.wait("r1")
        assert other.file("b.md").exists() and not server.file("b.md").exists()
        assert other.sql("SELECT folder FROM run")[0][0].startswith(str(other.home))
