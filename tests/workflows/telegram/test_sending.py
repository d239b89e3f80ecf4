import threading

from tests.support.crew import until
from tests.support.model import Hold, call, fail, say, tries, use
from tests.support.telegram import Refusal

CODE = "\n".join(f"line_{number:04} = a < b and **c  # 😀" for number in range(280))
PNG = b"\x89PNG\r\n\x1a\n-not-really"


def on_send(telegram, number, action):
    """Acts on the n-th call of sendMessage only."""
    telegram.before["sendMessage"] = lambda _: (
        action() if len(telegram.called("sendMessage")) == number else None
    )


def refuse(code, description, **parameters):
    def action(*_):
        raise Refusal(code, description, **parameters)

    return action


def test_a_429_and_a_restart_in_its_wait_resend_nothing(server, telegram, model):
    model.script("code", say(f"```python\n{CODE}\n```"))
    on_send(telegram, 2, refuse(429, "Too Many Requests: retry after 35", retry_after=35))
    telegram.write("code")
    until(lambda: any("Too Many Requests" in step["why"] for step in server.queue()))
    server.restart()
    telegram.write("hi")
    until(lambda: server.get("runs", status="done")["runs"][1:])
    waiting, behind = server.queue()
    assert "behind an earlier message" in behind["why"] and len(telegram.sent) == 1
    [(delay,)] = server.sql("SELECT round(due_at - claimed_at) FROM step WHERE cause = 'retry'")
    assert 35 <= delay < 60
    server.cli("retry", waiting["id"])
    telegram.expect("Hello.")
    assert "".join(telegram.texts()[:3]) == CODE and len(telegram.sent) == 4


def test_killed_between_the_pieces_of_a_long_reply(server, telegram, model):
    def hang():
        reached.set()
        telegram.closing.wait()
        raise Refusal(500, "never answered")

    reached = threading.Event()
    model.script("code", say(f"```\n{CODE}\n```"))
    on_send(telegram, 2, hang)
    telegram.write("code")
    until(reached.is_set)
    server.restart()
    telegram.expect("line_0279")
    assert "".join(telegram.texts()) == CODE


def test_an_outage_is_waited_out_and_refused_markup_goes_as_plain_text(server, telegram, model):
    def troubled(params):
        if len(telegram.called("sendMessage")) <= 2:
            return 502, b"<html>Bad Gateway</html>"
        if "parse_mode" in params:
            raise Refusal(400, "Bad Request: can't parse entities")
        return None

    model.script("go", say("**Read** [this](https://a.example/x_y)"))
    telegram.before["sendMessage"] = troubled
    telegram.write("go")
    message = telegram.expect("Read")
    assert (message["text"], message["html"]) == ("Read this (https://a.example/x_y)", None)


def test_what_cannot_be_sent_shows_in_the_queue_and_a_retry_reopens_nothing(server, telegram):
    telegram.before["sendMessage"] = refuse(403, "Forbidden: bot was blocked by the user")
    telegram.write("one")
    [step] = until(lambda: server.queue(stuck=1))
    assert (step["kind"], step["run_id"]) == ("deliver", "r1") and "blocked" in step["why"]
    telegram.before.clear()
    telegram.write("two")
    telegram.expect("Hello.")
    ended_at = server.run("r1")["ended_at"]
    assert [stuck["id"] for stuck in server.queue(stuck=1)] == [step["id"]]
    server.post(f"steps/{step['id']}/retry")
    telegram.expect("Hello.", 2)
    assert (server.run("r1")["status"], server.run("r1")["ended_at"]) == ("done", ended_at)


