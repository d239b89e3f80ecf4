"""What is set is not lost to a pause, or to an agent that goes away."""

from crew import schedules
from crew.db.connection import transaction
from crew.db.tables import Message, Run
from crew.schedules.tables import Origin
from workflows.schedules import firing, following, registry, shelving

IN_FILE = "schedules: [{id: filed, at: 2027-01-05 09:00, message: From the file}]"


def add(agent, **given):
    return registry.create(agent, schedules.new_spec(given), Origin.OWNER)


def posted():
    return sorted(message.text for message in Message.filter(role="posted"))


def helper(world):
    world.begin("2027-01-05 07:00")
    (folder := world.home / "agents/helper").mkdir()
    (folder / "agent.yaml").write_text(IN_FILE)
    following.follow_files()
    return folder


def test_a_one_time_reminder_that_is_paused_past_its_time_comes_late_and_once(world):
    world.begin("2027-01-05 07:00", "at: in 1h")
    add("master", id="tea", message="Tea", at="9:00", missed="skip")
    paused = [firing.act(name, "pause") for name in ("job0", "tea")]
    assert schedules.next_in_words(paused[1]) == "paused, due 2027-01-05 09:00"
    world.jump("2027-01-06 07:00")
    assert posted() == []
    for action in ("resume", "pause", "resume"):
        firing.act("job0", action), firing.act("tea", action)
        world.jump(world.now)
    assert posted() == ["Tea (late: due 2027-01-05 09:00)", "ping (late: due 2027-01-05 08:00)"]


def test_shelved_schedules_come_back_as_they_were_and_only_with_their_own_folder(world):
    folder = helper(world)
    add("helper", message="Tea", at="8:00")
    add("helper", id="news", prompt="Read the news", every="5h")
    firing.act(add("helper", id="held", message="Later", at="8:30").ref, "pause")
    assert shelving.describe("helper")[1:] == [
        "2027-01-05 08:00: Tea",
        "news · Every 5h: Read the news",
        "held · 2027-01-05 08:30: Later",
    ]
    with transaction():
        shelving.shelve("helper")
        folder.rename(trashed := world.home / "trashed")
    folder.mkdir()  # Another agent takes the name.
    world.jump("2027-01-05 13:00")
    assert schedules.current() == [] and not Run.select().exists()

    trashed.rename(back := world.home / "agents/helper-2")
    shelving.bring_back("helper-2")
    world.jump(world.now)
    assert posted() == [
        "From the file (late: due 2027-01-05 09:00)",
        "Tea (late: due 2027-01-05 08:00)",
    ]
    assert world.next_time("news") == "2027-01-05 17:00" and not list(back.glob(".*"))
    assert schedules.next_in_words(schedules.find("held")) == "paused, due 2027-01-05 08:30"
    assert [each.id for each in schedules.current("helper-2")] == [1, 2, 3, 4]


def test_a_folder_that_is_moved_by_hand_loses_no_reminder(world):
    folder = helper(world)
    add("helper", message="Tea", at="8:00")
    folder.rename(elsewhere := world.home / "elsewhere")
    world.jump("2027-01-05 08:00")
    world.jump("2027-01-05 10:00")
    assert posted() == ["Tea"]
    elsewhere.rename(folder)
    world.jump(world.now)
    assert posted() == ["From the file (late: due 2027-01-05 09:00)", "Tea"]
