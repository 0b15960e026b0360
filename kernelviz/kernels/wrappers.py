"""The closure rules that change one kernel, with negating and muting."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from math import inf
from typing import TYPE_CHECKING, Any

import numpy as np

from kernelviz.errors import KernelvizError, listing
from kernelviz.kernels.base import Binding, Kernel
from kernelviz.kernels.code import Coder
from kernelviz.kernels.crossing import Crossing, Factors
from kernelviz.kernels.dot_product import DEGREE, power, power_failure, power_flaw
from kernelviz.kernels.features import Features, monomial_count
from kernelviz.kernels.formula import Notation
from kernelviz.kernels.pairs import Adjoint, Pairs
from kernelviz.kernels.parameters import Parameter, number_text, parameter
from kernelviz.kernels.points import Points
from kernelviz.kernels.registry import register
from kernelviz.kernels.stationary import exp_of_negative
from kernelviz.kernels.twins import Translation, Tunable, Twin


@dataclass(frozen=True)
class Wrapper(Kernel):
    """A node that changes one other kernel."""

    glyph = "f(k)"
    family = "Rules"

    kernel: Kernel

    @property
    def children(self) -> tuple[Kernel, ...]:
        return (self.kernel,)

    def with_children(self, children: Sequence[Kernel]) -> Kernel:
        return replace(self, kernel=children[0])

    @classmethod
    def around(cls, kernel: Kernel, columns: Sequence[str]) -> Kernel:
        """What the builder makes of `kernel` when this is dropped on it."""
        return cls(kernel)

    def unwrapped(self) -> Kernel:
        """What is left when it is taken away."""
        return self.kernel

    def text(self) -> str:
        return f"{self.name}({self.kernel})"


@dataclass(frozen=True)
class InputMap(Wrapper):
    """k(φ(x), φ(z)), where φ is `seen_by_children`."""

    glyph = "k∘φ"
    why_valid = "It is the same kernel, at other points."
    is_evaluated_whole = True

    def map_latex(self, notation: Notation) -> str:
        """The symbol for φ."""
        raise NotImplementedError

    def map_code(self, coder: Coder) -> str:
        """The name of a function of X that gives φ(X)."""
        raise NotImplementedError

    def evaluate(self, pairs: Pairs) -> np.ndarray:
        return pairs.mapped(self.seen_by_children).of(self.kernel)

    def magnitude(self, pairs: Pairs) -> np.ndarray:
        return self.kernel.magnitude(pairs.mapped(self.seen_by_children))

    def feature_count(self, points: Points) -> float:
        return self.kernel.feature_count(self.seen_by_children(points))

    def named_features(self, points: Points) -> Features:
        return self.kernel.named_features(self.seen_by_children(points))

    def latex(self, notation: Notation) -> str:
        phi = self.map_latex(notation)
        return f"{notation.define_kernel(self.kernel)}({phi}(x),{phi}(z))"

    def numpy_code(self, coder: Coder) -> str:
        phi = self.map_code(coder)
        inside = coder.function(self.kernel, self.seen_by_children(coder.points))
        return f"{inside}({phi}(X), {phi}(Z))"


@register
@dataclass(frozen=True)
class Scale(Wrapper, operator="scale"):
    """Multiplies a kernel by a weight, which sets its say in a sum."""

    title = "Scale"
    glyph = "w·k"
    is_stationary = True
    why_valid = "A weight that is not negative keeps the sign of cᵀKc."
    binding = Binding.PRODUCT

    weight: float = parameter(1.0, Parameter("w", "w", "Weight: multiplies the kernel", 1e-3, 1e3))

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            """An optimiser adds a weight, and `tuned.sigma` should work as `rbf().sigma` did."""
            kernel = vars(self).get("kernel")
            if kernel is None or name not in (field.name for field in kernel.arguments()):
                raise AttributeError(f"A scaled kernel has no attribute {name!r}.")
            return getattr(kernel, name)

    def evaluate(self, pairs: Pairs) -> np.ndarray:
        values = pairs.of(self.kernel)
        values *= self.weight
        return values

    def applied_across(self, crossing: Crossing, weights: np.ndarray) -> np.ndarray:
        return self.kernel.applied_across(crossing, self.weight * weights)

    def factors_across(self, crossing: Crossing) -> Factors | None:
        factors = self.kernel.factors_across(crossing)
        return factors and (factors[0], self.weight * factors[1])

    def gradients(self, at: Adjoint) -> dict[str, Any]:
        return {"weight": np.vdot(at.weights, at.inner[0])}

    def child_adjoints(self, at: Adjoint) -> list[np.ndarray]:
        return [self.weight * at.weights]

    def magnitude(self, pairs: Pairs) -> np.ndarray:
        return abs(self.weight) * self.kernel.magnitude(pairs)

    def logarithm(self, pairs: Pairs) -> np.ndarray | None:
        log = self.kernel.logarithm(pairs) if self.weight > 0 else None
        return None if log is None else log + np.log(self.weight)

    def feature_count(self, points: Points) -> float:
        return self.kernel.feature_count(points)

    def named_features(self, points: Points) -> Features:
        return self.kernel.named_features(points).scaled(self.weight)

    def frequencies(self, space: Points, count: int, rng: np.random.Generator) -> np.ndarray:
        return self.kernel.frequencies(space, count, rng)

    def flaw(self) -> str | None:
        return "A negative weight subtracts a kernel." if self.weight < 0 else None

    def text(self) -> str:
        return f"{self.argument_text('weight')} * {self.kernel.text_within(Binding.POWER)}"

    def latex(self, notation: Notation) -> str:
        return rf"{notation.symbol(self, 'weight')}\,{notation.factor(self.kernel)}"

    def numpy_code(self, coder: Coder) -> str:
        return f"{number_text(self.weight)} * {coder.within(self.kernel, Binding.PRODUCT)}"

    def sklearn_twin(self, to: Translation) -> Twin:
        inner, weight = to.of(self.kernel), to.tunable(self, "weight")
        if inner.name == "WhiteKernel" and inner.keywords["noise_level"] == (1.0, True):
            return replace(inner, keywords={"noise_level": weight})
        return to.scaled(self, inner, weight)

    gpytorch_twin = sklearn_twin


@register
@dataclass(frozen=True)
class Exp(Wrapper):
    """The exponential of each value: the sum of all the kernel's powers."""

    name = "exp"
    title = "Exp"
    glyph = "eᵏ"
    why_valid = "It is a sum of whole powers, with positive weights."

    def evaluate(self, pairs: Pairs) -> np.ndarray:
        return np.exp(pairs.of(self.kernel))

    def child_adjoints(self, at: Adjoint) -> list[np.ndarray]:
        return [at.weights * at.values]

    def magnitude(self, pairs: Pairs) -> np.ndarray:
        return self.evaluate(pairs) * (1 + self.kernel.magnitude(pairs))

    def failure(self, pair: Pairs) -> str:
        inside = pair.of(self.kernel).max()
        return f"overflows, as its inside reaches {inside:.3g}; scale the inside down"

    def latex(self, notation: Notation) -> str:
        return rf"\exp\left({notation.unbroken(self.kernel)}\right)"

    def numpy_code(self, coder: Coder) -> str:
        return f"np.exp({self.kernel.numpy_code(coder)})"


