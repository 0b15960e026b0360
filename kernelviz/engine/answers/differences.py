"""Requests for whether two groups of rows differ, and in what."""

from dataclasses import dataclass, replace

import numpy as np

from kernelviz.data.matching import NewPoints
from kernelviz.data.preparation import Dataset
from kernelviz.data.rows import Rows
from kernelviz.data.table import Column
from kernelviz.document.document import COMPARED, Document, Option
from kernelviz.engine.answers.effort import method_of, rows_for
from kernelviz.engine.answers.groups import describing_columns
from kernelviz.engine.plan import Plan
from kernelviz.engine.reports import new_rows
from kernelviz.engine.requests import Request
from kernelviz.errors import KernelvizError
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.points import Points
from kernelviz.kernels.stationary import RBF
from kernelviz.methods.comparing.permutation import Discrepancy, mmd_of
from kernelviz.methods.comparing.relations import can_relate
from kernelviz.methods.comparing.traits import Trait, traits_of
from kernelviz.methods.solvers.choosing import Method
from kernelviz.methods.tuning.scales import scales_of

COLUMN = Option("differences.column", None, str)
LABEL = Option("differences.label", None, str)
SEED = Option("differences.seed", 0, range(10**6))

_TESTED_ROWS, _LEAST_HELD = 3000, 10


@dataclass(frozen=True, eq=False)
class Split:
    """Two groups, as positions in `columns` and in `points`, which have the same rows."""

    names: tuple[str, str]
    columns: list[Column]
    points: Points
    is_first: np.ndarray
    is_unseen: np.ndarray
    """Whether each row is held out or new, and so had no part in tuning."""
    kind: str
    column: str = ""
    """The one that defines the groups, which the comparison leaves out."""


def kind_of(document: Document) -> str:
    chosen = document.option(COMPARED)
    if chosen == "new" and document.new_rows is None:
        chosen = None
    if chosen == "column" and document.option(COLUMN) not in document.table:
        chosen = None
    return chosen or ("selection" if document.selection or document.new_rows is None else "new")


def splitting_columns(document: Document) -> list[Column]:
    return [each for each in document.table.fields[:500] if can_relate(each)]


def split(plan: Plan) -> Request[Split]:
    document, data = plan.document, plan.all_data
    option, kind = document.option, kind_of(plan.document)
    if kind == "new":
        return Request(_from_files, data, new_rows.prepared(plan))
    if kind == "column":
        return Request(_by_column, data, option(COLUMN), option(LABEL))
    if kind == "halves":
        return Request(_halves, data, option(SEED))
    return Request(_selected, data, document.selection)


def _whole(data: Dataset, kind: str, names: tuple[str, str]) -> Split:
    """The rows in use and the held-out ones, not yet split."""
    parts = [data, *filter(None, [data.held_out])]
    rows = np.concatenate([each.rows for each in parts])
    points = Points(np.vstack([each.points.values for each in parts]), data.points.features, rows)
    columns = [each.take(rows) for each in describing_columns(data.table)]
    is_held = np.arange(len(rows)) >= len(data)
    return Split(names, columns, points, is_held, is_held, kind)


def _selected(data: Dataset, selection: Rows) -> Split:
    if not selection:
        raise KernelvizError("Lasso some rows in the projection, or choose two groups above.")
    is_held = data.held_out and len(data.held_out.positions_of(selection.positions))
    whole = _whole(
        data if is_held else replace(data, held_out=None), "selection", ("selected", "the rest")
    )
    return replace(
        whole, is_first=np.isin(np.asarray(whole.points.source_rows), selection.positions)
    )


