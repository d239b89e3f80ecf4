"""Finding things that have a name and a description, by a few words."""

import math
from collections.abc import Mapping

from crew.text.folding import words_in


def best_matches(query: str, described: Mapping[str, str]) -> list[str]:
    """Names, best first. A rare word counts for more, and so does a word of the name."""
    if named := [name for name in described if name in query.replace(",", " ").split()]:
        return named
    stems = [_stem(word) for word in words_in(query[:500])]
    words = [
        [set(map(_stem, words_in(text))) for text in (_spaced(name), description)]
        for name, description in described.items()
    ]
    holders = {s: sum(s in a or s in b for a, b in words) for s in stems}
    rarity = {s: math.log(1 + len(described) / (1 + holders[s])) for s in stems}
    scores = [sum(rarity[s] * (2 * (s in a) + (s in b)) for s in stems) for a, b in words]
    best = sorted(zip(scores, described, strict=True), key=lambda pair: -pair[0])
    return [name for score, name in best if score > best[0][0] / 3]


def _spaced(name: str) -> str:
    return "".join(f" {letter}" if letter.isupper() else letter for letter in name)


def _stem(word: str) -> str:
    return word.removesuffix("s")[:6] if word.isalpha() and len(word) > 3 else word
