"""A fit has one minimum, and the choice of its kernel may have many."""

import numpy as np

from kernelviz.data.preparation import Dataset
from kernelviz.engine.lessons import stand_ins, theory
from kernelviz.engine.requests import Request
from kernelviz.kernels.base import Kernel
from kernelviz.methods.models.coding import Coding
from kernelviz.methods.theory.representer import Problem
from kernelviz.methods.tuning.optimiser import Objective, Tuned, optimise
from kernelviz.methods.tuning.starts import with_weights
from kernelviz.ui.plots.sketch import Sketch, nth_colour
from kernelviz.ui.views import lessons
from kernelviz.ui.views.lesson_view import LessonView
from kernelviz.ui.views.needs import need
from kernelviz.ui.views.theory.representer import chosen_lambda, few_rows, problem_for

_STARTS, _TUNED_ROWS = 6, 40


def _descents(problem: Problem, lam: float) -> tuple[list[np.ndarray], float]:
    found = [problem.descend(lam, seed) for seed in range(_STARTS)]
    return [path for _, path in found], float(
        np.ptp([problem.matrix @ a for a, _ in found], axis=0).max()
    )


class DescentsView(LessonView):
    key = "descents"
    title = "Every descent agrees"
    formula = r"\min_f\;\sum_i L(y_i,f(x_i))+\lambda\Vert f\Vert^2"
    wishes = ("a target",)
    explanation = "Random starts, mostly far from the answer, all end at the same function."
    descents = need(lambda plan: Request(_descents, problem_for(plan), chosen_lambda(plan)))
    data = need(few_rows)
    suited = need(stand_ins.valid)

    def compose(self, sketch: Sketch) -> None:
        paths, gap = self.descents
        least = min(path.min() for path in paths)
        for place, path in enumerate(paths):
            sketch.line(
                np.arange(len(path)),
                lessons.logs(path - least, 1e-12),
                nth_colour(place),
                width=1.2,
            )
        sketch.axes("step", "excess over the minimum", ("whole", "powers"))
        self.say(
            f"{len(paths)} starts: at the rows, {lessons.differ(gap)} at most",
            self.sampled(len(self.data)),
        )


def _restarts(kernel: Kernel, data: Dataset) -> list[list[float]]:
    """The likelihood as it climbs, from each of some scattered starts."""
    y = Coding(data.required_target()).columns
    y = y / (y.std() or 1.0)
    first, climbs = Objective(with_weights(kernel), data.points, y, 0.1), []
    for seed in range(_STARTS):
        at = first.start + 2.5 * np.random.default_rng(seed).normal(size=len(first.start))
        start, noise = first.settings(np.clip(at, *first.bounds.T))
        seen: list[Tuned] = []
        optimise(Objective(start, data.points, y, noise), 0, seen.append, 80)
        climbs.append([each.score for each in seen])
    return climbs


class RestartsView(LessonView):
    key = "restarts"
    title = "Tuning may not agree"
    formula = r"\max_\theta\;\log p(y\mid X,\theta)"
    wishes = ("a target",)
    explanation = (
        "Convexity is for a fixed kernel. Its own parameters can end on different summits."
    )
    priority = 8
    is_slow = True
    climbs = need(
        lambda plan: Request(
            _restarts, stand_ins.valid(plan).part("kernel"), theory.rows(plan, _TUNED_ROWS)
        )
    )
    data = need(lambda plan: theory.rows(plan, _TUNED_ROWS))
    suited = need(stand_ins.valid)

    def compose(self, sketch: Sketch) -> None:
        climbs = self.climbs
        ends = np.array([climb[-1] for climb in climbs])
        for place, climb in enumerate(climbs):
            sketch.line(np.arange(len(climb)), climb, nth_colour(place), width=1.2)
            sketch.points([len(climb) - 1], [climb[-1]], nth_colour(place))
        reach = max(float(np.ptp(ends)), 8.0)
        sketch.axes(
            "step",
            "log likelihood",
            ("whole", "linear"),
            y=(ends.min() - reach, ends.max() + 0.15 * reach),
        )
        count = 1 + int(np.sum(np.diff(np.sort(ends)) > 0.1))
        summary = f"{len(ends)} starts reach " + (
            f"{count} different values" if count > 1 else "one value this time"
        )
        self.say(summary, self.sampled(len(self.data)))
