import resource
import sqlite3
from contextlib import closing

import pytest

from tests.support.crew import is_alive, until
from tests.support.model import Hold, call, echo, use


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="Only Linux limits another process.")
def test_a_full_disk_refuses_new_work_and_loses_no_result(server, model):
    model.script("go", held := Hold(use(call("shell_run", command="echo once >> log"))), echo)
    run_id = server.send("go", autonomous=True)
    until(lambda: held.arrivals)
    full = (server.home / "crew.db-wal").stat().st_size
    limits = resource.prlimit(
        server.process.pid, resource.RLIMIT_FSIZE, (full, resource.RLIM_INFINITY)
    )
    held.release()
    until(lambda: "will commit again" in server.log.read_text())
    assert "Free some disk space" in server.post("inbound", 503, text="more")["error"]["message"]
    assert server.run(run_id)["status"] == "running" and not server.lines("log")
    assert "Free some disk space" in server.run(run_id)["why"]
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, limits)
    server.wait(run_id)
    assert (held.arrivals, server.lines("log"), len(server.get("runs")["runs"])) == (1, ["once"], 1)


@pytest.mark.parametrize("table", ["step", "run"])
def test_damage_inside_the_file_is_reported_and_the_file_is_left_alone(server, table, tmp_path):
    server.turn("hello")
    server.send("hello")
    server.kill()
    path = server.home / "crew.db"
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        [(size,)] = database.execute("PRAGMA page_size")
        pages = database.execute(
            "SELECT rootpage FROM sqlite_master WHERE tbl_name = ?", [table]
        ).fetchall()
    with path.open("r+b") as file:
        for (page,) in pages:
            file.seek((page - 1) * size)
            file.write(b"\xff" * size)
    before = path.read_bytes()
    assert "is damaged" in server.cli("check", expect=2).stderr
    assert "crew restore" in server.cli("show", "r1", expect=1).stderr
    assert "No backup was made" in server.cli("backup", str(tmp_path / "b"), expect=1).stderr
    assert path.read_bytes() == before
    server.start(may_die=True)
    if table == "step":
        assert server.process.wait(30) == 1 and "is damaged" in server.log.read_text()
    else:
        assert server.get("runs", expect=503)["error"]["code"] == "Damaged"
    assert "Traceback" not in server.log.read_text()


def test_an_emptied_database_is_reported_and_its_log_is_kept(server):
    server.turn("hello")
    server.kill()
    logged = (server.home / "crew.db-wal").read_bytes()
    server.write("crew.db", "")
    for command in ("check", "runs", "serve"):
        assert "is damaged" in server.cli(command, expect=2).stderr
    assert (server.home / "crew.db-wal").read_bytes() == logged


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="Only Linux limits another process.")
def test_a_command_that_ends_on_a_full_disk_keeps_its_result(server, model):
    command = "echo $PPID $$ > p; mv p pids; until [ -e go ]; do sleep 0.05; done; echo OUT"
    model.script("go", use(call("shell_run", command=command)), echo)
    run_id = server.send("go", autonomous=True)
    keeper, shell = map(int, until(lambda: server.lines("pids"))[0].split())
    limits = resource.prlimit(keeper, resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
    server.put("go", "")
    until(lambda: not is_alive(shell))
    resource.prlimit(keeper, resource.RLIMIT_FSIZE, limits)
    assert server.wait(run_id)["reply"] == "OUT\n[exit code 0]"


def test_every_commit_is_synced_and_each_tool_is_claimed_by_one(crew, model):
    crew.tools("""
        from crew.db.connection import database
        from crew.base.home import home
        real = database.commit

        def commit():
            claimed = "SELECT tool FROM step JOIN call ON call.id = json_extract(input, '$.call')"
            with (home.root / "commits").open("a") as log:
                tools = database.execute_sql(f"{claimed} WHERE step.status = 'running'").fetchall()
                print(database.pragma("synchronous"), *(tool for (tool,) in tools), file=log)
            real()

        database.commit = commit
    """)
    write = call("workspace_write", path="a", content="a")
    model.script("go", use(call("workspace_list")), use(write), echo)
    crew.start().turn("go", autonomous=True)
    commits = (crew.home / "commits").read_text().splitlines()
    assert [line for line in commits if not line.startswith("2")] == []
    assert {"2 workspace_write", "2 workspace_list"} <= set(commits)
