from tests.support.crew import until
from tests.support.model import call, echo, say, use
from tests.support.telegram import OWNER, Refusal


def shell(command):
    return call("shell_run", command=command)


def test_a_button_works_after_a_restart_but_only_for_the_owner_and_only_once(
    server, telegram, model
):
    def too_old(params):
        raise Refusal(400, "Bad Request: query is too old")

    model.script("go", use(shell("echo '<b>' >> log")), say("Finished."))
    telegram.before["answerCallbackQuery"] = too_old
    telegram.write("go")
    card = telegram.expect("command: echo '<b>' >> log")
    assert list(card["buttons"]) == ["Approve", "Deny", "Always"]
    until(lambda: len(server.queue()) == 1)
    server.restart()
    telegram.press(card, "Deny", user=7)
    telegram.press(card, "Approve")
    telegram.expect("Finished.")
    assert card["text"].endswith("Approved") and card["buttons"] == {}
    telegram.press(card, "Deny")
    telegram.expect("was already approved")
    assert server.lines("log") == ["<b>"]


def test_a_card_shows_its_outcome_wherever_that_came_from(server, telegram, model):
    model.script("go", use(shell("true")), say("ok"))
    run_id = server.send("go, from the page")
    card = telegram.expect("For: go, from the page")
    assert card["chat"] == OWNER
    server.cli("deny", "a1", "--reason", "not now")
    telegram.expect("Denied: not now")
    server.wait(run_id)

    run_id = server.send("go again")
    telegram.expect("For: go again")
    server.post(f"runs/{run_id}/cancel")
    telegram.expect("Cancelled")

    server.configure(telegram=server.basics["telegram"] | {"approval_ttl_seconds": 77})
    telegram.write("go")
    server.await_card("a3")
    server.sql("UPDATE approval SET expires_at = expires_at - 77 WHERE id = 3")
    server.sql("UPDATE step SET due_at = due_at - 77 WHERE kind = 'approval_wait'")
    telegram.expect("Expired")
    telegram.expect("ok")
    assert [message["buttons"] for message in telegram.sent] == [{}] * 4


def test_free_text_never_approves_and_the_owner_is_told_what_is_pending(server, telegram, model):
    model.script("deploy", use(shell("touch shipped")), say("Not shipped."))
    model.script("check the status", say("Status is fine."))
    telegram.write("deploy")
    card = telegram.expect("touch shipped")
    telegram.write("no, check the status first")
    telegram.write("yes", reply_to_message={"message_id": card["id"]})
    telegram.write("/approve", forward_origin={"type": "user"})
    telegram.write("/approve but only later")
    telegram.write(document=telegram.file(b"x", file_name="x"))
    assert "a1: Run touch shipped" in telegram.expect("is no approval", 4)["text"]
    telegram.expect("Nothing was approved")
    assert len(server.approvals()) == 1
    telegram.write("/deny too early")
    telegram.expect("Status is fine.")
    assert not server.file("shipped").exists() and "too early" in model.results()[0]


def test_approve_asks_which_when_several_wait(server, telegram, model):
    model.script(
        "go", use(shell("touch a"), shell("touch b")), use(shell("touch c")), say("Finished.")
    )
    telegram.write("go")
    second = telegram.expect("touch b")
    server.await_card("a2")
    telegram.write("/approve")
    telegram.expect("Several are waiting")
    telegram.write("/deny", reply_to_message={"message_id": second["id"]})
    telegram.write("/approve a1 always")
    telegram.expect("Finished.")
    assert [server.file(name).exists() for name in "abc"] == [True, False, True]
    telegram.write("/status")
    telegram.expect("Always allowed here: shell_run")
    telegram.write("/auto off")
    telegram.write("go")
    server.approvals(2)


def test_an_approve_that_was_sent_before_the_request_approves_nothing(crew, telegram, model):
    model.script("go", use(shell("true")))
    for text in ("go", *["/cost"] * 20, "/approve"):
        telegram.write(text)
    crew.start()
    telegram.expect("No card that you have been sent")
    assert len(crew.approvals()) == 1


