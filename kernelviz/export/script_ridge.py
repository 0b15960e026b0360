"""The part of an exported script that gives ridge its large fits, probabilities and intervals."""

from contextlib import suppress

import numpy as np

from kernelviz.data.table import Column
from kernelviz.errors import KernelvizError
from kernelviz.export.script_data import unused_among
from kernelviz.methods.models.code import Script
from kernelviz.methods.models.ridge import RidgeFit
from kernelviz.methods.scoring.calibration import KNOTS
from kernelviz.methods.scoring.intervals import FLOOR_SHARE, LEVEL, NEIGHBOURS
from kernelviz.methods.solvers.solver import Solver

_STORED = """
# That fit is an approximation. The coefficients of kernelviz's own are in the data file.
alpha, intercept = data[{weights!r}].to_numpy(), np.array({bias})
centres = alpha.any(axis=1)
loo_predictions = decoded(data[{left_out!r}].to_numpy())


def outputs(rows):
    parts = np.array_split(prepare(rows), 1 + len(rows) // 500)
    return np.vstack([kernel(Z, X[centres]) @ alpha[centres] for Z in parts]) + intercept
"""

_PROBABILITIES = """
def probabilities(rows):
    \"\"\"For each of `classes`, by a link that kernelviz calibrated on out-of-sample outputs.\"\"\"
    knots = np.array([-np.inf, {knots}, np.inf])
    slopes = np.array({slopes})
    ends = knots[:-1], knots[1:]
    logits = (np.clip(outputs(rows)[..., None], *ends) - np.clip(0, *ends)) @ slopes
    if len(classes) == 2:
        logits[:, classes != {second!r}] = 0
    shares = np.exp(logits - logits.max(axis=1, keepdims=True))
    return shares / shares.sum(axis=1, keepdims=True)
"""

_INTERVAL = """
def interval(rows):
    \"\"\"A {level:.0%} conformal interval, from the out-of-sample errors of the nearest rows.\"\"\"
    known = data[{errors!r}].notna().to_numpy()
    errors, reference = data[{errors!r}].to_numpy()[known], X[known]
    distances = np.diag(kernel(reference, reference)) - 2 * kernel(prepare(rows), reference)
    local = errors[np.argsort(distances)[:, :{count}]].mean(axis=1)
    middle, reach = outputs(rows)[:, 0], {factor!r} * (local + {floor} * errors.mean())
    return {lower}, {upper}
"""


def ridge_sections(
    script: Script, fit: RidgeFit, shown: Solver, columns: list[Column]
) -> list[str]:
    """`shown` is the factor that the script has rebuilt. What else it needs joins `columns`."""
    table_rows, sections = np.asarray(fit.points.source_rows), []
    in_file = columns[0].values - 1

    def stored(name: str, rows: np.ndarray | None, values: np.ndarray, other: float) -> str:
        cells = np.full(len(in_file), other)
        cells[np.searchsorted(in_file, np.asarray(rows))] = values
        columns.append(Column(unused_among(name, columns), "number", cells))
        return columns[-1].name

    def in_order(outputs: np.ndarray) -> np.ndarray:
        """The script has a column for every class, in sorted order."""
        if fit.target.classes is None:
            return outputs
        return fit.coding.scores(outputs)[..., np.argsort(fit.classes)]

    if fit.factor is not shown and not shown.is_exact:
        function, left_out = fit.function, fit.outputs_at(np.arange(len(table_rows)))[1]
        centres = function.centres.source_rows
        weights = [stored("alpha", centres, each, 0.0) for each in in_order(function.weights).T]
        others = [stored("left_out", table_rows, each, 0.0) for each in in_order(left_out).T]
        bias = in_order(function.bias).tolist()
        sections.append(_STORED.format(weights=weights, left_out=others, bias=bias))
    with suppress(KernelvizError):  # Leave-one-out may fail where the fit itself does not.
        if fit.target.classes is not None:
            knots, slopes = ", ".join(map(str, KNOTS[1:-1])), fit.calibration.slopes.tolist()
            second = fit.classes.tolist()[1]
            sections.append(_PROBABILITIES.format(knots=knots, slopes=slopes, second=second))
        elif (factor := fit.conformal.factor()) < np.inf:
            rows, errors = fit.conformal.reference.source_rows, fit.conformal.reference_errors
            text = _INTERVAL.format(
                level=LEVEL,
                errors=stored("error", rows, errors, np.nan),
                count=min(NEIGHBOURS, len(errors) - 1),
                factor=factor,
                floor=FLOOR_SHARE,
                lower=script.back("middle - reach"),
                upper=script.back("middle + reach"),
            )
            sections.append(text)
    return sections
