"""Turns what a Python caller passes (array, table or data frame) into points."""

import warnings
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from kernelviz.errors import KernelvizError, counted
from kernelviz.kernels.items.graph import is_graph
from kernelviz.kernels.items.inputs import items_from, kind_among, matrix_points, matrix_points_like
from kernelviz.kernels.items.molecules import are_smiles
from kernelviz.kernels.items.objects import look_like_lists, look_like_series, objects_of
from kernelviz.kernels.labels import respelling_note, respellings
from kernelviz.kernels.points import Feature, Points, find_feature, numbered_features

MAX_LEVELS = 200
_LONGEST_LABEL = 15

Wanted = Sequence[tuple[str | None, str]]


def as_points(data: Any, needed: Collection[str] | None = None, wanted: Wanted = ()) -> Points:
    """Read `data`. With `needed`, the columns outside it may hold anything."""
    if isinstance(data, Points):
        return data
    wanted = _with_molecules_found(data, wanted)
    kinds = [kind for _, kind in wanted]
    if "a matrix" in kinds:
        return matrix_points(_square(data))
    data = _as_columns(data, kinds)
    named = _named_columns(data)
    if named is None:
        matrix = _matrix(data)
        return _checked(_blanked(Points(matrix, numbered_features(matrix.shape[1])), needed))
    names = list(named)
    used = {names[find_feature(name, names)] for name in needed} if needed else set(names)
    cells = {name: _cells(data[named[name]]) for name in names if name in used}

    unnamed = {kind: _likeliest(cells, kind) for on, kind in wanted if on is None}

    def kinds_of(name: str) -> list[str]:
        own = [kind for on, kind in wanted if on and names[find_feature(on, names)] == name]
        return own or [kind for kind in unnamed if name in unnamed[kind]]

    cells = {name: _with_graphs_read(column, kinds_of(name)) for name, column in cells.items()}
    features = (
        _feature(name, cells[name], kinds_of(name), bool(wanted)) if name in used else Feature(name)
        for name in names
    )
    return _encoded(cells, tuple(features))


def _with_molecules_found(data: Any, wanted: Wanted) -> Wanted:
    """A block that takes molecules or numbers wants strings where the data has SMILES."""
    if all(kind != "molecules" for _, kind in wanted):
        return wanted
    found = [each for each in wanted if each[1] != "molecules"]
    if (named := _named_columns(data)) is None:
        first = next(iter(data), None) if np.iterable(data) else None
        return [*found, (None, "strings")] if isinstance(first, str) else found
    chosen = {on for on, kind in wanted if kind == "molecules"}
    for name in (name for name in named if name in chosen or None in chosen):
        texts = [cell for cell in _cells(data[named[name]])[:200] if isinstance(cell, str)]
        if texts and (len(named) == 1 or are_smiles(texts, name)):
            found.append((name, "strings"))
    return found


def _likeliest(cells: dict[str, np.ndarray], kind: str) -> list[str]:
    """The columns for a block that names none. Plain labels are left out, if others will do."""

    def fits(column: np.ndarray) -> bool:
        if column.ndim != 1 or not len(column) or not kind_among(column[0], [kind]):
            return False
        if not isinstance(column[0], str) or kind == "graphs":
            return True
        if kind == "series":
            return look_like_series(column[:50].tolist())
        texts = list(dict.fromkeys(map(str, column)))
        if kind == "sets":
            return look_like_lists(texts)
        is_label = 2 * len(texts) <= len(column) and max(map(len, texts)) < _LONGEST_LABEL
        return not is_label and not look_like_lists(texts)

    return [name for name, column in cells.items() if fits(column)] or list(cells)


def _square(data: Any) -> np.ndarray:
    """Where the rows are named after the columns, the columns are put in the rows' order."""
    if (named := _named_columns(data)) is None:
        return _matrix(data)
    keys = list(named.values())
    for rows, others in ((list(getattr(data, "index", ())), keys), (list(data[keys[0]]), keys[1:])):
        if len(set(rows)) == len(rows) > 1 and set(rows) <= set(others):
            keys = rows if isinstance(rows[0], str) or len(rows) == len(others) else keys
            break
    return np.column_stack([_matrix(data[key]) for key in keys])


