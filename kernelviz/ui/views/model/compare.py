"""A against B: a pinned kernel, the present one and their difference, in any of the four views."""

from functools import partial
from operator import getitem
from typing import Any, ClassVar

import numpy as np

from kernelviz.document import edits
from kernelviz.document.document import PC_ACROSS, PC_UP, Document, Option
from kernelviz.engine.pictures import fit_pictures
from kernelviz.engine.pictures.gram_pictures import Scatter, scatter
from kernelviz.engine.plan import Plan
from kernelviz.engine.reports import evidence, versus
from kernelviz.engine.reports.versus import PIN, NothingPinned, pin_place
from kernelviz.engine.requests import Request, given
from kernelviz.methods.pictures.plane import Plane
from kernelviz.methods.scoring.validation import Validated
from kernelviz.ui.plain_text import SCORE_NAMES, brief, number, sentence, shortened
from kernelviz.ui.plots.sketch import Sketch
from kernelviz.ui.views.gram import order_of
from kernelviz.ui.views.model import compare_drawings as drawings
from kernelviz.ui.views.model.compare_drawings import DIFFERENCE, NOW, PINNED
from kernelviz.ui.views.model.pins import pin_letter, steps_text
from kernelviz.ui.views.model.scoreboard import with_spread
from kernelviz.ui.views.needs import need, optional
from kernelviz.ui.views.sketch_view import SketchView
from kernelviz.ui.widgets.basics import Choice
from kernelviz.ui.widgets.notice import Offer

_SHOWN = {"fit": "Fit", "gram": "Gram matrix", "spectrum": "Eigenvalues", "kpca": "Kernel PCA"}
SHOW = Option("compare.show", None, tuple(_SHOWN))


def _shown(document: Document) -> str:
    return document.option(SHOW) or ("gram" if document.preparation.target is None else "fit")


def _plane(plan: Plan) -> Request[Plane] | None:
    is_drawn = _shown(plan.document) == "fit" and not plan.has_items
    is_drawn &= versus.share_preparation(plan)
    return fit_pictures.surface_plane(plan) if is_drawn else None


class SideView(SketchView):
    """All three ask for the same pair of results, and so agree on their axes and colours."""

    side: ClassVar[int]
    has_rows = shows_proposals = True

    @need
    def both(self, plan: Plan) -> Request[Any]:
        shown = _shown(plan.document)
        if not plan.document.pins:
            return Request(versus.ask_for_pin)
        if shown == "gram":
            return versus.matrices(plan, order_of(plan.document))
        if shown == "spectrum":
            return versus.spectra(plan)
        return versus.projections(plan) if _plane(plan) is None else versus.pictures(plan)

    @need
    def rows(self, plan: Plan) -> Request[Scatter | None]:
        shown, data, zoom = (
            _shown(plan.document),
            versus.with_common_rows(plan).data,
            self.plot.zoom,
        )
        if shown in ("gram", "spectrum") or not plan.document.pins:
            return given(None)
        if plane := _plane(plan):
            return scatter(plan, fit_pictures.rows(plan, plane), zoom, plan.data)
        side = min(self.side, NOW)
        colours: Request[Any] | None = None
        if shown == "fit":
            side, colours = PINNED, Request(getitem, versus.predicted_colours(plan), self.side)
        return scatter(plan, Request(getitem, versus.projections(plan), side), zoom, data, colours)

    plane = optional(_plane)
    fits = optional(lambda plan: versus.fits(plan) if _plane(plan) and plan.document.pins else None)
    labels = need(lambda plan: given((_shown(plan.document), pin_place(plan.document))))

    def set_up(self) -> None:
        self.choice = Choice("Which view is compared", partial(self.session.set_option, SHOW))
        self.add_controls(self.choice)
        self.plot.zoomed.connect(self._share_zoom)

    def _share_zoom(self) -> None:
        """A difference of curves or of eigenvalues has an upright axis of its own."""
        if not self.has_result:  # Then it is being restored, as each of the others is.
            return
        is_flat = self.plane is None or len(self.plane.labels) == 2
        has_same_axes = is_flat and _shown(self.session.document) != "spectrum"
        for other in parent.findChildren(SideView) if (parent := self.parent()) else ():
            if has_same_axes or DIFFERENCE not in (self.side, other.side):
                other.plot.set_zoom(self.plot.zoom)

    def coordinates(self, document: Document) -> object:
        return _shown(document), document.preparation.target

    def follow(self, document: Document) -> None:
        self.choice.show_choices(((text, key) for key, text in _SHOWN.items()), _shown(document))
        letter = pin_letter(pin_place(document))
        self.retitle((f"{letter}, pinned", "Now", f"Now against {letter}")[self.side])

    def kernels_shown(self, document: Document) -> str:
        pinned, now = (shortened(str(p.document.kernel), 300) for p in versus.plans(Plan(document)))
        return f"{pin_letter(pin_place(document))}: {pinned} · now: {now}"

    def offer_for(self, error: Exception) -> Offer | None:
        if isinstance(error, NothingPinned) and self.side == PINNED:
            return "Pin this kernel", partial(self.session.edit, "Pin", edits.pin)
        # An offer to mend the pinned kernel would put it in the present one's place.
        return None if getattr(error, "offer", None) else super().offer_for(error)

    def compose(self, sketch: Sketch) -> None:
        both, rows, (shown, place) = self.both, self.rows, self.labels
        drawing = drawings.Drawing(sketch, self.side, pin_letter(place), self.draw_rows)
        if shown == "gram":
            remark = drawing.matrix(both)
        elif shown == "spectrum":
            remark = drawing.spectrum(both)
        elif rows and self.plane and self.fits:
            remark = drawing.fit(both, self.fits, self.plane, rows)
        else:
            assert rows is not None
            option = self.plan.document.option
            titles = f"PC{option(PC_ACROSS) + 1}", f"PC{option(PC_UP) + 1}"
            remark = drawing.projection(both, rows, titles, is_fit=shown == "fit")
        self.describe(remark, self.scatter.remark)

    def describe(self, *remarks: str) -> None:
        raise NotImplementedError


