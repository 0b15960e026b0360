"""Kernel PCA written out plainly, step by step."""

from dataclasses import dataclass

import numpy as np

from kernelviz.kernels.base import Kernel
from kernelviz.kernels.evaluation import gram
from kernelviz.kernels.points import Points
from kernelviz.methods.spectral.signs import data_signs
from kernelviz.methods.theory.trick import gram_features


@dataclass(frozen=True, eq=False)
class Steps:
    kernel: Kernel
    points: Points
    matrix: np.ndarray
    centred: np.ndarray
    values: np.ndarray
    vectors: np.ndarray

    @property
    def scores(self) -> np.ndarray:
        return self.vectors * np.sqrt(self.values)

    def projected(self, new: Points) -> np.ndarray:
        """From its kernel row, centred with the training means and divided by √λ."""
        row = gram(self.kernel, new, self.points)[0]
        row = row - row.mean() - self.matrix.mean(axis=0) + self.matrix.mean()
        return row @ self.vectors / np.sqrt(np.where(self.values > 0, self.values, np.inf))

    def projected_in_feature_space(self, new: Points) -> np.ndarray:
        """By ordinary PCA on coordinates for the rows and the new point together."""
        features = gram_features(
            gram(self.kernel, new.with_values(np.vstack([self.points.values, new.values])))
        )
        features -= features[:-1].mean(axis=0)
        scores = (
            features @ np.linalg.svd(features[:-1], full_matrices=False)[2][: len(self.values)].T
        )
        return scores[-1] * np.sign((scores[:-1] * self.scores).sum(axis=0))


def steps_of(kernel: Kernel, points: Points) -> Steps:
    matrix = gram(kernel, points)
    centring = np.eye(len(points)) - 1 / len(points)
    centred = centring @ matrix @ centring
    values, vectors = (each[..., ::-1][..., :2] for each in np.linalg.eigh(centred))
    values = np.where(values > 1e-12 * np.trace(matrix), values, 0.0)
    return Steps(kernel, points, matrix, centred, values, vectors * data_signs(points, vectors))
