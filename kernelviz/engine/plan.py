"""The requests that a document gives rise to. The window and the command line both use these."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property, partial
from operator import getitem

import numpy as np

from kernelviz.data.holdout import Holdout
from kernelviz.data.items import has_items
from kernelviz.data.preparation import Dataset, prepare
from kernelviz.data.target import Target
from kernelviz.document.document import (
    COLOUR_EIGENVECTOR,
    COMPONENT_COUNT,
    PC_ACROSS,
    PC_UP,
    Document,
)
from kernelviz.engine.evaluator import fetch
from kernelviz.engine.requests import Request
from kernelviz.errors import KernelvizError
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.evaluation import EvaluationError, gram
from kernelviz.kernels.groups import Group
from kernelviz.kernels.pairs import Lookup
from kernelviz.kernels.tree import kernel_notes, walk
from kernelviz.memory import NotEnoughMemory
from kernelviz.methods.models.basis import EXACT_ROWS
from kernelviz.methods.models.fit import Fit
from kernelviz.methods.models.recipe import Recipe
from kernelviz.methods.models.ridge import best_lambda
from kernelviz.methods.pictures.colouring import Colouring, column_colouring, eigenvector_colouring
from kernelviz.methods.solvers.choosing import (
    DENSE_ROWS,
    ITERATIVE_ROWS,
    QUICK,
    Method,
    factor_for,
    solver_for,
)
from kernelviz.methods.solvers.factor import Factor
from kernelviz.methods.solvers.local import LocalSolver
from kernelviz.methods.solvers.solver import Solver
from kernelviz.methods.solvers.soundness import can_approximate
from kernelviz.methods.spectral.kpca import KernelPCAFit, kpca_of
from kernelviz.methods.spectral.spectrum import Eigenvector, Spectrum, eigenvector_of, spectrum_of

PREVIEW_METHOD = Method("approximate", 64)
PREVIEW_ROWS = 600
DENSE_PREVIEW_ROWS = 300
"""For a kernel with no guarantee, which has no sound approximation."""
_KEPT_BLOCK_BYTES = 300 * 2**20


class UnsuitedMethod(KernelvizError):
    """The method that the user chose was refused, where the automatic one would not be."""


class Quality(Enum):
    FINAL = auto()
    DRAFT = auto()
    """The final numbers, drawn with fewer pixels."""
    PREVIEW = auto()
    """Rough numbers too."""


@dataclass(frozen=True)
class Plan:
    document: Document
    quality: Quality = Quality.FINAL

    @cached_property
    def all_data(self) -> Request[Dataset]:
        return Request(prepare, self.document.table, self.document.preparation)

    @cached_property
    def has_items(self) -> bool:
        """Whether a feature holds strings, sets, graphs or a matrix: no input plane exists."""
        return has_items(self.document.table, self.document.preparation.features)

    @cached_property
    def data(self) -> Request[Dataset]:
        """The rows that the views use."""
        is_valid = self.document.kernel.valid_by_construction
        if self.quality is Quality.PREVIEW:
            limit = PREVIEW_ROWS if is_valid else DENSE_PREVIEW_ROWS
            return Request(Dataset.sample, self.all_data, limit)
        method = self.document.method.quickened
        if self.has_items and not is_valid and len(self.document.table) > DENSE_ROWS:
            is_sound = Request(can_approximate, self.document.kernel, self.all_data.part("points"))
            return Request(_in_use, self.all_data, method, is_sound)
        return Request(_in_use, self.all_data, method, is_valid)

    @cached_property
    def factor(self) -> Request[Factor]:
        return self.factor_of(self.document.kernel)

    def factor_of(self, kernel: Kernel) -> Request[Factor]:
        if self.quality is Quality.PREVIEW:
            method = PREVIEW_METHOD if self.document.kernel.valid_by_construction else QUICK
            return Request(factor_for, kernel, self.data.part("points"), method)
        method = self.document.method.quickened
        return Request(factorise, self.data, Quoted(self.data), kernel, method)

    @property
    def spectrum(self) -> Request[Spectrum]:
        return Request(spectrum_of, self.factor)

    @property
    def target(self) -> Request[Target]:
        return Request(Dataset.required_target, self.data)

    @cached_property
    def fit(self) -> Request[Fit]:
        document = self.document
        recipe: Recipe | Request[Recipe] = document.recipe
        if self.quality is Quality.PREVIEW:
            recipe = Request(for_sample, recipe, self.data, Plan(document).data)
        factor = self.factor if document.model.uses_solver(document.preparation.task) else None
        method = self.method_beyond(DENSE_ROWS if factor else EXACT_ROWS)
        # The target comes first, so that a missing one is reported without factorising.
        return Request(_fit, self.target, self.data, factor, recipe, method)

    def method_beyond(self, rows: int) -> Method:
        """For work in which Automatic and Quick differ only past so many rows.

        A request that has the automatic method among its arguments is a slow one.
        """
        is_slow = self.quality is Quality.FINAL and len(self.document.table) > rows
        return self.document.method if is_slow else self.document.method.quickened

    @cached_property
    def quickened(self) -> Plan:
        return Plan(replace(self.document, method=self.document.method.quickened), self.quality)

    @cached_property
    def final(self) -> Plan:
        """For new rows, forecasts and exports, whose fit takes in the held-out rows too."""
        if not self.document.has_final_fit:
            return self
        preparation = replace(self.document.preparation, holdout=Holdout())
        return Plan(replace(self.document, preparation=preparation), self.quality)

    @property
    def fit_scores(self) -> Request[dict[str, float]]:
        return self.fit.part("scores")

    @property
    def free_lambda(self) -> Request[None]:
        return Request(_free_lambda, self.target, self.factor)

    @property
    def best_lambda(self) -> Request[float]:
        document = self.document
        return Request(best_lambda, *self.for_choosing_lambda, document.intercept, document.lam)

    @property
    def for_choosing_lambda(self) -> tuple[Request[Solver], Request[Target]]:
        found = Request(_for_choosing_lambda, self.target, self.factor, self.document.method.kind)
        return Request(getitem, found, 0), Request(getitem, found, 1)

    def kpca(self, components: int = 2, kernel: Kernel | None = None) -> Request[KernelPCAFit]:
        return Request(kpca_of, self.factor_of(kernel) if kernel else self.factor, components)

    @property
    def component_count(self) -> int:
        """Enough for the two that the projection shows."""
        return max(self.document.option(PC_ACROSS), self.document.option(PC_UP), 1) + 1

    @property
    def shown_kpca(self) -> Request[KernelPCAFit]:
        return self.kpca(self.document.option(COMPONENT_COUNT) or self.component_count)

    @property
    def eigenvector(self) -> Request[Eigenvector] | None:
        """The one that the user clicked, if any."""
        place = self.document.option(COLOUR_EIGENVECTOR)
        return None if place is None else Request(eigenvector_of, self.factor, place)

    def column_colouring(self, column: str | None = None) -> Request[Colouring]:
        return Request(column_colouring, self.data, column)

    def colouring(self, column: str | None = None) -> Request[Colouring]:
        """By the clicked eigenvector, or else by the column or the target."""
        if vector := self.eigenvector:
            return Request(eigenvector_colouring, vector)
        return self.column_colouring(column)

    @property
    def method(self) -> Request[str]:
        """How the numbers were computed, in a few words."""
        uses_solver = self.document.model.uses_solver(self.document.preparation.task)
        is_refitted = uses_solver and self.method_beyond(DENSE_ROWS).kind == "auto"
        return Request(_method, self.all_data, self.factor, is_refitted)

    @property
    def kernel_notes(self) -> Request[list[str]]:
        return Request(kernel_notes, self.document.kernel, self.data.part("points"))


@dataclass(frozen=True)
class Quoted:
    """Passes a request itself, and not its result."""

    request: Request


def _in_use(data: Dataset, method: Method, is_valid: bool) -> Dataset:
    return data.sample(method.row_limit(len(data), is_valid))


def for_sample(recipe: Recipe, some: Dataset, data: Dataset) -> Recipe:
    return recipe.for_fewer(len(some) / len(data))


def factorise(data: Dataset, source: Quoted, kernel: Kernel, method: Method) -> Factor:
    known = partial(_kept_blocks, len(data), source.request, kernel)
    try:
        return factor_for(kernel, data.points, method, data.target, known)
    except KernelvizError as error:
        is_too_large = method.kind == "exact" and isinstance(error, NotEnoughMemory)
        is_unsound = method.kind == "approximate" and not kernel.valid_by_construction
        if is_too_large or is_unsound:
            raise UnsuitedMethod(str(error)) from None
        raise


def _kept_blocks(rows: int, data: Request[Dataset], kernel: Kernel) -> Lookup | None:
    """The matrix of each leaf is cached by itself, so moving one recomputes no sibling."""
    if not any(isinstance(node, Group) for _, node in walk(kernel, muted=False)):
        return None
    leaves = list(dict.fromkeys(_leaves(kernel)))[: _KEPT_BLOCK_BYTES // (8 * rows**2)]
    try:
        return {leaf: fetch(Request(leaf_gram, data, leaf)) for leaf in leaves}.get
    except EvaluationError:
        return None  # The whole kernel fails too, and names the place in the whole tree.


def _leaves(kernel: Kernel) -> list[Kernel]:
    if not kernel.children or kernel.is_evaluated_whole:
        return [kernel]
    return [leaf for child in kernel.active_children for leaf in _leaves(child)]


def leaf_gram(data: Dataset, leaf: Kernel) -> np.ndarray:
    return gram(leaf, data.points)


def _fit(
    target: Target, data: Dataset, factor: Factor | None, recipe: Recipe, method: Method
) -> Fit:
    solver = None if factor is None else partial(solver_for, factor, method, target)
    return recipe.fit(data.points, target, solver, method=method)


def is_slow(request: Request) -> bool:
    return any(isinstance(each, Method) and each.kind == "auto" for each in request.arguments)


def _for_choosing_lambda(target: Target, factor: Factor, kind: str) -> tuple[Solver, Target]:
    """An approximation's best λ is not that of the exact fit."""
    if factor.is_exact or kind != "auto" or len(factor) > ITERATIVE_ROWS:
        return factor, target
    local = LocalSolver(factor.kernel, factor.points, target)
    return local, local.target


def _free_lambda(_: Target, factor: Factor) -> None:
    factor.prepare_every_lambda()


def _method(all_data: Dataset, factor: Factor, is_refitted: bool) -> str:
    rows, how = f"{len(factor):,} rows", "exact"
    if len(factor) < len(all_data):
        kind = "seeded" if all_data.target is None else "seeded, stratified"
        rows = f"a {kind} sample of {len(factor):,} of the {len(all_data):,} rows"
    if not factor.is_exact:
        lost = 100 * factor.remainder / (factor.trace or 1.0)
        share = "under 0.001" if lost < 0.001 else f"{lost:.2g}" if lost < 10 else f"{lost:.0f}"
        how = f"approximate at rank {factor.rank:,}, error {share}% of the trace"
        if is_refitted and all_data.target is not None and len(factor) <= ITERATIVE_ROWS:
            how = f"exact fit; spectrum and PCA {how}"
    elif factor.rank < len(factor):
        how = f"exact, rank ≤ {factor.rank:,}"
    return f"{rows}, {how}"
