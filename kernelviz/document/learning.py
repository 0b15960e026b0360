"""Learn as edits of a document, which the window, the command line and Python all share."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from kernelviz.data.holdout import Holdout
from kernelviz.data.preparation import prepare
from kernelviz.document import edits
from kernelviz.document.document import Document
from kernelviz.document.guessing import hold_out_fifth
from kernelviz.errors import KernelvizError
from kernelviz.methods.learning.learner import LearnedKernel, learn_kernel
from kernelviz.methods.models.recipe import Recipe
from kernelviz.methods.models.registry import changed

_LEAST_TO_HOLD_OUT = 50


@dataclass(frozen=True)
class Learning:
    """What Learn has found so far, and the rows that it has left unseen."""

    found: LearnedKernel
    holdout: Holdout

    def applied(self, document: Document) -> Document:
        """Its kernel was tuned for ridge, which a Gaussian process shares its mean with."""
        found, is_gp = self.found, document.model.is_generative
        model = changed(
            document.model, kind=document.model.kind if is_gp else "ridge", balanced=False
        )
        if self.holdout != document.preparation.holdout:
            document = replace(edits.set_holdout(document, self.holdout), refits=True)
        if document.preparation.task == "regression":
            document = edits.set_preparation(document, log_target=found.is_log)
        document = edits.set_recipe(document, Recipe(found.kernel, found.lam, True, model), True)
        is_quick = document.method.kind == "quick"
        method = replace(document.method, kind="auto") if is_quick else document.method
        return replace(document, method=method, guessed=document.guessed - {"kernel"})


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
    is_wanted = holds_out and not document.preparation.holdout.is_set
    if is_wanted and len(document.table) >= _LEAST_TO_HOLD_OUT:
        with suppress(KernelvizError):
            document = hold_out_fifth(document)
    data, holdout = prepare(document.table, document.preparation), document.preparation.holdout
    found = learn_kernel(data, seconds, seed, lambda so_far: report(Learning(so_far, holdout)))
    return Learning(found, holdout)
