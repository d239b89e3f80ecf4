import itertools
import re
import sqlite3
import subprocess
import threading
from contextlib import closing

from tests.support.crew import kinds, until
from tests.support.model import say
from tests.support.telegram import OWNER, TOKEN, Refusal


def test_a_message_is_answered_and_its_conversation_is_on_the_page(server, telegram):
    telegram.write("hi there")
    assert telegram.expect("Hello.")["chat"] == OWNER
    assert kinds(server.run("r1")) == ["model_call", "deliver"]
    html = server.request("GET", "/chats/c1").text
    assert '<h1 dir="auto">hi there</h1>' in html and "Telegram ·" in html
    [menu] = telegram.called("setMyCommands")
    for name in ("new", "stop", "status", "queue", "cost", "agents", "auto", "help"):
        assert f'"{name}"' in menu["commands"]


def test_the_model_gets_what_surrounds_a_message_and_an_edit_gets_a_notice(server, telegram, model):
    link, quoted = (
        {"type": "text_link", "url": "https://a.example"},
        {"message_id": 9, "text": "before"},
    )
    sent = telegram.write(
        "see this", forward_origin={"type": "user"}, entities=[link], reply_to_message=quoted
    )
    telegram.expect("Hello.")
    label, *lines = model.requests[0]["messages"][1]["content"].splitlines()[:4]
    assert label.startswith("[Forwarded.")
    assert lines == ["see this", "[Link: https://a.example]", "[In reply to: before]"]
    telegram.edit(sent, text="see that")
    telegram.expect("I do not read edits")
    assert len(model.requests) == 1


