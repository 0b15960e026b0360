"""The training rows that weigh most in one prediction."""

from dataclasses import dataclass, field

import numpy as np

from kernelviz.kernels.evaluation import diagonal, gram
from kernelviz.kernels.points import Points
from kernelviz.methods.models.fit import Fit
from kernelviz.methods.models.ridge import RidgeFit

MOST_NAMED = 30
_NEAREST = 1500


@dataclass(frozen=True, eq=False)
class Influence:
    rows: np.ndarray
    """Positions in the table, from the heaviest row down."""
    weights: np.ndarray
    similarities: np.ndarray = field(repr=False)
    """k(x, z) / √(k(x, x) k(z, z))."""
    is_share: bool = field(repr=False)
    """Whether the fit is Σ weight × target. If not, a weight is a term αᵢ k(x, xᵢ)."""
    notes: tuple[str, ...]


def influence_of(fit: Fit, point: Points, place: int = -1) -> Influence:
    """`place` is the class's column of the response, for a model with an output for each."""
    kernel, notes = fit.kernel, tuple[str, ...]()
    rows = fit.points if isinstance(fit, RidgeFit) else fit.function.centres
    between, own = gram(kernel, point, rows)[0], diagonal(kernel, rows)
    if isinstance(fit, RidgeFit):
        near = np.argsort(own - own.mean() - 2 * between, kind="stable")[:_NEAREST]
        weights = np.zeros(len(rows))
        weights[near] = _smoother(fit, rows.take(near), between[near])
        if len(near) < len(rows):
            notes = (f"From a fit to the nearest {_NEAREST:,} of the {len(rows):,} rows.",)
    else:
        terms = between[:, None] * fit.function.weights
        weights = _towards(fit, terms, place)
    chosen = np.argsort(-np.abs(weights), kind="stable")[:MOST_NAMED]
    chosen = chosen[weights[chosen] != 0]
    sizes = np.sqrt(np.abs(own[chosen] * diagonal(kernel, point)))
    similarities = between[chosen] / np.where(sizes > 0, sizes, np.inf)
    table_rows = chosen if rows.source_rows is None else rows.source_rows[chosen]
    return Influence(table_rows, weights[chosen], similarities, isinstance(fit, RidgeFit), notes)


def _smoother(fit: RidgeFit, rows: Points, between: np.ndarray) -> np.ndarray:
    """The w with f(x) = wᵀy. It is A⁻¹k(X, x), with A = K + λI, and a share of the level."""
    matrix = gram(fit.kernel, rows) + fit.lam * np.eye(len(rows))
    sides = np.column_stack([between, np.ones(len(rows))])
    try:
        weights, ones = np.linalg.solve(matrix, sides).T
    except np.linalg.LinAlgError:
        weights, ones = np.linalg.lstsq(matrix, sides)[0].T
    level = ones / ones.sum() if fit.intercept else bool(fit.level) / len(rows)
    return weights + (1 - weights.sum()) * level


def _towards(fit: Fit, terms: np.ndarray, place: int) -> np.ndarray:
    if fit.target.classes is None:
        return terms[:, 0]
    return terms @ fit.coding.signs(terms.shape[1])[:, place]
