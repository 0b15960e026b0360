"""Selects rows by their numbers, such as “3, 10-20”, or by a condition, such as “age = 28”."""

import ast
import operator
import re
from functools import reduce

import numpy as np

from kernelviz.data.computed import values_of
from kernelviz.data.rows import Rows
from kernelviz.data.table import Column, Table
from kernelviz.errors import KernelvizError, suggestion
from kernelviz.kernels.expression import ParsedText, TextError
from kernelviz.kernels.labels import respellings

_ROW_RANGE = re.compile(r"([1-9][0-9]{0,7})(?: ?[-–] ?([1-9][0-9]{0,7}))?")
_LOOSE = re.compile(r"""("[^"]*"|'[^']*')|(?<![<>=!])=(?!=)|\b(AND|OR|NOT)\b""")
_COMPARISONS = {
    **{ast.Eq: operator.eq, ast.NotEq: operator.ne, ast.Lt: operator.lt},
    **{ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge},
}
_MIRRORED: dict[type, type] = {ast.Lt: ast.Gt, ast.Gt: ast.Lt, ast.LtE: ast.GtE, ast.GtE: ast.LtE}
_LONGEST = 500


def numbered_rows(text: str) -> Rows:
    """Counted from 1."""
    rows = Rows()
    for part in filter(None, map(str.strip, text.split(","))):
        found = _ROW_RANGE.fullmatch(part)
        if not found or int(found[1]) > int(found[2] or found[1]):
            raise KernelvizError(f"“{part[:30]}” is not a row or a range of rows, such as 10-20.")
        rows |= Rows(np.arange(int(found[1]) - 1, int(found[2] or found[1])))
    return rows


def rows_where(text: str, table: Table) -> Rows:
    if len(text) > _LONGEST:
        raise KernelvizError(f"A condition may have {_LONGEST} characters.")
    if re.fullmatch(r"[0-9,–\s-]+", text):
        if (rows := numbered_rows(text)) != rows.below(len(table)):
            raise KernelvizError(f"There are only {len(table):,} rows.")
        return rows
    try:
        tree = ParsedText(
            _LOOSE.sub(lambda found: found[1] or (found[2] or "==").lower(), text)
        ).tree
    except TextError as error:
        hint = (
            'Put a date or a label with spaces in "quotes", and write such a column as col("a b").'
        )
        raise KernelvizError(f"{error.problem} {hint}") from None
    if not len(rows := Rows(np.flatnonzero(_holds(tree, table)))):
        raise KernelvizError(f"No row has {text.strip()}.")
    return rows


def _holds(node: ast.expr, table: Table) -> np.ndarray:
    match node:
        case ast.BoolOp(how, parts):
            join = np.logical_and if isinstance(how, ast.And) else np.logical_or
            return reduce(join, (_holds(part, table) for part in parts))
        case ast.UnaryOp(ast.Not(), part):
            return ~_holds(part, table)
        case ast.Compare(first, hows, others) if all(type(how) in _COMPARISONS for how in hows):
            steps = zip([first, *others], hows, others, strict=False)
            return reduce(np.logical_and, (_compared(*step, table) for step in steps))
    raise KernelvizError("Write rows, such as 3, 10-20, or a condition, such as age = 28.")


def _compared(left: ast.expr, how: ast.cmpop, right: ast.expr, table: Table) -> np.ndarray:
    """A missing cell meets no comparison."""
    compare = _COMPARISONS[type(how)]
    if isinstance(left, ast.Constant) and not isinstance(right, ast.Constant):
        return _compared(right, _MIRRORED.get(type(how), type(how))(), left, table)
    match left:
        case ast.Name(name) | ast.Call(ast.Name("col"), [ast.Constant(str(name))], []):
            if name in table and (column := table.column(name)).kind != "number":
                if column.is_labels and not isinstance(how, ast.Eq | ast.NotEq):
                    raise KernelvizError(f"“{name}” holds labels, which have only = and !=.")
                return compare(column.values, _cell(column, right)) & ~column.missing
    a, b = (values_of(ast.unparse(side), table) for side in (left, right))
    return compare(a, b) & ~np.isnan(a) & ~np.isnan(b)


def _cell(column: Column, node: ast.expr) -> int | np.datetime64:
    text = str(node.value) if isinstance(node, ast.Constant) else ast.unparse(node)
    if column.is_labels:
        label = respellings([text], column.levels).get(text, text)
        if label not in column.levels:
            hint = suggestion(label, column.levels)
            raise KernelvizError(f"“{column.name}” has no label “{label}”. {hint}")
        return column.levels.index(label)
    try:
        return np.datetime64(text, "ms")
    except ValueError:
        raise KernelvizError('Write a date in quotes, year first, such as "2024-03-31".') from None
