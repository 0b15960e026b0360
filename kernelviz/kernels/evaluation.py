"""Evaluates a kernel in cache-sized tiles on every core, and explains values that are missing."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product
from math import ceil, isqrt
from typing import ClassVar, Protocol

import numpy as np

from kernelviz.errors import KernelvizError
from kernelviz.kernels.failures import EvaluationError, located
from kernelviz.kernels.pairs import Evaluable, Lookup, Pairs
from kernelviz.kernels.points import Points
from kernelviz.parallel import core_count, parallel_map, spans
from kernelviz.progress import checkpoint

TILE_ENTRIES = 2**16
_APPLIED_ROWS = 128
# glibc keeps freed blocks up to the largest that it has seen below 32 MB. Without this, it would
# hand every tile back to the system, and the page faults would double the time.
np.empty(2**22 - 2**10)
LARGEST_VALUE = 1e140
"""Beyond this, the squares that a factorisation forms would overflow."""


class Node(Evaluable, Protocol):
    """What evaluation needs of a kernel."""

    is_mapped_once: ClassVar[bool]
    needs_no_tiles: ClassVar[bool]

    @property
    def children(self) -> Sequence[Node]: ...
    @property
    def is_muted(self) -> bool: ...
    @property
    def surely_symmetric(self) -> bool: ...
    def seen_by_children(self, points: Points) -> Points: ...
    def explained(self, where: str, pair: Pairs, points: Points) -> EvaluationError: ...


def unchecked(kernel: Node, pairs: Pairs) -> np.ndarray:
    """The values in one piece, with NaN or infinity where there are none."""
    if kernel.is_muted:
        raise KernelvizError("Every block is muted. Unmute one to see the kernel.")
    with np.errstate(all="ignore"):
        return pairs.of(kernel)


class Tiled:
    """The matrix of k(x, z), to be taken a tile at a time, with NaN where there is no value."""

    def __init__(self, kernel: Node, x: Points, z: Points, single_precision: bool = False) -> None:
        self._whole, self._single_precision = kernel, single_precision
        if kernel.is_mapped_once:
            with suppress(KernelvizError):  # The first tile raises it again, with its place.
                mapped = Pairs(x, z).mapped(kernel.seen_by_children)
                kernel, x, z = kernel.children[0], mapped.x, mapped.z
        self._kernel, self._x, self._z = kernel, x, z

    def __call__(self, rows: slice, columns: slice, lookup: Lookup | None = None) -> np.ndarray:
        sides = self._x.take(rows), self._z.take(columns)
        try:
            return unchecked(self._kernel, Pairs(*sides, False, lookup, self._single_precision))
        except KernelvizError as error:
            if self._kernel is self._whole:
                raise
            raise located(error, self._whole) from None


def diagonal(kernel: Node, x: Points) -> np.ndarray:
    parts = parallel_map(
        lambda rows: unchecked(kernel, Pairs.diagonal(x.take(rows))), spans(len(x), TILE_ENTRIES)
    )
    values = np.concatenate(parts)
    if not is_usable(values):
        row = _first_unusable(values)[0]
        raise _explained(kernel, x, x, row, row)
    return values


def typical_size(kernel: Node, x: Points) -> float:
    """The mean |k(x, x)|; or 1 where that is zero, so that it can be divided by."""
    return float(np.abs(diagonal(kernel, x)).mean()) or 1.0


def gram(
    kernel: Node,
    x: Points,
    z: Points | None = None,
    known: Lookup | None = None,
    out: np.ndarray | None = None,
) -> np.ndarray:
    """The matrix of k(x, z). `known` gives the whole matrices of parts already computed."""
    if kernel.needs_no_tiles and z is None and out is None:
        return unchecked(kernel, Pairs(x, x))
    mirrored = z is None and kernel.surely_symmetric
    other = x if z is None else z
    matrix = np.empty((len(x), len(other))) if out is None else out

    tiled = Tiled(kernel, x, other)

    def fill(tile: tuple[slice, slice]) -> None:
        rows, columns = tile

        def lookup(part: Node) -> np.ndarray | None:
            whole = known(part) if known else None
            return None if whole is None else whole[rows, columns]

        values = tiled(rows, columns, lookup if known else None)
        if not is_usable(values):
            row, column = _first_unusable(values)
            raise _explained(kernel, x, other, rows.start + row, columns.start + column)
        if mirrored and rows == columns:
            values += values.T.copy()
            values *= 0.5
        elif mirrored:
            matrix[columns, rows] = values.T
        matrix[rows, columns] = values

    tiles = [
        (rows, columns)
        for rows, columns in _tiles(len(x), len(other))
        if not mirrored or rows.start <= columns.start
    ]
    parallel_map(fill, tiles, is_small=matrix.size <= 2 * TILE_ENTRIES)
    return matrix


def apply(
    kernel: Node,
    z: Points,
    x: Points,
    weights: np.ndarray,
    checked: bool = True,
    single_precision: bool = False,
) -> np.ndarray:
    """k(z, x) @ weights, without holding the matrix. Unchecked, a row with no value gives NaN."""
    result = np.zeros((len(z), *weights.shape[1:]))
    # Wide tiles would prepare the same centres again for every few rows.
    height = min(max(ceil(len(z) / core_count()), 1), _APPLIED_ROWS)
    width, tiled = 4 * TILE_ENTRIES // height, Tiled(kernel, z, x, single_precision)

    def fill(rows: slice) -> None:
        for columns in spans(len(x), width):
            checkpoint()
            values = tiled(rows, columns)
            with np.errstate(all="ignore"):
                result[rows] += values @ weights[columns].astype(values.dtype, copy=False)
            if checked and not np.isfinite(result[rows]).all():
                row, column = _first_unusable(values)
                raise _explained(kernel, z, x, rows.start + row, columns.start + column)

    parallel_map(fill, spans(len(z), height), is_small=len(z) * len(x) <= 4 * TILE_ENTRIES)
    return result


def is_usable(values: np.ndarray) -> bool:
    return bool(values.min() > -LARGEST_VALUE and values.max() < LARGEST_VALUE)


def _tiles(height: int, width: int) -> Iterator[tuple[slice, slice]]:
    rows = columns = isqrt(TILE_ENTRIES)
    if height != width:
        columns = min(width, max(2 * TILE_ENTRIES // height, columns))
        rows = 2 * TILE_ENTRIES // columns
    return product(spans(height, rows), spans(width, columns))


def _first_unusable(values: np.ndarray) -> tuple[int, ...]:
    place = np.argmax(~(np.abs(values) < LARGEST_VALUE))
    return tuple(map(int, np.unravel_index(place, values.shape)))


def _explained(kernel: Node, x: Points, z: Points, row: int, column: int) -> KernelvizError:
    """Find the innermost step that fails on this pair, and let it say why."""
    first, second = x.row_number(row), z.row_number(column)
    one, other = x.take(np.array([row])), z.take(np.array([column]))
    # A failure on a row by itself is the simplest to understand, so those are tried first.
    cases = [(f"row {first}", one, one), (f"row {second}", other, other)]
    cases.append((f"rows {first} and {second}", one, other))
    where, left, right = next(
        (case for case in cases if not is_usable(unchecked(kernel, Pairs(*case[1:], True)))),
        cases[-1],
    )
    with np.errstate(all="ignore"):
        return _innermost_failure(kernel, where, Pairs(left, right, matched=True), x)


def _innermost_failure(node: Node, where: str, pair: Pairs, points: Points) -> KernelvizError:
    inside = pair.mapped(node.seen_by_children)
    if np.isfinite(inside.x.values).all() and np.isfinite(inside.z.values).all():
        for child in node.children:
            if not child.is_muted and not is_usable(unchecked(child, inside)):
                seen = node.seen_by_children(points)
                return located(_innermost_failure(child, where, inside, seen), node)
    return node.explained(where, pair, points)