@register
@dataclass(frozen=True)
class Normalize(Wrapper):
    """Rescales so that every row has similarity 1 with itself: k(x, z)/√(k(x, x) k(z, z))."""

    name = "normalize"
    title = "Normalise"
    glyph = "k/√"
    why_valid = "It only rescales each row’s features to length one."

    def _inverse_norms(self, points: Points) -> np.ndarray:
        squares = Pairs.diagonal(points).of(self.kernel)
        squares[np.isinf(squares)] = np.nan
        return np.where(squares == 0, 0.0, 1 / np.sqrt(squares))

    def evaluate(self, pairs: Pairs) -> np.ndarray:
        values = pairs.of(self.kernel)
        if pairs.matched and pairs.x is pairs.z:
            # Asking for the diagonal again would double the work at each level of nesting.
            return np.where(values == 0, 0.0, values / np.square(np.sqrt(values)))
        return self._rescaled(values, pairs)

    def child_adjoints(self, at: Adjoint) -> list[np.ndarray]:
        own, through = at.inner[0].diagonal(), at.weights * at.values
        inverses = np.where(own > 0, 1 / own, 0.0)
        passed = at.weights * np.outer(np.sqrt(inverses), np.sqrt(inverses))
        return [passed - np.diag((through.sum(axis=0) + through.sum(axis=1)) * inverses / 2)]

    def magnitude(self, pairs: Pairs) -> np.ndarray:
        return self._rescaled(self.kernel.magnitude(pairs), pairs)

    def _rescaled(self, values: np.ndarray, pairs: Pairs) -> np.ndarray:
        for inverse in pairs.spread(self._inverse_norms(pairs.x), self._inverse_norms(pairs.z)):
            values *= inverse
        return values

    def feature_count(self, points: Points) -> float:
        return self.kernel.feature_count(points)

    def named_features(self, points: Points) -> Features:
        inner = self.kernel.named_features(points)
        lengths = np.linalg.norm(inner.values, axis=1, keepdims=True)
        names = [f"{name} / ‖φ‖" for name in inner.names]
        return Features(inner.values / np.where(lengths > 0, lengths, np.inf), names)

    def failure(self, pair: Pairs) -> str:
        return "needs k(x, x) ≥ 0, but the kernel inside it is negative there"

    def notes(self, points: Points) -> Iterator[str]:
        zeros = np.flatnonzero(Pairs.diagonal(points).of(self.kernel) == 0).tolist()
        if zeros:
            rows = f"{'rows' if len(zeros) > 1 else 'row'} {listing(map(points.row_number, zeros))}"
            yield f"k(x, x) is 0 for {rows}, so normalize gives 0 there."

    def latex(self, notation: Notation) -> str:
        k = notation.define_kernel(self.kernel)
        return rf"\frac{{{k}(x,z)}}{{\sqrt{{{k}(x,x)\,{k}(z,z)}}}}"

    def numpy_code(self, coder: Coder) -> str:
        body = (
            "x, z = (np.sqrt([k(row, row).item() for row in A[:, None]]) for A in (X, Z))\n"
            "return k(X, Z) / np.where(x, x, np.inf)[:, None] / np.where(z, z, np.inf)"
        )
        return f"{coder.define(self.name, 'k, X, Z', body)}({coder.function(self.kernel)}, X, Z)"


