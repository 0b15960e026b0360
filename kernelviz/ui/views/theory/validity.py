"""Positive definiteness: by hand, by derivation, by counterexample, and by repair."""

import numpy as np

from kernelviz.data.preparation import Dataset
from kernelviz.data.rows import Rows
from kernelviz.document.document import Option
from kernelviz.engine.lessons import theory
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import Request, given
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.evaluation import gram
from kernelviz.kernels.items.matrices import repaired
from kernelviz.kernels.parameters import rounded
from kernelviz.kernels.points import Points
from kernelviz.methods.theory.counterexample import find_counterexample
from kernelviz.methods.theory.validity import derivation
from kernelviz.ui.plain_text import brief, number
from kernelviz.ui.plots.plot import Phase
from kernelviz.ui.plots.sheet import SheetLine
from kernelviz.ui.plots.sketch import Sketch
from kernelviz.ui.theme import theme
from kernelviz.ui.views import lessons
from kernelviz.ui.views.matrix_view import MatrixView
from kernelviz.ui.views.needs import need
from kernelviz.ui.views.sketch_view import SketchView, TableView
from kernelviz.ui.widgets.basics import button

COEFFICIENTS = Option("form.c", (1.0, -1.0, 0.5, 0.0, -0.5, 1.0, 0.0, -1.0), tuple)
REPAIR = Option("repair.how", "clip", ("clip", "flip", "shift"))

_BY_HAND, _MOST_WRITTEN = 8, 4
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def _few(plan: Plan) -> Request[Dataset]:
    return Request(_chosen_or_sampled, plan.all_data, plan.document.selection)


def _chosen_or_sampled(data: Dataset, chosen: Rows) -> Dataset:
    places = data.positions_of(chosen.positions)[:_BY_HAND]
    return data.take(places) if len(places) > 1 else data.sample(_BY_HAND)


class FormView(SketchView):
    key = "form"
    title = "Try to make it negative"
    formula = "cᵀKc = Σᵢ Σⱼ cᵢ cⱼ k(xᵢ, xⱼ) = Σₘ λₘ (vₘᵀc)²"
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


class DerivationView(TableView):
    key = "derivation"
    title = "Validity, rule by rule"
    formula = "k₁ + k₂,  k₁k₂,  w·k,  exp k,  k(φ(x), φ(z))"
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


def _space(data: Dataset) -> Points:
    return data.points.with_values(data.points.values[:1])


class CounterView(TableView):
    key = "counterexample"
    title = "A counterexample"
    formula = "points xᵢ and coefficients cᵢ with cᵀKc < 0"
    explanation = (
        "The search tries many sets of points and scales, then keeps few, with round numbers."
    )
    priority = 7
    is_slow = True
    found = need(
        lambda plan: Request(
            find_counterexample, plan.document.kernel, Request(_space, plan.all_data)
        )
    )
    is_valid = need(lambda plan: given(plan.document.kernel.valid_by_construction))

    def draw(self) -> None:
        found = self.found
        if found is None:
            proved = (
                "There is none: the kernel is valid by construction. Subtract a block to break it."
            )
            unproved = "None was found. That is no proof: other points may still give one."
            self.show_lines([""], [SheetLine((proved if self.is_valid else unproved,))])
            self.say("None exists" if self.is_valid else "None found")
            return
        count = len(found.points)
        written, lines = count * (count <= _MOST_WRITTEN), []
        names = [f"x{n + 1}".translate(_LOWERED) for n in range(count)]
        for name, at, c, values in zip(
            names, found.points, found.coefficients, found.matrix, strict=True
        ):
            place = f"{name} = ({', '.join(number(each, 6) for each in at)})"
            lines.append(
                SheetLine((place, number(c, 6), *(number(value, 6) for value in values[:written])))
            )
        self.show_lines(
            ["xᵢ, in prepared units", "cᵢ", *(f"k(xᵢ, {name})" for name in names[:written])], lines
        )
        self.say(f"cᵀKc = {number(found.value, 4)} < 0, so the kernel is not valid")


def _repair(kernel: Kernel, points: Points, how: str) -> tuple[np.ndarray, np.ndarray, list[float]]:
    matrix = gram(kernel, points)
    mended = repaired(matrix, how)
    return matrix, mended, [float(np.linalg.eigvalsh(m + m.T)[0] / 2) for m in (matrix, mended)]


class RepairView(MatrixView):
    key = "repairs"
    title = "Repairs"
    formula = "clip: max(λ, 0) · flip: |λ| · shift: λ − least λ"
    explanation = (
        "Each makes this one matrix PSD. None makes a kernel: new rows would need another repair."
    )
    repair = need(
        lambda plan: Request(
            _repair,
            plan.document.kernel,
            theory.ordered_rows(plan, 120),
            plan.document.option(REPAIR),
        )
    )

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
