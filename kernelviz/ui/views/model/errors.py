"""Where the fit goes wrong: predictions and residuals, or a confusion matrix and ROC curves."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, Qt

from kernelviz.data.rows import Rows
from kernelviz.data.series import is_line
from kernelviz.data.transform import numbers_of
from kernelviz.document.document import Document, Option
from kernelviz.engine.pictures.gram_pictures import Scatter, scatter
from kernelviz.engine.plan import Plan
from kernelviz.engine.reports import evidence
from kernelviz.engine.requests import Request, given
from kernelviz.errors import counted
from kernelviz.methods.pictures.shading import shaded
from kernelviz.methods.scoring.scores import confusion, roc_curve
from kernelviz.methods.scoring.validation import Validated
from kernelviz.ui.plain_text import fitted, number, score_text, sentence, shortened
from kernelviz.ui.plots.axis import Style
from kernelviz.ui.plots.row_scatter import select_rows
from kernelviz.ui.plots.sketch import Sketch, nth_colour
from kernelviz.ui.theme import theme
from kernelviz.ui.views.needs import need, optional
from kernelviz.ui.views.sketch_view import SketchView, rows_at
from kernelviz.ui.widgets.basics import Choice

HELD_OUT = Option("errors.held_out", True)
ALONG = Option("errors.along", None, str)

_PREDICTED = "\tpredicted"
_OTHER_AXES = {_PREDICTED: "predicted", "\trow": "row number"}
"""No heading holds a tab."""
_MOST_AREAS, _MOST_TICKS = 3, 12

_Cells = tuple[np.ndarray, np.ndarray, np.ndarray]
_Curves = dict[int, tuple[np.ndarray, np.ndarray, float]]


def _shown(plan: Plan) -> Request[Validated]:
    return evidence.shown(plan, plan.document.option(HELD_OUT))


def _rows_of(found: Validated) -> str:
    is_counted = "rows" in found.title
    return sentence(found.title) + ("" if is_counted else f", {counted(len(found.data), 'row')}")


class _ErrorView(SketchView):
    has_rows = True
    titles: dict[str, str]

    def set_up(self) -> None:
        self.held_out = self.toggle(
            HELD_OUT, "Held-out rows", "Show the held-out rows, not the validation"
        )
        self.add_controls(self.held_out)

    def follow(self, document: Document) -> None:
        self.retitle(self.titles[document.preparation.task])
        self.held_out.setVisible(document.preparation.holdout.is_set)

    def coordinates(self, document: Document) -> object:
        return document.preparation.target, document.preparation.task


def _against_actual(found: Validated) -> np.ndarray:
    return np.column_stack(
        [found.target.own(each) for each in (found.target.values, found.predicted)]
    )


def _cell_counts(found: Validated, chosen: Rows) -> _Cells:
    classes, counts = confusion(found.target, found.predicted)
    places = found.data.positions_of(chosen.positions)
    marked = np.zeros_like(counts)
    cells = (
        np.searchsorted(classes, each[places]) for each in (found.target.values, found.predicted)
    )
    np.add.at(marked, tuple(cells), 1)
    return classes, counts, marked


class PredictedView(_ErrorView):
    key = "predicted"
    title = "Predicted against actual"
    titles = {"regression": title, "classification": "Confusion matrix"}  # noqa: RUF012
    explanation = "Each row as predicted by a fit that has not seen it."
    tables = ("predictions",)
    found = need(_shown)

    @optional
    def rows(self, plan: Plan) -> Request[Scatter] | None:
        if plan.document.preparation.task == "classification":
            return None
        found = _shown(plan)
        return scatter(plan, Request(_against_actual, found), self.plot.zoom, found.part("data"))

    @optional
    def cells(self, plan: Plan) -> Request[_Cells] | None:
        if plan.document.preparation.task == "regression":
            return None
        return Request(_cell_counts, _shown(plan), plan.document.selection)

    def set_up(self) -> None:
        super().set_up()
        self.plot.clicked.connect(self._click)

    def compose(self, sketch: Sketch) -> None:
        found = self.found
        facts = " · ".join(score_text(*score, True) for score in found.scores.items())
        summary = f"{_rows_of(found)}: {facts}"
        if rows := self.rows:
            ends = [np.min(rows.extent), np.max(rows.extent)]
            sketch.line(ends, ends, theme().muted, width=1, dashed=True)
            self.draw_rows(rows, in_key=False)
            sketch.axes(f"actual {found.target.name}", "predicted", margin=0)
            self.say(summary, self.scatter.remark)
        elif self.cells:
            self._draw_confusion(sketch, self.cells, summary)

    def _draw_confusion(self, sketch: Sketch, cells: _Cells, summary: str) -> None:
        (classes, counts, marked), target = cells, self.found.target
        size, shares = len(classes), counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        sketch.image(shaded(shares, (0, 1)), (0, size), (size, 0), "share of the class")
        for (down, across), count in np.ndenumerate(counts if size <= 12 else counts[:0]):
            text = f"{count:,}" + (f" ({marked[down, across]:,})" if marked[down, across] else "")
            colour = "#1c2430" if shares[down, across] > 0.55 else "white"
            sketch.text(across + 0.5, size - down - 0.5, text if count else "", colour)
        names = [target.class_names[code] for code in classes][: 20 * (size <= 20)]
        across_ticks = [(at + 0.5, shortened(n, max(44 // size, 2))) for at, n in enumerate(names)]
        up_ticks = [(size - at - 0.5, fitted(n, 12)) for at, n in enumerate(names)]
        sketch.axes("predicted", "actual", ticks=(across_ticks, up_ticks), margin=0)
        hint = self.hint("Click a cell to select its rows.")
        self.say(summary, "In brackets: selected rows." if marked.any() else hint)

    def _click(self, at: QPointF, modifiers: Qt.KeyboardModifier) -> None:
        if self.cells:
            found, classes = self.found, self.cells[0]
            across, up = np.clip(self.plot.to_data(at), 0, len(classes) - 0.5).astype(int)
            is_in = (found.target.values == classes[-1 - up]) & (found.predicted == classes[across])
            select_rows(self.session, found.data, is_in, modifiers)


def _along(document: Document) -> str:
    """A column, or one of `_OTHER_AXES`. By default the only feature, or else the prediction."""
    chosen, features = document.option(ALONG), document.preparation.features
    if chosen in _OTHER_AXES or chosen in document.table:
        return chosen
    return features[0] if is_line(document.table, document.preparation) else _PREDICTED


def _residuals(found: Validated, along: str) -> np.ndarray:
    actual, predicted = _against_actual(found).T
    if along in _OTHER_AXES:
        x = predicted if along == _PREDICTED else found.data.rows + 1.0
    elif (column := found.data.table.column(along).take(found.data.rows)).is_labels:
        x = column.values + np.random.default_rng(0).uniform(-0.25, 0.25, len(actual))
    else:
        x = numbers_of(column, found.data.transform.preparation.date_unit)
        x = np.where(column.missing, _gap_place(x[~column.missing]), x)
    return np.column_stack([x, actual - predicted])


def _gap_place(present: np.ndarray) -> float:
    return float(present.min() - 0.08 * (np.ptp(present) or 1.0)) if len(present) else 0.0


def _curves(found: Validated) -> _Curves:
    present = found.target.present()
    fitted = present[1:] if len(present) == 2 else present
    return {int(c): roc_curve(found.target.values == c, found.class_scores[:, c]) for c in fitted}


def _on_curves(found: Validated, curves: _Curves) -> np.ndarray:
    """Each row stands where its score becomes the threshold, on its own class's curve."""
    corners, places, _ = next(iter(curves.values()))
    xy = corners[places]
    for code, (corners, places, _) in curves.items():
        xy[found.target.values == code] = corners[places[found.target.values == code]]
    return xy


