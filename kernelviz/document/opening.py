"""Makes a document whose first picture already means something."""

import csv
from contextlib import suppress
from dataclasses import dataclass, replace
from os import PathLike

from kernelviz.blas import single_threaded
from kernelviz.data import roles
from kernelviz.data.computed import computed_column, values_of
from kernelviz.data.holdout import Holdout
from kernelviz.data.items import as_matrix, looks_like_matrix
from kernelviz.data.joining import has_heading, joined
from kernelviz.data.matching import aligned
from kernelviz.data.names import numbered_names
from kernelviz.data.origin import NO_OPTIONS, Origin, ReadOptions, Source
from kernelviz.data.preparation import prepare
from kernelviz.data.reading import file_source, read_source
from kernelviz.data.reading.source.companions import is_opened_with
from kernelviz.data.rows import Rows
from kernelviz.data.samples import SAMPLES, sample_table
from kernelviz.data.second_file import read_like
from kernelviz.data.series import clock_of
from kernelviz.data.spectra import needed_columns
from kernelviz.data.splitting import group_names
from kernelviz.data.steps import SCALES, Preparation, Scale
from kernelviz.data.table import Table
from kernelviz.data.target import Task, target_from_column
from kernelviz.document import edits
from kernelviz.document.document import (
    BAND_LEVEL,
    HELD_ROW,
    Document,
    ExplainedRow,
    Generated,
    Guess,
)
from kernelviz.document.guessing import hold_out_by_kennard_stone, hold_out_fifth, with_guesses
from kernelviz.document.kernel_columns import shaped_for, with_features_for
from kernelviz.document.questions import set_cutoff
from kernelviz.document.workspace import is_workspace, read_workspace
from kernelviz.errors import KernelvizError, counted, listing
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.stationary import RBF
from kernelviz.kernels.text import parse
from kernelviz.methods.scoring.thresholds import Cutoff
from kernelviz.methods.scoring.validation import Validation
from kernelviz.methods.solvers.choosing import Method
from kernelviz.methods.tuning.recipes import Aim, tune_recipe

FIRST_SAMPLE = "moons"

_EVERYTHING: frozenset[Guess] = frozenset({"features", "kernel", "lambda"})


@dataclass(frozen=True)
class Choices:
    """What the user asks for on opening. Whatever is None is guessed."""

    kernel: Kernel | None = None
    features: tuple[str, ...] | None = None
    target: str | None = None
    task: Task | None = None
    scale: Scale | None = None
    lam: float | None = None
    intercept: bool | None = None
    method: Method | None = None
    model: tuple[tuple[str, object], ...] = ()
    """Fields of the model, with their values."""
    validation: Validation | None = None
    holdout: Holdout | None = None
    horizon: float | str | None = None
    """In the feature's own units, or a text such as “24 months”."""
    level: float | None = None
    computed: tuple[str, ...] = ()
    """Formulas of columns to add."""
    holds_out_spread: bool = False
    """By Kennard–Stone."""
    optimise: Aim | None = None
    guess_target: bool = True
    whole_table: bool = False
    """Whether guessed features take in categories, dates and rows with gaps. A given kernel may
    count on the numbers alone, so with one they do not."""
    holds_out_fifth: bool = False
    refits: bool | None = None
    cutoff: Cutoff | None = None
    steps: tuple[tuple[str, object], ...] = ()
    """Further fields of the preparation, with their values."""
    reading: ReadOptions = NO_OPTIONS
    labels: str | PathLike[str] | None = None
    """A second file, whose columns are added."""


NO_CHOICES, WHOLE_TABLE = Choices(), Choices(whole_table=True)


def open_path(path: str | PathLike[str], choices: Choices = NO_CHOICES) -> Document:
    """A saved workspace, or a file of data."""
    if not is_workspace(path):
        if choices.labels and is_opened_with(choices.labels, path):
            choices = replace(choices, labels=None)
        return open_table(table_at(path, choices.reading), choices)
    saved = read_workspace(path)
    document = saved if choices.reading == NO_OPTIONS else read_again(saved, choices.reading)
    document = with_labels(document, choices.labels) if choices.labels else document
    document = _chosen(document, choices)
    is_same = (document.preparation, document.recipe) == (saved.preparation, saved.recipe)
    return _optimised(document if is_same else with_guesses(document), choices.optimise)


def table_at(path: str | PathLike[str], options: ReadOptions = NO_OPTIONS) -> Table:
    if is_workspace(path):
        return open_path(path, Choices(reading=options)).table
    return read_source(file_source(path), options)


def can_read_again(table: Table) -> bool:
    """A workspace keeps a small source, and of a large one only the table."""
    source = table.origin.source if table.origin else None
    return source is not None and (source.content is not None or source.path is not None)


