import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crew.text.diffs import diff

TEXTS = st.lists(st.sampled_from(["a\n", "b\n", "c\n", "\n", "ab\n"]), max_size=40).map("".join)


def numbered(count, word="line"):
    return "".join(f"{word} {n}\n" for n in range(count))


def changed(lines):
    return [line for line in lines if line[0] in "+-"]


@given(TEXTS, TEXTS)
def test_applying_a_diff_gives_the_new_text(before, after):
    old, new, at = before.splitlines(), [], 0
    for line in diff(before, after):
        if place := re.match(r"@@ -(\d+)", line):
            start = max(int(place[1]) - 1, 0)
            new, at = new + old[at:start], start
            continue
        if line[0] != "+":
            assert old[at] == line[1:]
            at += 1
        if line[0] != "-":
            new.append(line[1:])
    assert new + old[at:] == after.splitlines()


@given(st.text("a\r\n", max_size=6), st.text("a\r\n", max_size=6))
def test_only_equal_texts_have_no_diff(before, after):
    assert any(line[0] in "+-\\" for line in diff(before, after)) == (before != after)


def test_changes_far_apart_in_a_large_file_are_all_that_is_shown():
    before = numbered(100_000)
    after = before.replace("line 7\n", "seven\n").replace("line 99000\n", "")
    lines = diff(before, after)
    assert changed(lines) == ["-line 7", "+seven", "-line 99000"]
    assert [line for line in lines if line[0] == "@"] == [
        "@@ -5,7 +5,7 @@",
        "@@ -98998,7 +98998,6 @@",
    ]


def test_a_change_among_repeated_lines_is_found():
    half = "x\n" * 1_000_000
    assert changed(diff(half + half, half + "y\n" + half)) == ["+y"]


def test_new_line_endings_are_said_once_and_hide_no_other_change():
    before = numbered(5000)
    lines = diff(before.replace("\n", "\r\n"), before.replace("line 4000\n", "new\n")[:-1])
    assert changed(lines) == ["-line 4000", "+new"]
    assert lines[:2] == (
        "\\ Line endings change from CRLF to LF.",
        "\\ The newline at the end is removed.",
    )
    assert changed(diff("a\r\nb\n", "a\nb\n")) == ["-a␍", "+a"]


def test_a_long_line_shows_each_part_that_changed():
    before = numbered(100_000).replace("\n", ";")
    after = before.replace("line 5000;", "FIRST;").replace("line 95000;", "SECOND;")
    old, new = changed(diff(before, "a new line\n" + after))[::2]
    assert "line 5000;" in old and "line 95000;" in old
    assert "FIRST" in new and "SECOND" in new and len(new) < 300


@pytest.mark.parametrize("budget", [500, 4000])
def test_a_cut_diff_shows_both_sides_and_counts_the_rest(budget):
    lines = diff(numbered(30_000), numbered(20_000, "row"), budget)
    removed, added = (sum(line[0] == sign for line in lines) for sign in "-+")
    assert removed and added and len("\n".join(lines)) <= budget
    rest = f"{30_000 - removed:,} removed, {20_000 - added:,} added."
    assert lines[-1] == f"\\ Cut. Lines not shown: {rest}"


def test_what_cannot_be_aligned_is_cut_and_says_so():
    rows = numbered(40_000).splitlines(keepends=True)
    shuffled = "".join(random.Random(1).sample(rows, len(rows)))
    for before, after in (("".join(rows), shuffled), ("a" * 2_000_000, "b" * 2_000_000)):
        lines = diff(before, after, 2000)
        assert len("\n".join(lines)) <= 2000 and lines[-1].startswith("\\ Cut.")


def test_a_changed_secret_is_a_change_but_is_not_shown(monkeypatch):
    monkeypatch.setattr(
        "crew.base.secrets.known_secrets", lambda: frozenset({"old-key", "new-key"})
    )
    assert diff("old-key", "new-key") == ("\\ Only a secret changes, and secrets are not shown.",)
