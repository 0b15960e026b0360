"""The maps of the input that Learn finds. Unlike a warp, they keep the columns' names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from kernelviz.errors import KernelvizError, counted
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.block import Block
from kernelviz.kernels.code import Coder
from kernelviz.kernels.crossing import Crossing
from kernelviz.kernels.expression_latex import text_latex
from kernelviz.kernels.failures import FieldError
from kernelviz.kernels.formula import Notation
from kernelviz.kernels.parameters import checked_texts, value_text
from kernelviz.kernels.points import Feature, Points, find_feature
from kernelviz.kernels.registry import register
from kernelviz.kernels.wrappers import InputMap

Lists = tuple[tuple[float, ...], ...]


def _checked_lists(name: str, value: Any) -> Lists:
    def is_number(item: Any) -> bool:
        return isinstance(item, Real) and abs(float(item)) < 1e150

    if not np.iterable(value) or not all(np.iterable(r) and all(map(is_number, r)) for r in value):
        raise FieldError(name, "takes lists of finite numbers, like [[0, 1], [2, 3]].")
    return tuple(tuple(float(item) + 0.0 for item in row) for row in value)


@dataclass(frozen=True)
class NamedMap(InputMap):
    """A map that reads the columns `on`, and hands on the others as they are."""

    family = "Tables"
    is_offered = False
    on: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "on", checked_texts("on", self.on) if self.on else ())
        if len(set(self.on)) < len(self.on):
            raise FieldError("on", "names a column twice.")
        for each in self.arguments():
            if each.name not in ("kernel", "on"):
                lists = _checked_lists(each.name, getattr(self, each.name))
                object.__setattr__(self, each.name, lists)

    def columns_used(self) -> set[str] | None:
        inner = self.kernel.columns_used()
        return None if inner is None else inner | set(self.on)

    def with_columns_renamed(self, names: Mapping[str, str]) -> Kernel:
        on = tuple(names.get(name, name) for name in self.on)
        return replace(self, kernel=self.kernel.with_columns_renamed(names), on=on)

    def text(self) -> str:
        given = (f"{f.name}={value_text(getattr(self, f.name))}" for f in self.arguments()[1:])
        return f"{self.name}({self.kernel}, {', '.join(given)})"

    def map_latex(self, notation: Notation) -> str:
        what = f"{self.name} of {counted(len(self.on), 'column')}"
        return notation.define_value("φ", r"\varphi", what, text_latex(what))


@register
@dataclass(frozen=True)
class Stretch(NamedMap):
    """Stretches some parts of a column and squeezes others, and keeps its order.

    Each column is mapped along straight lines from its knots, which are in the column's own units,
    to their values. Beyond the first and the last knot the map is level.
    """

    name = "stretch"
    title = "Stretch"
    is_mapped_once = True
    knots: Lists = ()
    values: Lists = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        if not len(self.on) == len(self.knots) == len(self.values):
            raise KernelvizError("stretch needs a list of knots and of values for each column.")
        for name, knots, values in self.curves:
            if not 2 <= len(knots) == len(values):
                raise FieldError("values", f"needs one for each knot of “{name}”, and two or more.")
            if (np.diff(knots) <= 0).any():
                raise FieldError("knots", f"must rise, and those of “{name}” do not.")
            if (np.diff(values) < 0).any():
                raise FieldError("values", f"must not fall, and those of “{name}” do.")

    @cached_property
    def curves(self) -> list[tuple[str, np.ndarray, np.ndarray]]:
        """Each column's name, knots and values."""
        lists = zip(self.on, self.knots, self.values, strict=True)
        return [(name, np.array(knots), np.array(values)) for name, knots, values in lists]

    def with_curve(self, name: str, knots: np.ndarray, values: np.ndarray) -> Kernel:
        curves = [(knots, values) if n == name else (k, v) for n, k, v in self.curves]
        all_knots, all_values = zip(*curves, strict=True)
        return replace(self, knots=all_knots, values=all_values)

    def _located(self, points: Points) -> list[tuple[int, int, np.ndarray, np.ndarray]]:
        """Each curve's feature and column among the points, its prepared knots, and its values."""
        found, names = [], points.names
        for name, knots, values in self.curves:
            feature = points.features[place := find_feature(name, names)]
            if feature.kind != "numbers":
                raise KernelvizError(f"stretch needs numbers, but “{name}” holds {feature.kind}.")
            column = int(points.columns_of(name)[0])
            found.append((place, column, (knots - feature.offset) / feature.spread, values))
        return found

    def seen_by_children(self, points: Points) -> Points:
        stretched, features = points.values.copy(), list(points.features)
        for place, column, knots, values in self._located(points):
            stretched[:, column] = np.interp(stretched[:, column], knots, values)
            features[place] = Feature(features[place].name)
        return points.mapped_to(stretched, tuple(features))

    def applied_across(self, crossing: Crossing, weights: np.ndarray) -> np.ndarray:
        if crossing.is_mixed.any():
            return super().applied_across(crossing, weights)
        return self.kernel.applied_across(crossing.mapped(self.seen_by_children), weights)

    def map_code(self, coder: Coder) -> str:
        lines = [
            f"X[:, {column}] = np.interp(X[:, {column}], {knots.tolist()}, {values.tolist()})"
            for _, column, knots, values in self._located(coder.points)
        ]
        return coder.define_another(self.name, "X", "\n".join(["X = X.copy()", *lines, "return X"]))