def read_again(document: Document, options: ReadOptions) -> Document:
    """Read the document's source with other options, keeping whatever still applies."""
    before, preparation = document.table, document.preparation
    if before.origin is None or not can_read_again(before):
        raise KernelvizError("This table has no file behind it to read again.")
    table = read_source(before.origin.source, options)
    for column in (each for each in before.fields if each.formula and each.name not in table):
        with suppress(KernelvizError):
            table = table.with_fields(
                [*table.fields, replace(column, values=values_of(column.formula, table))]
            )
    with suppress(KernelvizError):
        was_matrix = any(column.role == "matrix" for column in before.fields)
        table = as_matrix(table, preparation.target) if was_matrix else table
    named = preparation.target, preparation.holdout.column, *group_names(document.validation.group)
    used = [*preparation.features, *filter(None, named)]
    is_alike = all(n in table and table.column(n).kind == before.column(n).kind for n in used)
    if not is_alike or ("features" in document.guessed and table.columns != before.columns):
        kernel = None if "kernel" in document.guessed else document.kernel
        choices = Choices(kernel, whole_table=document.guesses_whole_table)
        return replace(
            open_table(table, choices), lineage=document.lineage, lecture=document.lecture
        )
    pins = (pin for pin in document.pins if all(name in table for name in pin.preparation.features))
    document = replace(document, table=table, pins=tuple(pins))
    if len(table) != len(before):  # The rows have other numbers now.
        document = edits.select(edits.set_preparation(document, excluded=Rows()), Rows())
        document = edits.set_preparation(
            document, holdout=replace(preparation.holdout, rows=Rows(), is_random=False)
        )
        document = replace(document.with_option(HELD_ROW, None), explained=ExplainedRow())
    if "features" in document.guessed:
        document = edits.set_preparation(
            document, features=edits.guessed_features(document, preparation.target)
        )
    return with_guesses(document)


def new_rows_at(
    path: str | PathLike[str],
    first: Table,
    features: tuple[str, ...],
    options: ReadOptions = NO_OPTIONS,
) -> Table:
    if is_workspace(path):
        return table_at(path, options)
    return read_like(file_source(path), first, features, options)


def with_new_rows(
    document: Document, path: str | PathLike[str], options: ReadOptions = NO_OPTIONS
) -> Document:
    """The file is read as the first one was, where it leaves that open."""
    features = needed_columns(document.table, document.preparation)
    table = aligned(new_rows_at(path, document.table, features, options), document.table, features)
    explained = ExplainedRow() if document.explained.source == "new" else document.explained
    return replace(document, new_rows=table, explained=explained)


def _with_labels(table: Table, path: str | PathLike[str]) -> Table:
    other = table_at(path)
    if other.origin and other.origin.found.format in ("text", "workbook"):
        options = ReadOptions(header=False, skip_rows=other.origin.found.skip_rows)
        header = has_heading(table, table_at(path, options))
        if header not in (None, other.origin.found.header):
            other = table_at(path, replace(options, header=header))
    if other.columns == numbered_names(len(other.fields)):
        other = other.with_fields([*other.fields[:-1], replace(other.fields[-1], name="label")])
    # Reading the first file again would lose these columns, so only its findings are kept.
    origin = table.origin or Origin(Source(table.name))
    origin = replace(origin, source=Source(origin.source.name), joined=(*origin.joined, other.name))
    return replace(joined(table, other), origin=origin)


def with_labels(document: Document, path: str | PathLike[str]) -> Document:
    """Add a second file's columns. The last that can be the target becomes it."""
    table = _with_labels(document.table, path)
    added = [c for c in table.fields[len(document.table.fields) :] if roles.can_be_target(c)]
    document = replace(
        document, table=table, generated=None, guessed=document.guessed - {"features"}
    )
    return with_guesses(edits.set_target(document, added[-1].name) if added else document)


def open_table(table: Table, choices: Choices = NO_CHOICES) -> Document:
    if choices.kernel is not None:
        table = shaped_for(table, choices.kernel, choices.target)
    elif choices.features is None and looks_like_matrix(table, choices.target):
        table = as_matrix(table, choices.target)
    added = table.with_fields([])
    if choices.labels is not None:
        own, table = len(table.fields), _with_labels(table, choices.labels)
        added = table.with_fields(table.fields[own:])
    target = choices.target if choices.target in table or not choices.computed else None
    if target is None and choices.guess_target:
        target = roles.guess_target(table)
        if target not in added:
            target = next((c.name for c in added.fields[::-1] if roles.can_be_target(c)), target)
        target = None if target in (choices.features or ()) else target
    is_whole = choices.whole_table and choices.kernel is None
    document = Document(
        table, Preparation(), RBF(), guessed=_EVERYTHING, guesses_whole_table=is_whole
    )
    preparation = Preparation(edits.guessed_features(document, target), target)
    if is_whole and len(preparation.features) > 1:  # A row with its one cell missing says nothing.
        preparation = replace(preparation, fill=True, keeps_label_gaps=True)
    if target is not None:
        preparation = replace(preparation, task=roles.guess_task(table.column(target)))
    document = _chosen(replace(document, preparation=preparation), choices)
    if len(table) < 2:
        raise KernelvizError(
            f"“{table.name}” has {counted(len(table), 'row')}. A kernel compares rows, so it"
            " needs two or more."
        )
    if not document.preparation.features:
        raise KernelvizError(
            f"“{table.name}” has no column to use as a feature."
            f" It has {listing(f'“{c.name}” ({c.kind})' for c in table.fields)}."
        )
    return _optimised(with_guesses(document), choices.optimise)


