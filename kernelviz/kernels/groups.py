"""Sums and products: the closure rules that join two or more kernels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from math import prod

import numpy as np

from kernelviz.errors import KernelvizError
from kernelviz.kernels.base import Binding, Kernel
from kernelviz.kernels.code import Coder
from kernelviz.kernels.crossing import Crossing, Factors
from kernelviz.kernels.expression import signed_sum
from kernelviz.kernels.features import Features
from kernelviz.kernels.formula import Notation
from kernelviz.kernels.pairs import Adjoint, Pairs
from kernelviz.kernels.points import Points
from kernelviz.kernels.twins import Translation, Twin
from kernelviz.kernels.wrappers import Negate


@dataclass(frozen=True)
class Group(Kernel):
    """Two or more kernels under one operator. A group of the same kind inside it is merged."""

    is_stationary = True

    parts: tuple[Kernel, ...]

    def __post_init__(self) -> None:
        merged = (part.children if type(part) is type(self) else (part,) for part in self.parts)
        object.__setattr__(self, "parts", tuple(part for parts in merged for part in parts))
        if len(self.parts) < 2:
            raise KernelvizError(f"A {self.title.lower()} needs two kernels or more.")
        super().__post_init__()

    @property
    def children(self) -> tuple[Kernel, ...]:
        return self.parts

    def with_children(self, children: Sequence[Kernel]) -> Kernel:
        return children[0] if len(children) == 1 else type(self)(tuple(children))

    def _folded(self, pairs: Pairs, operation: np.ufunc) -> np.ndarray:
        first, *others = self.active_children
        result = pairs.of(first)
        for part in others:
            operation(result, pairs.of(part), out=result)
        return result


@dataclass(frozen=True)
class Sum(Group, operator="add"):
    """Rows are alike if any part says so; the fit is a sum of the parts' fits."""

    title = "Sum"
    why_valid = "cᵀ(K₁ + K₂)c adds terms that are not negative."
    binding = Binding.SUM

    def evaluate(self, pairs: Pairs) -> np.ndarray:
        return self._folded(pairs, np.add)

    def applied_across(self, crossing: Crossing, weights: np.ndarray) -> np.ndarray:
        return reduce(np.add, (p.applied_across(crossing, weights) for p in self.active_children))

    def magnitude(self, pairs: Pairs) -> np.ndarray:
        return np.sum([part.magnitude(pairs) for part in self.active_children], axis=0)

    def feature_count(self, points: Points) -> float:
        return sum(part.feature_count(points) for part in self.active_children)

    def named_features(self, points: Points) -> Features:
        maps = [part.named_features(points) for part in self.active_children]
        return Features(np.hstack([m.values for m in maps]), [n for m in maps for n in m.names])

    def frequencies(self, space: Points, count: int, rng: np.random.Generator) -> np.ndarray:
        """A mixture of the parts' densities, in proportion to their k(x, x)."""
        parts = self.active_children
        heights = np.array([Pairs.diagonal(space).of(part)[0] for part in parts]) + 1e-300
        chosen = rng.choice(len(parts), count, p=heights / heights.sum())
        drawn = np.stack([part.frequencies(space, count, rng) for part in parts])
        return drawn[chosen, np.arange(count)]

    def text(self) -> str:
        text = self.parts[0].text()
        for part in self.parts[1:]:
            if isinstance(part, Negate):
                text += f" - {part.kernel.text_within(Binding.PRODUCT)}"
            else:
                text += f" + {part}"
        return text

    def latex(self, notation: Notation) -> str:
        return notation.add([part.latex(notation) for part in self.active_children])

    def numpy_code(self, coder: Coder) -> str:
        return signed_sum([part.numpy_code(coder) for part in self.active_children])

    def sklearn_twin(self, to: Translation) -> Twin:
        return to.joined("+", [to.of(part) for part in self.active_children])

    gpytorch_twin = sklearn_twin


@dataclass(frozen=True)
class Product(Group, operator="multiply"):
    """Rows are alike only if every part says so."""

    title = "Product"
    why_valid = "Its features are all products of the parts’ features (Schur)."
    binding = Binding.PRODUCT

    def evaluate(self, pairs: Pairs) -> np.ndarray:
        return self._folded(pairs, np.multiply)

    def factors_across(self, crossing: Crossing) -> Factors | None:
        found = [each for p in self.active_children if (each := p.factors_across(crossing))]
        if len(found) < len(self.active_children):
            return None
        of_rows, of_settings = (reduce(np.multiply, side) for side in zip(*found, strict=True))
        return of_rows, of_settings

    def child_adjoints(self, at: Adjoint) -> list[np.ndarray]:
        others = (at.inner[:place] + at.inner[place + 1 :] for place in range(len(at.inner)))
        return [reduce(np.multiply, each, at.weights) for each in others]

    def logarithm(self, pairs: Pairs) -> np.ndarray | None:
        logs = [log for part in self.active_children if (log := part.logarithm(pairs)) is not None]
        return np.sum(logs, axis=0) if len(logs) == len(self.active_children) else None

    def magnitude(self, pairs: Pairs) -> np.ndarray:
        return np.prod([part.magnitude(pairs) for part in self.active_children], axis=0)

    def feature_count(self, points: Points) -> float:
        return prod(part.feature_count(points) for part in self.active_children)

    def named_features(self, points: Points) -> Features:
        return reduce(Features.times, (p.named_features(points) for p in self.active_children))

    def frequencies(self, space: Points, count: int, rng: np.random.Generator) -> np.ndarray:
        """The densities convolve, so the parts' draws add."""
        return reduce(np.add, (p.frequencies(space, count, rng) for p in self.active_children))

    def text(self) -> str:
        first = self.parts[0].text_within(Binding.PRODUCT)
        return " * ".join([first, *(part.text_within(Binding.POWER) for part in self.parts[1:])])

    def latex(self, notation: Notation) -> str:
        return notation.multiply([notation.factor(part) for part in self.active_children])

    def numpy_code(self, coder: Coder) -> str:
        return " * ".join(coder.within(part, Binding.PRODUCT) for part in self.active_children)

    def sklearn_twin(self, to: Translation) -> Twin:
        return to.joined("*", [to.of(part) for part in self.active_children])

    gpytorch_twin = sklearn_twin
