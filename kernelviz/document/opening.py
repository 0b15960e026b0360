"""Makes a document whose first picture already means something."""

from dataclasses import dataclass, replace
from pathlib import Path

from kernelviz.data import roles
from kernelviz.data.preparation import SCALES, Preparation, Scale, prepare
from kernelviz.data.reading import read_table
from kernelviz.data.samples import SAMPLES, sample_table
from kernelviz.data.table import Table
from kernelviz.data.target import Task, target_from_column
from kernelviz.document import edits
from kernelviz.document.document import Document, Generated, Guess
from kernelviz.errors import KernelvizError, counted, listing
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.stationary import RBF
from kernelviz.kernels.text import parse
from kernelviz.methods.dense import DenseFactor
from kernelviz.methods.ridge import best_lambda
from kernelviz.methods.scales import scales_of

FIRST_SAMPLE = "moons"
GUESSING_ROWS = 600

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
    guess_target: bool = True


NO_CHOICES = Choices()


def open_path(path: str | Path, choices: Choices = NO_CHOICES) -> Document:
    return open_table(read_table(path), choices)


def open_table(table: Table, choices: Choices = NO_CHOICES) -> Document:
    target = choices.target
    if target is None and choices.guess_target:
        target = roles.guess_target(table)
        target = None if target in (choices.features or ()) else target
    preparation = Preparation(roles.guess_features(table, target), target)
    if target is not None:
        preparation = replace(preparation, task=roles.guess_task(table.column(target)))
    document = _chosen(Document(table, preparation, RBF(), guessed=_EVERYTHING), choices)
    if len(table) < 2:
        raise KernelvizError(
            f"“{table.name}” has {counted(len(table), 'row')}. A kernel compares rows, so it"
            " needs two or more."
        )
    if not document.preparation.features:
        raise KernelvizError(
            f"“{table.name}” has no column of numbers, dates or categories to use as a feature."
            f" It has {listing(f'“{c.name}” ({c.kind})' for c in table.fields)}."
        )
    return with_guesses(document)


def open_sample(key: str = FIRST_SAMPLE, choices: Choices = NO_CHOICES) -> Document:
    table, sample = sample_table(key), SAMPLES[key]
    preparation = Preparation(sample.features, sample.target, sample.task, sample.scale)
    generated = Generated(key, len(table), sample.default_noise) if sample.generated else None
    document = Document(table, preparation, RBF(), generated=generated, guessed=_EVERYTHING)
    if sample.kernel:
        document = replace(document, kernel=parse(sample.kernel), guessed=_EVERYTHING - {"kernel"})
    return with_guesses(_chosen(document, choices))


def _chosen(document: Document, choices: Choices) -> Document:
    if choices.scale not in (None, *SCALES):
        raise KernelvizError(f'scale must be "standard" or "none", not {choices.scale!r}.')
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
    if (choices.target or choices.task) and (target := document.preparation.target):
        target_from_column(document.table.column(target), document.preparation.task)
    if choices.kernel is not None:
        document = replace(document, kernel=choices.kernel, guessed=document.guessed - {"kernel"})
    if choices.lam is not None:
        document = edits.set_lambda(document, choices.lam)
    return document if choices.intercept is None else replace(document, intercept=choices.intercept)


def with_guesses(document: Document) -> Document:
    """Fit σ and λ to the data, where the user has not set them."""
    if not document.guessed & {"kernel", "lambda"}:
        return document
    try:
        data = prepare(document.table, document.preparation).sample(GUESSING_ROWS)
        if "kernel" in document.guessed:
            document = replace(document, kernel=scales_of(data.points).new_block(RBF))
        if "lambda" in document.guessed and data.target is not None:
            factor = DenseFactor(document.kernel, data.points)
            document = replace(document, lam=best_lambda(factor, data.target, document.intercept))
    except KernelvizError:
        pass  # The views meet the same problem, and each says so in its own place.
    return document


def guess_notes(document: Document) -> list[str]:
    """What the first guess left out, so that nothing is dropped in silence."""
    preparation, table = document.preparation, document.table
    if "features" not in document.guessed:
        return []
    by_reason: dict[str, list[str]] = {}
    for column in table.fields:
        is_used = column.name in preparation.features or column.name == preparation.target
        if not is_used and (reason := roles.unused_reason(column)):
            by_reason.setdefault(reason, []).append(f"“{column.name}”")
    notes = [
        f"Not used as a feature: {listing(names)} ({why})." for why, names in by_reason.items()
    ]
    kinds = {table.column(name).kind for name in preparation.features}
    if kinds == {"category"}:
        notes.append("There is no numeric column to use, so the categories are the features.")
    return notes
