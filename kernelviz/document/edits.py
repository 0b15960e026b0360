"""Pure edits: each takes a document and returns a new one."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from kernelviz.data import roles
from kernelviz.data.computed import inputs_of, recomputed, sources_of
from kernelviz.data.holdout import Holdout
from kernelviz.data.rows import Rows
from kernelviz.data.samples import sample_table
from kernelviz.data.splitting import group_names
from kernelviz.data.table import Column, Table
from kernelviz.document.document import (
    COMPARED,
    HELD_ROW,
    Document,
    ExplainedRow,
    Generated,
    Pin,
    Suggestion,
)
from kernelviz.document.item_columns import with_columns_for
from kernelviz.errors import KernelvizError
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.stationary import RBF
from kernelviz.kernels.tree import walk
from kernelviz.methods.models.fit import checked_lambda
from kernelviz.methods.models.recipe import Recipe
from kernelviz.methods.models.registry import changed

MOST_PINS = 8


def set_kernel(document: Document, kernel: Kernel) -> Document:
    if kernel == document.kernel:
        return document
    document = with_columns_for(document, kernel)
    return replace(document, kernel=kernel, guessed=document.guessed - {"kernel"})


def set_lambda(document: Document, lam: float) -> Document:
    return replace(document, lam=checked_lambda(lam), guessed=document.guessed - {"lambda"})


def set_recipe(document: Document, recipe: Recipe, is_tuned: bool = False) -> Document:
    if document.preparation.task not in recipe.model.tasks:
        raise KernelvizError(f"{recipe.model.title} does not suit {document.preparation.task}.")
    edited = set_kernel(document, recipe.kernel).with_recipe(recipe)
    guessed = edited.guessed - {"lambda"}
    return replace(edited, guessed=guessed, is_tuned=is_tuned or document.is_tuned)


def set_penalty(document: Document, value: float, is_tuned: bool = False) -> Document:
    """λ, the noise or C, whichever the model has."""
    return set_recipe(document, document.recipe.with_penalty(value), is_tuned)


def set_model(document: Document, **changes: object) -> Document:
    recipe = replace(document.recipe, model=changed(document.model, **changes))
    return replace(set_recipe(document, recipe), guessed=document.guessed)


def use_suggestion(document: Document, suggestion: Suggestion) -> Document:
    """It was found as a Gaussian process, so a regression by ridge becomes one."""
    if suggestion.is_log is not None:
        in_logs = set_preparation(document, log_target=suggestion.is_log)
        document = replace(in_logs, suggestions=document.suggestions)
    is_gp = document.preparation.task == "regression" and document.model.has_loo
    model = changed(document.model, kind="gp") if is_gp else document.model
    lam = suggestion.noise if model.has_loo else document.lam
    return set_recipe(document, Recipe(suggestion.kernel, lam, document.intercept, model), True)


def set_horizon(document: Document, horizon: float) -> Document:
    return replace(document, horizon=checked_lambda(horizon, "The horizon"))


def set_holdout(document: Document, holdout: Holdout) -> Document:
    is_new = holdout.mask(document.table) & ~document.preparation.holdout.mask(document.table)
    saw = document.is_tuned and (is_new.any() or (document.saw_held_out and holdout.is_set))
    document = replace(document, saw_held_out=bool(saw))
    features = tuple(name for name in document.preparation.features if name != holdout.column)
    return set_preparation(document, holdout=holdout, features=features)


def pin(document: Document) -> Document:
    if len(document.pins) >= MOST_PINS:
        raise KernelvizError(f"{MOST_PINS} kernels can be pinned. Unpin one first.")
    return replace(document, pins=tuple(dict.fromkeys([*document.pins, document.as_pin])))


def unpin(document: Document, pin: Pin) -> Document:
    return replace(document, pins=tuple(each for each in document.pins if each != pin))


def restore_pin(document: Document, pin: Pin) -> Document:
    preparation = pin.in_place_of(document).preparation
    if preparation.features != document.preparation.features:
        document = set_features(document, preparation.features)
    return set_recipe(set_preparation(document, **vars(preparation)), pin.recipe)


def set_preparation(document: Document, **changes: object) -> Document:
    preparation = replace(document.preparation, **changes)  # type: ignore[arg-type]
    if preparation.task not in document.model.tasks:
        document = replace(document, model=changed(document.model, kind="ridge"))
    before = document.preparation
    if (preparation.target, preparation.task) != (before.target, before.task):
        document = replace(document, cutoff=None)
    suggestions = document.suggestions if preparation == document.preparation else ()
    return replace(document, preparation=preparation, suggestions=suggestions)


def set_features(document: Document, names: Iterable[str]) -> Document:
    chosen = {document.table.column(name).name for name in names} - {document.preparation.target}
    features = tuple(name for name in document.table.columns if name in chosen)
    document = set_preparation(document, features=features)
    return replace(document, guessed=document.guessed - {"features"})


def set_channels(document: Document, channels: Mapping[str, bool]) -> Document:
    """Each channel of a spectrum is used or not. Other features stay.

    A kernel that names the channels would no longer fit them, so it gives way to a first guess.
    """
    if sum(channels.values()) < 3:
        raise KernelvizError("That leaves under three channels. Drag across a wider band.")
    others = (name for name in document.preparation.features if name not in channels)
    edited = set_features(document, [*others, *filter(channels.__getitem__, channels)])
    has_scales = any(isinstance(getattr(n, "sigma", None), tuple) for _, n in walk(document.kernel))
    if edited.preparation == document.preparation or not (
        has_scales or document.kernel.columns_used()
    ):
        return edited
    return replace(
        edited, kernel=RBF(), guessed=edited.guessed | {"kernel", "lambda"}, is_tuned=False
    )


def add_column(document: Document, column: Column) -> Document:
    """A computed one. It becomes a feature, unless it draws on the target."""
    document = _with_columns(document, [*document.table.fields, column])
    if document.preparation.target in sources_of(column.name, document.table):
        return replace(document, guessed=document.guessed - {"features"})
    features = (*document.preparation.features, column.name)
    return set_preparation(set_features(document, features), features=features)


def remove_column(document: Document, name: str) -> Document:
    table, preparation = document.table, document.preparation
    users = {
        "the target": name == preparation.target,
        "the validation": name
        in (preparation.holdout.column, *group_names(document.validation.group)),
        "a pin": any(name in pin.preparation.features for pin in document.pins),
        "another formula": any(name in inputs_of(each, table) for each in table.fields),
    }
    if user := next(filter(users.get, users), None):
        raise KernelvizError(f"“{name}” cannot be removed while {user} uses it.")
    document = set_features(document, (each for each in preparation.features if each != name))
    return _with_columns(document, (each for each in table.fields if each.name != name))


def guessed_features(document: Document, target: str | None) -> tuple[str, ...]:
    guess = roles.whole_table_features if document.guesses_whole_table else roles.guess_features
    splitter = document.preparation.holdout.column
    return _apart_from(
        target, (n for n in guess(document.table, target) if n != splitter), document.table
    )


def _apart_from(target: str | None, names: Iterable[str], table: Table) -> tuple[str, ...]:
    """Without the target, and whatever is computed from it."""
    leaks = {c.name for c in table.fields if c.formula and target in sources_of(c.name, table)}
    return tuple(name for name in names if name != target and name not in leaks)


def set_target(document: Document, name: str | None) -> Document:
    table = document.table
    task = document.preparation.task if name is None else roles.guess_task(table.column(name))
    features = _apart_from(name, document.preparation.features, table)
    if ("features" in document.guessed and name is not None) or not features:
        features = guessed_features(document, name)
    return set_preparation(document, target=name, task=task, features=features)


def select(document: Document, rows: Rows) -> Document:
    """One row becomes the row that is explained, and several become the group that is compared."""
    if len(rows) == 1 and rows != document.selection:
        document = replace(document, explained=ExplainedRow(row=int(rows.positions[0])))
    if len(rows) > 1:
        document = document.with_option(COMPARED, None)
    return replace(document, selection=rows)


def exclude_selection(document: Document) -> Document:
    excluded = document.preparation.excluded | document.selection
    if len(document.table) - len(excluded) < 2:
        raise KernelvizError("A kernel compares rows, so the last two cannot be excluded.")
    return select(set_preparation(document, excluded=excluded), Rows())


def restore_excluded(document: Document) -> Document:
    """The rows come back selected, so that they can be seen."""
    excluded = document.preparation.excluded
    return select(set_preparation(document, excluded=Rows()), excluded) if excluded else document


def regenerate(document: Document, generated: Generated) -> Document:
    table = sample_table(generated.sample, generated.size, generated.noise)
    document = set_preparation(document, excluded=document.preparation.excluded.below(len(table)))
    selection = document.selection.below(len(table))
    return replace(document, table=table, generated=generated, selection=selection)


def _with_columns(document: Document, columns: Iterable[Column]) -> Document:
    return replace(document, table=recomputed(document.table.with_fields(columns)), generated=None)


def add_point(document: Document, cells: Mapping[str, float | str]) -> Document:
    """Append a row; the columns not named are missing. A new label becomes a new class."""

    def extended(column: Column) -> Column:
        cell, levels = cells.get(column.name), column.levels
        value: object = cell
        if column.is_labels:
            levels += () if cell is None or str(cell) in levels else (str(cell),)
            value = -1 if cell is None else levels.index(str(cell))
        new = np.array([value], dtype=column.values.dtype)
        return replace(column, values=np.concatenate([column.values, new]), levels=levels)

    return _with_columns(document, map(extended, document.table.fields))


def move_point(document: Document, row: int, cells: Mapping[str, float]) -> Document:
    def moved(column: Column) -> Column:
        if column.name not in cells:
            return column
        values = column.values.copy()
        values[row] = cells[column.name]
        return replace(column, values=values)

    return _with_columns(document, map(moved, document.table.fields))


def erase_points(document: Document, rows: Rows) -> Document:
    if not len(rows):
        return document
    if len(document.table) - len(rows) < 2:
        raise KernelvizError("A kernel compares rows, so the last two cannot be erased.")
    if any(column.role == "matrix" for column in document.table.fields):
        # Without a row, the matrix would no longer be square.
        return replace(
            exclude_selection(select(document, rows)), selection=document.selection - rows
        )
    kept = np.delete(np.arange(len(document.table)), rows.positions)
    document = _with_columns(document, document.table.take(kept).fields)
    if (held := document.option(HELD_ROW)) is not None:
        still_held = Rows([held]).after_removing(rows).positions.tolist()
        document = document.with_option(HELD_ROW, still_held[0] if still_held else None)
    if (explained := document.explained).source == "table" and explained.row is not None:
        still_there = Rows([explained.row]).after_removing(rows).positions.tolist()
        moved = replace(explained, row=still_there[0]) if still_there else ExplainedRow()
        document = replace(document, explained=moved)
    excluded = document.preparation.excluded
    holdout = document.preparation.holdout
    document = set_preparation(
        document,
        excluded=excluded.after_removing(rows),
        holdout=replace(holdout, rows=holdout.rows.after_removing(rows)),
    )
    return replace(document, selection=document.selection.after_removing(rows))
