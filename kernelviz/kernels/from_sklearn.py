"""Reads a scikit-learn Gaussian-process kernel, or its text, which is parsed and never run."""

import ast
import re
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from kernelviz.errors import KernelvizError, suggestion
from kernelviz.kernels.base import MAX_NODES, Kernel
from kernelviz.kernels.columnwise import Laplacian
from kernelviz.kernels.dot_product import Constant, Linear, Polynomial, Sigmoid
from kernelviz.kernels.expression import ParsedText, TextError
from kernelviz.kernels.histograms import ChiSquared
from kernelviz.kernels.noise import White
from kernelviz.kernels.parameters import Fixed, fixed, rounded
from kernelviz.kernels.stationary import RBF, Matern, Periodic, RationalQuadratic
from kernelviz.kernels.user_defined import Custom
from kernelviz.kernels.wrappers import Normalize

_TUNED = {
    "RBF": ("length_scale",),
    "Matern": ("length_scale",),
    "RationalQuadratic": ("length_scale", "alpha"),
    "ExpSineSquared": ("length_scale", "periodicity"),
    "DotProduct": ("sigma_0",),
    "ConstantKernel": ("constant_value",),
    "WhiteKernel": ("noise_level",),
    "PairwiseKernel": ("gamma",),
}
"""Each class's hyperparameters, in the order of its arguments. Their bounds follow them."""
_OTHERS = {"Matern": ("nu",), "PairwiseKernel": ("metric", "pairwise_kernels_kwargs")}
_SHORT_NAMES = {"C": "ConstantKernel"}
_MENTION = re.compile(rf"(?<![\w\"'])({'|'.join(_TUNED)})\s*\(")
_ASSIGNMENT = re.compile(r"\s*\w+\s*[=:](?!=)")
_PRINTED = (
    "scikit-learn prints three digits and no brackets, so check that any sum, product and power is"
    " grouped as you meant it."
)


def is_sklearn_text(text: str) -> bool:
    return bool(_MENTION.search(text))


def _is_ambiguous(text: str) -> bool:
    """Whether scikit-learn would print the same for a kernel that is grouped otherwise."""
    has_sum, has_product, has_power = (f" {sign} " in text for sign in ("+", "*", "**"))
    return has_sum + has_product + has_power > 1


def _arguments_of(name: str) -> list[str]:
    return [*_TUNED[name], *(f"{each}_bounds" for each in _TUNED[name]), *_OTHERS.get(name, ())]


def _product(left: Kernel, right: Kernel) -> Kernel:
    """A constant factor becomes a weight."""
    for constant, other in ((left, right), (right, left)):
        if isinstance(constant, Constant):
            return (Fixed if constant.is_locked("value") else float)(constant.value) * other
    return left * right


def _like(given: Any, value: float) -> float:
    return Fixed(value) if isinstance(given, Fixed) else value


