"""A learned similarity between the labels of a category."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import inf
from typing import Any

import numpy as np

from kernelviz.errors import KernelvizError, counted, quoted_listing
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.block import Block
from kernelviz.kernels.code import Coder
from kernelviz.kernels.failures import FieldError
from kernelviz.kernels.features import Features
from kernelviz.kernels.formula import Notation
from kernelviz.kernels.pairs import Adjoint, Pairs
from kernelviz.kernels.parameters import Fixed, Parameter, Value, checked_texts, parameter
from kernelviz.kernels.points import Points
from kernelviz.kernels.registry import register

MOST_LEVELS = 60
_RANK = Parameter("R", "R", "How many patterns the labels share", 1, 5, False, True, most=20)
_LOADINGS = Parameter(
    "W", "W", "Each label's part in each pattern", -2, 2, log=False, per_part=True, has_slider=False
)
_KAPPA = replace(
    _LOADINGS,
    symbol="κ",
    latex=r"\kappa",
    meaning="What each label has to itself",
    log=True,
    low=1e-3,
    high=10,
    positive=True,
)


def _labelled(points: Points) -> tuple[list[str], np.ndarray]:
    """The labels, and each row's place among them; −1 for a category's row that has none."""
    if levels := points.features[0].levels:
        values = points.values
        return list(levels), np.where(values.max(axis=1) == 1, values.argmax(axis=1), -1)
    numbers, places = np.unique(points.in_own_units()[:, 0], return_inverse=True)
    return [f"{number + 0.0:.10g}" for number in numbers], places


def _first_loadings(count: int, rank: int) -> np.ndarray:
    """Small and unlike each other, since equal patterns would get equal gradients for ever."""
    return np.round(0.1 * np.cos(np.pi * np.outer(np.arange(count) + 0.5, range(rank)) / count), 3)


@register
@dataclass(frozen=True)
class Coregion(Block):
    """How alike a category's labels are, as a matrix B = WWᵀ + diag(κ) that Optimise learns.

    Times a kernel on the other columns, it fits a related output for each label.
    """

    name = "coregion"
    title = "Coregion"
    family = "Tables"
    made_for = "categories"
    glyph = "B"
    why_valid = "B is a dot product plus a diagonal that is not negative."
    is_in_own_units = takes_one_column = True

    rank: float = parameter(1.0, _RANK)
    loadings: Value = parameter(0.7, _LOADINGS)
    """W, one label after another. A single number is every label's part in the first pattern."""
    kappa: Value = parameter(0.5, _KAPPA)
    levels: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.levels is not None:
            object.__setattr__(self, "levels", checked_texts("levels", self.levels))
            if len(set(self.levels)) < len(self.levels):
                raise FieldError("levels", "names a label twice.")
        for name, each in (("loadings", int(self.rank)), ("kappa", 1)):
            if isinstance(values := getattr(self, name), tuple):
                if self.levels is None:
                    raise FieldError(name, 'is a list, so name its labels: levels=["a", "b"].')
                if len(values) != each * len(self.levels):
                    raise FieldError(name, f"needs {counted(each, 'value')} for each level.")

    def with_value(self, name: str, value: Any) -> Kernel:
        if name == "on":  # The labels were another column's.
            return Coregion(self.rank, on=value)
        if name != "rank" or not isinstance(self.loadings, tuple):
            return super().with_value(name, value)
        before, rank = self._factors()[0][:-1], int(Coregion(value).rank)
        loadings = _first_loadings(len(before), rank)
        loadings[:, : before.shape[1]] = before[:, :rank]
        return replace(self, rank=rank, loadings=tuple(loadings.ravel()))

    def seen(self, points: Points) -> Points:
        """The column named, or else the first category. Numbers may stand for labels."""
        own = super().seen(points)
        names = own.names if self.on else [f.name for f in own.features if f.levels][:1]
        if len(names or own.names) != 1:
            raise KernelvizError("coregion needs one column of labels. Choose it.")
        return own.select(tuple(names or own.names))

    def _factors(self) -> tuple[np.ndarray, np.ndarray]:
        """W and κ. Their last rows are for an unknown label, which is an average one."""
        count = len(self.levels or ())
        if isinstance(self.loadings, tuple):
            loadings = np.reshape(self.loadings, (count, -1))
        else:
            loadings = np.full((count, 1), self.loadings)
        return np.vstack([loadings, loadings.mean(axis=0)]), np.append(
            self.kappa * np.ones(count), 0
        )

    def similarities(self) -> np.ndarray:
        """B between its levels, and last the unknown label."""
        loadings, kappa = self._factors()
        return loadings @ loadings.T + np.diag(kappa)

    def _places(self, points: Points) -> np.ndarray:
        labels, places = _labelled(points)
        known = {level: place for place, level in enumerate(self.levels or ())}
        return np.array([*(known.get(label, -1) for label in labels), -1])[places]

    def _with_levels(self, points: Points) -> "Coregion":
        if self.levels is not None:
            return self
        return replace(self, levels=tuple(dict.fromkeys(_labelled(points)[0])))

    def values(self, pairs: Pairs) -> np.ndarray:
        if self.levels is None:
            x, z = (
                _labelled(side)[1] if side.features[0].levels else side.values[:, 0]
                for side in (pairs.x, pairs.z)
            )
            is_known = x >= 0 if pairs.x.features[0].levels else np.ones(len(x), bool)
            is_same = np.equal(*pairs.spread(np.where(is_known, x, np.nan), z))
            return np.square(self.loadings) + np.multiply(self.kappa, is_same)
        matrix, x, z = self.similarities(), self._places(pairs.x), self._places(pairs.z)
        return matrix[x, z] if pairs.matched else matrix.take(z, axis=1).take(x, axis=0)

    def gradients(self, at: Adjoint) -> dict[str, Any]:
        """From G = ∂L/∂B, which adds up the weights by label: (G + Gᵀ)W, and G's diagonal."""
        if not isinstance(self.loadings, tuple) or not isinstance(self.kappa, tuple):
            return super().gradients(at)
        own, loadings = self.own(at.pairs), self._factors()[0]
        x, z = (np.eye(len(loadings))[self._places(side)] for side in (own.x, own.z))
        by_label = x.T @ at.weights @ z
        slopes = (by_label + by_label.T) @ loadings
        slopes = slopes[:-1] + slopes[-1] / len(self.kappa)
        return {"loadings": slopes.ravel(), "kappa": by_label.diagonal()[:-1]}

    def feature_count(self, points: Points) -> float:
        own = self.seen(points)
        if self.levels is None and not own.features[0].levels:
            return inf
        return sum(self._with_levels(own)._factors()[0].shape) - 1

    def named_features(self, points: Points) -> Features:
        own = self.seen(points)
        loadings, kappa = (block := self._with_levels(own))._factors()
        table = np.hstack([loadings, np.diag(np.sqrt(kappa))[:, :-1]])
        names = [f"pattern {place + 1}" for place in range(loadings.shape[1])]
        return Features(table[block._places(own)], [*names, *(block.levels or ())])

    def spelled_out(self, points: Points) -> Kernel:
        own = self.seen(points)
        levels = self._with_levels(own).levels or ()
        if len(levels) > MOST_LEVELS:
            raise KernelvizError(
                f"coregion can learn {MOST_LEVELS} labels; “{own.names[0]}” has {len(levels):,}."
            )
        lists: dict[str, Any] = {}
        if not isinstance(self.loadings, tuple):
            loadings = _first_loadings(len(levels), int(self.rank))
            loadings[:, 0] = self.loadings
            lists["loadings"] = loadings.ravel()
        if not isinstance(self.kappa, tuple):
            lists["kappa"] = np.full(len(levels), self.kappa)
        lists = {n: tuple(map(Fixed if self.is_locked(n) else float, v)) for n, v in lists.items()}
        return replace(self, levels=levels, **lists)

    def started_on(self, points: Points, y: np.ndarray | None) -> Kernel:
        on = tuple(self.seen(points).names) if len(points.features) > 1 else None
        return replace(self, on=on).spelled_out(points)

    def notes(self, points: Points) -> Iterator[str]:
        labels = _labelled(self.seen(points))[0]
        if unknown := [label for label in labels if self.levels and label not in self.levels]:
            yield f"coregion takes {quoted_listing(unknown)}, not among its levels, as average."

    def latex(self, notation: Notation) -> str:
        x, z = notation.inputs(self.on)
        rank = notation.symbol(self, "rank")
        matrix = notation.define_quantity(
            "B", rf"W_{{{rank}}}W_{{{rank}}}^\top+\text{{diag}}(\kappa)"
        )
        return f"{matrix}[{x},{z}]"

    def numpy_code(self, coder: Coder) -> str:
        own = self.seen(coder.points)
        if self.levels is None and not own.features[0].levels:
            body = f"return {np.square(self.loadings).item()!r} + {self.kappa!r} * (X == Z.T)"
            return f"{coder.define_another(self.name, 'X, Z', body)}({coder.inputs(self)})"
        block = self._with_levels(own)
        if levels := own.features[0].levels:
            order = block._places(own.with_values(np.eye(len(levels)))).tolist()
            is_level = "A == 1"
        else:
            numbers = [_number(level) for level in block.levels or ()]
            order = [place for place, number in enumerate(numbers) if number is not None]
            is_level = f"np.isclose(A, {[numbers[at] for at in order]}, 1e-9, 1e-9)"
        body = (
            f"B = np.array({block.similarities().tolist()})  # The last label is an unknown one.\n"
            f"x, z = (({is_level}) @ (np.array({order}) + 1) - 1 for A in (X, Z))\n"
            "return B[np.ix_(x, z)]"
        )
        return f"{coder.define_another(self.name, 'X, Z', body)}({coder.inputs(self)})"


def _number(label: str) -> float | None:
    try:
        return number if np.isfinite(number := float(label)) else None
    except ValueError:
        return None
