"""Columns that a formula makes from the others."""

import re
from dataclasses import replace

import numpy as np

from kernelviz.data.table import Column, Table
from kernelviz.data.transform import numbers_of
from kernelviz.errors import KernelvizError
from kernelviz.kernels.expression import CONSTANTS, calculate, parse_formula, variables

_NAMED = re.compile(r"""\s*([^=<>!()"']+?)\s*=(?!=)(.*)""", re.DOTALL)
_LONGEST = 2000


def values_of(formula: str, table: Table) -> np.ndarray:
    """For every row; NaN where it has no value. A date counts in calendar years."""

    def value_of(name: str) -> np.ndarray | float:
        if name in CONSTANTS and name not in table:
            return CONSTANTS[name]
        if (column := table.column(name)).is_labels:
            raise KernelvizError(f"“{name}” holds labels, and a formula needs numbers.")
        return numbers_of(column)

    term = parse_formula(formula)
    with np.errstate(all="ignore"):
        values = np.broadcast_to(calculate(term, value_of), len(table))
    has_value = np.isfinite(values)
    for name in filter(table.__contains__, variables(term)):  # A comparison would hide a gap.
        has_value &= ~table.column(name).missing
    return np.where(has_value, values, np.nan)


def computed_column(text: str, table: Table) -> Column:
    """From “water / cement”, which is then its name too, or from “ratio = water / cement”."""
    if len(text) > _LONGEST:
        raise KernelvizError(f"A formula may have {_LONGEST:,} characters.")
    named = _NAMED.fullmatch(text)
    name, formula = (each.strip() for each in (named.groups() if named else (text, text)))
    column = Column(name, "number", values_of(formula, table), formula=formula)
    if name in table:
        raise KernelvizError(f"There is a column “{name}” already. Write “new name = formula”.")
    if not inputs_of(column, table):
        raise KernelvizError("The formula uses no column, so every row would get the same value.")
    if not column.count:
        raise KernelvizError(f"“{formula}” has no value in any row.")
    return column


def inputs_of(column: Column, table: Table) -> tuple[str, ...]:
    used = variables(parse_formula(column.formula)) if column.formula else ()
    return tuple(name for name in table.columns if name in used and name != column.name)


def sources_of(name: str, table: Table) -> set[str]:
    """The columns that it is computed from, directly or not."""
    found = {name}
    for column in table.fields[::-1]:  # A formula uses only the columns before it.
        found |= set(inputs_of(column, table)) if column.name in found else set()
    return found - {name}


def recomputed(table: Table) -> Table:
    """After other cells have changed."""
    for at, column in enumerate(table.fields):
        if column.formula:
            fresh = replace(column, values=values_of(column.formula, table))
            table = table.with_fields([*table.fields[:at], fresh, *table.fields[at + 1 :]])
    return table
