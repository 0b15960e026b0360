"""What lies behind a kernel's values: two points' features, written out."""

from dataclasses import dataclass
from math import comb, factorial

import numpy as np

from kernelviz.data.target import Target
from kernelviz.kernels.base import Kernel, features_of
from kernelviz.kernels.evaluation import gram
from kernelviz.kernels.features import Features
from kernelviz.kernels.parameters import rounded
from kernelviz.kernels.points import Points
from kernelviz.kernels.stationary import RBF
from kernelviz.methods.theory.suiting import require_finite, require_guarantee
from kernelviz.numerals import number

MOST_TERMS = 30
_MOST_COLUMNS, _MOST_FEATURES = 12, 3000


def two_sides(target: Target) -> tuple[np.ndarray, str]:
    """±1 for each row, and what that stands for where it is not plain."""
    if target.classes is None:
        signs = np.where(target.values > np.median(target.values), 1.0, -1.0)
        return signs, f"The two sides are “{target.name}” above and below its median."
    last, count = target.present()[-1], len(target.present())
    note = f"“{target.class_names[last]}” stands against the rest." if count > 2 else ""
    return np.where(target.values == last, 1.0, -1.0), note


def standardised(target: Target) -> tuple[np.ndarray, str]:
    values = (target.values - target.values.mean()) / (target.values.std() or 1.0)
    return values, "The target is standardised."


def gram_features(matrix: np.ndarray) -> np.ndarray:
    """Coordinates whose dot products are the matrix."""
    values, vectors = np.linalg.eigh(matrix)
    return vectors[:, ::-1] * np.sqrt(np.maximum(values[::-1], 0))


@dataclass(frozen=True, eq=False)
class Listing:
    """The features of two points x and z, to be checked by hand."""

    steps: list[tuple[str, np.ndarray]]
    """From the numbers as plotted to those that the features are made of: each with its
    values at x and at z."""
    features: Features
    value: float
    """k(x, z), by the kernel."""
    terms: np.ndarray
    """What the sum adds up: each feature's product or, for the RBF, each degree's."""
    degree: int | None = None
    """Where the RBF's endless list was cut."""


def require_listable(kernel: Kernel, points: Points) -> None:
    (require_guarantee if isinstance(kernel, RBF) else require_finite)(kernel, points)


def listing_of(kernel: Kernel, pair: Points, centre: np.ndarray, terms: int) -> Listing:
    """`centre` is a point among the rows, in prepared units, about which an RBF is expanded."""
    value = float(gram(kernel, pair)[0, 1])
    if not isinstance(kernel, RBF):
        features = features_of(kernel, pair)
        return Listing(
            _as_plotted(pair) + _standardised(pair), features, value, features.values.prod(axis=0)
        )
    # exp(−‖u − v‖²/2) = g(u) g(v) Σₙ (uᵀv)ⁿ/n!, with g(u) = exp(−‖u‖²/2).
    own, middle = kernel.seen(pair), kernel.seen(pair.with_values(centre[None])).values[0]
    sigmas = np.broadcast_to(own.per_column(kernel.sigma, "sigma"), len(middle))
    middle = np.array([rounded(each, 2) for each in middle]) * (np.abs(middle) > sigmas / 2)
    u, names = (own.values - middle) / sigmas, [f"u{n + 1}" for n in range(len(middle))]
    fades = np.exp(-np.square(u).sum(axis=1) / 2)
    offsets, spreads = own.own_units()
    steps = _as_plotted(pair)
    for place, column in enumerate(own.column_names[:_MOST_COLUMNS]):
        start = offsets[place] + spreads[place] * middle[place]
        formula = _affine(column, start, spreads[place] * sigmas[place])
        steps.append((f"{names[place]} = {formula}", u[:, place]))
    steps.append(("g = exp(−‖u‖²/2)", fades))
    degree = max(n for n in range(terms) if comb(len(middle) + n, n) <= _MOST_FEATURES)
    parts = [
        Features(u, names).powered(n, gamma=factorial(n) ** (-1 / max(n, 1)))
        for n in range(degree + 1)
    ]
    features = Features(
        np.hstack([part.values for part in parts]) * fades[:, None],
        [f"{name}·g".removeprefix("1·") for part in parts for name in part.names],
    )
    ratios = np.append(fades.prod(), u[0] @ u[1] / np.arange(1, MOST_TERMS))
    return Listing(steps, features, value, np.cumprod(ratios), degree)


def _affine(name: str, offset: float, spread: float) -> str:
    shifted = f"({name} {'−' if offset > 0 else '+'} {number(abs(offset), 5)})" if offset else name
    return f"{shifted} / {number(spread, 5)}"


def _as_plotted(pair: Points) -> list[tuple[str, np.ndarray]]:
    return list(zip(pair.column_names[:_MOST_COLUMNS], pair.in_own_units().T, strict=False))


def _standardised(pair: Points) -> list[tuple[str, np.ndarray]]:
    names, (offsets, spreads) = pair.column_names[:_MOST_COLUMNS], pair.own_units()
    return [
        (f"{name} ← {_affine(name, offset, spread)}", each)
        for name, offset, spread, each in zip(names, offsets, spreads, pair.values.T, strict=False)
        if (offset, spread) != (0, 1)
    ]
