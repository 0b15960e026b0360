"""The rows in the input plane, and lifted into a space where a plane separates them."""

from dataclasses import dataclass

import numpy as np

from kernelviz.data.preparation import Dataset
from kernelviz.document.document import Option
from kernelviz.engine.lessons import stand_ins, theory
from kernelviz.engine.lessons.theory import Stage
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import Request, given
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.dot_product import Polynomial
from kernelviz.kernels.parameters import Parameter
from kernelviz.kernels.points import Points
from kernelviz.methods.theory.lift import Lift, classic_lift, lift_of
from kernelviz.methods.theory.suiting import Suited
from kernelviz.ui.plain_text import number
from kernelviz.ui.plots.plot import Phase
from kernelviz.ui.plots.sketch import Sketch
from kernelviz.ui.theme import theme
from kernelviz.ui.views import lessons
from kernelviz.ui.views.lesson_view import SUPERVISED, LessonView
from kernelviz.ui.views.needs import need
from kernelviz.ui.widgets.play_button import PlayButton

TURN = Option("lift.turn", (0.6, 0.25), tuple)
CLASSIC = Option("lift.classic", False)
SHARE = Option("lift.share", 100, range(101))

_ROWS, _GRID_LINES, _ALONG_A_LINE = 400, 9, 33


@dataclass(frozen=True, eq=False)
class _Scene:
    """The rows and a grid, both in the input and lifted. A row of NaN ends a line of the grid."""

    lift: Lift
    rows: np.ndarray
    grid: np.ndarray
    lifted_grid: np.ndarray
    values: np.ndarray
    """The fit, all over the stage."""
    is_classic: bool


def _grid(stage: Stage) -> np.ndarray:
    """Shape (lines, points, axes)."""
    if not stage.is_flat:
        return np.linspace(*stage.window[0], 4 * _ALONG_A_LINE)[None, :, None]
    shares = np.stack(
        np.meshgrid(*(np.linspace(0, 1, n) for n in (_ALONG_A_LINE, _GRID_LINES))), -1
    )
    ends = np.array(stage.window)
    return ends[:, 0] + np.concatenate([shares, shares[..., ::-1]]) * np.ptp(ends, axis=1)


def _broken(lines: np.ndarray) -> np.ndarray:
    return np.concatenate([lines, np.full_like(lines[:, :1], np.nan)], axis=1).reshape(
        -1, lines.shape[-1]
    )


def _scene_of(kernel: Kernel | None, data: Dataset, stage: Stage, lam: float) -> _Scene:
    plane, target, grid = stage.plane, data.required_target(), _grid(stage)

    def prepared(points: Points) -> np.ndarray:
        lengths = np.linalg.norm(plane.directions, axis=1)
        return (plane.coordinates_of(points) - plane.offsets) * lengths

    if kernel is None and stage.is_flat:
        lift = classic_lift(prepared, data.points, target, lam)
    else:
        lift = lift_of(kernel or Polynomial(), data.points, target, lam)
    lifted = lift.at(plane.at(grid.reshape(-1, grid.shape[-1]))).reshape(*grid.shape[:2], 3)
    rows, values = plane.coordinates_of(data.points), lift.fit(lift.at(stage.points))
    return _Scene(
        lift, rows, _broken(grid), _broken(lifted), values, kernel is None and stage.is_flat
    )


def _is_classic(plan: Plan) -> bool:
    return plan.document.option(CLASSIC) and len(plan.document.preparation.features) > 1


def _suited(plan: Plan) -> Request[Suited]:
    return given(Suited(Polynomial(2, 0))) if _is_classic(plan) else stand_ins.valid(plan)


def _scene(plan: Plan) -> Request[_Scene]:
    kernel = None if _is_classic(plan) else _suited(plan).part("kernel")
    return Request(
        _scene_of, kernel, theory.rows(plan, _ROWS), theory.stage(plan), plan.document.lam
    )


class InputView(LessonView):
    key = "unlifted"
    title = "In the input, a curve"
    formula = r"\sum_i \alpha_i\,k(x_i,x)+b=0"
    explanation = (
        "The boundary is where the lifted grid passes through the plane. Try the Rings sample with"
        " the classic lift."
    )
    wishes = SUPERVISED
    scene = need(_scene)
    stage = need(theory.stage)
    suited = need(_suited)

    def compose(self, sketch: Sketch) -> None:
        scene, stage, target = self.scene, self.stage, self.all_data.required_target()
        lessons.draw_function(sketch, stage, scene.values, "f", target)
        if stage.is_flat:
            sketch.path(scene.grid, theme().muted, width=0.5)
        else:
            sketch.guide(y=0)
        lessons.draw_targets(sketch, stage, scene.rows, scene.lift.signs, target)
        slicing = lessons.stage_axes(sketch, stage, "f")
        share = np.mean((scene.lift.fit(scene.lift.places) > 0) == (scene.lift.signs > 0))
        self.say(
            f"{share:.1%} of the rows lie on their own side",
            scene.lift.note,
            self.sampled(len(scene.rows)),
            slicing,
        )


