import resource
import threading

import pytest

from crew.base.errors import ChangedMeanwhile, CrewError
from crew.memory import notes, store
from tests.support.crew import until
from tests.support.memory import MEMORY, note_file, prompt, used, waiting
from tests.support.model import Hold, call, echo, say, use


def test_each_layer_is_in_the_prompt_and_a_hand_edit_counts_from_the_next_turn(server, model):
    files = [MEMORY, "users/owner/USER.md", "users/owner/facts/pet.md", note_file(), note_file(1)]
    for number, name in enumerate([*files, note_file(2), note_file(agent="other")]):
        server.write(name, f"text-{number}".encode("utf-16" if number else "latin-1"))
    model.script("go", use(call("memory_save", text="Saved\nin mid-turn")), echo)
    run = server.turn("go")
    assert [f"text-{n}" in prompt(model) for n in range(7)] == [True] * 5 + [False] * 2
    assert model.requests[0]["messages"][0] == model.requests[1]["messages"][0]
    server.write(MEMORY, b"caf\xe9 by hand")
    server.turn("next", after=run["id"])
    assert "by hand" in prompt(model) and "Saved\n  in mid-turn" in prompt(model)
    assert "text-3" in prompt(model) and "<!--" not in prompt(model)


def test_a_layer_is_cut_at_its_budget_and_the_page_says_so(server, model):
    server.write(MEMORY, "start " + "x" * 9000 + " ending")
    server.write(note_file(), "oldest " + "y" * 5000 + " newest")
    server.turn("hello")
    assert [word in prompt(model) for word in ("start", "ending", "oldest", "newest")] == [
        1,
        0,
        0,
        1,
    ]
    assert server.request("GET", "/memory").text.count("left out of the prompt") == 2


def test_a_fact_applies_at_once_with_the_owner_and_is_proposed_by_a_child(server, model):
    server.agent("helper")
    assert "Saved" in used(server, "fact_save", name="../Food Allergy", text="Peanuts")
    fact = server.home / "users/owner/facts/food-allergy.md"
    assert fact.read_text() == "Peanuts\n"
    model.script("go", use(call("delegate", agent="helper", task="learn")), echo)
    model.script("learn", use(call("fact_save", name="food allergy", text="None")), echo)
    assert "Proposed as p1" in server.turn("go")["reply"]
    assert "food-allergy: Peanuts" in model.asked("learn")[0]["messages"][0]["content"]
    assert fact.read_text() == "Peanuts\n"
    server.post("memory/proposals/p1", decision="accept")
    assert fact.read_text() == "None\n"
    assert "Removed" in used(server, "fact_save", name="food-allergy", text="")
    assert (
        len(
            server.cli_json("memory", "versions", "--path", "users/owner/facts/food-allergy.md")[
                "versions"
            ]
        )
        == 2
    )


def test_a_fact_from_a_scheduled_job_is_a_proposal(server, model):
    model.script("learn", use(call("fact_save", name="city", text="Hue")), say("NO_REPLY"))
    server.cli("schedule", "add", "--prompt", "learn", "--at", "in 1s")
    [proposal] = until(lambda: server.get("memory/proposals")["proposals"])
    assert proposal["changes"] == [
        {"path": "users/owner/facts/city.md", "before": "", "after": "Hue\n"}
    ]
    assert not (server.home / "users/owner/facts").exists() and waiting(server) == [proposal]


def test_a_kill_between_the_append_and_its_commit_appends_once(crew, model):
    crew.tools("""
        from crew.memory import notes
        from crew.base.home import home
        real = notes.append

        def dying(*args):
            day = real(*args)
            if not (home.root / "died").exists():
                (home.root / "died").touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return day

        notes.append = dying
    """)
    model.script("go", use(call("memory_save", text="just once")), echo)
    run = crew.start().send("go")
    crew.process.wait(30)
    assert "Saved" in crew.start().wait(run)["reply"]
    assert (crew.home / note_file()).read_text().count("just once") == 1


def test_an_edit_in_mid_turn_and_two_turns_that_append_all_survive(server, model):
    path = server.write(note_file(), "- first")
    holds = [
        Hold(use(*(call("memory_save", text=f"{who} {n}.") for n in range(8)))) for who in "ab"
    ]
    model.script("alpha", holds[0], echo)
    model.script("beta", holds[1], echo)
    started = [server.send("alpha"), server.send("beta")]
    until(lambda: all(hold.arrivals for hold in holds))
    server.write("draft", "- first, edited").replace(path)
    for hold in holds:
        hold.release()
    for run in started:
        server.wait(run)
    lines = path.read_text().splitlines()
    assert lines[0] == "- first, edited" and len(set(lines)) == len(lines) == 17


def test_of_two_changes_from_one_base_only_one_is_made(home):
    path, refused = store.memory_file("master"), []

    def write(change):
        try:
            store.apply([change])
        except ChangedMeanwhile:
            refused.append(change)

    changes = [store.change_to(path, str(number)) for number in range(8)]
    threads = [threading.Thread(target=write, args=[change]) for change in changes]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, threads))
    [made] = set(changes) - set(refused)
    assert path.read_text() == made.after


def test_a_disk_that_fills_leaves_the_old_files_whole(home):
    memory = store.memory_file("master")
    store.apply([store.change_to(memory, "old")])
    noted = notes.file_of("master", notes.append("master", "old note", "aaaaaaaa"))
    before, limits = noted.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        with pytest.raises(CrewError, match="the old file is whole"):
            store.apply([store.change_to(memory, "new " * 100)])
        with pytest.raises(CrewError, match="the old file is whole"):
            notes.append("master", "long " * 100, "bbbbbbbb")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (memory.read_text(), noted.read_bytes()) == ("old\n", before)
    assert not list(home.rglob("*.tmp"))


def test_on_a_small_window_short_layers_stay_whole(crew):
    crew.configure(context_window=8000)
    crew.write(MEMORY, "A whole line.\n" * 700)
    crew.write("users/owner/USER.md", "Never book flights before 9am.")
    shown = crew.cli("memory", "show").stdout
    assert "before 9am." in shown and "A whole line.\n[Cut" in shown and len(shown) < 5000
