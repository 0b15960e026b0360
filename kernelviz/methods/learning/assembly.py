"""Writes a candidate as an ordinary kernel, in the units of the prepared columns and the target."""

from functools import reduce
from operator import add

import numpy as np

from kernelviz.kernels.base import Kernel
from kernelviz.kernels.columnwise import Additive, Laplacian
from kernelviz.kernels.learned_maps import Directions, Stretch, direction_names
from kernelviz.kernels.parameters import rounded
from kernelviz.kernels.stationary import RBF, Matern
from kernelviz.methods.learning.candidate import Candidate

_DIGITS, _CURVE_DIGITS, _KNOT_DIGITS = 4, 6, 12


def assembled(candidate: Candidate) -> tuple[Kernel, float]:
    """The kernel and λ. They are the prior covariance and the noise, for a Gaussian process."""
    theta, examples = candidate.theta, candidate.examples
    variance = examples.outputs(candidate.is_log)[2] ** 2
    spreads = examples.spreads.copy()
    if candidate.warps and candidate.is_warped is not None:
        spreads[candidate.warps.columns[candidate.is_warped]] = 1.0

    def weight(name: str) -> float:
        return rounded(variance * float(np.exp(theta[name])), _DIGITS)

    def columns(name: str, is_used: np.ndarray) -> tuple[tuple[float, ...], tuple[str, ...]]:
        sigmas = spreads[examples.first_columns[is_used]] * np.exp(-theta[name][is_used])
        return _tidy(sigmas), tuple(examples.features[at].name for at in np.flatnonzero(is_used))

    sigmas, on = columns("scales", np.isfinite(theta["scales"]))
    parts = [weight("weight") * _radial(candidate, spreads, sigmas, on)]
    if "laplacian_weight" in theta:
        sigmas, on = columns("laplacian_scales", np.isfinite(theta["laplacian_scales"]))
        parts.append(weight("laplacian_weight") * Laplacian(sigmas, on=on))
    if "additive_weights" in theta:
        is_used = np.isfinite(theta["additive_weights"])
        sigmas, on = columns("additive_scales", is_used)
        weights = variance * np.exp(theta["additive_weights"][is_used])
        parts.append(Additive(sigmas, _tidy(weights), on=on))
    return _stretched(reduce(add, parts), candidate), weight("noise")


def _tidy(values: np.ndarray, digits: int = _DIGITS) -> tuple[float, ...]:
    return tuple(rounded(value, digits) for value in values.tolist())


def _radial(
    candidate: Candidate, spreads: np.ndarray, sigmas: tuple[float, ...], on: tuple[str, ...]
) -> Kernel:
    def block(sigma: tuple[float, ...], on: tuple[str, ...]) -> Kernel:
        return RBF(sigma, on=on) if candidate.nu == np.inf else Matern(sigma, candidate.nu, on=on)

    if "directions" not in candidate.theta:
        return block(sigmas, on)
    examples = candidate.examples
    is_used = np.isfinite(candidate.theta["scales"])[examples.owners]
    # Only AAᵀ counts. Its eigenvectors, the strongest first, are the plainest A that gives it.
    vectors, lengths, _ = np.linalg.svd(candidate.theta["directions"][is_used], False)
    vectors *= np.sign(vectors[np.abs(vectors).argmax(axis=0), range(len(lengths))])
    matrix = tuple(_tidy(each / spreads[is_used]) for each in vectors.T)
    names = direction_names(len(lengths), [each.name for each in examples.features])
    inner = block((*sigmas, *_tidy(1 / np.maximum(lengths, 1e-9))), (*on, *names))
    return Directions(inner, on, matrix)


def _stretched(kernel: Kernel, candidate: Candidate) -> Kernel:
    warps, examples = candidate.warps, candidate.examples
    if not warps or candidate.is_warped is None or not candidate.is_warped.any():
        return kernel
    curves, rises = [], warps.rises(candidate.theta)
    for place in np.flatnonzero(candidate.is_warped):
        column, knots = warps.columns[place], warps.knots[place]
        feature = examples.features[examples.owners[column]]
        prepared = examples.centres[column] + examples.spreads[column] * knots
        own = feature.offset + feature.spread * prepared
        # Undoing the standardising leaves rounding, which would show as 1e-17 in place of 0.
        own = np.round(own, _KNOT_DIGITS - int(np.ceil(np.log10(np.abs(own).max()))))
        own, is_first = np.unique(own, return_index=True)
        values = np.append(0.0, np.cumsum(rises[place, : len(knots) - 1]))
        if len(own) > 1:
            curves.append((feature.name, own, _tidy(values[is_first], _CURVE_DIGITS)))
    return Stretch(kernel, *zip(*curves, strict=True))
