"""A kernel as plain numpy source, for an exported script."""

from __future__ import annotations

import ast
import inspect
import textwrap
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Protocol

import numpy as np

from kernelviz.kernels.expression import Call, Term
from kernelviz.kernels.formula import Binding
from kernelviz.kernels.parameters import Parameter, number_text, value_text
from kernelviz.kernels.points import Points

_SCRIPT_PACKAGES = ("numpy", "scipy", "math")
_SIGNS = {
    "add": "+",
    "subtract": "-",
    "multiply": "*",
    "divide": "/",
    "power": "**",
    "remainder": "%",
}
_COMPARISONS = {
    "less": "<",
    "less_equal": "<=",
    "greater": ">",
    "greater_equal": ">=",
    "equal": "==",
}


class Coded(Protocol):
    binding: ClassVar[Binding]

    def numpy_code(self, coder: Coder) -> str: ...


class CodedBlock(Protocol):
    name: ClassVar[str]
    is_in_own_units: ClassVar[bool]

    def parameters(self) -> dict[str, Parameter]: ...
    def seen(self, points: Points) -> Points: ...


def source_of(kernel: Coded, points: Points) -> str:
    """Function definitions, ending in `kernel(X, Z)`. They need `np` and SciPy's `cdist`."""
    coder = Coder(points.take(slice(0, 1)), {})
    coder.define("kernel", "X, Z", f"return {kernel.numpy_code(coder)}")
    return "\n\n\n".join(coder.definitions.values())


class Coder:
    """Collects functions while a tree writes an expression in the arrays X and Z.

    Columns go by position and formulas are rebuilt. Labels enter the source only through `repr`.
    """

    def __init__(self, points: Points, definitions: dict[str, str]) -> None:
        self.points, self.definitions = points, definitions

    def define(self, name: str, arguments: str, body: str) -> str:
        lines = "".join(f"\n    {line}" for line in body.splitlines())
        self.definitions[name] = f"def {name}({arguments}):{lines}"
        return name

    def define_another(self, stem: str, arguments: str, body: str) -> str:
        number = 1 + sum(name.startswith(f"{stem}_") for name in self.definitions)
        return self.define(f"{stem}_{number}", arguments, body)

    def function(self, kernel: Coded, points: Points | None = None) -> str:
        """The name of a function of X and Z for `kernel`, which sees `points`."""
        inner = self if points is None else Coder(points, self.definitions)
        return self.define_another("inner", "X, Z", f"return {kernel.numpy_code(inner)}")

    def within(self, kernel: Coded, binding: Binding) -> str:
        code = kernel.numpy_code(self)
        return code if kernel.binding >= binding else f"({code})"

    def inputs(self, block: CodedBlock) -> str:
        own, chosen = block.seen(self.points), ""
        if own.names != self.points.names:
            chosen = f"[:, {self.points.columns_of(*own.names).tolist()}]"
        if block.is_in_own_units and any(feature.is_rescaled for feature in own.features):
            body = "X = offsets + X * spreads\n"
            body += "return np.where(np.abs(X) < 1e-12 * np.abs(offsets), 0, X)"
            function = self.define("in_own_units", "X, offsets, spreads", body)
            units = ", ".join(str(each.tolist()) for each in own.own_units())
            return f"{function}(X{chosen}, {units}), {function}(Z{chosen}, {units})"
        return f"X{chosen}, Z{chosen}"

    def call(self, block: CodedBlock, body: str, stem: str = "") -> str:
        """A call of the block's own function, whose arguments are X, Z and its parameters."""
        names, own = list(block.parameters()), block.seen(self.points)
        values = []
        for name, spec in block.parameters().items():
            value = getattr(block, name)
            value = value if spec.per_part else own.per_column(value, name)
            is_many = isinstance(value, np.ndarray | tuple)
            text = value_text(tuple(np.ravel(value).tolist()) if is_many else float(value))
            values.append(f"{name}=np.array({text})" if is_many else f"{name}={text}")
        function = self.define(stem or block.name, ", ".join(["X, Z", *names]), body)
        return f"{function}({', '.join([self.inputs(block), *values])})"


def copied_method(method: Callable[..., Any], fields: Mapping[str, object]) -> str | None:
    """Source that defines `method` as a function, and a `self` that holds `fields`.

    It is None unless the method needs only those fields and the modules numpy, scipy and math.
    """
    try:
        function = ast.parse(textwrap.dedent(inspect.getsource(method))).body[0]
    except (OSError, TypeError, SyntaxError):
        return None
    if not isinstance(function, ast.FunctionDef) or function.decorator_list or method.__closure__:
        return None
    function.returns = None
    for argument in function.args.args:
        argument.annotation = None
    nodes = list(ast.walk(function))
    names = [node.id for node in nodes if isinstance(node, ast.Name)]
    owners = [
        ast.unparse(n.value) for n in nodes if isinstance(n, ast.Attribute) and n.attr in fields
    ]
    if names.count("self") != owners.count("self"):
        return None
    if any(isinstance(node, ast.Import | ast.ImportFrom) for node in nodes):
        return None
    lines = ["from types import SimpleNamespace"]
    for name in sorted(method.__globals__.keys() & names):
        used = method.__globals__[name]
        if not inspect.ismodule(used) or used.__name__.split(".")[0] not in _SCRIPT_PACKAGES:
            return None
        if (name, used) != ("np", np):
            lines.append(f"import {used.__name__} as {name}")
    return "\n".join([*lines, ast.unparse(function), f"self = SimpleNamespace(**{fields!r})"])


def term_source(term: Term, names: dict[str, str], is_inner: bool = False) -> str:
    """A typed formula, with the source in `names` for each of its variables."""
    if not isinstance(term, Call):
        return names[term] if isinstance(term, str) else number_text(term)
    name = term.operation.__name__
    inner = [term_source(argument, names, is_inner=True) for argument in term.arguments]
    if name in _COMPARISONS:
        text = f"1.0 * ({inner[0]} {_COMPARISONS[name]} {inner[1]})"
    elif name in _SIGNS:
        text = f"{inner[0]} {_SIGNS[name]} {inner[1]}"
    elif name == "negative":
        text = f"-{inner[0]}"
    else:
        return f"np.{name}({', '.join(term_source(item, names) for item in term.arguments)})"
    return f"({text})" if is_inner else text
