"""Finds where two results, or two documents, differ."""

from dataclasses import fields, is_dataclass

import numpy as np

from kernelviz.data.table import Table
from kernelviz.methods.solvers.factor import Factor

_TOLERANCE = 1e-6


def difference(ours, fresh, where="", tolerance=_TOLERANCE):
    """The first one, in words, or None."""
    if ours is fresh:
        return None
    if isinstance(ours, np.ndarray | float) and isinstance(fresh, np.ndarray | float):
        return _between_arrays(np.asarray(ours), np.asarray(fresh), where, tolerance)
    if type(ours) is not type(fresh):
        return f"{where}: {ours!r:.200} against {fresh!r:.200}"
    left, right = _parts(ours), _parts(fresh)
    if left is None:
        return None if ours == fresh else f"{where}: {ours!r:.400} against {fresh!r:.400}"
    if left.keys() != right.keys():
        return f"{where}: only one has {left.keys() ^ right.keys()!r:.300}"
    found = (difference(left[key], right[key], f"{where}.{key}", tolerance) for key in left)
    return next(filter(None, found), None)


def _parts(value):
    if isinstance(value, dict):
        return value
    if isinstance(value, list | tuple):
        return dict(enumerate(value))
    if isinstance(value, Exception):
        return {"message": str(value)}
    if isinstance(value, Factor):  # The rest is worked out on demand.
        return {"kernel": value.kernel, "points": value.points, "trace": value.trace}
    if isinstance(value, Table):
        return {"name": value.name, "fields": value.fields}
    if is_dataclass(value):
        return {each.name: getattr(value, each.name) for each in fields(value) if each.compare}
    if type(value).__eq__ is object.__eq__:
        return {
            name: part for name, part in getattr(value, "__dict__", {}).items() if name[0] != "_"
        }
    return None


def _between_arrays(ours, fresh, where, tolerance):
    if ours.shape != fresh.shape:
        return f"{where}: the shape {ours.shape} against {fresh.shape}"
    if ours.dtype.kind == "f":
        size = np.abs(fresh[np.isfinite(fresh)]).max(initial=0)
        with np.errstate(all="ignore"):
            is_same = np.isclose(ours, fresh, 0, tolerance * size, equal_nan=True)
    else:
        is_same = (ours == fresh) | (ours != ours)
    if np.all(is_same):
        return None
    pair = (each[~is_same][:3] for each in (ours, fresh))
    return (
        f"{where}: {np.sum(~is_same)} of {ours.size} differ, as {' against '.join(map(str, pair))}"
    )
