"""A kernel as a typeset formula."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from enum import IntEnum
from typing import ClassVar, Protocol

from kernelviz.kernels.expression_latex import number_latex, text_latex
from kernelviz.kernels.parameters import Parameter

_BREAK = "\n"
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


class Binding(IntEnum):
    """How tightly a node's text holds together; a looser part gets brackets."""

    SUM = 0
    PRODUCT = 1
    POWER = 2
    ATOM = 3


class Typeset(Protocol):
    binding: ClassVar[Binding]

    @property
    def is_muted(self) -> bool: ...
    def parameters(self) -> dict[str, Parameter]: ...
    def latex(self, notation: Notation) -> str: ...


@dataclass(frozen=True)
class Formula:
    """Equations in symbols, and what the symbols stand for.

    The equations hold neither parameter values nor column names, so they need typesetting only
    when the tree changes, and users' text never reaches the typesetter.
    """

    equations: tuple[tuple[str, ...], ...]
    """LaTeX; each equation is cut into the pieces between which a line may break."""
    values: tuple[str, ...]
    values_latex: tuple[str, ...]

    def latex(self) -> str:
        """The whole formula, for a paper; it needs amsmath."""
        lines = [" ".join(pieces).replace("=", " &= ", 1) for pieces in self.equations]
        if self.values_latex:
            lines.append(r"\text{where}\quad & " + r",\quad ".join(self.values_latex))
        return "\\begin{aligned}\n" + " \\\\\n".join(lines) + "\n\\end{aligned}"


def formula_of(kernel: Typeset) -> Formula:
    if kernel.is_muted:
        return Formula((), (), ())
    counting = Notation(Counter())
    kernel.latex(counting)
    notation = Notation(counting.uses)
    main = "k(x,z)=" + kernel.latex(notation)
    equations = tuple(tuple(line.split(_BREAK)) for line in [main, *notation.equations])
    return Formula(equations, tuple(notation.values), tuple(notation.values_latex))


class Notation:
    """Hands out symbols while a tree writes its formula. A symbol used twice gets subscripts."""

    def __init__(self, totals: Counter[str]) -> None:
        self._totals = totals
        self._column_sets: dict[tuple[str, ...], str] = {}
        self.uses: Counter[str] = Counter()
        self.equations: list[str] = []
        self.values: list[str] = []
        self.values_latex: list[str] = []

    def _fresh(self, plain: str, latex: str) -> tuple[str, str]:
        self.uses[plain] += 1
        if self._totals[plain] < 2 and plain != "k":
            return plain, "{" + latex + "}"
        number = str(self.uses[plain])
        return plain + number.translate(_SUBSCRIPTS), f"{latex}_{{{number}}}"

    def define_value(self, plain: str, latex: str, value: str, value_latex: str) -> str:
        plain, latex = self._fresh(plain, latex)
        self.values.append(f"{plain} = {value}")
        self.values_latex.append(f"{latex} = {value_latex}")
        return latex

    def symbol(self, kernel: Typeset, name: str) -> str:
        """Names a parameter. Ask once for each."""
        spec, value = kernel.parameters()[name], getattr(kernel, name)
        numbers = value if isinstance(value, tuple) else (value,)
        plain = ", ".join(f"{number:.4g}" for number in numbers)
        latex = ", ".join(map(number_latex, numbers))
        if isinstance(value, tuple):
            plain, latex = f"({plain})", f"({latex})"
        return self.define_value(spec.symbol, spec.latex, plain, latex)

    def _column_set(self, on: tuple[str, ...]) -> str:
        if on not in self._column_sets:
            latex = rf"\{{{', '.join(map(text_latex, on))}\}}"
            self._column_sets[on] = self.define_value("S", "S", f"{{{', '.join(on)}}}", latex)
        return self._column_sets[on]

    def inputs(self, on: tuple[str, ...] | None) -> tuple[str, str]:
        """x and z, as far as a block on these columns sees them."""
        if on is None:
            return "x", "z"
        columns = self._column_set(on)
        return f"x_{{{columns}}}", f"z_{{{columns}}}"

    def index(self, on: tuple[str, ...] | None) -> tuple[str, str]:
        """An index over a block's columns, and its range for under a sum sign."""
        return "j", "j" if on is None else rf"j\in {self._column_set(on)}"

    def define_quantity(self, symbol: str, latex: str) -> str:
        name = self._fresh(symbol, symbol)[1]
        self.equations.append(f"{name}={latex}")
        return name

    def define_map(self, latex: str, plain: str = "φ", symbol: str = r"\varphi") -> str:
        name = self._fresh(plain, symbol)[1]
        self.equations.append(f"{name}(x)={latex}")
        return name

    def define_kernel(self, kernel: Typeset) -> str:
        name, place = self._fresh("k", "k")[1], len(self.equations)
        self.equations.insert(place, f"{name}(x,z)={kernel.latex(self)}")
        return name

    def unbroken(self, kernel: Typeset) -> str:
        return kernel.latex(self).replace(_BREAK, " ")

    def factor(self, kernel: Typeset) -> str:
        latex = kernel.latex(self)
        if kernel.binding > Binding.SUM and not latex.startswith("-"):
            return latex
        return rf"\left[{latex.replace(_BREAK, ' ')}\right]"

    def add(self, terms: list[str]) -> str:
        signed = [term if term.startswith("-") else f"+{term}" for term in terms[1:]]
        return _BREAK.join([terms[0], *signed])

    def multiply(self, factors: list[str]) -> str:
        return (_BREAK + r"\cdot ").join(factors)
