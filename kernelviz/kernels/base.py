"""What every kernel is: a frozen, hashable node of a tree, which evaluates itself on pairs."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import Field, dataclass, field, fields, replace
from enum import IntEnum
from numbers import Real
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from kernelviz.errors import KernelvizError, listing
from kernelviz.kernels.inputs import as_equals, as_points, as_points_like
from kernelviz.kernels.pairs import Pairs
from kernelviz.kernels.parameters import Fixed, Parameter, value_text
from kernelviz.kernels.points import Points

if TYPE_CHECKING:
    from kernelviz.kernels.code import Coder
    from kernelviz.kernels.formula import Notation

MAX_DEPTH = 40
MAX_NODES = 400


class Binding(IntEnum):
    """How tightly a node's text holds together; a looser part gets brackets."""

    SUM = 0
    PRODUCT = 1
    POWER = 2
    ATOM = 3


@dataclass(frozen=True)
class Kernel:
    """A kernel k(x, z). Combine kernels with `+`, `-`, `*` and `**`."""

    name: ClassVar[str] = ""
    """The function that makes it in the text form; operators have none."""
    title: ClassVar[str]
    family: ClassVar[str] = "Blocks"
    """Its part of the palette."""
    why_valid: ClassVar[str] = "Its author vouches that it is positive definite."
    binding: ClassVar[Binding] = Binding.ATOM
    __array_ufunc__ = None  # So that numpy leaves `np.float64(2) * kernel` to us.

    locks: frozenset[tuple[str, int]] = field(default=frozenset(), kw_only=True, repr=False)
    """The locked numbers: a parameter's name, and a place among its values."""

    def __post_init__(self) -> None:
        self._check_parameters()
        self._check_choices()
        self._check_tree()

    def _check_parameters(self) -> None:
        """Each becomes plain floats, and those given as `fixed` join the locks."""
        locks = set()
        for name, spec in self.parameters().items():
            given = getattr(self, name)
            object.__setattr__(self, name, spec.checked(name, given))
            for place, item in enumerate(given if np.iterable(given) else [given]):
                if isinstance(item, Fixed) or (name, place) in self.locks:
                    locks.add((name, place))
        object.__setattr__(self, "locks", frozenset(locks))

    def _check_choices(self) -> None:
        for each in fields(self):
            words = each.metadata.get("choices")
            if words and str(getattr(self, each.name)) not in words:
                raise KernelvizError(
                    f"{each.name} must be one of {listing(map(value_text, words))}."
                )

    def _check_tree(self) -> None:
        if not all(isinstance(child, Kernel) for child in self.children):
            raise KernelvizError(f"{self.name or self.title} needs a kernel, such as rbf().")
        depth = 1 + max((child.__dict__["_depth"] for child in self.children), default=0)
        size = 1 + sum(child.__dict__["_size"] for child in self.children)
        if depth > MAX_DEPTH or size > MAX_NODES:
            raise KernelvizError(
                f"A kernel may have {MAX_NODES} parts, nested {MAX_DEPTH} deep; this has more."
            )
        self.__dict__.update(_depth=depth, _size=size)

    # What a kind of kernel defines.

    def evaluate(self, pairs: Pairs) -> np.ndarray:
        """A new array of the values on `pairs`: NaN or infinite where there is none."""
        raise NotImplementedError

    def text(self) -> str:
        raise NotImplementedError

    def latex(self, notation: Notation) -> str:
        raise NotImplementedError

    def code(self, coder: Coder) -> str:
        """A numpy expression for the matrix between the arrays X and Z."""
        raise NotImplementedError

    def gradients(
        self, pairs: Pairs, values: np.ndarray, weights: np.ndarray, inner: list[np.ndarray]
    ) -> dict[str, Any]:
        """Σ weights ∘ ∂values/∂θ for each of its own parameters θ, on a Gram matrix.

        `inner` has its active children's values. This default takes differences.
        """
        found = {}
        for name, spec in self.parameters().items():
            if not spec.is_tunable:
                continue
            at, gradients = np.array(getattr(self, name)), []
            for step in np.diag(1e-5 * np.where(at, at, 1.0).ravel()):
                high = at + step.reshape(at.shape)
                low = at if (at <= spec.least).any() else 2 * at - high
                up, down = (pairs.of(self.with_value(name, each[()])) for each in (high, low))
                gradients.append(np.vdot(weights, up - down) / (high - low).sum())
            found[name] = np.reshape(gradients, at.shape)
        return found

    def child_adjoints(
        self, values: np.ndarray, weights: np.ndarray, inner: list[np.ndarray]
    ) -> list[np.ndarray]:
        """The weights for each active child, by the chain rule. A sum passes them on."""
        return [weights] * len(inner)

    def magnitude(self, pairs: Pairs) -> np.ndarray:
        """The size of the values before anything in them cancels; rounding errors scale with it."""
        return np.abs(self.evaluate(pairs))

    def logarithm(self, pairs: Pairs) -> np.ndarray | None:
        """The log of the values, where that is known even when they round to zero."""
        return None

    def flaw(self) -> str | None:
        """Why this step breaks the guarantee of validity, if it does."""
        return None

    def failure(self, pair: Pairs) -> str:
        """Why this step has no finite value on one pair, although its parts have."""
        if np.isnan(self.evaluate(pair)).any():
            return "is not a number (NaN)"
        return "is too large to hold; use a smaller parameter, or standardise the data"

    def mended(self, points: Points) -> tuple[str, Kernel] | None:
        """An offer (its label, and a replacement) after a failure on `points`."""
        return None

    def suited_to(self, low: float, high: float) -> Kernel:
        """A new block, adjusted for data whose values run from `low` to `high`."""
        return self

    def notes(self, points: Points) -> Iterator[str]:
        """What the user should know about this step on `points`."""
        return iter(())

    def seen_by_children(self, points: Points) -> Points:
        return points

    @property
    def children(self) -> tuple[Kernel, ...]:
        return ()

    def with_children(self, children: Sequence[Kernel]) -> Kernel:
        return self

    # What follows from that.

    @classmethod
    def parameters(cls) -> dict[str, Parameter]:
        return {f.name: f.metadata["parameter"] for f in fields(cls) if "parameter" in f.metadata}

    @classmethod
    def arguments(cls) -> list[Field[Any]]:
        """The fields that the text form takes, in its order."""
        return sorted(
            (f for f in fields(cls) if f.name != "locks"),
            key=lambda f: (f.kw_only is True, f.name == "on"),
        )

    def is_locked(self, name: str, place: int = 0) -> bool:
        return (name, place) in self.locks

    def with_lock(self, name: str, place: int, is_locked: bool) -> Kernel:
        others = self.locks - {(name, place)}
        return replace(self, locks=others | {(name, place)} if is_locked else others)

    def argument_text(self, name: str) -> str:
        value = getattr(self, name)
        items = value if isinstance(value, tuple) else (value,)
        texts = [
            f"fixed({value_text(item)})" if self.is_locked(name, place) else value_text(item)
            for place, item in enumerate(items)
        ]
        return f"[{', '.join(texts)}]" if isinstance(value, tuple) else texts[0]

    def with_value(self, name: str, value: Any) -> Kernel:
        return replace(self, **{name: value})

    @property
    def is_muted(self) -> bool:
        return bool(self.children) and all(child.is_muted for child in self.children)

    @property
    def active_children(self) -> list[Kernel]:
        return [child for child in self.children if not child.is_muted]

    @property
    def valid_by_construction(self) -> bool:
        """Whether the closure rules prove that every Gram matrix is positive semidefinite."""
        return self.flaw() is None and all(c.valid_by_construction for c in self.active_children)

    @property
    def surely_symmetric(self) -> bool:
        return all(child.surely_symmetric for child in self.active_children)

    def columns_used(self) -> set[str] | None:
        """The columns it names, or None if it takes them all."""
        used = [child.columns_used() for child in self.active_children]
        return None if None in used else set().union(*filter(None, used))

    def with_columns_renamed(self, names: Mapping[str, str]) -> Kernel:
        return self.with_children([child.with_columns_renamed(names) for child in self.children])

    def kinds_wanted(self) -> list[tuple[str | None, str]]:
        """What its blocks take, by column; None stands for any column."""
        return [each for child in self.active_children for each in child.kinds_wanted()]

    def read(self, X: Any) -> Points:
        return as_points(X, self.columns_used(), self.kinds_wanted())

    def __call__(self, X: Any, Z: Any = None) -> np.ndarray:
        """The matrix of k(x, z) for the rows of X and Z; without Z, the Gram matrix of X."""
        from kernelviz.kernels.evaluation import gram

        x = self.read(X)
        if Z is None:
            return gram(self, x)
        return gram(self, *as_equals(x, as_points_like(Z, x, self.columns_used())))

    def diag(self, X: Any) -> np.ndarray:
        """k(x, x) for each row of X."""
        from kernelviz.kernels.evaluation import diagonal

        return diagonal(self, self.read(X))

    def features(self, X: Any) -> np.ndarray:
        """φ(X), with φ(X)φ(Z)ᵀ = k(X, Z), for a kernel that has a finite feature map."""
        from kernelviz.kernels.features import features_of

        return features_of(self, self.read(X)).values

    def __str__(self) -> str:
        return self.text()

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """IPython and Jupyter show the text form."""
        printer.text(self.text())

    def text_within(self, binding: Binding) -> str:
        return self.text() if self.binding >= binding else f"({self.text()})"

    # The closure rules are kernels themselves, so they are imported where they are used.

    def __add__(self, other: Kernel | float) -> Kernel:
        from kernelviz.kernels.groups import Sum

        return Sum((self, _as_kernel(other)))

    def __radd__(self, other: float) -> Kernel:
        return self if other == 0 else _as_kernel(other) + self  # 0 lets `sum` start.

    def __neg__(self) -> Kernel:
        from kernelviz.kernels.wrappers import Negate

        return Negate(self)

    def __sub__(self, other: Kernel | float) -> Kernel:
        return self + -_as_kernel(other)

    def __rsub__(self, other: float) -> Kernel:
        return _as_kernel(other) - self

    def __mul__(self, other: Kernel | float) -> Kernel:
        from kernelviz.kernels.groups import Product
        from kernelviz.kernels.wrappers import Scale

        return Product((self, other)) if isinstance(other, Kernel) else Scale(self, other)

    def __rmul__(self, other: float) -> Kernel:
        return self * other

    def __truediv__(self, other: float) -> Kernel:
        if not isinstance(other, Real) or other == 0:
            raise KernelvizError("A kernel can only be divided by a number other than zero.")
        return self * (1 / other)

    def __pow__(self, exponent: float) -> Kernel:
        from kernelviz.kernels.wrappers import Power

        return Power(self, exponent)


def _as_kernel(value: Kernel | float) -> Kernel:
    from kernelviz.kernels.dot_product import Constant

    return value if isinstance(value, Kernel) else Constant(value)
