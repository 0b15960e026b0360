"""Turns any format's raw columns into named, typed columns, with a note for every guess."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, cast

import numpy as np

from kernelviz.data.looks import role_by_look
from kernelviz.data.origin import ByColumn, ReadOptions
from kernelviz.data.reading.columns.bulk import plain_numbers
from kernelviz.data.reading.columns.codes import apply_codes
from kernelviz.data.reading.columns.kinds import DATE_NAME, Typed, type_column
from kernelviz.data.reading.columns.merging import merge_labels, offer_merge
from kernelviz.data.reading.columns.names import distinct_names, numbered_names
from kernelviz.data.reading.context import RawColumn, Reading, Remark
from kernelviz.data.table import Column, Kind, Role
from kernelviz.errors import KernelvizError, quoted_listing, suggestion

_ROW_NAMES = "rownames"
_ROLES: dict[str | None, Role] = {
    "set": "set",
    "series": "series",
    "text": "string",
    "category": "category",
}


def assemble(raws: list[RawColumn], reading: Reading) -> tuple[Column, ...]:
    options = reading.options
    if not raws or not len(raws[0].cells):
        raise KernelvizError("it has no rows.")
    raws = _named(raws, reading)
    _check_names([raw.heading for raw in raws], options)
    missing = _by_column(options.column_missing)
    spellings = _by_column(options.labels)
    typed = _type_columns(raws, missing, reading)
    kinds, to_merge = dict(options.kinds), set(options.merge_labels)
    columns = []
    # One note per remark, however many columns share it.
    remarked: dict[Remark, list[str]] = defaultdict(list)
    coded = list(apply_codes([each.column for each in typed], missing, reading))
    for raw, each, (column, remarks) in zip(raws, typed, coded, strict=True):
        if column.is_labels:
            if raw.role is None and column.name not in kinds:
                raw = replace(raw, role=role_by_look(column.name, column.levels))
            reading.progress("Checking the labels", 0.95)
            if column.name in to_merge:
                is_fixed = bool(raw.kind or column.name in kinds)
                column, remarks = merge_labels(column, spellings.get(column.name, []), is_fixed)
            elif raw.role in (None, "target"):
                remarks = offer_merge(column)
        asked = _ROLES.get(kinds.get(column.name))
        is_open = raw.role in (None, "set")
        role = (
            asked if asked in ("set", "series") or (is_open and column.name in kinds) else raw.role
        )
        columns.append(replace(column, role=role) if role else column)
        for remark in (*each.remarks, *remarks):
            remarked[remark].append(column.name)
    for remark, names in remarked.items():
        text = f"{quoted_listing(names)}: {remark.text}."
        reading.note(text, remark.action, **_reversal(remark, names, options))
    return tuple(columns)


def _named(raws: list[RawColumn], reading: Reading) -> list[RawColumn]:
    # Spare separators make columns with neither heading nor cells.
    raws = [raw for raw in raws if raw.heading or _is_filled(raw)]
    if not raws:
        raise KernelvizError("it is empty.")
    headings = [raw.heading for raw in raws]
    has_headings = any(headings)
    has_row_names = reading.options.row_names
    if has_row_names is None:
        has_row_names = has_headings and not headings[0] and _could_name_rows(raws[0])
        if has_row_names:
            reading.note(
                "The first column has no heading, so it was read as row names.",
                "Read it as data",
                row_names=False,
            )
    reading.found["row_names"] = has_row_names
    if has_row_names:
        raws[0] = replace(raws[0], role="id")
        headings[0] = headings[0] or _ROW_NAMES
    names = distinct_names(headings, reading.note) if has_headings else numbered_names(len(raws))
    return [replace(raw, heading=name) for raw, name in zip(raws, names, strict=True)]


def _is_filled(raw: RawColumn) -> bool:
    return (
        not np.isnan(raw.cells).all()
        if isinstance(raw.cells, np.ndarray)
        else raw.cells.count() > 0
    )


def _could_name_rows(raw: RawColumn) -> bool:
    """Distinct labels or whole numbers. Dates and fractions are data."""
    column = type_column(raw, None, [], Reading(ReadOptions())).column
    if column.is_labels:
        return len(column.levels) == len(column.values)
    values = column.values
    is_whole = column.kind == "number" and bool((values == np.trunc(values)).all())
    return is_whole and len(np.unique(values)) == len(values)


def _check_names(names: list[str], options: ReadOptions) -> None:
    pairs = (*options.kinds, *options.column_missing, *options.labels)
    absent = {*(name for name, _ in pairs), *options.merge_labels}.difference(names)
    if absent and not options.ignore_absent:
        name = min(absent)
        raise KernelvizError(f"it has no column “{name}”. {suggestion(name, names)}")


def _by_column(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    for name, value in pairs:
        values.setdefault(name, []).append(value)
    return values


def _type_columns(
    raws: list[RawColumn], missing: dict[str, list[str]], reading: Reading
) -> list[Typed]:
    kinds = cast(
        dict[str, Kind], {n: "text" if k == "set" else k for n, k in reading.options.kinds}
    )

    ordinary = [
        raw
        for raw in raws
        if kinds.get(raw.heading, raw.kind) in (None, "number")
        and not DATE_NAME.fullmatch(raw.heading)
    ]
    ready = {each.column.name: each for each in plain_numbers(ordinary, reading)}

    def type_one(position: int, order: str | None = None) -> Typed:
        reading.progress("Reading columns", 0.6 + 0.3 * position / len(raws))
        raw = raws[position]
        if raw.heading in ready:
            return ready[raw.heading]
        spellings = [*reading.options.missing, *missing.get(raw.heading, [])]
        return type_column(
            raw, kinds.get(raw.heading), list(filter(None, spellings)), reading, order
        )

    typed = [type_one(position) for position in range(len(raws))]
    # One column that shows the order of day and month settles it for the others.
    dated = sorted((each for each in typed if each.date_order), key=lambda x: x.order_is_guess)
    if dated:
        order = reading.found["date_order"] = reading.options.date_order or dated[0].date_order
        for position, each in enumerate(typed):
            if each.order_is_guess and each.date_order != order:
                typed[position] = type_one(position, order)
    return typed


def _reversal(remark: Remark, names: list[str], options: ReadOptions) -> dict[str, Any]:
    """The changes to the options that undo a remark in these columns."""
    option, value = remark.option, remark.value
    if option == "kinds":
        return {option: (*options.kinds, *((name, value) for name in names))}
    if option == "column_missing":
        added: ByColumn = tuple((name, code) for name in names for code in value)
        return {option: (*options.column_missing, *added)}
    if option == "merge_labels":
        others = [name for name in options.merge_labels if name not in names]
        return {option: others + names if value else others}
    if option == "keep":
        return {
            option: (*options.keep, *value),
            "missing": [each for each in options.missing if not _is_among(each, value)],
            "column_missing": [
                pair for pair in options.column_missing if not _is_among(pair[1], value)
            ],
        }
    return {option: value} if option else {}


def _is_among(spelling: str, codes: tuple[str, ...]) -> bool:
    try:
        return float(spelling.replace(",", ".").replace("−", "-")) in map(float, codes)
    except ValueError:
        return spelling in codes
