"""The choices of how a table is prepared."""

from dataclasses import dataclass, field, replace
from typing import Literal, get_args

from kernelviz.data.holdout import Holdout
from kernelviz.data.rows import Rows
from kernelviz.data.table import Table
from kernelviz.data.target import Task

Scale = Literal["standard", "none"]
DateUnit = Literal["years", "days", "hours", "seconds"]
Derivative = Literal[0, 1, 2]

SCALES: tuple[Scale, ...] = get_args(Scale)
DATE_UNITS: tuple[DateUnit, ...] = get_args(DateUnit)
DERIVATIVES = {0: "smoothed", 1: "1st derivative", 2: "2nd derivative"}


@dataclass(frozen=True)
class Preparation:
    """The steps run in this order: dates, fill, log, SNV or MSC, Savitzky–Golay, standardise."""

    features: tuple[str, ...] = ()
    target: str | None = None
    task: Task = "regression"
    scale: Scale | None = None
    """None standardises when there are two or more numeric features."""
    date_unit: DateUnit = "years"
    fill: bool = False
    """Whether a feature's missing cells get its median or commonest value, or drop their rows."""
    log: tuple[str, ...] = ()
    snv: bool = False
    """Standard normal variate: each row's spectrum gets mean 0 and spread 1."""
    derivative: Derivative | None = None
    """Of a Savitzky–Golay filter along the spectrum; 0 only smooths."""
    window: int = 11
    excluded: Rows = field(default_factory=Rows)
    log_target: bool = False
    holdout: Holdout = field(default_factory=Holdout)
    keeps_label_gaps: bool = False
    """Whether filling leaves a missing label unlike every other, with no indicator set."""
    gaps_apart: tuple[str, ...] = ()
    """The numbers whose gaps are filled from below all their values, in place of the median."""
    msc: bool = False
    """Multiplicative scatter correction: each spectrum is regressed on the mean one."""

    def standardises(self, table: Table) -> bool:
        if self.scale is not None:
            return self.scale == "standard"
        return sum(not table.column(name).is_labels for name in self.features) >= 2

    @property
    def treats_spectrum(self) -> bool:
        return self.snv or self.msc or self.derivative is not None

    @property
    def pretreatment(self) -> str:
        steps = ["SNV"] * self.snv + ["MSC"] * self.msc
        return ", ".join(
            steps if self.derivative is None else [*steps, DERIVATIVES[self.derivative]]
        )

    def on_rows_of(self, other: "Preparation") -> "Preparation":
        """These features and steps, for the other's target and rows."""
        features = tuple(name for name in self.features if name != other.target)
        same = {name: getattr(other, name) for name in ("target", "task", "excluded", "holdout")}
        return replace(self, features=features, **same)

    def summary(self) -> list[str]:
        """The unusual steps, in a word or two each."""
        logged = len(set(self.log) & set(self.features))
        # Where filling is the default, only a note speaks of it, and only if there are gaps.
        is_used = {
            "gaps filled": self.fill and not self.keeps_label_gaps,
            f"log of {logged}": logged > 0,
            self.pretreatment: self.treats_spectrum,
            "target in logs": self.log_target and self.task == "regression",
        }
        return [step for step in is_used if is_used[step]]
