"""Seeded samples of rows that do not depend on how the file is sorted."""

from collections.abc import Iterator

import numpy as np

from kernelviz.data.target import Target
from kernelviz.parallel import parallel_map, spans

_GRID = 2**24 / np.pi
_TARGET_STRATA = 10


def _mixed(keys: np.ndarray) -> np.ndarray:
    """Scrambles bits, with the constants of the SplitMix64 generator."""
    keys = (keys ^ (keys >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ (keys >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return keys ^ (keys >> np.uint64(31))


def row_keys(values: np.ndarray) -> np.ndarray:
    """A random-looking number for each row that depends on its values alone."""
    low = values.min(axis=0)
    span = values.max(axis=0) - low
    # A coarse grid hides the last bits, which standardising makes depend on row order.
    step = _GRID / np.where(span > 1e-290, span, 1.0)
    factors = _mixed(np.arange(1, values.shape[1] + 1, dtype=np.uint64)) | np.uint64(1)

    def keys_of(rows: slice) -> np.ndarray:
        return _mixed(((values[rows] - low) * step).astype(np.uint64) @ factors + np.uint64(1))

    return np.concatenate(parallel_map(keys_of, spans(len(values), 1 + 2**17 // values.shape[1])))


def holding_keys(values: np.ndarray) -> np.ndarray:
    """Keys for choosing rows to set aside. They must be unrelated to those of `sample_rows`, or a
    later sample would lack just the kind of row that was set aside."""
    return _mixed(~with_repeats_apart(row_keys(values)))


def uniform_numbers(values: np.ndarray) -> Iterator[np.ndarray]:
    """Round after round, a number between 0 and 1 for each row, from its values alone."""
    keys = row_keys(values)
    while True:
        keys = _mixed(keys + np.uint64(1))
        yield ((keys >> np.uint64(12)) + 0.5) / 2**52


def sample_rows(values: np.ndarray, count: int, target: Target | None = None) -> np.ndarray:
    """The positions, ascending, of `count` rows; each class or band of the target has a share."""
    total = len(values)
    if total <= count:
        return np.arange(total)
    keys = row_keys(values)
    if target is not None:
        # Mixed again first, or swapping a feature's value with the target's gives the same key.
        keys = _mixed(_mixed(keys) + row_keys(target.values[:, None].astype(float)))
    keys = with_repeats_apart(keys)
    strata = np.zeros(total, int) if target is None else strata_of(target)
    chosen = []
    for stratum, quota in enumerate(_quotas(np.bincount(strata), count)):
        members = np.flatnonzero(strata == stratum)
        if quota:
            chosen.append(members[np.argpartition(keys[members], quota - 1)[:quota]])
    return np.sort(np.concatenate(chosen))


def with_repeats_apart(keys: np.ndarray) -> np.ndarray:
    """Equal rows have equal keys, and would otherwise all be in a sample or all be out."""
    order = np.argsort(keys)
    places = np.arange(len(keys))
    is_first = np.concatenate([[True], np.diff(keys[order]) != 0])
    repeat = np.empty(len(keys), np.uint64)
    repeat[order] = places - np.maximum.accumulate(np.where(is_first, places, 0))
    return _mixed(keys + repeat)


def strata_of(target: Target) -> np.ndarray:
    if target.classes is not None:
        return target.values
    edges = np.quantile(target.values, np.arange(1, _TARGET_STRATA) / _TARGET_STRATA)
    return np.searchsorted(edges, target.values)


def _quotas(sizes: np.ndarray, count: int) -> np.ndarray:
    """Proportional shares that add up to `count`, with two rows at least of a rare class."""
    least = np.minimum(sizes, 2 if 2 * len(sizes) <= count else 0)
    shares = (sizes - least) * (count - least.sum()) / (sizes - least).sum()
    quotas = least + shares.astype(int)
    quotas[np.argsort(-(shares % 1), kind="stable")[: count - quotas.sum()]] += 1
    return quotas