def _as_columns(data: Any, kinds: Sequence[str]) -> Any:
    """For blocks that take items, a plain list is one column, and an array of objects several."""
    if not kinds or _named_columns(data) is not None:
        return data
    if isinstance(data, str | bytes | set | frozenset) or is_graph(data) or not np.iterable(data):
        raise KernelvizError("The data must be a list of items. Put a single one in a list.")
    rows = data.to_list() if hasattr(data, "to_list") else list(data)
    is_table = (isinstance(data, np.ndarray) or "sets" not in kinds) and "series" not in kinds
    is_table &= all(isinstance(row, list | tuple | np.ndarray) for row in rows)
    if is_table and len(set(map(len, rows))) == 1:
        return {f"x{n}": list(each) for n, each in enumerate(zip(*rows, strict=True), 1)}
    return {"x1": rows}


def as_equals(x: Points, z: Points) -> tuple[Points, Points]:
    """Both in one space, where neither's items count as new."""
    if not z.has_items or z.features[0].kind == "a matrix":
        return x, z
    features = tuple(f._replace(items=f.items and replace(f.items, new=0)) for f in z.features)
    return replace(x, features=features), replace(z, features=features)


def as_points_like(data: Any, like: Points, needed: Collection[str] | None = None) -> Points:
    """Read new rows into the space of `like`, by name where both have names."""
    if isinstance(data, Points):
        return data
    if like.features[0].kind == "a matrix" and len(like.features) == 1:
        return matrix_points_like(_square(data), like.features[0])
    kinds = [feature.kind for feature in like.features if feature.kind != "numbers"]
    data = _as_columns(data, kinds if like.features[0].name == "x1" else ())
    if len(like.features) == 1 and like.has_items and _named_columns(data) is None:
        data = {like.features[0].name: _as_columns(data, kinds)["x1"]}
    named, names = _named_columns(data), like.names
    used = [names[find_feature(name, names)] for name in needed] if needed else names
    if named is not None:
        absent = [name for name in used if name not in named]
        if not absent:
            return _encoded({name: _cells(data[named[name]]) for name in used}, like.features)
        if [f[:3] for f in like.features] != [f[:3] for f in numbered_features(len(names))]:
            raise KernelvizError(f"The new rows have no column “{absent[0]}”.")
    like.require_vectors("A bare array of new rows")
    matrix = _matrix(data)
    if matrix.shape[1] != like.values.shape[1]:
        raise KernelvizError(
            f"The new rows have {counted(matrix.shape[1], 'column')}, but the first ones have"
            f" {like.values.shape[1]}. (A one-dimensional array is one column.)"
        )
    return _checked(_blanked(like.with_values(matrix), needed))


def _blanked(points: Points, needed: Collection[str] | None) -> Points:
    if not needed:
        return points
    values, columns = np.zeros_like(points.values), points.columns_of(*needed)
    values[:, columns] = points.values[:, columns]
    return points.with_values(values)


def _named_columns(data: Any) -> dict[str, Any] | None:
    keys = list(data) if isinstance(data, Mapping) else getattr(data, "columns", None)
    if keys is None:
        return None
    if not any(isinstance(key, str) for key in keys):
        return {f"x{number}": key for number, key in enumerate(keys, 1)}
    named = {str(key): key for key in keys}
    if len(named) < len(keys):
        raise KernelvizError("Two columns have the same name.")
    return named


def _matrix(data: Any) -> np.ndarray:
    try:
        if np.ma.is_masked(data):
            data = data.astype(float).filled(np.nan)
        matrix = np.asarray(data.toarray() if hasattr(data, "toarray") else data)
        if matrix.dtype.kind in "cM":
            raise TypeError(f"it holds {matrix.dtype}")
        matrix = matrix.astype(float)  # A copy, so that a fit outlives changes to the array.
    except (TypeError, ValueError, OverflowError) as error:
        raise KernelvizError(f"The data must be a rectangle of real numbers: {error}.") from None
    if matrix.ndim not in (1, 2):
        raise KernelvizError(f"The data must have one or two dimensions, not {matrix.ndim}.")
    return matrix[:, None] if matrix.ndim == 1 else matrix


