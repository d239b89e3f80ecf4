import unicodedata

from tests.support.crew import until
from tests.support.model import call, echo, say, use


def test_a_file_that_changes_before_the_approval_is_asked_about_again(server, model):
    server.put("list", "milk\n")
    model.script("go", use(call("workspace_write", path="list", content="milk\neggs\n")), echo)
    run_id = server.send("go")
    [first] = server.approvals()
    assert first["diff"][1:] == [" milk", "+eggs"]
    server.put("list", "milk\ntea\n")
    server.decide(first, "always", stamp=first["stamp"])
    [second] = server.approvals()
    assert "no longer what you approved" in second["why"] and "-tea" in second["diff"]
    assert "-tea" in server.cli("approvals").stdout and server.lines("list") == ["milk", "tea"]
    server.decide(second)
    server.wait(run_id)
    assert server.lines("list") == ["milk", "eggs"]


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
