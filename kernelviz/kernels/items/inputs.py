"""Reads the strings, sets, graphs and matrices that a Python caller passes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from kernelviz.errors import KernelvizError
from kernelviz.kernels.items.collection import ItemKind, Items
from kernelviz.kernels.items.graph import GRAPH_TEXT_START, is_graph
from kernelviz.kernels.items.objects import objects_of, separator_of
from kernelviz.kernels.points import Feature, Points

MOST_MATRIX_ROWS = 10_000


def kind_among(first: Any, kinds: Sequence[str]) -> ItemKind | None:
    """Which of the wanted kinds a column can be, by its first cell."""
    fitting: tuple[ItemKind, ...] = ()
    if isinstance(first, str | bytes):
        is_graph_text = first[:9] == GRAPH_TEXT_START
        fitting = ("graphs", "strings", "sets") if is_graph_text else ("strings", "sets", "series")
    elif is_graph(first) or isinstance(first, dict):
        fitting = ("graphs",)
    elif isinstance(first, set | frozenset | list | tuple | np.ndarray):
        fitting = ("sets",) if isinstance(first, set | frozenset) else ("series", "sets")
    return next((kind for kind in fitting if kind in kinds), None)


def items_from(cells: Sequence[Any], kind: ItemKind) -> Items:
    separator = separator_of(c for c in cells if isinstance(c, str)) if kind == "sets" else ""
    return Items(
        kind, tuple(dict.fromkeys(objects_of(cells, kind, separator))), separator=separator
    )


def checked_square(matrix: np.ndarray, names: Sequence[str]) -> np.ndarray:
    """`names` are the columns'."""
    if matrix.shape[0] != matrix.shape[1]:
        rows, columns = matrix.shape
        raise KernelvizError(
            f"The matrix must be square, but it has {rows:,} rows and {columns:,} columns."
        )
    if len(matrix) > MOST_MATRIX_ROWS:
        raise KernelvizError(f"A matrix may have {MOST_MATRIX_ROWS:,} rows, not {len(matrix):,}.")
    return _without_gaps(matrix, names, names)


def _without_gaps(matrix: np.ndarray, rows: Sequence[object], columns: Sequence[str]) -> np.ndarray:
    if not (is_usable := np.abs(matrix) < 1e60).all():
        row, column = np.argwhere(~is_usable)[0]
        raise KernelvizError(
            f"The matrix has a gap, or a number beyond 1e60, in row “{rows[row]}” and column"
            f" “{columns[column]}”."
        )
    return matrix


def matrix_points(matrix: np.ndarray) -> Points:
    names = tuple(str(number) for number in range(1, matrix.shape[1] + 1))
    items = Items("a matrix", names, checked_square(matrix, names))
    return Points(np.arange(len(items), dtype=float)[:, None], (Feature("x1", items=items),))


def matrix_points_like(matrix: np.ndarray, like: Feature) -> Points:
    """Each new row holds its entries against the first rows, as with a precomputed kernel."""
    known = like.items
    assert known is not None and known.matrix is not None
    if np.array_equal(matrix, known.matrix):
        return Points(np.arange(len(known), dtype=float)[:, None], (like,))
    if matrix.shape[1] != len(known):
        raise KernelvizError(
            f"A new row needs {len(known):,} entries: one for each row of the matrix."
        )
    numbers = range(1, len(matrix) + 1)
    taller = np.vstack([known.matrix, _without_gaps(matrix, numbers, known.objects)])
    items = replace(known, objects=(*known.objects, *numbers), matrix=taller, new=len(matrix))
    return Points(
        np.arange(len(known), len(items), dtype=float)[:, None], (like._replace(items=items),)
    )
