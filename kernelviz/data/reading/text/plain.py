"""Picks the columns that polars may read straight into floats, which is the quick way."""

import re

import numpy as np

from kernelviz.data.reading.columns.numbers import EXACT_DIGITS
from kernelviz.data.reading.columns.spellings import is_number
from kernelviz.data.reading.context import RawColumn
from kernelviz.data.reading.text.grid import Grid
from kernelviz.parallel import parallel_map, spans

_STEP_BYTES = 1 << 20


def plain_columns(grid: Grid) -> set[int]:
    """The columns that polars may read as floats, since their text could add nothing."""
    layout, reading = grid.layout, grid.reading
    decimal = reading.decimal
    as_written = {name for name, kind in reading.options.kinds if kind != "number"}
    headings = layout.headings or ()
    if not as_written <= set(headings):
        return set()
    # With decimal commas, polars would take a point between thousands for a decimal mark too.
    if decimal == "," and (
        grid.separator == "," or grid.data.find(b".", grid.start, grid.end) >= 0
    ):
        return set()
    mark = re.escape(decimal)
    number = re.compile(rf"(?:-?[0-9]+(?:{mark}[0-9]+)?(?:[eE][+-]?[0-9]+)?)?")
    rows = [record.cells for record in layout.body if len(record.cells) >= layout.width]
    plain, whole = set(), set()
    for at, cells in zip(range(layout.width), zip(*rows, strict=False), strict=False):
        if not all(map(number.fullmatch, cells)) or (headings and headings[at] in as_written):
            continue
        fractions = [cell for cell in cells if decimal in cell]
        if not fractions:
            whole.add(at)
        elif decimal == "." or not all(is_number(cell, ".") for cell in fractions):
            plain.add(at)
    return plain if not whole or _has_padded_cells(grid) else plain | whole


def _has_padded_cells(grid: Grid) -> bool:
    """Whether any cell starts like 007, which as a float would lose its zeros."""
    codes = np.frombuffer(grid.data, np.uint8)[grid.start : grid.end]
    if re.match(rb"0[0-9]", grid.data[grid.start : grid.start + 2]):
        return True

    def is_padded(span: slice) -> bool:
        found = codes[1:][span] == ord("0")
        found &= codes[span] <= max(ord(grid.separator), ord('"'))
        found &= codes[2:][span] >= ord("0")
        if not found.any():
            return False
        before = codes[span]
        found &= (before == ord(grid.separator)) | (before <= ord('"'))
        return bool((found & (codes[2:][span] <= ord("9"))).any())

    return any(parallel_map(is_padded, spans(len(codes) - 2, _STEP_BYTES)))


def lost_nothing(column: RawColumn) -> bool:
    """False for whole numbers that are too long for a float."""
    values = column.cells
    if (
        not isinstance(values, np.ndarray)
        or not len(values)
        or abs(values[0]) > np.trunc(abs(values[0]))
    ):
        return True
    largest = max(np.fmax.reduce(values), -np.fmin.reduce(values))
    return not 10**EXACT_DIGITS <= largest < np.inf or bool((values != np.trunc(values)).any())
