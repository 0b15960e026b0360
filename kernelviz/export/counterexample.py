"""A counterexample as a table, as LaTeX, and as a script that checks it."""

from pathlib import Path

import numpy as np

from kernelviz.atomic import replacing
from kernelviz.data.table import Column
from kernelviz.engine.evaluator import Evaluator
from kernelviz.engine.plan import Plan
from kernelviz.engine.reports.disproof import disproof
from kernelviz.errors import KernelvizError
from kernelviz.export.cells import write_columns
from kernelviz.export.script import latex_of
from kernelviz.kernels.code import source_of
from kernelviz.kernels.expression_latex import number_latex
from kernelviz.methods.theory.counterexample import Counterexample

_MOST_INLINE = 30
_SCRIPT = '''"""Checks a counterexample: it finds cᵀKc < 0, so the kernel is not valid.

It needs numpy and scipy. Each line of TABLE is a point, and then its coefficient.
"""

import numpy as np
from scipy.spatial.distance import cdist

TABLE = """
{table}
"""


{kernel}


table = np.loadtxt(TABLE.splitlines(), ndmin=2)
X, c = table[:, :-1], table[:, -1]
K = kernel(X, X)
value = c @ K @ c
rounding = len(c) * np.finfo(float).eps * (np.abs(c) @ np.abs(K) @ np.abs(c))
print(f"{{len(c)}} points give c'Kc = {{value:.6g}}; rounding could explain {{rounding:.1g}}.")
if not value < -rounding:
    raise SystemExit("That is no counterexample.")
print("The kernel is not positive semidefinite.")
'''


def _found(plan: Plan, evaluator: Evaluator) -> Counterexample:
    if plan.document.kernel.valid_by_construction:
        raise KernelvizError("This kernel is valid by construction, so it has no counterexample.")
    if (found := evaluator.get(disproof(plan))) is None:
        raise KernelvizError("No counterexample was found. That is no proof of validity.")
    return found.example


def _notes(found: Counterexample) -> list[str]:
    is_rescaled = any(feature.is_rescaled for feature in found.origin.features)
    return ["The points are in standardised units, as the kernel sees them."] * is_rescaled


def _rows(found: Counterexample) -> list[list[str]]:
    table = np.column_stack([found.points, found.coefficients]) + 0.0
    return [[np.format_float_positional(cell, trim="-") for cell in row] for row in table]


def write_table(plan: Plan, evaluator: Evaluator, path: Path) -> list[str]:
    found = _found(plan, evaluator)
    named = zip(found.origin.column_names, found.points.T, strict=True)
    columns = [Column(name, "number", values) for name, values in named]
    write_columns([*columns, Column("coefficient", "number", found.coefficients)], path)
    return _notes(found)


def write_script(plan: Plan, evaluator: Evaluator, path: Path) -> list[str]:
    found = _found(plan, evaluator)
    table = "\n".join(map(" ".join, _rows(found)))
    with replacing(path) as stream:
        source = source_of(found.kernel, found.origin)
        stream.write(_SCRIPT.format(table=table, kernel=source).encode(errors="replace"))
    return _notes(found)


def write_latex(plan: Plan, evaluator: Evaluator, path: Path) -> list[str]:
    found = _found(plan, evaluator)
    rows = [
        rf"${place}$ & $({', '.join(row[:-1])})$ & ${row[-1]}$ \\"
        for place, row in enumerate(_rows(found), 1)
    ]
    kind = "tabular" if len(rows) <= _MOST_INLINE else "longtable"
    lines = [
        f"% It needs amsmath{' and longtable' * (kind == 'longtable')}.",
        "The function",
        latex_of(plan.document),
        f"is not positive semidefinite: the ${len(rows)}$ points and coefficients below give",
        rf"\[ \sum_{{i,j}} c_i c_j\, k(x_i, x_j) \approx {number_latex(found.value)} < 0. \]",
        rf"\begin{{{kind}}}{{rlr}}",
        r"$i$ & $x_i$ & $c_i$ \\ \hline",
        *rows,
        rf"\end{{{kind}}}",
    ]
    with replacing(path) as stream:
        stream.write("\n".join([*lines, ""]).encode(errors="replace"))
    return _notes(found)
