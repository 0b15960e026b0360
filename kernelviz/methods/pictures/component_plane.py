"""The plane of the first two kernel principal components, as a place to draw a fit."""

from dataclasses import dataclass, fields

import numpy as np

from kernelviz.data.preparation import Dataset
from kernelviz.kernels.dot_product import Linear
from kernelviz.kernels.inputs import as_points
from kernelviz.kernels.points import Points
from kernelviz.methods.pictures.plane import Plane
from kernelviz.methods.solvers.solver import Expansion
from kernelviz.methods.spectral.kpca import KernelPCAFit

_CAPTION = "There is no input plane, so this is a flat slice of feature space: kernel PCA's plane"


@dataclass(frozen=True, eq=False)
class ComponentPlane(Plane):
    kpca: KernelPCAFit

    @property
    def flat(self) -> Plane:
        """With the two scores as its input."""
        return Plane(*(getattr(self, field.name) for field in fields(Plane)))

    def coordinates_of(self, points: Points) -> np.ndarray:
        return self.kpca.projection(points)

    def restricted(self, function: Expansion) -> Expansion:
        """In feature space a fit is linear, with the slope ⟨f, vⱼ⟩ = Σᵢ scoreᵢⱼ f(xᵢ) / λⱼ."""
        values, sizes = function(self.kpca.factor.points), self.kpca.eigenvalues
        slopes = self.kpca.scores.T @ values / np.where(sizes > 0, sizes, np.inf)[:, None]
        return Expansion(Linear(), as_points(np.eye(2)), slopes, values.mean(axis=0))


def component_plane(kpca: KernelPCAFit, data: Dataset) -> Plane:
    xy = kpca.scores if len(kpca.scores) == len(data) else kpca.projection(data.points)
    labels, space = ("kernel PC1", "kernel PC2"), as_points(np.eye(2))
    return ComponentPlane(
        np.zeros(2), np.zeros(2), np.eye(2), labels, (), xy, _CAPTION, space, kpca
    )
