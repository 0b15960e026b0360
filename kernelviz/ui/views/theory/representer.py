"""The representer theorem, on so few rows that each term can be seen."""

from dataclasses import dataclass

import numpy as np

from kernelviz.data.preparation import Dataset
from kernelviz.document.document import Option
from kernelviz.engine.lessons import theory
from kernelviz.engine.lessons.theory import Stage
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import Request
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.evaluation import gram
from kernelviz.kernels.parameters import Parameter
from kernelviz.methods.models.coding import Coding
from kernelviz.methods.solvers.solver import Expansion
from kernelviz.methods.theory.representer import Problem, orthogonal_part, problem_of
from kernelviz.methods.theory.suiting import require_guarantee
from kernelviz.methods.tuning.optimiser import Objective, Tuned, optimise
from kernelviz.methods.tuning.starts import with_weights
from kernelviz.ui.plain_text import number
from kernelviz.ui.plots.sketch import Sketch, nth_colour
from kernelviz.ui.theme import theme
from kernelviz.ui.views import lessons
from kernelviz.ui.views.needs import need
from kernelviz.ui.views.sketch_view import SketchView

LOSS = Option("representer.loss", "squared", ("squared", "hinge", "logistic"))
LAMBDA = Option("representer.lambda", 0.05, float)
AWAY = Option("representer.away", 0.0, float)

_STARTS, _TUNED_ROWS = 6, 40


def _rows(plan: Plan) -> Request[Dataset]:
    return theory.rows(plan, 8 if len(plan.document.preparation.features) == 1 else 24)


def _problem(plan: Plan) -> Request[Problem]:
    data, document = _rows(plan), plan.document
    target = Request(Dataset.required_target, data)
    return Request(problem_of, document.kernel, data.part("points"), target, document.option(LOSS))


def _lambda(plan: Plan) -> float:
    return max(plan.document.option(LAMBDA), 1e-4)


def _descent(plan: Plan) -> Request[tuple[np.ndarray, np.ndarray]]:
    return Request(Problem.descend, _problem(plan), _lambda(plan))


@dataclass(frozen=True, eq=False)
class _Moved:
    terms: np.ndarray
    values: np.ndarray
    norms: tuple[float, float]
    at_rows: float
    """The largest change of a training prediction."""


def _moved(
    problem: Problem, found: tuple[np.ndarray, ...], stage: Stage, part: Expansion | None, by: float
) -> _Moved:
    alpha, kernel, points = found[0], problem.kernel, problem.points
    terms, norm = gram(kernel, stage.points, points) * alpha, problem.loss_and_norm(alpha)[1]
    if part is None:
        return _Moved(terms, terms.sum(axis=1), (norm, norm), 0.0)
    weights = np.append(alpha, 0) + by * norm * part.weights[:, 0]
    matrix = gram(kernel, part.centres)
    change = np.abs(matrix[:-1] @ weights - problem.matrix @ alpha).max()
    values = gram(kernel, stage.points, part.centres) @ weights
    return _Moved(terms, values, (norm, max(weights @ matrix @ weights, 0) ** 0.5), float(change))


