"""Reads delimited text, step by step."""

import polars as pl

from kernelviz.data.reading.columns import type_column
from kernelviz.data.reading.dialect import detect_dialect
from kernelviz.data.reading.encoding import to_utf8
from kernelviz.data.reading.grid import read_grid
from kernelviz.data.reading.layout import detect_layout
from kernelviz.data.reading.names import distinct_names, numbered_names
from kernelviz.data.reading.records import sample_text
from kernelviz.data.table import Column, Table
from kernelviz.errors import listing
from kernelviz.progress import checkpoint


def read_delimited(name: str, data: bytes) -> Table:
    notes: list[str] = []
    checkpoint("Working out the format", 0.1)
    data = to_utf8(data, notes)
    sample = sample_text(data)
    dialect = detect_dialect(sample, notes)
    layout = detect_layout(sample, dialect, notes)
    checkpoint("Reading rows", 0.2)
    grid = read_grid(data, dialect, layout, notes)
    named = _name_columns(grid, layout.headings, notes)
    return Table(name, _type_columns(named, dialect.decimal, notes), tuple(notes))


def _name_columns(
    grid: pl.DataFrame, headings: tuple[str, ...] | None, notes: list[str]
) -> dict[str, pl.Series]:
    # Spare separators make columns with neither heading nor cells.
    kept = [
        (heading, cells)
        for heading, cells in zip(headings or [""] * grid.width, grid.get_columns(), strict=True)
        if heading or cells.count()
    ]
    if headings:
        names = distinct_names([heading for heading, _ in kept], notes)
    else:
        names = numbered_names(len(kept))
    return {name: cells for name, (_, cells) in zip(names, kept, strict=True)}


def _type_columns(
    named: dict[str, pl.Series], decimal: str, notes: list[str]
) -> tuple[Column, ...]:
    columns: list[Column] = []
    # One note per remark, however many columns share it.
    remarked: dict[str, list[str]] = {}
    for name, cells in named.items():
        checkpoint("Reading columns", 0.5 + 0.5 * len(columns) / len(named))
        column, remarks = type_column(name, cells, decimal)
        columns.append(column)
        for remark in remarks:
            remarked.setdefault(remark, []).append(f"“{name}”")
    notes.extend(f"{listing(names)}: {remark}." for remark, names in remarked.items())
    return tuple(columns)
