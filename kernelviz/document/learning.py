"""Learn as edits of a document, which the window, the command line and Python all share."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from kernelviz.data.holdout import Holdout
from kernelviz.data.preparation import prepare
from kernelviz.data.roles import apart_from_entries, is_identifier
from kernelviz.data.spectra import PRETREATMENTS
from kernelviz.data.splitting import group_names
from kernelviz.document import edits
from kernelviz.document.document import Document
from kernelviz.document.guessing import hold_out_fifth
from kernelviz.document.pretreating import (
    TRIED_ROWS,
    better_pretreatments,
    wants_pretreating,
)
from kernelviz.errors import KernelvizError, quoted_listing
from kernelviz.methods.learning.gaps import informative_gaps
from kernelviz.methods.learning.learner import LearnedKernel, learn_kernel
from kernelviz.methods.models.recipe import Recipe
from kernelviz.methods.models.registry import changed

_LEAST_TO_HOLD_OUT = 50


@dataclass(frozen=True)
class Learning:
    """What Learn has found so far, and the rows that it has left unseen."""

    found: LearnedKernel
    holdout: Holdout
    gaps_apart: tuple[str, ...]
    features: tuple[str, ...]
    pretreatment: tuple[tuple[str, object], ...] = ()
    """Fields of the preparation, with their values."""

    def applied(self, document: Document) -> Document:
        """Its kernel was tuned for ridge, which a Gaussian process shares its mean with."""
        found, is_gp = self.found, document.model.is_generative
        model = changed(
            document.model, kind=document.model.kind if is_gp else "ridge", balanced=False
        )
        if self.holdout != document.preparation.holdout:
            document = replace(edits.set_holdout(document, self.holdout), refits=True)
        if self.features != document.preparation.features:
            document = edits.set_features(document, self.features)
        document = edits.set_preparation(
            document, gaps_apart=self.gaps_apart, **dict(self.pretreatment)
        )
        if document.preparation.task == "regression":
            document = edits.set_preparation(document, log_target=found.is_log)
        document = edits.set_recipe(document, Recipe(found.kernel, found.lam, True, model), True)
        is_quick = document.method.kind == "quick"
        method = replace(document.method, kind="auto") if is_quick else document.method
        guessed = document.guessed - {"kernel"}
        return replace(document, method=method, guessed=guessed, saw_held_out=False)


def _instead_of_items(document: Document) -> tuple[str, ...]:
    """Where the first guess took only items, such as molecules, the guess among the rest."""
    table, features = document.table, document.preparation.features
    if "features" not in document.guessed or not all(table.column(n).item_kind for n in features):
        return ()
    plain = [column for column in apart_from_entries(table) if not column.item_kind]
    target = document.preparation.target
    found = edits.guessed_features(replace(document, table=table.with_fields(plain)), target)
    return tuple(name for name in found if not is_identifier(table.column(name)))


def learn(
    document: Document,
    seconds: float | None = None,
    seed: int = 0,
    holds_out: bool = True,
    report: Callable[[Learning], object] = lambda _: None,
) -> Learning:
    """With `holds_out` it first sets a fifth aside, unless some rows are held out already.

    Only rows that did not choose the kernel can give it an honest score.
    """
    notes, group = [], document.validation.group
    if plain := _instead_of_items(document):
        items = quoted_listing(document.preparation.features)
        notes.append(f"Learn uses the numbers and categories, and not {items}. Suggest uses that.")
        document = edits.set_features(document, plain)
    if holds_out and not document.preparation.holdout.is_set:
        try:
            if len(document.table) < _LEAST_TO_HOLD_OUT:
                raise KernelvizError(f"The table has under {_LEAST_TO_HOLD_OUT} rows.")
            document = hold_out_fifth(document)
        except KernelvizError as error:
            notes.append(f"{error} Learn therefore holds none out.")
    if group is not None:
        notes.append(
            "Intervals and probabilities hold for further rows of these same groups. For a new"
            f" {quoted_listing(group_names(group))} they can be far too confident."
        )
    preparation = replace(document.preparation, gaps_apart=())
    data = prepare(document.table, preparation)
    if preparation.keeps_label_gaps and (apart := informative_gaps(data)):
        preparation = replace(preparation, gaps_apart=apart)
        data = prepare(document.table, preparation)

    def learning(found: LearnedKernel) -> Learning:
        found = replace(found, notes=(*found.notes, *notes))
        steps = tuple((name, getattr(preparation, name)) for name in ("snv", "msc", "derivative"))
        return Learning(
            found, preparation.holdout, preparation.gaps_apart, preparation.features, steps
        )

    if wants_pretreating(document.table, preparation):
        is_sampled = len(data) > TRIED_ROWS
        if isinstance(seconds, int | float):
            seconds /= len(PRETREATMENTS) + is_sampled
        trials = better_pretreatments(
            data, partial(learn_kernel, seconds=seconds, seed=seed, group=group), group
        )
        for trial in trials:
            preparation, found = trial
            report(learning(found))
        on = f"{TRIED_ROWS} sampled training rows" if is_sampled else "the training rows"
        best = preparation.pretreatment or "none"
        notes.append(f"Of {len(PRETREATMENTS)} pretreatments, the best on {on} was: {best}.")
        if not is_sampled:
            return learning(found)
        data = prepare(document.table, preparation)
    return learning(learn_kernel(data, seconds, seed, lambda each: report(learning(each)), group))
