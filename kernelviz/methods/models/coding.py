"""A target as columns to fit, and a model's outputs as predictions."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from kernelviz.data.target import Target
from kernelviz.errors import KernelvizError


@dataclass(frozen=True, eq=False)
class Coding:
    """Classes are ±1, one against the rest; two need one column."""

    target: Target

    @cached_property
    def present(self) -> np.ndarray:
        return self.target.present()

    @cached_property
    def columns(self) -> np.ndarray:
        if self.target.classes is None:
            return self.target.values[:, None]
        if len(self.present) < 2:
            only = self.target.class_names[self.present[0]]
            raise KernelvizError(
                f"Every row has the class “{only}”, so there is nothing to separate."
                " Choose another target, or add rows of a second class."
            )
        fitted = self.present[1:] if len(self.present) == 2 else self.present
        return np.where(self.target.values[:, None] == fitted, 1.0, -1.0)

    def row_weights(self, balanced: bool) -> np.ndarray:
        """Balanced, every class weighs the same in all, and the mean weight is still one."""
        codes = self.target.values
        if not balanced or self.target.classes is None:
            return np.ones(len(codes))
        return len(codes) / (len(self.present) * np.bincount(codes)[codes])

    def scores(self, outputs: np.ndarray) -> np.ndarray:
        """One for each class present; the largest wins."""
        return np.concatenate([-outputs, outputs], axis=-1) if outputs.shape[-1] == 1 else outputs

    def signs(self, outputs: int) -> np.ndarray:
        """Outputs by the classes present: 1 where an output speaks for the class, −1 against."""
        return self.scores(np.eye(outputs))

    def decoded(self, outputs: np.ndarray) -> np.ndarray:
        """In the form of `target.values`."""
        if self.target.classes is None:
            return outputs[..., 0]
        return self.present[self.scores(outputs).argmax(axis=-1)]


@dataclass(frozen=True, eq=False)
class OneVsOneCoding(Coding):
    """One output for each pair of classes, positive for the first. The most wins decide."""

    def scores(self, outputs: np.ndarray) -> np.ndarray:
        shape = (*outputs.shape[:-1], len(self.present))
        closest, wins = np.full(shape, np.inf), np.zeros(shape, int)
        for place, (first, second) in enumerate(combinations(range(shape[-1]), 2)):
            for side, margin in ((first, outputs[..., place]), (second, -outputs[..., place])):
                closest[..., side] = np.minimum(closest[..., side], margin)
                wins[..., side] += margin > 0
        # Where no class wins all its duels, the vote's winner is put just ahead.
        is_winner = np.arange(shape[-1]) == wins.argmax(axis=-1)[..., None]
        return np.where(is_winner, closest.max(axis=-1, keepdims=True) + 1e-12, closest)

    def signs(self, outputs: int) -> np.ndarray:
        units = np.eye(len(self.present))
        return np.array([units[a] - units[b] for a, b in combinations(range(len(units)), 2)])