def test_an_approve_does_not_count_for_a_card_that_has_not_arrived(server, telegram, model):
    def rate_limited(params):
        raise Refusal(429, "Too Many Requests", retry_after=600)

    telegram.before["sendMessage"] = rate_limited
    model.script("go", use(shell("true")))
    telegram.write("go")
    server.approvals()
    telegram.write("/approve")
    until(lambda: [step["kind"] for step in server.queue()].count("deliver") == 2)
    assert len(server.approvals()) == 1


def test_another_conversations_question_takes_free_text_only_while_it_is_last(
    server, telegram, model
):
    model.script("from the page", use(call("ask_user", question="Which?")), echo)
    run_id = server.send("from the page")
    telegram.expect("Which?")
    server.await_card("a1")
    telegram.write("this one")
    telegram.expect("Taken as the answer to a1.")
    assert server.wait(run_id)["reply"] == "The owner answered: this one"
    run_id = server.send("from the page")
    card = telegram.expect("Which?", 2)
    server.await_card("a2")
    telegram.write("/cost")
    telegram.write("something else")
    telegram.expect("Hello.")
    telegram.write("that one", reply_to_message={"message_id": card["id"]})
    assert server.wait(run_id)["reply"] == "The owner answered: that one"


def test_a_question_takes_a_button_or_free_text(server, telegram, model):
    def asks(text):
        return use(
            call("ask_user", question=text, options=["tea", "coffee"]), content="Some context."
        )

    model.script("go", asks("First?"), asks("Second?"), echo)
    telegram.write("go")
    telegram.press(telegram.expect("First?"), "coffee")
    telegram.expect("Second?")
    server.await_card("a2")
    telegram.write("just water")
    telegram.expect("The owner answered: just water")
    assert model.results()[0] == "The owner answered: coffee"
    assert telegram.texts()[0] == "Some context."
    assert len(server.get("runs")["runs"]) == 1


def test_arguments_too_long_for_a_card_come_whole_as_a_file_first(server, telegram, model):
    model.script("go", use(shell(command := "echo " + "x" * 5000 + " end")))
    telegram.write("go")
    assert "Approve" in telegram.expect("in the file above")["buttons"]
    assert telegram.sent[0]["data"].decode() == f"command:\n{command}"


def test_a_topic_is_its_own_conversation_and_gets_its_childs_cards(server, telegram, model):
    server.agent("helper")
    model.script("child job", use(shell("true")), say("part"))
    model.script("go", use(call("delegate", agent="helper", task="child job")), say("Finished."))
    telegram.write("go", chat=-100, topic=7)
    card = telegram.expect("helper wants to use shell_run")
    telegram.write("hi", chat=-100, topic=8)
    other = telegram.expect("Hello.")
    telegram.press(card, "Approve")
    places = [(m["chat"], m["topic"]) for m in (card, other, telegram.expect("Finished."))]
    assert places == [(-100, 7), (-100, 8), (-100, 7)]


def test_a_write_shows_its_diff_at_any_size_and_says_when_it_is_cut(server, telegram, model):
    old = "".join(f"line {n}\n" for n in range(5000))
    contents = {
        "one.txt": old.replace("line 4000\n", "changed\n"),
        "all.txt": old.replace("line", "dòng\u200b"),
        "photo.png": "text",
    }
    for name in contents:
        server.put(name, b"\xff\x00\xfe" if name == "photo.png" else old)
    writes = (call("workspace_write", path=name, content=text) for name, text in contents.items())
    model.script("go", use(*writes))
    telegram.write("go")
    telegram.expect("This replaces an existing file of 3 bytes")
    one, cut = telegram.expect("=== one.txt"), telegram.expect("=== all.txt")
    assert "-line 4000\n+changed" in one["text"] and "Cut." not in one["text"]
    assert "Cut. Lines not shown" in cut["text"] and "Approve" in cut["buttons"]
    assert "+dòng\\u200b 4999" in telegram.expect("[document a2.diff]")["data"].decode()
    telegram.press(one, "Approve")
    until(lambda: one["text"].endswith("Approved"))

    server.agent("diary", private=True)
    server.put("a.txt", "dear diary\n", agent="diary")
    model.script("from the page", use(call("workspace_write", path="a.txt", content="new")))
    server.send("from the page", agent="diary")
    assert "dear diary" not in telegram.expect("an existing file of 11 bytes")["text"]
