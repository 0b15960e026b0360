"""What a kernel is evaluated on: rows of numbers whose columns have names."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from operator import attrgetter
from random import Random
from typing import Any, NamedTuple

import numpy as np

from kernelviz.errors import KernelvizError, suggestion
from kernelviz.kernels.items.collection import Items

_POSITION = re.compile(r"x([1-9][0-9]{0,6})")
_ITEMS = attrgetter("items")
_UNSET: Any = None
_RANDOM = Random()


class Feature(NamedTuple):
    """A named input. A category has `levels`, and one indicator column for each.

    A column of strings, sets or graphs holds each point's number among its `items`.
    """

    name: str
    levels: tuple[str, ...] = ()
    items: Items | None = None
    offset: float = 0.0
    spread: float = 1.0
    """In its own units, a number is `offset + spread * value`."""

    @property
    def kind(self) -> str:
        return self.items.kind if self.items else "categories" if self.levels else "numbers"

    @property
    def is_rescaled(self) -> bool:
        return (self.offset, self.spread) != (0, 1)

    @property
    def width(self) -> int:
        return len(self.levels) or 1

    @property
    def column_names(self) -> list[str]:
        return [f"{self.name}={level}" for level in self.levels] or [self.name]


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
    layout: tuple[tuple[str, ...], tuple[int, ...]], names: tuple[str, ...]
) -> tuple[np.ndarray, list[int]]:
    """The columns and the places of the named features, from all their names and widths."""
    starts = np.cumsum([0, *layout[1]])
    chosen = [find_feature(name, layout[0]) for name in names]
    return np.concatenate([np.arange(starts[at], starts[at + 1]) for at in chosen]), chosen


@dataclass(frozen=True, eq=False)
class Points:
    values: np.ndarray
    features: tuple[Feature, ...]
    source_rows: np.ndarray | None = None
    """Where each point stands in the user's table, so that messages name the right row."""
    identities: np.ndarray = field(default=_UNSET, compare=False, repr=False)
    """The same for a row in every subset and map of it, and unlike those of any other points."""

    def __post_init__(self) -> None:
        if self.identities is _UNSET:
            first = _RANDOM.getrandbits(61) ^ (os.getpid() << 32)  # Forks share a state.
            object.__setattr__(self, "identities", np.arange(first, first + len(self.values)))

    def __len__(self) -> int:
        return len(self.values)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.values, dtype, copy=copy)

    @property
    def names(self) -> list[str]:
        return [feature.name for feature in self.features]

    @property
    def column_names(self) -> list[str]:
        """A category's indicators are named by their labels."""
        return [name for feature in self.features for name in feature.column_names]

    @cached_property
    def _layout(self) -> tuple[tuple[str, ...], tuple[int, ...]]:
        return tuple(self.names), tuple(feature.width for feature in self.features)

    @property
    def has_items(self) -> bool:
        return any(map(_ITEMS, self.features))

    def vectors(self) -> Points | None:
        """Without the items, whose numbers have no geometry."""
        if not self.has_items:
            return self
        names = tuple(feature.name for feature in self.features if not feature.items)
        return self.select(names) if names else None

    def require_vectors(self, subject: str) -> None:
        if found := next((feature for feature in self.features if feature.items), None):
            raise KernelvizError(f"{subject} needs numbers, and “{found.name}” holds {found.kind}.")

    def columns_of(self, *names: str) -> np.ndarray:
        return _selection(self._layout, names)[0]

    def select(self, names: tuple[str, ...] | None) -> Points:
        if names is None:
            return self
        columns, chosen = _selection(self._layout, names)
        features = tuple(self.features[at] for at in chosen)
        return self.mapped_to(self.values.take(columns, axis=1), features)

    def take(self, rows: slice | np.ndarray) -> Points:
        source_rows = None if self.source_rows is None else self.source_rows[rows]
        return Points(self.values[rows], self.features, source_rows, self.identities[rows])

    def mapped_to(self, values: np.ndarray, features: tuple[Feature, ...]) -> Points:
        """The same rows in other columns."""
        return Points(values, features, self.source_rows, self.identities)

    def own_units(self) -> tuple[np.ndarray, np.ndarray]:
        """The offset and the spread of each column."""
        widths = [feature.width for feature in self.features]
        offsets, spreads = np.repeat([feature[3:] for feature in self.features], widths, axis=0).T
        return offsets, spreads

    def in_own_units(self) -> np.ndarray:
        """The values before any standardising. A zero comes back as exactly zero."""
        if not any(feature.is_rescaled for feature in self.features):
            return self.values
        offsets, spreads = self.own_units()
        values = offsets + spreads * self.values
        return np.where(np.abs(values) < 1e-12 * np.abs(offsets), 0.0, values)

    def with_values(self, values: np.ndarray) -> Points:
        """Other points in the same space."""
        return Points(values, self.features)

    def row_number(self, index: int) -> int:
        """The row as people count it, from 1."""
        return int(index if self.source_rows is None else self.source_rows[index]) + 1

    def gathered(self, gradients: np.ndarray, like: float | tuple[float, ...]) -> np.ndarray:
        """The reverse of `per_column`: adds up the gradients of the columns that share a value."""
        if not isinstance(like, tuple):
            return gradients.sum()
        return np.add.reduceat(gradients, np.cumsum([0, *(f.width for f in self.features[:-1])]))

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