class TermsView(SketchView):
    key = "terms"
    title = "One term for each row"
    formula = "f = Σᵢ αᵢ k(xᵢ, ·) + g,   ‖f‖² = αᵀKα + ‖g‖²"
    explanation = "A part g orthogonal to the terms is zero at every row. It only adds to the norm."

    @need
    def moved(self, plan: Plan) -> Request[_Moved]:
        problem, stage, by = _problem(plan), theory.stage(plan), plan.document.option(AWAY)
        part = Request(orthogonal_part, problem, stage.part("points")) if by else None
        return Request(_moved, problem, _descent(plan), stage, part, by)

    problem = need(_problem)
    stage = need(theory.stage)

    def set_up(self) -> None:
        self.add_choice(
            LOSS, "The loss", {loss: f"{loss} loss" for loss in ("squared", "hinge", "logistic")}
        )
        self.away = self.add_slider(
            AWAY, Parameter("Add g", "", "Its norm, as a share of the fit's", -2, 2, False)
        )

    def compose(self, sketch: Sketch) -> None:
        moved, problem, stage = self.moved, self.problem, self.stage
        for place, term in enumerate(moved.terms.T[: 0 if stage.is_flat else None]):
            name = "" if place else "a term"
            sketch.line(stage.places[:, 0], term, nth_colour(place), name, 0.8, in_sight=False)
        if not stage.is_flat and moved.norms[0] != moved.norms[1]:
            sketch.line(stage.places[:, 0], moved.terms.sum(axis=1), label="f − g", dashed=True)
        lessons.draw_function(sketch, stage, moved.values, "f")
        lessons.draw_targets(sketch, stage, stage.plane.coordinates_of(problem.points), problem.y)
        slicing = lessons.stage_axes(sketch, stage)
        before, after = (number(norm, 4) for norm in moved.norms)
        summary = (
            f"‖f‖ = {before} → {after} · the rows' predictions move by {number(moved.at_rows, 2)}"
        )
        self.say(summary, self.sampled(len(problem.y)), problem.note, slicing)


def _trade(problem: Problem) -> np.ndarray:
    return np.array(
        [problem.loss_and_norm(problem.descend(lam)[0]) for lam in np.geomspace(1e-3, 30, 16)]
    )


class TradeView(SketchView):
    key = "trade"
    title = "Loss against norm"
    formula = "min Σᵢ L(yᵢ, f(xᵢ)) + λ‖f‖²"
    explanation = "Each λ picks the point where this curve has slope −λ. No function lies below it."
    curve = need(lambda plan: Request(_trade, _problem(plan)))
    now = need(_descent)
    problem = need(_problem)

    def set_up(self) -> None:
        self.add_slider(LAMBDA, Parameter("λ", "", "For these few rows", 1e-3, 30))

    def compose(self, sketch: Sketch) -> None:
        curve, (loss, norm) = self.curve, self.problem.loss_and_norm(self.now[0])
        sketch.line(curve[:, 1] ** 2, curve[:, 0], theme().accent)
        sketch.points([norm**2], [loss], theme().bad, radius=4.5)
        squares = curve[:, 1] ** 2  # The least λ can lie far off to the right.
        reach = max(min(4 * norm**2, squares.max()), norm**2, float(np.median(squares)), 1e-9)
        sketch.axes("‖f‖²", "loss", x=(-0.04 * reach, 1.06 * reach))
        self.say(
            f"Loss {number(loss, 4)} · ‖f‖² {number(norm**2, 4)}", self.sampled(len(self.problem.y))
        )


def _descents(problem: Problem, lam: float) -> tuple[list[np.ndarray], float]:
    found = [problem.descend(lam, seed) for seed in range(_STARTS)]
    return [path for _, path in found], float(
        np.ptp([problem.matrix @ a for a, _ in found], axis=0).max()
    )


class DescentsView(SketchView):
    key = "descents"
    title = "Every descent agrees"
    formula = "a convex loss + λ‖f‖² has one minimum"
    explanation = "Random starts, mostly far from the answer, all end at the same function."
    descents = need(lambda plan: Request(_descents, _problem(plan), _lambda(plan)))
    data = need(_rows)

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
        sketch.axes("step", "excess", ("whole", "powers"))
        self.say(
            f"{len(paths)} starts: at the rows, {lessons.differ(gap)} at most",
            self.sampled(len(self.data)),
        )


def _restarts(kernel: Kernel, data: Dataset) -> list[list[float]]:
    """The likelihood as it climbs, from each of some scattered starts."""
    require_guarantee(kernel, data.points, "The likelihood")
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


class RestartsView(SketchView):
    key = "restarts"
    title = "Tuning may not agree"
    formula = "log p(y | kernel's parameters) is not concave"
    explanation = (
        "Convexity is for a fixed kernel. Its own parameters can end on different summits."
    )
    priority = 8
    is_slow = True
    climbs = need(
        lambda plan: Request(_restarts, plan.document.kernel, theory.rows(plan, _TUNED_ROWS))
    )
    data = need(lambda plan: theory.rows(plan, _TUNED_ROWS))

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
