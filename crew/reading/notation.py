"""Raised and lowered text in plain characters, so that 10⁶ does not become 106."""

RAISED, LOWERED = "^", "_"


def shifted(mark: str, text: str) -> str:
    """10^6, x^(n+1) and H_2O. A sign such as ® means the same on the line."""
    if not any(each.isalnum() or each in "+-\N{MINUS SIGN}" for each in text):
        return text
    bare = text.strip()
    before, _, after = text.partition(bare)
    return before + mark + (bare if bare.isdecimal() else f"({bare})") + after