def _halves(data: Dataset, seed: int) -> Split:
    whole = _whole(data, "halves", ("one random half", "the other"))
    order = np.random.default_rng([seed, 1]).permutation(len(whole.points))
    return replace(whole, is_first=order < len(order) // 2)


def chosen_label(column: Column, label: str | None) -> str:
    return label if label is not None and label in column.levels else column.levels[0]


def _by_column(data: Dataset, name: str, label: str | None) -> Split:
    whole = _whole(data, "column", ("", ""))
    column = data.table.column(name).take(np.asarray(whole.points.source_rows))
    if not len(known := np.flatnonzero(~column.missing)):
        raise KernelvizError(f"“{name}” is empty in the rows in use.")
    column = column.take(known)
    if column.is_labels:
        label = chosen_label(column, label)
        is_first, others = column.values == column.levels.index(label), set(column.levels) - {label}
        names = label, others.pop() if len(others) == 1 else f"not {label}"
    else:
        middle = np.argsort(column.values)[(len(known) - 1) // 2]
        is_top = column.values[middle] == column.values.max()
        cut, signs = column.values[middle], "≥<" if is_top else ">≤"
        is_first = column.values >= cut if is_top else column.values > cut
        names = (
            f"{name} {signs[0]} {column.cell_text(middle)}",
            f"{signs[1]} {column.cell_text(middle)}",
        )
    columns = [each.take(known) for each in whole.columns if each.name != name]
    return Split(
        names, columns, whole.points.take(known), is_first, whole.is_unseen[known], "column", name
    )


def _from_files(data: Dataset, new: NewPoints) -> Split:
    whole = _whole(data, "new", ("new rows", "the first file"))
    pairs = (
        (new.table.column(each.name), each) for each in whole.columns if each.name in new.table
    )
    columns = [
        _stacked(theirs.take(new.rows), ours)
        for theirs, ours in pairs
        if theirs.kind == ours.kind or (theirs.is_labels and ours.is_labels)
    ]
    points = new.points.with_values(np.vstack([new.points.values, whole.points.values]))
    is_new = np.arange(len(points)) < len(new.points)
    return Split(
        whole.names, columns, points, is_new, np.append(is_new[is_new], whole.is_unseen), "new"
    )


def _stacked(first: Column, second: Column) -> Column:
    if not first.is_labels:
        return replace(second, values=np.concatenate([first.values, second.values]))
    places = {level: at for at, level in enumerate(dict.fromkeys([*second.levels, *first.levels]))}
    codes = np.array([*map(places.get, first.levels), -1])[first.values]
    return replace(second, values=np.concatenate([codes, second.values]), levels=tuple(places))


def traits(plan: Plan) -> Request[list[Trait]]:
    return Request(_traits, split(plan))


def _traits(split: Split) -> list[Trait]:
    return traits_of(split.columns, np.flatnonzero(split.is_first), np.flatnonzero(~split.is_first))


@dataclass(frozen=True, eq=False)
class Tested:
    found: Discrepancy
    has_p_value: bool
    notes: tuple[str, ...]


def tested(plan: Plan) -> Request[Tested]:
    document = plan.document
    holdout, is_tuned = document.preparation.holdout, document.is_tuned
    is_fair = holdout.is_random and not document.saw_held_out
    is_tuned = is_tuned and "kernel" not in document.guessed
    return Request(_tested, split(plan), document.kernel, is_tuned, is_fair, method_of(plan))


def _tested(split: Split, kernel: Kernel, is_tuned: bool, is_fair: bool, method: Method) -> Tested:
    """A p-value holds only if these rows' cells chose neither the kernel nor the groups."""
    points, is_first, notes = split.points, split.is_first, []
    if split.column in points.names:
        if len(points.names) == 1:
            raise KernelvizError(
                f"“{split.column}” is the only feature, so nothing else can differ."
            )
        points = points.with_values(points.values.copy())
        points.values[:, points.columns_of(split.column)] = 0.0
        notes.append(f"“{split.column}” itself is left out.")
    has_p_value = split.kind != "selection"
    if not has_p_value:
        notes.append("Rows that were picked by eye always differ, so there is no p-value.")
    elif is_tuned and split.kind != "halves":
        unseen = is_first[split.is_unseen]
        if is_fair and min(unseen.sum(), (~unseen).sum()) >= _LEAST_HELD:
            points, is_first = points.take(split.is_unseen), unseen
            notes.append("Only rows that the kernel was not tuned on are tested.")
        elif points.has_items:
            has_p_value = False
            notes.append("The kernel was tuned on these rows, so there is no p-value.")
        else:
            kernel = RBF(scales_of(points).median_distance)
            notes.append("The kernel was tuned on these rows, so a plain RBF stands in for it.")
    most = rows_for(_TESTED_ROWS, method, split.points)
    found = mmd_of(kernel, points.take(is_first), points.take(~is_first), most=most)
    return Tested(found, has_p_value, (*notes, *found.notes))
