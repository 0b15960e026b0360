"""An immutable table of typed columns."""

from __future__ import annotations

from collections.abc import Container, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from kernelviz.data.looks import kind_by_look
from kernelviz.data.origin import Origin
from kernelviz.errors import KernelvizError, suggestion
from kernelviz.kernels.items.collection import ItemKind, Items

Kind = Literal["number", "date", "category", "text"]
Role = Literal["target", "id", "category", "string", "set", "graph", "series", "matrix"]

ITEM_KINDS: dict[str | None, ItemKind] = {
    "string": "strings",
    "set": "sets",
    "graph": "graphs",
    "series": "series",
    "matrix": "a matrix",
}


@dataclass(frozen=True, eq=False)
class Column:
    """One column.

    `values` is float64 for numbers (NaN where missing) and datetime64[ms] for dates (NaT).
    For categories and text it holds int32 positions in `levels` (-1 where missing).
    `role` is set only where the file or the user declares one; `items.py` reads the rarer ones.
    """

    name: str
    kind: Kind
    values: np.ndarray
    levels: tuple[str, ...] = ()
    role: Role | None = None
    formula: str = ""
    """By which it was computed from the columns before it, if it was."""

    def __post_init__(self) -> None:
        self.values.setflags(write=False)

    @property
    def is_labels(self) -> bool:
        return self.kind in ("category", "text")

    @cached_property
    def missing(self) -> np.ndarray:
        return self.values < 0 if self.is_labels else np.isnan(self.values)

    @cached_property
    def count(self) -> int:
        """How many cells are not missing."""
        return len(self.values) - int(np.count_nonzero(self.missing))

    @cached_property
    def item_kind(self) -> ItemKind | None:
        """What its text stands for, by its role or else its look; None for plain columns."""
        if not self.levels or self.role == "category":
            return None
        return ITEM_KINDS.get(self.role) or kind_by_look(self.levels, self.kind == "category")

    def cells(self) -> np.ndarray:
        """The values as a person reads them: labels as strings, and None where one is missing."""
        if self.is_labels:
            return np.array([*self.levels, None], dtype=object)[self.values]
        return self.values

    def cell_text(self, row: int) -> str:
        value = self.values[row]
        if self.missing[row]:
            return ""
        if self.is_labels:
            return self.levels[value]
        if self.kind == "date":
            return str(np.datetime_as_string(value, unit="auto")).replace("T", " ")
        return f"{value:.15g}"

    def take(self, rows: np.ndarray) -> Column:
        return replace(self, values=self.values[rows])


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """Columns of equal length with distinct names. Tables compare by identity."""

    name: str
    fields: tuple[Column, ...]
    notes: tuple[str, ...] = ()
    origin: Origin | None = None

    @property
    def columns(self) -> list[str]:
        return list(self._by_name)

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.fields}

    @cached_property
    def parsed_items(self) -> dict[str, Items]:
        """By column; `items_of` fills it. The engine's cache bounds what blocks count on them."""
        return {}

    def column(self, name: str) -> Column:
        if name not in self._by_name:
            raise KernelvizError(
                f"There is no column “{name}”. {suggestion(str(name), self.columns)}"
            )
        return self._by_name[name]

    def __len__(self) -> int:
        return len(self.fields[0].values) if self.fields else 0

    def __contains__(self, name: object) -> bool:
        return name in self._by_name

    def __getitem__(self, name: str) -> np.ndarray:
        return self.column(name).cells()

    def __repr__(self) -> str:
        return f"<Table {self.name!r}: {len(self):,} rows, {len(self.fields):,} columns>"

    @property
    def nbytes(self) -> int:
        return sum(column.values.nbytes for column in self.fields)

    def unused_name(self, name: str) -> str:
        return unused_name(name, self)

    def with_fields(self, fields: Iterable[Column]) -> Table:
        return replace(self, fields=tuple(fields))

    def take(self, rows: np.ndarray) -> Table:
        return self.with_fields(column.take(rows) for column in self.fields)


def unused_name(name: str, taken: Container[str]) -> str:
    while name in taken:
        name += "_"
    return name
