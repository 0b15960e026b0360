"""Turns what a Python caller passes (array, table or data frame) into points."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from kernelviz.errors import KernelvizError, counted
from kernelviz.kernels.points import Feature, Points, find_feature, numbered_features

MAX_LEVELS = 200


def as_points(data: Any, needed: Collection[str] | None = None) -> Points:
    """Read `data`. With `needed`, named columns outside it may hold anything."""
    if isinstance(data, Points):
        return data
    named = _named_columns(data)
    if named is None:
        matrix = _matrix(data)
        points = Points(matrix, numbered_features(matrix.shape[1]))
        return _checked(points.select(tuple(sorted(needed))) if needed else points)
    names = list(named)
    if needed and set(needed) <= set(names):
        names = [name for name in names if name in needed]
    for name in needed or ():
        find_feature(name, names)
    cells = [np.asarray(data[named[name]]) for name in names]
    return _encoded(cells, tuple(map(_feature, names, cells)))


def as_points_like(data: Any, like: Points, width: int | None = None) -> Points:
    """Read new rows into the space of `like`, by name where they have names.

    `width` is how many columns the first data had, where `like` keeps only some of them.
    """
    if isinstance(data, Points):
        return data
    named = _named_columns(data)
    if named is not None and set(like.names) <= set(named):
        return _encoded([np.asarray(data[named[name]]) for name in like.names], like.features)
    is_numbered = all(name[:1] == "x" and name[1:].isdigit() for name in like.names)
    if named is not None and not is_numbered:
        absent = next(name for name in like.names if name not in named)
        raise KernelvizError(f"The new rows have no column “{absent}”.")
    matrix = _matrix(data)
    if is_numbered and width and matrix.shape[1] == width > len(like.features):
        matrix = matrix[:, [int(name[1:]) - 1 for name in like.names]]
    if matrix.shape[1] != like.values.shape[1]:
        raise KernelvizError(
            f"The new rows have {counted(matrix.shape[1], 'column')}, but the first ones have"
            f" {width or like.values.shape[1]}. (A one-dimensional array is one column.)"
        )
    return _checked(like.with_values(matrix))


def column_count(data: Any) -> int | None:
    """The width of an array; None for data whose columns have names."""
    if isinstance(data, Points) or _named_columns(data) is not None:
        return None
    return (np.shape(data)[1:] or (1,))[0]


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
        matrix = np.asarray(data.toarray() if hasattr(data, "toarray") else data)
        if matrix.dtype.kind in "cM":
            raise TypeError(f"it holds {matrix.dtype}")
        matrix = matrix.astype(float, copy=False)
    except (TypeError, ValueError) as error:
        raise KernelvizError(f"The data must be a rectangle of real numbers: {error}.") from None
    if matrix.ndim not in (1, 2):
        raise KernelvizError(f"The data must have one or two dimensions, not {matrix.ndim}.")
    return matrix[:, None] if matrix.ndim == 1 else matrix


def _feature(name: str, cells: np.ndarray) -> Feature:
    if cells.dtype.kind not in "OUS" or not any(isinstance(cell, str | bytes) for cell in cells):
        return Feature(name)
    levels = sorted({str(cell) for cell in cells})
    if len(levels) > MAX_LEVELS:
        raise KernelvizError(
            f"“{name}” holds {len(levels):,} different texts; a category may have {MAX_LEVELS}."
            " Leave the column out, or choose columns with on=[…]."
        )
    return Feature(name, tuple(levels))


def _encoded(cells: list[np.ndarray], features: tuple[Feature, ...]) -> Points:
    if not cells:
        raise KernelvizError("The data has no columns.")
    if len({column.shape for column in cells}) > 1 or cells[0].ndim != 1:
        raise KernelvizError("The columns must be flat and of one length.")
    return _checked(Points(np.column_stack(list(map(_numbers, features, cells))), features))


def _numbers(feature: Feature, cells: np.ndarray) -> np.ndarray:
    if feature.levels:
        indicators = (cells.astype(str)[:, None] == np.array(feature.levels)).astype(float)
        indicators[[not isinstance(cell, str | bytes) for cell in cells]] = np.nan
        return indicators
    if cells.dtype.kind == "M":
        return (cells - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")
    try:
        return cells.astype(float)
    except (TypeError, ValueError):
        raise KernelvizError(f"“{feature.name}” holds cells that are not numbers.") from None


def _checked(points: Points) -> Points:
    if points.values.size == 0:
        raise KernelvizError("The data is empty.")
    if not np.isfinite(points.values).all():
        row, column = np.argwhere(~np.isfinite(points.values))[0]
        names = np.repeat(points.names, [feature.width for feature in points.features])
        raise KernelvizError(f"Row {row + 1} has a missing or infinite value in “{names[column]}”.")
    return points
