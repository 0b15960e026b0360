"""Turns any format's raw columns into named, typed columns, with a note for every guess."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from kernelviz.data.labels import merged_labels, near_matches
from kernelviz.data.looks import role_by_look
from kernelviz.data.names import distinct_names, numbered_names
from kernelviz.data.origin import ReadOptions
from kernelviz.data.reading.columns.codes import apply_codes, numbers_among
from kernelviz.data.reading.columns.kinds import DATE_NAME, Typed, plain_numbers, type_column
from kernelviz.data.reading.columns.spellings import GUARDED
from kernelviz.data.reading.columns.transposing import mirrored, offer_transposing, transposed
from kernelviz.data.reading.context import RawColumn, Reading, Remark
from kernelviz.data.table import Column, Role
from kernelviz.errors import KernelvizError, quoted_listing, suggestion

_ROLES: dict[str | None, Role] = {"set": "set", "series": "series", "text": "string"}
_ROLES |= {"category": "category"}


def laid_out(raws: list[RawColumn], reading: Reading) -> list[RawColumn]:
    """Turned if that is asked for, and named, with the cells still as they are written."""
    # Spare separators make columns with neither heading nor cells.
    raws = [raw for raw in raws if raw.heading or not raw.is_empty]
    if not raws or not len(raws[0].cells):
        raise KernelvizError("it has no rows." if raws else "it is empty.")
    if reading.options.transpose and "transpose" not in reading.found:
        raws = transposed(raws, reading)
    return _named(raws, reading)


def assemble(raws: list[RawColumn], reading: Reading) -> tuple[Column, ...]:
    options, raws = reading.options, laid_out(raws, reading)
    _check_names([raw.heading for raw in raws], options)
    missing, spellings = _by_column(options.column_missing), _by_column(options.labels)
    typed = _type_columns(raws, missing, reading)
    kinds, columns = dict(options.kinds), []
    # One note per remark, however many columns share it.
    remarked: dict[Remark, list[str]] = defaultdict(list)
    coded = list(apply_codes([each.column for each in typed], missing, reading))
    for raw, each, (column, remarks) in zip(raws, typed, coded, strict=True):
        if column.is_labels:
            if raw.role is None and column.name not in kinds:
                raw = replace(raw, role=role_by_look(column.name, column.levels))
            reading.progress("Checking the labels", 0.95)
            is_merged = column.name in options.merge_labels
            if (is_merged or raw.role in (None, "target")) and (alike := near_matches(column)):
                said = ("merged", "Keep them apart") if is_merged else ("there are", "Merge them")
                remarks = [Remark(f"{said[0]} {alike}", said[1], "merge_labels", not is_merged)]
            if is_merged:
                kind = column.kind if raw.kind or column.name in kinds else None
                column = merged_labels(column, spellings.get(column.name, []), kind)
        asked = _ROLES.get(kinds.get(column.name))
        is_open = raw.role in (None, "set") and column.name in kinds
        role = asked if is_open or asked in ("set", "series") else raw.role
        columns.append(replace(column, role=role) if role else column)
        for remark in (*each.remarks, *remarks):
            remarked[remark].append(column.name)
    for remark, names in remarked.items():
        text = f"{quoted_listing(names)}: {remark.text}."
        reading.note(text, remark.action, **_reversal(remark, names, reading))
    offer_transposing(columns, reading)
    return tuple(mirrored(columns, reading))


def _named(raws: list[RawColumn], reading: Reading) -> list[RawColumn]:
    headings = [re.sub(GUARDED, r"\1", raw.heading) for raw in raws]
    has_headings = any(headings)
    has_row_names = reading.options.row_names
    if has_row_names is None:
        has_row_names = has_headings and not headings[0] and _could_name_rows(raws[0])
        if has_row_names:
            text = "The first column has no heading, so it was read as row names."
            reading.note(text, "Read it as data", row_names=False)
    reading.found["row_names"] = has_row_names
    if has_row_names:
        raws[0] = replace(raws[0], role="id")
        headings[0] = headings[0] or "rownames"
    names = distinct_names(headings, reading.note) if has_headings else numbered_names(len(raws))
    return [replace(raw, heading=name) for raw, name in zip(raws, names, strict=True)]


def _could_name_rows(raw: RawColumn) -> bool:
    """Distinct labels or whole numbers. Dates and fractions are data."""
    column = type_column(raw, None, [], Reading(ReadOptions()), None).column
    is_whole = column.kind != "date" and (column.values == np.trunc(column.values)).all()
    return bool(is_whole) and len(np.unique(column.values)) == column.count == len(raw.cells)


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
    kinds: dict[str, Any] = {n: "text" if k == "set" else k for n, k in reading.options.kinds}
    numeric = (raw for raw in raws if kinds.get(raw.heading, raw.kind) in (None, "number"))
    ordinary = [raw for raw in numeric if not DATE_NAME.fullmatch(raw.heading)]
    ready = {each.column.name: each for each in plain_numbers(ordinary, reading)}

    def type_one(position: int, order: str | None = None) -> Typed:
        reading.progress("Reading columns", 0.6 + 0.3 * position / len(raws))
        raw = raws[position]
        if raw.heading in ready:
            return ready[raw.heading]
        spellings = list(filter(None, [*reading.options.missing, *missing.get(raw.heading, [])]))
        return type_column(raw, kinds.get(raw.heading), spellings, reading, order)

    typed = [type_one(position) for position in range(len(raws))]
    # One column that shows the order of day and month settles it for the others.
    dated = sorted((each for each in typed if each.date_order), key=lambda x: x.order_is_guess)
    if dated:
        order = reading.found["date_order"] = reading.options.date_order or dated[0].date_order
        for position, each in enumerate(typed):
            if each.order_is_guess and each.date_order != order:
                typed[position] = type_one(position, order)
    return typed


def _reversal(remark: Remark, names: list[str], reading: Reading) -> dict[str, Any]:
    """The changes to the options that undo a remark in these columns."""
    option, value, options = remark.option, remark.value, reading.options
    if option in ("kinds", "column_missing"):
        return {option: (*getattr(options, option), *((name, value) for name in names))}
    if option == "merge_labels":
        others = [name for name in options.merge_labels if name not in names]
        return {option: others + names if value else others}
    if option == "keep":
        given = {*options.missing, *(spelling for _, spelling in options.column_missing)}
        same = {each for each in given if {each, *numbers_among([each], reading)} & set(value)}
        by_column = [pair for pair in options.column_missing if pair[1] not in same]
        missing = [each for each in options.missing if each not in same]
        return {option: (*options.keep, *value), "missing": missing, "column_missing": by_column}
    return {option: value} if option else {}
