"""Explicit, orthogonal features of a kernel on some rows, for models whose rows have weights."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from kernelviz.data.sampling import sample_rows
from kernelviz.data.target import Target
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.evaluation import gram
from kernelviz.kernels.points import Points
from kernelviz.methods.models.fit import require_valid
from kernelviz.methods.solvers.choosing import Method
from kernelviz.methods.solvers.dense import DenseFactor
from kernelviz.methods.solvers.nystrom import DEFAULT_RANK, NystromFactor
from kernelviz.methods.solvers.solver import EPSILON, Expansion

EXACT_ROWS = 1500
QUICK_ROWS = 40_000
_FEATURE_ENTRIES, _MOST_RANK = 80_000_000, 2000


@dataclass(frozen=True, eq=False)
class OrthogonalFeatures:
    rows: np.ndarray
    features: np.ndarray
    """Φ for those rows, with K = ΦΦᵀ and orthogonal columns."""
    function: Callable[[np.ndarray], Expansion]
    """From weights to the function φ(z)ᵀw, whose squared norm is ‖w‖²."""
    notes: tuple[str, ...]


BasisSource = Callable[[str], OrthogonalFeatures]
"""Takes the name of the model that asks, for its messages."""


def basis_of(
    kernel: Kernel, points: Points, target: Target, method: Method, model: str
) -> OrthogonalFeatures:
    """Automatic takes as many rows, and then as high a rank, as memory allows."""
    most, rank = QUICK_ROWS, DEFAULT_RANK
    if method.kind == "auto":
        most = _FEATURE_ENTRIES // rank
        rank = int(np.clip(_FEATURE_ENTRIES // len(points), rank, _MOST_RANK))
    most = most if kernel.valid_by_construction else EXACT_ROWS
    rows = sample_rows(points.values, most, target)
    notes = sample_notes(len(rows), len(points))
    points = points.take(rows)
    if len(points) > EXACT_ROWS:
        factor = NystromFactor(kernel, points, rank)
        if (lost := factor.remainder / (factor.trace or 1.0)) > 1e-9:
            notes.append(
                f"Fitted at rank {factor.rank:,}, which misses {100 * lost:.2g}% of the trace."
            )
        return OrthogonalFeatures(rows, *factor.orthogonal_features(), tuple(notes))
    if not kernel.valid_by_construction:
        notes += require_valid(DenseFactor(kernel, points), model)
    values, vectors = np.linalg.eigh(gram(kernel, points))
    is_kept = values > 8 * EPSILON * max(values[-1], 1e-280)
    roots, vectors = np.sqrt(values[is_kept]), vectors[:, is_kept]

    def function(weights: np.ndarray) -> Expansion:
        return Expansion(kernel, points, vectors @ (weights / roots[:, None]))

    return OrthogonalFeatures(rows, vectors * roots, function, tuple(notes))


def sample_notes(used: int, total: int) -> list[str]:
    if used == total:
        return []
    return [f"Fitted to a seeded, stratified sample of {used:,} of the {total:,} rows."]
