"""What a kernel is evaluated on: rows of numbers whose columns have names."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from kernelviz.errors import KernelvizError, suggestion

_POSITION = re.compile(r"x([1-9][0-9]{0,6})")


class Feature(NamedTuple):
    """A named input. A category has `levels`, and one indicator column for each."""

    name: str
    levels: tuple[str, ...] = ()

    @property
    def width(self) -> int:
        return len(self.levels) or 1


def numbered_features(count: int) -> tuple[Feature, ...]:
    return tuple(Feature(f"x{number}") for number in range(1, count + 1))


def find_feature(name: str, names: Sequence[str]) -> int:
    """The position of a column given by name, or as x1, x2, … where no name has that form."""
    if name in names:
        return names.index(name)
    position = _POSITION.fullmatch(name)
    if position and int(position[1]) <= len(names) and not any(map(_POSITION.fullmatch, names)):
        return int(position[1]) - 1
    raise KernelvizError(
        f"The kernel uses “{name}”, which is not among its features. {suggestion(name, names)}"
    )


@lru_cache(maxsize=256)
def _selection(
    features: tuple[Feature, ...], names: tuple[str, ...]
) -> tuple[np.ndarray, tuple[Feature, ...]]:
    known = [feature.name for feature in features]
    starts = np.cumsum([0, *(feature.width for feature in features)])
    chosen = [find_feature(name, known) for name in names]
    columns = np.concatenate([np.arange(starts[at], starts[at + 1]) for at in chosen])
    return columns, tuple(features[at] for at in chosen)


@dataclass(frozen=True, eq=False)
class Points:
    values: np.ndarray
    features: tuple[Feature, ...]
    source_rows: np.ndarray | None = None
    """Where each point stands in the user's table, so that messages name the right row."""

    def __len__(self) -> int:
        return len(self.values)

    @property
    def names(self) -> list[str]:
        return [feature.name for feature in self.features]

    @property
    def column_names(self) -> list[str]:
        """A category's indicators are named by their labels."""
        return [
            n for f in self.features for n in [f"{f.name}={each}" for each in f.levels] or [f.name]
        ]

    def columns_of(self, *names: str) -> np.ndarray:
        return _selection(self.features, names)[0]

    def select(self, names: tuple[str, ...] | None) -> Points:
        if names is None:
            return self
        columns, features = _selection(self.features, names)
        return Points(self.values[:, columns], features, self.source_rows)

    def take(self, rows: slice | np.ndarray) -> Points:
        source_rows = None if self.source_rows is None else self.source_rows[rows]
        return Points(self.values[rows], self.features, source_rows)

    def with_values(self, values: np.ndarray) -> Points:
        """Other points in the same space."""
        return Points(values, self.features)

    def row_number(self, index: int) -> int:
        """The row as people count it, from 1."""
        return int(index if self.source_rows is None else self.source_rows[index]) + 1

    def gathered(self, slopes: np.ndarray, like: float | tuple[float, ...]) -> np.ndarray:
        """The reverse of `per_column`: adds up the slopes of the columns that share a value."""
        if not isinstance(like, tuple):
            return slopes.sum()
        return np.add.reduceat(slopes, np.cumsum([0, *(f.width for f in self.features[:-1])]))

    def per_column(self, value: float | tuple[float, ...], what: str) -> float | np.ndarray:
        """Spread a value for each feature over that feature's columns."""
        if not isinstance(value, tuple):
            return value
        if len(value) != len(self.features):
            raise KernelvizError(
                f"{what} has {len(value)} values, but the block sees {len(self.features)} columns."
                " Give one value, or one for each column."
            )
        return np.repeat(value, [feature.width for feature in self.features])
