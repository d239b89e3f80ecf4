import base64
import threading
from importlib.util import find_spec

import pytest

from tests.support.crew import until
from tests.support.model import by_model, fail, respond, say, text_of, tries

JPEG = b"\xff\xd8\xff-not-really"


def photo(telegram, content=JPEG):
    return [telegram.file(b"thumbnail"), telegram.file(content)]


def test_a_document_is_saved_under_a_safe_name_and_replaces_nothing(server, telegram, model):
    for number, content in enumerate((b"one", b"two"), 1):
        telegram.write(
            caption="read it", document=telegram.file(content, file_name="../../my env.txt")
        )
        telegram.expect("Hello.", number)
    assert (server.lines("inbox/my_env.txt"), server.lines("inbox/my_env-2.txt")) == (
        ["one"],
        ["two"],
    )
    assert text_of(model.requests[-1]["messages"][-1]).startswith(
        "read it\nFILE: inbox/my_env-2.txt"
    )


def test_an_album_over_two_polls_with_a_slow_download_and_a_kill_is_one_turn(
    server, telegram, model
):
    server.configure(vision_routes="local:eyes")
    released = threading.Event()
    telegram.before["download"] = lambda params: released.wait() and None
    telegram.write(photo=photo(telegram, JPEG + b"1"), media_group_id="g")
    until(lambda: telegram.called("download"))
    telegram.write(photo=photo(telegram, JPEG + b"2"), media_group_id="g", caption="compare")
    telegram.write("and then this")
    telegram.write("/status")
    telegram.expect("the files of the message")
    server.restart()
    released.set()
    until(lambda: len(server.get("runs", status="done")["runs"]) == 2)

    with_images, following = model.requests
    text, *images = with_images["messages"][1]["content"]
    assert (
        text["text"].startswith("compare\nFILE: inbox/photo-") and text["text"].count("FILE:") == 2
    )
    decoded = [base64.b64decode(image["image_url"]["url"].partition(",")[2]) for image in images]
    assert decoded == [JPEG + b"1", JPEG + b"2"]
    assert (with_images["model"], following["model"]) == ("eyes", "one")
    assert "base64" not in str(following)


@pytest.mark.parametrize(
    ("routes", "told"), [([], "Set vision_routes"), (["local:eyes"], "no image input")]
)
def test_a_photo_that_no_model_can_see_gets_a_notice_and_the_next_message_works(
    server, telegram, model, routes, told
):
    server.configure(vision_routes=routes)
    model.script("look", by_model(eyes=fail(404, "no image input"), one=say("I cannot see it.")))
    telegram.write(photo=photo(telegram), caption="look")
    telegram.write("hi")
    telegram.expect("Hello.")
    assert "the model cannot see it" in telegram.texts()[0] and told in telegram.texts()[0]
    assert "You cannot see photo-" in model.requests[-2]["messages"][1]["content"]


def test_a_file_that_cannot_be_fetched_costs_only_itself(server, telegram, model):
    telegram.before["download"] = lambda params: params["path"].endswith("f0") and (404, b"")
    server.kill()  # So that both come in one poll.
    telegram.write(document=telegram.file(b"1", file_name="a"), media_group_id="g", caption="both")
    telegram.write(document=telegram.file(b"2", file_name="b"), media_group_id="g")
    server.start()
    telegram.expect("Hello.")
    assert telegram.texts()[0].startswith("a could not be fetched.")
    lines = model.requests[0]["messages"][1]["content"].splitlines()
    assert (lines[0], lines[2]) == ("both", "FILE: inbox/b")


def test_an_image_from_the_page_reaches_the_vision_route_too(server, model):
    server.configure(vision_routes="local:eyes")
    server.put("inbox/a.jpg", JPEG)
    server.turn("what is this?\nFILE: inbox/a.jpg")
    assert model.requests[0]["messages"][1]["content"][1]["type"] == "image_url"


def test_a_voice_note_is_transcribed_and_metered(server, telegram, model):
    server.configure(transcription_route="local:ears")
    model.transcriber = tries(
        fail(503), respond(200, {"text": " buy milk ", "usage": {"cost": 0.01}})
    )
    telegram.write(voice=telegram.file(b"OggS..."))
    telegram.expect("Hello.")
    assert telegram.texts() == ["Heard: buy milk", "Hello."]
    assert model.recordings[-1] == {"model": (None, b"ears"), "file": ("voice-1.ogg", b"OggS...")}
    assert text_of(model.requests[0]["messages"][1]).startswith("buy milk\n")
    assert server.run("r1")["cost_usd"] == 0.011

    model.transcriber = fail(400, "unsupported format")
    telegram.write(voice=telegram.file(b"OggS..."))
    assert (
        "Retry"
        in telegram.expect("could not be transcribed: error 400: unsupported format")["buttons"]
    )
    telegram.write("hi")
    telegram.expect("Hello.", 2)


def test_what_cannot_be_handled_gets_a_plain_reply(server, telegram, model):
    telegram.write(pinned_message={})
    telegram.write(sticker={"file_id": "s"})
    telegram.write(document=telegram.file(b"", file_name="big.zip", file_size=30_000_000))
    telegram.expect("big.zip is over 20 MB")
    assert len(telegram.sent) == 2 and "(sticker)" in telegram.texts()[0]
    if not find_spec("faster_whisper"):
        telegram.write(voice=telegram.file(b"OggS..."))
        telegram.expect("Set transcription_route")
    assert server.get("runs")["runs"] == []


def test_an_album_whose_rest_came_while_crew_was_down_is_one_turn(server, telegram, model):
    killed = threading.Event()
    telegram.before["download"] = lambda params: killed.wait() and None
    telegram.write(document=telegram.file(b"1", file_name="a"), media_group_id="g", caption="both")
    until(lambda: telegram.called("download"))
    server.kill()
    killed.set()
    server.sql("UPDATE telegram_update SET created_at = created_at - 60")
    server.sql("UPDATE step SET due_at = due_at - 60")
    telegram.write(document=telegram.file(b"2", file_name="b"), media_group_id="g")
    server.start()
    telegram.expect("Hello.")
    assert model.requests[0]["messages"][1]["content"].startswith(
        "both\nFILE: inbox/a\nFILE: inbox/b"
    )
