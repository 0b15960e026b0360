"""Kernel principal component analysis."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from kernelviz.errors import KernelvizError, counted
from kernelviz.kernels.evaluation import diagonal
from kernelviz.kernels.inputs import as_points
from kernelviz.kernels.points import Points
from kernelviz.methods.solvers.factor import Factor
from kernelviz.methods.solvers.solver import Expansion
from kernelviz.methods.spectral.drivers import Drivers, with_gradients
from kernelviz.methods.spectral.preimage import preimages
from kernelviz.methods.spectral.signs import data_signs

_TIE = 0.01

_MEAN_ROWS = 5000


@dataclass(frozen=True, eq=False)
class KernelPCAFit:
    scores: np.ndarray
    """vⱼ√λⱼ. A component that the kernel does not have is zero."""
    eigenvalues: np.ndarray
    """Of the centred K."""
    explained: np.ndarray
    """Each eigenvalue over the trace of the centred K; zero where that is not positive."""
    tied: tuple[int, ...]
    """The components whose eigenvalue is within 1% of the next one's."""
    notes: tuple[str, ...]
    projection: Expansion = field(repr=False)
    factor: Factor = field(repr=False)

    def transform(self, Z: Any) -> np.ndarray:
        """The scores of new rows."""
        return self.projection.of_rows(Z)

    def drivers(self) -> Drivers:
        """How each column goes with each component, and how it moves it."""
        return with_gradients(self.factor.points, self.scores, self.projection)

    @property
    def t_squared(self) -> np.ndarray:
        """Each row's squared distance from the mean, in deviations along the components."""
        return self._t_squared(self.scores)

    def _t_squared(self, scores: np.ndarray) -> np.ndarray:
        freedom = max(len(self.scores) - 1, 1)
        variances = np.where(self.eigenvalues > 0, self.eigenvalues, np.inf) / freedom
        return np.square(scores) @ (1 / variances)

    @property
    def reconstruction_error(self) -> np.ndarray:
        """Each row's squared distance from the components' span, in feature space."""
        means, mean = self.factor.row_means(np.arange(len(self.factor)))
        centred = diagonal(self.factor.kernel, self.factor.points) - 2 * means + mean
        return np.maximum(centred - np.square(self.scores).sum(axis=1), 0.0)

    def distances_of(self, points: Points) -> np.ndarray:
        """(points, 2): T² and the reconstruction error of rows that were not fitted."""
        factor, scores = self.factor, self.projection(points)
        # The mean in feature space is that of an even sample, where there are very many rows.
        own = factor.points.take(slice(None, None, 1 + len(factor) // _MEAN_ROWS))
        mean_of = Expansion(factor.kernel, own, np.full((len(own), 1), 1 / len(own)), np.zeros(1))
        centred = diagonal(factor.kernel, points) - 2 * mean_of(points)[:, 0] + mean_of(own).mean()
        errors = np.maximum(centred - np.square(scores).sum(axis=1), 0.0)
        return np.column_stack([self._t_squared(scores), errors])

    def preimage(self, scores: Any) -> np.ndarray:
        """For each row of scores, the input that lies nearest to it in feature space."""
        count = len(self.eigenvalues)
        is_one = count > 1 and np.ndim(scores) == 1
        values = as_points([scores] if is_one else scores).values
        if values.shape[1] != count:
            raise KernelvizError(f"Each row of scores needs {counted(count, 'value')}.")
        found = preimages(self.projection, self.factor.points, values)
        return found[0] if is_one else found


def kpca_of(factor: Factor, components: int) -> KernelPCAFit:
    values, scores, projection = factor.principal(components + 1)
    tied = tuple(map(int, np.flatnonzero(values[1:] > (1 - _TIE) * values[:-1])))
    found = min(len(values), components)
    signs = data_signs(factor.points, scores[:, :found])

    def padded(array: np.ndarray, factors: np.ndarray | float = signs) -> np.ndarray:
        whole = np.zeros((*array.shape[:-1], components))
        whole[..., :found] = array[..., :found] * factors
        return whole

    notes = []
    if found < components:
        notes.append(f"This kernel gives {counted(found, 'component')} on these rows.")
    trace = factor.centred_trace
    if factor.is_indefinite:
        shares = "shares may pass 100%" if trace > factor.floor else "they outweigh the rest"
        notes.append(f"Not PSD: negative directions are left out; {shares}.")
    return KernelPCAFit(
        padded(scores),
        padded(values, 1.0),
        padded(values, 1 / trace if trace > factor.floor else 0.0),
        tied,
        tuple(notes),
        replace(projection, weights=padded(projection.weights), bias=padded(projection.bias)),
        factor,
    )
