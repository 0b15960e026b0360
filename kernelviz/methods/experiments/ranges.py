"""The values that each column may take in an experiment."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from kernelviz.data.preparation import Dataset
from kernelviz.data.table import Column
from kernelviz.data.typed import typed_cell
from kernelviz.errors import KernelvizError, suggestion

_SEPARATOR = re.compile(r"\s+to\s+|\.\.|:")
_DATE_SEPARATOR = re.compile(r"\s+to\s+|\.\.|:\s*(?=\d{4}-)|(?<=-\d\d):$|^:")
_DAY = 86_400_000


@dataclass(frozen=True, eq=False)
class ColumnRange:
    """It works on floats: numbers as they are, dates in milliseconds, and labels by position."""

    column: Column
    low: float
    high: float
    step: float
    """What a value is rounded to, so that it can be measured out."""
    labels: np.ndarray | None = None

    @property
    def is_fixed(self) -> bool:
        return self.low == self.high if self.labels is None else len(self.labels) == 1

    def holds(self, values: np.ndarray) -> np.ndarray:
        if self.labels is not None:
            return np.isin(values, self.labels)
        return (self.low <= values) & (values <= self.high)

    def drawn(self, count: int, rng: np.random.Generator) -> np.ndarray:
        if self.labels is not None:
            return rng.choice(self.labels, count).astype(float)
        return self.nearest(rng.uniform(self.low, self.high, count), rng)

    def nearest(self, values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        if self.labels is not None:
            return np.where(self.holds(values), values, self.drawn(len(values), rng))
        values = np.where(np.isnan(values), (self.low + self.high) / 2, values)
        digits = max(-int(np.log10(self.step).round()), 0)
        first, last = np.ceil(self.low / self.step - 1e-9), np.floor(self.high / self.step + 1e-9)
        steps = np.clip(np.rint(values / self.step), first, last)
        return np.clip((steps * self.step).round(digits), self.low, self.high) + 0.0  # Never −0.

    def moved(self, values: np.ndarray, reach: float, rng: np.random.Generator) -> np.ndarray:
        """`reach` is a share of the range, or for labels a chance of changing."""
        if self.labels is not None:
            return np.where(rng.random(len(values)) < reach, self.drawn(len(values), rng), values)
        return self.nearest(
            values + reach * (self.high - self.low) * rng.normal(size=len(values)), rng
        )

    def apart(self, values: np.ndarray, other: float) -> np.ndarray:
        """From 0 to 1."""
        if self.labels is not None or self.is_fixed:
            return 1.0 * (values != other)
        return np.abs(values - other) / (self.high - self.low)

    def cells(self, values: np.ndarray) -> Column:
        kept = values if self.column.kind == "number" else values.astype(np.int64)
        return replace(self.column, values=kept.astype(self.column.values.dtype))

    def __str__(self) -> str:
        if self.labels is not None:
            is_all = len(self.labels) == len(self.column.levels) > 1
            return "any" if is_all else "|".join(self.column.levels[at] for at in self.labels)
        ends = self.cells(np.array([self.low, self.high]))
        return " to ".join(dict.fromkeys(ends.cell_text(at) for at in (0, 1)))


def floats_of(column: Column) -> np.ndarray:
    values = column.values if column.kind != "date" else column.values.astype(np.int64)
    return np.where(column.missing, np.nan, values)


def range_of(column: Column, rows: np.ndarray, text: str = "") -> ColumnRange:
    """`text` is A:B, a single value, or labels as A|B. Without it, or for an end that is left out,
    the range is that of these rows."""
    known = floats_of(column)[rows[~column.missing[rows]]]
    if not len(known):
        raise KernelvizError(f"“{column.name}” is empty in the rows in use.")
    if column.is_labels:
        half = text[: len(text) // 2]
        parts = (
            [text]
            if text in column.levels
            else [half]
            if text == f"{half}:{half}"
            else text.split("|")
        )
        is_any = not text.strip() or (text.strip() == "any" and "any" not in column.levels)
        labels = known if is_any else [typed_cell(column, part) for part in parts]
        return ColumnRange(column, 0, 0, 1, np.unique(labels).astype(int))
    parts = (_DATE_SEPARATOR if column.kind == "date" else _SEPARATOR).split(text.strip())
    if len(parts) > 2:
        raise KernelvizError(f"Write the range of “{column.name}” as A:B, or as one value.")
    low, high = (
        float(floats_of(replace(column, values=typed_cell(column, part)[None]))[0])
        if part.strip()
        else end
        for part, end in zip((parts[0], parts[-1]), (known.min(), known.max()), strict=True)
    )
    if low > high:
        raise KernelvizError(f"The range of “{column.name}” must rise, and “{text[:60]}” does not.")
    step = 10.0 ** (np.floor(np.log10(high - low or 1.0)) - 2)
    whole = _DAY if column.kind == "date" else 1
    if not (np.append(known, [low, high]) % whole).any():
        step = max(step, 1) if whole == 1 else whole
    return ColumnRange(column, float(low), float(high), float(step))


def ranges_of(data: Dataset, texts: Mapping[str, str]) -> list[ColumnRange]:
    """One for each feature that holds numbers, dates or labels."""
    names = [each.name for each in data.points.features if not each.items]
    for name in texts:
        if name not in names:
            raise KernelvizError(
                f"“{name}” is not a feature that can be set. {suggestion(name, names)}"
            )
    found = [range_of(data.table.column(name), data.rows, texts.get(name, "")) for name in names]
    for each in found:
        if each.column.name in data.transform.preparation.log and each.low <= 0:
            raise KernelvizError(f"“{each.column.name}” is in logs, so its range must be positive.")
    return found
