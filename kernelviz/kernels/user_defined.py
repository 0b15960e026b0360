"""Kernels that hold formulas typed by the user."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from kernelviz.errors import KernelvizError, counted
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.basis_functions import Basis
from kernelviz.kernels.code import Coder, term_source
from kernelviz.kernels.expression import (
    CONSTANTS,
    calculate,
    parse_formula,
    variable_text,
    variables,
    with_variables,
)
from kernelviz.kernels.expression_latex import formula_latex, name_latex
from kernelviz.kernels.failures import FieldError
from kernelviz.kernels.formula import Notation
from kernelviz.kernels.named_numbers import NamedNumbers
from kernelviz.kernels.pairs import Pairs
from kernelviz.kernels.parameters import checked_texts, number_text, value_text
from kernelviz.kernels.points import Feature, Points, numbered_features
from kernelviz.kernels.registry import register
from kernelviz.kernels.wrappers import InputMap

_COORDINATE = re.compile(r"([xz])([1-9][0-9]{0,6})")
_CONSTANT_SOURCES = {name: f"np.{name}" for name in CONSTANTS}


def _free_names(formula: str) -> set[str]:
    names = variables(parse_formula(formula)) - {"r", "dot", *CONSTANTS}
    return {name for name in names if not _COORDINATE.fullmatch(name)}


@register
@dataclass(frozen=True)
class Custom(NamedNumbers):
    """Your own formula in r (the distance), dot, and the coordinates x1, z1, x2, z2, …

    Any other name in it, such as a or p, becomes a parameter with a slider.
    """

    name = "custom"
    title = "Custom"

    formula: str = "exp(-r**3)"

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.formula, str):
            raise KernelvizError('custom takes a formula in quotes, such as "exp(-r**3)".')
        named = _free_names(self.formula)
        for name in sorted(named - self.numbers.keys()):
            raise KernelvizError(
                f"The formula uses “{name}”; it may use r, dot, pi, e, x1, z1, x2, z2, …, and"
                f" parameters that are given a value, as in {name}=1."
            )
        for name in sorted(self.numbers.keys() - named):
            raise FieldError(name, "is not a parameter in the formula.")

    def with_value(self, name: str, value: Any) -> Kernel:
        if name == "formula" and isinstance(value, str):
            return self.remade(_free_names(value), formula=value)
        return super().with_value(name, value)

    def _variables(self) -> set[str]:
        return variables(parse_formula(self.formula)) - self.numbers.keys()

    def values(self, pairs: Pairs) -> np.ndarray:
        @cache
        def value_of(name: str) -> np.ndarray | float:
            if name in (known := CONSTANTS | self.numbers):
                return known[name]
            if name in ("r", "dot"):
                return np.sqrt(pairs.squared_distances()) if name == "r" else pairs.dot()
            column, width = int(name[1:]) - 1, pairs.x.values.shape[1]
            if column >= width:
                raise KernelvizError(
                    f"The formula uses {name}, but its block sees {counted(width, 'column')}."
                )
            x, z = pairs.spread(pairs.x.values[:, column], pairs.z.values[:, column])
            return x if name[0] == "x" else z

        return np.broadcast_to(calculate(parse_formula(self.formula), value_of), pairs.shape).copy()

    def flaw(self) -> str | None:
        return "No rule guarantees that a typed formula is a kernel."

    def failure(self, pair: Pairs) -> str:
        return f"gives {'NaN' if np.isnan(self.evaluate(pair)).any() else 'an infinite value'}"

    @property
    def surely_symmetric(self) -> bool:
        return not any(map(_COORDINATE.fullmatch, self._variables()))

    def text(self) -> str:
        return f"custom({value_text(self.formula)}{self.keywords_text()})"

    def latex(self, notation: Notation) -> str:
        x, z = notation.inputs(self.on)
        names = {"r": rf"\Vert {x}-{z}\Vert ", "dot": rf"{x}^\top {z} ", "e": "e"}
        names |= {name: notation.symbol(self, name) for name in self.parameters()}
        term = parse_formula(self.formula)
        return formula_latex(term, lambda name: names.get(name) or name_latex(name), factor=True)

    def numpy_code(self, coder: Coder) -> str:
        names = {"r": "cdist(X, Z)", "dot": "(X @ Z.T)", **_CONSTANT_SOURCES}
        for name in self._variables() - set(names):
            column = int(name[1:]) - 1
            names[name] = f"X[:, [{column}]]" if name[0] == "x" else f"Z[:, {column}]"
        names |= {name: f"({number_text(value)})" for name, value in self.numbers.items()}
        values = term_source(parse_formula(self.formula), names, is_inner=True)
        body = f"return np.zeros((len(X), len(Z))) + {values}"
        return f"{coder.define_another(self.name, 'X, Z', body)}({coder.inputs(self)})"


@register
@dataclass(frozen=True)
class Warp(InputMap):
    """Maps the input first: k(φ(x), φ(z)). The kernel inside sees the results as x1, x2, …"""

    name = "warp"
    title = "Warp"

    formulas: tuple[str, ...] | Basis

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.formulas, Basis):
            return
        if isinstance(self.formulas, Kernel):
            raise KernelvizError(
                "warp takes a list of quoted formulas, or a basis such as rbf_basis()."
            )
        object.__setattr__(self, "formulas", checked_texts("warp", self.formulas))
        for formula in self.formulas:
            parse_formula(formula)

    @classmethod
    def around(cls, kernel: Kernel, columns: Sequence[str]) -> Kernel:
        """A warp that changes nothing yet. Inside it, the columns go by their new names."""
        names = {name: f"x{number}" for number, name in enumerate(columns, 1)}
        return cls(kernel.with_columns_renamed(names), tuple(map(variable_text, columns)))

    def with_columns_renamed(self, names: Mapping[str, str]) -> Kernel:
        if isinstance(self.formulas, Basis):
            return self.with_value("formulas", self.formulas.with_columns_renamed(names))
        return replace(self, formulas=tuple(with_variables(text, names) for text in self.formulas))

    def seen_by_children(self, points: Points) -> Points:
        if isinstance(self.formulas, Basis):
            values = self.formulas.basis(self.formulas.seen(points))
            return points.mapped_to(values, numbered_features(values.shape[1]))

        def value_of(name: str) -> np.ndarray | float:
            if name in CONSTANTS and name not in points.names:
                return CONSTANTS[name]
            column = points.select((name,))
            column.require_vectors("A formula")
            if column.features[0].levels:
                raise KernelvizError(f"“{name}” is a category, so a formula cannot use it.")
            return column.values[:, 0]

        columns, features = [], []
        for number, term in enumerate(map(parse_formula, self.formulas), 1):
            if isinstance(term, str) and (term in points.names or term not in CONSTANTS):
                kept = points.select((term,))  # A bare name may be a category.
                values, feature = kept.values, kept.features[0]
            else:
                with np.errstate(all="ignore"):
                    values = np.broadcast_to(calculate(term, value_of), len(points))
                feature = Feature("")
            columns.append(values)
            features.append(feature._replace(name=f"x{number}"))
        warped = np.column_stack(columns)
        warped[np.isinf(warped)] = np.nan
        return points.mapped_to(warped, tuple(features))

    def failure(self, pair: Pairs) -> str:
        if isinstance(self.formulas, Basis):
            return "has a basis whose values are too large; standardise the data"
        warped = pair.mapped(self.seen_by_children)
        broken = np.isnan(warped.x.values[0] + warped.z.values[0])
        formulas = np.repeat(self.formulas, [feature.width for feature in warped.x.features])
        return f"has no finite value of “{formulas[np.argmax(broken)]}”"

    def columns_used(self) -> set[str] | None:
        if isinstance(self.formulas, Basis):
            return self.formulas.columns_used()
        used = set().union(*(variables(parse_formula(formula)) for formula in self.formulas))
        return None if used & set(CONSTANTS) else used  # A column may be called e.

    def kinds_wanted(self) -> list[tuple[str | None, str]]:
        return [(None, kind) for _, kind in self.kernel.kinds_wanted()]

    def text(self) -> str:
        mapping = self.formulas if isinstance(self.formulas, Basis) else value_text(self.formulas)
        return f"warp({self.kernel}, {mapping})"

    def map_latex(self, notation: Notation) -> str:
        if isinstance(self.formulas, Basis):
            return self.formulas.map_latex(notation)
        parts = ",\\ ".join(formula_latex(parse_formula(each)) for each in self.formulas)
        plain = f"({', '.join(self.formulas)})"
        return notation.define_value("φ", r"\varphi", plain, f"({parts})")

    def map_code(self, coder: Coder) -> str:
        if isinstance(self.formulas, Basis):
            return self.formulas.map_code(coder)

        def source(name: str) -> str:
            if name in CONSTANTS and name not in coder.points.names:
                return _CONSTANT_SOURCES[name]
            columns = coder.points.columns_of(name).tolist()
            return f"X[:, {columns if len(columns) > 1 else columns[0]}]"

        parts = []
        for term in map(parse_formula, self.formulas):
            names = {name: source(name) for name in variables(term)}
            is_constant = set(names.values()) <= set(_CONSTANT_SOURCES.values())
            text = term_source(term, names)
            parts.append(f"np.full(len(X), {text}, float)" if is_constant else text)
        return coder.define_another(self.name, "X", f"return np.column_stack([{', '.join(parts)}])")