def test_killed_between_fetch_and_store(crew, telegram):
    locked, fetched = threading.Event(), threading.Event()

    def answer_once_nothing_can_be_stored(params):
        locked.wait()
        fetched.set()

    telegram.before["getUpdates"] = answer_once_nothing_can_be_stored
    telegram.write("hi")
    server = crew.start()
    until(lambda: telegram.called("getUpdates"))
    with closing(sqlite3.connect(server.home / "crew.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        locked.set()
        until(fetched.is_set)
        server.get("runs")
        server.kill()
    assert len(telegram.unconfirmed) == 1 and server.sql("SELECT * FROM telegram_update") == []
    server.start()
    telegram.expect("Hello.")
    assert len(server.get("runs")["runs"]) == 1


def test_killed_between_store_and_confirm_the_replay_starts_nothing(server, telegram):
    confirming = threading.Event()

    def never_confirm(params):
        if "offset" in params:
            confirming.set()
            telegram.closing.wait()

    telegram.before["getUpdates"] = never_confirm
    telegram.write("hi")
    until(confirming.is_set)
    until(lambda: server.get("runs")["runs"] and not server.queue())
    server.kill()
    telegram.before.clear()
    assert len(telegram.unconfirmed) == 1
    server.start()
    telegram.write("/help")
    telegram.expect("/new")
    assert telegram.texts().count("Hello.") == len(server.get("runs")["runs"]) == 1


def test_a_backlog_is_answered_in_order_past_updates_that_cannot_be_read(crew, telegram, model):
    for number in range(4):
        model.script(f"question {number}", say(f"answer {number}"))
        telegram.write(f"question {number} \ud83d")
        telegram.push(message={"chat": "broken"})
        telegram.push(something_new=[1])
    crew.start()
    telegram.expect("answer 3")
    assert telegram.texts() == [f"answer {number}" for number in range(4)]
    until(lambda: not crew.queue())


def test_after_more_than_a_day_away_the_owner_is_told_once(server, telegram):
    until(lambda: server.get("status")["telegram"]["last_good_poll"])
    server.kill()
    server.sql("UPDATE telegram_bot SET polled_at = polled_at - 30 * 3600")
    server.start()
    telegram.expect("Crew was away for 30 h")
    until(lambda: not server.queue())
    server.restart()
    telegram.write("hi")
    telegram.expect("Hello.")
    assert len(telegram.sent) == 2


def test_ids_that_start_again_lower_or_a_new_token_lose_nothing(server, telegram):
    telegram.write("one")
    telegram.expect("Hello.")
    telegram.drained()
    for count, first_id in ((2, 5), (3, 1000)):
        telegram.update_ids = itertools.count(first_id)
        telegram.write("again")
        telegram.expect("Hello.", count)
        telegram.drained()
    telegram.token, telegram.update_ids = "222:token-of-the-second-bot", itertools.count(5)
    server.write("env", f"TELEGRAM_BOT_TOKEN={telegram.token}")
    telegram.write("new bot")
    telegram.expect("Hello.", 4)


def test_only_listed_users_are_heard_and_an_empty_list_means_no_one(server, telegram, model):
    telegram.write("my private words", user=7)
    telegram.write("/help", user=7, chat=-100)
    telegram.write("hi")
    telegram.expect("Hello.")
    server.configure(telegram={"api_url": telegram.url, "allow": []})
    telegram.write("hi again")
    until(lambda: server.log.read_text().count("not in telegram.allow") == 3)
    assert (len(telegram.sent), len(model.requests)) == (1, 1)
    assert "private words" not in str(server.sql("SELECT * FROM telegram_update"))


def test_a_hanging_poll_then_an_html_502_then_recovery(crew, telegram):
    troubles = [lambda: telegram.closing.wait(), lambda: (502, b"<html>Bad Gateway</html>")]
    telegram.before["getUpdates"] = lambda params: troubles.pop(0)() if troubles else None
    telegram.write("hi")
    assert crew.start().get("status")["telegram"]["last_good_poll"] is None
    telegram.expect("Hello.")
    until(lambda: crew.get("status")["telegram"]["problem"] is None)
    assert crew.get("status")["telegram"]["last_good_poll"]
    assert re.search(r"(?s)cannot be reached \(ReadTimeout\).*error 502", crew.log.read_text())


def test_each_fault_is_named_with_its_fix_and_the_rest_keeps_running(crew, telegram):
    def rival(params):
        raise Refusal(409, "Conflict: terminated by other getUpdates request")

    def named(fix):
        assert fix in crew.cli("check", "--online", expect=2).stderr
        crew.start()
        until(lambda: fix in crew.request("GET", "/queue").text)
        assert fix in crew.cli("check", "--online", expect=2).stderr
        crew.turn("hi")

    telegram.token = "111:revoked"
    named("Copy it again from @BotFather")
    crew.kill()
    telegram.token, telegram.before["getUpdates"] = TOKEN, rival
    named("Stop that program")
    crew.kill()
    telegram.before.clear()
    telegram.webhook = "https://old.example/hook"
    named("This bot has a webhook")
    crew.request("POST", "/telegram/unhook")
    telegram.write("hi")
    telegram.expect("Hello.")


def test_init_pairs_the_owner_with_a_code_that_works_once(crew, telegram):
    crew.configure(telegram={"api_url": telegram.url})
    crew.write("env", "")
    assert "does not accept" in crew.cli("init", "--telegram", stdin="111:wrong\n", expect=2).stderr
    init = crew.spawn("init", "--telegram", stdin=subprocess.PIPE)
    print(f" {TOKEN}\u200b", file=init.stdin, flush=True)
    code = next(filter(None, (re.search(r"\?start=(\w+)", line) for line in init.stdout)))[1]
    telegram.write("/start WRONGCODE2", user=7)
    telegram.write(f"/start {code}", user=8, chat=-100)
    telegram.write(f"/start {code}")
    assert "Paired with @crew_test_bot" in init.stdout.read() and init.wait() == 0
    assert telegram.expect("Paired.")["chat"] == OWNER

    crew.start()
    telegram.write(code, user=9)
    telegram.write("hi")
    telegram.expect("Hello.")
    until(lambda: "user 9" in crew.log.read_text())
    assert re.search(rf"allow:\n +- {OWNER}\n(?! +-)", (crew.home / "config.yaml").read_text())


def test_old_raw_updates_are_pruned_and_their_messages_stay(server, telegram):
    telegram.write("hello")
    telegram.expect("Hello.")
    until(lambda: not server.queue())
    server.sql("UPDATE telegram_update SET created_at = 0")
    server.cli("prune")
    assert server.sql("SELECT body FROM telegram_update") == [("{}",)]
    assert server.sql("SELECT text FROM message") == [("hello",), ("Hello.",)]
