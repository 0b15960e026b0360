"""How good the fit is, beside two baselines."""

import numpy as np

from kernelviz.engine.reports import evidence
from kernelviz.engine.requests import given
from kernelviz.errors import counted, listing
from kernelviz.methods.scoring.validation import Validated
from kernelviz.ui.plain_text import SCORE_NAMES, score_text, shortened
from kernelviz.ui.plots.sheet import SheetLine
from kernelviz.ui.views.needs import need, optional
from kernelviz.ui.views.sketch_view import TableView


def with_spread(found: Validated, name: str) -> str:
    return (
        f"{score_text(name, found.scores[name])} ± {score_text(name, found.spread(name), digits=2)}"
    )


def _unlearnt(found: Validated) -> str:
    """A warning about classes that a grouping keeps inside one fold."""
    target = found.target
    codes = target.present() if target.classes is not None else ()
    lonely = (code for code in codes if np.ptp(found.folds[target.values == code]) == 0)
    names = [f"“{shortened(target.class_names[code], 14)}”" for code in lonely]
    return f"Never learnt, as all their rows share a fold: {listing(names)}." if names else ""


class ScoreboardView(TableView):
    key = "scores"
    title = "Scores"
    explanation = "A kernel earns its keep by beating both baselines on rows that it has not seen."
    found = need(evidence.validated)
    test = need(evidence.held_out)
    alignment = need(evidence.aligned)
    caveat = need(lambda plan: given(plan.document.tuning_caveat))
    linear = optional(lambda plan: evidence.baseline(plan, is_linear=True))
    trivial = optional(lambda plan: evidence.baseline(plan, is_linear=False))

    def draw(self) -> None:
        found, test, document = self.found, self.test, self.session.document
        first, second = [*found.scores, "r2"][:2]
        is_tuned = bool(self.caveat)
        trivial = "The mean" if found.target.classes is None else "The commonest class"
        points = self.all_data.points
        linear = "Linear ridge" + (", on the numbers" if points.has_items else "")
        rows = {
            "This kernel" + (f", {self.caveat}" if is_tuned else ""): (found, test),
            linear: self.linear,
            trivial: self.trivial,
        }
        if points.vectors() is None:
            del rows[linear]
        header = ["", SCORE_NAMES[first], SCORE_NAMES[second], *["held out"] * bool(test)]
        lines = []
        for place, (name, pair) in enumerate(rows.items()):
            cells = ["–"] * (len(header) - 1)
            if pair:
                cells[0] = with_spread(pair[0], first)
                cells[1] = (
                    score_text(second, pair[0].scores[second]) if second in pair[0].scores else "–"
                )
                cells[2:] = [score_text(first, pair[1].scores[first])] if pair[1] else []
            lines.append(SheetLine((name, *cells), is_current=place == 0))
        self.show_lines(header, lines)
        alignment, count = self.alignment
        sampled = f" (on {count:,} sampled rows)" if count < len(self.all_data) else ""
        advice = (
            "Hold out some rows for a score that tuning cannot flatter."
            if is_tuned and (not test)
            else ""
        )
        held = f"Held out: {counted(len(test.data), 'row')}." if test else ""
        unlearnt = _unlearnt(found) if document.validation.scheme == "grouped" else ""
        how = f"Validation: {found.title}; ± is the spread over folds."
        self.say(f"Kernel–target alignment {alignment:.3f}{sampled}", how, unlearnt or advice, held)
