"""Where to cut between classes, and what that gives."""

from functools import partial

import numpy as np

from kernelviz.document.document import Document
from kernelviz.document.questions import set_cutoff
from kernelviz.engine.answers import thresholds
from kernelviz.engine.reports import evidence
from kernelviz.engine.requests import given
from kernelviz.errors import counted
from kernelviz.methods.scoring.thresholds import Cutoff, Ranking, Rule, wilson
from kernelviz.ui.plain_text import sentence, shortened
from kernelviz.ui.plots.plot import Phase
from kernelviz.ui.plots.sheet import SheetLine
from kernelviz.ui.plots.sketch import Sketch, nth_colour
from kernelviz.ui.theme import theme
from kernelviz.ui.views.needs import need, optional
from kernelviz.ui.views.sketch_view import SketchView, TableView
from kernelviz.ui.views.understand.common import class_names
from kernelviz.ui.views.view import View
from kernelviz.ui.widgets.basics import STRETCH, Choice, button, label
from kernelviz.ui.widgets.number_slider import NumberField

_RULES = {
    "threshold": "at a threshold of",
    "recall": "for a recall of",
    "cost": "by cost: a miss is",
}
_UNITS = {"threshold": "", "recall": "%", "cost": "false alarms"}
_FIRST_VALUES = {"threshold": 0.5, "recall": 0.8, "cost": 5.0}
_MARKS = (0.001, 0.01, 0.1, 0.5, 0.9, 0.99, 0.999)
_EDGE, _LEAST_REACH, _MOST_POINTS = 5e-4, 2.3, 1500


def _logit(shares: np.ndarray | float) -> np.ndarray:
    """For a rare class the thresholds that matter lie near zero, and need the room."""
    kept = np.clip(shares, _EDGE, 1 - _EDGE)
    return np.log(kept / (1 - kept))


