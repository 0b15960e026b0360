"""What `workspace.json` holds. Every field name here, nested ones too, is part of the format."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any
from zipfile import ZipFile

import numpy as np

from kernelviz.data.rows import Rows
from kernelviz.data.steps import Preparation
from kernelviz.data.table import Kind, Role
from kernelviz.document.document import ExplainedRow, Generated, Guess, Setting, Texts, WindowLayout
from kernelviz.errors import KernelvizError
from kernelviz.methods.scoring.thresholds import Cutoff
from kernelviz.methods.scoring.validation import Validation
from kernelviz.methods.solvers.choosing import Method

FORMAT = "kernelviz workspace"
VERSION = 5
MAX_UNPACKED_BYTES = 8 * 2**30
MAX_MEMBER_BYTES = 256 * 2**20
"""Of any member but a column's cells."""
_ALWAYS_EXACT_ROWS = 1500


def _from_first(values: dict[str, Any]) -> dict[str, Any]:
    """Keeps its predictions: what it called automatic is now quick, and it had no final fit."""
    method, table = values.get("method", {}), values.get("table")
    rows = table.get("rows") if isinstance(table, dict) else None
    is_large = isinstance(rows, int) and rows > _ALWAYS_EXACT_ROWS
    if is_large and isinstance(method, dict) and method.get("kind", "auto") == "auto":
        method = method | {"kind": "quick"}
    return values | {"method": method, "refits": False}


def _from_fourth(values: dict[str, Any]) -> dict[str, Any]:
    """Mercer's density was a switch between two."""
    options = values.get("options")
    if isinstance(options, dict) and options.pop("mercer.normal", None) is True:
        options["mercer.density"] = "normal"
    return values


MIGRATIONS: dict[int, Callable[[dict[str, Any]], dict[str, Any]]] = {
    1: _from_first,
    2: dict,
    3: dict,
    4: _from_fourth,
}
"""For each older version, the step to the next. Formats 3 and 4 only add keys."""

CELL_TYPES: dict[Kind, np.dtype] = {
    "number": np.dtype("<f8"),
    "date": np.dtype("<M8[ms]"),
    "category": np.dtype("<i4"),
    "text": np.dtype("<i4"),
}


SavedModel = dict[str, str | bool | float]
"""Its `kind`, and its settings."""


@dataclass
class SavedColumn:
    name: str
    kind: Kind
    role: Role | None = None
    formula: str = ""


@dataclass
class SavedNote:
    text: str
    action: str = ""
    options: dict[str, Any] = field(default_factory=dict)


@dataclass
class SavedOrigin:
    name: str
    has_content: bool
    options: dict[str, Any]
    found: dict[str, Any]
    sheets: tuple[str, ...] = ()
    joined: tuple[str, ...] = ()


@dataclass
class SavedTable:
    name: str
    rows: int
    columns: list[SavedColumn]
    notes: list[SavedNote] = field(default_factory=list)
    origin: SavedOrigin | None = None
    folder: str | None = None
    """Where a step's cells are. Steps with the same table share them."""


@dataclass
class SavedPin:
    kernel: str
    ridge: float
    intercept: bool
    model: SavedModel
    preparation: Preparation | None = None
    """Before format 4, a pin followed the workspace's own."""


@dataclass
class SavedSuggestion:
    kernel: str
    noise: float
    score: float
    description: str
    is_log: bool | None = None


@dataclass
class Saved:
    table: SavedTable
    preparation: Preparation
    kernel: str
    ridge: float
    intercept: bool
    generated: Generated | None = None
    selection: Rows = field(default_factory=Rows)
    options: dict[str, Setting] = field(default_factory=dict)
    guessed: tuple[Guess, ...] = ()
    new_rows: SavedTable | None = None
    method: Method = field(default_factory=Method)
    model: SavedModel = field(default_factory=dict)
    validation: Validation = field(default_factory=Validation)
    is_tuned: bool = False
    horizon: float = 0.0
    pins: list[SavedPin] = field(default_factory=list)
    suggestions: list[SavedSuggestion] = field(default_factory=list)
    layout: WindowLayout = field(default_factory=WindowLayout)
    guesses_whole_table: bool = False
    refits: bool = True
    saw_held_out: bool = False
    cutoff: Cutoff | None = None
    explained: ExplainedRow = field(default_factory=ExplainedRow)
    ranges: Texts = ()
    plugins: dict[str, str] = field(default_factory=dict)
    """For each block or model from a plug-in, its package. It is named, and never imported."""
    lecture: list["SavedStep"] = field(default_factory=list)


@dataclass
class SavedStep:
    work: Saved
    notes: str = ""


def check_sizes(archive: ZipFile) -> None:
    members = archive.infolist()
    if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
        raise KernelvizError(f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 30} GB.")
    for member in members:
        if member.file_size > MAX_MEMBER_BYTES and not member.filename.endswith(".npy"):
            limit = f"the limit of {MAX_MEMBER_BYTES >> 20} MB"
            raise KernelvizError(f"its member “{member.filename}” is larger than {limit}.")
