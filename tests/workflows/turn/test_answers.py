import pytest

from crew.db.tables import Run
from tests.support.crew import until
from tests.support.model import call, say, use
from tests.support.telegram import OWNER, TOKEN
from workflows.runs.starting import start_turn
from workflows.turn.answers import is_substance

SAVE, LOOK = {"name": "memory_save", "text": "Likes maps"}, {"name": "workspace_list"}
ESSAY = "Paris lies on the Seine. " * 15 + "That is all."


def beside(words, name, **arguments):
    return use(call(name, **arguments), content=words)


@pytest.mark.parametrize(
    ("text", "is_it"),
    [
        ("Paris.", True),
        ("It costs $3.50. I'll note that.", True),
        ("Thủ đô là Hà Nội.", True),
        ("Nothing is due today.", True),
        ("Looking at your calendar, the dentist is at 3pm.", True),
        ("Working hours are nine to five.", True),
        ("Saving $200 a month gets you there in May.", True),
        ("Đang mưa ở Hà Nội, 22 độ.", True),
        ("Probably Tuesday...", True),
        ("I'll be brief: no.", True),
        ("Checking the file...", False),
        ("Sure! Let me save that.", False),
        ("OK, now I'll write notes.md.", False),
        ("Saving a note", False),
        ("Here is what I do next:", False),
        ("Được, để tôi ghi lại.", False),
        ("", False),
    ],
)
def test_chatter_is_told_from_an_answer(text, is_it):
    assert is_substance(text) == is_it


def test_an_answer_beside_a_call_is_the_reply_and_chatter_is_not(running, model):
    cases = [
        (beside("It is Paris.", **SAVE), "Noted.", "It is Paris.\n\nNoted."),
        (beside("It is Paris.", **SAVE), "", "It is Paris."),
        (beside("It is Paris.", **SAVE), "NO_REPLY", "It is Paris."),
        (beside("It is Paris.", **SAVE), "It is Paris. Noted.", "It is Paris. Noted."),
        (beside("Let me save that.", **SAVE), "Saved.", "Saved."),
        (beside("Let me save that.", **SAVE), "NO_REPLY", "NO_REPLY"),
        (beside("You like maps.", **SAVE), ESSAY, ESSAY),
        (beside("It may be empty.", **LOOK), "It is.", "It is."),
        (beside(ESSAY, **LOOK), "NO_REPLY", "NO_REPLY"),
        (beside(ESSAY, **LOOK), "", ESSAY),
        (
            beside("It is Paris.", "memory_save"),
            "I could not save.",
            "It is Paris.\n\nI could not save.",
        ),
    ]
    with running():
        for number, (first, last, reply) in enumerate(cases):
            model.script(f"case {number}.", first, say(last))
            run = start_turn(f"case {number}.")
            until(lambda run=run: Run.load(run.id).ended)
            assert (Run.load(run.id).reply, len(model.asked(f"case {number}."))) == (reply, 2)


def test_it_reaches_telegram_from_a_chat_a_schedule_and_before_a_sleep(crew, model, telegram):
    crew.configure(telegram={"api_url": telegram.url, "allow": [OWNER]})
    crew.write("env", f"TELEGRAM_BOT_TOKEN={TOKEN}\n")
    model.script("capital", beside("It is Paris.", **SAVE), say(""))
    model.script("later", beside("It has not shipped.", **SAVE), use(call("sleep", seconds=9999)))
    model.script("size", beside("It is large.", **SAVE), use(call("ask_user", question="Buy?")))
    model.script("weather", beside("Rain at noon.", **SAVE), say("NO_REPLY"))
    crew.start()
    telegram.write("capital")
    telegram.expect("It is Paris.")
    telegram.write("later")  # The history that it sends holds no empty message.
    telegram.expect("It has not shipped.")
    telegram.write("size")
    telegram.expect("It is large.")
    crew.agent("master", schedules=[{"id": "w", "at": "in 1s", "prompt": "weather"}])
    telegram.expect("Rain at noon.")
    shown = "".join(telegram.texts()) + crew.request("GET", "/chats/c1").text
    assert "Answered above" not in shown and "NO_REPLY" not in shown
