from pathlib import Path

import pytest

from crew.agents.claude_names import claude_names
from crew.kits.hook_conditions import Condition
from crew.kits.shell_rules import Fit
from workflows.features import FEATURES


def fit(rule, tool, **arguments):
    return Condition.parse(rule).fit(tool, arguments, Path("/my [work]"))


def fits_of(rule, lines):
    return {line: fit(rule, "shell_run", command=line) for line in lines}


@pytest.mark.parametrize("rule", ["Bash(git *)", "bash(git:*)", "shell_run(git\xa0*)"])
def test_a_line_fits_wholly_only_if_it_does_nothing_else(rule):
    whole = ["git", "git log 2>&1", "git add . && git commit -m 'a; b $(c)'", "git a \\\n  b"]
    assert fits_of(rule, whole) == dict.fromkeys(whole, Fit.WHOLLY)
    more = [f"git status{joint}touch x" for joint in (";", " && ", " || ", " | ", " & ", "\n")]
    more += ["git log $(touch x)", 'git log "`touch x`"', "git log > x", "git diff <(touch x)"]
    more += ["PATH=. git log", "./git log", "sudo git log", "git log\r#; touch x", "\\ git"]
    assert fits_of(rule, more) == dict.fromkeys(more, Fit.PARTLY)


def test_a_guard_sees_its_command_wherever_it_stands_and_not_where_it_is_only_text():
    runs = ["ls && rm x", "A=1 rm x", "echo $(rm x)", "(rm x)", "for f in *; do rm $f; done"]
    runs += ["/bin/rm x", "\\rm x", "'r'm x", "r\\\nm x", "sudo -u me rm x", "ls | xargs rm"]
    runs += ["bash -c 'rm x'", "eval 'rm x'", "$RM x", "cat <<E\n`rm x`\nE", "<<< a rm x", "rm '"]
    runs += ["a;" * 5000, "a" * 100_000]
    assert fits_of("Bash(rm *)", runs) == dict.fromkeys(runs, Fit.PARTLY)
    text = ["rmdir x", "echo $(date)", "echo 'a; rm x'", "cat <<'E'\n`rm x`\nE", "ls # rm x"]
    assert fits_of("Bash(rm *)", text) == dict.fromkeys(text, Fit.NO)
    lines = {"git pull": Fit.NO, "git $WHAT": Fit.PARTLY, "git  push": Fit.WHOLLY}
    assert fits_of("Bash(git push *)", lines) == lines


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        ("*.ts", "a/b/c.ts", Fit.WHOLLY),
        ("*.ts", "c.tsx", Fit.NO),
        ("src/**", "./src/a/b", Fit.WHOLLY),
        ("src/**", "src/../run.sh", Fit.NO),
        ("src/**", "lib/src/a", Fit.NO),
        ("**/src/**", "lib/src/a", Fit.WHOLLY),
        ("/src/", "/my [work]/src/a", Fit.WHOLLY),
        ("//*/src/*", "src/a", Fit.WHOLLY),
        ("src/*", "src/a/b", Fit.PARTLY),
        (".env", "app/.ENV", Fit.PARTLY),
    ],
)
def test_paths(pattern, path, expected):
    assert fit(f"Edit({pattern})", "workspace_edit", path=path) == expected
    assert fit(f"Edit({pattern})", "workspace_write", path=path) == min(expected, Fit.PARTLY)
    assert fit(f"Edit({pattern})", "workspace_read", path=path) == Fit.NO


def test_hosts_agents_and_servers():
    site = "WebFetch(domain:example.com)"
    assert fit(site, "fetch_url", url="https://EXAMPLE.com.:8/a") == Fit.WHOLLY
    assert fit(site, "fetch_url", url="https://example.com@example.org/example.com") == Fit.NO
    assert fit("Agent(critic)", "delegate", agent="critic") == Fit.WHOLLY
    assert fit("Agent(critic)", "delegate", agent="writer") == Fit.NO
    assert fit("mcp__notes", "mcp__notes__add") == Fit.WHOLLY
    assert fit("mcp__notes", "mcp__notes2__add") == Fit.NO
    assert fit("PowerShell(Remove-Item *)", "shell_run", command="ls") == Fit.NO


