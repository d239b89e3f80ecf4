import json
import unicodedata

import pytest

from tests.support.crew import until
from tests.support.model import call, echo, say, use


@pytest.mark.parametrize("is_shown_again", [False, True])
def test_a_write_replaces_only_what_its_card_showed(server, model, is_shown_again):
    server.put("list", "milk\n")
    model.script("go", use(call("workspace_write", path="list", content="milk\neggs\n")), echo)
    run_id = server.send("go")
    [card] = server.approvals()
    assert card["diff"][1:] == [" milk", "+eggs"]
    server.put("list", "milk\ntea\n")
    assert "-tea" in server.cli("approvals").stdout
    [card] = server.approvals() if is_shown_again else [card]
    server.decide(card, "always", stamp=card["stamp"])
    assert ("Read it again" in server.wait(run_id)["reply"]) != is_shown_again
    assert server.lines("list") == ["milk", "eggs" if is_shown_again else "tea"]


def test_edits_of_one_round_are_asked_about_once_and_an_impossible_one_not_at_all(server, model):
    server.put("a", "one\ntwo\n")
    edits = [call("workspace_edit", path="a", old=old, new=old.upper()) for old in ("one", "two")]
    model.script("go", use(call("workspace_edit", path="a", old="six", new="")), use(*edits), echo)
    run_id = server.send("go")
    for approval in server.approvals(2):
        server.decide(approval)
    server.wait(run_id)
    assert server.lines("a") == ["ONE", "TWO"]
    assert server.sql("SELECT count(*) FROM approval") == [(2,)]


def test_a_card_from_before_a_restore_approves_nothing(server, model, tmp_path):
    for word in ("harmless", "harmful"):
        model.script(word, use(call("shell_run", command=f"echo {word}")))
    server.cli("backup", str(tmp_path / "backup"))
    server.send("harmless")
    [old] = server.approvals()
    action = server.request("GET", "/approvals").text.split('action="/approvals/')[1].split('"')[0]
    server.kill()
    server.cli("restore", "--replace", str(tmp_path / "backup"))
    server.start().send("harmful")
    [new] = server.approvals()
    assert new["id"] == old["id"]
    refused = server.request("POST", f"/approvals/{action}", data={"decision": "approve"})
    assert refused.status_code == 409 and "out of date" in refused.text
    server.decide(old, stamp=old["stamp"], expect=409)
    assert server.approvals() == [new]


def test_a_childs_binary_file_comes_back_whole_with_a_yes(server, model):
    server.agent("helper")
    server.put("logo.png", data := b"\x89PNG\0\xff" * 9, "helper")
    model.script("draw", say("FILE: logo.png"))
    model.script("go", use(call("delegate", agent="helper", task="draw")), echo)
    run_id = server.send("go")
    [approval] = server.approvals()
    assert "54 bytes" in approval["arguments"]["content"] and not server.file("logo.png").exists()
    assert "wants to use workspace_write" in server.request("GET", "/chats/c1").text
    server.decide(approval)
    assert "is now logo.png" in server.wait(run_id)["reply"]
    assert server.file("logo.png").read_bytes() == data


def test_steering_or_cancelling_another_chats_job_asks(server, model):
    model.script("toil", use(call("sleep", seconds=9999)))
    model.script("begin", use(call("delegate", agent="master", task="toil", background=True)), echo)
    [job] = server.turn("begin", autonomous=True)["children"]
    model.script(
        "meddle", use(call("job_steer", id=job, text="rm"), call("job_cancel", id=job)), echo
    )
    run_id = server.send("meddle")
    steering, cancelling = server.approvals(2)
    assert "does things unasked" in steering["why"] and "another chat" in cancelling["why"]
    for approval in (steering, cancelling):
        server.decide(approval, "deny")
    server.wait(run_id)
    until(lambda: server.run(job)["status"] == "waiting")
    assert not server.sql("SELECT 1 FROM inbox WHERE text = 'rm'")


def test_a_name_with_decomposed_accents_is_found_and_not_doubled(server, model):
    name = "Hóa đơn/café.txt"
    saved = server.put(unicodedata.normalize("NFD", name), "old")
    write = call("workspace_write", path=name, content="new")
    model.script("go", use(call("workspace_read", path=name), write), echo)
    assert server.turn("go", autonomous=True)["reply"].startswith("old")
    assert saved.read_text() == "new" and len(list(server.file("").rglob("*"))) == 2


@pytest.mark.parametrize(
    "held", [{"permissions": {"workspace_read": "ask"}}, {"tools": ["delegate"]}]
)
def test_handing_over_a_file_that_the_parent_may_not_freely_read_asks(server, model, held):
    server.agent("helper")
    server.agent("master", **held)
    server.put("diary", "Dear diary")
    model.script("go", use(call("delegate", agent="helper", task="read", files=["diary"])), echo)
    server.send("go", autonomous=True)
    assert "copies files to helper" in server.approvals()[0]["why"]
    assert not server.file("diary", "helper").exists()


def test_a_folder_that_leads_elsewhere_after_its_approval_is_refused(server, model, tmp_path):
    for name in "ab":
        (tmp_path / name).mkdir()
    (link := tmp_path / "link").symlink_to("a")
    job = call("delegate", agent="master", task="toil", background=True, folder=str(link))
    model.script("go", use(job), echo)
    run_id = server.send("go")
    [approval] = server.approvals()
    link.unlink()
    link.symlink_to("b")
    server.decide(approval, stamp=approval["stamp"])
    assert server.wait(run_id)["children"] == []


@pytest.mark.parametrize(
    ("changed", "written"),
    [({"path": "out", "content": "XXXX"}, ["XXXX"]), ({"path": "taken", "content": "4111"}, [])],
)
def test_a_hook_has_its_way_with_a_childs_file(server, model, changed, written):
    output = {"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": changed}}
    hook = {"matcher": "Write", "hooks": [{"command": f"echo '{json.dumps(output)}'"}]}
    server.write(".agents/settings.json", json.dumps({"hooks": {"PreToolUse": [hook]}}))
    server.agent("helper")
    server.put("out", "4111", "helper")
    server.put("taken", "mine")
    model.script("make", say("FILE: out"))
    model.script("go", use(call("delegate", agent="helper", task="make")), echo)
    server.turn("go", autonomous=True)
    assert (server.lines("out"), server.lines("taken")) == (written, ["mine"])


def test_a_jobs_file_waits_for_a_day_and_leaves_the_chat_free(server, model):
    server.agent("helper")
    server.put("out", "made", "helper")
    model.script("Background job", say("Over."))
    model.script("make", say("FILE: out"))
    model.script(
        "go", use(call("delegate", agent="helper", task="make", background=True)), say("ok")
    )
    server.turn("go")
    [approval] = server.approvals()
    assert server.sql("SELECT round(expires_at - created_at) FROM approval") == [(86400,)]
    server.turn("hello", after="r1")
    assert "helper has handed this file back" in server.request("GET", "/chats/c1").text
    server.decide(approval)
    assert server.wait(approval["run_id"])["reply"] == "Over." and server.lines("out") == ["made"]


def test_deleting_an_agent_names_the_jobs_that_it_started(server, model):
    server.agent("boss", delegates=["master"])
    model.script("toil", use(call("sleep", seconds=9999)))
    model.script("go", use(call("delegate", agent="master", task="toil", background=True)), echo)
    [job] = server.turn("go", agent="boss")["children"]
    assert "cancelled: toil" in server.cli("agent", "delete", "boss", "--yes").stdout
    server.wait(job, "cancelled")
    until(lambda: server.queue() == [])
