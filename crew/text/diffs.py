"""The difference between two texts, for people and models to read."""

from collections.abc import Iterator

from crew.base.secrets import redact
from crew.text import t
from crew.text.compare import Edit, line_edits, lines_of, shared_ends, shared_stretches

BUDGET = 60_000
CONTEXT_LINES = 3
SHARED_CHARACTERS = 80
LONG_LINE = 400
LEAST_COST = 20  # Of a line, so that a budget also bounds how many there are.
ROOM_FOR_REMARKS = 300


def diff(before: str, after: str, budget: int = BUDGET) -> tuple[str, ...]:
    """The lines of a unified diff, with secrets masked. There are none only for equal texts.

    Joined, they take at most `budget` characters, given 500 or more. A line that starts with a
    backslash is a remark. Whatever does not fit is counted in a remark at the end.
    """
    if before == after:
        return ()
    before, after = redact(before), redact(after)
    if before == after:
        return (_remark(t("Only a secret changes, and secrets are not shown.")),)
    before, after, remarks = _with_plain_endings(before, after)
    if before == after:
        return tuple(remarks)
    return (*remarks, *_Unified(before, after, budget - ROOM_FOR_REMARKS).lines())


def _remark(words: str) -> str:
    return f"\\ {words}"


def _with_plain_endings(before: str, after: str) -> tuple[str, str, list[str]]:
    """A change of every line's ending is said once, so that it cannot bury another change."""
    remarks, old, new = [], _ending_of(before), _ending_of(after)
    if "mixed" not in (old, new):
        before, after = before.replace("\r\n", "\n"), after.replace("\r\n", "\n")
        if old and new and old != new:
            remarks.append(t("Line endings change from {old} to {new}.", old=old, new=new))
    if before and after and before.endswith("\n") != after.endswith("\n"):
        added = t("A newline is added at the end.")
        remarks.append(added if after.endswith("\n") else t("The newline at the end is removed."))
    before, after = (text + "\n" if text and text[-1] != "\n" else text for text in (before, after))
    return before, after, [_remark(words) for words in remarks]


def _ending_of(text: str) -> str:
    feeds, pairs = text.count("\n"), text.count("\r\n")
    return "" if not feeds else "LF" if not pairs else "CRLF" if pairs == feeds else "mixed"