def test_file_lines_arrive_as_documents_and_photos(server, telegram, model):
    server.put("báo cáo.csv", "a,b")
    server.put("chart.png", PNG)
    server.put("strip.png", PNG)
    telegram.before["sendPhoto"] = lambda p: (
        p["photo"][0] == "strip.png" and refuse(400, "PHOTO_INVALID_DIMENSIONS")()
    )
    names = ("báo cáo.csv", "chart.png", "strip.png", "../../../env")
    model.script("go", say("Here." + "".join(f"\nFILE: {name}" for name in names)))
    telegram.write("go")
    telegram.expect("is not a file in the workspace")
    assert telegram.texts()[:4] == [
        "Here.",
        "[document báo_cáo.csv]",
        "[photo chart.png]",
        "[document strip.png]",
    ]
    assert telegram.sent[1]["data"] == b"a,b"


def test_a_refused_file_or_an_overdue_send_holds_back_nothing_else(server, telegram, model):
    server.put("a.txt", "a")
    server.put("b.txt", "b")
    model.script("go", say("花" * 4000 + "\nFILE: a.txt\nFILE: b.txt"))
    telegram.before["sendDocument"] = lambda p: p["document"][0] == "a.txt" and (413, b"Too large")
    telegram.write("go")
    telegram.expect("[document b.txt]")
    assert telegram.texts()[:2] == [
        "花" * 4000,
        "a.txt was not sent. Telegram answered with error 413.",
    ]

    until(lambda: not server.queue())
    server.kill()
    overdue = "status = 'queued', cause = 'overdue', ended_at = NULL"
    server.sql(f"UPDATE step SET {overdue} WHERE kind = 'deliver'")
    server.start()
    telegram.expect("[document b.txt]", 2)
    assert "Sending took too long" in telegram.texts()[3]


def test_an_answer_that_a_steering_message_crosses_is_sent_too(server, telegram, model):
    model.script("go", held := Hold(say("The full answer.")), say("Noted."))
    telegram.write("go")
    until(lambda: held.arrivals)
    telegram.write("/steer Also this")
    telegram.expect("Joins this turn")
    held.release()
    telegram.expect("Noted.")
    assert telegram.texts()[1:] == ["The full answer.", "Noted."]


def test_a_huge_reply_comes_whole_as_a_file(server, telegram, model):
    model.script("go", say(huge := "many words " * 9000 + "end"))
    telegram.write("go")
    assert telegram.expect("[document answer.md]")["data"].decode() == huge
    assert len(telegram.sent) == 3


def test_a_failure_and_a_halt_come_with_a_button_that_works_once(server, telegram, model):
    server.configure(max_steps=1)
    looks = (use(call("workspace_list", path=path)) for path in "ab")
    model.script(
        "go", tries(fail(402, "Insufficient credits"), next(looks)), next(looks), say("Finished.")
    )
    telegram.write("go")
    telegram.press(telegram.expect("Add credit"), "Retry")
    first_halt = telegram.expect("Halted at its limit")
    telegram.press(first_halt, "Continue")
    second_halt = telegram.expect("Halted at its limit", 2)
    telegram.press(first_halt, "Continue")
    telegram.expect("out of date")
    assert server.run("r1")["status"] == "halted"
    telegram.press(second_halt, "Continue")
    telegram.expect("Finished.")


def test_typing_and_one_status_message_while_it_works(server, telegram, model):
    server.agent("helper")
    first, last = (
        Hold(use(call("delegate", agent="helper", task="child job"))),
        Hold(say("Finished.")),
    )
    model.script(
        "child job",
        use(call("progress_note", text="Step <two>."), call("workspace_list")),
        say("ok"),
    )
    model.script("go", use(call("progress_note", text="Step one.")), first, last)
    telegram.write("go")
    telegram.expect("Step one.")
    first.release()
    telegram.expect("Step one.\nStep <two>.")
    until(lambda: telegram.called("sendChatAction"))
    last.release()
    telegram.expect("Finished.")
    assert len(telegram.sent) == 2


def test_an_unknown_outcome_is_told_in_the_chat(server, telegram, model):
    server.tools("@tool(asks=False, timeout=0.2)\ndef pay(): time.sleep(600)")
    model.script("go", use(call("pay")), say("Hm."))
    telegram.write("go")
    telegram.expect("Hm.")
    assert telegram.texts() == ["pay was stopped while it ran: outcome unknown.", "Hm."]
