"""Turns cells, or a Python caller's values, into strings, sets and graphs."""

import csv
import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from kernelviz.errors import KernelvizError
from kernelviz.kernels.items.collection import ItemKind
from kernelviz.kernels.items.graph import as_graph
from kernelviz.progress import checkpoint

_SEPARATORS = (";", "|", "\t", ",")
_BRACKETS = ("[]", "{}", "()")
_LOOKED_AT = 2000
_BETWEEN_NUMBERS = re.compile(r"\s*[,;|]\s*|\s+")
_DECIMAL_COMMAS = re.compile(r"[\s\[(]*-?\d+(,\d+)?([\s;|]+-?\d+(,\d+)?)+[\s\])]*")
_QUOTED = re.compile("'([^']*)'|\"([^\"]*)\"")


def objects_of(
    values: Sequence[Any], kind: ItemKind, separator: str, rows: Sequence[int] = ()
) -> tuple[Any, ...]:
    """`rows` says where each value stands, for a message."""
    found = []
    for place, value in enumerate(values):
        if place % 500 == 0:
            checkpoint()
        try:
            found.append(_object(value, kind, separator))
        except KernelvizError as error:
            row = rows[place] if len(rows) else place
            raise KernelvizError(f"Item {row + 1:,}: {error}.") from None
    return tuple(found)


def _object(value: Any, kind: ItemKind, separator: str) -> Any:
    if value is None or (isinstance(value, float) and value != value):
        raise KernelvizError("it is missing")
    if kind == "graphs":
        return as_graph(value)
    if kind == "series":
        return as_series(value)
    if isinstance(value, bytes):
        value = value.decode(errors="backslashreplace")
    if isinstance(value, str):
        return members_of(value, separator) if kind == "sets" else str(value)
    if kind == "sets" and isinstance(value, set | frozenset | list | tuple | np.ndarray):
        with suppress(TypeError):
            return frozenset(value)
    wanted = "a set of plain values" if kind == "sets" else "a string"
    raise KernelvizError(f"it is {type(value).__name__}, where {wanted} is needed")


def as_series(value: Any) -> tuple[Any, ...]:
    """Numbers, or for each step a tuple of them. Text holds them as JSON, or between separators."""
    try:
        if isinstance(value, str):
            if _DECIMAL_COMMAS.fullmatch(value):
                value = value.replace(",", ".")
            is_nested = value.replace(" ", "").startswith("[[")
            value = (
                json.loads(value) if is_nested else _BETWEEN_NUMBERS.split(value.strip(" []()\n"))
            )
        steps = np.array(value, float)
    except (TypeError, ValueError, OverflowError, RecursionError):
        raise KernelvizError("it is not a list of numbers") from None
    if steps.ndim not in (1, 2) or not steps.size or not (np.abs(steps) < 1e100).all():
        raise KernelvizError("a series needs one or more steps, with a finite number at each")
    return tuple(steps.ravel().tolist() if steps.size == len(steps) else map(tuple, steps.tolist()))


def look_like_series(cells: Sequence[str]) -> bool:
    """Lists of four numbers or more, with decimals. Lists of whole numbers are more often sets."""
    some, lists = cells[:: 1 + len(cells) // 50], []
    for cell in some:
        with suppress(KernelvizError):  # A few mistyped cells are then refused by their rows.
            lists.append(np.ravel(as_series(cell)))
    is_long = len(lists) >= 0.8 * len(some) > 0 and np.median(list(map(len, lists))) >= 4
    return bool(is_long and 2 * sum((each % 1).any() for each in lists) > len(lists))


def separator_of(cells: Iterable[str]) -> str:
    """The one that most cells hold; failing all, spaces."""
    some = list(cells)[:_LOOKED_AT]
    counts = {sign: sum(sign in cell for cell in some) for sign in _SEPARATORS}
    return max(counts, key=counts.__getitem__) if any(counts.values()) else " "


def members_of(cell: str, separator: str) -> frozenset[str]:
    cell = cell.strip()
    if cell == "set()":
        return frozenset()
    if is_bracketed(cell):
        with suppress(ValueError, RecursionError):
            return frozenset(map(str, json.loads(cell)))
        cell = cell[1:-1]
        if not _QUOTED.sub("", cell).strip(", \n"):  # As Python and numpy print strings.
            return frozenset(map("".join, _QUOTED.findall(cell)))
    parts = cell.split(separator)
    if '"' in cell:
        with suppress(csv.Error):
            parts = next(csv.reader([cell], delimiter=separator, skipinitialspace=True))
    members = (part.strip() for part in parts)
    return frozenset(m[1:-1] if m[0] + m[-1] in ("''", '""') else m for m in members if m)


def is_bracketed(cell: str) -> bool:
    return cell[:1] + cell[-1:] in _BRACKETS or cell == "set()"


def set_text(members: Iterable[object]) -> str:
    return json.dumps(sorted(set(map(str, members))), ensure_ascii=False)


def look_like_lists(cells: Sequence[str]) -> bool:
    """Brackets all round, or varying numbers of members that recur. Prose and names do not."""
    some = cells[:: 1 + len(cells) // _LOOKED_AT]
    if all(map(is_bracketed, some)):
        return any(len(members_of(cell, separator_of([cell]))) > 1 for cell in some)
    if (separator := separator_of(some)) == " ":
        return False
    sets = [members_of(cell, separator) for cell in some]
    sizes, distinct = [len(each) for each in sets], frozenset().union(*sets)
    is_usual = 3 * sum(size > 1 for size in sizes) >= len(sets) and len(set(sizes)) > 1
    return is_usual and len(distinct) <= 0.5 * sum(sizes)
