"""Positive definiteness: by hand, by derivation, and by repair."""

import numpy as np

from kernelviz.data.preparation import Dataset
from kernelviz.data.rows import Rows
from kernelviz.document.document import Option
from kernelviz.engine.lessons import stand_ins, theory
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import Request
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.evaluation import gram
from kernelviz.kernels.items.matrices import repaired
from kernelviz.kernels.parameters import rounded
from kernelviz.kernels.points import Points
from kernelviz.methods.theory.suiting import Suited, require_negative
from kernelviz.methods.theory.validity import derivation
from kernelviz.ui.plain_text import brief, number
from kernelviz.ui.plots.plot import Phase
from kernelviz.ui.plots.sheet import SheetLine
from kernelviz.ui.plots.sketch import Sketch
from kernelviz.ui.theme import theme
from kernelviz.ui.views import lessons
from kernelviz.ui.views.lesson_view import LessonTable, LessonView
from kernelviz.ui.views.needs import need
from kernelviz.ui.widgets.basics import button

COEFFICIENTS = Option("form.c", (1.0, -1.0, 0.5, 0.0, -0.5, 1.0, 0.0, -1.0), tuple)
REPAIR = Option("repair.how", "clip", ("clip", "flip", "shift"))

_BY_HAND = 8


def _few(plan: Plan) -> Request[Dataset]:
    return Request(_chosen_or_sampled, plan.all_data, plan.document.selection)


def _chosen_or_sampled(data: Dataset, chosen: Rows) -> Dataset:
    places = data.positions_of(chosen.positions)[:_BY_HAND]
    return data.take(places) if len(places) > 1 else data.sample(_BY_HAND)


class FormView(LessonView):
    key = "form"
    title = "Try to make it negative"
    formula = r"c^\top Kc=\sum_i\sum_j c_i c_j\,k(x_i,x_j)=\sum_m \lambda_m (v_m^\top c)^2"
    explanation = (
        "A symmetric kernel is valid if no points and no c take this below zero. Drag the bars,"
        " or select other rows."
    )
    matrix = need(lambda plan: Request(gram, plan.document.kernel, _few(plan).part("points")))
    data = need(_few)
    c = need(lambda plan: Request[tuple[float, ...]](tuple, plan.document.option(COEFFICIENTS)))

    def set_up(self) -> None:
        self.least = button(
            "Find the least", "The coefficients with the least value for their size", self._least
        )
        self.add_controls(self.least)
        self.on_stroke(self._drag)

    def compose(self, sketch: Sketch) -> None:
        matrix, rows = self.matrix, self.data.rows
        c = np.array([*self.c, *[0.0] * _BY_HAND])[: len(matrix)]
        values, vectors = np.linalg.eigh((matrix + matrix.T) / 2)
        value, by_spectrum = float(c @ matrix @ c), float(values @ (c @ vectors) ** 2)
        is_negative = value < -1e-9 * np.abs(c) @ np.abs(matrix) @ np.abs(c)
        sketch.guide(y=0)
        sketch.bars(np.arange(len(c)), c, theme().bad if is_negative else theme().accent, width=0.5)
        sketch.points(np.arange(len(c)), c, theme().ink, radius=4, shape="diamond")
        ticks = [(float(at), str(row + 1)) for at, row in enumerate(rows)]
        sketch.axes("row", "cᵢ", x=(-0.6, len(c) - 0.4), y=(-1.15, 1.15), ticks=(ticks, None))
        verdict = ", so the kernel is not valid" if is_negative else ""
        self.say(
            f"cᵀKc = {number(value, 4)}{verdict} · by sum and by spectrum,"
            f" {lessons.differ(value - by_spectrum)}"
        )

    def _drag(self, at: np.ndarray, phase: Phase) -> None:
        if phase == "start":
            self._held = int(np.clip(round(at[0]), 0, len(self.matrix) - 1))
        c = [*self.session.document.option(COEFFICIENTS), *[0.0] * _BY_HAND][:_BY_HAND]
        c[self._held] = round(float(np.clip(at[1], -1, 1)), 2)
        self.session.set_option(COEFFICIENTS, tuple(c))

    def _least(self) -> None:
        if self.has_result:
            c = np.linalg.eigh(self.matrix + self.matrix.T)[1][:, 0]
            self.session.set_option(COEFFICIENTS, tuple((c / np.abs(c).max()).tolist()))


class DerivationView(LessonTable):
    key = "derivation"
    title = "Validity, rule by rule"
    formula = r"k_1+k_2,\quad k_1 k_2,\quad w\,k,\quad \exp k,\quad k(\varphi(x),\varphi(z))"
    explanation = (
        "Each block is valid for its own reason. The closure rules carry that up the tree."
    )
    steps = need(lambda plan: Request(derivation, plan.document.kernel))

    def draw(self) -> None:
        steps, lines = self.steps, []
        for place, step in enumerate(steps, 1):
            uses = f"line{'s' if len(step.uses) > 1 else ''} {', '.join(map(str, step.uses))}"
            name = f"{step.node.title}, from {uses}" if step.uses else brief(step.node)
            cells = f"{place}. {name}: {step.reason}", "✔" if step.holds else "✘"
            lines.append(SheetLine(cells, colour="" if step.holds else theme().bad))
        self.show_lines(["", ""], lines)
        self.say(
            "Valid by construction"
            if steps[-1].holds
            else "The derivation breaks, so there is no guarantee"
        )


def _broken(plan: Plan) -> Request[Suited]:
    return stand_ins.kernel_for(plan, require_negative, None)


def _repair(kernel: Kernel, points: Points, how: str) -> tuple[np.ndarray, np.ndarray, list[float]]:
    matrix = gram(kernel, points)
    mended = repaired(matrix, how)
    return matrix, mended, [float(np.linalg.eigvalsh(m + m.T)[0] / 2) for m in (matrix, mended)]


class RepairView(LessonView):
    key = "repairs"
    title = "Repairs"
    formula = (
        r"\text{clip: }\max(\lambda,0)\qquad\text{flip: }|\lambda|"
        r"\qquad\text{shift: }\lambda-\lambda_{\min}"
    )
    explanation = (
        "Each makes this one matrix PSD. None makes a kernel: new rows would need another repair."
    )
    repair = need(
        lambda plan: Request(
            _repair,
            _broken(plan).part("kernel"),
            theory.ordered_rows(plan, 120),
            plan.document.option(REPAIR),
        )
    )
    suited = need(_broken)

    def set_up(self) -> None:
        self.how = self.add_choice(
            REPAIR, "The repair", {how: how for how in ("clip", "flip", "shift")}
        )

    def compose(self, sketch: Sketch) -> None:
        matrix, mended, (before, after) = self.repair
        moved = mended - matrix
        change = np.linalg.norm(moved) / (np.linalg.norm(matrix) or 1.0)
        # On the matrix's own scale, a small change would not show.
        times = int(rounded(np.abs(matrix).max() / np.abs(moved).max(), 1)) if change > 1e-9 else 1
        last = {f"change × {times:,}": times * moved} if times > 1 else {"the change": moved}
        self.draw_matrices({"K": matrix, "repaired": mended, **last})
        after *= abs(after) > 1e-12 * np.linalg.norm(matrix)
        summary = (
            f"Least eigenvalue {number(before)} → {number(after + 0.0, 2)}"
            f" · the matrix changes by {number(100 * change, 2)}%"
        )
        summary = summary if change > 1e-9 else "This matrix is PSD already, so nothing changes"
        self.say(summary, self.sampled(len(matrix)))
