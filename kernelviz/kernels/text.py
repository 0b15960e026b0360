"""Reads the text form of a kernel. It is parsed from a whitelist of syntax and never executed."""

import ast
import math
import operator
from collections.abc import Callable
from dataclasses import MISSING, fields
from typing import Any

import numpy as np

from kernelviz.errors import KernelvizError, listing, suggestion
from kernelviz.kernels.base import MAX_DEPTH, Kernel
from kernelviz.kernels.expression import CONSTANTS, FUNCTIONS, ParsedText, TextError
from kernelviz.kernels.failures import FieldError
from kernelviz.kernels.parameters import Fixed, fixed
from kernelviz.kernels.registry import by_name
from kernelviz.plugins import load_plugins, problems

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}


def parse(text: str) -> Kernel:
    """The kernel that `text` describes, such as "rbf(sigma=2) + 0.5 * linear()"."""
    source = ParsedText(text)
    kernel = _value(source, source.tree, 0)
    if not isinstance(kernel, Kernel):
        raise source.error(source.tree, "This is not a kernel. Try rbf(), or constant(2).")
    return kernel


def as_kernel(kernel: Kernel | str) -> Kernel:
    if not isinstance(kernel, Kernel | str):
        raise KernelvizError(f"Expected a kernel or its text, not {type(kernel).__name__}.")
    return parse(kernel) if isinstance(kernel, str) else kernel


def _value(source: ParsedText, node: ast.expr, depth: int) -> Any:
    if depth > 3 * MAX_DEPTH:
        raise source.error(node, f"A kernel may be nested {MAX_DEPTH} deep; this goes deeper.")
    match node:
        case ast.Constant(str(text)):
            return text
        case ast.Constant():
            return source.number(node)
        case ast.Name(name) if name in CONSTANTS:
            return CONSTANTS[name]
        case ast.Name(name) if name in by_name():
            raise source.error(node, f"Write {name} with brackets: {name}().")
        case ast.Name(name):
            raise source.error(node, f"“{name}” is not known. Names and formulas go in quotes.")
        case ast.List(items) | ast.Tuple(items):
            return tuple(_value(source, item, depth + 1) for item in items)
        case ast.UnaryOp(ast.USub(), operand):
            return _apply(source, node, operator.neg, _value(source, operand, depth + 1))
        case ast.UnaryOp(ast.UAdd(), operand):
            return _value(source, operand, depth + 1)
        case ast.BinOp():
            return _chain(source, node, depth)
        case ast.Call(ast.Name(name)):
            return _call(source, node, name, depth)
    raise source.refusal(node)


def _chain(source: ParsedText, node: ast.expr, depth: int) -> Any:
    """a + b + c + … nests to the left, so it is folded in a loop and does not count as depth."""
    steps = []
    while isinstance(node, ast.BinOp):
        if type(node.op) not in _OPERATORS:
            raise source.refusal(node)
        steps.append(node)
        node = node.left
    value = _value(source, node, depth + 1)
    for step in reversed(steps):
        right = _value(source, step.right, depth + 1)
        value = _apply(source, step, _OPERATORS[type(step.op)], value, right)
    return value


def _apply(
    source: ParsedText, node: ast.expr, operation: Callable[..., Any], *operands: Any
) -> Any:
    if not all(isinstance(operand, float | Kernel) for operand in operands):
        raise source.error(node, "Only kernels and numbers can be combined.")
    try:
        with np.errstate(all="ignore"):
            result = operation(*operands)
    except KernelvizError as error:
        raise source.error(node, str(error)) from None
    except TypeError:
        raise source.error(node, "A kernel cannot be used like this.") from None
    except ArithmeticError:
        result = math.nan
    if isinstance(result, Kernel):
        return result
    if not isinstance(result, float) or not math.isfinite(result):
        raise source.error(node, "This arithmetic has no finite, real result.")
    return Fixed(result) if any(isinstance(each, Fixed) for each in operands) else float(result)


def _locked(source: ParsedText, node: ast.Call, depth: int) -> Any:
    values = [_value(source, argument, depth + 1) for argument in node.args]
    try:
        return fixed(values[0] if len(values) == 1 and not node.keywords else None)
    except KernelvizError as error:
        raise source.error(node, str(error)) from None


def _call(source: ParsedText, node: ast.Call, name: str, depth: int) -> Any:
    if name == "fixed":
        return _locked(source, node, depth)
    if name not in by_name():
        load_plugins()
    if name not in by_name() and name not in FUNCTIONS:
        hint = " ".join([suggestion(name, by_name(), most=40), *problems()])
        raise source.error(node.func, f"There is no block “{name}”. {hint}")
    values = [_value(source, argument, depth + 1) for argument in node.args]
    is_arithmetic = not node.keywords and all(isinstance(value, float) for value in values)
    if name in FUNCTIONS and is_arithmetic and len(values) == FUNCTIONS[name].nin:
        return _apply(source, node, FUNCTIONS[name], *values)
    if name not in by_name():
        raise source.error(node, f'{name} works on numbers here. For a formula, use custom("…").')
    kind = by_name()[name]
    known = kind.arguments()
    names = [field.name for field in known]
    if len(values) > sum(not field.kw_only for field in known):
        raise source.error(node, f"Too many values: {name} takes {listing(names)}.")
    arguments = dict(zip(names, values, strict=False))
    places: dict[str, ast.expr | ast.keyword] = dict(zip(names, node.args, strict=False))
    for keyword in node.keywords:
        is_free = kind.takes_any_numbers and keyword.arg not in [f.name for f in fields(kind)]
        if keyword.arg is None or not (keyword.arg in names or is_free):
            raise source.error(keyword, _unknown_argument(name, keyword.arg or "**", names))
        if keyword.arg in arguments:
            raise source.error(keyword, f"{keyword.arg} is given twice.")
        arguments[keyword.arg] = _value(source, keyword.value, depth + 1)
        places[keyword.arg] = keyword
    if absent := [f.name for f in known if f.default is MISSING and f.name not in arguments]:
        raise source.error(node, f"{name} needs its {listing(absent)}.")
    try:
        return kind(**arguments)
    except TextError:
        raise
    except KernelvizError as error:
        place = places.get(error.field, node) if isinstance(error, FieldError) else node
        raise source.error(place, str(error)) from None


def _unknown_argument(block: str, argument: str, names: list[str]) -> str:
    if argument == "gamma" and "sigma" in names:
        return f"{block} takes sigma, not gamma. For the RBF, σ = 1/√(2γ)."
    return f"{block} has no “{argument}”. {suggestion(argument, names)}"
