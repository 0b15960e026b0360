"""Learn on spectra: it tries the usual pretreatments, and keeps the one that validates best."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from kernelviz.data.copies import without_copies
from kernelviz.data.preparation import Dataset, prepare
from kernelviz.data.spectra import PRETREATMENTS, is_spectral
from kernelviz.data.splitting import Group
from kernelviz.data.steps import Preparation
from kernelviz.data.table import Table
from kernelviz.errors import KernelvizError
from kernelviz.methods.learning.learner import LearnedKernel
from kernelviz.methods.models.recipe import Recipe
from kernelviz.methods.scoring.validation import Validation, folds_of, validate
from kernelviz.progress import checkpoint

TRIED_ROWS = 400


def wants_pretreating(table: Table, preparation: Preparation) -> bool:
    """A pretreatment that is set already is kept."""
    return not preparation.treats_spectrum and is_spectral(table, preparation)


def better_pretreatments(
    data: Dataset, learn: Callable[[Dataset], LearnedKernel], group: Group | None
) -> Iterator[tuple[Preparation, LearnedKernel]]:
    """Each that beats all before it, with its kernel. All are judged on the same training rows."""
    rows, least = data.sample(TRIED_ROWS).rows, np.inf
    for steps in PRETREATMENTS:
        preparation = replace(data.transform.preparation, **steps)
        checkpoint(f"Trying {preparation.pretreatment or 'no pretreatment'}")
        try:
            treated = prepare(data.table, preparation)
            some = treated.take(treated.positions_of(rows))
            error = _error(without_copies(some), found := learn(some), group)
        except KernelvizError:
            if not steps:
                raise
            continue  # A window may not fit a narrow band.
        if error < least:
            least = error
            yield preparation, found


def _error(data: Dataset, found: LearnedKernel, group: Group | None) -> float:
    if found.is_log and not data.required_target().is_log:
        data = replace(data, target=data.required_target().in_logs())
    split = folds_of(data, Validation("grouped", group=group)) if group else None
    scores = validate(data, split, [Recipe(found.kernel, found.lam)], in_full=True)[0].all_scores
    return scores["rmse"] if "rmse" in scores else scores["root_brier"]
