import os

import pytest

from crew import agents
from crew.base.errors import ToolError
from crew.tools.builtin import files
from crew.tools.builtin.files import (
    workspace_edit,
    workspace_list,
    workspace_read,
    workspace_search,
    workspace_write,
)
from crew.tools.context import ToolContext


def context_with(home, workspace=""):
    (home / "agents/master").mkdir(parents=True, exist_ok=True)
    (home / "agents/master/agent.yaml").write_text(f"workspace: '{workspace}'")
    return ToolContext(agents.agent("master"), run=None, key="key")


@pytest.fixture
def context(home):
    return context_with(home)


@pytest.mark.parametrize(
    "path",
    ["..", "a/../../x", "/etc/passwd", "~/x", "link/x", "loop/../link/x", "dangling", "a\0b"],
)
def test_paths_that_lead_outside_are_refused(context, tmp_path, path):
    (context.workspace / "link").symlink_to(tmp_path)
    (context.workspace / "loop").symlink_to("loop")
    (context.workspace / "dangling").symlink_to(tmp_path / "new")
    with pytest.raises(ToolError, match=r"outside the workspace|not a valid path"):
        workspace_write(context, path, "x")


@pytest.mark.parametrize("workspace", ["{parent}", "{home}", ".", "{home}/tools"])
def test_the_home_is_refused_even_inside_the_workspace(home, workspace):
    (home / "env").write_text("MY_KEY=needle")
    context = context_with(home, workspace.format(parent=home.parent, home=home))
    for path in ("env", "tools/evil.py", "agents/master/agent.yaml", "agents/other/workspace/x"):
        with pytest.raises(ToolError, match=r"Crew's home|outside the workspace"):
            workspace_write(context, str(home / path), "x")


def test_search_skips_the_home_and_links_that_lead_out(home, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside") / "secret"
    for path in (outside, home / "notes", home.parent / "mine.txt"):
        path.write_text("a\nthe Needle (here)")
    (home.parent / "link").symlink_to(outside)
    context = context_with(home, home.parent)
    for pattern in ("needle", "ne+dle", "needle (here", "needle (here)"):
        assert workspace_search(context, pattern) == "mine.txt:2: the Needle (here)"


def test_a_pattern_that_would_never_finish_is_stopped(context, monkeypatch):
    monkeypatch.setattr(files, "SEARCH_SECONDS", 0.2)
    workspace_write(context, "a", "a" * 5000 + "!")
    assert workspace_search(context, "(a|aa)+$").startswith("Stopped after")


def test_edit_needs_one_match_and_keeps_line_endings_and_mode(context):
    path = context.workspace / "run.bat"
    path.write_bytes(b"\xef\xbb\xbfone\r\ntwo\r\ntwo\r\n")
    path.chmod(0o750)
    with pytest.raises(ToolError, match="occurs 2 times"):
        workspace_edit(context, "run.bat", "two", "2")
    with pytest.raises(ToolError, match="does not occur"):
        workspace_edit(context, "run.bat", "three", "3")
    workspace_edit(context, "run.bat", "one\ntwo", "1\n2")
    assert path.read_bytes() == b"\xef\xbb\xbf1\r\n2\r\ntwo\r\n"
    assert path.stat().st_mode & 0o777 == 0o750


def test_a_secret_is_neither_cut_in_half_nor_overwritten_by_its_mask(context, home):
    (home / "env").write_text("MY_KEY=sk-0123456789-0123456789")
    workspace_write(context, "a", "needle" + "x" * 280 + "sk-0123456789-0123456789")
    assert workspace_search(context, "needle").endswith("x[secret]")
    with pytest.raises(ToolError, match="holds a secret"):
        workspace_write(context, "a", "tidied [secret]")


def test_reading_what_is_not_text_says_so(context):
    (context.workspace / "image").write_bytes(b"\x89PNG\0\0")
    os.mkfifo(context.workspace / "pipe")
    (context.workspace / "folder").mkdir()
    for name, told in (("image", "binary"), ("pipe", "not a regular"), ("none", "does not exist")):
        with pytest.raises(ToolError, match=told):
            workspace_read(context, name)
    assert workspace_list(context) == "folder/\nimage (6)\npipe (0)"
