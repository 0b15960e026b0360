"""Reads PHYLIP's distances, and half a symmetric matrix whose rows are of uneven length."""

import re

import numpy as np

from kernelviz.data.names import numbered_names
from kernelviz.data.reading.columns.spellings import is_missing
from kernelviz.data.reading.context import RawColumn, Reading
from kernelviz.data.reading.formats.cells import text_cells
from kernelviz.data.reading.limits import check_shape
from kernelviz.data.reading.text.records import is_comment, split_records

_NUMBER = re.compile(r"[-+]?[0-9]*[.,]?[0-9]+(?:[eE][-+]?[0-9]+)?")
Row = tuple[str, list[float]]


def read_triangle(data: bytes, reading: Reading) -> list[RawColumn]:
    """No columns, if it is no triangle. The other half is left empty, to be mirrored later."""
    count = re.match(rb"\s*([0-9]{1,6})\s*\n(?=.*[A-Za-z]|.*\n?.*\S[ \t]+\S)", data)
    rows = _phylip(data[count.end() :].decode(), int(count[1])) if count else []
    if not rows and _uneven(data[:200_000].decode(errors="ignore"), 40):
        rows = _uneven(data.decode())
    lengths = [len(values) for _, values in rows]
    if len(rows) < 3 or max(lengths) + (0 in lengths) != len(rows):
        return []
    check_shape(size := len(rows), size)
    matrix = np.full((size, size), np.nan)
    for row, (_, values) in zip(matrix, rows, strict=True):
        start = 0 if lengths[0] <= lengths[-1] else size - len(values)
        row[start : start + len(values)] = values
    names = [name for name, _ in rows] if rows[1][0] else numbered_names(size)
    return [RawColumn("item", text_cells(names), "text", "id"), *map(RawColumn, names, matrix.T)]


def _row(cells: list[str], least_words: int = 0) -> Row:
    words = (at for at, cell in enumerate(cells, 1) if not _NUMBER.fullmatch(cell))
    start = max([least_words, *words])
    return " ".join(cells[:start]), [float(cell.replace(",", ".")) for cell in cells[start:]]


def _phylip(text: str, size: int) -> list[Row]:
    """Long rows wrap, a name of ten letters may touch a number, and a name may end in one."""
    text = re.sub(rf"\s*\n[ \t]+(?={_NUMBER.pattern}\s)", " ", text)
    lines = [line.split() for line in re.sub(r"(?m)^\S{10}(?=\d\.\d)", r"\g<0> ", text).split("\n")]
    lines, rising = list(filter(None, lines)), np.arange(size)
    shapes = np.full(size, size), rising + 1, size - rising, rising, size - 1 - rising
    for lengths in shapes if 0 < size == len(lines) else ():
        words = np.array(list(map(len, lines))) - lengths
        rows = [_row(cells, count) for cells, count in zip(lines, words, strict=True)]
        fits = words.min() > 0 and [len(values) for _, values in rows] == list(lengths)
        is_named = len(dict(rows)) == size and not any(re.search(r" \d*\.\d", n) for n, _ in rows)
        if fits and is_named and (0 in lengths or rows[0][1][0] == 0):
            return rows
    return []


def _uneven(text: str, most: int | None = None) -> list[Row]:
    """Rows whose lengths rise or fall by one. Without a diagonal, one of them has no numbers."""
    lines = [line for line in text.replace("−", "-").split("\n")[:most] if not is_comment(line)]
    mark = next((mark for mark in "\t;|," if mark in "".join(lines[:50])), "")
    split = (row.cells for row in split_records(lines, mark)) if mark else map(str.split, lines)
    cells = list(filter(None, ([cell for cell in row if not is_missing(cell)] for row in split)))
    filled = [at for at, row in enumerate(cells) if _NUMBER.fullmatch(row[-1])] or [0]
    rows = list(map(_row, cells[filled[0] : filled[-1] + (not most)]))
    steps = set(np.diff([len(values) for _, values in rows]))
    is_lower = steps == {1}
    if not (is_lower or (steps == {-1} and not text.rstrip("\r\n").endswith(mark or "\0"))):
        return []
    headings = next((row for row in cells[: filled[0]] if len(row) >= len(filled)), [])
    beside = cells[filled[0] - 1 : filled[0]] if is_lower else cells[filled[-1] + 1 :][:1]
    edge = np.array([values[-is_lower] for _, values in rows if values])
    if not rows[0][0] and headings:
        rows = list(zip(headings[-len(rows) :], (values for _, values in rows), strict=True))
    if rows[0][0] and beside not in ([], [headings]):
        bare = " ".join(beside[0]) if edge.any() else None
    elif headings:  # R prints neither the first row of a lower triangle nor its last column.
        bare = None if rows[-1][0] == headings[-1] else headings[-len(rows)]
    else:  # On the diagonal of a Gram matrix, kᵢᵢ kⱼⱼ ≥ kᵢⱼ².
        pairs = zip(rows[-is_lower][1], edge, strict=False)
        is_gram = all(entry**2 <= 1.001 * own * edge[-is_lower] for entry, own in pairs)
        bare = None if rows[0][0] or is_gram or not edge.any() else ""
    return rows if bare is None else [(bare, []), *rows] if is_lower else [*rows, (bare, [])]