def _cells(column: Any) -> np.ndarray:
    """Numbers that a frame declares to be a category become labels."""
    if type(getattr(column, "dtype", None)).__name__ == "CategoricalDtype":
        return np.array([None if cell != cell else str(cell) for cell in column], dtype=object)
    if getattr(getattr(column, "dtype", None), "tz", None):  # pandas would give objects
        return column.to_numpy("datetime64[ms]")
    is_list = isinstance(column, list | tuple)
    if is_list and not all(isinstance(cell, Real | np.datetime64) for cell in column):
        return np.fromiter(column, object, len(column))
    return np.asarray(column)


def _with_graphs_read(cells: np.ndarray, kinds: Sequence[str]) -> np.ndarray:
    """Once, as reading them takes longer than their Gram matrix."""
    if cells.ndim != 1 or not len(cells) or kind_among(cells[0], kinds) != "graphs":
        return cells
    return np.fromiter(objects_of(cells.tolist(), "graphs", ""), object, len(cells))


def _feature(name: str, cells: np.ndarray, kinds: Sequence[str], has_items: bool) -> Feature:
    if cells.ndim != 1 or cells.dtype.kind not in "OUS" or not len(cells):
        return Feature(name)
    first = next((cell for cell in cells if not isinstance(cell, float | None)), None)
    if kind := kind_among(first, kinds):
        return Feature(name, items=items_from(cells.tolist(), kind))
    if has_items and (kind := kind_among(first, ("sets", "graphs"))) and not isinstance(first, str):
        return Feature(name, items=items_from(cells.tolist(), kind))  # The block will refuse it.
    if not any(isinstance(cell, str | bytes) for cell in cells):
        return Feature(name)
    levels = sorted({str(cell) for cell in cells})
    if len(levels) > MAX_LEVELS and has_items:
        return Feature(name, items=items_from(cells.tolist(), "strings"))
    if len(levels) > MAX_LEVELS:
        raise KernelvizError(
            f"“{name}” holds {len(levels):,} different texts; a category may have {MAX_LEVELS}."
            " Leave the column out, choose columns with on=[…], or use a block such as ngram."
        )
    return Feature(name, tuple(levels))


def _encoded(cells: dict[str, np.ndarray], features: tuple[Feature, ...]) -> Points:
    """Features without cells are ones that the kernel does not use, and become zeros."""
    shapes = {column.shape for column in cells.values()}
    if len(shapes) != 1 or len(shape := shapes.pop()) != 1:
        raise KernelvizError("The data needs one or more flat columns, all of one length.")
    columns, grown = [], []
    for feature in features:
        if items := feature.items:
            objects = objects_of(cells[feature.name].tolist(), items.kind, items.separator)
            items, numbers = items.with_more(objects)
            columns.append(numbers.astype(float))
        else:
            is_used = feature.name in cells
            columns.append(_numbers(feature, cells[feature.name]) if is_used else np.zeros(shape))
        grown.append(feature._replace(items=items))
    return _checked(Points(np.column_stack(columns), tuple(grown)))


def _is_label(cell: Any) -> bool:
    return isinstance(cell, str | bytes) or (isinstance(cell, Real) and cell == cell)


def _numbers(feature: Feature, cells: np.ndarray) -> np.ndarray:
    if feature.levels:
        labels = cells.astype(str)
        if taken := respellings(np.unique(labels).tolist(), feature.levels):
            warnings.warn(respelling_note(feature.name, taken), stacklevel=2)
            labels = np.array([taken.get(label, label) for label in labels.tolist()])
        indicators = (labels[:, None] == np.array(feature.levels)).astype(float)
        indicators[[not _is_label(cell) for cell in cells]] = np.nan
        return indicators
    if cells.dtype.kind == "M":
        return (cells - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")
    try:
        return cells.astype(float, casting="same_kind" if cells.dtype.kind == "c" else "unsafe")
    except (TypeError, ValueError, OverflowError):
        raise KernelvizError(f"“{feature.name}” holds cells that are not real numbers.") from None


def _checked(points: Points) -> Points:
    if points.values.size == 0:
        raise KernelvizError("The data is empty.")
    if not np.isfinite(points.values).all():
        row, column = np.argwhere(~np.isfinite(points.values))[0]
        names = np.repeat(points.names, [feature.width for feature in points.features])
        raise KernelvizError(f"Row {row + 1} has a missing or infinite value in “{names[column]}”.")
    return points
