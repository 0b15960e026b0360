"""A function in the kernel's Hilbert space, made of bumps that can be dragged."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from kernelviz.document.document import Option
from kernelviz.engine.lessons import theory
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import Request
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.parameters import Parameter
from kernelviz.methods.theory.mercer import Mercer
from kernelviz.methods.theory.rkhs import Bumps
from kernelviz.ui.plain_text import brief, number
from kernelviz.ui.plots.plot import Phase
from kernelviz.ui.plots.sketch import Sketch, nth_colour
from kernelviz.ui.theme import theme
from kernelviz.ui.views import lessons
from kernelviz.ui.views.needs import need
from kernelviz.ui.views.theory.mercer import AlongView, relative
from kernelviz.ui.widgets.basics import button

BUMPS = Option("rkhs.bumps", (0.2, 1.0, 0.5, -0.7, 0.75, 0.6), tuple)
"""For each: its place as a share of the interval, and its α."""
PROBE = Option("rkhs.probe", 0.4, float)
OTHER = Option("rkhs.other", "narrower", ("narrower", "wider", "rougher"))

_OTHERS = {"narrower": (None, 0.6), "wider": (None, 1.6), "rougher": (0.5, 1.0)}
_MOST_BUMPS, _LARGEST = 12, 2.0


def _pairs(flat: tuple[float, ...]) -> np.ndarray:
    return np.reshape(flat[: len(flat) // 2 * 2] or (0.5, 1.0), (-1, 2)).astype(float)


def _place(mercer: Mercer, shares: np.ndarray | float) -> np.ndarray:
    return np.asarray(np.interp(shares, (0, 1), mercer.density.span()))


def _bumps_of(mercer: Mercer, flat: tuple[float, ...]) -> Bumps:
    return Bumps(mercer, _place(mercer, _pairs(flat)[:, 0]), _pairs(flat)[:, 1])


def _bumps(plan: Plan) -> Request[Bumps]:
    return Request(_bumps_of, theory.mercer(plan, uniform=True), plan.document.option(BUMPS))


def _drawn(f: Bumps) -> tuple[np.ndarray, ...]:
    x = np.linspace(*f.mercer.density.span(), 300)
    return x, f.terms(x), f.bound(x)


class BumpsLesson(AlongView):
    suited = need(lambda plan: theory.mercer_kernel(plan, uniform=True))


class BumpsView(BumpsLesson):
    key = "bumps"
    title = "A function from bumps"
    formula = (
        r"f=\sum_i\alpha_i\,k(x_i,\text{·}),\qquad \Vert f\Vert^2=\alpha^\top K\alpha,"
        r"\qquad |f(x)|\le\Vert f\Vert\sqrt{k(x,x)}"
    )
    explanation = (
        "Such sums and their limits make up the space. Drag a diamond to set its xᵢ and αᵢ, or"
        " click to add one."
    )
    f = need(_bumps)
    drawn = need(lambda plan: Request(_drawn, _bumps(plan)))

    def set_up(self) -> None:
        self.add_controls(
            button("Reset", "Start again", partial(self.session.set_option, BUMPS, BUMPS.default))
        )
        self.on_stroke(self._drag)

    def compose(self, sketch: Sketch) -> None:
        f, (x, terms, bound), axis = self.f, self.drawn, self.along.axis
        # Heights count in the kernel's largest value, so that a diamond stands at its α.
        unit, x = float(np.abs(bound / (f.norm or 1.0)).max() ** 2) or 1.0, axis.own(x)
        sketch.band(x, -bound / unit, bound / unit, theme().muted, in_sight=False)
        for place, term in enumerate(terms.T):
            sketch.line(x, term / unit, nth_colour(place), width=1)
            sketch.points(
                [axis.own(f.places[place])],
                [f.alphas[place]],
                nth_colour(place),
                radius=5,
                shape="diamond",
            )
        sketch.line(x, terms.sum(axis=1) / unit, label="f", width=2)
        scale = "" if abs(unit - 1) < 1e-9 else f" / {number(unit)}"
        sketch.axes(axis.label, f"f(x){scale}", y=(-1.2 * _LARGEST, 1.2 * _LARGEST), margin=0.02)
        reached = np.abs(terms.sum(axis=1) / np.where(bound > 0, bound, np.inf)).max()
        self.say(
            f"‖f‖ = {number(f.norm, 5)} · |f| reaches {reached:.0%} of its bound, the grey band",
            *self.caveats(),
        )

    def _drag(self, at: np.ndarray, phase: Phase) -> None:
        f, axis = self.f, self.along.axis
        pairs = _pairs(self.session.document.option(BUMPS))
        if phase == "start":
            near = self.plot.nearest(np.column_stack([axis.own(f.places), f.alphas]), at)
            self._held = min(len(pairs), _MOST_BUMPS - 1) if near is None else near
        share = np.interp(axis.prepared(at[0]), f.mercer.density.span(), (0, 1))
        moved = round(share, 3), round(float(np.clip(at[1], -_LARGEST, _LARGEST)), 2)
        pairs = np.vstack([pairs[: self._held], moved, pairs[self._held + 1 :]])
        self.session.set_option(BUMPS, tuple(pairs.ravel().tolist()))


@dataclass(frozen=True, eq=False)
class _Probed:
    place: float
    value: float
    inner_product: float
    section: np.ndarray
    """k(x, ·) along the line."""
    at_bumps: np.ndarray


def _probed(f: Bumps, share: float) -> _Probed:
    x = np.atleast_1d(_place(f.mercer, share))
    section, line = Bumps(f.mercer, x, np.ones(1)), np.linspace(*f.mercer.density.span(), 300)
    inner_product = float(f.inner_products(x[0])[-1])
    return _Probed(float(x[0]), float(f(x)[0]), inner_product, section(line), section(f.places))


class ReproducingView(BumpsLesson):
    key = "reproducing"
    title = "Evaluation is an inner product"
    formula = r"\langle f,\,k(x,\text{·})\rangle=\sum_i\alpha_i\,k(x,x_i)=f(x)"
    explanation = "The bump at x reads off f(x). Its height at each xᵢ weighs that αᵢ."
    probed = need(lambda plan: Request(_probed, _bumps(plan), plan.document.option(PROBE)))
    f = need(_bumps)
    drawn = need(lambda plan: Request(_drawn, _bumps(plan)))

    def set_up(self) -> None:
        self.add_slider(
            PROBE, Parameter("Share along", "", "Where x lies in the interval", 0, 1, log=False)
        )
        self.on_stroke(self._drag)

    def _drag(self, at: np.ndarray, _: Phase) -> None:
        share = np.interp(self.along.axis.prepared(at[0]), self.f.mercer.density.span(), (0, 1))
        self.session.set_option(PROBE, round(float(share), 3))

    def compose(self, sketch: Sketch) -> None:
        probed, (line, terms, _), own = self.probed, self.drawn, self.along.axis.own
        x, accent = float(own(np.array([probed.place]))[0]), theme().accent
        sketch.guide(x=x)
        sketch.band(own(line), 0 * line, probed.section, accent)
        sketch.line(own(line), probed.section, accent, "k(x, ·)")
        sketch.line(own(line), terms.sum(axis=1), label="f", width=2)
        for place, at in enumerate(np.column_stack([own(self.f.places), probed.at_bumps])):
            sketch.segments(at[None] * (1, 0), at[None], nth_colour(place), 1.6)
            sketch.dots(at[None], nth_colour(place), shape="diamond")
        sketch.points([x], [probed.value], theme().bad, "f(x)", 4.5)
        sketch.text(x, 0, "x", anchor=(-0.1, 0))
        sketch.axes(self.along.axis.label, "", margin=0.03)
        self.say(
            f"f({number(x)}) = {number(probed.value, 6)}"
            f" · ⟨f, k⟩ = {number(probed.inner_product, 6)}, by Mercer's expansion",
            *self.caveats(),
        )


def _own_norms(plan: Plan) -> Request[np.ndarray]:
    return Request(Bumps.norms_under, _bumps(plan), theory.mercer(plan, uniform=True))


def _other_kernel(plan: Plan) -> Request[Kernel]:
    nu, times = _OTHERS[plan.document.option(OTHER)]
    kernel = theory.mercer_kernel(plan, uniform=True).part("kernel")
    return Request(relative, kernel, theory.along(plan), nu, times)


def _other_mercer(plan: Plan) -> Request[Mercer]:
    return theory.mercer(plan, _other_kernel(plan), uniform=True)


class TwoKernelsView(BumpsLesson):
    key = "two-kernels"
    title = "One function, two norms"
    formula = r"\Vert f\Vert^2=\sum_j f_j^2/\lambda_j"
    explanation = (
        "A kernel charges most for what it finds unlikely. If the sum"
        " grows without end, f is not in its space."
    )
    own = need(_own_norms)
    other = need(lambda plan: Request(Bumps.norms_under, _bumps(plan), _other_mercer(plan)))
    missed = need(lambda plan: Request(Bumps.missed_by, _bumps(plan), _other_mercer(plan)))
    kernel = need(_other_kernel)

    def set_up(self) -> None:
        texts = {"narrower": "a narrower RBF", "wider": "a wider RBF", "rougher": "a Matérn ½"}
        self.add_choice(OTHER, "The other kernel", texts)

    def compose(self, sketch: Sketch) -> None:
        own, other = self.own, self.other
        for norms, colour, name in (
            (own, theme().ink, self.whose),
            (other, nth_colour(1), "the other"),
        ):
            sketch.line(
                np.log10(np.arange(1, len(norms) + 1)),
                lessons.logs(norms, 1e-3 * own[-1] + 1e-300),
                colour,
                name,
            )
        sketch.axes("terms", "norm so far", ("counts", "counts"))
        is_settled = (
            other[-1] < 1.02 * other[max(len(other) * 4 // 5 - 1, 0)] and self.missed < 1e-2
        )
        under = f"{number(other[-1], 4)}" if is_settled else f"at least {number(other[-1])}"
        self.say(
            f"‖f‖ = {number(own[-1], 4)} under {self.whose},"
            f" and {under} under {brief(self.kernel)}",
            "" if is_settled else "The second sum has not settled: f may lie outside that space.",
            self.caveats()[0],
        )
