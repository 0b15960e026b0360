"""A kernel as plain numpy source, for an exported script."""

from __future__ import annotations

import numpy as np

from kernelviz.kernels.base import Binding, Kernel
from kernelviz.kernels.block import Block
from kernelviz.kernels.expression import Call, Term
from kernelviz.kernels.parameters import number_text
from kernelviz.kernels.points import Points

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


def source_of(kernel: Kernel, points: Points) -> str:
    """Function definitions, ending in `kernel(X, Z)`. They need `np` and SciPy's `cdist`."""
    coder = Coder(points.take(slice(0, 1)), {})
    coder.define("kernel", "X, Z", f"return {kernel.code(coder)}")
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

    def function(self, kernel: Kernel, points: Points | None = None) -> str:
        """The name of a function of X and Z for `kernel`, which sees `points`."""
        inner = self if points is None else Coder(points, self.definitions)
        return self.define_another("inner", "X, Z", f"return {kernel.code(inner)}")

    def within(self, kernel: Kernel, binding: Binding) -> str:
        code = kernel.code(self)
        return code if kernel.binding >= binding else f"({code})"

    def inputs(self, block: Block) -> str:
        if (names := block.seen(self.points).names) == self.points.names:
            return "X, Z"
        columns = self.points.columns_of(*names).tolist()
        return f"X[:, {columns}], Z[:, {columns}]"

    def call(self, block: Block, body: str, stem: str = "") -> str:
        """A call of the block's own function, whose arguments are X, Z and its parameters."""
        names, own = list(block.parameters()), block.seen(self.points)
        values = []
        for name in names:
            value = own.per_column(getattr(block, name), name)
            is_many = isinstance(value, np.ndarray)
            text = number_text(tuple(np.ravel(value).tolist()) if is_many else float(value))
            values.append(f"{name}=np.array({text})" if is_many else f"{name}={text}")
        function = self.define(stem or block.name, ", ".join(["X, Z", *names]), body)
        return f"{function}({', '.join([self.inputs(block), *values])})"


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
