"""Pinned kernels, side by side: their scores, and their spectra."""

from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np
from PySide6.QtWidgets import QMenu, QPushButton

from kernelviz.document import edits
from kernelviz.document.document import Document, Pin
from kernelviz.engine.lanes import Needs
from kernelviz.engine.plan import Plan
from kernelviz.engine.reports import evidence
from kernelviz.engine.requests import Request, given
from kernelviz.errors import counted
from kernelviz.methods.scoring.validation import Validated
from kernelviz.methods.spectral.spectrum import Spectrum
from kernelviz.ui.plain_text import SCORE_NAMES, brief, menu_text, number, score_text, sentence
from kernelviz.ui.plots.sheet import SheetLine
from kernelviz.ui.plots.sketch import Sketch, nth_colour
from kernelviz.ui.theme import theme
from kernelviz.ui.views.model.scoreboard import with_spread
from kernelviz.ui.views.needs import need
from kernelviz.ui.views.sketch_view import SketchView, TableView
from kernelviz.ui.widgets.basics import add_action, button, described, with_menu


def _compared(document: Document) -> tuple[Pin, ...]:
    is_pinned = any(pin.is_current(document) for pin in document.pins)
    return document.pins if is_pinned else (*document.pins, document.as_pin)


def steps_text(document: Document) -> str:
    """Its preparation, where the pins differ in theirs."""
    preparation = document.preparation
    if all(pin.preparation.on_rows_of(preparation) == preparation for pin in document.pins):
        return ""
    scaling = "standardised" if preparation.standardises(document.table) else "not standardised"
    return " · " + ", ".join(
        [counted(len(preparation.features), "feature"), *preparation.summary(), scaling]
    )


def pin_letter(place: int) -> str:
    return chr(ord("A") + place)


def _name(place: int, document: Document) -> str:
    return pin_letter(place) if place < len(document.pins) else "now"


def _own(plan: Plan, pin: Pin) -> Plan:
    return plan if pin.is_current(plan.document) else Plan(pin.in_place_of(plan.document.bare()))


def _scores(plan: Plan, pin: Pin) -> tuple[Request[Validated], Request[Validated | None]]:
    return evidence.validated(_own(plan, pin)), evidence.held_out(_own(plan, pin))


def _spectrum(plan: Plan, pin: Pin) -> Request[Spectrum]:
    return Plan(pin.in_place_of(plan.document.bare())).spectrum


class PinsView(TableView):
    key = "pins"
    title = "Pinned kernels"
    explanation = "A pin keeps its kernel and its preparation, and is scored on the rows in use."
    priority = 6
    pins = need(lambda plan: given(_compared(plan.document)))
    target = need(lambda plan: plan.target)
    pin_count = need(lambda plan: given(len(plan.document.pins)))

    def set_up(self) -> None:
        pin = partial(self.session.edit, "Pin", edits.pin)
        self.pin = button("Pin", "Keep this kernel, its model and its preparation", pin)
        self.menu = with_menu(described(QPushButton("Pins"), "Restore or unpin"), self._fill_menu)
        self.add_controls(self.pin, self.menu)

    def follow(self, document: Document) -> None:
        self.pin.setEnabled(not any(pin.is_current(document) for pin in document.pins))
        self.menu.setEnabled(bool(document.pins))

    def _fill_menu(self, menu: QMenu) -> None:
        document = self.session.document
        for verb, act in (("Restore", self._restore), ("Unpin", self._unpin)):
            for place, pin in enumerate(document.pins):
                text = f"{verb} {_name(place, document)}: {menu_text(brief(pin.recipe.kernel))}"
                add_action(menu, text, partial(act, pin))
            menu.addSeparator()

    def _restore(self, pin: Pin) -> None:
        self.session.edit("Restore a pin", partial(edits.restore_pin, pin=pin))

    def _unpin(self, pin: Pin) -> None:
        self.session.edit("Unpin", partial(edits.unpin, pin=pin))

    def needs(self, plan: Plan) -> Needs:
        """One pin may fail and leave the others, so each has requests of its own."""
        scores = (_scores(plan, pin) for pin in _compared(plan.document))
        return *super().needs(plan), *chain.from_iterable(scores)

    def draw(self) -> None:
        document, pins = self.session.document, self.pins
        name = "rmse" if self.target.classes is None else "accuracy"
        has_test, lines = document.preparation.holdout.is_set, []
        titles: dict[str, None] = {}
        for place, pin in enumerate(pins):
            recipe, (validation, held_out) = pin.recipe, _scores(self.plan, pin)
            found, test = self.results.get(validation), self.results.get(held_out)
            titles |= {found.title: None} if found else {}
            penalty = f"{recipe.model.penalty.symbol} {number(recipe.penalty)}"
            model = f"{recipe.model.title}, {penalty}"
            if found and len({each.preparation for each in pins}) > 1:
                model += steps_text(replace(pin.in_place_of(self.plan.document), pins=pins))
            cells = [f"{_name(place, document)}:  {brief(recipe.kernel, 90)}"]
            cells.append(with_spread(found, name) if found else "no fit")
            cells += [score_text(name, test.scores[name]) if test else "–"] * has_test
            lines.append(SheetLine(tuple(cells), pin.is_current(document), detail=model))
        restores = [partial(self._restore, pin) for pin in pins]
        self.show_lines(["", SCORE_NAMES[name], *["held out"] * has_test], lines, restores)
        hint = self.hint(
            "Click a line to restore it." if document.pins else "Pin this kernel, then try another."
        )
        self.say(sentence("; ".join(titles)), self.hint(hint))


class SpectraView(SketchView):
    key = "spectra"
    title = "Their spectra"
    explanation = (
        "Each kernel's eigenvalues as shares of its trace. A slower fall is a richer model."
    )
    priority = 7
    pins = need(lambda plan: given(_compared(plan.document)))
    now = need(lambda plan: plan.spectrum)

    def needs(self, plan: Plan) -> Needs:
        return *super().needs(plan), *(_spectrum(plan, pin) for pin in plan.document.pins)

    def compose(self, sketch: Sketch) -> None:
        document, is_exact = self.session.document, True
        for place, pin in enumerate(self.pins):
            is_pinned = pin in document.pins
            spectrum = self.results.get(_spectrum(self.plan, pin)) if is_pinned else self.now
            if spectrum is not None:
                values = spectrum.eigenvalues[spectrum.eigenvalues > spectrum.floor]
                x, y = np.log10(
                    [
                        np.arange(1, len(values) + 1),
                        values / max(values.sum(), spectrum.trace, 1e-300),
                    ]
                )
                colour = nth_colour(place) if is_pinned else theme().ink
                sketch.line(x, y, colour, _name(place, document))
                sketch.points(x[:10], y[:10], colour, radius=2.2)
                is_exact &= spectrum.is_exact
        sketch.axes("eigenvalue number, largest first", "share of the trace", ("counts", "powers"))
        self.say("Positive eigenvalues above rounding", "" if is_exact else "Some are approximate.")