def _optimised(document: Document, aim: Aim | None) -> Document:
    if aim is None:
        return document
    with single_threaded():
        tuned = tune_recipe(document.recipe, prepare(document.table, document.preparation), aim)
    table = replace(document.table, notes=(*document.table.notes, *tuned.notes))
    return edits.set_recipe(replace(document, table=table), tuned.recipe, is_tuned=True)


def open_sample(key: str = FIRST_SAMPLE, choices: Choices = NO_CHOICES) -> Document:
    table, sample = sample_table(key), SAMPLES[key]
    preparation = Preparation(sample.features, sample.target, sample.task, sample.scale)
    generated = Generated(key, len(table), sample.default_noise) if sample.generated else None
    document = Document(table, preparation, RBF(), generated=generated, guessed=_EVERYTHING)
    if not sample.generated:  # Another target then gets its features as it would from a file.
        document = replace(document, guesses_whole_table=choices.kernel is None)
    if sample.kernel:
        document = replace(document, kernel=parse(sample.kernel), guessed=_EVERYTHING - {"kernel"})
    return _optimised(with_guesses(_chosen(document, choices)), choices.optimise)


def _chosen(document: Document, choices: Choices) -> Document:
    if choices.scale not in (None, *SCALES):
        raise KernelvizError(f'scale must be "standard" or "none", not {choices.scale!r}.')
    for text in choices.computed:
        document = edits.add_column(document, computed_column(text, document.table))
    if choices.target not in (None, document.preparation.target):
        document = edits.set_target(document, choices.target)
    if choices.features is not None:
        if choices.target in choices.features:
            raise KernelvizError(f"“{choices.target}” cannot be both the target and a feature.")
        if not choices.features:
            raise KernelvizError("Choose at least one feature.")
        if document.preparation.target in choices.features:
            document = edits.set_target(document, None)
        if len(set(choices.features)) < len(choices.features):
            raise KernelvizError("A feature is named twice.")
        # The order given stands, since x1, x2, … and lists of σ count along it.
        document = edits.set_features(document, choices.features)
        document = edits.set_preparation(document, features=choices.features)
    for name in ("task", "scale"):
        if (value := getattr(choices, name)) is not None:
            document = edits.set_preparation(document, **{name: value})
    document = edits.set_preparation(document, **dict(choices.steps))
    _check_steps(document, dict(choices.steps))
    if (choices.target or choices.task) and (target := document.preparation.target):
        target_from_column(document.table.column(target), document.preparation.task)
    if choices.kernel is not None:
        document = document if choices.features else with_features_for(document, choices.kernel)
        document = replace(document, kernel=choices.kernel, guessed=document.guessed - {"kernel"})
    if choices.lam is not None:
        document = edits.set_lambda(document, choices.lam)
    document = edits.set_model(document, **dict(choices.model))
    if choices.holdout is not None:
        document = edits.set_holdout(document, choices.holdout)
    if isinstance(horizon := choices.horizon, str):
        horizon = clock_of(prepare(document.table, document.preparation)).length_of(horizon)
    if horizon is not None:
        document = edits.set_horizon(document, horizon)
    if choices.level is not None:
        document = document.with_option(BAND_LEVEL, choices.level)
    if choices.validation is not None:
        document = replace(document, validation=_resolved(choices.validation, document.table))
    if choices.holds_out_fifth:
        document = hold_out_fifth(document)
    if choices.holds_out_spread:
        document = hold_out_by_kennard_stone(document)
    if choices.refits is not None:
        document = replace(document, refits=choices.refits)
    if choices.cutoff is not None:
        document = set_cutoff(document, choices.cutoff)
    if choices.method is not None:
        document = replace(document, method=choices.method)
    return document if choices.intercept is None else replace(document, intercept=choices.intercept)


def _resolved(validation: Validation, table: Table) -> Validation:
    """A group that names no one column may list several. An unknown name is refused here."""
    group = validation.group
    if group is None or group in table:
        return validation
    if isinstance(group, str):
        group = tuple(
            next(csv.reader([" ".join(group.splitlines())], skipinitialspace=True), [group])
        )
    names = tuple(table.column(name).name for name in group or [""])
    return replace(validation, group=names if names[1:] else names[0])


def _check_steps(document: Document, steps: dict[str, object]) -> None:
    preparation, table = document.preparation, document.table
    for name in preparation.log if "log" in steps else ():
        if table.column(name).kind != "number" or name not in preparation.features:
            raise KernelvizError(f"“{name}” is not a numeric feature, so cannot be put in logs.")
    if "window" in steps and preparation.derivative is None:
        raise KernelvizError(
            "A window belongs to the Savitzky–Golay filter: give a derivative too."
        )
    if preparation.excluded != preparation.excluded.below(len(table)):
        last = preparation.excluded.positions[-1] + 1
        raise KernelvizError(f"Row {last:,} cannot be excluded: there are {len(table):,} rows.")
