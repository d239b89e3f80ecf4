import pytest

from crew.canvas.merge import merge


@pytest.mark.parametrize(
    ("mine", "theirs", "merged"),
    [
        ("A b c", "a B c", "A B c"),
        ("a b c d", "z a b c", "z a b c d"),
        ("a c", "a b C", "a C"),
        ("a B c", "a b x c", "a B x c"),
        ("A b C", "A b c", "A b C"),
        ("a B c", "a x c", None),
        ("a c", "a B c", None),
        ("a b c x", "a b c y", None),
        ("x", "a b y c", None),
        ("a B x c", "a b x c", None),
    ],
)
def test_only_edits_to_the_same_lines_clash(mine, theirs, merged):
    base, mine, theirs = (text.replace(" ", "\n") for text in ("a b c", mine, theirs))
    expected = merged and merged.replace(" ", "\n")
    assert merge(base, mine, theirs) == merge(base, theirs, mine) == expected
