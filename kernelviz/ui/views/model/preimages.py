"""From the projection back to the data's own units."""

from math import isqrt

import numpy as np

from kernelviz.data.preparation import Dataset
from kernelviz.data.rows import Rows
from kernelviz.document.document import Option
from kernelviz.engine.pictures import fit_pictures, gram_pictures
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import Request, given
from kernelviz.errors import KernelvizError
from kernelviz.kernels.parameters import Parameter
from kernelviz.methods.pictures.plane import Plane, Range
from kernelviz.methods.pictures.shading import shaded
from kernelviz.methods.spectral.kpca import KernelPCAFit
from kernelviz.ui.plain_text import fitted, number
from kernelviz.ui.plots.colours import ink_image
from kernelviz.ui.plots.sketch import Sketch
from kernelviz.ui.theme import theme
from kernelviz.ui.views.model.components import KEPT_SPEC
from kernelviz.ui.views.needs import need
from kernelviz.ui.views.sketch_view import SketchView, rows_at

POINT = Option("preimage.point", (0.0, 0.0), tuple)
COMPONENTS = Option("preimage.components", 24, range(1, 61))
NOISE = Option("preimage.noise", 0.6, float)

_NOISE = Parameter(
    "Noise", "", "Added to each row, in standard deviations of the data", 0, 2, False
)
_SHOWN_IMAGES, _SHOWN_POINTS, _MOST_NAMED = 10, 40, 12


def _image_side(data: Dataset) -> int:
    """The side of the square images that the rows are, or 0."""
    count = len(data.points.features)
    stems = {name.rstrip("0123456789_") for name in data.axes}
    side = isqrt(count)
    return side * (side**2 == count == len(data.axes) and 4 < side != 10 and len(stems) == 1)


def _own(data: Dataset, values: np.ndarray) -> np.ndarray:
    if not data.axes:
        raise KernelvizError("A pre-image needs numeric features.")
    return np.stack([axis.own(values[..., axis.column]) for axis in data.axes.values()], axis=-1)


def _draw_in_ink(sketch: Sketch, pixels: np.ndarray, levels: Range, left: int, top: float) -> None:
    shading, x, y = shaded(pixels, levels), (left, left + 0.93), (top, top - 0.93)
    sketch.image(shading, x, y).show_image(ink_image(shading), x, y)


def _point(plan: Plan) -> tuple[float, ...]:
    return (*plan.document.option(POINT), 0.0, 0.0)[:2]


class PickerView(SketchView):
    key = "picker"
    title = "A point of the projection"
    explanation = "Drag the ring anywhere, also between the rows, to see what lies there."
    has_rows = True
    point = need(lambda plan: given(_point(plan)))
    rows = rows_at(
        lambda plan: Request(gram_pictures.columns_of, plan.kpca().part("scores"), (0, 1))
    )

    def set_up(self) -> None:
        self.on_stroke(lambda at, _: self.session.set_option(POINT, tuple(at.tolist())))

    def compose(self, sketch: Sketch) -> None:
        x, y = self.point
        self.draw_rows(self.rows)
        sketch.points([x], [y], theme().panel, radius=9, shape="diamond")
        sketch.points([x], [y], theme().ink, radius=6, shape="diamond")
        sketch.axes("PC1", "PC2", x=self.rows.extent[0], y=self.rows.extent[1])
        self.say(
            f"PC1 = {number(x)}, PC2 = {number(y)}",
            self.hint("Click or drag to move it."),
        )


def _preimage(fit: KernelPCAFit, data: Dataset, point: tuple[float, ...]) -> tuple[np.ndarray, ...]:
    """With the least and the largest value of each feature."""
    found, values = fit.preimage([point])[0], data.points.values
    return found, *(_own(data, each) for each in (found, values.min(axis=0), values.max(axis=0)))


class PreimageView(SketchView):
    key = "preimage"
    title = "Its pre-image"
    explanation = "The input whose image in feature space is nearest to that point of the plane."
    preimage = need(lambda plan: Request(_preimage, plan.kpca(), plan.data, _point(plan)))
    data = need(lambda plan: plan.data)

    def compose(self, sketch: Sketch) -> None:
        (_, own, low, high), data = self.preimage, self.data
        if side := _image_side(data):
            _draw_in_ink(sketch, own.reshape(side, side), (low.min(), high.max()), 0, 0)
            sketch.axes("", "", ticks=([], []), margin=0, equal=True)
        elif len(own) > _MOST_NAMED:
            places = np.arange(1, len(own) + 1)
            sketch.band(places, low, high, theme().muted)
            sketch.line(places, own, theme().bad)
            sketch.axes("feature, in order", "value, within the rows' range")
        else:
            shares, places = (own - low) / np.where(high > low, high - low, 1), -np.arange(len(own))
            starts, ends = (np.column_stack([places * 0 + end, places]) for end in (0, 1))
            sketch.segments(starts, ends, theme().line, 3)
            sketch.points(shares, places, theme().bad, radius=4)
            for share, place, value in zip(shares, places.tolist(), own, strict=True):
                sketch.text(share + 0.02, place, number(value, 4), anchor=(0, 1))
            names = [
                (-float(at), fitted(axis.label, 18)) for at, axis in enumerate(data.axes.values())
            ]
            ticks = [(0.0, "least"), (1.0, "largest")], names
            sketch.axes(
                "", "", x=(min(shares.min(), 0) - 0.05, 1.2), y=(0.5 - len(own), 0.5), ticks=ticks
            )
        self.say("In the data's own units, from two components")


