"""How good the fit is, beside its baselines."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from kernelviz.data.series import is_series
from kernelviz.document.document import SAW_HELD_OUT, Document
from kernelviz.document.guessing import hold_out_fifth
from kernelviz.engine.plan import Plan, Quality
from kernelviz.engine.reports import evidence
from kernelviz.engine.reports.comparison import Rival, baselines_for, coverage_of, rival
from kernelviz.engine.requests import Request, given
from kernelviz.errors import counted, listing
from kernelviz.methods.scoring.baselines import (
    TREE_ROWS,
    Difference,
    verdict_on_pls,
    verdict_on_trees,
)
from kernelviz.methods.scoring.intervals import LEVEL
from kernelviz.methods.scoring.pls import ByPLS
from kernelviz.methods.scoring.validation import Validated
from kernelviz.ui.plain_text import SCORE_NAMES, number, score_text, sentence, shortened
from kernelviz.ui.plots.sheet import SheetLine
from kernelviz.ui.session import Session
from kernelviz.ui.views.cautions import CautionLine
from kernelviz.ui.views.needs import Need, need, optional
from kernelviz.ui.views.sketch_view import TableView
from kernelviz.ui.widgets.basics import button

_HOLD_OUT_FIRST = "Hold out {} before tuning, for a score that tuning cannot flatter."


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


def hold_out(session: Session) -> None:
    session.edit_later("Hold out a fifth", hold_out_fifth)


def _rival(name: str) -> Need[Rival | None]:
    def ask(plan: Plan) -> Request[Rival] | None:
        if name in ("trees", "pls") and plan.quality is not Quality.FINAL:
            return None
        return rival(plan, name) if name != "pls" or name in baselines_for(plan.document) else None

    return optional(ask)


def _gap_text(gap: Difference | None) -> str:
    if gap is None:
        return "–"
    sign = "+" if gap.value > 0 else ""
    if gap.name == "error_rate":
        return f"{sign}{gap.value:.1%} ± {gap.reach:.1%}".replace("-", "−")
    return f"{sign}{number(gap.value, 2)} ± {number(gap.reach, 2)}"


class ScoreboardView(TableView):
    key = "scores"
    title = "Scores"
    explanation = "A kernel earns its keep by beating the baselines on rows that it has not seen."
    priority = 6

    found = need(evidence.judged)
    validated = optional(evidence.validated)
    alignment = need(evidence.aligned)
    caveat = need(lambda plan: given(plan.document.tuning_caveat))
    saw_held_out = need(lambda plan: given(plan.document.saw_held_out))
    coverage = optional(lambda plan: Request(coverage_of, plan.fit, plan.all_data))
    linear, trivial, trees = _rival("linear"), _rival("trivial"), _rival("trees")
    pls = _rival("pls")

    def set_up(self) -> None:
        tip = "Set aside a random, stratified fifth of the rows, which nothing then tunes on"
        self.hold_out = button("Hold out a fifth", tip, partial(hold_out, self.session))
        self.add_controls(self.hold_out)
        self.remarks.most = 5
        self.cautions = CautionLine(self.session, self, is_validated=True)
        self.footer.insertWidget(0, self.cautions)

    def follow(self, document: Document) -> None:
        self.hold_out.setHidden(document.preparation.holdout.is_set)

    def draw(self) -> None:
        found, is_held = self.found, self.plan.document.preparation.holdout.is_set
        first, second = [*found.scores, "r2"][:2]
        second = "root_brier" if found.briers is not None else second

        def line(name: str, each: Validated | None, gap: str) -> SheetLine:
            scores = each.all_scores if each else {}
            cells = [score_text(n, scores[n]) if n in scores else "–" for n in (first, second)]
            cells[0] = with_spread(each, first) if each and not is_held else cells[0]
            return SheetLine((name, *cells, gap), is_current=each is found)

        is_fair = is_held and not self.saw_held_out
        own = "This kernel" + (f", {self.caveat}" if self.caveat and not is_fair else "")
        lines = [line(own, found, "")] + [
            line(name, each.found if each else None, _gap_text(each.difference if each else None))
            for name, each in self._rivals().items()
        ]
        self.show_lines(["", SCORE_NAMES[first], SCORE_NAMES[second], "our error − theirs"], lines)
        gap = self.trees.difference if self.trees else None
        from_trivial = self.trivial.difference if self.trivial else None
        verdict = verdict_on_trees(gap, from_trivial) if gap else ""
        if self.pls and self.pls.difference:
            verdict = verdict_on_pls(self.pls.difference)
        if self.caveat and not is_fair and self.plan.document.is_tuned:
            document = self.plan.document
            rows = "the last rows" if is_series(document.table, document.preparation) else "a fifth"
            verdict = SAW_HELD_OUT if is_held else _HOLD_OUT_FIRST.format(rows)
        self.say(verdict, *self._remarks(is_held, gap))

    def _rivals(self) -> dict[str, Rival | None]:
        trivial = "The mean" if self.found.target.classes is None else "The commonest class"
        points = self.all_data.points
        if points.vectors() is None:
            return {trivial: self.trivial}
        where = ", on the numbers" if points.has_items else ""
        fitted = {f"Boosted trees{where}": self.trees, f"Linear ridge{where}": self.linear}
        if self.pls and isinstance(by_pls := self.pls.found, ByPLS):
            low, high = min(by_pls.components), max(by_pls.components)
            count = counted(high, "component") if low == high else f"{low}–{high} components"
            fitted = {
                ", ".join(filter(None, ["PLS", by_pls.pretreatment, count])): self.pls,
                **fitted,
            }
        return {**fitted, trivial: self.trivial}

    def _remarks(self, is_held: bool, gap: Difference | None) -> Iterator[str]:
        found, measure = self.found, SCORE_NAMES[gap.name] if gap else "error"
        if is_held:
            yield f"On {counted(len(found.data), 'held-out row')}."
        else:
            apart = self.trees and self.trees.found.title != found.title
            others = "PLS and the trees" if self.pls else "the trees"
            folds = f" ({others} by {self.trees.found.title})" if self.trees and apart else ""
            rows = "" if "rows" in found.title else f", {counted(len(found.data), 'row')}"
            yield f"Validation: {found.title}{folds}{rows}; ± is the spread over folds."
        names = ("mae", "bias", *["sep", "rpd"] * bool(self.pls))
        if sizes := [
            score_text(n, v, True, 3) for n, v in found.error_scores.items() if n in names
        ]:
            yield " · ".join(sizes) + "."
        if found.target.is_log:
            yield "The target is fitted in logs; the errors are in its own units."
        if self.plan.document.validation.scheme == "grouped" and self.validated:
            yield _unlearnt(self.validated)
        yield f"Differences are in {measure}, with 95% intervals."
        if self.coverage is not None:
            yield f"The {LEVEL:.0%} intervals hold {self.coverage:.1%} of these rows."
        if len(self.all_data) > TREE_ROWS:
            yield f"The trees saw a sample of {TREE_ROWS:,} rows."
        yield self._further_facts()

    def _further_facts(self) -> str:
        (alignment, count), scores = self.alignment, self.found.scores
        sampled = f" (on {count:,} sampled rows)" if count < len(self.all_data) else ""
        facts = [f"Kernel–target alignment {alignment:.3f}{sampled}."]
        if "balanced_accuracy" in scores:
            facts.insert(0, f"Balanced accuracy {scores['balanced_accuracy']:.1%}.")
        if (other := self.validated) and other is not self.found:
            text = score_text(*next(iter(other.scores.items())), True)
            facts.append(
                f"{sentence(other.title)} {text}" + (f" ({self.caveat})." if self.caveat else ".")
            )
        return " ".join(facts)
