"""What makes a score look better than it is, in words, each with its remedy."""

import shlex
from dataclasses import dataclass

import numpy as np

from kernelviz.data.copies import copy_count
from kernelviz.data.preparation import Dataset
from kernelviz.data.splitting import Group, group_names, groups_of
from kernelviz.data.target import Target
from kernelviz.errors import quoted_listing
from kernelviz.kernels.points import Points
from kernelviz.methods.scoring.dependence import series_time
from kernelviz.methods.scoring.leaks import leaking_features
from kernelviz.methods.scoring.scores import unit_of
from kernelviz.methods.scoring.validation import Validation

TUNED = "The kernel was tuned on these rows, so a score on them is optimistic."
_Z_ONE_SIDED, _CLEAR_GAIN = 1.645, 0.5


@dataclass(frozen=True)
class Caution:
    text: str
    action: str = ""
    validation: Validation | None = None
    """The remedy, where it is another validation."""
    leaks: tuple[str, ...] = ()
    """Or the features to leave out."""

    def __str__(self) -> str:
        """With the remedy as the command line has it."""
        if (chosen := self.validation) is None:
            return self.text
        names = (f'"{n}"' if "," in n else n for n in group_names(chosen.group))
        flag = f"--validation {chosen.scheme}"
        flag = f"--group {shlex.quote(','.join(names))}" if chosen.group else flag
        return f"{self.text} {self.action} ({flag})."


def of_copies(points: Points, target: Target) -> Caution | None:
    if not (count := copy_count(points, target)):
        return None
    text = (
        f"Repeated rows flatter the score: {count:,} of the {len(points):,} are copies of others."
    )
    return Caution(text, "Keep copies together", Validation("copies"))


def of_groups(data: Dataset, names: tuple[str, ...]) -> Caution | None:
    if not names:
        return None
    others = [
        name
        for name in data.points.names
        if name not in names and not data.table.column(name).formula
    ]
    shared = (
        f"all but {quoted_listing(others)}"
        if 0 < len(others) < len(names) - 3
        else quoted_listing(names)
    )
    text = f"Groups may flatter the score: rows that share {shared} are alike, unlike a new group."
    group = names if names[1:] else names[0]
    return Caution(text, "Validate by group", Validation("grouped", group=group))


def of_split_groups(data: Dataset, validation: Validation, group: Group) -> Caution | None:
    """For a random fifth that was drawn before the groups were named."""
    if (test := data.held_out) is None:
        return None
    groups = groups_of(data, group, np.concatenate([data.rows, test.rows]))
    if not np.isin(groups[len(data) :], groups[: len(data)]).any():
        return None
    text = "The held-out rows share groups with the others, which flatters their score."
    return Caution(text, "Hold out whole groups", validation)


def of_series(data: Dataset) -> Caution | None:
    if (name := series_time(data)) is None:
        return None
    text = (
        f"Neighbours in time flatter the score: it fills gaps along “{name}”, and a forecast will"
        " be harder."
    )
    return Caution(text, "Validate forwards", Validation("forward"))


def of_leaks(points: Points, target: Target, *groups: Group | None) -> Caution | None:
    """A column that marks groups is no leak: its remedy is to keep them together."""
    marks = {name for group in groups for name in group_names(group)}
    names = tuple(name for name in leaking_features(points, target) if name not in marks)
    if not names:
        return None
    verb, it, is_ = ("give", "them", "they are") if names[1:] else ("gives", "it", "it is")
    text = (
        f"{quoted_listing(names)} {verb} the target away. Leave {it} out, unless {is_} known before"
        " the target is."
    )
    return Caution(text, f"Leave {it} out", leaks=names)


def of_no_gain(target: Target, predicted: np.ndarray) -> Caution | None:
    """Where a constant does as well, or within chance of it by a one-sided paired test at 5%."""
    if target.classes is None:
        y, unit = target.own(target.values), unit_of(target.own(target.values))
        errors = (y - guess for guess in (target.own(predicted), y.mean()))
        ours, trivial = (np.square(np.clip(each / unit, -1e70, 1e70)) for each in errors)
        rival = "the mean"
    else:
        commonest = np.bincount(target.values).argmax()
        ours, trivial = (1.0 * (target.values != guess) for guess in (predicted, commonest))
        rival = f"“{target.class_names[commonest][:40]}” ({1 - trivial.mean():.0%} right)"
    gains = trivial - ours
    is_clear = gains.mean() > min(
        _Z_ONE_SIDED * gains.std() / len(gains) ** 0.5, _CLEAR_GAIN * trivial.mean()
    )
    if is_clear or not trivial.any():
        return None
    how = "not clearly" if gains.mean() > 0 else "no"
    return Caution(f"The score is {how} better than always guessing {rival}.", "Learn a kernel")
