"""What the steps of one reading share: the options, the findings and the notes."""

from __future__ import annotations

from collections.abc import Container
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from kernelviz.data.origin import RENAMING_OPTIONS, Note, ReadOptions
from kernelviz.data.table import Kind, Role
from kernelviz.errors import KernelvizError, elided, quoted_listing, suggestion
from kernelviz.progress import checkpoint

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class RawColumn:
    """A column as its format gives it: stripped strings, or an array of floats or dates."""

    heading: str
    cells: pl.Series | np.ndarray
    kind: Kind | None = None  # where the file declares one
    role: Role | None = None

    @property
    def is_empty(self) -> bool:
        cells = self.cells
        return bool(np.isnan(cells).all()) if isinstance(cells, np.ndarray) else not cells.count()

    def text(self) -> pl.Series:
        import polars as pl

        if isinstance(self.cells, pl.Series):
            return self.cells
        text = pl.Series(self.cells, nan_to_null=True).cast(pl.String)
        return text.str.replace(r"(?: 00:00:00)?\.0+$", "")


class Remark(NamedTuple):
    """A guess about a column. Setting `option` to `value` for that column does the `action`."""

    text: str
    action: str = ""
    option: str = ""
    value: Any = None


@dataclass
class Reading:
    options: ReadOptions
    preview_rows: int | None = None
    notes: list[Note] = field(default_factory=list)
    found: dict[str, Any] = field(default_factory=dict)
    sheets: tuple[str, ...] = ()
    is_partial: bool = False  # a preview that has only the file's start
    has_class_row: bool = False
    keeps_zones: bool = False
    _done: float = 0.0

    @property
    def decimal(self) -> str:
        options = self.options
        return options.decimal or self.found.get("decimal") or options.usual_decimal or "."

    def note(self, text: str, action: str = "", **changes: Any) -> None:
        options = self.options
        names_columns = options.kinds or options.merge_labels or options.column_missing
        if names_columns and RENAMING_OPTIONS.intersection(changes):
            changes["ignore_absent"] = True
        self.notes.append(Note(elided(text), action, replace(options, **changes)))

    def progress(self, activity: str, fraction: float) -> None:
        self._done = max(self._done, fraction)
        checkpoint(activity, self._done)

    def check_sheet(self, sheets: list[str]) -> None:
        """Record the parts on offer, and refuse a choice that is not among them."""
        self.sheets = tuple(sheets)
        if (wanted := self.options.sheet) and wanted not in sheets:
            raise KernelvizError(f"it has no sheet “{wanted}”. {suggestion(wanted, sheets)}")

    def chose_sheet(self, sheet: str, empty: Container[str] = ()) -> None:
        self.found["sheet"] = sheet
        others = [other for other in self.sheets if other != sheet and other not in empty]
        if others and not self.options.sheet:
            text = f"Read “{sheet}”. The file also holds {quoted_listing(others)}."
            self.note(text, f"Read “{others[0]}”", sheet=others[0])


def quoted(cell: str) -> str:
    text = " ".join(cell[:200].split())
    return f"“{text}”" if len(text) <= 30 else f"“{text[:29]}…”"
