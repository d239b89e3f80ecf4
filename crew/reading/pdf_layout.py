"""Cells as lines of text. A table keeps its columns, and columns of prose follow one another."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise, takewhile
from statistics import median

from crew.reading.pdf_cells import Cell

PROSE_EMS = 10  # A cell this wide may be a line of a column of prose.
PROSE_LINES = 3
ROW_LINES = 30  # A column that is longer is no cell of a table.
WIDEST = 500  # Characters. It bounds the padding, whatever the sizes on the page.


def laid_out(cells: list[Cell], fields: list[Cell]) -> str:
    """`fields` are a form's, which stand among the page's own text."""
    ways = Counter(cell.turns for cell in [*cells, *fields]).most_common()
    parts = []
    for turns, _ in ways:
        sections = _sections([cell for cell in cells if cell.turns == turns])
        for field in (each for each in fields if each.turns == turns):
            min(sections, key=lambda section: _distance(field, section)).append(field)
        parts += [_text_of(section) for section in sections]
    return "\n\n".join(parts)


def _distance(field: Cell, section: list[Cell]) -> float:
    return min(
        (abs(each.y - field.y) + abs(each.right - field.left) for each in section), default=0
    )


def _sections(cells: list[Cell]) -> list[list[Cell]]:
    """A new one starts where the drawing goes back up, to put prose beside prose.

    Another starts where it returns to the left, so nothing is paired with the last column alone.
    """
    sections: list[list[Cell]] = [[]]
    taken: set[int] = set()  # The heights at which the last section has prose.
    margin = -math.inf  # What starts left of this is no part of the last column.
    for start, end in _descents(cells):
        prose = (n for n in range(start, end) if _is_prose(cells[n]))
        beside = [n for n in prose if not taken.isdisjoint(_heights(cells[n]))]
        if len(beside) >= PROSE_LINES and not _is_in_table(cells, start, cells[beside[0]]):
            margin = min(cells[n].left - PROSE_EMS * cells[n].size for n in beside)
            sections.append([])
            taken.clear()
        for cell in cells[start:end]:
            if cell.left < margin and sections[-1]:
                margin = -math.inf
                sections.append([])
                taken.clear()
            sections[-1].append(cell)
            taken.update(_heights(cell) if _is_prose(cell) else ())
    return sections


def _is_in_table(cells: list[Cell], start: int, line: Cell) -> bool:
    """Whether a row above or below also crosses into the column of `line`, drawn from `start`.

    A heading, or a line across both columns, comes between two stretches of prose.
    """
    edge, slack = line.left, 3 * line.size

    def is_in_columns(cell: Cell) -> bool:
        is_across = cell.left < edge - slack and cell.right > edge + slack
        return not is_across and abs(cell.size - line.size) < 0.05 * line.size

    above = list(takewhile(is_in_columns, reversed(cells[max(start - ROW_LINES, 0) : start])))
    below = takewhile(is_in_columns, cells[start : start + ROW_LINES])
    steps = [*pairwise(reversed(above)), *pairwise(below)]
    return any(a.middle < edge < b.middle and a.right < b.left < line.middle for a, b in steps)


def _is_prose(cell: Cell) -> bool:
    return cell.right - cell.left > PROSE_EMS * cell.size


def _heights(cell: Cell) -> range:
    return range(int(cell.y), int(cell.y + min(cell.size, 100)) + 1)


def _descents(cells: list[Cell]) -> Iterator[tuple[int, int]]:
    ups = [n for n, (a, b) in enumerate(pairwise(cells), 1) if b.y - a.y > 2 * max(a.size, b.size)]
    return pairwise([0, *ups, len(cells)])


def _rows(cells: list[Cell]) -> list[list[Cell]]:
    rows: list[list[Cell]] = []
    for cell in sorted(cells, key=lambda each: -each.y):
        if rows and rows[-1][0].y - cell.y < 0.55 * min(rows[-1][0].size, cell.size):
            rows[-1].append(cell)
        else:
            rows.append([cell])
    return [sorted(row, key=lambda each: each.left) for row in rows]


def _text_of(cells: list[Cell]) -> str:
    rows = _rows(cells)
    columns = _widened(_columns(cells), rows)
    lines = []
    for row in rows:
        line = ""
        for cell in row:
            line = (f"{line}  " if line else "").ljust(min(columns[cell], WIDEST)) + cell.text
        lines.append(line)
    return "\n".join(lines)


def _columns(cells: list[Cell]) -> dict[Cell, int]:
    """Where each starts, in characters. One that lines up with others by its end keeps that."""
    margin = min(cell.left for cell in cells)
    unit = max(median((cell.right - cell.left) / len(cell.text) for cell in cells), 0.1)
    lefts = Counter(round(cell.left) for cell in cells)
    rights = Counter(round(cell.right) for cell in cells)

    def column(cell: Cell) -> int:
        is_inside = cell.left - margin > cell.size and not _is_prose(cell)
        if is_inside and _near(rights, cell.right) > _near(lefts, cell.left):
            return round((cell.right - margin) / unit) - len(cell.text)
        return round((cell.left - margin) / unit)

    return {cell: column(cell) for cell in cells}


def _near(edges: Counter[int], edge: float) -> int:
    return sum(edges[round(edge) + step] for step in (-1, 0, 1))


def _widened(columns: dict[Cell, int], rows: list[list[Cell]]) -> dict[Cell, int]:
    """Where narrow letters make a cell reach into the next column, all rows get more room."""
    gaps = [(a, b) for row in rows for a, b in pairwise(row) if a.left < a.right <= b.left]
    gaps.sort(key=lambda gap: -gap[0].right)
    widened: dict[Cell, int] = {}
    extra = 0
    for cell in sorted(columns, key=lambda each: each.left):
        while gaps and gaps[-1][0].right <= cell.left:
            before, after = gaps.pop()
            end = widened[before] + len(before.text) + 2
            extra = max(extra, end - columns[cell], end - columns[after])
        widened[cell] = columns[cell] + extra
    return widened
