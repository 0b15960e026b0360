"""Reads Orange's .tab: names, types and flags in three rows, or in one as in "cD#species"."""

import re
from dataclasses import replace

import polars as pl

from kernelviz.data.reading.context import RawColumn, Reading
from kernelviz.data.reading.limits import check_shape
from kernelviz.data.reading.text.delimited import read_body
from kernelviz.data.reading.text.layout import Layout, tidy_headings
from kernelviz.data.reading.text.records import Record, sample_text, split_records
from kernelviz.data.table import Kind, Role
from kernelviz.errors import KernelvizError

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("c", "continuous"), "number"),
    **dict.fromkeys(("d", "discrete"), "category"),
    **dict.fromkeys(("s", "string", "text"), "text"),
    **dict.fromkeys(("t", "time"), "date"),
}
# Columns that are no features are marked like ids.
_ROLES: dict[str, Role] = {
    **dict.fromkeys(("c", "class"), "target"),
    **dict.fromkeys(("m", "meta", "i", "ignore", "w", "weight"), "id"),
}
_PREFIXED = re.compile(r"([cmi]?)([CDST]?)#(.+)")


def is_orange(sample: str) -> bool:
    _, records = _first_records(sample, 3)
    if not records:
        return False
    prefixes = [_PREFIXED.fullmatch(cell) for cell in records[0].cells]
    is_prefixed = 2 * sum(bool(match and match[2]) for match in prefixes) > len(prefixes) > 1
    return is_prefixed or _has_three_rows(records)


def read_orange(data: bytes, reading: Reading) -> list[RawColumn]:
    separator, records = _first_records(sample_text(data), None)
    if not records or not records[0].filled:
        raise KernelvizError("its first line has no headings.")
    names = records[0].cells
    check_shape(1, len(names))
    if _has_three_rows(records):
        types, flags = ([*record.cells, *[""] * len(names)] for record in records[1:3])
        body = records[3:]
    else:
        matches = [_PREFIXED.fullmatch(name) for name in names]
        flags = [match[1] if match else "" for match in matches]
        types = [match[2].lower() if match else "" for match in matches]
        names = [match[3] if match else name for match, name in zip(matches, names, strict=True)]
        body = records[1:]
    if not (body := [record for record in body if record.filled]):
        raise KernelvizError("it has a line of headings but no rows.")
    layout = Layout(len(names), tidy_headings(names), body)
    columns = read_body(data, separator, layout, reading, as_text=True)
    declared = [_declared(*each) for each in zip(columns[: len(names)], types, flags, strict=False)]
    return declared + columns[len(names) :]


def _first_records(sample: str, most: int | None) -> tuple[str, list[Record]]:
    separator = "\t" if "\t" in sample.partition("\n")[0] else ","
    records = []
    for record in split_records(sample, separator):
        records.append(record)
        if len(records) == most:
            break
    return separator, records


def _has_three_rows(records: list[Record]) -> bool:
    if len(records) < 3:
        return False
    types, flags = records[1].cells, " ".join(records[2].cells).split()
    return (
        any(cell in _KINDS for cell in types)
        and all(not cell or cell in _KINDS or " " in cell for cell in types)
        and all(flag in _ROLES or "=" in flag for flag in flags)
        # Otherwise these could be two rows of one-letter labels.
        and (records[2].filled < len(types) or any(len(flag) > 1 for flag in flags))
    )


def _declared(raw: RawColumn, declared_type: str, flags: str) -> RawColumn:
    assert isinstance(raw.cells, pl.Series)
    kind = _KINDS.get(declared_type, "category" if declared_type else None)
    if kind == "date" and raw.cells.cast(pl.Float64, strict=False).count():
        kind = "number"  # Orange's times may be plain seconds or years
    role = next((_ROLES[flag] for flag in flags.split() if flag in _ROLES), None)
    return replace(raw, cells=raw.cells.replace(["?", "~"], None), kind=kind, role=role)