class Reading:
    """`columns` is how many the data has, if that is known."""

    def __init__(self, columns: int | None = None) -> None:
        self._columns, self._is_printed = columns, False
        self.notes: list[str] = []

    def of(self, source: Any) -> Kernel:
        return self._of_text(source) if isinstance(source, str) else self._of_object(source)

    def _of_object(self, kernel: Any) -> Kernel:
        name, package = type(kernel).__name__, type(kernel).__module__
        if package != "sklearn.gaussian_process.kernels":
            raise KernelvizError(
                f"Expected a kernel of sklearn.gaussian_process, or its text, not {name}."
            )
        if name == "Exponentiation":
            return self._of_object(kernel.kernel) ** kernel.exponent
        if name in ("Sum", "Product"):
            left, right = self._of_object(kernel.k1), self._of_object(kernel.k2)
            return left + right if name == "Sum" else _product(left, right)
        if name not in _TUNED:
            raise KernelvizError(f"scikit-learn's {name} has no twin here.")
        return self._block(name, {each: getattr(kernel, each) for each in _arguments_of(name)})

    def _of_text(self, text: str) -> Kernel:
        self._is_printed = "**2 ** " in text
        # Blanks keep the place of "kernel =", so that a mistake is marked where it stands.
        start = found.end() if (found := _ASSIGNMENT.match(text)) else 0
        source = ParsedText(" " * start + text[start:])
        kernel = _as_kernel(self._value(source, source.tree, 0))
        if not isinstance(kernel, Kernel):
            raise source.error(source.tree, "This is not a kernel of scikit-learn's.")
        if "(" not in re.sub(r"\w\(", "", text) and _is_ambiguous(text):
            self.notes.append(_PRINTED)
        return kernel

    def _value(self, source: ParsedText, node: ast.expr, depth: int) -> Any:
        def value(inner: ast.expr) -> Any:
            return self._value(source, inner, depth + 1)

        if depth > MAX_NODES // 2:
            raise source.error(node, "The text is nested too deeply.")
        match node:
            case ast.Constant(str() | None):
                return node.value
            case ast.Constant():
                return source.number(node)
            case ast.Name("inf") | ast.Attribute(ast.Name(), "inf"):
                return np.inf
            case ast.Name(word) if word in _METRICS:  # As PairwiseKernel prints it.
                return word
            case ast.List(items) | ast.Tuple(items):
                return tuple(map(value, items))
            case ast.Dict(keys, values) if all(isinstance(key, ast.Constant) for key in keys):
                return {value(k): value(v) for k, v in zip(keys, values, strict=True) if k}
            case ast.UnaryOp(ast.USub(), operand):
                return _placed(source, node, _operate, ast.Mult(), -1.0, value(operand))
            case ast.BinOp(left, ast.Pow(), ast.BinOp(square, ast.Pow(), exponent)) if (
                self._is_printed
            ):
                # A constant to a power prints as 3**2 ** 4, which is meant from the left.
                base = _placed(source, node, _operate, ast.Pow(), value(left), value(square))
                return _placed(source, node, _operate, ast.Pow(), base, value(exponent))
            case ast.BinOp(left, ast.Add() | ast.Mult() | ast.Div() | ast.Pow() as operator, right):
                return _placed(source, node, _operate, operator, value(left), value(right))
            case ast.Call(ast.Attribute(ast.Name(), "array"), [inner], []):
                return value(inner)
            case ast.Call(ast.Attribute(ast.Name(), "ones"), [inner], []):
                return _placed(source, node, _operate, ast.Mult(), (1.0,), value(inner))
            case ast.Call(ast.Name(name) | ast.Attribute(ast.Name(), name), values, keywords):
                if (name := _SHORT_NAMES.get(name, name)) not in _TUNED:
                    hint = suggestion(name, _TUNED, most=10)
                    raise source.error(node, f"scikit-learn's “{name}” has no twin here. {hint}")
                names = _arguments_of(name)
                given = dict(zip(names, map(value, values), strict=False))
                given |= {str(each.arg): value(each.value) for each in keywords}
                if len(given) < len(values) + len(keywords) or given.keys() - set(names):
                    raise source.error(node, f"{name} takes {', '.join(names)}.")
                return _placed(source, node, self._block, name, given)
        raise source.refusal(node)

    def _block(self, name: str, given: dict[str, Any]) -> Kernel:
        def number(key: str) -> Any:
            value = given.get(key, 1.0)
            value = np.ravel(value)[0].item() if np.shape(value) == (1,) else value
            return fixed(value) if str(given.get(f"{key}_bounds")) == "fixed" else value

        first, *others = map(number, _TUNED[name])
        if name == "Matern" and (nu := given.get("nu", 1.5)) != np.inf:
            if nu not in (0.5, 1.5, 2.5):
                raise KernelvizError(
                    f"Matern has no twin with nu={nu}, only 0.5, 1.5, 2.5 and inf."
                )
            return Matern(first, nu)
        if name in ("RBF", "Matern"):
            return RBF(first)
        if name == "RationalQuadratic":
            return RationalQuadratic(first, *others)
        if name == "ExpSineSquared":
            return self._periodic(first, *others)
        if name == "DotProduct":
            return Linear() + Constant(_like(first, first**2)) if first else Linear()
        if name == "PairwiseKernel":
            if (metric := given.get("metric", "linear")) not in _METRICS:
                raise KernelvizError(f"PairwiseKernel has no twin with the metric {metric!r}.")
            more = {"coef0": 1.0, "degree": 3.0} | (given.get("pairwise_kernels_kwargs") or {})
            return _METRICS[metric](first, more)
        if name == "WhiteKernel":
            return White() if first == 1 and isinstance(first, Fixed) else first * White()
        return Constant(first)

    def _periodic(self, sigma: float, period: float) -> Kernel:
        """Theirs takes the sine of the whole distance, and ours of each column's."""
        if self._columns is None:
            self.notes.append("periodic equals ExpSineSquared on one column, and not on more.")
        elif self._columns > 1:
            self.notes.append("On several columns ExpSineSquared is not valid, so it is a formula.")
            numbers: dict[str, Any] = {"period": period, "sigma": sigma}
            return Custom("exp(-2*(sin(pi*r/period)/sigma)**2)", **numbers)
        return Periodic(sigma, period)


_METRICS: dict[str, Callable[[float, dict[str, Any]], Kernel]] = {
    "linear": lambda *_: Linear(),
    "cosine": lambda *_: Normalize(Linear()),
    "rbf": lambda gamma, _: RBF(_like(gamma, (2 * gamma) ** -0.5)),
    "laplacian": lambda gamma, _: Laplacian(_like(gamma, 1 / gamma)),
    "chi2": lambda gamma, _: ChiSquared(gamma),
    "sigmoid": lambda gamma, more: Sigmoid(gamma, more["coef0"]),
    "poly": lambda gamma, more: Polynomial(more["degree"], more["coef0"], gamma),
}
_METRICS["polynomial"] = _METRICS["poly"]


def _as_kernel(value: Any) -> Any:
    return Constant(value) if isinstance(value, float) else value


def _operate(operator: ast.operator, left: Any, right: Any) -> Any:
    if isinstance(operator, ast.Mult) and isinstance(left, tuple) and right in range(1, 5001):
        return left * int(right) if len(left) == 1 else None
    if not all(isinstance(each, float | Kernel) for each in (left, right)):
        raise KernelvizError("Only kernels and numbers can be combined.")
    if isinstance(operator, ast.Pow):
        return rounded(power, 15) if isinstance(power := left**right, float) else power
    if isinstance(operator, ast.Div):
        return left / right
    if isinstance(left, float) and isinstance(right, float):
        return left + right if isinstance(operator, ast.Add) else left * right
    left, right = _as_kernel(left), _as_kernel(right)
    return left + right if isinstance(operator, ast.Add) else _product(left, right)


def _placed(source: ParsedText, node: ast.expr, make: Callable[..., Any], *parts: Any) -> Any:
    try:
        return make(*parts)
    except TextError:
        raise
    except KernelvizError as error:
        raise source.error(node, str(error)) from None
    except (TypeError, ValueError, ArithmeticError):
        raise source.error(node, "These values do not make a kernel.") from None


def from_sklearn(kernel: Any, columns: int | None = None) -> Kernel:
    """The twin of a scikit-learn Gaussian-process kernel, given as an object or as its text.

    `columns` is how many the data has. Without it, what holds on one column alone gets a warning.
    """
    reading = Reading(columns)
    found = reading.of(kernel)
    for note in dict.fromkeys(reading.notes):
        warnings.warn(note, stacklevel=2)
    return found
