"""A real transformer: its attention on a sentence."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QFileDialog, QMenu

from kernelviz.engine.lessons import heads
from kernelviz.engine.requests import given
from kernelviz.methods import transformer
from kernelviz.methods.pictures.shading import levels_of, shaded
from kernelviz.ui.plain_text import shortened
from kernelviz.ui.plots.sketch import Sketch
from kernelviz.ui.theme import theme
from kernelviz.ui.views import lessons
from kernelviz.ui.views.needs import need
from kernelviz.ui.views.neural.attention import shaded_weights
from kernelviz.ui.views.neural.base import MapView
from kernelviz.ui.widgets.basics import Choice, add_action, icon_button, with_menu


class SentenceView(MapView):
    key = "sentence"
    title = "One head"
    formula = r"\mathrm{softmax}\left(QK^\top/(T\sqrt{d})\right)"
    source = "transformer"
    explanation = (
        "Each row shows where one token looks. A weight is not an"
        " explanation of the model's answer."
    )
    attention = need(heads.attention)
    chosen = need(lambda plan: heads.head(plan, "transformer"))

    def set_up(self) -> None:
        self.layer = Choice("Layer", partial(self.session.set_option, heads.LAYER))
        self.head = Choice("Head", partial(self.session.set_option, heads.HEAD))
        self.models = with_menu(icon_button("more", "The model"), self._fill_menu)
        self.add_controls(self.layer, self.head, self.models)
        self.text = self.add_field(heads.TEXT, "A sentence; press Enter")
        self.add_adjustments()
        self._show_choices(1, 1)

    def _show_choices(self, *counts: int) -> None:
        for choice, option, count in zip(
            (self.layer, self.head), (heads.LAYER, heads.HEAD), counts, strict=True
        ):
            names = ((f"{choice.accessibleName().lower()} {n + 1}", n) for n in range(count))
            choice.show_choices(names, min(self.session.document.option(option), count - 1))
            choice.setMinimumWidth(choice.sizeHint().width() + 6)

    def draw_without(self) -> None:
        self._show_choices(1, 1)

    def _fill_menu(self, menu: QMenu) -> None:
        is_default = self.session.document.option(heads.MODEL) == transformer.DEFAULT_MODEL
        use = partial(self.session.set_option, heads.MODEL)
        add_action(
            menu, transformer.DEFAULT_MODEL, partial(use, transformer.DEFAULT_MODEL), is_default
        )
        add_action(menu, "A model in a folder…", self._choose_folder, not is_default)

    def _choose_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(
            self, "A folder with an ONNX model and its tokenizer"
        ):
            self.session.set_option(heads.MODEL, folder)

    def compose(self, sketch: Sketch) -> None:
        found, head = self.attention, self.chosen
        self._show_choices(len(found.weights), len(found.weights[0]))
        shading = shaded_weights(head, head.weights)
        self.draw_maps({"queries down, keys across": shading}, head.tokens, "weight")
        gap = np.abs(found.weights - found.model_weights).max()
        if head.temperature != 1 or head.is_causal:
            self.say(head.caption, "The model itself has temperature 1, and no mask.")
        elif heads.model_in_use(self.plan.document):
            self.say(head.caption, f"By its Q and K and by its own softmax, {lessons.differ(gap)}.")
        else:
            self.say(head.caption)


class HeadsView(MapView):
    key = "heads"
    title = "Every head"
    explanation = (
        "The model's own attention in each layer and head, with the tokens in their order."
    )
    source = "transformer"
    attention = need(heads.attention)
    place = need(
        lambda plan: given((plan.document.option(heads.LAYER), plan.document.option(heads.HEAD)))
    )

    def set_up(self) -> None:
        self.plot.clicked.connect(self._click)
        self.plot.pointed.connect(self._point)

    def _frame(self) -> tuple[np.ndarray, float]:
        """The grid's top left corner, and the side of a cell."""
        (width, height), (layers, count) = self.room(), self.attention.weights.shape[:2]
        margin = 2.2 * self.plot.left.text_font.pixelSize() + 6
        side = max(min((width - margin) / count, (height - margin) / layers), 2)
        return np.array([width + margin - count * side, height - margin + layers * side]) / 2, side

    def compose(self, sketch: Sketch) -> None:
        weights, ((left, top), side), muted = self.attention.weights, self._frame(), theme().muted
        layers, count = weights.shape[:2]
        for layer, head in np.ndindex(layers, count):
            x, y, own = left + head * side, top - layer * side, weights[layer, head]
            shading = shaded(own, (0.0, float(own.max())))
            sketch.image(shading, (x + 1, x + side - 1), (y - 1, y - side + 1))
        for layer in range(layers):
            sketch.text(left, top - (layer + 0.5) * side, str(layer + 1), muted, (1, 0.5))
        for head in range(count):
            sketch.text(left + (head + 0.5) * side, top, str(head + 1), muted, (0.5, 1))
        sketch.text(left + count * side / 2, top, "head", muted, (0.5, 1.9))
        sketch.text(left, top - layers * side / 2, "layer", muted, (2.2, 0.5), upright=True)
        layer, head = heads.chosen_head(self.attention, *self.place)
        corners = np.array([(0, 0), (1, 0), (1, -1), (0, -1), (0, 0), (1, 0)]) + np.array(
            [head, -layer]
        )
        sketch.path((left, top) + side * corners, theme().bad, width=2)
        self.finish()
        self.say(
            f"{layers} layers of {count} heads; layer {layer + 1}, head {head + 1} is framed",
            "Each has its own colour scale.",
            self.hint("Click one to open it."),
        )

    def _cell(self, at: QPointF | None) -> tuple[int, ...] | None:
        """The layer, the head, the query and the key under a pixel."""
        if at is None or not self.has_result:
            return None
        (corner, side), shape = self._frame(), self.attention.weights.shape
        whole, within = np.divmod(((self.plot.to_data(at) - corner) * (1, -1) / side)[::-1], 1)
        is_inside = (whole >= 0).all() and (whole < shape[:2]).all()
        return tuple(map(int, (*whole, *within * shape[2]))) if is_inside else None

    def _click(self, at: QPointF) -> None:
        if cell := self._cell(at):
            self.session.edit(
                "Choose a head",
                lambda now: now.with_option(heads.LAYER, cell[0]).with_option(heads.HEAD, cell[1]),
            )

    def _point(self, at: QPointF | None) -> None:
        text = ""
        if cell := self._cell(at):
            query, key = (shortened(self.attention.tokens[each], 20) for each in cell[2:])
            text = f"layer {cell[0] + 1}, head {cell[1] + 1}\n"
            text += f"{query} → {key}: {self.attention.weights[cell]:.2f}"
        self.plot.show_readout(text, at)


class QueriesView(MapView):
    key = "queries"
    title = "Its Q, K and V"
    explanation = "Choose “the transformer” in the Attention section to study this head there."
    source = "transformer"
    head = need(lambda plan: heads.plain_head(plan, "transformer"))

    def compose(self, sketch: Sketch) -> None:
        head = self.head
        matrices = {"Q": head.queries.values, "K": head.keys.values, "V": head.values}
        levels = levels_of(np.hstack(list(matrices.values())))
        maps = {name: shaded(each, levels) for name, each in matrices.items()}
        self.draw_maps(maps, head.tokens, "value", is_square=False)
        self.say(f"{head.caption} {len(head.keys)} tokens × {head.width}")
