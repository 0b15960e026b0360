"""The leaves of a kernel's tree, which see the data and choose their columns."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from dataclasses import MISSING, dataclass, field, fields, replace
from inspect import getattr_static
from math import inf
from string import Template
from typing import Any, ClassVar, Literal

import numpy as np

from kernelviz.errors import KernelvizError
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.code import Coder, copied_method
from kernelviz.kernels.crossing import Crossing, Factors
from kernelviz.kernels.expression_latex import text_latex
from kernelviz.kernels.failures import FieldError
from kernelviz.kernels.features import Features
from kernelviz.kernels.formula import Notation
from kernelviz.kernels.pairs import Pairs
from kernelviz.kernels.parameters import checked_texts
from kernelviz.kernels.points import Points
from kernelviz.parallel import spans
from kernelviz.plugins import plugin_of

VECTORS = ("numbers", "categories")
_DIAGONAL_ROWS = 64

_DEFINING = {"pairwise", "profile", "between", "values", "evaluate"}
"""The methods that can give a block its values."""
_DEPENDENT = (
    *("values", "paired", "logarithm", "by_squared_radius", "gradients"),
    *("why_valid", "flaw", "surely_symmetric", "is_stationary", "remark", "tex", "latex"),
    *("feature_map", "feature_count", "named_features", "sample_frequencies", "frequencies"),
    *("shape_gradients", "source", "numpy_code", "over_columns", "of_squares"),
    *("sklearn_twin", "gpytorch_twin", "needs_no_tiles"),
)
"""What is true only of the values for which it was written."""


@dataclass(frozen=True)
class Block(Kernel):
    """A leaf of the tree. `on` chooses its columns; None means all that suit it.

    A subclass supplies `pairwise`; all else has a default. One that changes its parent's values
    inherits nothing that rests on them, such as the claim of validity or the gradients.
    """

    title = "Block"
    chooses_columns = True

    on: tuple[str, ...] | None = field(default=None, kw_only=True)
    source: ClassVar[str] = ""
    """For exported scripts: the body of a numpy function of X, Z and the parameters."""
    takes: ClassVar[tuple[str, ...]] = VECTORS
    """The kinds of column that it works on."""
    tex: ClassVar[str] = ""
    """Its formula in LaTeX, where $x, $z and $name stand for the inputs and the parameters."""
    tex_frame: ClassVar[str] = r"\left({}\right)"
    """Goes around `tex`, so that it can stand in a product."""
    over_columns: ClassVar[Literal["sum", "product", ""]] = ""
    """Whether it adds up a term for each column, or multiplies factors that are 1 where x = z."""
    is_in_own_units: ClassVar[bool] = False
    """Whether it undoes any standardising, as degrees and counts need."""
    required: ClassVar[str] = "pairwise"
    """The one method that a subclass must supply. A class that names it holds the defaults."""
    method_call: ClassVar[str] = "pairwise(self, X.copy(), Z.copy())"
    """How a script gets the matrix from a copy of that method."""

    def __init_subclass__(cls, operator: str = "", required: str = "") -> None:
        super().__init_subclass__(operator)
        if "name" in vars(cls) and "title" not in vars(cls):
            cls.title = cls.name.replace("_", " ").capitalize()
        if required:
            cls.required = required
        if "why_valid" not in vars(cls) and any(each.name in vars(cls) for each in fields(cls)):
            cls.why_valid = ""  # The claim was for the values that the parent's fields allow.
            cls.flaw = vars(cls).get("flaw", Kernel.flaw)  # type: ignore[method-assign]
        own: set[str] = set()
        for ancestor in cls.__mro__:
            if "required" in vars(ancestor):
                return
            own |= vars(ancestor).keys()
            if own & _DEFINING:
                break
            if "log_values" in own:  # The inherited methods that are built on it stay true.
                own |= {"values", "logarithm"}
                break
        base = _base_of(cls)
        for name in _DEPENDENT:
            if name not in own and hasattr(base, name):
                setattr(cls, name, getattr_static(base, name))

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.on is not None:
            object.__setattr__(self, "on", checked_texts("on", self.on))
            if len(set(self.on)) < len(self.on):
                raise FieldError("on", "names a column twice.")

    # Hooks on plain arrays, which hold this block's columns alone.

    def pairwise(self, X: np.ndarray, Z: np.ndarray) -> np.ndarray:
        """The (n, m) matrix of k(xᵢ, zⱼ), for X of shape (n, d) and Z of shape (m, d)."""
        raise NotImplementedError(f"{type(self).__name__} must define {self.required}.")

    def paired(self, X: np.ndarray, Z: np.ndarray) -> np.ndarray:
        """The n values k(xᵢ, zᵢ), for X and Z of shape (n, d). With Z = X it is the diagonal."""
        tiles = spans(len(X), _DIAGONAL_ROWS)
        return np.concatenate([np.diagonal(self.pairwise(X[at], Z[at])) for at in tiles])

    def feature_map(self, X: np.ndarray) -> np.ndarray | None:
        """φ(X), of shape (n, D), with φ(X)φ(Z)ᵀ = k(X, Z); None if no finite one is known."""
        return None

    def sample_frequencies(
        self, shape: tuple[int, int], rng: np.random.Generator
    ) -> np.ndarray | None:
        """Draws ω, of shape (count, d), with k ∝ E cos ωᵀ(x − z); None if no density is known."""
        return None

    # The hooks of a kernel, in terms of those.

    def values(self, pairs: Pairs) -> np.ndarray:
        """Like `evaluate`, on pairs that hold this block's columns alone."""
        block = self.per_column(pairs.x)
        method = block.paired if pairs.matched else block.pairwise
        return self.checked(method(pairs.x.values.copy(), pairs.z.values.copy()), pairs)

    def checked(self, values: np.ndarray, pairs: Pairs) -> np.ndarray:
        """A hook's result, as a new array of floats."""
        if np.shape(values) != pairs.shape:
            raise KernelvizError(
                f"{self.name} gave values of shape {np.shape(values)}, not {pairs.shape}."
            )
        return np.array(values, dtype=float)

    def evaluate(self, pairs: Pairs) -> np.ndarray:
        try:
            return self.values(self.own(pairs))
        except Exception as error:
            if isinstance(error, KernelvizError) or not (package := plugin_of(type(self))):
                raise
            cause = f"{type(error).__name__}: {error}"
            raise KernelvizError(
                f"{self.name}, of the plug-in “{package}”, failed. {cause}"
            ) from error

    def applied_across(self, crossing: Crossing, weights: np.ndarray) -> np.ndarray:
        if self.over_columns == "sum" and not crossing.mapped(self.seen).is_mixed.any():
            return crossing.by_terms(self, weights)
        return super().applied_across(crossing, weights)

    def factors_across(self, crossing: Crossing) -> Factors | None:
        own = crossing.mapped(self.seen)
        if not own.is_set.any():
            return crossing.pairs(crossing.rows).of(self), np.ones((1, len(own.centres)))
        if self.over_columns != "product" or own.is_mixed.any():
            return None
        of_rows, of_settings = map(self.values, own.apart())
        return of_rows, of_settings

    @property
    def surely_symmetric(self) -> bool:
        return bool(self.why_valid)

    def feature_count(self, points: Points) -> float:
        own = self.seen(points)
        values = self.per_column(own).feature_map(own.values.copy())
        return inf if values is None else values.shape[1]

    def named_features(self, points: Points) -> Features:
        own = self.seen(points)
        values = np.array(self.per_column(own).feature_map(own.values.copy()), dtype=float)
        return Features(values, [f"φ{place + 1}" for place in range(values.shape[1])])

    def frequencies(self, space: Points, count: int, rng: np.random.Generator) -> np.ndarray:
        own = space.select(self.on)
        drawn = self.per_column(own).sample_frequencies((count, own.values.shape[1]), rng)
        if drawn is None:
            return super().frequencies(space, count, rng)
        whole = np.zeros((count, space.values.shape[1]))
        whole[:, space.columns_of(*self.on) if self.on else slice(None)] = drawn
        return whole

    def latex(self, notation: Notation) -> str:
        x, z = notation.inputs(self.on)
        return self.latex_in(notation, list(self.parameters()), x=x, z=z)

    def latex_in(self, notation: Notation, parameters: list[str], **inputs: str) -> str:
        """`tex` in these symbols; without it, the block's name as a function of them."""
        symbols = inputs | {name: notation.symbol(self, name) for name in parameters}
        if self.tex:
            return self.tex_frame.format(Template(self.tex).safe_substitute(symbols))
        return f"{text_latex(self.name.replace('_', ' '))}({', '.join(symbols.values())})"

    def numpy_code(self, coder: Coder) -> str:
        """A call of its `source`, or else of a copy of its method, or of its imported class."""
        if self.source:
            return coder.call(self, self.source)
        kind, block = type(self), self.per_column(self.seen(coder.points))
        given = {f.name: getattr(block, f.name) for f in self.arguments() if f.name != "on"}
        is_on_vectors = self.takes == VECTORS
        copy = copied_method(getattr(kind, self.required), given) if is_on_vectors else None
        if copy and kind.values is _base_of(kind).values and kind.evaluate is Block.evaluate:
            body = f"{copy}\nreturn np.array({self.method_call}, dtype=float)"
        elif is_on_vectors and _is_importable(kind):
            body = f"from {kind.__module__} import {kind.__name__}\n"
            body += f"return {kind.__name__}(**{given!r})(X, Z)"
        else:
            raise KernelvizError(f"The block {self.name} cannot be written as a script.")
        return f"{coder.define_another(self.name, 'X, Z', body)}({coder.inputs(self)})"

    def per_column(self, own: Points) -> Block:
        """With each list of values spread over the columns, of which a category has several."""
        lists: dict[str, Any] = {
            name: tuple(np.ravel(own.per_column(value, name)))
            for name, value in vars(self).items()
            if isinstance(value, tuple) and name in self.column_parameters()
        }
        return replace(self, **lists) if lists else self

    @classmethod
    def check_definition(cls) -> None:
        """Refuse a class whose mistakes would otherwise show only later, far from their cause."""
        base, label = _base_of(cls), cls.__qualname__
        unused = {"pairwise", "profile"} - {cls.required}
        is_bare = all(getattr(cls, n, None) is getattr(base, n, None) for n in _DEFINING - unused)
        if is_bare or (vars(cls).keys() & _DEFINING) == (vars(cls).keys() & unused) != set():
            raise KernelvizError(f"{label} must define {cls.required}.")
        if "__dataclass_fields__" not in vars(cls):
            raise KernelvizError(f"{label} needs @dataclass(frozen=True), below @register.")
        for each in cls.arguments():
            if hasattr(base, each.name) and each.name not in [f.name for f in base.arguments()]:
                raise KernelvizError(f"{label} cannot have a field called “{each.name}”.")
            if each.default is MISSING:
                raise KernelvizError(f"{label} needs a default for {each.name}.")
        cls()  # The defaults must pass their own checks.

    def own(self, pairs: Pairs) -> Pairs:
        return pairs.mapped(self.seen)

    def seen(self, points: Points) -> Points:
        own = points.select(self.on)
        if self.takes == VECTORS and not own.has_items:
            return own
        # A category's labels are strings too, if it is named.
        allowed = (*self.takes, "categories") if self.on and "strings" in self.takes else self.takes
        fitting = tuple(feature.name for feature in own.features if feature.kind in allowed)
        if not fitting or (self.on and len(fitting) < len(self.on)):
            wrong = next(feature for feature in own.features if feature.kind not in allowed)
            raise KernelvizError(
                f"{self.name} works on {self.takes[0]}, but “{wrong.name}” holds {wrong.kind}."
            )
        return own.select(fitting)

    def kinds_wanted(self) -> list[tuple[str | None, str]]:
        names = () if self.takes == VECTORS else self.on or (None,)
        return [(name, self.takes[0]) for name in names]

    def with_columns_renamed(self, names: Mapping[str, str]) -> Kernel:
        return replace(self, on=self.on and tuple(names.get(name, name) for name in self.on))

    def columns_used(self) -> set[str] | None:
        return None if self.on is None else set(self.on)

    def relevances(self, spreads: np.ndarray) -> np.ndarray:
        """With a `sigma` for each column, how much each counts, from its standard deviation.

        It levels off, since rows that are far apart already can be no less alike.
        """
        return -np.expm1(-spreads / np.array(vars(self)["sigma"]))

    def remark(self) -> str:
        """A short aside for its card."""
        return ""

    def text(self) -> str:
        # A plug-in's defaults may change between saving and opening, so they are written too.
        is_full = plugin_of(type(self)) is not None
        arguments = [
            f"{f.name}={self.argument_text(f.name)}"
            for f in self.arguments()
            if getattr(self, f.name) != f.default
            or self.is_locked(f.name)
            or (is_full and f.default is not None)
        ]
        return f"{self.name}({', '.join(arguments)})"


def _base_of(kind: type[Block]) -> Any:
    """The nearest ancestor whose hooks hold whatever the values are."""
    return next(each for each in kind.__mro__ if "required" in vars(each))


def _is_importable(kind: type) -> bool:
    module = sys.modules.get(kind.__module__)
    is_file = kind.__module__ != "__main__" and hasattr(module, "__file__")
    return is_file and getattr(module, kind.__name__, None) is kind