def _roc(plan: Plan) -> Request[_Curves] | None:
    is_regression = plan.document.preparation.task == "regression"
    return None if is_regression else Request(_curves, _shown(plan))


def _places(plan: Plan) -> Request[np.ndarray]:
    found, curves = _shown(plan), _roc(plan)
    return (
        Request(_on_curves, found, curves)
        if curves
        else Request(_residuals, found, _along(plan.document))
    )


class ResidualView(_ErrorView):
    key = "residuals"
    title = "Residuals"
    titles = {"regression": title, "classification": "ROC"}  # noqa: RUF012
    explanation = "Residuals should show no pattern. A ROC curve should hug the top left corner."
    found = need(_shown)
    rows = rows_at(_places, lambda plan: _shown(plan).part("data"))
    curves = optional(_roc)
    along = need(lambda plan: given(_along(plan.document)))

    def set_up(self) -> None:
        super().set_up()
        self.choice = Choice(
            "What the residuals are plotted against",
            partial(self.session.set_option, ALONG),
            letters=9,
        )
        self.add_controls(self.choice)

    def follow(self, document: Document) -> None:
        super().follow(document)
        self.choice.setVisible(document.preparation.task == "regression")
        columns = ((each.name, each.name) for each in document.table.fields if each.kind != "text")
        others = ((text, key) for key, text in _OTHER_AXES.items())
        self.choice.show_choices([*others, *columns], _along(document))

    def coordinates(self, document: Document) -> object:
        return super().coordinates(document), _along(document)

    def _draw_residuals(self, sketch: Sketch) -> None:
        found, along, errors = self.found, self.along, self.rows.xy[:, 1]
        sketch.guide(y=0)
        self.draw_rows(self.rows, in_key=False)
        style: Style = "linear"
        ticks, gaps = None, ""
        if along not in _OTHER_AXES:
            column = found.data.table.column(along)
            style = found.data.transform.preparation.date_unit if column.kind == "date" else style
            if column.is_labels:
                labels, most = (
                    column.levels[: _MOST_TICKS * (len(column.levels) <= _MOST_TICKS)],
                    50,
                )
                ticks = [
                    (float(at), shortened(n, most // len(labels))) for at, n in enumerate(labels)
                ]
            if count := int(column.missing[found.data.rows].sum()):
                gaps = f"The {counted(count, 'row')} with no “{along}” stand at the left."
        sketch.axes(
            _OTHER_AXES.get(along, along),
            "residual",
            (style, "linear"),
            ticks=(ticks, None),
            margin=0,
        )
        mean, largest = number(errors.mean()), number(np.abs(errors).max())
        sizes = f"mean residual (actual − predicted) {mean} · largest {largest}"
        self.say(f"{_rows_of(found)}: {sizes}", gaps, self.scatter.remark)

    def about(self) -> str:
        return self.explanation.partition(". ")[2 if self.curves else 0].rstrip(".") + "."

    def compose(self, sketch: Sketch) -> None:
        found = self.found
        if found.target.classes is None:
            self._draw_residuals(sketch)
            return
        if len(found.target.present()) < 2 or not self.curves:
            sketch.axes("", "")
            self.say("These rows are all of one class, so they have no ROC curve.")
            return
        sketch.line([0, 1], [0, 1], theme().muted, width=1, dashed=True)
        for code, (corners, *_) in self.curves.items():
            sketch.path(corners, nth_colour(code))
        self.draw_rows(self.rows)
        sketch.axes("false positive rate", "true positive rate", x=(-0.03, 1.03), y=(-0.04, 1.04))
        areas = {found.target.class_names[c]: area for c, (*_, area) in self.curves.items()}
        lowest = sorted(areas, key=areas.__getitem__)[:_MOST_AREAS]
        each = ", ".join(f"{areas[name]:.3f} for “{fitted(name, 14)}”" for name in lowest)
        if len(areas) == 1:
            self.say(f"Area under the curve {each}", f"{_rows_of(found)}.")
            return
        which = "Lowest" if len(lowest) < len(areas) else "Each"
        self.say(
            f"Mean area under the curves {np.mean(list(areas.values())):.3f}",
            f"{which} against the rest: {each}. {_rows_of(found)}.",
        )
