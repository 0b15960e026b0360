"""Kernel PCA, step by step."""

import numpy as np

from kernelviz.document.document import Option
from kernelviz.engine.lanes import Needs, Results
from kernelviz.engine.lessons import theory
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
from kernelviz.ui.views.matrix_view import MatrixView
from kernelviz.ui.views.sketch_view import SketchView

NEW_POINT = Option("pca.point", (0.3, 0.7), tuple)
"""As shares of the plane's extent."""

_ROWS = 150


def _steps(plan: Plan) -> Request[Steps]:
    return Request(steps_of, plan.document.kernel, theory.ordered_rows(plan, _ROWS))


def _place(plane: Plane, shares: tuple[float, ...]) -> np.ndarray:
    ends = np.array(plane.extent)
    return ends[:, 0] + np.array([*shares, 0.5, 0.5])[: len(ends)] * np.ptp(ends, axis=1)


class CentringView(MatrixView):
    key = "centring"
    title = "1. Centre the Gram matrix"
    formula = "K̃ = K − 1ₙK − K1ₙ + 1ₙK1ₙ"
    explanation = (
        "Every entry of 1ₙ is 1/n. This moves the rows' mean to the origin of feature space,"
        " without ever going there."
    )

    def needs(self, plan: Plan) -> Needs:
        return {"centring": _steps(plan), "all": plan.all_data}

    def compose(self, sketch: Sketch, results: Results) -> None:
        steps = results["centring"]
        self.draw_matrices({"K": steps.matrix, "centred": steps.centred})
        summary = (
            "Its rows now add up to zero, within"
            f" {number(np.abs(steps.centred.sum(axis=1)).max(), 2)}"
        )
        self.say(summary, [lessons.sampled(len(steps.matrix), results["all"])])


class VectorsView(SketchView):
    key = "vectors"
    title = "2. Take its eigenvectors"
    formula = "K̃vⱼ = λⱼvⱼ,   scores = vⱼ√λⱼ"
    explanation = "Each has one entry for each row. It says how much of that row a component holds."

    def needs(self, plan: Plan) -> Needs:
        return {"vectors": _steps(plan), "all": plan.all_data}

    def compose(self, sketch: Sketch, results: Results) -> None:
        steps = results["vectors"]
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
            [lessons.sampled(len(steps.matrix), results["all"])],
        )


class NewPointView(SketchView):
    key = "new-point"
    title = "3. Drag a new point"
    formula = "k̃ᵢ = k(xᵢ, z), centred with the training means"
    explanation = "All that the projection learns of the point is how alike it is to each row."
    has_rows = True

    def set_up(self) -> None:
        self.on_stroke(self._drag)

    def needs(self, plan: Plan) -> Needs:
        plane = fit_pictures.plane(plan)
        place = Request(_place, plane, plan.document.option(NEW_POINT))
        return {
            "new-point": place,
            "plane": plane,
            **self.row_needs(plan, plan.data, fit_pictures.rows(plan)),
        }

    def compose(self, sketch: Sketch, results: Results) -> None:
        place, plane = results["new-point"], results["plane"]
        self.draw_rows(results)
        sketch.points(
            place[:1],
            [*place, np.mean(results["extent"][1])][1:2],
            theme().bad,
            "new",
            6,
            "diamond",
        )
        across, up = plane.titles(self.session.document.preparation.target or "")
        sketch.axes(across, up, x=results["extent"][0], y=results["extent"][1])
        self.say(f"z = ({', '.join(map(number, place))})", [plane.caption and f"{plane.caption}."])

    def _drag(self, at: np.ndarray, _: Phase) -> None:
        assert self.results
        ends = np.array(self.results["plane"].extent)
        shares = (at[: len(ends)] - ends[:, 0]) / np.ptp(ends, axis=1)
        self.session.set_option(NEW_POINT, tuple(np.round(shares, 4).tolist()))


def _projected(steps: Steps, plane: Plane, place: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    new = plane.at(place[None])
    return steps.projected(new), steps.projected_in_feature_space(new)


class ProjectedView(SketchView):
    key = "projected"
    title = "4. See where it lands"
    formula = "scoreⱼ = Σᵢ vᵢⱼ k̃ᵢ / √λⱼ"
    explanation = "Without the centring and the √λ, a training row would miss its own score."

    def needs(self, plan: Plan) -> Needs:
        steps, plane = _steps(plan), fit_pictures.plane(plan)
        place = Request(_place, plane, plan.document.option(NEW_POINT))
        return {
            "projected": Request(_projected, steps, plane, place),
            "steps": steps,
            "all": plan.all_data,
        }

    def compose(self, sketch: Sketch, results: Results) -> None:
        (by_kernel, by_features), steps, data = (
            results["projected"],
            results["steps"],
            results["all"],
        )
        groups = np.zeros(len(steps.scores), int)
        if data.target is not None and data.target.classes is not None:
            groups = data.target.values[np.searchsorted(data.rows, steps.points.source_rows)]
        for group in np.unique(groups):
            sketch.dots(steps.scores[groups == group], nth_colour(group), radius=2.6)
        sketch.dots(by_kernel[None], theme().bad, "new", 6, "diamond")
        sketch.axes("PC1", "PC2")
        self.say(
            "By kernel and by PCA in feature space,"
            f" {lessons.differ(np.abs(by_kernel - by_features).max())}",
            [lessons.sampled(len(groups), data)],
        )