def direction_names(count: int, taken: Sequence[str]) -> list[str]:
    stem = "direction"
    while any(name.startswith(f"{stem} ") for name in taken):
        stem += "′"
    return [f"{stem} {number}" for number in range(1, count + 1)]


@register
@dataclass(frozen=True)
class Directions(NamedMap):
    """Adds blends of the columns, which the kernel inside sees as “direction 1” and so on.

    The matrix has a row for each direction. A row holds a weight for each column, and for a
    category one for each of its labels. A distance over the directions is a low-rank metric.
    """

    name = "directions"
    title = "Directions"
    matrix: Lists = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(set(map(len, self.matrix))) > 1 or bool(self.matrix) != bool(self.on):
            raise FieldError("matrix", "needs rows of one length, for the columns in “on”.")

    @cached_property
    def array(self) -> np.ndarray:
        """Directions by columns."""
        return np.array(self.matrix)

    def _columns(self, points: Points) -> np.ndarray:
        if points.has_items:
            points.select(self.on).require_vectors("A direction")
        if len(columns := points.columns_of(*self.on)) != self.array.shape[1]:
            raise KernelvizError(
                f"A direction has {counted(self.array.shape[1], 'weight')}, but its columns need"
                f" {len(columns)}: one for a number, and one for each label of a category."
            )
        return columns

    def seen_by_children(self, points: Points) -> Points:
        if not self.matrix:
            return replace(points)
        blends = points.values[:, self._columns(points)] @ self.array.T
        added = map(Feature, direction_names(len(self.matrix), points.names))
        values = np.hstack([points.values, blends])
        return points.mapped_to(values, (*points.features, *added))

    def applied_across(self, crossing: Crossing, weights: np.ndarray) -> np.ndarray:
        return self.kernel.applied_across(crossing.mapped(self.seen_by_children), weights)

    def unwrapped(self) -> Kernel:
        return _without_columns(self.kernel, direction_names(len(self.matrix), self.on))

    def columns_used(self) -> set[str] | None:
        used = super().columns_used()
        return used and used - set(direction_names(len(self.matrix), self.on))

    def map_code(self, coder: Coder) -> str:
        body = "return X"
        if self.matrix:
            blends = f"X[:, {self._columns(coder.points).tolist()}] @ weights.T"
            body = f"weights = np.array({self.array.tolist()})\nreturn np.hstack([X, {blends}])"
        return coder.define_another(self.name, "X", body)


def _without_columns(kernel: Kernel, names: list[str]) -> Kernel:
    if not isinstance(kernel, Block) or kernel.on is None:
        return kernel.with_children([_without_columns(child, names) for child in kernel.children])
    kept = [place for place, name in enumerate(kernel.on) if name not in names]
    lists = {name: getattr(kernel, name) for name in (*kernel.column_parameters(), "on")}
    changes: dict[str, Any] = {
        name: tuple(values[at] for at in kept)
        for name, values in lists.items()
        if isinstance(values, tuple) and len(values) == len(kernel.on)
    }
    return replace(kernel, **changes) if kept else kernel
