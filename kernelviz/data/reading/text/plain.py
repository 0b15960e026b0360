"""Picks the columns that polars may read straight into floats, which is the quick way."""

import re

import numpy as np

from kernelviz.data.reading.columns.spellings import is_number
from kernelviz.data.reading.context import Reading
from kernelviz.data.reading.text.layout import Layout
from kernelviz.parallel import parallel_map, spans


def plain_columns(
    data: bytes, start: int, separator: str, layout: Layout, reading: Reading
) -> tuple[list[str], list[str]]:
    """Those of fractions, and those of whole numbers, whose text could add nothing."""
    decimal, headings = reading.decimal, layout.headings or ()
    as_written = {name for name, kind in reading.options.kinds if kind != "number"}
    # With decimal commas, polars would take a point between thousands for a decimal mark too.
    has_points = decimal == "," and (separator == "," or data.find(b".", start) >= 0)
    if has_points or not as_written <= set(headings):
        return [], []
    number = re.compile(rf"(?:-?[0-9]+(?:[{decimal}][0-9]+)?(?:[eE][+-]?[0-9]+)?)?")
    rows = [record.cells for record in layout.body if len(record.cells) >= layout.width]
    plain, whole = [], []
    for at, cells in zip(range(layout.width), zip(*rows, strict=False), strict=False):
        if all(map(number.fullmatch, cells)) and not (headings and headings[at] in as_written):
            if not (fractions := [cell for cell in cells if decimal in cell]):
                whole.append(str(at))
            elif decimal == "." or not all(is_number(cell, ".") for cell in fractions):
                plain.append(str(at))
    return plain, whole if whole and not _has_padded_cells(data, start, ord(separator)) else []


def _has_padded_cells(data: bytes, start: int, separator: int) -> bool:
    """Whether any cell starts like 007, which as a float would lose its zeros."""
    codes = np.frombuffer(data, np.uint8)[start:]

    def is_padded(span: slice) -> bool:
        found = codes[1:][span] == ord("0")
        found &= codes[span] <= max(separator, ord('"'))
        found &= codes[2:][span] >= ord("0")
        at = np.flatnonzero(found) + span.start
        return (
            ((codes[at] == separator) | (codes[at] <= ord('"'))) & (codes[at + 2] <= ord("9"))
        ).any()

    is_first = re.match(rb"0[0-9]", data[start : start + 2])
    return bool(is_first) or any(parallel_map(is_padded, spans(len(codes) - 2, 1 << 20)))