@register
@dataclass(frozen=True)
class Power(Wrapper, operator="power"):
    """Raises each value to a power. A whole power is a product of the kernel with itself."""

    title = "Power"
    glyph = "kᵐ"
    why_valid = "A whole power is a repeated product."
    binding = Binding.POWER

    exponent: float = parameter(
        2.0, replace(DEGREE, symbol="m", latex="m", meaning="The power; type one that is not whole")
    )

    def evaluate(self, pairs: Pairs) -> np.ndarray:
        # A root brings back values that were too small to hold.
        with suppress(KernelvizError):  # A refusal comes again below, with its path.
            if self.exponent < 1 and (log := self.logarithm(pairs)) is not None:
                return exp_of_negative(log)
        return power(pairs.of(self.kernel), self.exponent)

    def child_adjoints(self, at: Adjoint) -> list[np.ndarray]:
        derivative = self.exponent * at.inner[0] ** (self.exponent - 1)
        return [at.weights * np.nan_to_num(derivative, posinf=0.0, neginf=0.0)]

    def logarithm(self, pairs: Pairs) -> np.ndarray | None:
        log = self.kernel.logarithm(pairs) if self.exponent else None
        return None if log is None else self.exponent * log

    def magnitude(self, pairs: Pairs) -> np.ndarray:
        inside = self.kernel.magnitude(pairs)
        # A root's derivative is infinite at zero, but no base is known better than its rounding.
        base = np.maximum(np.abs(pairs.of(self.kernel)), np.finfo(float).eps * inside)
        return np.where(inside > 0, base**self.exponent * (inside / base), 0.0)

    def feature_count(self, points: Points) -> float:
        inner = self.kernel.feature_count(points)
        return inf if inner == inf else monomial_count(int(inner), int(self.exponent), exactly=True)

    def named_features(self, points: Points) -> Features:
        return self.kernel.named_features(points).powered(int(self.exponent))

    def frequencies(self, space: Points, count: int, rng: np.random.Generator) -> np.ndarray:
        if self.exponent > 100:
            return super().frequencies(space, count, rng)
        draws = (self.kernel.frequencies(space, count, rng) for _ in range(int(self.exponent)))
        return sum(draws, np.zeros((count, space.values.shape[1])))

    def flaw(self) -> str | None:
        return power_flaw(self.exponent, "power")

    def failure(self, pair: Pairs) -> str:
        return power_failure(pair.of(self.kernel), self.exponent) or super().failure(pair)

    def text(self) -> str:
        return f"{self.kernel.text_within(Binding.ATOM)} ** {self.argument_text('exponent')}"

    def latex(self, notation: Notation) -> str:
        inside = notation.unbroken(self.kernel)
        return rf"\left[{inside}\right]^{{{notation.symbol(self, 'exponent')}}}"

    def numpy_code(self, coder: Coder) -> str:
        return f"{coder.within(self.kernel, Binding.ATOM)} ** {number_text(self.exponent)}"

    def sklearn_twin(self, to: Translation) -> Twin:
        return Twin("**", (to.of(self.kernel), self.exponent))

    def gpytorch_twin(self, to: Translation) -> Twin:
        if self.exponent not in range(1, 11):
            raise to.refusal(self, " unless it is whole, from 1 to 10")
        to.notes.append("A power is a repeated product, whose factors are trained apart.")
        return to.joined("*", [to.of(self.kernel)] * int(self.exponent))