def _thinned(ranking: Ranking) -> np.ndarray:
    count = len(ranking.thresholds)
    steps = np.flatnonzero(np.diff(ranking.recalls, prepend=0))
    some = (each[:: 1 + len(each) // _MOST_POINTS] for each in (steps, np.arange(count)))
    return np.unique(np.concatenate([*some, np.maximum(steps[:_MOST_POINTS] - 1, 0), [count - 1]]))


def _share(value: float) -> str:
    return "–" if np.isnan(value) else f"{value:.1%}"


def _cut(view: View, rule: Rule, value: float, positive: str | None = None) -> None:
    view.session.edit(
        "Set the threshold", lambda now: set_cutoff(now, Cutoff(rule, value, positive))
    )


class ThresholdView(SketchView):
    key = "cut"
    title = "Where do I cut?"
    explanation = (
        "Recall is the share of the class that is found, and precision the share of the alarms that"
        " are right, for rows that the fit has not seen."
    )
    tables, is_slow, priority = ("thresholds",), True, 2
    decision = need(evidence.decision)
    is_set = need(lambda plan: given(plan.document.cutoff is not None))

    def set_up(self) -> None:
        self.positive = Choice("The class to find", self._set_positive, letters=8)
        self.rule = Choice("How to choose the threshold", self._set_rule)
        self.value, self.unit = NumberField("Its value", self.session, self._set_value), label()
        clear = partial(self.session.edit, "Clear the threshold", partial(set_cutoff, cutoff=None))
        self.reset = button("Reset", "Predict the likeliest class again", clear)
        self.add_controls(label("find"), self.positive)
        self.add_row(label("Cut"), self.rule, self.value, self.unit, STRETCH, self.reset)
        self.on_stroke(self._drag)

    def follow(self, document: Document) -> None:
        cutoff, names = document.cutoff or Cutoff(), class_names(document)
        shown = self.decision.ranking.positive if self.has_result else None
        self.positive.show_choices(((each, each) for each in names), cutoff.positive or shown)
        self.rule.show_choices(((text, rule) for rule, text in _RULES.items()), cutoff.rule)
        self.value.show_value(cutoff.value * (100 if cutoff.rule == "recall" else 1))
        self.unit.setText(_UNITS[cutoff.rule])
        self.reset.setEnabled(document.cutoff is not None)
        for control in (self.positive, self.rule, self.value):
            control.setEnabled(bool(names))

    def draw_without(self) -> None:
        self.follow(self.session.document)

    @property
    def _cutoff(self) -> Cutoff:
        return self.session.document.cutoff or Cutoff()

    def _set_positive(self, name: str) -> None:
        _cut(self, self._cutoff.rule, self._cutoff.value, name)

    def _set_rule(self, rule: Rule) -> None:
        is_kept = rule == "threshold" and self.has_result
        _cut(self, rule, self.decision.threshold if is_kept else _FIRST_VALUES[rule])

    def _set_value(self, value: float) -> None:
        rule = self._cutoff.rule
        if rule == "recall" and not 1 <= value <= 100:
            self.session.complained.emit(
                "Give the recall as a percentage from 1 to 100, such as 80."
            )
        else:
            _cut(self, rule, value / 100 if rule == "recall" else value)

    def _drag(self, at: np.ndarray, _: Phase) -> None:
        ends = _logit(self.decision.ranking.thresholds[[-1, 0]])
        share = 1 / (
            1 + np.exp(-np.clip(at[0], min(ends[0], -_LEAST_REACH), max(ends[1], _LEAST_REACH)))
        )
        _cut(self, "threshold", float(f"{share:.3g}"))

    def compose(self, sketch: Sketch) -> None:
        decision, ranking = self.decision, self.decision.ranking
        some, at, outcome = _thinned(ranking), float(_logit(decision.threshold)), decision.outcome
        along = _logit(ranking.thresholds[some])
        for place, (name, values, now) in enumerate(
            [
                ("recall", ranking.recalls, outcome.recall),
                ("precision", ranking.precisions, outcome.precision),
            ]
        ):
            sketch.line(along, 100 * values[some], nth_colour(place), name)
            sketch.points([at], [100 * now], nth_colour(place), radius=4)
        sketch.line([at, at], [-3, 103], theme().ink, width=2)
        kind = "probability" if ranking.is_probability else "score"
        ticks = [(float(_logit(each)), f"{each:g}") for each in _MARKS]
        sketch.axes(
            f"threshold on the {kind} of {ranking.positive}",
            "%",
            x=(min(along[-1], at, -_LEAST_REACH) - 0.3, max(along[0], at, _LEAST_REACH) + 0.3),
            y=(-3, 103),
            ticks=(ticks, None),
        )
        self.follow(self.session.document)
        use = (
            "It is saved, and used for new rows."
            if self.is_set
            else "New rows get the likeliest class while no threshold is set."
        )
        self.say(str(decision).rstrip("."), use, self.hint("Drag the line."))


class OutcomesView(TableView):
    key = "outcomes"
    title = "What it gives"
    explanation = (
        "The threshold is chosen on the validation, so only held-out rows and new rows show what to"
        " expect of it. Recall has a 95% interval, which is wide when the class is rare."
    )
    tables, is_slow, priority = ("thresholds",), True, 3
    decision = need(evidence.decision)
    held_out = optional(thresholds.held_out)
    new = optional(thresholds.on_new_rows)
    caveat = need(lambda plan: given((plan.document.is_tuned, plan.document.new_rows is not None)))

    def set_up(self) -> None:
        tip = "Open new rows that have the target, to see what the threshold gives on them"
        self.add_controls(button("Test file…", tip, self.session.new_rows_asked.emit))

    def draw(self) -> None:
        decision, (is_tuned, has_new) = self.decision, self.caveat
        rankings = [
            each for each in (decision.ranking, self.held_out, self.new) if each is not None
        ]
        outcomes = [each.outcome(decision.threshold) for each in rankings]
        intervals = ["{:.0%} to {:.0%}".format(*each.recall_interval) for each in outcomes]
        cells = {
            "Recall": [_share(each.recall) for each in outcomes],
            "    its 95% interval": intervals,
            "Precision": [_share(each.precision) for each in outcomes],
            "Found": [f"{each.found:,}" for each in outcomes],
            "Missed": [f"{each.missed:,}" for each in outcomes],
            "False alarms": [f"{each.false_alarms:,}" for each in outcomes],
            "Rows": [f"{len(each.scores):,}" for each in rankings],
        }
        lines = [SheetLine((name, *each), name == "Recall") for name, each in cells.items()]
        self.show_lines(["", "validation", *(each.title for each in rankings[1:])], lines)
        last, where = (
            outcomes[-1],
            "the validation"
            if len(rankings) == 1
            else f"the {rankings[-1].title.replace('held out', 'held-out rows')}",
        )
        alarms, total = counted(last.false_alarms, "false alarm"), last.found + last.missed
        summary = f"On {where} it finds {last.found:,} of {total:,}, with {alarms}"
        tuned = ", on rows that the kernel was tuned on" if is_tuned else ""
        self.say(
            summary,
            f"Validation: {decision.ranking.title}{tuned}.",
            f"It scores {len(decision.ranking.scores):,} of the {len(self.all_data):,} rows."
            * (len(decision.ranking.scores) < len(self.all_data)),
            "The new rows lack the target." * (has_new and self.new is None),
        )


class PrecisionRecallView(SketchView):
    key = "precision-recall"
    title = "Precision against recall"
    explanation = "Each threshold is a point on the curve. The dashed line is what guessing gives."
    tables, is_slow = ("thresholds",), True
    decision = need(evidence.decision)
    held_out = optional(thresholds.held_out)

    def set_up(self) -> None:
        self.on_stroke(
            lambda at, _: _cut(self, "recall", float(np.clip(round(at[0]), 1, 100)) / 100)
        )

    def compose(self, sketch: Sketch) -> None:
        decision, ranking = self.decision, self.decision.ranking
        sketch.guide(y=100 * float(ranking.is_positive.mean()))
        curves = [
            (self.held_out, theme().muted, "held out", 1.0),
            (ranking, theme().accent, "validation", 1.8),
        ]
        for each, colour, name, width in curves:
            if each is not None and each.is_positive.any():
                some = _thinned(each)
                sketch.line(
                    100 * each.recalls[some], 100 * each.precisions[some], colour, name, width
                )
        sketch.points(
            [100 * decision.outcome.recall],
            [100 * decision.outcome.precision],
            theme().ink,
            radius=4.5,
        )
        sketch.axes("recall, %", "precision, %", x=(-2, 102), y=(-3, 103))
        held = (
            f", {self.held_out.average_precision:.3f} held out"
            if self.held_out and self.held_out.is_positive.any()
            else ""
        )
        self.say(
            f"Average precision {ranking.average_precision:.3f}{held}",
            self.hint("Drag to choose a recall."),
        )


class CalibrationView(SketchView):
    key = "calibration"
    title = "Can the probabilities be believed?"
    explanation = "Of the rows that get a probability near p, a share p should have the class."
    tables, is_slow = ("calibration",), True
    ranking = need(thresholds.calibrated)

    def compose(self, sketch: Sketch) -> None:
        ranking = self.ranking
        means, hits, counts = ranking.reliability()
        low, high = wilson(hits, counts)
        sketch.line([0, 1], [0, 1], theme().muted, width=1, dashed=True)
        sketch.segments(
            np.column_stack([means, low]), np.column_stack([means, high]), theme().accent
        )
        sketch.points(means, hits / counts)
        sketch.axes(
            f"probability of {shortened(ranking.positive, 30)}",
            "observed share",
            x=(-0.02, 1.02),
            y=(-0.03, 1.03),
        )
        gap = float(np.abs(hits - counts * means).sum() / counts.sum())
        self.say(
            f"Off by {gap:.1%} on average",
            f"{sentence(ranking.title)}, {counted(len(ranking.scores), 'row')}.",
            "The bars are 95% intervals.",
        )
