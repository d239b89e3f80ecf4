"""A PDF page's characters, gathered into cells: stretches of one line with no wide gap in them."""

import ctypes
import math
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import Any

from pypdfium2 import raw

from crew.base.files import storable
from crew.reading.notation import LOWERED, RAISED, settled, shifted
from crew.reading.right_to_left import has_right_to_left, in_reading_order, ligature

# Distances are in ems.
WORD_GAP, NARROW_GAP, WIDE_GAP, SAME_LINE = 0.15, 0.35, 0.7, 0.6
HALF_CAPITAL = 0.35
_LINE_END_HYPHENS = (0x2, 0xAD, 0xFFFE)


@dataclass(eq=False)
class Cell:
    """Also a single character. Its place is as seen with its text upright; `y` is its baseline."""

    text: str
    left: float
    right: float
    y: float
    size: float
    turns: int = 0  # Quarter turns of its text on the page.
    word: int = 0  # Characters with no space between them share one.
    follows_space: bool = False  # One that is in the file, and not only a gap.

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2


def cells_of(page: Any, text: Any) -> list[Cell]:
    """In the order in which they are drawn."""
    lines: list[list[Cell]] = []
    for each in _characters(text, page.get_bbox()):
        last = lines[-1][-1] if lines else None
        if last and last.turns == each.turns and _is_level(last, each):
            lines[-1].append(each)
        else:
            lines.append([each])
    return [cell for line in lines for cell in _cells_in(line)]


def upright(box: tuple[float, ...], turns: int) -> tuple[float, ...]:
    """A box as left, bottom, right and top, once the page is turned back."""
    for _ in range(turns):
        box = (box[1], -box[2], box[3], -box[0])
    return box


def _is_level(one: Cell, other: Cell) -> bool:
    return abs(one.y - other.y) < SAME_LINE * max(one.size, other.size)


def _characters(text: Any, visible: tuple[float, ...]) -> Iterator[Cell]:
    box, matrix, x, y = raw.FS_RECTF(), raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
    word, follows_space, handle = 0, False, text.raw
    for index in range(text.count_chars()):
        code = raw.FPDFText_GetUnicode(handle, index)
        letter = "-" if code in _LINE_END_HYPHENS else chr(min(code, 0x10FFFF))
        if letter.isspace():
            word += 1
            follows_space |= not raw.FPDFText_IsGenerated(handle, index)
            continue
        raw.FPDFText_GetLooseCharBox(handle, index, box)
        is_across = box.right >= visible[0] and box.left <= visible[2]
        if not (is_across and box.top >= visible[1] and box.bottom <= visible[3]):
            continue
        raw.FPDFText_GetCharOrigin(handle, index, x, y)
        raw.FPDFText_GetMatrix(handle, index, matrix)
        size = abs(raw.FPDFText_GetFontSize(handle, index)) * math.hypot(matrix.c, matrix.d)
        turns = round(math.atan2(matrix.b, matrix.a) / (math.pi / 2)) % 4
        left, _, right, _ = upright((box.left, box.bottom, box.right, box.top), turns)
        baseline = upright((x.value, y.value) * 2, turns)[1]
        letter = "\ufffd" if unicodedata.category(letter) == "Cc" else letter
        yield Cell(letter, left, right, baseline, max(size, 1), turns, word, follows_space)
        follows_space = False


def _cells_in(line: list[Cell]) -> Iterator[Cell]:
    if is_mixed := has_right_to_left("".join(each.text for each in line)):
        line = _as_seen(line)
    # Where words have real spaces between them, even a narrow gap is one between cells.
    has_spaces = not is_mixed and any(each.follows_space for each in line[1:])
    letters, right = [line[0]], line[0].right
    for last, each in pairwise(line):
        em = max(last.size, each.size)
        is_bare = has_spaces and not each.follows_space and each.word != last.word
        widest = (NARROW_GAP if is_bare else WIDE_GAP) * em
        if each.left - right > widest or each.right < last.left - em:
            yield _cell(letters, is_mixed)
            letters, right = [], each.right
        letters.append(each)
        right = max(right, each.right)
    yield _cell(letters, is_mixed)


def _as_seen(line: list[Cell]) -> list[Cell]:
    """From left to right, since PDFium's order of such a line is neither that nor the reader's."""
    marks = [each for each in line if unicodedata.combining(each.text)]
    shapes = []
    letters = (each for each in line if not unicodedata.combining(each.text))
    for _, group in groupby(letters, lambda each: (each.left, each.right)):
        sharing = list(group)  # The letters of a ligature share its box.
        shapes.append(replace(sharing[0], text=ligature("".join(each.text for each in sharing))))
    for mark in marks:
        min(shapes, key=lambda each: abs(each.middle - mark.middle)).text += mark.text
    return sorted(shapes, key=lambda each: each.middle)


def _cell(letters: list[Cell], is_mixed: bool) -> Cell:
    main = max(letters, key=lambda each: round(each.size))
    shifts = {} if is_mixed else _shifts(letters, main)
    pieces: list[tuple[str, str]] = []
    right = letters[0].right
    for last, each in pairwise([letters[0], *letters]):
        shift = shifts.get(each, "")
        # PDFium also sees spaces around raised text, and inside words of joined letters.
        is_sure = each.follows_space or (each.y == last.y and last.text.isascii())
        is_apart = each.left - right > WORD_GAP * each.size
        is_new_word = each.word != last.word and (is_apart or (is_sure and not is_mixed))
        if is_new_word or _is_number_and_label(last, each, shifts):
            pieces.append((shift if shift == pieces[-1][0] else "", " "))
        pieces.append((shift, each.text))
        right = max(right, each.right)
    if is_mixed:
        text = in_reading_order([piece for _, piece in pieces])
    else:
        runs = groupby(pieces, lambda piece: piece[0])
        joined = ((shift, "".join(piece for _, piece in run)) for shift, run in runs)
        text = settled("".join(shifted(shift, run) if shift else run for shift, run in joined))
    left = min(each.left for each in letters)
    whole = unicodedata.normalize("NFC", storable(text))
    return Cell(whole, left, right, main.y, main.size, main.turns)


def _is_number_and_label(last: Cell, each: Cell, shifts: dict[Cell, str]) -> bool:
    is_off_line = abs(last.y - each.y) > 0.07 * max(last.size, each.size)
    is_unmarked = last not in shifts and each not in shifts
    both = last.text + each.text
    return is_off_line and is_unmarked and both.isalnum() and not both.isalpha()


def _shifts(letters: list[Cell], main: Cell) -> dict[Cell, str]:
    shifts: dict[Cell, str] = {}
    for shift, group in groupby(letters, lambda each: _shift(each, main)):
        if shift and not _is_label(run := list(group), main):
            shifts |= dict.fromkeys(run, shift)
    return shifts


def _is_label(run: list[Cell], main: Cell) -> bool:
    """Small text beside large: centred on it, or words too small to be its superscript."""
    first, text = run[0], "".join(each.text for each in run)
    off_centre = first.y - main.y + HALF_CAPITAL * (first.size - main.size)
    is_centred = abs(off_centre) < 0.1 * main.size and first.y > main.y
    return is_centred or (first.size < main.size / 2 and bool(re.search(r"[^\W\d]{3}", text)))


def _shift(letter: Cell, main: Cell) -> str:
    rise = (letter.y - main.y) / main.size
    if letter.size > 0.9 * main.size or abs(rise) < 0.07:
        return ""
    return RAISED if rise > 0 else LOWERED
