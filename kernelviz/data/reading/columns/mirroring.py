"""Completes a symmetric matrix of which only one triangle is written."""

from dataclasses import replace

import numpy as np

from kernelviz.data.reading.context import Reading
from kernelviz.data.table import Column


def mirrored(columns: list[Column], reading: Reading) -> list[Column]:
    size, first = len(columns[0].values), columns[0]
    if reading.options.mirror is False or not 2 < size <= len(columns):
        return columns
    numeric = {each.name: each for each in columns if each.kind == "number" and each.role is None}
    names = [first.cell_text(row) for row in range(size)]
    names = names if set(names) <= numeric.keys() and len(set(names)) == size else list(numeric)
    if len(names) != size:
        return columns
    matrix = np.column_stack([numeric[name].values for name in names])
    lower = np.tri(size, k=-1, dtype=bool)
    for side, written in (("lower", lower), ("upper", lower.T)):
        entries, rest = matrix[written], matrix.T[written]
        is_blank = np.isnan(rest).all() or (size > 3 and not rest.any() and entries.all())
        if is_blank and np.isfinite(entries).all():
            matrix.T[written] = entries
            text = f"Only the {side} triangle of the matrix is written, so it was mirrored."
            if np.isnan(matrix.diagonal()).all():
                are_correlations = -1 <= entries.min() < 0 and entries.max() <= 1
                np.fill_diagonal(matrix, are_correlations)
                text += f" Its diagonal was taken to be {are_correlations:d}."
            reading.note(text, "Read it as it is", mirror=False)
            whole = dict(zip(names, matrix.T.copy(), strict=True))
            return [replace(c, values=whole[c.name]) if c.name in whole else c for c in columns]
    return columns
