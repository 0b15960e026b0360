"""What a fit is made of: the parts of a sum, and the columns that matter."""

from dataclasses import dataclass, replace

import numpy as np

from kernelviz.data.sampling import sample_rows
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.groups import Sum
from kernelviz.kernels.learned_maps import NamedMap
from kernelviz.kernels.points import find_feature
from kernelviz.kernels.wrappers import Scale
from kernelviz.methods.models.fit import Fit
from kernelviz.methods.solvers.solver import Expansion
from kernelviz.progress import checkpoint

EXPLAINED_ROWS = 400
_SHUFFLING_WORK = 1.5e8
"""Values of the kernel, which is a few seconds' work."""


@dataclass(frozen=True, eq=False)
class Part:
    function: Expansion
    """The parts' functions and the fit's bias add up to the fit."""
    spread: float
    """The standard deviation of what it adds, over the rows."""


def terms_of(kernel: Kernel) -> list[Kernel]:
    if isinstance(kernel, Sum):
        return [term for part in kernel.active_children for term in terms_of(part)]
    if isinstance(kernel, Scale | NamedMap):
        return [kernel.with_children([term]) for term in terms_of(kernel.kernel)]
    return [kernel]


def parts_of(fit: Fit) -> list[Part]:
    some = fit.points.take(sample_rows(fit.points.values, EXPLAINED_ROWS))
    functions = (
        replace(fit.function, kernel=term, bias=np.zeros(1)) for term in terms_of(fit.kernel)
    )
    return [Part(each, float(each(some).var(axis=0).mean() ** 0.5)) for each in functions]


def shuffled_rows(fit: Fit, effort: float = 1.0) -> int:
    """How many rows the columns are shuffled among: all, where that is quick enough."""
    work_a_row = len(fit.function.centres) * (len(fit.points.features) + 1)
    return (
        EXPLAINED_ROWS
        if fit.points.has_items
        else max(EXPLAINED_ROWS, int(effort * _SHUFFLING_WORK / work_a_row))
    )


def importances(fit: Fit, effort: float = 1.0) -> dict[str, float]:
    """How far the fit's output moves when one column is shuffled, in its own standard deviations.

    A column that alone decides the fit gets 1.
    """
    some = fit.points.take(sample_rows(fit.points.values, shuffled_rows(fit, effort)))
    some = some.take(np.lexsort(some.values.T))
    outputs = fit.function(some)
    order = np.random.default_rng(0).permutation(len(some))
    variance, found = float(outputs.var(axis=0).mean()) or 1.0, {}
    named = fit.kernel.columns_used()
    used = {find_feature(name, some.names) for name in named} if named else None
    for place, name in enumerate(some.names):
        checkpoint("Shuffling columns", place / len(some.names))
        values, columns = some.values.copy(), some.columns_of(name)
        values[:, columns] = values[order][:, columns]
        changed, moved = (values != some.values).any(axis=1), np.zeros_like(outputs)
        if changed.any() and (used is None or place in used):
            moved[changed] = (
                fit.function(some.with_values(values[changed]), False) - outputs[changed]
            )
        found[name] = float((np.nan_to_num(moved) ** 2).mean() / (2 * variance)) ** 0.5
    return found
