"""Requests for the two groups of rows that are compared."""

from dataclasses import dataclass, replace

import numpy as np

from kernelviz.data.matching import NewPoints
from kernelviz.data.preparation import Dataset
from kernelviz.data.rows import Rows
from kernelviz.data.table import Column
from kernelviz.document.document import COMPARED, Document, Option
from kernelviz.engine.answers.groups import describing_columns
from kernelviz.engine.plan import Plan
from kernelviz.engine.reports import new_rows
from kernelviz.engine.requests import Request
from kernelviz.errors import KernelvizError
from kernelviz.kernels.points import Points
from kernelviz.methods.comparing.relations import can_relate

COLUMN = Option("differences.column", None, str)
LABEL = Option("differences.label", None, str)
SEED = Option("differences.seed", 0, range(10**6))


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
        raise KernelvizError(
            "No rows are selected. In the window, lasso some, or compare two other groups."
        )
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