@register
@dataclass(frozen=True)
class Negate(Wrapper, operator="negate"):
    """Subtracts a kernel from its sum. No rule says that the result is valid."""

    title = "Minus"
    glyph = "−k"
    binding = Binding.PRODUCT

    def evaluate(self, pairs: Pairs) -> np.ndarray:
        return -pairs.of(self.kernel)

    def child_adjoints(self, at: Adjoint) -> list[np.ndarray]:
        return [-at.weights]

    def magnitude(self, pairs: Pairs) -> np.ndarray:
        return self.kernel.magnitude(pairs)

    def flaw(self) -> str | None:
        return "Subtracting a kernel is not a closure rule."

    def text(self) -> str:
        return f"-{self.kernel.text_within(Binding.POWER)}"

    def latex(self, notation: Notation) -> str:
        return f"-{notation.factor(self.kernel)}"

    def numpy_code(self, coder: Coder) -> str:
        return f"-{coder.within(self.kernel, Binding.PRODUCT)}"

    def sklearn_twin(self, to: Translation) -> Twin:
        return to.scaled(self, to.of(self.kernel), Tunable(-1.0, True))


@register
@dataclass(frozen=True)
class Mute(Wrapper):
    """Keeps a kernel in the tree, and leaves it out of its sum or product."""

    name = "mute"
    title = "Muted"
    why_valid = "It is left out."

    @property
    def is_muted(self) -> bool:
        return True

    @property
    def active_children(self) -> list[Kernel]:
        return []
