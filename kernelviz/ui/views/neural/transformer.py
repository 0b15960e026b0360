"""A real transformer: its attention on a sentence."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QFileDialog, QMenu

from kernelviz.engine.lessons import heads
from kernelviz.methods import transformer
from kernelviz.methods.pictures.shading import shaded
from kernelviz.ui.plain_text import shortened
from kernelviz.ui.plots.sketch import Sketch
from kernelviz.ui.views import lessons
from kernelviz.ui.views.needs import need
from kernelviz.ui.views.neural.base import NeuralView
from kernelviz.ui.widgets.basics import Choice, add_action, icon_button, with_menu

_MOST_NAMED = 24


class SentenceView(NeuralView):
    key = "sentence"
    title = "True attention"
    formula = "softmax(QKᵀ/√d), from the model's own Q and K"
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
        found, weights = self.attention, self.chosen.weights
        self._show_choices(len(found.weights), len(found.weights[0]))
        count = len(found.tokens)
        sketch.image(shaded(weights), (0.5, count + 0.5), (count + 0.5, 0.5), "weight")
        named = list(enumerate(found.tokens, 1))[:: 1 + count // _MOST_NAMED]
        up = [(float(count + 1 - at), f"{shortened(token, 12)} {at}") for at, token in named]
        for at, _ in named[:: 1 + len(named) // 17]:
            sketch.text(at, 0.5, str(at), anchor=(0.5, -0.1))
        sketch.include(1, -0.1 * count)
        sketch.axes("key, by its number", "", ticks=([], up), margin=0, equal=True)
        gap = np.abs(np.asarray(found.weights) - np.asarray(found.model_weights)).max()
        self.say(f"Ours and the model's own softmax: {lessons.differ(gap)}")


class QueriesView(NeuralView):
    key = "queries"
    title = "Its Q and K"
    formula = "a row for each token"
    explanation = "Choose “the transformer” in the Attention section to study this head there."
    head = need(lambda plan: heads.head(plan, "transformer"))

    def compose(self, sketch: Sketch) -> None:
        head = self.head
        self.draw_matrices({"Q": head.queries.values, "K": head.keys.values})
        self.say(f"{len(head.keys)} tokens × {head.width}")
