"""Reads Orange's .tab: names, types and flags in three rows, or in one as in "cD#species"."""

import re
from dataclasses import replace
from itertools import islice

import polars as pl

from kernelviz.data.reading.context import RawColumn, Reading
from kernelviz.data.reading.limits import check_shape
from kernelviz.data.reading.text.delimited import read_body
from kernelviz.data.reading.text.layout import Layout, tidy_headings
from kernelviz.data.reading.text.records import Record, sample_text, split_records
from kernelviz.data.table import Kind, Role
from kernelviz.errors import KernelvizError

_KINDS: dict[str, Kind] = {"c": "number", "d": "category", "s": "text", "t": "date"}
_KINDS |= {word: _KINDS[word[0]] for word in ("continuous", "discrete", "string", "time")}
_KINDS["text"] = "text"
# Columns that are no features are marked like ids.
_ROLES: dict[str, Role] = {"c": "target", "m": "id", "i": "id", "w": "id"}
_ROLES |= {word: _ROLES[word[0]] for word in ("class", "meta", "ignore", "weight")}
_PREFIXED = re.compile(r"([cmiw][CDST]?|[CDST][cmiw]?)#([^\d\s].*)")
_FLAG = re.compile(r"(?:\\.|\S)+")  # A backslash keeps a space inside a flag.


def is_orange(sample: str) -> bool:
    _, records = _first_records(sample, 3)
    headings = records[0].cells if records else []
    return any(map(_PREFIXED.fullmatch, headings)) or _has_three_rows(records)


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
        flags = [re.sub("[A-Z]", "", match[1]) if match else "" for match in matches]
        types = [re.sub("[a-z]", "", match[1]).lower() if match else "" for match in matches]
        names = [match[2] if match else name for match, name in zip(matches, names, strict=True)]
        if not reading.options.format and not all(matches):
            text = "Prefixes such as “C#” were read as Orange's types and roles."
            reading.note(text, "Keep them in the names", format="text")
        body = records[1:]
    if not (body := [record for record in body if record.filled]):
        raise KernelvizError("it has a line of headings but no rows.")
    layout = Layout(len(names), tidy_headings(names), body)
    columns = read_body(data, separator, layout, reading, as_text=True)
    declared = [_declared(*each) for each in zip(columns[: len(names)], types, flags, strict=False)]
    return declared + columns[len(names) :]


def _first_records(sample: str, most: int | None) -> tuple[str, list[Record]]:
    separator = next((mark for mark in "\t;" if mark in sample.partition("\n")[0]), ",")
    return separator, list(islice(split_records(sample, separator), most))


def _has_three_rows(records: list[Record]) -> bool:
    if len(records) < 3:
        return False
    types, flags = records[1].cells, _FLAG.findall(" ".join(records[2].cells))
    return (
        (any(cell in _KINDS for cell in types) or "class" in flags)
        and all(not cell or cell in _KINDS or " " in cell for cell in types)
        and all(flag in _ROLES or "=" in flag for flag in flags)
        # Otherwise these could be two rows of one-letter labels.
        and (records[2].filled < len(types) or any(len(flag) > 1 for flag in flags))
    )


def _declared(raw: RawColumn, declared_type: str, flags: str) -> RawColumn:
    kind = _KINDS.get(declared_type, "category" if declared_type else None)
    if kind == "date" and raw.text().cast(pl.Float64, strict=False).count():
        kind = "number"  # Orange's times may be plain seconds or years
    role = next((_ROLES[flag] for flag in _FLAG.findall(flags) if flag in _ROLES), None)
    return replace(raw, cells=raw.text().replace(["?", "~"], None), kind=kind, role=role)
