"""Every kind of wait goes on in a home of an earlier release, and in a backup of it.

waits.py has what was recorded. The tests of one home share its server, and each has its own runs.
"""

import fcntl
import json
import subprocess
from contextlib import ExitStack, closing, contextmanager

import pytest

from tests.formats.homes import bring_in, fill_chats, recordings
from tests.formats.waits import FAR_DAY, GROUP, PAYING, SCHEDULING, UNSENT, configure, teach
from tests.support.crew import Crew, until
from tests.support.model import Model
from tests.support.telegram import OWNER, Telegram

SOURCES = ("home", "backup")
OWNERS_CHAT = (OWNER, 0)


class Opened:
    def __init__(self, crew, telegram, keeper):
        self.crew, self.telegram, self.keeper = crew, telegram, keeper
        self.old = list(telegram.sent)
        crew.start()
        # The earliest of each title, since a job's result starts a turn with the job's.
        self.runs = {run["title"]: run["id"] for run in crew.get("runs", limit=500)["runs"]}

    def reply(self, title):
        return self.crew.wait(self.runs[title])["reply"]

    def asking(self, title):
        [found] = (each for each in self.crew.approvals() if each["run_id"] == self.runs[title])
        return found

    def approve(self, title):
        self.crew.decide(self.asking(title))

    def card(self, words):
        [found] = (each for each in self.old if each["ever_had"] and words in each["text"])
        return found

    def press(self, words, label):
        self.telegram.press(card := self.card(words), label)
        return card

    def told(self, place, words):
        """Waits for the one new message with these words, which must be in this chat and topic."""
        new = len(self.old)
        [message] = until(lambda: [m for m in self.telegram.sent[new:] if words in m["text"]])
        assert (message["chat"], message["topic"]) == place
        return message

    def schedules(self):
        return self.crew.get("schedules")["schedules"]


@contextmanager
def keeping_the_command(crew):
    """The command's folder as its keeper has it. The command ends when its input is closed."""
    [(key,)] = crew.sql("SELECT key FROM call WHERE arguments LIKE '%echo early%'")
    folder = crew.write(f"commands/{key}/output", "early\n").parent
    rc = json.dumps({"code": 0, "stopped": None, "timeout": 3600})
    rest = f"read _; echo late >> output; echo '{rc}' > rc.new; mv rc.new rc"
    with (folder / "lock").open("wb") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        given = {"stdin": subprocess.PIPE, "pass_fds": [lock.fileno()]}
        keeper = subprocess.Popen(["sh", "-c", rest], cwd=folder, **given)
    with keeper:
        (folder / "pid").write_text(str(keeper.pid))
        yield keeper


@pytest.fixture(
    scope="module",
    params=[(name, source) for name in recordings("-waits") for source in SOURCES],
    ids="-".join,
)
def opened(request, tmp_path_factory):
    name, source = request.param
    with ExitStack() as stack:
        model, telegram = (stack.enter_context(closing(each())) for each in (Model, Telegram))
        crew = stack.enter_context(closing(Crew(tmp_path_factory.mktemp(source), model)))
        teach(model)
        configure(crew, telegram)
        fill_chats(name, telegram)
        bring_in(name, crew, source)
        keeper = stack.enter_context(keeping_the_command(crew)) if source == "home" else None
        yield Opened(crew, telegram, keeper)
        assert model.faults == telegram.faults == []
        assert crew.get("runs", status="failed")["runs"] == []
        assert "Traceback" not in crew.log.read_text()


def test_an_old_card_approves_its_call_and_the_queued_turn_follows(opened):
    assert opened.crew.run(opened.runs["wait in line"])["status"] == "queued"
    card = opened.press("For: pay Ann", "Approve")
    first = opened.told((GROUP, PAYING), "Ann is paid")
    assert first["id"] < opened.told((GROUP, PAYING), "My turn.")["id"]
    assert card["text"].endswith("Approved") and not card["buttons"]
    assert opened.crew.lines("Ann") == ["paid"]

    conversation = opened.crew.run(opened.runs["pay Ann"])["conversation_id"]
    opened.telegram.write("one more thing", chat=GROUP, topic=PAYING)
    opened.told((GROUP, PAYING), "Hello.")
    assert _runs(opened.crew, "one more thing")[0]["conversation_id"] == conversation


def test_a_delivery_that_was_not_sent_goes_out(opened):
    opened.told((GROUP, UNSENT), "Got through.")


def test_a_question_takes_its_answer_from_an_old_button(opened):
    card = opened.press("Which?", "Blue")
    assert opened.reply("ask me") == "The owner answered: Blue"
    until(lambda: card["text"].endswith("Answered: Blue"))


def test_a_sleep_whose_time_has_come_ends(opened):
    assert "Your sleep is over" in opened.reply("sleep briefly")
    opened.told(OWNERS_CHAT, "Your sleep is over")


def test_a_long_sleep_lasts_until_it_is_steered(opened):
    asleep = opened.crew.run(opened.runs["sleep long"])
    assert (asleep["status"], asleep["steps"][-1]["kind"]) == ("waiting", "sleep")
    opened.crew.post(f"runs/{asleep['id']}/steer", text="Get up.")
    reply = opened.reply("sleep long")
    assert "woke you early" in reply and "Get up." in reply


def test_a_model_call_is_tried_again(opened):
    [step] = opened.crew.wait(opened.runs["try again"])["steps"]
    assert (step["attempts"], opened.reply("try again")) == (2, "Hello.")


def test_a_model_call_gets_the_summary_that_it_waited_for(opened):
    assert opened.reply("be wordy") == "The story is told."


