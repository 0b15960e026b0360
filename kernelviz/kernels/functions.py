"""The block that a user's own Python function becomes."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from kernelviz.errors import KernelvizError
from kernelviz.kernels import tree
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.code import Coder
from kernelviz.kernels.expression_latex import text_latex
from kernelviz.kernels.formula import Notation
from kernelviz.kernels.function_files import (
    GIVEN,
    RUN_FILES,
    Definition,
    cause_of,
    definition_of,
    numeric_defaults,
    place_of,
)
from kernelviz.kernels.named_numbers import NamedNumbers
from kernelviz.kernels.parameters import value_text
from kernelviz.kernels.registry import register


@register
@dataclass(frozen=True)
class Function(NamedNumbers):
    """Your own Python function of two arrays. It is read again whenever its file is saved."""

    name = "function"
    family = "Your own"
    glyph = "def"
    is_offered = False

    file: str = ""
    entry: str = ""
    definition: Definition | None = field(
        default=None, kw_only=True, repr=False, metadata={"is_hidden": True}
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.file, str) or not isinstance(self.entry, str):
            raise KernelvizError('function takes a file and a name: function("my.py", "k", a=1).')
        if self.definition is None:
            if (self.file, self.entry) not in GIVEN:
                object.__setattr__(self, "file", place_of(self.file))
            object.__setattr__(self, "definition", definition_of(self.file, self.entry))

    def _callable(self) -> Callable[..., Any]:
        name = Path(self.file).name
        if self.definition is None and not self.file:
            raise KernelvizError(
                f"“{self.entry}” was defined in a Python session, and no file holds it."
            )
        if self.definition is None:
            raise KernelvizError(
                f"“{self.entry}” is in the Python file “{self.file}”, which has not been run. If"
                " you trust it, run it from the window's notice, or with --functions FILE."
            )
        if self.definition.function is None:
            absent = f"“{name}” has no function “{self.entry}” of two arrays."
            raise KernelvizError(self.definition.problem or absent)
        return self.definition.function

    def pairwise(self, X: np.ndarray, Z: np.ndarray) -> np.ndarray:
        function = self._callable()
        whole = {
            name for name, value in numeric_defaults(function).items() if isinstance(value, int)
        }
        numbers = {
            n: int(v) if n in whole and v.is_integer() else v for n, v in self.numbers.items()
        }
        try:
            values = np.asarray(function(X, Z, **numbers))
        except (Exception, SystemExit) as error:
            raise KernelvizError(f"“{self.entry}” failed. {cause_of(error, self.file)}") from error
        if values.dtype.kind not in "biuf" or values.shape != (len(X), len(Z)):
            raise KernelvizError(
                f"“{self.entry}” must give real numbers of shape (len(X), len(Z)), here"
                f" {(len(X), len(Z))}, and gave {values.dtype} of shape {values.shape}."
            )
        return values

    def refreshed(self) -> "Function":
        """With the latest reading of its file, and the parameters that it has there."""
        fresh = replace(self, definition=None)
        if fresh.definition is self.definition or not (
            fresh.definition and fresh.definition.function
        ):
            return fresh
        defaults = numeric_defaults(fresh.definition.function)
        if inspect.getfullargspec(fresh.definition.function).varkw:
            defaults |= self.numbers
        added = {n: v for n, v in defaults.items() if n not in self.numbers and v is not None}
        with suppress(KernelvizError):  # A parameter with a refused name keeps its default.
            return fresh.remade(defaults, **added)
        return fresh

    def flaw(self) -> str | None:
        return "No rule guarantees that a Python function is a kernel."

    def remark(self) -> str:
        return self.entry

    def text(self) -> str:
        return f"function({value_text(self.file)}, {value_text(self.entry)}{self.keywords_text()})"

    def latex(self, notation: Notation) -> str:
        name = notation.define_value("f", "f", self.entry, text_latex(self.entry))
        symbols = (notation.symbol(self, each) for each in self.parameters())
        return f"{name}({','.join([*notation.inputs(self.on), *symbols])})"

    def numpy_code(self, coder: Coder) -> str:
        if self.file not in RUN_FILES:
            raise KernelvizError(
                f"“{self.entry}” cannot be written as a script. Put it in a file of functions."
            )
        body = "import runpy\n\nreturn runpy.run_path(file)[name](X, Z, **numbers)"
        function = coder.define("from_file", "X, Z, file, name, numbers", body)
        return f"{function}({coder.inputs(self)}, {self.file!r}, {self.entry!r}, {self.numbers!r})"


def _block(file: str, entry: str, definition: Definition, numbers: dict[str, Any]) -> Function:
    assert definition.function is not None
    return Function(
        file, entry, definition=definition, **numeric_defaults(definition.function) | numbers
    )


def from_function(f: Callable[..., Any], /, **numbers: Any) -> Kernel:
    """A block from `f(X, Z, **numbers)`, which gives the matrix between two arrays of rows.

    Each number, and each numeric default of `f`, becomes a parameter. It is never taken as valid.
    """
    if not callable(f):
        raise KernelvizError(f"from_function takes a function, not {type(f).__name__}.")
    if absent := [n for n, v in numeric_defaults(f).items() if v is None and n not in numbers]:
        raise KernelvizError(f"Give a number for {absent[0]}: from_function(f, {absent[0]}=1).")
    file = getattr(getattr(f, "__code__", None), "co_filename", "")
    file = str(Path(file).absolute()) if Path(file).is_file() else ""
    stem = entry = getattr(f, "__qualname__", type(f).__name__)
    # Two closures or lambdas can share a name, and their texts must still differ.
    for count in range(2, len(GIVEN) + 3):
        if (known := GIVEN.get((file, entry))) is None or known.function is f:
            break
        entry = f"{stem} #{count}"
    return _block(file, entry, GIVEN.setdefault((file, entry), Definition(f)), numbers)


def blocks_in(file: str) -> dict[str, Function | KernelvizError]:
    """A block for each function of a file that has been run, or the reason why there is none."""
    found: dict[str, Function | KernelvizError] = {}
    for entry, each in RUN_FILES[file].definitions.items():
        assert each.function is not None
        absent = {
            name: 1.0 for name, value in numeric_defaults(each.function).items() if value is None
        }
        try:
            found[entry] = _block(file, entry, each, absent)
        except KernelvizError as error:
            found[entry] = KernelvizError(f"In “{entry}”, {error}")
    return found


def functions_in(kernel: Kernel) -> dict[tree.Path, Function]:
    return {path: node for path, node in tree.walk(kernel) if isinstance(node, Function)}


def refreshed(kernel: Kernel) -> Kernel:
    """With the latest readings of the files that have been run."""
    for path, node in functions_in(kernel).items():
        if place_of(node.file) in RUN_FILES and (fresh := node.refreshed()) != node:
            kernel = tree.change(kernel, path, lambda _, fresh=fresh: fresh)  # type: ignore[misc]
    return kernel
