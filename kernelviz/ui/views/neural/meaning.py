"""A word's meanings, drawing apart from layer to layer."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtWidgets import QMenu

from kernelviz.document import language
from kernelviz.document.document import Document, Framing, Option, WindowLayout
from kernelviz.engine.lessons import heads
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import Request
from kernelviz.kernels.parameters import Parameter
from kernelviz.methods.neural.senses import Tokens, tokens_of
from kernelviz.ui.plain_text import shortened
from kernelviz.ui.plots.sketch import Sketch, nth_colour
from kernelviz.ui.views.needs import need
from kernelviz.ui.views.neural.base import ModelView
from kernelviz.ui.widgets.basics import add_action, button, with_menu

# The word has the same positions in both, so that position cannot pass for meaning.
FIRST = Option(
    "context.first",
    "The bank lends money at high interest. | My savings bank raised its mortgage rates. | Loans"
    " from the bank paid his debts. | She paid cash into her bank account.",
    str,
)
SECOND = Option(
    "context.second",
    "The bank of the stream was steep and muddy. | The river bank was covered in reeds. | Trees on"
    " the bank leaned over the water. | We rowed to the far bank of the river.",
    str,
)
WORD = Option("context.word", "bank", str)
DEPTH = Option("context.layer", 4, range(97))

_LAYER = Parameter("Layer", "", "0 is before the first", 0, 96, False, True)
_EXPLORING = WindowLayout(framings=(Framing("kpca"),))


def _read(meanings: tuple[str, str], word: str, model: str | None, _: bool) -> Tokens:
    return tokens_of(meanings, word, model)


class LayersView(ModelView):
    key = "meaning-by-layer"
    title = "From layer to layer"
    formula = r"\cos(h_a,h_b)=h_a^\top h_b\,/\,(\Vert h_a\Vert\,\Vert h_b\Vert)"
    explanation = "Where the lines part, the model tells the two meanings apart."

    @need
    def tokens(self, plan: Plan) -> Request[Tokens]:
        option = plan.document.option
        meanings = option(FIRST), option(SECOND)
        model, is_ready = heads.model_in_use(plan.document), heads.readiness(plan.document)[1]
        return Request(_read, meanings, option(WORD), model, is_ready)

    depth_asked = need(lambda plan: Request(int, plan.document.option(DEPTH)))

    def sources(self) -> list[str]:
        return [self.model_name(), f"the word “{shortened(self.plan.document.option(WORD), 40)}”"]

    def shown_layer(self) -> int:
        return min(self.depth_asked, len(self.tokens.vectors) - 1)

    def compose(self, sketch: Sketch) -> None:
        found = self.tokens
        layers = range(len(found.vectors))
        same, other = np.array([found.cosines(layer) for layer in layers]).T
        for place, (name, y) in enumerate({"one meaning": same, "two": other}.items(), 2):
            sketch.line(layers, y, nth_colour(place), name)
            sketch.points(layers, y, nth_colour(place))
        sketch.guide(x=self.shown_layer())
        sketch.axes("layer", "cosine", ("whole", "linear"))
        self.say(f"The gap is widest at layer {np.argmax(same - other)}: {max(same - other):.2f}")


class ContextView(LayersView):
    key = "context"
    title = "A word in context"
    formula = r"h^{(l)}\text{ of one token, by PCA}"
    explanation = (
        "At layer 0 only position differs. Deeper, meaning does. Each line below holds the"
        " sentences of one meaning, which only colours the points."
    )

    def set_up(self) -> None:
        self.explore = with_menu(
            button("Explore", "Make this layer's vectors the data", lambda: None), self._fill_menu
        )
        self.word = self.add_field(WORD, "The word")
        self.word.setFixedWidth(70)
        self.add_controls(self.word, self.explore)
        self.lines = [
            self.add_field(option, f"Sentences with {which} meaning, with | between them")
            for option, which in ((FIRST, "one"), (SECOND, "another"))
        ]
        self.layer = self.add_slider(DEPTH, _LAYER)
        self.layer.show_value(DEPTH.default, replace(_LAYER, high=6))  # type: ignore[arg-type]

    def clear(self) -> None:
        super().clear()
        self.explore.setEnabled(False)

    def compose(self, sketch: Sketch) -> None:
        found, layer = self.tokens, self.shown_layer()
        self.explore.setEnabled(True)
        self.layer.show_value(layer, replace(_LAYER, high=len(found.vectors) - 1))
        xy, is_use = found.places(layer), found.senses > 0
        reach = 1.1 * max(0.3, float(np.abs(xy).max()))
        # The sentences stand in a list on each side, since the points may coincide.
        for sense, side in ((1, 1), (2, -1)):
            rows, colour = np.flatnonzero(found.senses[is_use] == sense), nth_colour(sense - 1)
            sketch.dots(xy[rows], colour, radius=4)
            for place, row in enumerate(rows):
                sketch.text(xy[row, 0], xy[row, 1], str(row + 1), colour, (0.5 + 0.7 * side, 0.5))
                if place < 4:
                    words = f"{row + 1}  {shortened(found.sentences[is_use][row], 50)}"
                    height = reach * (side * 1.25 + 0.17 - 0.115 * place)
                    sketch.text(-reach, height, words, colour, (0, 0.5))
        sketch.axes("", "", x=(-reach, reach), y=(-1.5 * reach, 1.5 * reach), ticks=([], []))
        self.say(
            "Cosine {:.2f} within a meaning, {:.2f} between".format(*found.cosines(layer)),
            f"At layer {layer}.",
        )

    def _fill_menu(self, menu: QMenu) -> None:
        for text, is_all in (("The uses of this word", False), ("Every token", True)):
            add_action(menu, text, partial(self._explore, is_all))

    def _explore(self, is_all: bool) -> None:
        if not self.has_result:
            return
        tokens, layer, options = self.tokens, self.shown_layer(), self.session.document.options
        kept = tuple(each for each in options if each[0].startswith(("context.", "transformer.")))

        def make() -> Document:
            return replace(
                language.of_tokens(tokens, layer, is_all), options=kept, layout=_EXPLORING
            )

        self.main_window.files.open_made("Explore the tokens", make)
