"""Makes tables and columns from arrays, dicts and data frames, importing no frame library."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from kernelviz.data.labels import label_column, near_matches
from kernelviz.data.looks import role_by_look
from kernelviz.data.names import distinct_names, numbered_names
from kernelviz.data.table import Column, Kind, Table
from kernelviz.errors import KernelvizError, counted, listing
from kernelviz.kernels.items.graph import is_graph, is_node_link
from kernelviz.kernels.items.objects import objects_of, set_text

_CATEGORICAL_DTYPES = {"CategoricalDtype", "Categorical", "Enum"}
_MISSING_TYPES = {"NoneType", "NAType", "NaTType", "MaskedConstant"}
_CONTAINERS = (list, tuple, set, dict, np.ndarray)


def as_table(data: Any, name: str = "data") -> Table:
    """A table from a frame, a dict of columns or an array, whose columns become x1, x2, ..."""
    if isinstance(data, Table):
        return data
    pairs = _named_values(data)
    if not pairs:
        raise KernelvizError("The data has no columns.")
    notes: list[str] = []
    names = distinct_names([str(heading) for heading, _ in pairs], notes.append)
    columns = [
        _convert(column_name, values) for column_name, (_, values) in zip(names, pairs, strict=True)
    ]
    _check_lengths(columns)
    if infinite := [f"“{column.name}”" for column in columns if np.isinf(column.values).any()]:
        notes.append(f"{listing(infinite)}: infinite values count as missing.")
    plain = (column for column in columns if column.kind == "category" and column.role is None)
    notes += [
        f"“{each.name}”: there are {alike}." for each in plain if (alike := near_matches(each))
    ]
    return Table(name, tuple(map(_without_infinities, columns)), tuple(notes))


def as_column(name: str, values: Any) -> Column:
    """A column that holds a copy of the values. None, NaN and infinities are missing."""
    return _without_infinities(_convert(name, values))


def _named_values(data: Any) -> list[tuple[Any, Any]]:
    if hasattr(data, "collect_schema") and hasattr(data, "collect"):  # a lazy polars frame
        data = data.collect()
    if is_graph(data):
        raise KernelvizError("The data must be a list of graphs. A kernel compares two or more.")
    if hasattr(data, "get_columns"):  # polars
        return [(series.name, series) for series in data.get_columns()]
    if isinstance(data, Mapping) or (hasattr(data, "columns") and hasattr(data, "items")):
        return _index_of_matrix(data) + list(data.items())
    array = _as_array(data)
    if array.dtype.names:
        return [(field, array[field]) for field in array.dtype.names]
    if array.ndim == 0:
        raise KernelvizError(
            f"The data must be an array, a data frame or a dict of columns, "
            f"not {type(data).__name__}."
        )
    if array.ndim > 2:
        raise KernelvizError(f"The data has {array.ndim} dimensions; it needs one or two.")
    if array.ndim == 2:
        return list(zip(numbered_names(array.shape[1]), array.T, strict=True))
    if array.dtype == object and all(isinstance(row, list | tuple | np.ndarray) for row in array):
        if any(map(len, array)) and all(isinstance(cell, str) for row in array for cell in row):
            return [("x1", array)]
        raise KernelvizError(
            "The rows have different lengths." if len(array) else "The data has no rows."
        )
    return [("x1", data)]


def _index_of_matrix(frame: Any) -> list[tuple[Any, Any]]:
    """pandas keeps a matrix's row names apart from its columns, and perhaps in another order."""
    index = list(getattr(frame, "index", ()))
    is_matrix = index != list(range(len(index))) and len(index) <= len(frame.columns)
    is_matrix = is_matrix and (isinstance(index[0], str) or len(index) == len(frame.columns))
    if is_matrix and set(index) <= set(frame.columns):
        return [(frame.index.name or "item", list(map(str, index)))]
    return []


def _check_lengths(columns: list[Column]) -> None:
    first = columns[0]
    for column in columns:
        if len(column.values) != len(first.values):
            raise KernelvizError(
                f"The columns have different lengths: “{first.name}” has "
                f"{counted(len(first.values), 'row')} and “{column.name}” has "
                f"{len(column.values):,}."
            )
    if not len(first.values):
        raise KernelvizError("The data has no rows.")


def _as_array(values: Any) -> np.ndarray:
    if hasattr(values, "toarray"):  # a sparse matrix
        return values.toarray()
    if getattr(getattr(values, "dtype", None), "tz", None):  # pandas gives the instants in UTC
        return values.to_numpy("datetime64[ms]")
    if np.ma.is_masked(values):
        return np.array(values.tolist(), dtype=object)
    if isinstance(values, list | tuple) and any(map(is_graph, values[:5])):
        return np.fromiter(values, object, len(values))  # Or numpy would unpack their nodes.
    try:
        # Left to itself, numpy would turn ["a", nan] into two strings.
        return np.asarray(values, dtype=object if isinstance(values, list | tuple) else None)
    except (TypeError, ValueError) as error:
        raise KernelvizError(f"The values do not form an array: {error}") from None


