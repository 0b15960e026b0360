"""Describes a kernel's fields once, for its checks, sliders, text form and formula."""

from __future__ import annotations

import json
import math
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any, Literal

import numpy as np

from kernelviz.errors import KernelvizError, counted, listing
from kernelviz.kernels.expression_latex import text_latex
from kernelviz.kernels.failures import FieldError

Value = float | tuple[float, ...]
Unit = Literal["none", "length", "position", "place", "per_square", "per_length"]
"""A position may lie outside the data, and a place may not."""

_LARGEST = 1e150
_GREEK = {"alpha": "α", "beta": "β", "gamma": "γ", "nu": "ν", "rho": "ρ", "sigma": "σ", "tau": "τ"}


class Fixed(float):
    """A value that is locked, so that an optimiser leaves it alone."""


def fixed(value: Any) -> Any:
    """Lock a parameter: `periodic(period=fixed(1))`, or `fixed(2) * rbf()`."""
    if isinstance(value, list | tuple | np.ndarray):
        return tuple(map(fixed, value))
    if not isinstance(value, Real) or isinstance(value, bool):
        raise KernelvizError("fixed takes a number, or a list of numbers.")
    return Fixed(value)


@dataclass(frozen=True)
class Parameter:
    """`low` and `high` are the slider's range; a `unit` lets the data set that range instead."""

    symbol: str
    latex: str
    meaning: str
    low: float = 1e-2
    high: float = 1e2
    log: bool = True
    whole: bool = False
    unit: Unit = "none"
    positive: bool = False
    per_column: bool = False
    choices: tuple[float, ...] = ()
    least: float = -math.inf
    """An optimiser stays above this."""
    tuned: bool = True
    most: int | None = None
    """If set, only the whole numbers from `low` to this are allowed."""
    bounded: bool = False
    """If set, only the numbers from `low` to `high` are allowed."""
    greatest: float = math.inf
    """An optimiser stays below this."""
    per_part: bool = False
    """Whether it may be a list with a value for each of the block's parts, such as its waves."""
    has_slider: bool = True

    def named(self, name: str) -> Parameter:
        """With a symbol made from its field's name, if it has none."""
        if self.symbol:
            return self
        if name in _GREEK:
            return replace(self, symbol=_GREEK[name], latex=f"\\{name}")
        words = name.replace("_", " ")
        return replace(self, symbol=words, latex=name if len(name) == 1 else text_latex(words))

    @property
    def is_tunable(self) -> bool:
        return self.tuned and not self.whole and not self.choices

    def checked(self, name: str, value: Any) -> Value:
        is_list = isinstance(value, list | tuple | np.ndarray) and np.iterable(value)
        if is_list and (self.per_column or self.per_part):
            if len(value) == 0:
                raise FieldError(name, "needs at least one value.")
            return tuple(self._number(name, item) for item in value)
        return self._number(name, value)

    def _number(self, name: str, value: Any) -> float:
        if not isinstance(value, Real) or isinstance(value, bool):
            raise FieldError(name, "must be a number.")
        if not abs(value) <= _LARGEST:  # type: ignore[operator]
            raise FieldError(name, f"must be a finite number below {_LARGEST:g}.")
        number = float(value) + 0.0
        if self.positive and number < 1 / _LARGEST:
            raise FieldError(name, f"must be greater than zero, not {number:g}.")
        if self.most is not None and not (number.is_integer() and self.low <= number <= self.most):
            raise FieldError(name, f"must be a whole number from {self.low:g} to {self.most:,}.")
        if self.bounded and not self.low <= number <= self.high:
            raise FieldError(name, f"must be from {self.low:g} to {self.high:g}, not {number:g}.")
        if self.choices and number not in self.choices:
            raise FieldError(name, f"must be one of {listing(self.choices)}, not {number:g}.")
        return number


def parameter(default: Value, spec: Parameter, kw_only: bool = False) -> Any:
    """Declare a dataclass field as a parameter."""
    return field(default=default, metadata={"parameter": spec}, kw_only=kw_only)


def number_text(value: float) -> str:
    """The shortest text that reads back as exactly this value."""
    return repr(value).removesuffix(".0")


def rounded(value: float, digits: int = 2) -> float:
    return float(f"{value:.{digits}g}") if math.isfinite(value) else value


def rounded_within(value: float, span: float) -> float:
    """A place, to about a thousandth of the span that it lies in."""
    return round(value, 3 - math.floor(math.log10(span or 1.0))) + 0.0


def checked_texts(name: str, value: Any) -> tuple[str, ...]:
    texts = (value,) if isinstance(value, str) else tuple(value) if np.iterable(value) else ()
    if not texts or not all(isinstance(text, str) for text in texts):
        found = counted(len(texts), "item") if texts else "nothing"
        raise FieldError(name, f'takes a list of quoted texts, like ["x1"]; it got {found}.')
    return tuple(map(str, texts))


def value_text(value: float | str | tuple[Any, ...]) -> str:
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, tuple):
        return f"[{', '.join(map(value_text, value))}]"
    return number_text(value)