def _shown(plan: Plan) -> Request[Dataset]:
    return Request(_chosen_or_sampled, plan.data, plan.document.selection)


def _chosen_or_sampled(data: Dataset, chosen: Rows) -> Dataset:
    most = _SHOWN_IMAGES if _image_side(data) else _SHOWN_POINTS
    places = data.positions_of(chosen.positions)
    return data.take(places[:most]) if len(places) else data.sample(most)


def _denoised(fit: KernelPCAFit, data: Dataset, shown: Dataset, noise: float) -> np.ndarray:
    """Some rows as they are, with noise, and through the components and back."""
    data.points.require_vectors("Denoising")
    clean = shown.points.values
    size = noise * float(data.points.values.var(axis=0).mean()) ** 0.5
    noisy = clean + size * np.random.default_rng(0).normal(size=clean.shape)
    return np.stack([clean, noisy, fit.preimage(fit.transform(data.points.with_values(noisy)))])


class DenoisingView(SketchView):
    key = "denoising"
    title = "Denoising"
    explanation = (
        "Noise is added to some rows, which are then projected and taken back. Try Digits."
    )
    priority = 7

    @need
    def stages(self, plan: Plan) -> Request[np.ndarray]:
        option = plan.document.option
        return Request(
            _denoised, plan.kpca(option(COMPONENTS)), plan.data, _shown(plan), option(NOISE)
        )

    shown = need(_shown)
    data = need(lambda plan: plan.data)
    plane = need(fit_pictures.plane)

    def set_up(self) -> None:
        self.add_slider(COMPONENTS, KEPT_SPEC)
        self.add_slider(NOISE, _NOISE)

    def compose(self, sketch: Sketch) -> None:
        stages, data = self.stages, self.data
        if side := _image_side(data):
            self._images(sketch, _own(data, stages), side)
        elif len(data.axes) > _MOST_NAMED:
            self._profiles(sketch, _own(data, stages[:, 0]), int(self.shown.rows[0]))
        else:
            self._arrows(sketch, stages, data, self.plane)
        before, after = (
            number(float(np.square(each - stages[0]).mean()) ** 0.5) for each in stages[1:]
        )
        remarks = "These rows were among those fitted.", self.hint("Select rows to see others.")
        self.say(f"RMS error {before} with noise, {after} denoised", *remarks)

    def _images(self, sketch: Sketch, stages: np.ndarray, side: int) -> None:
        levels = float(stages[0].min()), float(stages[0].max()) + 1e-12
        for place, triple in enumerate(stages.swapaxes(0, 1)):
            for stage, values in enumerate(triple):
                top = -stage - 3.4 * (place // 5)
                _draw_in_ink(sketch, values.reshape(side, side), levels, place % 5, top)
        names = ("original", "noisy", "denoised")
        ticks = [
            (-0.46 - at - 3.4 * half, name) for half in (0, 1) for at, name in enumerate(names)
        ]
        sketch.axes("", "", ticks=([], ticks), margin=0.01, equal=True)

    def _profiles(self, sketch: Sketch, stages: np.ndarray, row: int) -> None:
        """In many features, noise hardly moves a row within a plane, so one row is drawn whole."""
        places, (clean, noisy, denoised) = np.arange(1, stages.shape[1] + 1), stages
        sketch.line(places, noisy, theme().bad, "noisy", 0.8)
        sketch.line(places, clean, theme().muted, "original", 3)
        sketch.line(places, denoised, theme().accent, "denoised")
        sketch.axes("feature, in order", f"value in row {row + 1:,}")

    def _arrows(self, sketch: Sketch, stages: np.ndarray, data: Dataset, plane: Plane) -> None:
        places = [plane.coordinates_of(data.points.with_values(each)) for each in stages]
        if len(plane.labels) == 1:
            places = [np.column_stack([each, np.arange(len(each))]) for each in places]
        else:
            sketch.dots(plane.coordinates[:: 1 + len(data) // 2000], theme().line, "rows", 2)
        sketch.segments(places[1], places[2], theme().muted)
        sketch.dots(places[1], theme().bad, "noisy", 2.6)
        sketch.dots(places[2], theme().accent, "denoised")
        sketch.axes(*plane.titles("row"))
