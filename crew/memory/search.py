"""Finding and ranking entries. Any text is a query, and none of it is syntax."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby, pairwise

from crew.config.settings import config
from crew.memory import index
from crew.memory.index import Indexed
from crew.text.folding import is_unspaced, words_in

MOST_WORDS, MOST_PAIRS = 16, 64
# Ranking every match of a common word is too slow, so each term brings only its newest.
MATCHES_PER_TERM = 500
RANKED_TOGETHER = 100
USUAL_WORDS = 30


@dataclass(frozen=True)
class Hit:
    agent: str | None
    kind: str
    source: str
    date: str
    text: str
    message: str | None  # Its id, if it is from a conversation.


def search(query: str, agent_ids: list[str], limit: int, but_run: int | None = None) -> list[Hit]:
    """The best matches in these agents' memory and the shared one."""
    words, owners = words_in(query[:2000]), [*agent_ids, index.SHARED]
    if not (terms := _terms(words)):
        return []
    index.refresh(owners)
    shelves = [shelf for owner in owners for shelf in index.shelves_of(owner)]

    def matches(*phrases: str) -> set[int]:
        expression = " ".join(f'"{phrase}"' for phrase in phrases)
        found = (index.newest_matches(expression, shelf, MATCHES_PER_TERM) for shelf in shelves)
        return set().union(*found)

    having = {term: matches(term) for term in terms}
    weights = {
        term: math.log(2 + 10 * MATCHES_PER_TERM / (1 + len(having[term]))) for term in terms
    }
    # An old entry may be among no single term's newest, so the terms are also tried together.
    present = [term for term in terms if having[term]]
    common = [term for term in terms if len(having[term]) >= MATCHES_PER_TERM]
    for group in dict.fromkeys((tuple(present), tuple(common))):
        together = matches(*group) if len(group) > 1 else set()
        for term in group:
            having[term] |= together
    rough: Counter[int] = Counter()
    for term in terms:
        rough.update(dict.fromkeys(having[term], round(weights[term] * 100)))
    rows = sorted(rough, key=lambda row: (rough[row], -_is_said(row), row), reverse=True)
    phrase = f" {' '.join(words)} "

    def score(item: tuple[int, Indexed]) -> tuple[float, float, int]:
        """BM25, with a bonus for the words in their order, and for what was written to be kept."""
        row_id, entry = item
        padded = f" {entry.words} "
        length = 0.25 + 0.75 * padded.count(" ") / USUAL_WORDS
        counts = {t: padded.count(f" {t} ") or row_id in having[t] for t in terms}
        total = sum(weights[t] * (n > 0) * (1 + n / (n + 1.2 * length)) for t, n in counts.items())
        bonus = (1.3 if phrase in padded else 1) * (1 if entry.kind == "conversation" else 1.2)
        return total * bonus, entry.at, row_id

    def ranked() -> Iterator[Indexed]:
        """In groups of a fixed size, so that a higher limit leaves the order as it was."""
        for start in range(0, len(rows), RANKED_TOGETHER):
            group = index.entries(rows[start : start + RANKED_TOGETHER]).items()
            yield from (entry for _, entry in sorted(group, key=score, reverse=True))

    best: dict[tuple[str, str, str], Indexed] = {}
    for entry in ranked():
        if len(best) == limit:
            break
        if entry.owner in owners and (not but_run or entry.run_id != but_run):
            best.setdefault((entry.source, _date_of(entry), entry.text), entry)
    return list(map(_hit, best.values()))


def _is_said(row_id: int) -> int:
    return row_id >> index.SHELF_BITS & 1


def _terms(words: list[str]) -> list[str]:
    """Words, and neighbouring pairs of the characters of a script that has no spaces."""
    terms: list[str] = []
    for unspaced, group in groupby(words, is_unspaced):
        run = list(group)
        terms += map(" ".join, pairwise(run)) if unspaced and len(run) > 1 else run
    longest = sorted(dict.fromkeys(terms), key=len, reverse=True)
    pairs = [term for term in longest if " " in term]
    return [term for term in longest if " " not in term][:MOST_WORDS] + pairs[:MOST_PAIRS]


def _date_of(entry: Indexed) -> str:
    return datetime.fromtimestamp(entry.at, config().zone).date().isoformat()


def _hit(entry: Indexed) -> Hit:
    message = index.message_of(entry)
    return Hit(entry.owner or None, entry.kind, entry.source, _date_of(entry), entry.text, message)
