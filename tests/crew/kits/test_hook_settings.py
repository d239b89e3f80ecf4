import json

import pytest

from crew import agents
from crew.kits.hook_messages import read_answer
from crew.kits.hook_settings import declared, matching
from workflows.server.kit_review import review

GUARD = {"type": "command", "command": "exit 2"}
GROUP = {"matcher": "Bash", "hooks": [GUARD]}


def with_group(**changes):
    return {"hooks": {"PreToolUse": [GROUP | changes]}}


def with_hook(**changes):
    return with_group(hooks=[GUARD | changes])


def problems_for(tool, agent="master"):
    return [hook.problem for hook in matching(agents.agent(agent), "PreToolUse", tool)]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (with_hook(type="prompt"), "hooks[0].type: Crew runs no hooks of the type 'prompt'"),
        (with_hook(arg=["x"]), "Did you mean 'args'?"),
        (with_hook(args="a b"), ".args: Input should be a valid list"),
        (with_hook(command=" "), ".command: give the command"),
        (with_hook(shell="powershell"), ".shell: Input should be 'bash'"),
        (with_hook(timeout="soon"), ".timeout:"),
        (with_hook(**{"if": "git push"}), ".if: write one rule"),
        (with_hook(**{"if": ["Bash(rm *)"]}), ".if: write one rule"),
        (with_hook(**{"if": "Bash(rm *)|Bash(mv *)"}), ".if: write one rule"),
        (with_hook(**{"if": "Bsah(rm *)"}), "spelling of Bsah"),
        (with_hook(**{"if": "rm"}), ".if: rm is no tool"),
        (with_hook(**{"if": "Edit(*.{js,ts})"}), ".if: write one path"),
        (with_group(**{"if": "Bash(rm *)"}), "PreToolUse[0].if: it is not read here"),
        (with_group(matcher="Bash(rm *)"), ".matcher: it sees only a tool's name"),
        (with_group(matcher="Bash("), ".matcher: it is no regular expression"),
        (with_group(matcher=["Bash"]), ".matcher: write it as text"),
        (with_group(hooks=GUARD), ".hooks: it must be a list"),
        ({"hooks": {"preToolUse": [GROUP]}}, "preToolUse: Crew knows no such event"),
        ({"hooks": {"PreToolUse": GROUP}}, "inside [ ]"),
        ({"PreToolUse": [GROUP]}, "PreToolUse: hooks are read only from"),
        ({"Hooks": with_group()["hooks"]}, "Hooks: hooks are read only from"),
        ('{"hooks": {"PreToolUse": [], "PreToolUse": []}}', "'PreToolUse' is there twice"),
        ('{\n// Mine\n"hooks": {}}', "settings.json:2: this is not JSON"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_what_is_not_understood_asks_and_says_how_to_mend_it(write, settings, words):
    write(".claude/settings.json", settings if isinstance(settings, str) else json.dumps(settings))
    [problem] = problems_for("shell_run")
    assert words in problem
    assert review([agents.agent("master")])[0] == [problem]


def test_a_fault_holds_up_only_the_calls_that_its_hook_is_for(write):
    write(".claude/settings.json", json.dumps(with_hook(type="http")))
    assert problems_for("workspace_read") == []


@pytest.mark.parametrize("name", [".agents", ".claude/settings.json"])
def test_a_link_that_leads_nowhere_asks(home, name):
    (home / ".claude").mkdir()
    (home / name).symlink_to(home / "unmounted")
    assert "leads nowhere" in problems_for("shell_run")[0]


def test_notes_are_passed_over_and_a_hook_that_is_off_or_async_allows_nothing(write):
    write(".claude/settings.json", json.dumps(with_hook(description="A", **{"async": True})))
    write(".agents/settings.json", json.dumps(with_group(id="b") | {"disableAllHooks": True}))
    hooks = declared(agents.agent("master")).hooks
    assert [(hook.problem, hook.may_allow) for hook in hooks] == [(None, False)] * 2


def test_an_agents_file_has_hooks_of_its_own(write):
    hooks = "hooks:\n  PreToolUse:\n    - matcher: Bash\n      hooks:\n        - command: exit 2"
    write(".claude/agents/reader.md", f"---\n{hooks}\n          timeout: 5\n---\nYou read.")
    assert (problems_for("shell_run", "reader"), problems_for("shell_run")) == ([None], [])


@pytest.mark.parametrize(
    "printed",
    [
        '{"permissionDecision": "deny"}',
        '{"hookSpecificOutput": {"decision": "deny"}}',
        'Checking.\n{"decision": "block"}',
    ],
)
def test_a_refusal_in_the_wrong_place_is_a_failure_and_not_a_pass(printed):
    with pytest.raises(ValueError, match=r"JSON|does not read"):
        read_answer({}, 0, printed, "")


def test_the_stronger_of_two_decisions_stands_and_an_echo_decides_nothing():
    both = '{"decision": "block", "hookSpecificOutput": {"permissionDecision": "allow"}}'
    assert read_answer({}, 0, both, "").decision == "deny"
    assert read_answer({"cwd": "/"}, 0, '{"cwd": "/"}', "").decision == "passed"
