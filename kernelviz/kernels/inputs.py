"""Turns what a Python caller passes (array, table or data frame) into points."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from kernelviz.errors import KernelvizError, counted
from kernelviz.kernels.points import Feature, Points, find_feature, numbered_features

MAX_LEVELS = 200


def as_points(data: Any, needed: Collection[str] | None = None) -> Points:
    """Read `data`. With `needed`, the columns outside it may hold anything."""
    if isinstance(data, Points):
        return data
    named = _named_columns(data)
    if named is None:
        matrix = _matrix(data)
        return _checked(_blanked(Points(matrix, numbered_features(matrix.shape[1])), needed))
    names = list(named)
    used = {names[find_feature(name, names)] for name in needed} if needed else set(names)
    cells = {name: _cells(data[named[name]]) for name in names if name in used}
    features = (_feature(name, cells[name]) if name in used else Feature(name) for name in names)
    return _encoded(cells, tuple(features))


def as_points_like(data: Any, like: Points, needed: Collection[str] | None = None) -> Points:
    """Read new rows into the space of `like`, by name where both have names."""
    if isinstance(data, Points):
        return data
    named, names = _named_columns(data), like.names
    used = [names[find_feature(name, names)] for name in needed] if needed else names
    if named is not None:
        absent = [name for name in used if name not in named]
        if not absent:
            return _encoded({name: _cells(data[named[name]]) for name in used}, like.features)
        if like.features != numbered_features(len(names)):
            raise KernelvizError(f"The new rows have no column “{absent[0]}”.")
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
    try:
        return np.asarray(column)
    except ValueError:
        raise KernelvizError("A column must hold one value for each row.") from None


def _feature(name: str, cells: np.ndarray) -> Feature:
    is_flat_text = cells.ndim == 1 and cells.dtype.kind in "OUS"
    if not is_flat_text or not any(isinstance(cell, str | bytes) for cell in cells):
        return Feature(name)
    levels = sorted({str(cell) for cell in cells})
    if len(levels) > MAX_LEVELS:
        raise KernelvizError(
            f"“{name}” holds {len(levels):,} different texts; a category may have {MAX_LEVELS}."
            " Leave the column out, or choose columns with on=[…]."
        )
    return Feature(name, tuple(levels))


def _encoded(cells: dict[str, np.ndarray], features: tuple[Feature, ...]) -> Points:
    """Features without cells are ones that the kernel does not use, and become zeros."""
    shapes = {column.shape for column in cells.values()}
    if len(shapes) != 1 or len(shape := shapes.pop()) != 1:
        raise KernelvizError("The data needs one or more flat columns, all of one length.")
    columns = [
        _numbers(feature, cells[feature.name]) if feature.name in cells else np.zeros(shape)
        for feature in features
    ]
    return _checked(Points(np.column_stack(columns), features))


def _numbers(feature: Feature, cells: np.ndarray) -> np.ndarray:
    if feature.levels:
        indicators = (cells.astype(str)[:, None] == np.array(feature.levels)).astype(float)
        indicators[[not isinstance(cell, str | bytes) for cell in cells]] = np.nan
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
