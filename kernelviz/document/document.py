"""Everything that the user has chosen, as one immutable value."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from kernelviz.data.rows import Rows
from kernelviz.data.steps import Preparation
from kernelviz.data.table import Table
from kernelviz.kernels.base import Kernel
from kernelviz.methods.models.base import Model
from kernelviz.methods.models.recipe import Recipe
from kernelviz.methods.models.registry import model_named
from kernelviz.methods.scoring.thresholds import Cutoff
from kernelviz.methods.scoring.validation import Validation
from kernelviz.methods.solvers.choosing import Method

Setting = str | int | float | bool | tuple[float, ...] | None
Guess = Literal["features", "kernel", "lambda"]


@dataclass(frozen=True)
class Option:
    """A choice about how a view looks. A view declares its own; the document keeps the values."""

    key: str
    default: Setting
    choices: tuple[Setting, ...] | range | type = (False, True)

    def allows(self, value: object) -> bool:
        if isinstance(self.choices, type):
            is_finite = not isinstance(value, float | tuple) or np.isfinite(value).all()
            return type(value) is self.choices and bool(is_finite)
        return any(type(value) is type(choice) and value == choice for choice in self.choices)


@dataclass(frozen=True)
class Generated:
    """The table is this generated sample, untouched."""

    sample: str
    size: int
    noise: float


Zoom = tuple[tuple[float, float], tuple[float, float]]


def is_drawable(zoom: Zoom | None) -> bool:
    return all(-1e300 < low < high < 1e300 for low, high in zoom or ())


@dataclass(frozen=True)
class Framing:
    """How one view was being looked at."""

    view: str
    zoom: Zoom | None = None
    mirrored: tuple[bool, bool] = (False, False)


@dataclass(frozen=True)
class WindowLayout:
    """What the window showed. It is saved with the work, but changing it is no edit."""

    page: str = "explore"
    maximised: str | None = None
    framings: tuple[Framing, ...] = ()


@dataclass(frozen=True)
class Suggestion:
    kernel: Kernel
    noise: float
    score: float
    description: str
    is_log: bool | None = None
    """Whether it is for the target in logs; None if the search took the target as it was set."""


@dataclass(frozen=True)
class Pin:
    """A model that is kept for comparison, with the features and steps that it was made for."""

    recipe: Recipe
    preparation: Preparation

    def in_place_of(self, document: Document) -> Document:
        preparation = self.preparation.on_rows_of(document.preparation)
        return replace(document.with_recipe(self.recipe), preparation=preparation)

    def is_current(self, document: Document) -> bool:
        pinned = self.in_place_of(document)
        return (pinned.recipe, pinned.preparation) == (document.recipe, document.preparation)


Texts = tuple[tuple[str, str], ...]
"""What was typed for some columns, by their names."""


@dataclass(frozen=True)
class ExplainedRow:
    """The row whose prediction is explained: one of either table, or a typical one."""

    source: Literal["table", "new", "typical"] = "table"
    row: int | None = None
    """None is the first row in use."""
    cells: Texts = ()
    """Typed over the row's own. The table itself does not change."""


@dataclass(frozen=True)
class LectureStep:
    """The work as it stood, without a lecture of its own."""

    work: Document
    layout: WindowLayout
    notes: str = ""


@dataclass(frozen=True)
class Document:
    table: Table
    preparation: Preparation
    kernel: Kernel
    lam: float = 1.0
    intercept: bool = True
    generated: Generated | None = None
    selection: Rows = field(default_factory=Rows)
    options: tuple[tuple[str, Setting], ...] = ()
    guessed: frozenset[Guess] = frozenset()
    """What the user has not yet set by hand, and so follows the data."""
    new_rows: Table | None = None
    """A second table, which is projected and predicted but never fitted."""
    method: Method = field(default_factory=Method)
    model: Model = field(default_factory=model_named)
    validation: Validation = field(default_factory=Validation)
    is_tuned: bool = False
    """Whether the kernel or the penalty was fitted to a score on these rows."""
    horizon: float = 0.0
    """How far past its last row a series is forecast, in the feature's own units."""
    pins: tuple[Pin, ...] = ()
    suggestions: tuple[Suggestion, ...] = ()
    """From the last search on these rows, as they are prepared."""
    saw_held_out: bool = False
    """Whether it was tuned before the rows that are now held out were set aside."""
    guesses_whole_table: bool = False
    """Whether a guess at the features takes categories and dates beside the numbers."""
    refits: bool = True
    """Whether new rows are predicted by a fit to all rows, the held-out ones too."""
    cutoff: Cutoff | None = None
    """How new rows get their class; without it, they get the likeliest."""
    explained: ExplainedRow = ExplainedRow()
    ranges: Texts = ()
    """Within which the next experiments lie."""
    lecture: tuple[LectureStep, ...] = ()
    layout: WindowLayout = field(default=WindowLayout(), compare=False)
    lineage: object = field(default_factory=object, compare=False, repr=False)
    """The same through every edit of one piece of work, and new when something is opened."""

    @property
    def recipe(self) -> Recipe:
        return Recipe(self.kernel, self.lam, self.intercept, self.model)

    @property
    def has_final_fit(self) -> bool:
        return self.refits and self.preparation.holdout.is_set

    @property
    def tuning_caveat(self) -> str:
        """Why a validation score may flatter; empty if it has no cause to."""
        if self.is_tuned:
            return "tuned on these rows"
        is_guessed = "lambda" in self.guessed and not self.model.penalty_setting
        return f"{self.model.penalty.symbol} chosen on these rows" if is_guessed else ""

    @property
    def as_pin(self) -> Pin:
        return Pin(self.recipe, self.preparation.on_rows_of(Preparation()))

    def with_recipe(self, recipe: Recipe) -> Document:
        return replace(self, **vars(recipe))

    def bare(self) -> Document:
        """Only what decides the numbers, so that a request which holds it outlives other edits."""
        plain = Document(self.table, self.preparation, self.kernel, method=self.method)
        return replace(plain.with_recipe(self.recipe), validation=self.validation)

    def option(self, option: Option) -> Any:
        kept = dict(self.options)
        value = kept.get(option.key)
        return value if option.key in kept and option.allows(value) else option.default

    def with_option(self, option: Option, value: Setting) -> Document:
        options = {key: kept for key, kept in self.options if key != option.key}
        if value != option.default:
            options[option.key] = value
        return replace(self, options=tuple(sorted(options.items())))


SAW_HELD_OUT = "The kernel was tuned before these rows were held out, so their score flatters it."

# The options that more than one view reads, or that edits of the data must keep right.
COLOUR_COLUMN = Option("colour.column", None, str)
COLOUR_EIGENVECTOR = Option("colour.eigenvector", None, int)
HELD_ROW = Option("ridge.held_row", None, int)
PC_ACROSS = Option("kpca.across", 0, range(30))
PC_UP = Option("kpca.up", 1, range(30))
COMPONENT_COUNT = Option("kpca.exported", None, range(1, 101))
COMPARED = Option("differences.groups", None, ("selection", "new", "halves", "column"))
KEPT_COMPONENTS = Option("kpca.kept", 4, range(1, 61))
BAND_LEVELS = 0.5, 0.8, 0.9, 0.95, 0.99
BAND_LEVEL = Option("forecast.level", 0.95, BAND_LEVELS)
EQUAL_AXES = Option("ridge.equal", False)
ALL_ROWS = Option("table.all", False)