class ScoredView(SideView):
    @optional
    def scores(self, plan: Plan) -> Request[Validated] | None:
        is_wanted = plan.document.pins and plan.document.preparation.target is not None
        return evidence.validated(versus.plans(plan)[self.side]) if is_wanted else None

    @need
    def kernel(self, plan: Plan) -> Request[str]:
        own = versus.plans(plan)[self.side].document
        return given(brief(own.kernel, 90) + steps_text(own))

    def describe(self, *remarks: str) -> None:
        score = ""
        if found := self.scores:
            name = next(iter(found.scores))
            score = f"{sentence(found.title)}: {SCORE_NAMES[name]} {with_spread(found, name)}."
        self.say(self.kernel, score, *remarks)


class PinnedView(ScoredView):
    key, title, side, priority = "compare-pinned", "A, pinned", PINNED, 3
    explanation = "A pinned kernel, with the model and the penalty that it was pinned with."

    _is_proposing = False  # It follows a proposal's axes, but its kernel stays.

    def set_up(self) -> None:
        self.pins = Choice("Which pin is compared", partial(self.session.set_option, PIN))
        self.add_controls(self.pins)
        super().set_up()

    def follow(self, document: Document) -> None:
        super().follow(document)
        places = range(len(document.pins))
        self.pins.show_choices(((pin_letter(at), at) for at in places), pin_place(document))
        self.pins.setVisible(len(places) > 1)


class PresentView(ScoredView):
    key, title, side, priority = "compare-now", "Now", NOW, 2
    explanation = "The kernel in the builder, on the same axes and colours as the pinned one."


class DifferenceView(SideView):
    key, title, side, priority = "compare-difference", "Now against A", DIFFERENCE, 4
    explanation = (
        "What has changed since the pin. The alignment is the cosine between the two centred Gram"
        " matrices: 1 means that they differ by a weight at most."
    )
    alignment = optional(lambda plan: versus.alignment(plan) if plan.document.pins else None)
    is_same = need(lambda plan: given(len({p.document.as_pin for p in versus.plans(plan)}) == 1))

    def describe(self, *remarks: str) -> None:
        value, rows = self.alignment or (np.nan, len(self.all_data))
        summary = "No alignment" if np.isnan(value) else f"Alignment {number(value, 3)}"
        summary += f", on {rows:,} sampled rows" * (rows < len(self.all_data))
        same = "They are the same so far: change the kernel." if self.is_same else ""
        self.say(summary, same, *(() if same else remarks))