class _Unified:
    """Spends its room on the edits in order, and counts what is left out."""

    def __init__(self, before: str, after: str, room: int) -> None:
        start, end = _untouched(before, after)
        self.skipped = before.count("\n", 0, start)
        self.old, self.new = (
            lines_of(text[start : len(text) - end - 1]) if text else [] for text in (before, after)
        )
        self.room, self.longest = room, room // 3
        self.is_full = False
        self.shown = {"-": 0, "+": 0, " ": 0}
        self.clipped = 0

    def lines(self) -> Iterator[str]:
        edits = line_edits(self.old, self.new)
        for hunk in _hunks(edits):
            yield from self._hunk(hunk)
            if self.is_full:
                break
        removed = sum(_count(self.old, each.old) for each in edits) - self.shown["-"]
        added = sum(_count(self.new, each.new) for each in edits) - self.shown["+"]
        if self.is_full and (removed or added):
            counts = {"removed": f"{removed:,}", "added": f"{added:,}"}
            yield _remark(t("Cut. Lines not shown: {removed} removed, {added} added.", **counts))
        if self.clipped:
            n = f"{self.clipped:,}"
            yield _remark(t("Cut. Characters not shown in long changed lines: {n}.", n=n))

    def _hunk(self, edits: list[Edit]) -> Iterator[str]:
        first, last = edits[0], edits[-1]
        lead = min(CONTEXT_LINES, first.old.start)
        trail = min(CONTEXT_LINES, len(self.old) - last.old.stop)
        old = self._place(first.old.start - lead, last.old.stop + trail)
        new = self._place(first.new.start - lead, last.new.stop + trail)
        self.room -= len(header := f"@@ -{old} +{new} @@") + 1
        yield header
        at = first.old.start - lead
        for edit in edits:
            yield from self._context(self.old[at : edit.old.start])
            yield from self._edit(edit)
            if self.is_full:
                return
            at = edit.old.stop
        yield from self._context(self.old[at : at + trail])

    def _place(self, start: int, stop: int) -> str:
        first, count = self.skipped + start + (stop > start), stop - start
        return str(first) if count == 1 else f"{first},{count}"

    def _context(self, lines: list[str]) -> Iterator[str]:
        """It has only a small share, so that it never crowds out the change."""
        short = [_clip(line, min(LONG_LINE, self.longest // 3)) for line in lines]
        if sum(map(_cost, short)) <= self.room // 2:
            yield from self._take(" ", short, self.room)
        elif short:
            self.room -= 3
            yield " …"

    def _edit(self, edit: Edit) -> Iterator[str]:
        old, new = (
            self.old[edit.old.start : edit.old.stop],
            self.new[edit.new.start : edit.new.stop],
        )
        long_old, long_new = (
            [at for at, line in enumerate(lines) if len(line) > min(LONG_LINE, self.longest)]
            for lines in (old, new)
        )
        spent = 0
        for i, j in zip(long_old, long_new, strict=False):
            old[i], new[j] = _changed_parts(old[i], new[j])
            if (spent := spent + min(len(old[i]), len(new[j]), self.longest)) > self.room:
                break
        for_added = sum(min(_cost(line), self.longest + 2) for line in new)
        yield from self._take("-", old, max(self.room // 2, self.room - for_added))
        yield from self._take("+", new, self.room)

    def _take(self, sign: str, lines: list[str], room: int) -> Iterator[str]:
        for line in lines:
            short = _clip(line, self.longest)
            if (room := room - _cost(short)) < 0:
                self.is_full = True
                return
            self.room -= _cost(short)
            self.shown[sign] += 1
            self.clipped += len(line) - 2 * _kept(self.longest) if short != line else 0
            yield sign + short.replace("\n", "␊").replace("\r", "␍")


def _untouched(before: str, after: str) -> tuple[int, int]:
    """How many characters at each end are whole lines that are neither changed nor context."""
    start, end = shared_ends(before, after)
    start += 1
    for _ in range(CONTEXT_LINES + 1):
        start = before.rfind("\n", 0, max(start - 1, 0)) + 1
        end = end and len(before) - 1 - before.find("\n", len(before) - end)
    return start, end


def _count(lines: list[str], span: range) -> int:
    """The last of very many lines stands for all the rest."""
    return len(span) + lines[span[-1]].count("\n") if span else 0


def _hunks(edits: list[Edit]) -> Iterator[list[Edit]]:
    hunk: list[Edit] = []
    for edit in edits:
        if hunk and edit.old.start - hunk[-1].old.stop > 2 * CONTEXT_LINES:
            yield hunk
            hunk = []
        hunk.append(edit)
    yield hunk


def _changed_parts(old: str, new: str) -> tuple[str, str]:
    """Both lines, without the middle of each long stretch that they share."""
    a, b, i, j = [], [], 0, 0
    for next_i, next_j, size in shared_stretches(old, new):
        if size > SHARED_CHARACTERS:
            shared = _clip(old[next_i : next_i + size], SHARED_CHARACTERS)
            a += [old[i:next_i], shared]
            b += [new[j:next_j], shared]
            i, j = next_i + size, next_j + size
    return "".join([*a, old[i:]]), "".join([*b, new[j:]])


def _clip(line: str, length: int) -> str:
    if len(line) <= length:
        return line
    kept = _kept(length)
    return f"{line[:kept]}[…{len(line) - 2 * kept:,}…]{line[-kept:]}"


def _kept(length: int) -> int:
    return max(length // 2 - 7, 1)


def _cost(line: str) -> int:
    return max(len(line) + 2, LEAST_COST)
