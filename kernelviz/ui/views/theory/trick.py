"""The kernel trick, small enough to check by hand: two points, their features, and the sum."""

from functools import partial

import numpy as np

from kernelviz.data.preparation import Dataset
from kernelviz.data.rows import Rows
from kernelviz.document import edits
from kernelviz.document.document import Option
from kernelviz.engine.lessons import stand_ins
from kernelviz.engine.pictures import fit_pictures
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import Request
from kernelviz.kernels.dot_product import Polynomial
from kernelviz.kernels.parameters import Parameter
from kernelviz.kernels.points import Points
from kernelviz.methods.pictures.plane import Plane
from kernelviz.methods.theory.suiting import Suited
from kernelviz.methods.theory.trick import MOST_TERMS, Listing, listing_of, require_listable
from kernelviz.ui.plain_text import number
from kernelviz.ui.plots.plot import Phase
from kernelviz.ui.plots.sheet import SheetLine
from kernelviz.ui.plots.sketch import Sketch
from kernelviz.ui.theme import scaled, theme
from kernelviz.ui.views.lesson_view import NUMBERS, LessonTable, LessonView
from kernelviz.ui.views.needs import need
from kernelviz.ui.views.sketch_view import rows_at
from kernelviz.ui.widgets.basics import described, label
from kernelviz.ui.widgets.text_field import DocumentField

PAIR = Option("trick.pair", (), tuple)
"""x and then z, along the plot's axes and in their units."""
TERMS = Option("taylor.terms", 6, range(1, MOST_TERMS + 1))

_MOST_LISTED, _MOST_PRINTED = 300, 10
_FIRST_SHARES = np.array([(0.45, 0.6), (0.55, 0.45)])


def _snapped(plane: Plane, places: np.ndarray) -> np.ndarray:
    """To numbers that are round for the plot's range."""
    decimals = 1 - np.floor(np.log10(np.ptp(plane.extent, axis=1) / 2)).astype(int)
    return np.column_stack([np.round(*each) for each in zip(places.T, decimals, strict=True)]) + 0.0


def _points_of(data: Dataset, plane: Plane, typed: tuple[float, ...], chosen: Rows) -> Points:
    """The first two selected rows; or else the typed places, or two round ones."""
    if len(rows := data.positions_of(chosen.positions[:50])[:2]) == 2:
        return data.points.take(rows)
    ends = np.array(plane.extent)
    if len(typed) == ends.size:
        return plane.at(np.reshape(typed, (2, -1)))
    return plane.at(
        _snapped(plane, ends[:, 0] + _FIRST_SHARES[:, : len(ends)] * np.ptp(ends, axis=1))
    )


def _pair(plan: Plan) -> Request[Points]:
    document, plane = plan.document, fit_pictures.plane(plan)
    return Request(_points_of, plan.all_data, plane, document.option(PAIR), document.selection)


def _suited(plan: Plan) -> Request[Suited]:
    return stand_ins.kernel_for(plan, require_listable, Polynomial)


def _centre(data: Dataset) -> np.ndarray:
    return data.points.values.mean(axis=0)


def _listing(plan: Plan) -> Request[Listing]:
    kernel, centre = _suited(plan).part("kernel"), Request(_centre, plan.all_data)
    return Request(listing_of, kernel, _pair(plan), centre, plan.document.option(TERMS))


class TwoRowsView(LessonTable):
    key = "two-rows"
    title = "Two points, two ways"
    formula = r"k(x,z)=\varphi(x)^\top\varphi(z)"
    explanation = (
        "The long way writes out the features of both points and adds up their products. The kernel"
        " gets the same number without them."
    )
    wishes = NUMBERS
    listing = need(_listing)
    suited = need(_suited)

    def draw(self) -> None:
        listing, muted = self.listing, theme().muted
        (x, z), names = listing.features.values, listing.features.names
        lines = [
            SheetLine((name, number(a, 4), number(b, 4), ""), colour=muted)
            for name, (a, b) in listing.steps
        ]
        count = _MOST_PRINTED if self.is_figure else _MOST_LISTED
        products = [
            SheetLine((name, number(a, 4), number(b, 4), number(a * b, 4)))
            for name, a, b in list(zip(names, x, z, strict=True))[:count]
        ]
        if len(x) > count:
            rest = f"the other {len(x) - count:,}", "", "", number(x[count:] @ z[count:], 4)
            products.append(SheetLine(rest))
        totals = [
            SheetLine((f"Sum of the {len(x):,} products", "", "", number(x @ z, 7)), True),
            SheetLine(("k(x, z), directly", "", "", number(listing.value, 7)), True),
        ]
        self.show_lines(["", "at x", "at z", "product"], lines + products + totals)
        is_rescaled = any(feature.is_rescaled for feature in self.all_data.points.features)
        cut = f"The RBF's endless features are cut at degree {listing.degree}."
        standardising = "←" if listing.degree is None else "u"
        self.say(
            f"The products add up to {number(x @ z, 6)}, and k(x, z) = {number(listing.value, 6)}",
            "" if listing.degree is None else cut,
            f"The lines with {standardising} standardise." * is_rescaled,
        )


