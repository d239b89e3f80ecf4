import json
import os
import time
from functools import partial

import pytest

from crew.base.errors import CrewError
from crew.changes import scanning, store
from crew.db.tables import Run
from tests.support.crew import until
from tests.support.model import Hold, call, echo, say, use
from tests.support.trees import fill, git, tree_of
from workflows.changes import undoing
from workflows.changes.summary import Summary
from workflows.runs.starting import start_turn
from workflows.turn import controls

ODD = os.fsdecode(b"-odd \xff\n*name")


def paths_in(server, run):
    return {each["path"]: each["change"] for each in server.get(f"runs/{run}/changes")["files"]}


def test_a_command_in_a_repository_is_undone_and_redone_to_the_byte(server, folder, shell):
    files = {".gitattributes": "* text=auto eol=lf ident\n", "crlf": b"$Id$\r\nb\r\n", ODD: "x"}
    fill(folder, files | {"binary": bytes(range(256)), "deep/er/file": "", "run.sh": "exit"})
    (folder / "link").symlink_to("a.txt")
    (folder / "empty").mkdir(0o750)
    (folder / "binary").chmod(0o600)
    git(folder, "init", "-q")
    git(folder, "add", ".")
    git(folder, "commit", "-qm", "First")
    fill(folder, {"a.txt": "stashed\n"})
    git(folder, "stash")
    fill(folder, {"a.txt": "staged\n", "inner/own": "own"})
    git(folder, "add", "a.txt")
    git(folder / "inner", "init", "-q")
    before = tree_of(folder)
    run = shell(
        "echo c >> crlf; rm binary ./-odd*; mv b.txt moved.txt; ln -sf crlf link; chmod +x run.sh; "
        "rm -r deep empty; echo file > deep; mkdir -p made/here; echo more >> inner/own"
    )
    after, changes = tree_of(folder), server.get(f"runs/{run}/changes")
    assert paths_in(server, run)["moved.txt"] == "renamed" and "\n+c" in changes["diff"]
    assert server.post(f"runs/{run}/undo")["undone"] and tree_of(folder) == before
    assert server.post(f"runs/{run}/undo")["message"] == "That is undone already."
    assert not server.post(f"runs/{run}/redo")["undone"] and tree_of(folder) == after


def test_a_clash_names_the_files_and_changes_nothing(server, folder, shell):
    first = shell("echo first > a.txt; echo first > b.txt")
    second = shell("echo second > b.txt")
    before = tree_of(folder)
    message = server.post(f"runs/{first}/undo", expect=409)["error"]["message"]
    assert "b.txt" in message and "a.txt" not in message and tree_of(folder) == before
    assert "b.txt" in server.cli("undo", first, expect=1).stderr
    server.post(f"runs/{second}/undo")
    server.post(f"runs/{first}/undo")
    assert (folder / "a.txt").read_text() + (folder / "b.txt").read_text() == "one\ntwo\n"


def test_what_the_owner_does_between_two_calls_is_not_the_runs(server, model, folder):
    again = Hold(use(call("shell_run", command="echo 2 > second")))
    model.script("go", use(call("shell_run", command="echo 1 > first")), again, say("Done."))
    run = server.send("go", folder=str(folder), autonomous=True)
    until(lambda: again.arrivals)
    assert "still at work" in server.post(f"runs/{run}/undo", expect=409)["error"]["message"]
    fill(folder, {"a.txt": "the owner's", "mine": "too"})
    again.release()
    server.wait(run)
    assert server.post(f"runs/{run}/undo")["files"] == ["first", "second"]
    assert sorted(tree_of(folder)) == ["a.txt", "b.txt", "mine"]


def test_childrens_changes_are_undone_with_the_run_and_the_model_is_told_once(server, model):
    server.agent("helper")
    server.put("kept", "old")
    model.script("child", use(call("workspace_write", path="made", content="x")), echo)
    edit = call("workspace_edit", path="kept", old="old", new="new")
    model.script("go", use(edit, call("delegate", agent="helper", task="child")), say("Done."))
    run = server.turn("go", autonomous=True)["id"]
    server.post(f"runs/{run}/undo")
    assert server.lines("kept") == ["old"] and not server.file("made", "helper").exists()
    for _ in range(2):
        server.turn("hello", after=run)
    assert json.dumps(model.requests[-1]).count("The owner has undone") == 1


def test_files_of_one_name_in_two_folders_are_told_apart(server, model):
    server.agent("helper")
    write = call("workspace_write", path="notes.md", content="x")
    model.script("child", use(write), echo)
    model.script("go", use(write, call("delegate", agent="helper", task="child")), say("Done."))
    said = server.cli("undo", server.turn("go", autonomous=True)["id"]).stdout
    assert all(str(server.file("notes.md", agent)) in said for agent in ("master", "helper"))


def test_what_a_cancelled_command_did_is_undone(server, model, folder):
    before = tree_of(folder)
    model.script("go", use(call("shell_run", command="echo cut > a.txt; touch made; sleep 500")))
    run = server.send("go", folder=str(folder), autonomous=True)
    until((folder / "made").exists)
    server.post(f"runs/{run}/cancel")
    server.post(f"runs/{run}/undo")
    assert tree_of(folder) == before