class LiftView(LessonView):
    key = "lift"
    title = "Lifted, a plane"
    formula = r"w^\top\varphi(x)+b=0"
    explanation = (
        "The feature map bends the input plane. A large feature space is seen along the fit's own"
        " direction, and the two widest at right angles to it."
    )
    wishes = SUPERVISED
    scene = need(_scene)
    stage = need(theory.stage)
    suited = need(_suited)
    turn = need(lambda plan: Request[tuple[float, ...]](tuple, plan.document.option(TURN)))
    share = need(lambda plan: Request(int, plan.document.option(SHARE)))

    def set_up(self) -> None:
        maps = {False: "your kernel", True: "x₁², √2x₁x₂, x₂²"}
        self.map = self.add_choice(CLASSIC, "The feature map", maps)
        self.play = PlayButton("Lift", self.session, SHARE, range(0, 101, 2), self.can_play_on, 35)
        self.add_controls(self.play)
        self.add_slider(
            SHARE, Parameter("% lifted", "", "From flat to lifted", 0, 100, False, True)
        )
        self.on_stroke(self._turn)

    def _turn(self, at: np.ndarray, phase: Phase) -> None:
        if phase == "start":
            self._grip = np.add((*self.session.document.option(TURN), 0, 0)[:2], 1.5 * at * (-1, 1))
        around, tilt = self._grip - 1.5 * at * (-1, 1)
        self.session.set_option(TURN, (float(around), float(np.clip(tilt, -1.5, 1.5))))

    def _camera(self) -> np.ndarray:
        """Its columns are the screen's right, its up, and the way towards the eye."""
        around, tilt = (*self.turn, 0, 0)[:2]
        right = np.array([np.cos(around), np.sin(around), 0])
        up = np.array([-np.sin(around), np.cos(around), 0]) * np.sin(tilt) + (0, 0, np.cos(tilt))
        return np.column_stack([right, up, np.cross(right, up)])

    def _between(self, flat: np.ndarray, lifted: np.ndarray) -> np.ndarray:
        """In the cube, on the way from the input to feature space."""
        ends, share = np.array(self.stage.window), self.share / 100
        start = np.zeros((len(flat), 3))
        start[:, : len(ends)] = 2 * (flat - ends[:, 0]) / np.ptp(ends, axis=1) - 1
        return (1 - share) * start + share * self.scene.lift.in_cube(lifted)

    def compose(self, sketch: Sketch) -> None:
        scene, lift, camera = self.scene, self.scene.lift, self._camera()
        places, grid = (
            self._between(scene.rows, lift.places),
            self._between(scene.grid, scene.lifted_grid),
        )
        self._draw_axes(sketch, camera)
        grid[np.abs(grid).max(axis=1) > 1.15] = np.nan
        sketch.path(grid @ camera[:, :2], theme().muted, width=0.5)
        slope = lift.normal * np.ptp(lift.places, axis=0)
        is_nearer = (lift.fit(lift.places) > 0) == (slope @ camera[:, 2] > 0)
        sides = lessons.sides(self.all_data.required_target())
        for layer in (~is_nearer, is_nearer):
            for (name, colour), sign in zip(sides, (-1, 1), strict=True):
                xy = places[layer & (lift.signs == sign)] @ camera[:, :2]
                sketch.dots(xy, colour, name if layer is is_nearer else "", 2.6)
            if layer is not is_nearer and len(corners := lift.cut()):
                sketch.polygon(
                    corners @ camera[:, :2], theme().muted, 0.35 * (self.share / 100) ** 8
                )
        sketch.axes("", "", x=(-2.0, 1.7), y=(-1.6, 1.6), ticks=([], []), equal=True)
        is_rescaled = any(feature.is_rescaled for feature in self.all_data.points.features)
        self.say(
            f"By plane and by kernel, {lessons.differ(lift.difference)}",
            f"{self.share}% of the way from flat." * (self.share < 100),
            "x₁ and x₂ are standardised." * (scene.is_classic and is_rescaled),
            "Each axis has its own scale.",
            self.sampled(len(places)),
            self.hint("Drag to turn it."),
        )

    def _draw_axes(self, sketch: Sketch, camera: np.ndarray) -> None:
        """Each along an edge of the cube that lies on its outline, with its ends' values."""
        lift, is_lifted = self.scene.lift, self.share >= 50
        names = lift.labels if is_lifted else self.stage.plane.labels
        ranges = zip(lift.places.min(axis=0), lift.places.max(axis=0), strict=True)
        for axis, (name, ends) in enumerate(
            zip(names, ranges if is_lifted else self.stage.window, strict=False)
        ):
            others = np.delete(np.eye(3), axis, axis=0)
            feet = np.array([(-1, -1), (-1, 1), (1, -1), (1, 1)]) @ others
            foot = feet[(feet @ camera[:, 0 if axis == 2 else 1]).argmin()]
            foot = foot * (1, 1, self.share / 100)
            along = np.outer((-1, 1, -0.8, 0.8, 0), np.eye(3)[axis]) + foot
            start, end, *labelled = along @ camera[:, :2]
            outward = foot @ camera[:, :2] * (1, axis < 2)
            outward /= np.linalg.norm(outward) or 1.0
            sketch.segments(start[None], end[None], theme().muted, 1.2)
            anchor = (0.5 - 0.6 * outward[0], 0.5 + 0.8 * outward[1])
            values = np.interp((0.1, 0.9), (0, 1), ends)
            for at, value in zip(labelled, values, strict=False):
                sketch.segments(at[None], (at + 0.04 * outward)[None], theme().muted, 1.2)
                sketch.text(at[0], at[1], number(value, 2), theme().muted, anchor)
            at = labelled[2] + 0.12 * outward
            sketch.text(at[0], at[1], name, anchor=anchor, upright=axis == 2)
