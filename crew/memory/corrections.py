"""Taking an earlier statement out of the notes, MEMORY.md and the facts."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable

from crew.base.errors import BadInput
from crew.memory import facts, notes, store
from crew.memory.store import Change
from crew.text import excerpt, t
from crew.text.folding import as_phrase, terms_in

MOST_REPLACED = 5
# A line with those that continue it. An item of a list under it is one of its own.
_ITEM = re.compile(
    r"(?m)^(?P<bullet> *(?:[-*+] (?:\d\d:\d\d )?|\d+\. )?)"
    r"(?P<text>.+?(?:\n  +(?![-*+] )\S.*?)*)(?P<end>(?: <!-- \w+ -->)?\r?$(?!\n  +(?![-*+] )\S)\n?)"
)
_ABBREVIATIONS = "Dr", "Mr", "Mrs", "Ms", "St", "Prof", "TP", "BS", r"e\.g", r"i\.e"
_NOT_ABBREVIATED = "".join(rf"(?<!\b{each})" for each in _ABBREVIATIONS)
_SENTENCE = re.compile(rf"(?s).+?(?:{_NOT_ABBREVIATED}[.!?]\s+|[\u3002\uff01\uff1f]|$)")


def removing(words: str, agent_id: str, with_facts: bool, but: str) -> list[Change]:
    """Every sentence that has these words in a row goes, unless it is of the correction, `but`."""
    if len(_folded(words).strip()) < 3:
        raise BadInput(t("In replaces, quote some words of the earlier statement."))
    paths = [
        store.memory_file(agent_id),
        *(notes.file_of(agent_id, d) for d in notes.days(agent_id)),
        *(facts.newest_first() if with_facts else []),
    ]
    texts = {store.name_of(path): store.read(path) for path in paths}
    changes: list[Change] = []
    for spelt in (_with_accents, _folded):  # Without accents, two words may look the same.
        after = {name: _without(words, text, but, spelt) for name, text in texts.items()}
        if changes := [Change(n, texts[n], new) for n, new in after.items() if new != texts[n]]:
            break
    if len(gone := removed_by(changes)) > MOST_REPLACED:
        some = "; ".join(excerpt(each, 80) for each in gone[:3])
        raise BadInput(
            t(
                "{n} lines have those words, such as: {some}. Quote more of it.",
                n=len(gone),
                some=some,
            )
        )
    return changes


def _without(words: str, text: str, but: str, spelt: Callable[[str], str]) -> str:
    def mend(item: re.Match[str]) -> str:
        if spelt(words) not in spelt(item["text"]) or spelt(item["text"]) == spelt(but):
            return item[0]
        sentences = _SENTENCE.findall(item["text"])
        quoted = _fewest_with(spelt(words), sentences, spelt)
        kept = "".join(each for n, each in enumerate(sentences) if n not in quoted).rstrip()
        return item["bullet"] + kept + item["end"] if kept else ""

    after = _ITEM.sub(mend, text)
    return after if after.strip() or after == text else ""


def _fewest_with(words: str, sentences: list[str], spelt: Callable[[str], str]) -> set[int]:
    """The places of those that have the words, which may run from one into the next."""
    for size in range(1, min(len(sentences), MOST_REPLACED + 1) + 1):
        spans = (range(start, start + size) for start in range(len(sentences) - size + 1))
        having = (e for e in spans if words in spelt("".join(sentences[e.start : e.stop])))
        if found := {n for span in having for n in span}:
            return found
    return set()


def removed_by(changes: list[Change]) -> list[str]:
    gone = (Counter(_sentences(e.before)) - Counter(_sentences(e.after)) for e in changes)
    return [sentence for each in gone for sentence in each.elements()]


def _sentences(text: str) -> list[str]:
    return [s.strip() for item in _ITEM.finditer(text) for s in _SENTENCE.findall(item["text"])]


def has_note(agent_id: str, text: str) -> bool:
    """Among today's."""
    today = _ITEM.finditer(notes.text_of(agent_id, notes.today()))
    return any(item["text"].split() == text.split() for item in today)


def _with_accents(text: str) -> str:
    words = re.findall(r"\w+", unicodedata.normalize("NFC", notes.without_marks(text)).casefold())
    return as_phrase(words)


def _folded(text: str) -> str:
    return as_phrase(terms_in(notes.without_marks(text)))
