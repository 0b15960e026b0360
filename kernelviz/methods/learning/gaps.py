"""Finds the numeric columns in which a missing cell itself says something of the target."""

import numpy as np

from kernelviz.data.preparation import Dataset
from kernelviz.data.transform import numbers_of
from kernelviz.methods.models.coding import Coding

_LEAST_GAPS, _LEAST_COMPARED, _STANDARD_ERRORS = 5, 30, 4.0


def informative_gaps(data: Dataset) -> tuple[str, ...]:
    """Where rows with a gap differ from those at the median, among which filling would put them."""
    y, found = Coding(data.required_target()).columns, []
    for name in data.axes.keys() & data.transform.fills.keys():
        column = data.table.column(name).take(data.rows)
        gaps, others = y[column.missing], y[~column.missing]
        if min(len(gaps), len(others)) < _LEAST_GAPS:
            continue
        values = numbers_of(column)[~column.missing]
        away = np.abs(values - np.median(values))
        near = others[away <= np.sort(away)[: max(len(gaps), _LEAST_COMPARED)][-1]]
        errors = np.vstack([gaps, near]).std(axis=0) * (1 / len(gaps) + 1 / len(near)) ** 0.5
        if (np.abs(gaps.mean(axis=0) - near.mean(axis=0)) > _STANDARD_ERRORS * errors).any():
            found.append(name)
    return tuple(sorted(found))
