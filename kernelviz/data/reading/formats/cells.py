"""Makes raw columns from what libraries give: arrays, and Python's own values."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from kernelviz.data.reading.columns.numbers import EXACT_DIGITS
from kernelviz.data.reading.context import RawColumn
from kernelviz.data.reading.limits import check_shape
from kernelviz.data.reading.text.records import BLANKS
from kernelviz.data.target import MAX_CLASSES
from kernelviz.errors import KernelvizError
from kernelviz.kernels.items.objects import set_text

_EXACT = 10**EXACT_DIGITS
_TARGET_NAME = re.compile(r"(?i)target|y|class|labels?|cell[ _.]?types?|condition|louvain|leiden")


def text_cells(cells: Iterable[str | None]) -> pl.Series:
    """Stripped, and null where empty. JSON can spell half a character, which UTF-8 cannot."""
    if not isinstance(cells, pl.Series):
        cells = [cell and cell.encode(errors="replace").decode() for cell in cells]
    return pl.Series(cells, dtype=pl.String).str.strip_chars(BLANKS).replace("", None)


def array_columns(name: str, array: Any) -> Iterator[RawColumn]:
    """One column, or one for each field of a record and each entry of a row. It may be sparse."""
    width = math.prod(array.shape[1:])
    check_shape(array.shape[0], width)
    array = array.toarray() if hasattr(array, "toarray") else array
    if array.dtype.names:
        for field in array.dtype.names:
            yield from array_columns(field, array[field])
    elif array.ndim > 1:
        for at, values in enumerate(array.reshape(len(array), width).T, 1):
            numbered = f"{name}_{at}" if name else f"x{at}"
            yield from array_columns(name if name and width == 1 else numbered, values)
    elif array.dtype == object:
        yield from value_columns(name, array.tolist())
    else:
        yield RawColumn(name or "x1", _cells(array), "category" if array.dtype == bool else None)


def _cells(values: np.ndarray) -> pl.Series | np.ndarray:
    kind = values.dtype.kind
    if kind in "iuf":
        with np.errstate(all="ignore"):
            return values.astype(np.float64) + 0.0  # the sum quiets signalling NaNs
    if kind in "Mm":
        return values.astype("datetime64[ms]") if kind == "M" else values / np.timedelta64(1, "s")
    if kind not in "bSU":
        raise KernelvizError(f"it holds {values.dtype.name} values, not real numbers or text.")
    return text_cells(np.char.decode(values, errors="replace") if kind == "S" else map(str, values))


def value_columns(name: str, values: list[Any]) -> Iterator[RawColumn]:
    """Records and vectors of one length become several columns, and lists of words become sets."""
    present = [value for value in values if value is not None]
    types = set(map(type, present))
    members = {type(each) for value in present for each in value} if types == {list} else set()
    if types == {dict}:
        keys = dict.fromkeys(key for value in present for key in value)
        check_shape(len(values), len(keys))
        for key in keys:
            inner = [value.get(key) if value else None for value in values]
            yield from value_columns(f"{name}.{key}" if name else key, inner)
    elif types == {list} and name and members <= {str, type(None)}:
        sets = (None if each is None else set_text(filter(None, each)) for each in values)
        yield RawColumn(name, text_cells(sets), "text")
    elif types == {list} and len(lengths := set(map(len, present))) == 1:
        check_shape(len(values), width := lengths.pop())
        for at in range(width):
            inner = [value[at] if value else None for value in values]
            yield from value_columns(name and f"{name}_{at + 1}", inner)
    elif types <= {int, float} and all(abs(n) < _EXACT for n in present if type(n) is int):
        yield RawColumn(name, np.array(values, np.float64))
    else:
        texts = (v if isinstance(v, str | None) else json.dumps(v, default=str) for v in values)
        yield RawColumn(name, text_cells(texts), "category" if types == {bool} else None)


def as_descriptions(facts: list[RawColumn]) -> list[RawColumn]:
    """What is known about each vector is no feature. The likeliest class is the target."""
    named = [each for each in facts if _TARGET_NAME.fullmatch(each.heading)]
    labels = [each for each in named + facts[::-1] if isinstance(each.cells, pl.Series)]
    most = min(MAX_CLASSES, len(facts[0].cells) / 2) if facts else 0
    classes = [each for each in labels if 2 <= each.text().n_unique() <= most]
    target = next(iter(classes + [each for each in named if each.heading in ("y", "target")]), None)
    return [replace(each, role="target" if each is target else "id") for each in facts]
