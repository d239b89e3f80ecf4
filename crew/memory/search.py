"""Finding and ranking entries: by their words, their neighbours' words, their dates and meaning."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, datetime

from crew.config.settings import config
from crew.memory import index, indexing, origins, periods, queries
from crew.memory.index import PASSAGE_BITS, Indexed
from crew.memory.queries import Query

# Ranking every match of a common word is too slow, so each term brings only its newest.
MATCHES_PER_TERM = 500
RANKED_TOGETHER = 150
USUAL_WORDS = 30
# What a word counts for in the entries around its own. An answer follows its question.
NEIGHBOURS = {1: 0.5, -1: 0.4, 2: 0.35, -2: 0.2}
PASSAGE, MEANING = 0.2, 0.5
OPENING, PHRASE, WRITTEN, NAMED_TIME = 1.4, 1.3, 1.2, 1.5

Similar = Callable[[list[range]], dict[int, float]]  # Given shelves: by entry, from 0 to 1.


@dataclass(frozen=True)
class Hit:
    agent: str | None
    kind: str
    source: str
    date: str
    text: str
    message: str | None  # Its id, if it is from a conversation.
    has_words: bool  # False if only its meaning or its neighbours brought it.


def search(
    query: str,
    agent_ids: list[str],
    limit: int,
    but_run: int | None = None,
    span: tuple[date, date] | None = None,
    similar: Similar | None = None,
    seconds: float = math.inf,
) -> list[Hit]:
    """The best matches in these agents' memory and the shared one.

    It first brings the index up to date, for at most `seconds`.
    """
    asked, owners = queries.read(query), [*agent_ids, index.SHARED]
    if not (asked.terms or span) or (span and span[0] > span[1]):
        return []
    if seconds:
        indexing.refresh(owners, seconds)
    shelves = [shelf for owner in owners for shelf in index.shelves_of(owner)]
    ranking = _Ranking(asked, shelves, span, similar(shelves) if similar and asked.terms else {})
    best: dict[tuple[str, str, str], tuple[Indexed, bool]] = {}
    for entry, has_words in ranking.entries():
        day = _date_of(entry)
        is_in_time = not span or str(span[0]) <= day <= str(span[1])
        is_wanted = (
            entry.owner in owners and is_in_time and (not but_run or entry.run_id != but_run)
        )
        if is_wanted and not origins.is_outdated(entry.run_id, entry.text):
            best.setdefault((entry.source, day, entry.text), (entry, has_words))
        if len(best) == limit:
            break
    return [_hit(*each) for each in best.values()]


class _Ranking:
    def __init__(
        self,
        asked: Query,
        shelves: list[range],
        span: tuple[date, date] | None,
        similar: dict[int, float],
    ) -> None:
        self._asked, self._shelves = asked, shelves
        self._within = f"({' OR '.join(periods.words_between(*span))})" if span else ""
        having = self._having([*asked.terms, *asked.times])
        size = index.size_of(shelves, 10 * MATCHES_PER_TERM)
        # The part of each score that comes from the entry's own words, and the rest.
        self._own: dict[int, float] = defaultdict(float)
        self._around: dict[int, float] = defaultdict(float)
        self._passages: list[tuple[set[int], float]] = []  # For each term: those that have it.
        for term, (rows, count) in having.items():
            weight = math.log(1.1 + max(size - count + 0.5, 0) / (count + 0.5))
            for row in rows:
                self._own[row] += weight
            # A single word is not asking about anything that its neighbours could add to.
            if len(asked.terms) > 1 and term not in asked.times and count < MATCHES_PER_TERM:
                self._spread(rows, weight)
        for row in self._matches() if not asked.terms else ():
            self._own[row] = 1
        self._add_meaning(similar)

    def _matches(self, *phrases: str) -> set[int]:
        expression = " AND ".join(filter(None, [*(f'"{each}"' for each in phrases), self._within]))
        found = (index.newest_matches(expression, each, MATCHES_PER_TERM) for each in self._shelves)
        return set().union(*found)

    def _having(self, terms: list[str]) -> dict[str, tuple[set[int], int]]:
        having = {term: self._matches(term) for term in terms}
        counts = {term: len(rows) for term, rows in having.items()}
        # An old entry may be among no single term's newest, so the terms are also tried together.
        present = [term for term in terms if having[term]]
        common = [term for term in terms if counts[term] >= MATCHES_PER_TERM]
        for group in dict.fromkeys((tuple(present), tuple(common))) if common else ():
            together = self._matches(*group) if len(group) > 1 else set()
            for term in group:
                having[term] |= together
        return {term: (having[term], counts[term]) for term in present}

    def _spread(self, rows: set[int], weight: float) -> None:
        reached = set(rows)
        for step, share in NEIGHBOURS.items():  # The largest share first.
            near = {row + step for row in rows} - reached
            reached |= near
            for row in near:
                self._around[row] += weight * share
        self._passages.append(({row >> PASSAGE_BITS for row in rows}, weight * PASSAGE))

    def _add_meaning(self, similar: dict[int, float]) -> None:
        scale = MEANING * max(map(self._rough, self._own), default=1)
        for row, nearness in similar.items():
            for step, share in ((0, 1), (1, 0.3), (-1, 0.15))[: 3 if self._passages else 1]:
                self._around[row + step] += scale * nearness * share

    def _rough(self, row: int) -> float:
        return self._own.get(row, 0) + self._around.get(row, 0)

    def entries(self) -> Iterator[tuple[Indexed, bool]]:
        """Each, and whether it has any of the words.

        In groups of a fixed size, so that a higher limit leaves the order as it was.
        """
        rows = sorted(
            self._own.keys() | self._around.keys(),
            key=lambda row: (self._rough(row), -(row >> index.SHELF_BITS & 1), row),
            reverse=True,
        )
        for start in range(0, len(rows), RANKED_TOGETHER):
            group = index.entries(rows[start : start + RANKED_TOGETHER]).items()
            for row, entry in sorted(group, key=self._score, reverse=True):
                yield entry, row in self._own

    def _score(self, item: tuple[int, Indexed]) -> tuple[float, float, int]:
        (row, entry), asked = item, self._asked
        padded, passage = f" {entry.words} ", row >> PASSAGE_BITS
        length = padded.count(" ") - 1 - periods.WORDS_FOR_A_DAY
        score = self._own.get(row, 0) / (0.6 + 0.4 * length / USUAL_WORDS)
        score += self._around.get(row, 0) + sum(w for held, w in self._passages if passage in held)
        score += 0.05 * sum(f" {word} " in padded for word in asked.small_words)
        opening = next((word for word in entry.words.split(maxsplit=3) if not word.isdigit()), "")
        for bonus, applies in (
            (OPENING, opening in asked.terms),  # That is often what a note is about.
            (PHRASE, asked.phrase in padded),
            (WRITTEN, entry.kind != "conversation"),
            (NAMED_TIME, any(f" {word} " in padded for word in asked.times)),
        ):
            score *= bonus if applies else 1
        return score, entry.at, row


def _date_of(entry: Indexed) -> str:
    return datetime.fromtimestamp(entry.at, config().zone).date().isoformat()


def _hit(entry: Indexed, has_words: bool) -> Hit:
    message = index.message_of(entry)
    day = _date_of(entry)
    return Hit(entry.owner or None, entry.kind, entry.source, day, entry.text, message, has_words)
