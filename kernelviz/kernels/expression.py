"""Arithmetic formulas typed by the user. They are parsed from a whitelist and never executed."""

from __future__ import annotations

import ast
import keyword
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from kernelviz.errors import KernelvizError, suggestion

MAX_TEXT = 200_000
_MAX_FORMULA_DEPTH = 100
_PIECE = re.compile(r""""(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])*'?|#[^\n\r]*|[^"'#]+""")
_PASTED_SIGNS = str.maketrans("−×\xa0", "-* ")

FUNCTIONS: dict[str, np.ufunc] = {
    **{name: getattr(np, name) for name in ("exp", "log", "log1p", "sqrt", "abs", "sign", "floor")},
    **{name: getattr(np, name) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{name: getattr(np, name) for name in ("arcsin", "arccos", "arctan", "arctan2")},
    "min": np.minimum,
    "max": np.maximum,
}
CONSTANTS = {"pi": np.pi, "e": np.e}
OPERATORS: dict[type, np.ufunc] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.Mod: np.mod,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
    ast.Eq: np.equal,
}


class TextError(KernelvizError):
    """A mistake in typed text, between the characters `start` and `end`."""

    def __init__(self, problem: str, start: int = 0, end: int = 0) -> None:
        super().__init__(problem, start, end)
        self.problem, self.start, self.end = problem, start, max(end, start + 1)

    def __str__(self) -> str:
        return f"{self.problem} (at character {self.start + 1})"


class ParsedText:
    """Text with its syntax tree, able to point at the place of a node."""

    def __init__(self, text: str) -> None:
        if not isinstance(text, str):
            raise KernelvizError(f"Expected text, not {type(text).__name__}.")
        if len(text) > MAX_TEXT:
            raise TextError(f"The text is longer than {MAX_TEXT:,} characters.", MAX_TEXT)
        flat = _PIECE.sub(_tidied, text).translate({10: " ", 13: " "})
        self._text = flat.lstrip()
        if not self._text:
            raise TextError("The text is empty.")
        self._indent = len(flat) - len(self._text)
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                self.tree = ast.parse(self._text, mode="eval").body
        except SyntaxError as error:
            start = min((error.offset or len(self._text)) - 1, len(self._text) - 1) + self._indent
            raise TextError(_plain_syntax_problem(error.msg), start) from None
        except (RecursionError, MemoryError):
            raise TextError("The text is nested too deeply.") from None
        except ValueError:
            raise TextError("The text holds a character that cannot be read.") from None

    def error(self, node: ast.expr | ast.keyword, problem: str) -> TextError:
        encoded = self._text.encode()  # The tree counts bytes.
        start, end = (len(encoded[:at].decode()) for at in (node.col_offset, node.end_col_offset))
        return TextError(problem, start + self._indent, end + self._indent)

    def refusal(self, node: ast.expr) -> TextError:
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitXor):
            return self.error(node, "Write a power with **, not ^.")
        return self.error(node, "This is not allowed here; the text is never run as code.")

    def number(self, node: ast.Constant) -> float:
        if type(node.value) not in (int, float):
            raise self.error(node, "Expected a number.")
        if not abs(node.value) < 1e308:  # type: ignore[arg-type]
            raise self.error(node, "This number is too large.")
        return float(node.value)  # type: ignore[arg-type]


def _tidied(match: re.Match[str]) -> str:
    """Keeps the length, so that errors keep their place. Quoted names stay as they are."""
    piece = match[0]
    if piece[0] == "#":
        return " " * len(piece)
    return piece if piece[0] in "\"'" else piece.translate(_PASTED_SIGNS)


def _plain_syntax_problem(message: str) -> str:
    if "never closed" in message:
        return "This bracket is never closed."
    if "unmatched" in message or "does not match" in message:
        return "This bracket closes nothing."
    if "unterminated" in message:
        return "This quotation mark is never closed."
    if "nested" in message:
        return "The text is nested too deeply."
    if "positional argument follows" in message:
        return "Give this value a name, as the one before it has."
    return "Something is missing or out of place here."


@dataclass(frozen=True)
class Call:
    operation: np.ufunc
    arguments: tuple[Term, ...]


Term = float | str | Call
"""A number, the name of a variable, or an operation on terms."""


@lru_cache(maxsize=512)
def parse_formula(text: str) -> Term:
    try:
        source = ParsedText(text)
        return _term(source, source.tree, 0)
    except TextError as error:
        raise KernelvizError(f"In the formula “{text[:60]}”: {error}") from None


def _term(source: ParsedText, node: ast.expr, depth: int) -> Term:
    def call(operation: np.ufunc, *operands: ast.expr) -> Call:
        return Call(operation, tuple(_term(source, item, depth + 1) for item in operands))

    if depth > _MAX_FORMULA_DEPTH:
        raise source.error(node, "The formula is nested too deeply.")
    match node:
        case ast.Constant():
            return source.number(node)
        case ast.Name(name) | ast.Call(ast.Name("col"), [ast.Constant(str(name))], []):
            return name
        case ast.UnaryOp(operator, operand) if type(operator) in OPERATORS:
            return call(OPERATORS[type(operator)], operand)
        case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]) if type(op) in OPERATORS:
            return call(OPERATORS[type(op)], left, right)
        case ast.Call(ast.Name(name), arguments, []):
            if name not in FUNCTIONS:
                hint = suggestion(name, FUNCTIONS, most=30)
                raise source.error(node.func, f"There is no function “{name}”. {hint}")
            if len(arguments) != FUNCTIONS[name].nin:
                raise source.error(node, f"{name} takes {FUNCTIONS[name].nin} value(s).")
            return call(FUNCTIONS[name], *arguments)
    raise source.refusal(node)


def variables(term: Term) -> set[str]:
    if isinstance(term, Call):
        return set().union(*map(variables, term.arguments))
    return {term} if isinstance(term, str) else set()


def calculate(term: Term, value_of: Callable[[str], Any]) -> Any:
    if isinstance(term, Call):
        result = term.operation(*(calculate(item, value_of) for item in term.arguments))
        return result.astype(float, copy=False)
    return value_of(term) if isinstance(term, str) else term


def with_variables(text: str, names: Mapping[str, str]) -> str:
    """The formula with some of its variables renamed."""

    class Renamer(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.expr:
            return ast.Name(names.get(node.id, node.id))

        def visit_Call(self, node: ast.Call) -> ast.expr:
            match node.args:
                case [ast.Constant(str(name))] if name in names:
                    return ast.Name(names[name])
            return ast.Call(node.func, [self.visit(item) for item in node.args], [])

    return ast.unparse(Renamer().visit(ParsedText(text).tree))


def variable_text(name: str) -> str:
    """How a formula refers to the column of this name."""
    is_plain = name.isascii() and name.isidentifier() and not keyword.iskeyword(name)
    return name if is_plain else f"col({name!r})"


def signed_sum(terms: Sequence[str]) -> str:
    """With "a - b" for "a + -b". Quoted text inside a term stays as it is."""
    signed = (f"- {term[1:]}" if term.startswith("-") else f"+ {term}" for term in terms[1:])
    return " ".join([terms[0], *signed])
