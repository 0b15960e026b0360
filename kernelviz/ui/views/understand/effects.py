"""What each column does: its effect curve, and its importance."""

from functools import partial
from math import ceil

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QFontMetricsF

from kernelviz.document.document import Document
from kernelviz.engine.answers import effects
from kernelviz.engine.answers.effects import CLASS, COLUMN, class_place
from kernelviz.engine.requests import given
from kernelviz.errors import listing
from kernelviz.methods.explaining.effects import NOT_CAUSES
from kernelviz.ui.plain_text import fitted, sampled, sentence, shortened
from kernelviz.ui.plots.axis import round_ticks
from kernelviz.ui.plots.items import MarkerStyle
from kernelviz.ui.plots.sheet import SheetLine
from kernelviz.ui.plots.sketch import Sketch, nth_colour
from kernelviz.ui.theme import scaled
from kernelviz.ui.views.needs import need
from kernelviz.ui.views.sketch_view import SketchView, TableView
from kernelviz.ui.views.understand.common import ClassChoice
from kernelviz.ui.views.understand.panels import Panel, shared_range
from kernelviz.ui.widgets.basics import Choice

_PANEL_WIDTH, _PANEL_HEIGHT, _GAP = 185, 118, 18
_NAMED = 3


class EffectsView(SketchView):
    key = "effect-curves"
    title = "What does each column do?"
    explanation = (
        "The mean prediction when one column is set to a value in every row (partial dependence)."
        " Thin lines are single rows, and the grey bars show where the rows lie."
        " Labels stand in the order of their means."
    )
    tables, is_slow, priority = ("effects",), True, 4
    curves = need(lambda plan: effects.chosen_curve(plan) or effects.curves(plan))
    response = need(effects.response)
    chosen_class = need(lambda plan: given(plan.document.option(CLASS)))

    def set_up(self) -> None:
        self.plot.become_page()
        self.column = Choice("The column", partial(self.session.set_option, COLUMN), letters=9)
        self.classes = ClassChoice(self.session, "every class")
        self.add_controls(self.column, self.classes)
        self.panels, self._first, self._across = list[Panel](), 0, 1
        self.summary.most, self.remarks.most = 5, 4
        self.plot.box.sigResized.connect(self._lay_out_again)
        self.plot.scrolled.connect(self._scroll)
        self.plot.clicked.connect(self._click)
        self.plot.pointed.connect(self._point)

    def use_tool(self) -> None:
        self.plot.set_drag("click")

    def follow(self, document: Document) -> None:
        names = [(name, name) for name in document.preparation.features]
        self.column.show_choices([("all columns", None), *names], document.option(COLUMN))

    def _lay_out_again(self) -> None:
        if self.panels:
            self.sketch.clear()
            self._draw_panels(self.sketch)

    def _scroll(self, steps: int) -> None:
        if self.panels:
            self._first += steps * self._across
            self.redraw()

    def _panel_at(self, at: QPointF | None) -> Panel | None:
        return next(
            (p for p in self.panels if at is not None and p.holds(self.plot.to_data(at))), None
        )

    def _click(self, at: QPointF) -> None:
        if panel := self._panel_at(at):
            self.session.set_option(COLUMN, None if panel.is_alone else panel.effect.column)

    def _point(self, at: QPointF | None) -> None:
        text = ""
        if (panel := self._panel_at(at)) and at is not None:
            titles = [self.response.title(place) for place in range(panel.effect.curves.shape[-1])]
            text = panel.readout(self.plot.to_data(at), titles)
        self.plot.show_readout(text, at)

    def draw_without(self) -> None:
        self.classes.hide()

    def clear(self) -> None:
        super().clear()
        self.panels = []

    def compose(self, sketch: Sketch) -> None:
        curves, response = self.curves, self.response
        place = class_place(response, self.chosen_class)
        self.classes.show_class(response, self.chosen_class)
        self._draw_panels(sketch)
        summary = "Choose a class to read its effects in words"
        if place is not None:
            clauses = "; ".join(shortened(each.clause(place), 110) for each in curves[:_NAMED])
            summary = f"{sentence(shortened(response.title(place), 50))} {clauses}"
        total, is_alone = len(response.fit.points.features), self.panels[0].is_alone
        some = f"The {len(curves)} most important of {total:,} columns." * (1 < len(curves) < total)
        hint = "Click a panel to enlarge it; scroll for more." if not is_alone else ""
        self.say(
            summary, some, sampled(curves[0].rows, response.fit.points), NOT_CAUSES, self.hint(hint)
        )

    def shortfall(self) -> tuple[float, float]:
        rows = ceil(len(self.curves) / self._across) if self.panels else 0
        across, up = super().shortfall()
        return across, max(up, rows * scaled(_PANEL_HEIGHT) - self.plot.area().height())

    def _draw_panels(self, sketch: Sketch) -> None:
        curves, response, area = self.curves, self.response, self.plot.area()
        place, metrics = (
            class_place(response, self.chosen_class),
            QFontMetricsF(self.plot.left.text_font),
        )
        width, height, is_alone = max(area.width(), 60), max(area.height(), 60), len(curves) == 1
        heights = shared_range(curves, place, 0.0 if is_alone else 0.1)
        texts = [text for _, text in round_ticks(*heights, 12)]
        if is_alone and (levels := curves[0].variable.levels):
            texts = [fitted(level, 28) for level in levels]
        margin = min(max(map(metrics.horizontalAdvance, texts), default=0) + 12, width / 2)
        across = self._across = min(
            max(int((width - margin) / scaled(_PANEL_WIDTH)), 1), len(curves)
        )
        down = min(max(int(height / scaled(_PANEL_HEIGHT)), 1), ceil(len(curves) / across))
        last = (ceil(len(curves) / across) - down) * across
        self._first = max(min(self._first // across * across, last), 0)
        step, rise, line = (width - margin) / across, height / down, metrics.height()
        self.panels = []
        for count, effect in enumerate(curves[self._first :][: across * down]):
            left, top = margin + count % across * step, height - count // across * rise
            corners = left, left + step - _GAP, top - rise + line + 12, top - line - 3
            self.panels.append(Panel(effect, place, *corners, heights, metrics, is_alone))
            self.panels[-1].draw(
                sketch,
                response.fit.coding.present if response.classes else np.zeros(1, int),
                count % across == 0,
            )
        if place is None:
            codes = zip(response.fit.coding.present, response.classes, strict=True)
            styles = (
                (MarkerStyle.plain(nth_colour(code), 4, "dash"), name) for code, name in codes
            )
            sketch.entries += [(style, 0, shortened(name, 40)) for style, name in styles]
        sketch.axes("", "", x=(0, width), y=(0, height))


class ImportanceView(TableView):
    key = "importance"
    title = "Importance of columns"
    explanation = (
        "How far the fit's output moves when one column is shuffled. A column that alone decides"
        " the fit gets 1. Among columns that go together, shuffling makes unlikely rows."
    )
    tables, is_slow, priority = ("importance",), True, 3
    found = need(effects.importance)
    fit = need(lambda plan: plan.fit)
    chosen = need(lambda plan: given(plan.document.option(COLUMN)))

    def draw(self) -> None:
        (found, rows), choose = self.found, partial(self.session.set_option, COLUMN)
        lines = [
            SheetLine((shortened(name, 40), f"{value:.2f}"), name == self.chosen, bar=value)
            for name, value in found.items()
        ]
        actions = [partial(choose, None if name == self.chosen else name) for name in found]
        self.show_lines(["", ""], lines, actions)
        leaders = listing(fitted(name, 24) for name in list(found)[:_NAMED] if found[name])
        summary = f"Most important: {leaders}" if leaders else "No column moves the fit"
        self.say(summary, sampled(rows, self.fit.points))
