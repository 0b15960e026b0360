"""Reads half a symmetric matrix from text, and PHYLIP's distance matrices."""

import re

import numpy as np

from kernelviz.data.reading.columns.spellings import is_missing
from kernelviz.data.reading.context import RawColumn, Reading
from kernelviz.data.reading.formats.cells import text_cells
from kernelviz.data.reading.limits import check_shape
from kernelviz.data.reading.text.records import is_comment, split_records
from kernelviz.errors import KernelvizError

_NUMBER = re.compile(r"[-+]?[0-9]*[.,]?[0-9]+(?:[eE][-+]?[0-9]+)?")
_COUNT = re.compile(r"\s*[0-9]{1,6}\s*\n(?=[^\n]*[^-+.,\d\s])")


def is_triangle(sample: str) -> bool:
    is_phylip = _COUNT.match(sample)
    headings, names, rows = _parts(sample if is_phylip else "\n".join(sample.split("\n")[:40]))
    steps = set(np.diff(lengths := list(map(len, rows))))
    if is_phylip:  # The sample may end inside a row.
        return len(rows) > 2 and set(np.diff(lengths[:-1])) in ({1}, {-1}, {0}) and lengths[1] > 0
    is_whole = steps in ({1}, {-1}) and (min(lengths) == 1 or (steps == {-1} and len(rows) > 7))
    return len(rows) > 2 and is_whole and (not headings or set(names[1:-1]) <= {"", *headings})


def _parts(text: str) -> tuple[list[str], list[str], list[np.ndarray]]:
    """The headings, if any, and the rows' names and numbers. Empty cells are passed over."""
    count = _COUNT.match(text := text.replace("−", "-"))
    text = text[count.end() :] if count else text
    if count:  # PHYLIP wraps long rows.
        text = re.sub(rf"\s*\n[ \t]+(?={_NUMBER.pattern}\s)", " ", text)
    lines = [line for line in text.split("\n") if not is_comment(line)]
    mark = next((mark for mark in "\t;|," if not count and mark in "".join(lines[:50])), "")
    words, rows = [], []
    for row in (r.cells for r in split_records(lines, mark)) if mark else map(str.split, lines):
        if cells := [cell for cell in row if not is_missing(cell)]:
            named = (at for at, cell in enumerate(cells, 1) if not _NUMBER.fullmatch(cell))
            start = max(named, default=bool(count))
            words.append(cells[:start])
            rows.append(np.array([cell.replace(",", ".") for cell in cells[start:]], float))
    filled = [at for at, row in enumerate(rows) if len(row)] or [0]
    first, last = filled[0], filled[-1] + 1
    headings = [] if count else max([[], *words[:first]], key=len)
    headings = headings if len(headings) >= len(filled) else []
    # Without its diagonal, a triangle has one row that is a name alone.
    if not headings and first and len(rows[first]) == 1 and rows[first].any() and words[first]:
        headings = [" ".join(each) for each in words[first - 1 : last]]
    elif not headings and len(rows) > last and len(rows[last - 1]) == 1 and rows[last - 1].any():
        headings = [" ".join(each) for each in words[first : last + 1]]
    return headings, [" ".join(each) for each in words[first:last]], rows[first:last]


def read_triangle(data: bytes, reading: Reading) -> list[RawColumn]:
    """The other half stays empty here, to be mirrored as that of any format is."""
    headings, names, rows = _parts(data.decode())
    steps, size = set(np.diff(lengths := list(map(len, rows)))), max(lengths, default=0)
    if steps not in ({1}, {-1}, {0}) or (size != len(rows) and not reading.is_partial):
        raise KernelvizError("its rows do not make a triangle, or a square, of numbers.")
    is_lower = steps == {1}
    edge = np.array([row[-1 if is_lower else 0] for row in rows])
    # A diagonal is zero, or holds the largest entry, as that of a Gram matrix does.
    has_diagonal = not edge.any() or edge.max() >= max(np.abs(row).max() for row in rows)
    if steps != {0} and (not has_diagonal or (headings and names[-1] not in ("", headings[-1]))):
        rows, size = [np.empty(0), *rows] if is_lower else [*rows, np.empty(0)], size + 1
        names = [*headings[-size:][:1], *names] if is_lower else [*names, *headings[-1:]]
    check_shape(size, size)
    matrix = np.full((len(rows), size), np.nan)
    for row, values in zip(matrix, rows, strict=True):
        row[slice(len(values)) if is_lower else slice(size - len(values), None)] = values
    if len(names) != size or not all(names):
        names = headings[-size:] if len(headings) >= size else [f"x{n + 1}" for n in range(size)]
    items = RawColumn("item", text_cells(names[: len(rows)]), "text", "id")
    return [items, *map(RawColumn, names, matrix.T)]
