"""Rows that are set aside as a test set, and never fitted or tuned on."""

import re
from dataclasses import dataclass, field

import numpy as np

from kernelviz.data.rows import Rows
from kernelviz.data.table import Column, Table
from kernelviz.data.target import classes_of
from kernelviz.errors import KernelvizError

_TEST = re.compile(r"(?i)test\w*|hold.?out|held.?out|val(id\w*)?|eval\w*|dev")
_TRAIN = re.compile(r"(?i)train\w*|learn\w*|cal(ibration)?")
_FLAG = re.compile(
    r"(?i)(?:is|in)?[ _.-]?(?:train(?:ing)?|test|valid(?:ation)?|hold.?out)[ _.-]?(set|flag)?"
)
_YES, _NO = re.compile(r"(?i)1|t(rue)?|y(es)?"), re.compile(r"(?i)0|f(alse)?|no?")
_MOST_PARTS = 3


@dataclass(frozen=True)
class Holdout:
    """The last rows of the file, the test rows of a column, and chosen rows: any that are set."""

    last: int = 0
    column: str | None = None
    rows: Rows = field(default_factory=Rows)
    is_random: bool = False
    """Whether `rows` were drawn at random. They stay the same whatever else changes."""

    def __post_init__(self) -> None:
        if self.last < 0:
            raise KernelvizError("The number of rows to hold out cannot be negative.")

    @property
    def is_set(self) -> bool:
        return self != _NOTHING

    def mask(self, table: Table) -> np.ndarray:
        is_held = np.zeros(len(table), bool)
        is_held[max(len(table) - self.last, 0) :] = True
        is_held[self.rows.below(len(table)).positions] = True
        if self.column is not None:
            is_held |= held_part(table.column(self.column))[0]
        return is_held


_NOTHING = Holdout()


def can_split(column: Column) -> bool:
    if column.is_labels:
        return 2 <= len(column.levels) <= _MOST_PARTS
    return column.kind == "number" and set(np.unique(column.values[:50_000])) == {0, 1}


def marks_split(column: Column) -> bool:
    """Its labels are train and test, or it is a yes or no under such a name."""
    if column.role not in (None, "category"):
        return False
    levels = column.levels if len(column.levels) <= _MOST_PARTS else ()
    if any(map(_TRAIN.fullmatch, levels)) and any(map(_TEST.fullmatch, levels)):
        return True
    # A column called just “test” is as often the result of one.
    is_named = _FLAG.fullmatch(column.name) and column.name.lower() not in ("test", "valid")
    return bool(is_named and can_split(column) and _flagged(column) is not None)


def _label_names(column: Column) -> list[str]:
    return [f"{each:g}" if isinstance(each, float) else each for each in classes_of(column)[1]]


def _flagged(column: Column) -> str | None:
    """The label of the test rows, in a yes or no such as “train” or “is_test”."""
    names, flag = _label_names(column), _FLAG.fullmatch(column.name)
    yes, no = (list(filter(answer.fullmatch, names)) for answer in (_YES, _NO))
    if not flag or not len(yes) == len(no) == len(names) / 2:
        return None
    return no[0] if "train" in flag[0].lower() else yes[0]


def held_part(column: Column) -> tuple[np.ndarray, str]:
    """The rows marked as for testing, or else those with the rarest label; and that label."""
    if not can_split(column):
        raise KernelvizError(
            f"“{column.name}” cannot split the rows: it needs two or three labels, such as train"
            " and test, or 0 and 1."
        )
    codes, names = classes_of(column)[0], _label_names(column)
    named = sorted((n for n in names if _TEST.fullmatch(n)), key=lambda n: "test" not in n.lower())
    named = named or list(filter(None, [_flagged(column)]))
    counts = np.bincount(codes[codes >= 0], minlength=len(names))
    place = names.index(named[0]) if named else len(names) - 1 - int(counts[::-1].argmin())
    return codes == place, names[place]
