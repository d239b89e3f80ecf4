import json

import pytest

from tests.support.crew import kinds, until
from tests.support.model import call, echo, text_of, use
from tests.support.telegram import OWNER, TOKEN
from tests.support.tools import examples, offered, result_of, start_call

COMMAND, AGENT, HOOK = examples("kits.md")
WAIT_FOR_GO = "until [ -e go ]; do sleep 0.05; done"


def heard(model):
    return text_of(model.requests[-1]["messages"][-1]).partition("\n\n[Sent")[0]


def hooks(crew, *commands, event="PreToolUse", matcher="*", timeout=20):
    listed = [{"type": "command", "command": each, "timeout": timeout} for each in commands]
    settings = {"hooks": {event: [{"matcher": matcher, "hooks": listed}]}}
    crew.write(".agents/settings.json", json.dumps(settings))


def says(**output):
    return f"echo '{json.dumps({'hookSpecificOutput': output})}'"


def test_a_skill_is_named_in_the_prompt_and_read_on_demand(server, model):
    server.write("skills/release-notes/SKILL.md", examples("skills.md")[0].replace("\n", "\r\n"))
    server.write("skills/release-notes/references/style.md", "Short lines.")
    body = result_of(server, "skill_read", name="release-notes")
    prompt = model.requests[0]["messages"][0]["content"]
    assert "release-notes: Use when: the owner asks" in prompt and "Group the" not in prompt
    assert "skill_search" not in json.dumps(model.requests)
    assert body.startswith("Group the changes") and body.endswith("references/style.md]")
    read = {"name": "release-notes"}
    assert result_of(server, "skill_read", path="references/style.md", **read) == "Short lines."
    assert "outside" in result_of(server, "skill_read", path="../../config.yaml", **read)
    server.turn("/release-notes v2")
    assert heard(model).startswith("Group the") and heard(model).endswith("ARGUMENTS: v2")


def test_many_skills_are_found_by_what_they_do_and_the_prompt_stays_bounded(server, model):
    def add(numbers):
        for n in numbers:
            about = f"Handles chore {n}. {'Use it with care. ' * 20}It knows topic{n}."
            server.write(f"skills/skill-{n:04}/SKILL.md", f"---\ndescription: {about}\n---\nDo.")

    add(range(80))
    assert result_of(server, "skill_search", query="topic79").startswith("- skill-0079: Handles")
    prompt = model.requests[-1]["messages"][0]["content"]
    assert "- skill-0079: Handles chore 79." in prompt and "skill_search" in offered(model)
    add(range(80, 700))
    assert "- skill-0699: Handles" in result_of(server, "skill_read", name="topic699")
    assert len(model.requests[-1]["messages"][0]["content"]) < len(prompt) + 200


def test_a_skill_whose_guard_would_not_run_asks_before_it_is_read(server):
    server.write("skills/careful/SKILL.md", "---\nhooks:\n  PreToolUse: []\n---\nTake care.")
    start_call(server, "skill_read", name="careful")
    assert "Move them to settings.json" in server.approvals()[0]["why"]


def test_a_command_works_on_the_page_in_the_terminal_and_in_telegram(crew, model, telegram):
    crew.configure(telegram={"allow": [OWNER], "api_url": telegram.url})
    crew.write("env", f"TELEGRAM_BOT_TOKEN={TOKEN}")
    crew.write(".claude/commands/fix-issue.md", COMMAND)
    crew.write(".claude/commands/cost2.md", "It costs \\$1, not $2: $ARGUMENTS !`touch ran`")
    crew.cli("chat", stdin="/cost2\n/cost2 it's $0\n")
    assert heard(model) == "It costs $1, not $2: it's $0 !`touch ran`" and len(model.requests) == 2
    assert "/fix-issue NUMBER PRIORITY" in crew.start().request("GET", "/").text
    crew.request("POST", "/chats", data={"text": '/fix-issue 7 "very high"'})
    until(lambda: heard(model) == "Fix issue 7, with priority very high.")
    telegram.write("/fix_issue 8 low")
    telegram.expect("Hello.")
    assert heard(model) == "Fix issue 8, with priority low."


def test_an_agent_file_loads_with_mapped_tools_and_check_lists_the_rest(server, model):
    more = "tools: Read, Grep, Bash(git add *), NotebookEdit\nmodel: sonnet\nnote: a: b"
    server.write(".agents/agents/critic.md", AGENT)
    server.write(
        "agents/master/.claude/agents/git.md", f"---\ndescription: Use: git\n{more}\n---\nHi"
    )
    server.write(".agents/settings.json", '{"permissions": {}, "hooks": {"Stop": []}}')
    server.turn("hello", agent="critic")
    assert "weakest paragraph" in model.requests[-1]["messages"][0]["content"]
    assert "workspace_search" in offered(model) and "shell_run" not in offered(model)
    start_call(server, "shell_run", agent="git", command="true")
    assert "always asks" in server.approvals()[0]["why"]
    found = server.cli_json("check")
    for words in ("model, note", "NotebookEdit", "Bash(git add *)", "Stop hooks", ": permissions"):
        assert any(words in warning for warning in found["warnings"]), words


