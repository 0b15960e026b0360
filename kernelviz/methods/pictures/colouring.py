"""A colour step for each row, from a column or an eigenvector."""

from dataclasses import dataclass

import numpy as np

from kernelviz.data.preparation import Dataset
from kernelviz.data.target import Target
from kernelviz.data.transform import numbers_of
from kernelviz.methods.pictures.shading import BLANK, levels_of, shaded, shaded_about_zero
from kernelviz.methods.spectral.spectrum import Eigenvector


@dataclass(frozen=True, eq=False)
class Colouring:
    """Either `classes` names the steps in use, or `levels` gives the ends of a colour scale."""

    title: str
    steps: np.ndarray
    classes: tuple[tuple[int, str], ...] = ()
    levels: tuple[float, float] | None = None


def _by_class(title: str, codes: np.ndarray, names: list[str]) -> Colouring:
    steps = np.where(codes < 0, BLANK, codes % BLANK).astype(np.uint8)
    present = np.flatnonzero(np.bincount(codes[codes >= 0]))
    classes = [(int(code) % BLANK, names[code]) for code in present]
    if codes.min() < 0:
        classes.append((BLANK, "(missing)"))
    return Colouring(title, steps, tuple(classes))


def _by_value(title: str, values: np.ndarray) -> Colouring:
    if np.isnan(values).all():
        return _by_class(title, np.full(len(values), -1), [])
    shading = shaded(values, levels_of(values, signed=False))
    return Colouring(title, shading.steps, levels=shading.levels)


def _by_target(target: Target) -> Colouring:
    if target.classes is None:
        return _by_value(target.label, target.values)
    return _by_class(target.name, target.values, target.class_names)


def column_colouring(data: Dataset, name: str | None) -> Colouring:
    """By the named column; with None, by the target if there is one."""
    if data.target is not None and name in (None, data.target.name):
        return _by_target(data.target)
    if name is None or name not in data.table:
        return Colouring("", np.zeros(len(data), np.uint8))
    column = data.table.column(name)
    if column.is_labels:
        return _by_class(name, column.values[data.rows], list(column.levels))
    return _by_value(name, numbers_of(column)[data.rows])


def eigenvector_colouring(vector: Eigenvector) -> Colouring:
    shading = shaded_about_zero(vector.coefficients)
    title = "witness c" if vector.is_witness else f"eigenvector {vector.place + 1}"
    return Colouring(title, shading.steps, levels=shading.levels)
