"""How good the fit is, beside two baselines."""

import numpy as np

from kernelviz.engine.lanes import Needs, Results
from kernelviz.engine.plan import Plan
from kernelviz.engine.reports import evidence
from kernelviz.engine.requests import Request
from kernelviz.errors import counted, listing
from kernelviz.methods.scoring.validation import Validated
from kernelviz.ui.plain_text import SCORE_NAMES, score_text, shortened
from kernelviz.ui.plots.sheet import SheetLine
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

    def needs(self, plan: Plan) -> Needs:
        return {
            "scores": evidence.validated(plan),
            "test": evidence.held_out(plan),
            "linear": evidence.baseline(plan, is_linear=True),
            "trivial": evidence.baseline(plan, is_linear=False),
            "alignment": evidence.aligned(plan),
            "data": plan.all_data,
            "caveat": Request(str, plan.document.tuning_caveat),
        }

    def draw(self, results: Results) -> None:
        found, test, document = results["scores"], results["test"], self.session.document
        first, second = [*found.scores, "r2"][:2]
        is_tuned = bool(results["caveat"])
        trivial = "The mean" if found.target.classes is None else "The commonest class"
        points = results["data"].points
        linear = "Linear ridge" + ", on the numbers" * points.has_items
        rows = {
            "This kernel" + f", {results['caveat']}" * is_tuned: (found, test),
            linear: results.get("linear"),
            trivial: results.get("trivial"),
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
                cells[2:] = [score_text(first, pair[1].scores[first])] if test else []
            lines.append(SheetLine((name, *cells), is_current=place == 0))
        self.show_lines(header, lines)
        alignment, count = results["alignment"]
        sampled = f" (on {count:,} sampled rows)" * (count < len(results["data"]))
        advice = "Hold out some rows for a score that tuning cannot flatter." * (
            is_tuned and not test
        )
        held = f"Held out: {counted(len(test.data), 'row')}." if test else ""
        unlearnt = _unlearnt(found) if document.validation.scheme == "grouped" else ""
        how = f"Validation: {found.title}; ± is the spread over folds."
        self.say(
            f"Kernel–target alignment {alignment:.3f}{sampled}", [how, unlearnt or advice, held]
        )