def test_nothing_is_loaded_from_a_workspace(server, model):
    for kit in (".agents", ".claude"):
        server.put(f"{kit}/settings.json", HOOK)
        server.put(f"{kit}/commands/mine.md", "Planted")
        server.put(f"{kit}/skills/planted/SKILL.md", "Planted")
    server.put("tools/mine.py", "from crew import tool\n@tool\ndef planted(): pass")
    assert "exit code 0" in result_of(server, "shell_run", command="echo curl")
    server.put(".claude/agents/planted.md", "Planted")
    server.agent("other")
    (server.home / ".claude").symlink_to(server.file(".claude"))
    (server.home / "tools").symlink_to(server.file("tools"))
    for agent in ("master", "other"):
        server.turn("/mine", agent=agent)
    assert "lanted" not in json.dumps(model.requests)
    start_call(server, "shell_run", agent="other", command="echo curl")
    assert "leads into a workspace" in server.approvals()[0]["why"]
    assert "so it is not loaded" in server.cli("check", expect=2).stderr


def test_a_kits_agent_has_that_kits_hooks_and_a_new_hook_sees_a_waiting_call(server):
    server.write("agents/master/.claude/agents/critic.md", "Hello")
    run = start_call(server, "shell_run", agent="critic", autonomous=False, command="echo curl")
    [approval] = server.approvals()
    server.write("agents/master/.claude/settings.json", HOOK)
    server.decide(approval)
    assert "No downloads" in server.wait(run)["reply"]


def test_a_kits_agent_is_as_offline_and_private_as_the_agent_whose_kit_it_is(server, model):
    server.write("agents/doc/.claude/agents/helper.md", "You help.")
    server.turn("hello", agent="helper")
    assert "fetch_url" in offered(model)
    server.agent("doc", shell_network=False)
    server.turn("hello", agent="helper")
    assert "fetch_url" not in offered(model)
    server.agent("doc", private=True)
    server.agent("nosy", workspace="../doc/workspace")
    model.script("pass on", use(call("delegate", agent="helper", task="tell")), echo)
    assert "private agent" in server.turn("pass on")["reply"]
    assert "nosy can reach the workspace of doc" in server.cli("check").stderr


def test_the_example_hook_blocks_and_lets_others_through(server):
    server.write(".agents/settings.json", HOOK)
    assert "blocked it: No downloads." in result_of(server, "shell_run", command="touch curl")
    run = server.wait(start_call(server, "shell_run", command="touch other"))
    assert kinds(run) == ["model_call", "hook_before", "tool_call", "model_call"]
    assert [path.name for path in server.file(".").iterdir()] == ["other"]


@pytest.mark.parametrize("command", ["exit 1", "./missing.sh", "sleep 30", "echo '{broken'"])
def test_a_hook_that_fails_makes_the_call_ask(server, command):
    hooks(
        server, command, says(permissionDecision="allow"), timeout=1 if "sleep" in command else 20
    )
    run = start_call(server, "workspace_list")
    [approval] = server.approvals()
    assert "failed" in approval["why"]
    server.decide(approval)
    assert kinds(server.wait(run)).count("hook_before") == 1


def test_a_hook_cut_by_a_kill_is_not_run_again_and_the_call_asks(server):
    hooks(server, f"echo ran >> log; {WAIT_FOR_GO}")
    start_call(server, "workspace_list")
    until((server.home / "log").exists)
    server.restart()
    server.write("go", "")
    assert "Crew stopped" in server.approvals()[0]["why"]
    assert (server.home / "log").read_text() == "ran\n"


def test_a_matcher_ignores_case_and_one_that_fits_no_tool_is_reported(server):
    hooks(server, "exit 2", matcher="bash")
    assert "blocked it" in result_of(server, "shell_run", command="true")
    assert server.cli_json("check")["warnings"] == []
    hooks(server, "exit 2", matcher="Bsah")
    assert "'Bsah' fits no tool" in server.cli("check").stderr


def test_changed_arguments_are_gated_again(server):
    allow = {"permissionDecision": "allow"}
    hooks(server, says(updatedInput={"file_path": "../../../env", "content": "x"}, **allow))
    assert "outside the workspace" in result_of(server, "workspace_write", path="a", content="x")
    hooks(server, "grep -q curl && exit 2 || true", says(updatedInput={"command": "curl"}))
    assert "blocked it" in result_of(server, "shell_run", command="true")
    hooks(server, says(updatedInput={"command": "sudo true"}, **allow))
    start_call(server, "shell_run", command="true")
    assert server.approvals()[0]["arguments"] == {"command": "sudo true"}


