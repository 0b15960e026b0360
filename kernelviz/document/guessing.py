"""Edits that look at the rows to choose a value, and so belong in the background."""

from contextlib import suppress
from dataclasses import replace

from kernelviz.blas import single_threaded
from kernelviz.data import roles
from kernelviz.data.holdout import Holdout, held_part, marks_split
from kernelviz.data.preparation import prepare
from kernelviz.data.splitting import kennard_stone, random_fifth
from kernelviz.document import edits
from kernelviz.document.document import Document
from kernelviz.errors import KernelvizError, counted, listing, quoted_listing
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.items.molecules import INSTALL_ADVICE, has_rdkit
from kernelviz.methods.tuning.guesses import guessed_recipe, sized_as_prior, sized_to_one


def hold_out_fifth(document: Document) -> Document:
    data = prepare(document.table, replace(document.preparation, holdout=Holdout()))
    return edits.set_holdout(document, random_fifth(data, document.validation.group))


def hold_out_by_kennard_stone(document: Document) -> Document:
    data = prepare(document.table, replace(document.preparation, holdout=Holdout()))
    return edits.set_holdout(document, kennard_stone(data))


def with_model(document: Document, kind: str) -> Document:
    """The kernel and λ are multiplied alike to suit it, so that ridge and a GP keep one mean."""
    after, before = edits.set_model(document, kind=kind), document.model
    is_guessed = document.guessed >= {"kernel", "lambda"}  # The guesses agree already.
    if is_guessed or not before.has_loo or after.model == before:
        return after
    recipe, is_sized = after.recipe, before.is_generative or document.is_tuned
    if after.model.is_generative or (is_sized and not after.model.has_loo):
        sized = sized_as_prior if after.model.is_generative else sized_to_one
        with suppress(KernelvizError), single_threaded():
            recipe = sized(recipe, prepare(document.table, document.preparation))
    guessed = after.guessed - {"kernel", "lambda"} if after.model.has_loo else after.guessed
    return replace(after.with_recipe(recipe), guessed=guessed)


def with_guesses(document: Document) -> Document:
    """Fit σ and λ to the data, where the user has not set them."""
    if not document.guessed & {"kernel", "lambda"}:
        return document
    try:
        data = prepare(document.table, document.preparation)
        with single_threaded():
            guesses = "kernel" in document.guessed, "lambda" in document.guessed
            return document.with_recipe(guessed_recipe(document.recipe, data, *guesses))
    except KernelvizError:
        return document  # The views meet the same problem, and each says so in its own place.


def _wants_items(kernel: Kernel) -> bool:
    return any(kind != "molecules" for _, kind in kernel.kinds_wanted())


def with_whole_table(document: Document) -> Document:
    """Guessed features take in categories, dates and rows with gaps, as without a kernel."""
    if "features" not in document.guessed or _wants_items(document.kernel):
        return document
    document = replace(document, guesses_whole_table=True)
    features = edits.guessed_features(document, document.preparation.target)
    fills = len(features) > 1
    steps = {"features": features, "fill": fills, "keeps_label_gaps": fills}
    return with_guesses(edits.set_preparation(document, **steps))


def offered_holdout(document: Document) -> tuple[str, Holdout] | None:
    """A note, and the hold-out that it offers, where a column marks the test rows."""
    preparation = document.preparation
    marking = (c for c in document.table.fields if c.name != preparation.target and marks_split(c))
    if preparation.holdout.is_set or (column := next(marking, None)) is None:
        return None
    is_held, label = held_part(column)
    rows = f"{counted(int(is_held.sum()), 'row')} where it is “{label}”"
    text = f"“{column.name}” seems to mark a test set. The {rows} can be held out"
    return f"{text} (--hold-out {column.name}).", Holdout(column=column.name)


def guess_notes(document: Document) -> list[str]:
    """What the first guess left out, so that nothing is dropped in silence."""
    preparation, table = document.preparation, document.table
    columns = [table.column(name) for name in preparation.features]
    ids = [column.name for column in columns if roles.names_rows(column)]
    if "features" not in document.guessed:
        advice = "A fit cannot carry that over to new rows; untick it in Features."
        return [f"{quoted_listing(ids)}: only names the rows. {advice}"] if ids else []
    used = {*preparation.features, preparation.target, preparation.holdout.column}
    by_reason: dict[str, list[str]] = {}
    for column in table.fields:
        if column.name not in used and (
            reason := roles.unused_reason(column, document.guesses_whole_table)
        ):
            by_reason.setdefault(reason, []).append(f"“{column.name}”")
    notes = [
        f"Not used as a feature: {listing(names)} ({why})." for why, names in by_reason.items()
    ]
    notes += filter(None, [roles.passed_over(table, preparation.target)])
    kinds = {column.item_kind or column.kind for column in columns}
    for name in (column.name for column in columns if roles.holds_molecules(column)):
        if not has_rdkit():
            notes.append(f"“{name}” holds SMILES, which are compared as text. {INSTALL_ADVICE}")
    if kinds == {"a matrix"}:
        notes.append("The table is taken as a square matrix. Choose other features to undo that.")
    if kinds == {"category"} and not document.guesses_whole_table:
        notes.append("There is no numeric column to use, so the categories are the features.")
    return notes