class PickView(LessonView):
    key = "pick"
    title = "The points x and z"
    explanation = "Two rows that are selected in any view take their place."
    wishes, has_rows = NUMBERS, True
    pair = need(_pair)
    plane = need(fit_pictures.plane)
    rows = rows_at(fit_pictures.rows)

    def set_up(self) -> None:
        self.fields = [described(DocumentField(), f"The point {name}") for name in "xz"]
        for place, field in enumerate(self.fields):
            field.setFixedWidth(scaled(88))
            field.editingFinished.connect(partial(self._type, place))
            self.add_controls(label("xz"[place] + " ="), field)
        self.on_stroke(self._drag)

    def clear(self) -> None:
        super().clear()
        for field in self.fields:
            field.setText("")

    def _places(self) -> np.ndarray:
        return self.plane.coordinates_of(self.pair).round(12) + 0.0

    def _handles(self) -> np.ndarray:
        places = self._places()
        height = np.mean(self.rows.extent[1])
        return places if places.shape[1] == 2 else np.insert(places, 1, height, axis=1)

    def compose(self, sketch: Sketch) -> None:
        self.draw_rows(self.rows)
        texts = [", ".join(f"{each:.5g}" for each in place) for place in self._places()]
        for name, at, field, text in zip("xz", self._handles(), self.fields, texts, strict=True):
            sketch.dots(at[None], theme().bad if name == "x" else theme().ink, name, 6, "diamond")
            sketch.text(at[0], at[1], name, anchor=(-0.5, 1.2), boxed=True)
            sketch.include(*(at + 0.06 * np.outer((-1, 1), np.ptp(self.rows.extent, axis=1))).T)
            if not field.isModified():
                field.setText(text)
        target = self.rows.data.target
        sketch.axes(*self.plane.titles(target.name if target else ""), margin=0)
        rows = self.pair.source_rows
        self.say(
            f"x = ({texts[0]}) and z = ({texts[1]})".replace("-", "−"),
            "" if rows is None else "They are rows {:,} and {:,}.".format(*rows + 1),
            self.plane.caption and f"{self.plane.caption}.",
            self.hint("Drag either, or type it."),
        )

    def _move(self, which: int, to: np.ndarray) -> None:
        places = self._places()
        places[which] = to
        pair = tuple(places.ravel().tolist())
        self.session.edit(
            "Move a point", lambda now: edits.select(now.with_option(PAIR, pair), Rows())
        )

    def _drag(self, at: np.ndarray, phase: Phase) -> None:
        if phase == "start":
            gaps = self.plot.to_pixels(self._handles()) - self.plot.to_pixels(at)
            self._held = int(np.square(gaps).sum(axis=1).argmin())
        self._move(self._held, _snapped(self.plane, at[None, : len(self.plane.labels)])[0])

    def _type(self, which: int) -> None:
        field = self.fields[which]
        if not (field.isModified() and self.has_result):
            return
        text, count = field.text(), len(self.plane.labels)
        field.setModified(False)
        self.redraw()
        try:
            words = (
                text.replace("−", "-").strip("()[] ").replace(",", " ").replace(";", " ").split()
            )
            numbers = np.array(words, float)
        except ValueError:
            numbers = np.empty(0)
        if len(numbers) == count and np.abs(numbers).max() < 1e50:
            self._move(which, numbers)
        else:
            like = "one number" if count == 1 else "two numbers, as in 1, 0.5"
            like = "numbers below 1e50" if len(numbers) == count else like
            self.session.complained.emit(f"“{text}” is not a point here. Give {like}.")


class SumView(LessonView):
    key = "taylor"
    title = "The sum, term by term"
    formula = r"\sum_{j\le m}\varphi_j(x)\,\varphi_j(z)\;\to\;k(x,z)"
    explanation = (
        "A finite map gets there with its last feature. The RBF has features of every degree,"
        " and a small σ needs many."
    )
    wishes = NUMBERS
    listing = need(_listing)
    suited = need(_suited)

    def set_up(self) -> None:
        spec = Parameter("Terms", "", "One for each degree, from 0", 1, MOST_TERMS, False, True)
        self.slider = self.add_slider(TERMS, spec)

    def clear(self) -> None:
        super().clear()
        self.slider.show()

    def compose(self, sketch: Sketch) -> None:
        listing, is_series = self.listing, self.listing.degree is not None
        self.slider.setVisible(is_series)
        kept = len(listing.terms) if listing.degree is None else listing.degree + 1
        sums = np.cumsum(listing.terms)
        matter = np.flatnonzero(np.abs(sums - listing.value) > 1e-3 * np.abs(sums).max())
        count = min(max(kept, int(matter.max(initial=0)) + 3, 10 * is_series), len(sums))
        places = np.arange(count) + (not is_series)
        sketch.guide(y=listing.value, label="k(x, z)")
        bars = min(kept, _MOST_LISTED)
        sketch.bars(places[:bars], listing.terms[:bars], label="a term")
        sketch.bars(
            places[kept:], listing.terms[kept:count], theme().line, "left out" * (count > kept)
        )
        sketch.line(places, sums[:count], label="the sum")
        sketch.points([places[kept - 1]], [sums[kept - 1]], theme().bad, radius=4.5)
        sketch.include(places[0], listing.value)
        sketch.axes("degree" if is_series else "feature", "", ("whole", "linear"))
        self.say(
            f"{len(listing.features.names):,} features give {number(sums[kept - 1], 5)},"
            f" and k(x, z) = {number(listing.value, 5)}"
        )