def test_a_running_command_is_followed_and_never_started_again(opened):
    if opened.keeper:
        opened.crew.wait(opened.runs["run a command"], "waiting")
        opened.keeper.stdin.close()
        assert opened.reply("run a command") == "early\nlate\n[exit code 0]"
    else:  # A backup holds no commands.
        assert "outcome unknown" in opened.reply("run a command")
    assert opened.crew.lines("started") == ["x"]


def test_a_script_goes_on_from_the_call_that_it_was_parked_in(opened):
    opened.approve("pay Sam")
    reply = opened.reply("run a script")
    assert reply.startswith("Before\n21 master is done") and "Sam is paid" in reply
    assert opened.crew.run(opened.runs["run a script"])["children"] == [opened.runs["pay Sam"]]
    assert opened.crew.lines("Sam") == ["paid"]


def test_a_child_answers_the_parent_that_waits_for_it(opened):
    assert not opened.crew.run(opened.runs["pay Bob"])["background"]
    opened.approve("pay Bob")
    reply = opened.reply("start a child")
    assert reply.startswith("master is done") and "Bob is paid" in reply
    assert opened.crew.lines("Bob") == ["paid"]


@pytest.mark.parametrize(
    ("parent", "job", "tool", "result"),
    [
        ("start a job", "pay Joe", "shell_run", "Joe is paid"),
        ("start a short job", "look around", "continue_job", "Seen it all."),
    ],
    ids=["approval", "limit"],
)
def test_a_background_job_goes_on_and_its_result_starts_a_turn(opened, parent, job, tool, result):
    crew = opened.crew
    assert opened.runs[job] in [each["id"] for each in crew.get("jobs")["jobs"]]
    assert opened.asking(job)["tool"] == tool
    opened.approve(job)
    assert f"Background job {opened.runs[job]} " in opened.told(OWNERS_CHAT, result)["text"]
    [turn], [ended] = _runs(crew, f"Report: {job}"), _runs(crew, job)
    assert (turn["status"], ended["status"], ended["background"]) == ("done", "done", True)
    assert turn["conversation_id"] == crew.run(opened.runs[parent])["conversation_id"]


def test_a_hook_that_was_due_runs_once_before_its_call(opened):
    crew, log = opened.crew, opened.crew.home / "hook.log"
    assert not log.exists() and not crew.file("hooked").exists()
    opened.approve("pass a hook")
    assert opened.reply("pass a hook").endswith("Wrote 7 characters to hooked.")
    assert (log.read_text(), crew.lines("Hal")) == ("ran\n", ["paid"])


def test_a_flow_goes_on_with_the_role_that_was_at_work(opened):
    assert len(opened.crew.wait(opened.runs["poem: no"])["children"]) == 1
    assert opened.crew.lines("unasked.md") == ["Roses"]


def test_a_flow_publishes_once_that_is_approved(opened):
    flow = f"flows/{opened.runs['poem: yes']}"
    assert opened.crew.get(flow)["stage"] == "awaiting_approval"
    opened.press("May this be published?", "Approve")
    opened.reply("poem: yes")
    assert opened.crew.get(flow)["stage"] == "published"
    assert opened.crew.lines("approved.md") == ["Roses"]


def test_a_timer_that_is_due_fires_and_a_far_one_stays(opened):
    assert "late" in opened.told(OWNERS_CHAT, "Tea is ready")["text"]
    schedules = {each["name"]: each for each in opened.schedules()}
    assert schedules["rent"]["next_at"].startswith(FAR_DAY)
    assert len(schedules["rent"]["occurrences"]) == 1
    assert [step["kind"] for step in opened.crew.queue(limit=500)].count("schedule_fire") >= 4


def test_a_scheduled_job_reports_in_the_chat_where_it_was_asked_for(opened):
    opened.crew.post("schedules/rent/run", expect=409)  # Its last run is still at work.
    opened.press("For: rent", "Approve")
    assert opened.told((GROUP, SCHEDULING), "Sue is paid")["text"].startswith("rent")
    assert opened.crew.lines("Sue") == ["paid"]


def test_a_scheduled_script_reads_what_it_had_stored(opened):
    opened.crew.post("schedules/count/run")
    assert opened.told(OWNERS_CHAT, "Count")["text"].endswith("Count 2")


def test_the_old_buttons_of_reminders_work(opened):
    opened.press("Drink", "Done")
    opened.press("Stretch", "Snooze")
    answers = {"Done", "Snoozed for 10 min"}
    until(lambda: answers <= {p.get("text") for p in opened.telegram.called("answerCallbackQuery")})
    messages = [each["message"] for each in opened.schedules()]
    assert (messages.count("Drink"), messages.count("Stretch")) == (1, 2)


def test_a_memory_proposal_is_accepted_from_its_old_card(opened):
    card = opened.press("proposes a new MEMORY.md", "Accept")
    until(lambda: card["text"].endswith("accepted"))
    assert (opened.crew.home / "agents/master/MEMORY.md").read_text() == "Remembered.\n"


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("name", recordings("-cuts"))
def test_a_step_takes_the_result_that_its_nested_call_already_has(crew, model, name, source):
    bring_in(name, crew, source)
    teach(model)
    crew.start()
    assert crew.wait("r1")["reply"].startswith("Before\nCaught 'missing' does not exist.")
    assert crew.wait("r2")["reply"] == "Before\nRead ''"
    crew.wait("r3")
    assert crew.get("flows/r3")["result"] == {"poem": {"text": "Violets"}}
    assert crew.lines("flows/poem-r3/started") == ["x"]


def _runs(crew, title):
    """Newest first."""
    return [run for run in crew.get("runs", limit=500)["runs"] if run["title"] == title]
