"""What every kernel is: a frozen, hashable node of a tree, which evaluates itself on pairs."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import Field, dataclass, field, fields, replace
from math import inf
from numbers import Real
from typing import Any, ClassVar, Literal

import numpy as np

from kernelviz.errors import KernelvizError, listing
from kernelviz.kernels.code import Coder
from kernelviz.kernels.crossing import Crossing, Factors
from kernelviz.kernels.evaluation import diagonal, gram
from kernelviz.kernels.failures import EvaluationError, FieldError
from kernelviz.kernels.features import Features, require_few
from kernelviz.kernels.formula import Binding, Notation
from kernelviz.kernels.inputs import as_equals, as_points, as_points_like
from kernelviz.kernels.pairs import Adjoint, Pairs
from kernelviz.kernels.parameters import Fixed, Parameter, value_text
from kernelviz.kernels.points import Points
from kernelviz.kernels.twins import Translation, Twin, sklearn_kernel, twin_source

Trait = Literal["molecules", "places", "a series", "counts", "categories", "many columns"]

MAX_DEPTH = 40
MAX_NODES = 400

_STEP = 1e-5
_OPERATORS: dict[str, Callable[..., Kernel]] = {}
"""The classes behind `+`, `*` and so on. Being kernels, they enter themselves when defined."""


@dataclass(frozen=True)
class Kernel:
    """A kernel k(x, z). Combine kernels with `+`, `-`, `*` and `**`."""

    name: ClassVar[str] = ""
    """The function that makes it in the text form; operators have none."""
    title: ClassVar[str]
    family: ClassVar[str] = "Blocks"
    """Its part of the palette."""
    made_for: ClassVar[Trait | None] = None
    """The kind of data for which the palette puts it first."""
    is_offered: ClassVar[bool] = True
    """Whether it is in the palette."""
    glyph: ClassVar[str] = ""
    """A few characters for the palette, which otherwise draws its curve."""
    why_valid: ClassVar[str] = ""
    """The claim, with its reason, that this step keeps every Gram matrix positive semidefinite."""
    is_stationary: ClassVar[bool] = False
    """Whether this step's values depend on x − z alone, if its children's do."""
    is_mapped_once: ClassVar[bool] = False
    """Whether it only maps its child's input, at a cost that should not be paid for each tile."""
    needs_no_tiles: ClassVar[bool] = False
    """Whether its Gram matrix is always finite, and is quickest to make in one piece."""
    is_evaluated_whole: ClassVar[bool] = False
    """Whether its children meet other points than it does, so that their matrices are no help."""
    chooses_columns: ClassVar[bool] = False
    """Whether its card offers a choice of the columns `on`."""
    takes_one_column: ClassVar[bool] = False
    takes_any_numbers: ClassVar[bool] = False
    """Whether the text form may give it keywords that are not its fields."""
    binding: ClassVar[Binding] = Binding.ATOM
    __array_ufunc__ = None  # So that numpy leaves `np.float64(2) * kernel` to us.

    locks: frozenset[tuple[str, int]] = field(default=frozenset(), kw_only=True, repr=False)
    """The locked numbers: a parameter's name, and a place among its values."""

    def __init_subclass__(cls, operator: str = "") -> None:
        if operator:
            _OPERATORS[operator] = cls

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
                raise FieldError(each.name, f"must be one of {listing(map(value_text, words))}.")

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

    def numpy_code(self, coder: Coder) -> str:
        """A numpy expression for the matrix between the arrays X and Z."""
        raise NotImplementedError

    def sklearn_twin(self, to: Translation) -> Twin | None:
        """The kernel of scikit-learn's that has the same values, if there is one."""
        return None

    def gpytorch_twin(self, to: Translation) -> Twin | None:
        return None

    def own_tape(self, points: Points) -> Any:
        """A `Tape`, where the derivatives cannot come from its children's Gram matrices."""
        return None

    def gradients(self, at: Adjoint) -> dict[str, Any]:
        """Σᵢⱼ Wᵢⱼ ∂Kᵢⱼ/∂θ for each of its own parameters θ, in the shape of θ."""
        return self.differences(at.pairs, at.weights, self.parameters())

    def differences(
        self, pairs: Pairs, weights: np.ndarray, names: Container[str]
    ) -> dict[str, Any]:
        """`gradients` for the named parameters, by central differences; one-sided at a bound."""
        found = {}
        for name, spec in self.parameters().items():
            if not spec.is_tunable or name not in names:
                continue
            at, gradients = np.array(getattr(self, name)), []
            least, most = (spec.low, spec.high) if spec.bounded else (spec.least, inf)
            for step in np.diag(_STEP * np.where(at, abs(at), 1.0).ravel()):
                high = np.minimum(at + step.reshape(at.shape), most)
                low = np.maximum(at - step.reshape(at.shape), np.minimum(least, at))
                up, down = (pairs.of(self.with_value(name, each[()])) for each in (high, low))
                gradients.append(np.vdot(weights, up - down) / (high - low).sum())
            found[name] = np.reshape(gradients, at.shape)
        return found

    def feature_count(self, points: Points) -> float:
        """The width D of `named_features`; infinite where no finite feature map is known."""
        return inf

    def named_features(self, points: Points) -> Features:
        """φ(X), of shape (n, D), with φ(X)φ(Z)ᵀ = k(X, Z). Asked for only where D is finite."""
        raise NotImplementedError

    def frequencies(self, space: Points, count: int, rng: np.random.Generator) -> np.ndarray:
        """Draws ω, of shape (count, d), from the spectral density: k ∝ E cos ωᵀ(x − z)."""
        raise KernelvizError(
            "Random Fourier features need blocks with a known spectral density (RBF, Matérn, RQ,"
            f" periodic), or their sums and products; this has {self.title}."
        )

    def child_adjoints(self, at: Adjoint) -> list[np.ndarray]:
        """The weights for each active child, by the chain rule. A sum passes them on."""
        return [at.weights] * len(at.inner)

    def applied_across(self, crossing: Crossing, weights: np.ndarray) -> np.ndarray:
        """k(point, centres) @ weights at each point of the crossing: settings × rows × outputs."""
        if factors := self.factors_across(crossing):
            return crossing.by_factors(factors, weights)
        return crossing.by_brute_force(self, weights)

    def factors_across(self, crossing: Crossing) -> Factors | None:
        """Its values as a part for the row times a part for the setting, if they are that."""
        return None

    def magnitude(self, pairs: Pairs) -> np.ndarray:
        """The size of the values before anything in them cancels; rounding errors scale with it."""
        return np.abs(self.evaluate(pairs))

    def logarithm(self, pairs: Pairs) -> np.ndarray | None:
        """The log of the values, where that is known even when they round to zero."""
        return None

    def flaw(self) -> str | None:
        """Why this step breaks the guarantee of validity, if it does."""
        return None if self.why_valid else f"{self.title} makes no claim to be a valid kernel."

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

    def started_on(self, points: Points, y: np.ndarray | None) -> Kernel:
        """A new block, with first values from some rows and, if it is a number, their target."""
        return self

    def spelled_out(self, points: Points) -> Kernel:
        """With every number that an optimiser can move, where the data decides how many."""
        return self

    def variations(self) -> dict[str, Kernel]:
        """Changes that no slider can make, by their labels in its card's menu."""
        return {}

    def seen(self, points: Points) -> Points:
        """The columns that its own parameters measure."""
        return points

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
        specs = ((f.name, f.metadata.get("parameter")) for f in fields(cls))
        return {name: spec.named(name) for name, spec in specs if spec}

    @classmethod
    def column_parameters(cls) -> list[str]:
        """Those whose lists have a value for each column."""
        return [name for name, spec in cls.parameters().items() if not spec.per_part]

    @classmethod
    def arguments(cls) -> list[Field[Any]]:
        """The fields that the text form takes, in its order."""
        return sorted(
            (f for f in fields(cls) if f.name != "locks" and "is_hidden" not in f.metadata),
            key=lambda f: (f.kw_only is True, f.name == "on"),
        )

    def explained(self, where: str, pair: Pairs, points: Points) -> EvaluationError:
        """The error for a pair of `points`, called `where`, on which this step has no value."""
        message = f"At {where}, {self.name or self.title.lower()} {self.failure(pair)}."
        return EvaluationError(message, offer=self.mended(points), root=self)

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
        x = self.read(X)
        if Z is None:
            return gram(self, x)
        return gram(self, *as_equals(x, as_points_like(Z, x, self.columns_used())))

    def diag(self, X: Any) -> np.ndarray:
        """k(x, x) for each row of X."""
        return diagonal(self, self.read(X))

    def features(self, X: Any) -> np.ndarray:
        """φ(X), with φ(X)φ(Z)ᵀ = k(X, Z), for a kernel that has a finite feature map."""
        return features_of(self, self.read(X)).values

    def code(self, library: str, X: Any = None) -> str:
        """Python that defines `kernel` in "sklearn" or "gpytorch". X shows what the columns are."""
        return twin_source(self, library, None if X is None else self.read(X))

    def to_sklearn(self, X: Any = None) -> Any:
        """The same kernel as one of `sklearn.gaussian_process`. X shows what the columns are."""
        return sklearn_kernel(self, None if X is None else self.read(X))

    def __str__(self) -> str:
        return self.text()

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """IPython and Jupyter show the text form."""
        printer.text(self.text())

    def text_within(self, binding: Binding) -> str:
        return self.text() if self.binding >= binding else f"({self.text()})"

    def __add__(self, other: Kernel | float) -> Kernel:
        return _OPERATORS["add"]((self, _as_kernel(other)))

    def __radd__(self, other: float) -> Kernel:
        return self if other == 0 else _as_kernel(other) + self  # 0 lets `sum` start.

    def __neg__(self) -> Kernel:
        return _OPERATORS["negate"](self)

    def __sub__(self, other: Kernel | float) -> Kernel:
        return self + -_as_kernel(other)

    def __rsub__(self, other: float) -> Kernel:
        return _as_kernel(other) - self

    def __mul__(self, other: Kernel | float) -> Kernel:
        if isinstance(other, Kernel):
            return _OPERATORS["multiply"]((self, other))
        return _OPERATORS["scale"](self, other)

    def __rmul__(self, other: float) -> Kernel:
        return self * other

    def __truediv__(self, other: float) -> Kernel:
        if not isinstance(other, Real) or other == 0:
            raise KernelvizError("A kernel can only be divided by a number other than zero.")
        return self * (1 / other)

    def __pow__(self, exponent: float) -> Kernel:
        return _OPERATORS["power"](self, exponent)


def dimension(kernel: Kernel, points: Points) -> float:
    """How many features its map has: infinite where no finite one is known."""
    if kernel.is_muted or not kernel.valid_by_construction:
        return inf
    return kernel.feature_count(points.take(slice(0, 1)))


def features_of(kernel: Kernel, points: Points) -> Features:
    if not kernel.valid_by_construction:
        raise KernelvizError(
            "This kernel is not valid by construction, so no feature map is known."
        )
    points.require_vectors("A list of features")
    if (count := dimension(kernel, points)) == inf:
        raise KernelvizError(
            "This kernel has infinitely many features, or states none, so they cannot be listed."
        )
    require_few(int(count))
    return kernel.named_features(points)


def _as_kernel(value: Kernel | float) -> Kernel:
    return value if isinstance(value, Kernel) else _OPERATORS["constant"](value)
