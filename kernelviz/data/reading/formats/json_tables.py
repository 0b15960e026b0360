"""Reads tables from JSON and JSON Lines: records, rows, or columns."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from kernelviz.data.reading import limits
from kernelviz.data.reading.context import RawColumn, Reading
from kernelviz.data.reading.formats.cells import text_cells, value_columns
from kernelviz.data.reading.limits import check_file_size, check_shape
from kernelviz.data.reading.source.json_text import json_values
from kernelviz.errors import KernelvizError, quoted_listing


def read_json(data: bytes, reading: Reading) -> list[RawColumn]:
    check_file_size(len(data), limits.MAX_JSON_BYTES)
    values = json_values(data)
    reading.found["decimal"] = "."
    table, columns = values[0] if len(values) == 1 else values, []
    for column in _of_object(table, reading) if isinstance(table, dict) else _of_rows(table):
        reading.progress("Reading columns", 0.4)
        columns.append(replace(column, heading=text_cells([column.heading])[0] or ""))
        check_shape(len(column.cells), len(columns))
    return columns


def _of_rows(rows: Any, names: Any = None) -> Iterator[RawColumn]:
    """Records; or lists, which may stand under a first list of headings."""
    if not isinstance(rows, list) or not rows:
        raise KernelvizError("it has no rows.")
    for number, row in enumerate(rows, 1):
        if not isinstance(row, dict | list) or type(row) is not type(rows[0]):
            raise KernelvizError(f"its item {number:,} is not a record, or a row, like the first.")
        if isinstance(row, list) and len(row) != len(names or rows[0]):
            raise KernelvizError(f"its row {number:,} is not as long as the first.")
    if not names and isinstance(rows[0], list) and _are_words(rows[0]) and not _are_words(rows[-1]):
        names, *rows = rows
    if not names or isinstance(rows[0], dict):
        yield from value_columns("", rows)
        return
    for name, values in zip(names, zip(*rows, strict=True), strict=True):
        yield from value_columns(str(name), list(values))


def _are_words(row: list[Any]) -> bool:
    return all(isinstance(cell, str) for cell in row)


def _of_object(whole: dict[str, Any], reading: Reading) -> Iterator[RawColumn]:
    """The layouts that pandas writes, a list of records inside a wrapper, or a single record."""
    lists = {name: value for name, value in whole.items() if isinstance(value, list) and value}
    if {"columns", "data"} <= lists.keys() and isinstance(lists["data"][0], list):
        if len(index := lists.get("index", [])) == len(lists["data"]):
            yield from _row_names(index)
        yield from _of_rows(lists["data"], lists["columns"])
    elif records := dict(sorted(_record_lists(whole), key=lambda found: -len(found[1]))):
        reading.check_sheet(list(records))
        reading.chose_sheet(name := reading.options.sheet or next(iter(records)))
        yield from _of_rows(records[name])
    elif 2 * len(lists) > len(whole):
        rows = len(max(lists.values(), key=lambda each: (isinstance(each[0], list), len(each))))
        chosen = [name for name, values in lists.items() if len(values) == rows]
        if others := [name for name in whole if name not in chosen]:
            reading.note(f"Left out {quoted_listing(others)}: no list of {rows:,} values.")
        for name in chosen:
            yield from value_columns(name, lists[name])
    elif whole and all(isinstance(value, dict) for value in whole.values()):
        inner = list(dict.fromkeys(key for value in whole.values() for key in value))
        check_shape(max(len(whole), len(inner)), min(len(whole), len(inner)))
        # The rows are whichever keys are numbers, or else the more numerous.
        if max(whole, inner, key=lambda keys: (all(map(str.isdecimal, keys)), len(keys))) is inner:
            whole = {row: {name: cells.get(row) for name, cells in whole.items()} for row in inner}
        if not all(map(str.isdecimal, whole)) and not reading.options.transpose:
            reading.note(f"The rows are {quoted_listing(whole)}.", "Transpose", transpose=True)
        yield from _row_names(list(whole))
        yield from _of_rows(list(whole.values()))
    else:
        yield from _of_rows([whole])


def _record_lists(whole: dict[str, Any], path: str = "") -> Iterator[tuple[str, list[Any]]]:
    for name, value in whole.items():
        if isinstance(value, dict):
            yield from _record_lists(value, f"{path}{name}.")
        elif isinstance(value, list) and value and isinstance(value[0], dict) and path != "schema.":
            yield path + name, value


def _row_names(index: list[Any]) -> Iterator[RawColumn]:
    if (names := list(map(str, index))) != list(map(str, range(len(index)))):
        yield RawColumn("rownames", text_cells(names), role="id")
