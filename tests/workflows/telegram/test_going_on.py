import pytest

from tests.support.crew import until
from tests.support.model import call, fail, say, tries, use


@pytest.mark.parametrize(
    ("status", "language", "words", "button"),
    [
        (402, "en", "“the job” is stuck", "Retry"),
        (402, "vi", "“the job” đang bị kẹt", "Thử lại"),
        (400, "en", "r2 “the job”: Failed.", "Retry"),
    ],
)
def test_a_button_moves_a_job_that_has_stopped(
    crew, model, telegram, status, language, words, button
):
    crew.configure(language=language)
    model.script("Finished.", say("It is over."))
    model.script("Background job", say("It has failed."))
    model.script("the job", tries(fail(status), say("Finished.")))
    job = call("delegate", agent="master", task="the job", background=True)
    model.script("start", use(job), say("Started."))
    crew.start()
    telegram.write("start")
    [told] = until(lambda: [each for each in telegram.sent if words in each["text"]])
    telegram.press(told, button)
    telegram.expect("It is over.")
    telegram.press(told, button)
    until(lambda: len(telegram.called("answerCallbackQuery")) == 2)
    assert len(model.asked("the job")) == 2 and sum(words in t for t in telegram.texts()) == 1
