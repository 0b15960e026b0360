"""Questions about rows as plain functions. None of them rescales X."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from kernelviz.api.table_fit import table_of
from kernelviz.blas import in_single_thread
from kernelviz.data.target import Task, target_from_values
from kernelviz.errors import KernelvizError
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.inputs import as_equals, as_points_like
from kernelviz.kernels.text import as_kernel

if TYPE_CHECKING:
    from kernelviz.methods.comparing.clusters import Clusters
    from kernelviz.methods.comparing.permutation import Dependence, Discrepancy
    from kernelviz.methods.comparing.traits import Trait
    from kernelviz.methods.spectral.supervised import Discriminant


@in_single_thread
def cluster(k: Kernel | str, X: Any, count: int | None = None) -> Clusters:
    """Groups of rows that the kernel finds alike. Without a count, it chooses one up to ten."""
    from kernelviz.methods.comparing.clusters import partitions_of

    k = as_kernel(k)
    return partitions_of(k, k.read(X), count).clusters(count)


@in_single_thread
def mmd(k: Kernel | str, X: Any, Z: Any, seed: int = 0) -> Discrepancy:
    """Whether X and Z come from one distribution. Tuning k on these rows voids the p-value."""
    from kernelviz.methods.comparing.permutation import mmd_of

    k = as_kernel(k)
    x = k.read(X)
    return mmd_of(k, *as_equals(x, as_points_like(Z, x, k.columns_used())), seed)


@in_single_thread
def hsic(k: Kernel | str, X: Any, l: Kernel | str, Y: Any, seed: int = 0) -> Dependence:  # noqa: E741
    """Whether the rows of X, under k, depend on those of Y, under l."""
    from kernelviz.methods.comparing.permutation import hsic_of

    first, second = as_kernel(k), as_kernel(l)
    return hsic_of(first, first.read(X), second, second.read(Y), seed)


def traits(X: Any, rows: Any) -> list[Trait]:
    """What sets some rows of a table apart from the rest. `rows` is a mask, or positions from 0."""
    from kernelviz.engine.answers.groups import describing_columns
    from kernelviz.methods.comparing.traits import traits_of

    table = table_of(X)
    is_chosen, given = np.zeros(len(table), bool), np.asarray(rows)
    if given.shape == is_chosen.shape and len(given) > 2 and np.isin(given, [0, 1]).all():
        given = given.astype(bool)
    try:
        is_chosen[given if given.size else []] = True
    except IndexError:
        raise KernelvizError(
            f"rows must be a mask of the {len(table):,} rows, or positions among them."
        ) from None
    return traits_of(
        describing_columns(table), np.flatnonzero(is_chosen), np.flatnonzero(~is_chosen)
    )


@in_single_thread
def fit_discriminant(k: Kernel | str, X: Any, y: Any, *, task: Task | None = None) -> Discriminant:
    """Two scores for each row that show y, each row's from a fit that has not seen it."""
    from kernelviz.methods.spectral.supervised import discriminant_of

    k = as_kernel(k)
    points = k.read(X)
    return discriminant_of(k, points, target_from_values(y, task, len(points)))
