"""Whether a text speaks of a topic: it has each of the topic's words, in any of their forms."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from crew.text.folding import words_in

_ARTICLES = {"a", "an", "the", "of", "các", "những"}
# The plurals that a stemmer leaves apart from their singulars.
_PLURALS = {
    r"(lea|loa|hal|cal|shel|wol|scar|thie|hoo|dwar)ves$": r"\1f",
    r"(kni|wi|^li)ves$": r"\1fe",
    r"(..us|^bus|^gas|^lens)es$": r"\1",
    r"(^|wo)men$": r"\1man",
    r"^(f|t|g)ee(t|th|se)$": r"\1oo\2",
    r"children$": "child",
    r"^people$": "person",
    r"^mice$": "mouse",
}


class _Word(NamedTuple):
    folded: str
    accents: frozenset[str]  # A set, since Vietnamese has both hòa and hoà.


class Topic:
    """Blind to case and endings. Accents count only where both have some: cá is ca, but not cà."""

    def __init__(self, words: str) -> None:
        import snowballstemmer

        self._stem = snowballstemmer.stemmer("english").stemWord
        self._stems = cache(self._stems_of)
        spelled = _spelled(words)
        telling = [each for each in spelled if each not in _ARTICLES] or spelled
        self._words = set(_with_accents(telling))

    def is_in(self, text: str) -> bool:
        found = set(_with_accents(_spelled(text)))
        return bool(self._words) and all(
            any(self._is_same(wanted, each) for each in found) for wanted in self._words
        )

    def _is_same(self, wanted: _Word, found: _Word) -> bool:
        if wanted.folded[0] != found.folded[0]:  # No ending changes that, and stemming is slow.
            return False
        if wanted.accents and found.accents and wanted.accents != found.accents:
            return False
        return bool(self._stems(wanted.folded) & self._stems(found.folded))

    def _stems_of(self, word: str) -> set[str]:
        return {self._stem(each) for each in {word, *(re.sub(*r, word) for r in _PLURALS.items())}}


def _spelled(text: str) -> list[str]:
    plain = re.sub(r"['’]s\b|[\u00ad\u200b]", "", unicodedata.normalize("NFC", text).lower())
    return re.findall(r"(?:[^\W_]|[\u0300-\u036f])+", plain)


def _with_accents(spelled: list[str]) -> Iterator[_Word]:
    for word in set(spelled):
        if word.isascii():
            yield _Word(word, frozenset())
        else:
            accents = frozenset(re.findall("[\u0300-\u036f]", unicodedata.normalize("NFD", word)))
            yield from (_Word(folded, accents) for folded in words_in(word))
