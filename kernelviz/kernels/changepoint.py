"""One kernel before a place, and another after it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from math import inf
from typing import Any, TypeVar

import numpy as np

from kernelviz.errors import KernelvizError
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.code import Coder
from kernelviz.kernels.dot_product import ORIGIN
from kernelviz.kernels.failures import FieldError
from kernelviz.kernels.features import Features
from kernelviz.kernels.formula import Notation
from kernelviz.kernels.pairs import Adjoint, Pairs
from kernelviz.kernels.parameters import (
    checked_texts,
    number_text,
    parameter,
    rounded,
    rounded_within,
)
from kernelviz.kernels.points import Points
from kernelviz.kernels.registry import register
from kernelviz.kernels.stationary import LENGTH_SCALE, exp_of_negative
from kernelviz.kernels.wrappers import Wrapper

T = TypeVar("T")

_PLACE = replace(
    ORIGIN, symbol="c", latex="c", meaning="Where it changes", per_column=False, unit="place"
)
_WIDTH = replace(
    LENGTH_SCALE, symbol="w", latex="w", meaning="How long the change takes", per_column=False
)


def best_split(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """Where one step in the mean fits y best, and the share of the variance that it explains."""
    order = np.argsort(x, kind="stable")
    x, centred, before = x[order], y[order] - y.mean(), np.arange(1, len(x))
    gains = np.cumsum(centred)[:-1] ** 2 * len(x) / (before * (len(x) - before)) * (np.diff(x) > 0)
    place = int(gains.argmax())
    return float(x[place : place + 2].mean()), float(gains[place] / (centred @ centred or 1.0))


@register
@dataclass(frozen=True)
class ChangePoint(Wrapper):
    """One kernel before a place on a column, and another after it, with a smooth step between."""

    name = "changepoint"
    title = "Change"
    family = "Series"
    made_for = "a series"
    glyph = "a⌐b"
    why_valid = "It is a sum of two kernels, each times a product s(x)s(z)."
    chooses_columns = takes_one_column = True

    after: Kernel
    at: float = parameter(0.0, _PLACE)
    width: float = parameter(1.0, _WIDTH)
    on: tuple[str, ...] | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.on is not None:
            object.__setattr__(self, "on", checked_texts("on", self.on))
            if len(self.on) > 1:
                raise FieldError("on", "takes the one column along which the kernel changes.")

    @property
    def children(self) -> tuple[Kernel, ...]:
        return self.kernel, self.after

    def with_children(self, children: Sequence[Kernel]) -> Kernel:
        if len(children) == 1:
            return children[0]
        return replace(self, kernel=children[0], after=children[1])

    @classmethod
    def around(cls, kernel: Kernel, columns: Sequence[str]) -> Kernel:
        return cls(kernel, kernel)

    def seen(self, points: Points) -> Points:
        """Its one column: the one named, or else the first of numbers."""
        numbers = [f.name for f in points.select(self.on).features if f.kind == "numbers"]
        if not numbers:
            raise KernelvizError("changepoint needs a column of numbers or dates to change along.")
        return points.select((numbers[0],))

    def _of_active(self, before: T, after: T) -> list[T]:
        """Those of the two whose child is not muted."""
        both = zip((before, after), self.children, strict=True)
        return [each for each, child in both if not child.is_muted]

    def _steps(self, points: Points) -> np.ndarray:
        return (self.seen(points).values[:, 0] - self.at) / self.width

    def _shares(self, points: Points) -> list[np.ndarray]:
        """Of each active child: 1 − s before, and s after, where s is the logistic step."""
        steps = self._steps(points)
        return [exp_of_negative(-np.logaddexp(0, t)) for t in self._of_active(steps, -steps)]

    def _weights(self, pairs: Pairs) -> list[np.ndarray]:
        sides = zip(self._shares(pairs.x), self._shares(pairs.z), strict=True)
        return [np.multiply(*pairs.spread(x, z)) for x, z in sides]

    def evaluate(self, pairs: Pairs) -> np.ndarray:
        parts = zip(self._weights(pairs), self.active_children, strict=True)
        return reduce(np.add, (weights * pairs.of(child) for weights, child in parts))

    def magnitude(self, pairs: Pairs) -> np.ndarray:
        parts = zip(self._weights(pairs), self.active_children, strict=True)
        return reduce(np.add, (weights * child.magnitude(pairs) for weights, child in parts))

    def child_adjoints(self, at: Adjoint) -> list[np.ndarray]:
        return [at.weights * weights for weights in self._weights(at.pairs)]

    def gradients(self, at: Adjoint) -> dict[str, Any]:
        """With t = (x − at)/width, ∂ ln s/∂t = 1 − s and ∂ ln(1 − s)/∂t = −s."""
        steps, signs = self._steps(at.pairs.x), self._of_active(-1, 1)
        by_step = np.zeros(len(steps))
        parts = signs, self._shares(at.pairs.x), self.child_adjoints(at), at.inner
        for sign, shares, adjoint, values in zip(*parts, strict=True):
            through = adjoint * values
            by_step += sign * (1 - shares) * (through.sum(axis=0) + through.sum(axis=1))
        return {"at": -by_step.sum() / self.width, "width": -(by_step @ steps) / self.width}

    def feature_count(self, points: Points) -> float:
        return sum((child.feature_count(points) for child in self.active_children), 0) or inf

    def named_features(self, points: Points) -> Features:
        sides = self._of_active("1 − s", "s")
        maps = [
            child.named_features(points).times(Features(shares[:, None], [f"({side})"]))
            for child, shares, side in zip(
                self.active_children, self._shares(points), sides, strict=True
            )
        ]
        return Features(np.hstack([m.values for m in maps]), [n for m in maps for n in m.names])

    def started_on(self, points: Points, y: np.ndarray | None) -> Kernel:
        """At the best single step in the target's mean."""
        own = self.seen(points)
        x, on = own.values[:, 0], tuple(own.names) if len(points.features) > 1 else None
        span, place = float(np.ptp(x)), float(np.median(x)) if y is None else best_split(x, y)[0]
        width = rounded(span / 100 or 1.0, 1)
        return replace(self, at=rounded_within(place, span), width=width, on=on)

    def notes(self, points: Points) -> Iterator[str]:
        if self.on is None and sum(f.kind == "numbers" for f in points.features) > 1:
            yield f"changepoint changes along “{self.seen(points).names[0]}”, the first column."

    def columns_used(self) -> set[str] | None:
        inner = super().columns_used()
        return None if inner is None or self.on is None else inner | set(self.on)

    def with_columns_renamed(self, names: Mapping[str, str]) -> Kernel:
        on = self.on and tuple(names.get(name, name) for name in self.on)
        return super().with_columns_renamed(names).with_value("on", on)

    def text(self) -> str:
        given = (f"{n}={self.argument_text(n)}" for n in ("at", "width", "on")[: 2 + bool(self.on)])
        return f"{self.name}({self.kernel}, {self.after}, {', '.join(given)})"

    def latex(self, notation: Notation) -> str:
        place, width = (notation.symbol(self, name) for name in self.parameters())
        along = notation.inputs(self.on)[0]
        s = notation.define_map(rf"1/(1+e^{{-({along}-{place})/{width}}})", "s", "s")
        shares = self._of_active(f"(1-{s}(x))(1-{s}(z))", rf"{s}(x)\,{s}(z)")
        parts = zip(shares, self.active_children, strict=True)
        terms = (rf"{share}\,{notation.define_kernel(child)}(x,z)" for share, child in parts)
        return f"[{'+'.join(terms)}]"

    def numpy_code(self, coder: Coder) -> str:
        body = (
            "x, z = ((1 + np.tanh((A[:, column] - at) / (2 * width))) / 2 for A in (X, Z))\n"
            "return np.outer(1 - x, 1 - z) * before + np.outer(x, z) * after"
        )
        function = coder.define(self.name, "X, Z, before, after, column, at, width", body)
        parts = ("0" if child.is_muted else child.numpy_code(coder) for child in self.children)
        column = coder.points.columns_of(*self.seen(coder.points).names)[0]
        numbers = f"column={column}, at={number_text(self.at)}, width={number_text(self.width)}"
        return f"{function}(X, Z, {', '.join(parts)}, {numbers})"