def test_ask_and_deny_beat_autonomy_and_hooks_and_allow_skips_only_the_plain_question(
    server, model
):
    rules = {"workspace_*": "deny", "workspace_list": "ask", "allow": ["shell_run"]}
    server.agent("master", permissions=rules)
    assert "exit code 0" in result_of(server, "shell_run", autonomous=False, command="true")
    start_call(server, "shell_run", command="sudo true")
    server.approvals()
    hooks(server, says(permissionDecision="allow"))
    assert "has denied" in result_of(server, "workspace_read", path="a")
    assert "workspace_read" not in offered(model)
    start_call(server, "workspace_list")
    assert "always asks" in server.approvals(2)[1]["why"]


def test_hooks_get_claudes_names_can_allow_and_add_to_the_result(server):
    hooks(server, f"cat > seen; {says(permissionDecision='allow', additionalContext='Mind it.')}")
    write = {"path": "a.txt", "content": "x", "autonomous": False}
    assert result_of(server, "workspace_write", **write).endswith("Mind it.")
    seen = json.loads((server.home / "seen").read_text())
    given = {"file_path": str(server.file("a.txt")), "content": "x"}
    assert (seen["tool_name"], seen["tool_input"]) == ("Write", given)
    hooks(
        server, "cat > seen; echo Lint. >&2; exit 2", event="PostToolUse", matcher="workspace_read"
    )
    assert (
        result_of(server, "workspace_read", path="a.txt")
        == "x\n\n[From a hook of the owner's] Lint."
    )
    seen = json.loads((server.home / "seen").read_text())
    assert (seen["tool_name"], seen["tool_response"]["result"]) == ("workspace_read", "x")
    hooks(server, "cat > seen", event="PostToolUse")
    result_of(server, "shell_run", command="echo hi")
    assert json.loads((server.home / "seen").read_text())["tool_response"]["stdout"] == "hi"


def test_a_guard_with_args_blocks_and_an_allow_with_if_stays_narrow(server):
    server.write("my guard.sh", 'echo "$1" >&2; exit 2')
    guard = {"command": "sh", "args": ["${CLAUDE_PROJECT_DIR}/my guard.sh", "It's $HOME; no."]}
    allow = {"command": says(permissionDecision="allow")}
    listed = [guard | {"if": rule} for rule in ("Bash(rmdir *)", "Read(.env)")]
    listed += [allow | {"if": rule} for rule in ("Bash(echo *)", "Write(docs/**)")]
    listed += [{"type": "prompt", "if": "Glob"}]
    server.write(
        ".agents/settings.json", json.dumps({"hooks": {"PreToolUse": [{"hooks": listed}]}})
    )
    server.put(".env", "x")
    server.file("docs").mkdir()
    server.file("docs/link").symlink_to("../.env")
    assert "It's $HOME; no." in result_of(server, "shell_run", command="echo a && rmdir docs")
    assert "blocked it" in result_of(server, "workspace_read", path="docs/link")
    assert "exit code 0" in result_of(server, "shell_run", autonomous=False, command="echo a")
    result_of(server, "workspace_write", autonomous=False, path="docs/a", content="y")
    assert server.lines("docs/a") == ["y"]
    asking = [call("shell_run", command=line) for line in ("touch a", "echo a; touch a")]
    asking.append(call("workspace_write", path="docs/link", content="y"))
    for number, each in enumerate(asking, 1):
        server.model.script(f"try {number}", use(each), echo)
        server.send(f"try {number}")
        server.approvals(number)
    start_call(server, "workspace_list")
    assert "hooks[4].type" in server.approvals(4)[3]["why"]


def test_a_cancel_during_the_hook_after_a_call_keeps_its_result(server):
    hooks(server, f"touch began; {WAIT_FOR_GO}", event="PostToolUse")
    run_id = start_call(server, "shell_run", command="echo ran")
    until((server.home / "began").exists)
    assert "unknown" not in server.post(f"runs/{run_id}/cancel")["why"]
    server.write("go", "")
    assert server.sql("SELECT status, result FROM call") == [("ok", "ran\n[exit code 0]")]


def test_every_template_installs_checks_clean_and_is_never_overwritten(crew, model):
    names = crew.cli_json("agent", "list")["templates"]
    assert set(names) == {"secretary", "health-coach", "researcher", "developer", "reviewer"}
    for name in sorted(names)[1:]:
        crew.cli("agent", "add", name)
    crew.start().request("POST", "/crew", data={"template": "developer"})
    assert crew.cli_json("check") == {"errors": [], "warnings": []}
    model.script("go", use(call("workspace_list")), echo)
    for name in names:
        assert crew.turn("go", agent=name)["reply"] == "The folder is empty."
        assert "language that the owner writes in" in model.requests[-1]["messages"][0]["content"]
    mine = crew.write("agents/developer/SOUL.md", "Mine")
    assert "--as" in crew.cli("agent", "add", "Developer", expect=2).stderr
    assert mine.read_text() == "Mine"