def test_what_is_not_covered_is_said_and_left(server, folder, shell):
    fill(folder, {".gitignore": "*.log\n", "old.log": "x"})
    run = shell("rm old.log; echo x > new.log; truncate -s 21M big; echo x > a.txt")
    warnings = " ".join(server.get(f"runs/{run}/changes")["warnings"])
    assert "ignored: old.log" in warnings and "20 MB: big" in warnings
    assert "20 MB: big" in server.post(f"runs/{run}/undo")["message"]
    assert sorted(tree_of(folder)) == [".gitignore", "a.txt", "b.txt", "big", "new.log"]


def test_past_the_limit_the_run_goes_on_and_says_so(running, model, folder, monkeypatch):
    monkeypatch.setattr(scanning, "MOST_FILES", 1)
    write = call("workspace_write", path="by-tool", content="x")
    model.script("go", use(call("shell_run", command="touch made")), use(write), say("Done."))
    with running():
        run = start_turn("go", folder=str(folder), autonomous=True)
        until(lambda: Run.load(run.id).ended)
        summary = Summary([run])
        assert Run.load(run.id).reply == "Done." and (folder / "made").exists()
        assert summary.names == ["by-tool"] and "cannot be undone" in summary.warnings[0]


def test_a_turn_that_only_reads_records_nothing(server, model, folder):
    model.script("go", use(call("workspace_read", path="a.txt"), call("workspace_list")), echo)
    run = server.turn("go", folder=str(folder))["id"]
    assert server.sql("SELECT count(*) FROM tracked_folder") == [(0,)]
    assert not (server.home / ".undo").exists()
    assert server.post(f"runs/{run}/undo")["message"] == "There is nothing to undo."


def test_the_record_is_pruned_with_the_run(server, folder, shell):
    run, long_ago = shell("echo x > a.txt"), time.time() - 400 * 86400
    server.sql("UPDATE run SET ended_at = ?, created_at = ?", long_ago, long_ago)
    server.sql("UPDATE tracked_folder SET used_at = ?", long_ago)
    for content in (saved := list((server.home / ".undo").iterdir())):
        os.utime(content, (0, time.time() - 2 * store.GRACE_SECONDS))
    server.cli("prune")
    assert saved and not list((server.home / ".undo").iterdir())
    assert "pruned" in server.post(f"runs/{run}/undo", expect=409)["error"]["message"]


def test_a_restored_backup_undoes_in_its_own_workspace(server, model, tmp_path):
    server.put("notes", "old")
    model.script("go", use(call("shell_run", command="echo new > notes")), echo)
    run = server.turn("go", autonomous=True)["id"]
    server.cli("backup", archive := str(tmp_path / "backup.tar.gz"))
    server.env["CREW_HOME"] = str(other := tmp_path / "other")
    server.cli("restore", archive)
    server.cli("undo", run)
    assert (other / "agents/master/workspace/notes").read_text() == "old"
    assert server.lines("notes") == ["new"]


def test_what_the_owner_does_while_crew_is_down_is_not_the_runs(server, model, folder, tmp_path):
    wait = f"touch made; until [ -e {tmp_path}/go ]; do sleep 0.05; done"
    model.script("go", use(call("shell_run", command=wait)), say("Done."))
    run = server.send("go", folder=str(folder), autonomous=True)
    until((folder / "made").exists)
    server.kill()
    (tmp_path / "go").touch()
    until(lambda: list(server.home.glob("commands/*/rc")))
    time.sleep(0.05)  # Past the tick of the disk's clock.
    fill(folder, {"a.txt": "the owner's", "thesis": "too"})
    server.start().wait(run)
    undone = server.post(f"runs/{run}/undo")
    assert undone["files"] == ["made"] and "them: a.txt, thesis" in undone["message"]


@pytest.mark.parametrize(
    "first",
    [
        call("shell_run", command="echo a.txt >> .gitignore"),
        call("workspace_edit", path=".env", old="1", new="2"),
    ],
    ids=["newly ignored", "ignored but edited"],
)
def test_a_file_that_a_run_has_covered_stays_covered_in_that_run(server, model, folder, first):
    before = tree_of(fill(folder, {".gitignore": ".env\n", ".env": "1"}))
    removed = ".env" if "edit" in str(first) else "a.txt"
    model.script("go", use(first), use(call("shell_run", command=f"rm {removed}")), echo)
    server.post(f"runs/{server.turn('go', folder=str(folder), autonomous=True)['id']}/undo")
    assert tree_of(folder) == before


def test_an_undo_on_a_full_disk_says_so_and_finishes_later(running, model, folder, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    model.script("go", use(call("shell_run", command="rm a.txt")), say("Done."))
    with running():
        run = start_turn("go", folder=str(folder), autonomous=True)
        until(lambda: Run.load(run.id).ended)
        run = Run.load(run.id)
        monkeypatch.setattr(undoing, "apply", fail)
        step = undoing.request([run])
        for attempt in (partial(undoing.await_ending, step), partial(undoing.request, [run])):
            with pytest.raises(CrewError, match="No space left"):
                attempt()
        monkeypatch.undo()
        controls.retry(step.ref)
        until((folder / "a.txt").exists)


def test_a_folder_that_has_been_moved_is_named_and_not_made_again(server, folder, shell):
    run = shell("echo x > a.txt")
    folder.rename(folder.with_name("elsewhere"))
    assert "is gone" in server.post(f"runs/{run}/undo", expect=409)["error"]["message"]
    server.post("inbound", expect=400, text="hello", conversation_id="c1")
    assert not folder.exists()