def _convert(name: str, values: Any) -> Column:
    array = _as_array(values)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        found = f"an array of shape {array.shape}" if array.ndim else type(values).__name__
        raise KernelvizError(f"“{name}” must be a list with one value per row, not {found}.")
    if type(getattr(values, "dtype", None)).__name__ in _CATEGORICAL_DTYPES:
        return _labels(name, _cells(array), "category")
    if array.dtype.kind in "iuf":
        return Column(name, "number", array.astype(np.float64))
    if array.dtype.kind == "M":
        return Column(name, "date", array.astype("datetime64[ms]"))
    if array.dtype.kind == "m":
        return Column(name, "number", array / np.timedelta64(1, "s"))
    return _from_cells(name, _cells(array))


def _cells(array: np.ndarray) -> list[Any]:
    """Python objects, with None for every kind of missing value."""
    objects = list(array) if array.dtype.kind in "Mm" else array.tolist()
    return [None if _is_missing(cell) else cell for cell in objects]


def _is_missing(cell: Any) -> bool:
    if isinstance(cell, str):
        return not cell
    if isinstance(cell, float | Decimal | np.generic):
        return bool(cell != cell)
    return type(cell).__name__ in _MISSING_TYPES


def _from_cells(name: str, cells: list[Any]) -> Column:
    types = {type(cell) for cell in cells if cell is not None}

    def all_are(*wanted: type) -> bool:
        return all(issubclass(found, wanted) for found in types)

    if types and all_are(set, frozenset, list, tuple, np.ndarray):
        members = (
            each for cell in cells if isinstance(cell, list | tuple | np.ndarray) for each in cell
        )
        if any(isinstance(each, float | np.floating | np.ndarray) for each in members):
            return _series(name, cells)
        return replace(
            _labels(name, [None if c is None else set_text(c) for c in cells], "text"), role="set"
        )
    if types and all(is_graph(cell) or is_node_link(cell) for cell in cells if cell is not None):
        rows = [row for row, cell in enumerate(cells) if cell is not None]
        graphs = iter(objects_of([cells[row] for row in rows], "graphs", "", rows))
        texts = [None if cell is None else next(graphs).text() for cell in cells]
        return replace(_labels(name, texts, "text"), role="graph")
    for found in types:
        if issubclass(found, (*_CONTAINERS, complex, np.complexfloating)):
            raise KernelvizError(
                f"“{name}” holds {found.__name__} values. "
                "A cell must be a real number, a date, a boolean, a string or a collection."
            )
    if types and all_are(bool, np.bool_):
        return _labels(name, cells, "category")
    if types and all_are(timedelta, np.timedelta64):
        return _convert(name, np.array(cells, dtype="timedelta64[us]"))
    if all_are(Real, Decimal):
        try:
            return Column(name, "number", np.array(cells, dtype=np.float64))
        except OverflowError:
            raise KernelvizError(f"“{name}” holds a number too large to compute with.") from None
    if all_are(date, np.datetime64):
        return Column(name, "date", np.array([_in_utc(c) for c in cells], dtype="datetime64[ms]"))
    column = _labels(name, cells)
    return replace(column, role=role_by_look(name, column.levels))


def _in_utc(cell: Any) -> Any:
    if isinstance(cell, datetime) and cell.tzinfo:
        return cell.astimezone(UTC).replace(tzinfo=None)
    return cell


def _labels(name: str, cells: list[Any], kind: Kind | None = None) -> Column:
    positions: dict[str, int] = {}
    codes = [
        -1 if cell is None else positions.setdefault(_label(cell), len(positions)) for cell in cells
    ]
    return label_column(name, list(positions), np.array(codes, dtype=np.int32), kind)


def _label(cell: Any) -> str:
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    # Whole-number categories arrive as floats once one of them is missing.
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _without_infinities(column: Column) -> Column:
    infinite = np.isinf(column.values)
    if not infinite.any():
        return column
    return Column(column.name, "number", np.where(infinite, np.nan, column.values))


def _series(name: str, cells: Sequence[Any]) -> Column:
    rows = [row for row, cell in enumerate(cells) if cell is not None]
    series = iter(objects_of([cells[row] for row in rows], "series", "", rows))
    texts = [None if cell is None else json.dumps(next(series)) for cell in cells]
    return replace(_labels(name, texts, "text"), role="series")
