"""The methods as plain functions. None of them rescales X."""

from __future__ import annotations

import os
import warnings
from concurrent.futures import Executor
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from kernelviz.api.table_fit import TableFit, cautions_of
from kernelviz.blas import single_threaded
from kernelviz.data.from_python import as_column, as_table
from kernelviz.data.origin import ReadOptions
from kernelviz.data.preparation import prepare
from kernelviz.data.steps import Scale
from kernelviz.data.table import Table
from kernelviz.data.target import Task, constant_target, target_from_values
from kernelviz.document.document import Document
from kernelviz.document.guessing import guess_notes, with_whole_table
from kernelviz.document.opening import Choices, open_path, open_sample, open_table, table_at
from kernelviz.document.workspace import is_workspace
from kernelviz.errors import KernelvizError
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.inputs import as_points
from kernelviz.kernels.parameters import Fixed
from kernelviz.kernels.text import as_kernel
from kernelviz.methods.models.fit import Fit, checked_lambda
from kernelviz.methods.models.gp import GaussianProcessFit, gp_of
from kernelviz.methods.models.logistic import LogisticFit, logistic_of
from kernelviz.methods.models.recipe import Recipe
from kernelviz.methods.models.registry import model_named
from kernelviz.methods.models.svm import SupportVectorFit, svm_of, unit_of_costs
from kernelviz.methods.scoring.cautions import TUNED, of_copies, of_leaks
from kernelviz.methods.solvers.choosing import EXACT, Method, factor_for, solver_of
from kernelviz.methods.spectral.kpca import KernelPCAFit, kpca_of
from kernelviz.methods.spectral.spectrum import Spectrum, spectrum_of
from kernelviz.methods.tuning.optimiser import Objective
from kernelviz.methods.tuning.starts import optimise_in_any_units, sized, with_weights
from kernelviz.quick_imports import importing_window

if TYPE_CHECKING:
    from kernelviz.api.explorer import Explorer
    from kernelviz.methods.tuning.search import Candidate

AnyFit = TypeVar("AnyFit", bound=Fit)


def read_table(path: str | os.PathLike[str], **options: Any) -> Table:
    """Read a file, or a workspace's data. Whatever had to be guessed is in the table's notes."""
    return table_at(path, ReadOptions.from_json(options))


def spectrum(k: Kernel | str, X: Any) -> Spectrum:
    """The eigenvalues of the Gram matrix of X, and whether it is positive semidefinite."""
    k = as_kernel(k)
    with single_threaded():
        found = spectrum_of(factor_for(k, k.read(X), EXACT))
    # Past the numerical rank they are zero, to rounding.
    padded = np.pad(found.eigenvalues, (0, found.rows - len(found.eigenvalues)))
    return replace(found, eigenvalues=np.sort(padded)[::-1])


def _method(rank: int | None) -> Method:
    return EXACT if rank is None else Method("approximate", rank)


def _cautioned(fit: AnyFit) -> AnyFit:
    """With a note on what would make its scores look better than they are."""
    if problem := constant_target(fit.target):
        warnings.warn(problem, stacklevel=3)
    found = of_copies(fit.points, fit.target), of_leaks(fit.points, fit.target)
    notes = problem, *(each.text for each in found if each)
    return replace(fit, notes=(*fit.notes, *filter(None, notes)))


def fit_ridge(
    k: Kernel | str,
    X: Any,
    y: Any,
    lam: float = 1.0,
    intercept: bool = True,
    rank: int | None = None,
    *,
    task: Task | None = None,
    balanced: bool = False,
) -> Fit:
    """Minimise Σ(yᵢ − f(xᵢ) − b)² + λ‖f‖². Numbers in y mean regression, and labels classes.

    The fit is exact unless `rank` asks for a Nyström approximation. `balanced` weighs all classes
    the same.
    """
    k = as_kernel(k)
    points, lam = k.read(X), checked_lambda(lam)
    target = target_from_values(y, task, len(points))
    recipe = Recipe(k, lam, bool(intercept), model_named(balanced=bool(balanced)))
    with single_threaded():
        fit = recipe.fit(points, target, lambda: solver_of(k, points, _method(rank), target))
    return _cautioned(fit)


def fit_gp(
    k: Kernel | str, X: Any, y: Any, noise: float | None = None, optimize: bool = False
) -> GaussianProcessFit:
    """Gaussian process regression. `noise` is a variance, and is estimated when None.

    `optimize` maximises the marginal likelihood over the unlocked parameters and the noise. Each
    term that has no weight gets one, as the target's units call for it.
    """
    k = as_kernel(k)
    points, tunes_noise = k.read(X), not isinstance(noise, Fixed)
    noise = None if noise is None else checked_lambda(noise, "noise")
    target = target_from_values(y, None, len(points))
    with single_threaded():
        fit = gp_of(factor_for(k, points, EXACT), target, noise)
        if not optimize:
            return _cautioned(fit)
        y = target.values[:, None]
        if (weighted := with_weights(k)) != k:
            k = sized(weighted, points, float(y.var()) or 1.0)
            fit = gp_of(factor_for(k, points, EXACT), target, noise)
        objective = Objective(k, points, y, fit.noise, tunes_noise=tunes_noise)
        tuned = optimise_in_any_units(objective)
        fit = gp_of(factor_for(tuned.kernel, points, EXACT), target, tuned.noise)
    return _cautioned(replace(fit, notes=(*fit.notes, *tuned.notes, TUNED)))


