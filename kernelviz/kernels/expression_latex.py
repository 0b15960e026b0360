"""Typesets a user's formula."""

import re
from collections.abc import Callable

from kernelviz.kernels.expression import Call, Term

_SUM, _PRODUCT, _POWER, _ATOM = range(4)
_INFIX = {
    "add": ("+", _SUM, _SUM, _SUM),
    "subtract": ("-", _SUM, _SUM, _PRODUCT),
    "multiply": (r"\cdot ", _PRODUCT, _PRODUCT, _PRODUCT),
    "remainder": (r"\bmod ", _SUM, _POWER, _POWER),
}
_COMPARISONS = {
    "less": "<",
    "less_equal": r"\le ",
    "greater": ">",
    "greater_equal": r"\ge ",
    "equal": "=",
}
_ESCAPES = {
    **{character: "\\" + character for character in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
}


def text_latex(text: str) -> str:
    return rf"\text{{{''.join(_ESCAPES.get(c, c) for c in ' '.join(text.split()))}}}"


def number_latex(value: float, digits: int = 6) -> str:
    mantissa, _, exponent = f"{value:.{digits}g}".partition("e")
    return rf"{mantissa}\times 10^{{{int(exponent)}}}" if exponent else mantissa


def name_latex(name: str) -> str:
    if numbered := re.fullmatch(r"([xz])([0-9]+)", name):
        return f"{numbered[1]}_{{{numbered[2]}}}"
    return r"\pi " if name == "pi" else text_latex(name)


def formula_latex(term: Term, name: Callable[[str], str] = name_latex, factor: bool = False) -> str:
    """With `factor`, the result can stand in a product."""

    def within(item: Term, needed: int) -> str:
        latex, binding = typeset(item)
        return latex if binding >= needed else rf"\left({latex}\right)"

    def typeset(item: Term) -> tuple[str, int]:
        if isinstance(item, str):
            return name(item), _POWER if "^" in name(item) else _ATOM
        if not isinstance(item, Call):
            return number_latex(item), _PRODUCT if "e" in f"{item:.6g}" else _ATOM
        operation = item.operation.__name__
        first = item.arguments[0]
        last = item.arguments[-1]
        if operation in _INFIX:
            sign, binding, left, right = _INFIX[operation]
            return within(first, left) + sign + within(last, right), binding
        if operation == "power":
            return f"{within(first, _ATOM)}^{{{within(last, _SUM)}}}", _POWER
        if operation in ("negative", "positive"):
            return ("-" if operation == "negative" else "") + within(first, _PRODUCT), _SUM
        parts = [within(argument, _SUM) for argument in item.arguments]
        if operation == "divide":
            return rf"\frac{{{parts[0]}}}{{{parts[1]}}}", _POWER
        if operation in _COMPARISONS:
            return rf"\left[{_COMPARISONS[operation].join(parts)}\right]", _ATOM
        if operation == "sqrt":
            return rf"\sqrt{{{parts[0]}}}", _POWER
        if operation == "absolute":
            return rf"\left|{parts[0]}\right|", _ATOM
        title = operation.removesuffix("imum")
        return rf"\mathrm{{{title}}}\left({','.join(parts)}\right)", _ATOM

    return within(term, _PRODUCT if factor else _SUM)
