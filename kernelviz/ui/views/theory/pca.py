"""Kernel PCA, step by step."""

import numpy as np

from kernelviz.document.document import Option
from kernelviz.engine.lessons import stand_ins, theory
from kernelviz.engine.pictures import fit_pictures
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import Request
from kernelviz.methods.pictures.plane import Plane
from kernelviz.methods.theory.pca_steps import Steps, steps_of
from kernelviz.ui.plain_text import number
from kernelviz.ui.plots.plot import Phase
from kernelviz.ui.plots.sketch import Sketch, nth_colour
from kernelviz.ui.theme import theme
from kernelviz.ui.views import lessons
from kernelviz.ui.views.lesson_view import NUMBERS, LessonView
from kernelviz.ui.views.needs import need
from kernelviz.ui.views.sketch_view import rows_at

NEW_POINT = Option("pca.point", (0.3, 0.7), tuple)
"""As shares of the plane's extent."""

_ROWS = 150


def _steps(plan: Plan) -> Request[Steps]:
    return Request(steps_of, stand_ins.valid(plan).part("kernel"), theory.ordered_rows(plan, _ROWS))


def _place(plane: Plane, shares: tuple[float, ...]) -> np.ndarray:
    ends = np.array(plane.extent)
    return ends[:, 0] + np.array([*shares, 0.5, 0.5])[: len(ends)] * np.ptp(ends, axis=1)


def _new_place(plan: Plan) -> Request[np.ndarray]:
    return Request(_place, fit_pictures.plane(plan), plan.document.option(NEW_POINT))


class CentringView(LessonView):
    key = "centring"
    title = "1. Centre the Gram matrix"
    formula = r"\tilde K=K-1_nK-K1_n+1_nK1_n"
    explanation = "Each entry of 1ₙ is 1/n. The rows' mean moves to the origin."
    steps = need(_steps)
    suited = need(stand_ins.valid)

    def compose(self, sketch: Sketch) -> None:
        steps = self.steps
        self.draw_matrices({"K": steps.matrix, "centred": steps.centred})
        summary = (
            "Its rows now add up to zero, within"
            f" {number(np.abs(steps.centred.sum(axis=1)).max(), 2)}"
        )
        self.say(summary, self.sampled(len(steps.matrix)))


class VectorsView(LessonView):
    key = "vectors"
    title = "2. Take its eigenvectors"
    formula = r"\tilde Kv_j=\lambda_jv_j,\qquad\text{scores}=v_j\sqrt{\lambda_j}"
    explanation = "An entry says how much of that row a component holds."
    steps = need(_steps)
    suited = need(stand_ins.valid)

    def compose(self, sketch: Sketch) -> None:
        steps = self.steps
        sketch.guide(y=0)
        for place, vector in enumerate(steps.vectors.T):
            sketch.points(
                np.arange(1, len(vector) + 1), vector, nth_colour(place + 2), f"v{place + 1}", 2
            )
        sketch.axes("rows, as in the matrix", "entry", ("whole", "linear"))
        gap = np.abs(steps.centred @ steps.vectors - steps.vectors * steps.values).max()
        self.say(
            f"λ = {', '.join(number(each, 4) for each in steps.values)}"
            f" · K̃v and λv: {lessons.differ(gap)}",
            self.sampled(len(steps.matrix)),
        )


class NewPointView(LessonView):
    key = "new-point"
    title = "3. Take a new point"
    formula = r"\tilde k_i=k(x_i,z),\text{ centred with the training means}"
    wishes = NUMBERS
    explanation = "The projection learns only how alike it is to each row."
    has_rows = True
    place = need(_new_place)
    plane = need(fit_pictures.plane)
    rows = rows_at(fit_pictures.rows)

    def set_up(self) -> None:
        self.on_stroke(self._drag)

    def compose(self, sketch: Sketch) -> None:
        place, plane = self.place, self.plane
        self.draw_rows(self.rows)
        height = place[1] if len(place) > 1 else np.mean(self.rows.extent[1])
        sketch.points(place[:1], [height], theme().bad, "new", 6, "diamond")
        across, up = plane.titles(self.rows.data.target.name if self.rows.data.target else "")
        sketch.axes(across, up, x=self.rows.extent[0], y=self.rows.extent[1])
        self.say(
            f"z = ({', '.join(map(number, place))})",
            plane.caption and f"{plane.caption}.",
            self.hint("Drag it."),
        )

    def _drag(self, at: np.ndarray, _: Phase) -> None:
        ends = np.array(self.plane.extent)
        shares = (at[: len(ends)] - ends[:, 0]) / np.ptp(ends, axis=1)
        self.session.set_option(NEW_POINT, tuple(np.round(shares, 4).tolist()))


def _projected(steps: Steps, plane: Plane, place: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    new = plane.at(place[None])
    return steps.projected(new), steps.projected_in_feature_space(new)


class ProjectedView(LessonView):
    key = "projected"
    title = "4. See where it lands"
    formula = r"\text{score}_j=\sum_i v_{ij}\,\tilde k_i/\sqrt{\lambda_j}"
    wishes = NUMBERS
    explanation = "Without centring and √λ, a row would miss its own score."
    scores = need(
        lambda plan: Request(_projected, _steps(plan), fit_pictures.plane(plan), _new_place(plan))
    )
    steps = need(_steps)
    suited = need(stand_ins.valid)

    def compose(self, sketch: Sketch) -> None:
        (by_kernel, by_features), steps, data = self.scores, self.steps, self.all_data
        groups = np.zeros(len(steps.scores), int)
        if data.target is not None and data.target.classes is not None:
            rows = np.asarray(steps.points.source_rows)
            groups = data.target.values[np.searchsorted(data.rows, rows)]
        for group in np.unique(groups):
            sketch.dots(steps.scores[groups == group], nth_colour(group), radius=2.6)
        sketch.dots(by_kernel[None], theme().bad, "new", 6, "diamond")
        sketch.axes("PC1", "PC2")
        self.say(
            "By kernel and by PCA in feature space,"
            f" {lessons.differ(np.abs(by_kernel - by_features).max())}",
            self.sampled(len(groups)),
        )