def fit_svm(
    k: Kernel | str,
    X: Any,
    y: Any,
    c: float | None = None,
    *,
    epsilon: float | None = None,
    balanced: bool = False,
    task: Task | None = None,
) -> SupportVectorFit:
    """A support vector machine, with scikit-learn's C and ε. Numbers in y mean regression.

    Left unset, they are 1 and 0.1; for regression, times the target's standard deviation.
    """
    k = as_kernel(k)
    points = k.read(X)
    target = target_from_values(y, task, len(points))
    c = unit_of_costs(target) if c is None else checked_lambda(c, "C")
    epsilon = 0.1 * unit_of_costs(target) if epsilon is None else checked_lambda(epsilon, "ε")
    return _cautioned(svm_of(k, points, target, c, epsilon, balanced))


def fit_logistic(
    k: Kernel | str,
    X: Any,
    y: Any,
    lam: float = 1.0,
    *,
    balanced: bool = False,
    task: Task = "classification",
) -> LogisticFit:
    """Minimise the summed log loss plus λ‖f‖². Whatever y holds, it is taken as classes."""
    k = as_kernel(k)
    points = k.read(X)
    with single_threaded():
        target = target_from_values(y, task, len(points))
        return _cautioned(logistic_of(k, points, target, checked_lambda(lam), balanced))


def fit_kpca(k: Kernel | str, X: Any, components: int = 2, rank: int | None = None) -> KernelPCAFit:
    """Kernel principal components of the rows of X; exact unless `rank` is given."""
    k = as_kernel(k)
    points = k.read(X)
    if not isinstance(components, Integral) or not 1 <= components <= max(len(points), 2):
        raise KernelvizError(f"components must be a whole number from 1 to {len(points):,}.")
    with single_threaded():
        return kpca_of(factor_for(k, points, _method(rank)), int(components))


def search(
    X: Any,
    y: Any,
    seconds: float = 30,
    executor: Executor | None = None,
    *,
    task: Task | None = None,
    most_candidates: int | None = None,
    logs: bool = False,
) -> list[Candidate]:
    """Kernels that suit the data, best first, each with its noise, score and description.

    A large table is searched on a sample, whose size is each candidate's `rows`. With `logs`, a
    positive y is also tried in logarithms, and a candidate that `is_log` is for ln y.
    """
    from kernelviz.methods.tuning.search import search as search_points

    points = as_points(X)
    target = target_from_values(y, task, len(points))
    return search_points(
        points, target, seconds, executor, most_candidates=most_candidates, logs=bool(logs)
    )


def explore(
    data: Any = None,
    target: Any = None,
    kernel: Kernel | str | None = None,
    scale: Scale | None = None,
    block: bool | None = None,
) -> Explorer:
    """Open the window on a path, table, data frame or array.

    `target` is a column's name or an array. By default the call blocks in a script, and not in
    IPython.
    """
    choices = Choices(
        kernel=None if kernel is None else as_kernel(kernel), scale=scale, whole_table=True
    )
    document = _document(data, target, choices)

    with importing_window():
        from kernelviz.api.explorer import Explorer
        from kernelviz.ui.running import show_window

    return Explorer(show_window(document, block, Path(data) if is_workspace(data) else None))


def fit_table(
    data: Any, target: Any = None, kernel: Kernel | str | None = None, scale: Scale | None = None
) -> TableFit:
    """A fit to the whole table, or the one that a workspace holds, to predict and to question."""
    choices = Choices(
        kernel=None if kernel is None else as_kernel(kernel), scale=scale, whole_table=True
    )
    document = _document(data, target, choices)
    if kernel is not None and not is_workspace(data):
        document = with_whole_table(document)
    notes = [*document.table.notes, *guess_notes(document)]
    notes += prepare(document.table, document.preparation).notes
    return TableFit(document, notes=[*notes, *(each.text for each in cautions_of(document))])


def _document(data: Any, target: Any, choices: Choices) -> Document:
    is_path = isinstance(data, str | os.PathLike)
    if isinstance(target, Integral):  # pandas may name its columns by numbers.
        target = str(target)
    if target is None or isinstance(target, str):
        choices = replace(choices, target=target)
        if data is None:
            return open_sample(choices=choices)
        if is_path:
            return open_path(data, choices)
        # A bare array is X alone; only named columns suggest a target.
        is_named = hasattr(data, "columns") or isinstance(data, dict)
        return open_table(as_table(data), replace(choices, guess_target=is_named))
    table = read_table(data) if is_path else as_table(data)
    name = table.unused_name("target")
    column = as_column(name, target)
    if len(column.values) != len(table):
        raise KernelvizError(
            f"The target has {len(column.values):,} values for {len(table):,} rows."
        )
    return open_table(table.with_fields([*table.fields, column]), replace(choices, target=name))
