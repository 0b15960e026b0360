"""Requests for the groups among the rows."""

import numpy as np

from kernelviz.data import roles
from kernelviz.data.preparation import Dataset
from kernelviz.data.table import Column, Table
from kernelviz.document.document import Option
from kernelviz.document.questions import group_names, holds_groups
from kernelviz.engine.answers.effort import method_of, rows_for
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import Request
from kernelviz.kernels.base import Kernel
from kernelviz.methods.comparing.clusters import (
    CLUSTERED_ROWS,
    MOST_SUGGESTED,
    Clusters,
    Partitions,
    partitions_of,
)
from kernelviz.methods.comparing.traits import Trait, traits_of
from kernelviz.methods.pictures.colouring import Colouring
from kernelviz.methods.solvers.choosing import Method

COUNT = Option("groups.count", None, range(2, MOST_SUGGESTED + 1))


def clusters(plan: Plan) -> Request[Clusters]:
    found = Request(_partitions, plan.document.kernel, plan.data, method_of(plan))
    return Request(Partitions.clusters, found, plan.document.option(COUNT))


def _partitions(kernel: Kernel, data: Dataset, method: Method) -> Partitions:
    return partitions_of(kernel, data.points, None, rows_for(CLUSTERED_ROWS, method, data))


def describing_columns(table: Table) -> list[Column]:
    """Those that say something of a row, and do not just name it or its group."""
    plain = (each for each in roles.apart_from_entries(table) if each.kind != "text")
    return [c for c in plain if not (c.item_kind or roles.is_identifier(c) or holds_groups(c))]


def descriptions(plan: Plan) -> Request[list[list[Trait]]]:
    """For each group, against all the others."""
    return Request(_descriptions, plan.data, clusters(plan))


def _descriptions(data: Dataset, found: Clusters) -> list[list[Trait]]:
    columns, is_in = describing_columns(data.table), found.labels == np.arange(found.count)[:, None]
    return [traits_of(columns, data.rows[each], data.rows[~each]) for each in is_in]


def colouring(plan: Plan, shown: Request[Dataset]) -> Request[Colouring]:
    return Request(_colouring, plan.data, clusters(plan), shown)


def _colouring(data: Dataset, found: Clusters, shown: Dataset) -> Colouring:
    labels = found.labels if shown is data else found.assign(shown.points)
    return Colouring("", labels.astype(np.uint8), tuple(enumerate(group_names(found.count))))


def order(plan: Plan, within: Request[np.ndarray]) -> Request[np.ndarray]:
    return Request(_order, clusters(plan), within)


def _order(found: Clusters, within: np.ndarray) -> np.ndarray:
    return within[np.argsort(found.labels[within], kind="stable")]


def labels(plan: Plan) -> Request[np.ndarray]:
    """For every row of the table, held-out ones too; −1 for a row that is not in use."""
    return Request(_labels, plan.all_data, plan.data, clusters(plan))


def _labels(all_data: Dataset, data: Dataset, found: Clusters) -> np.ndarray:
    labels = np.full(len(data.table), -1)
    for others in filter(
        None, [all_data if len(data) < len(all_data) else None, all_data.held_out]
    ):
        labels[others.rows] = found.assign(others.points)
    labels[data.rows] = found.labels
    return labels