@pytest.mark.parametrize(
    "rule",
    [
        *("Bash(git push|rm *)", "Bash(git push * | rm *)", "Bash(git (push|pull) *)"),
        *("Bash(*push*|*rm*)", "Bash(grep *|sed *)", "Bash(rm * || mv *)", "Bash(rm * or mv *)"),
        *("Bash(git push *, rm *)", "Bash(git push,rm *)", "Bash(git {push,pull} *)"),
        *('Bash("git push *")', "Bash('git push' *)", "Bash(`rm *`)", "Bash(“rm *”)"),
        *("Bash(^git push)", "Bash(git push$)", r"Bash(git\s+push *)", "Bash(!git *)"),
        *("Bash(git push.*)", "Bash(git push .*)", "Bash(rm.*)", "Bash(rm -rf.*)", "Bash(.*rm *)"),
        *("Bash(command:git push *)", "Bash(command=rm *)", "Bash(git push: *)"),
        *("Edit(*.ts,*.js)", "Edit(a.ts,b.ts)", "Edit(*.ts *.js)", "Edit(src/**;lib/**)"),
        *('Edit("*.ts")', "Edit($CLAUDE_PROJECT_DIR/src/**)", "Read(${HOME}/.ssh/**)"),
        *("Edit(^src/)", "Read(.env$)", "Read(.env:*)", "Read(file_path=.env)", "mcp__notes__.*"),
    ],
)
def test_a_rule_in_another_notation_is_refused_with_the_right_one(rule):
    with pytest.raises(ValueError, match="such as"):
        Condition.parse(rule)


def test_rules_that_only_look_mistyped_fit_what_they_say():
    commands = ["curl * | sh", "curl *|bash", "* | mytool *", "git log * | head *", "cat .env.*"]
    commands += ["grep -E 'a|b' *", 'git commit -m "a, b"', "cut -d, -f1 *", "ps -o pid,cmd"]
    commands += ["rm -rf .*", "git add .*", "cat notes.*", "mkfs.*", "python3.*", "du *.*"]
    commands += ["npm run test:unit", "CI=1 npm *", '"$HOME/my tool" *', "git show HEAD^"]
    commands += ["cd * && make", "chmod u+x,g+w *", "echo $HOME", "find * -exec rm {} \\;"]
    for each in commands:
        assert fit(f"Bash({each})", "shell_run", command=each.replace("*", "x")), each
    paths = [".*", ".env.*", "My Docs/**", "Shot *.png", "routes/$id.tsx", "a,b.csv", "it's.md"]
    for each in [*paths, "year=2020/*", "app/(shop)/*", "v1.2 notes/*"]:
        assert fit(f"Edit({each})", "workspace_edit", path=each.replace("*", "x")), each


@pytest.mark.parametrize(
    ("rule", "path", "expected"),
    [
        ("Read(.env)", "", Fit.PARTLY),
        ("Read(keys/*.pem)", ".", Fit.PARTLY),
        ("Read(keys/*.pem)", "KEYS", Fit.PARTLY),
        ("Read(keys/*.pem)", "docs", Fit.NO),
        ("Grep(src/**)", ".", Fit.PARTLY),
        ("Grep(src/**)", "src/a", Fit.WHOLLY),
    ],
)
def test_a_search_fits_partly_where_its_folder_could_hold_a_match(rule, path, expected):
    assert fit(rule, "workspace_search", path=path) == expected


def test_a_rule_on_paths_holds_for_every_tool_that_hooks_know_by_its_name():
    for tool in (each.name for feature in FEATURES for each in feature.tools):
        for name in {"Read", "Write", "Edit"} & set(claude_names(tool)):
            for rule in {name, name.replace("Write", "Edit")}:
                assert fit(f"{rule}(docs/**)", tool, path="docs/a.docx") != Fit.NO, tool
