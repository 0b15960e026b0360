"""Pinned kernels, side by side: their scores, and their spectra."""

from functools import partial
from itertools import chain

import numpy as np
from PySide6.QtWidgets import QMenu, QPushButton

from kernelviz.document import edits
from kernelviz.document.document import Document
from kernelviz.engine.lanes import Needs
from kernelviz.engine.plan import Plan
from kernelviz.engine.reports import evidence
from kernelviz.engine.requests import Request, given
from kernelviz.methods.models.recipe import Recipe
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


def _compared(document: Document) -> tuple[Recipe, ...]:
    return tuple(dict.fromkeys([*document.pins, document.recipe]))


def pin_letter(place: int) -> str:
    return chr(ord("A") + place)


def _name(place: int, document: Document) -> str:
    return pin_letter(place) if place < len(document.pins) else "now"


def _scores(plan: Plan, recipe: Recipe) -> tuple[Request[Validated], Request[Validated | None]]:
    own = plan if recipe == plan.document.recipe else evidence.plan_for(Plan(plan.document), recipe)
    return evidence.validated(own), evidence.held_out(own)


def _spectrum(plan: Plan, recipe: Recipe) -> Request[Spectrum]:
    return evidence.plan_for(Plan(plan.document), recipe).spectrum


class PinsView(TableView):
    key = "pins"
    title = "Pinned kernels"
    explanation = "Pin a kernel to keep it for comparison. Each is scored on the rows in use now."
    priority = 6
    recipes = need(lambda plan: given(_compared(plan.document)))
    target = need(lambda plan: plan.target)
    pin_count = need(lambda plan: given(len(plan.document.pins)))

    def set_up(self) -> None:
        pin = partial(self.session.edit, "Pin", edits.pin)
        self.pin = button("Pin", "Keep this kernel and its model", pin)
        self.menu = with_menu(described(QPushButton("Pins"), "Restore or unpin"), self._fill_menu)
        self.add_controls(self.pin, self.menu)

    def follow(self, document: Document) -> None:
        self.pin.setEnabled(document.recipe not in document.pins)
        self.menu.setEnabled(bool(document.pins))

    def _fill_menu(self, menu: QMenu) -> None:
        document = self.session.document
        for verb, act in (("Restore", self._restore), ("Unpin", self._unpin)):
            for place, recipe in enumerate(document.pins):
                text = f"{verb} {_name(place, document)}: {menu_text(brief(recipe.kernel))}"
                add_action(menu, text, partial(act, recipe))
            menu.addSeparator()

    def _restore(self, recipe: Recipe) -> None:
        self.session.edit("Restore a pin", partial(edits.set_recipe, recipe=recipe))

    def _unpin(self, recipe: Recipe) -> None:
        self.session.edit("Unpin", partial(edits.unpin, recipe=recipe))

    def needs(self, plan: Plan) -> Needs:
        """One pin may fail and leave the others, so each has requests of its own."""
        scores = (_scores(plan, recipe) for recipe in _compared(plan.document))
        return *super().needs(plan), *chain.from_iterable(scores)

    def draw(self) -> None:
        document, recipes = self.session.document, self.recipes
        name = "rmse" if self.target.classes is None else "accuracy"
        has_test, lines = document.preparation.holdout.is_set, []
        titles: dict[str, None] = {}
        for place, recipe in enumerate(recipes):
            validation, held_out = _scores(self.plan, recipe)
            found, test = self.results.get(validation), self.results.get(held_out)
            titles |= {found.title: None} if found else {}
            penalty = f"{recipe.model.penalty.symbol} {number(recipe.penalty)}"
            model = f"{recipe.model.title}, {penalty}"
            cells = [f"{_name(place, document)}:  {brief(recipe.kernel, 90)}"]
            cells.append(with_spread(found, name) if found else "no fit")
            cells += [score_text(name, test.scores[name]) if test else "–"] * has_test
            lines.append(SheetLine(tuple(cells), recipe == document.recipe, detail=model))
        restores = [partial(self._restore, recipe) for recipe in recipes]
        self.show_lines(["", SCORE_NAMES[name], *["held out"] * has_test], lines, restores)
        hint = (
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
    recipes = need(lambda plan: given(_compared(plan.document)))
    now = need(lambda plan: plan.spectrum)

    def needs(self, plan: Plan) -> Needs:
        return *super().needs(plan), *(_spectrum(plan, recipe) for recipe in plan.document.pins)

    def compose(self, sketch: Sketch) -> None:
        document, is_exact = self.session.document, True
        for place, recipe in enumerate(self.recipes):
            is_pinned = recipe in document.pins
            spectrum = self.results.get(_spectrum(self.plan, recipe)) if is_pinned else self.now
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
