"""Each kind of message reaches the model as its sender meant it."""

import threading

import pytest

from crew.telegram.transcript import words_of
from crew.telegram.updates import Update
from tests.support.crew import until
from tests.support.model import call, echo, fail, respond, use
from tests.support.telegram import OWNER

HERE = {"latitude": 21.028511, "longitude": 105.804817}
POSITION = "latitude 21.028511, longitude 105.804817"
LONG = {"message_id": 9, "text": "word " * 300 + "the last line"}
NOON = 1_700_049_600
SENT = "sent 2023-11-15 12:00"


def said(crew):
    return [text for (text,) in crew.sql("SELECT text FROM message WHERE role = 'user'")]


def words(home, **content):
    (home / "config.yaml").write_text("timezone: UTC")
    return words_of(
        Update.read({"message": {"message_id": 1, "chat": {"id": 1}} | content}).message
    )


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            {"text": "why?", "reply_to_message": LONG, "quote": {"text": "the last\nline"}},
            "why?\n[In reply to: the last\nline]",
        ),
        (
            {
                "text": "true?",
                "quote": {"text": "It rains"},
                "external_reply": {"origin": {"chat": {"title": "News"}, "date": NOON}},
            },
            f"true?\n[In reply to a message in another chat, from News, {SENT}: It rains]",
        ),
        (
            {"text": "far?", "reply_to_message": {"message_id": 9, "location": HERE}},
            f"far?\n[In reply to: [Location: {POSITION}]]",
        ),
        (
            {"location": HERE, "venue": {"location": HERE, "title": "Café", "address": "1 Main"}},
            f"[Place: Café, 1 Main; {POSITION}]",
        ),
        (
            {"contact": {"first_name": "Vet", "phone_number": "+1555", "vcard": "A:b\r\nEMAIL:c"}},
            "[Contact: Vet, +1555; vCard: A:b | EMAIL:c]",
        ),
    ],
)
def test_a_selection_a_place_and_a_contact(home, content, expected):
    assert words(home, **content) == expected


@pytest.mark.parametrize(
    ("origin", "name"),
    [
        (
            {"sender_user": {"first_name": "The", "last_name": "Vet", "username": "v"}},
            "The Vet (@v)",
        ),
        ({"sender_user_name": "The\nlandlord"}, "The landlord"),
        ({"sender_chat": {"title": "Club"}}, "Club"),
        ({"chat": {"title": "News"}, "author_signature": "Editor"}, "Editor in News"),
    ],
)
def test_a_forward_names_its_sender_and_date(home, origin, name):
    label, text = words(home, text="tomorrow", forward_origin=origin | {"date": NOON}).splitlines()
    assert label.startswith(f"[Forwarded. From {name}, {SENT}. ") and text == "tomorrow"


def test_a_selection_stays_out_where_it_may_be_a_private_agents(server, telegram):
    server.agent("diary", private=True)
    telegram.write("why?", reply_to_message=LONG, quote={"text": "the last line"})
    telegram.expect("Hello.")
    assert said(server) == ["why?"]


def test_only_a_real_edit_gets_the_notice(server, telegram):
    text, live = telegram.write("hi"), telegram.write(location=HERE | {"live_period": 900})
    telegram.edit(text)
    telegram.edit(live, location=HERE | {"latitude": 22})
    telegram.edit(text, text="hi again")
    telegram.edit(text, text="hi again")  # A reaction to the edited message.
    telegram.edit(text, message_id=999, date=NOON)  # And to one from long ago.
    telegram.write("/cost")
    telegram.expect("Daily cap")
    telegram.expect("Hello.", 2)
    assert sum("I do not read edits" in each for each in telegram.texts()) == 1
    assert said(server)[1].startswith(f"[Location: {POSITION}. It is live")


def test_pastes_are_joined_and_their_neighbours_are_not(crew, telegram):
    for text in (
        "a" * 4096,
        "😀" * 2048,
        "end",
        "short",
        "b" * 2500,
        "c" * 3000,
        "/auto on " * 200,
    ):
        telegram.write(text)
        telegram.write("a stranger, in between", user=7, chat=OWNER)
    telegram.write("d" * 2500)
    telegram.write("both would have fitted in one")
    telegram.write("e" * 4096, date=NOON)
    telegram.write("written much later")
    telegram.write("f" * 4096)
    telegram.write("forwarded", forward_origin={"sender_user_name": "Club"})
    telegram.write("g" * 4096, topic=3)
    telegram.write("/cost", topic=3)
    crew.start()
    telegram.expect("Daily cap")
    telegram.expect("Hello.", 10)
    heard = said(crew)
    assert len(heard) == 10 and {"short", "written much later", "f" * 4096} < set(heard)
    assert heard[0] == "a" * 4096 + "😀" * 2048 + "end"
    assert "\n".join(["b" * 2500, "c" * 3000, "/auto on " * 200]) in heard
    # A short message is taken at the first look.
    steps = (
        "step JOIN telegram_update u ON u.id = input ->> 'update' WHERE kind = 'telegram_update'"
    )
    assert crew.sql(f"SELECT claims FROM {steps} AND body ->> '$.message.text' = 'short'") == [(1,)]


def test_a_kill_between_the_parts_of_a_paste_loses_and_repeats_nothing(server, telegram):
    def cut_off_after_the_first_part(params):
        return "offset" in params and (502, b"")

    telegram.before["getUpdates"] = cut_off_after_the_first_part
    telegram.write("a" * 4096)
    until(lambda: server.sql("SELECT id FROM step WHERE status = 'waiting'"))
    server.kill()
    telegram.before.clear()
    server.sql("UPDATE telegram_update SET created_at = created_at - 60")
    server.sql("UPDATE step SET due_at = due_at - 60")
    telegram.write("the rest")
    server.start()
    telegram.expect("Hello.")
    until(lambda: not server.queue())
    assert said(server) == ["a" * 4096 + "the rest"]


@pytest.fixture
def asked(server, telegram, model):
    """The card of a question that waits."""
    server.configure(transcription_route="local:ears")
    model.transcriber = respond(200, {"text": "the blue one", "usage": {"cost": 0.01}})
    model.script("go", use(call("ask_user", question="Which?")), echo)
    telegram.write("go")
    server.await_card("a1")
    return telegram.expect("Which?")


def test_a_voice_note_answers_a_question_after_a_failure_and_through_a_kill(
    server, telegram, model, asked
):
    hears, model.transcriber = model.transcriber, fail(400, "unsupported format")
    telegram.write(voice=telegram.file(b"OggS"))
    assert "type your answer" in telegram.expect("unsupported format")["text"]
    until(lambda: len(server.queue()) == 1)
    killed, model.transcriber = threading.Event(), hears
    telegram.before["download"] = lambda params: killed.wait() and None
    telegram.write(voice=telegram.file(b"OggS"))
    until(lambda: len(telegram.called("download")) == 2)
    server.kill()
    killed.set()
    server.start()
    telegram.expect("The owner answered: the blue one")
    assert telegram.texts().count("Heard: the blue one") == 1
    assert len(server.get("runs")["runs"]) == 1 and server.run("r1")["cost_usd"] == 0.012


def test_a_voice_note_that_comes_second_is_a_message_and_a_place_is_an_answer(
    server, telegram, asked
):
    answered = threading.Event()
    telegram.before["download"] = lambda params: answered.wait() and None
    telegram.write(voice=telegram.file(b"OggS"))
    telegram.write(location=HERE, reply_to_message={"message_id": asked["id"]})
    telegram.expect(f"The owner answered: [Location: {POSITION}]")
    answered.set()
    until(lambda: said(server) == ["go", "the blue one"])
