"""A real transformer: its attention on a sentence, and its tokens from layer to layer."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtWidgets import QFileDialog, QMenu

from kernelviz.document import language
from kernelviz.document.document import Document, Framing, Layout, Option
from kernelviz.engine import heads
from kernelviz.engine.lanes import Needs, Results
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import Request
from kernelviz.errors import KernelvizError
from kernelviz.kernels.parameters import Parameter
from kernelviz.methods import transformer
from kernelviz.methods.shading import shaded
from kernelviz.ui.plain_text import number, shortened
from kernelviz.ui.plots.sketch import Sketch, nth_colour
from kernelviz.ui.views import lessons
from kernelviz.ui.views.sketch_view import SketchView
from kernelviz.ui.widgets.basics import Choice, add_action, button, icon_button, with_menu
from kernelviz.ui.widgets.notice import Offer

SENTENCES = Option(
    "context.sentences",
    "The bank raised its interest rates. | She paid the cheque into the bank. | The bank refused"
    " him a loan. | We fished from the river bank. | Reeds grew on the muddy bank. | The canoe slid"
    " off the bank into the stream.",
    str,
)
WORD = Option("context.word", "bank", str)
DEPTH = Option("context.layer", 4, range(97))

_MOST_NAMED = 24


class ModelView(SketchView):
    """A view that may need the model. Nothing is downloaded until its offer is taken."""

    def offer_for(self, error: Exception) -> Offer | None:
        model = self.session.document.option(heads.MODEL)
        if not isinstance(error, transformer.NotDownloaded) or model != transformer.DEFAULT_MODEL:
            return super().offer_for(error)
        text = (
            f"Download it ({transformer.download_size(model) / 1e6:,.0f} MB, from huggingface.co)"
        )
        work = partial(transformer.download, model)
        return text, lambda: self.session.run(
            "Downloading the model", work, lambda _: None, is_long=True
        )


class SentenceView(ModelView):
    key = "sentence"
    title = "True attention"
    formula = "softmax(QKᵀ/√d), from the model's own Q and K"
    explanation = (
        "Each row shows where one token looks. A weight is not an"
        " explanation of the model's answer."
    )

    def set_up(self) -> None:
        self.layer = Choice("Layer", partial(self.session.set_option, heads.LAYER))
        self.head = Choice("Head", partial(self.session.set_option, heads.HEAD))
        self.add_controls(
            self.layer, self.head, with_menu(icon_button("more", "The model"), self._fill_menu)
        )
        self.text = self.add_field(heads.TEXT, "A sentence; press Enter")
        self._show_choices(1, 1)

    def _show_choices(self, *counts: int) -> None:
        for choice, option, count in zip(
            (self.layer, self.head), (heads.LAYER, heads.HEAD), counts, strict=True
        ):
            names = ((f"{choice.accessibleName().lower()} {n + 1}", n) for n in range(count))
            choice.show_choices(names, min(self.session.document.option(option), count - 1))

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

    def needs(self, plan: Plan) -> Needs:
        return {"sentence": heads.attention(plan), "head": heads.head(plan, "transformer")}

    def compose(self, sketch: Sketch, results: Results) -> None:
        found, weights = results["sentence"], results["head"].weights
        self._show_choices(len(found.weights), len(found.weights[0]))
        count = len(found.tokens)
        sketch.image(shaded(weights), (0.5, count + 0.5), (count + 0.5, 0.5), "weight")
        named = list(enumerate(found.tokens, 1))[:: 1 + count // _MOST_NAMED]
        up = [(float(count + 1 - at), f"{shortened(token, 12)} {at}") for at, token in named]
        sketch.axes(
            "key, by its number",
            "",
            ticks=([(float(at), str(at)) for at, _ in named], up),
            margin=0,
        )
        gap = np.abs(np.asarray(found.weights) - np.asarray(found.model_weights)).max()
        self.say(f"Ours and the model's own softmax: {lessons.differ(gap)}")


class QueriesView(ModelView):
    key = "queries"
    title = "Its Q and K"
    formula = "a row for each token"
    explanation = "Choose “the transformer” in the Attention section to study this head there."

    def needs(self, plan: Plan) -> Needs:
        return {"queries": heads.head(plan, "transformer")}

    def compose(self, sketch: Sketch, results: Results) -> None:
        head = results["queries"]
        lessons.draw_matrices(sketch, {"Q": head.queries.values, "K": head.keys.values})
        self.say(f"{len(head.keys)} tokens × {head.width}")


def _asked(document: Document) -> tuple[tuple[str, ...], str, int]:
    texts = tuple(filter(None, map(str.strip, document.option(SENTENCES).split("|"))))
    return texts, document.option(WORD).strip().lower(), document.option(DEPTH)


def _uses(
    texts: tuple[str, ...], word: str, layer: int, model: str, _: bool
) -> tuple[np.ndarray, list[str], float]:
    vectors, tokens, places = transformer.token_vectors(texts, layer, model)
    is_word = np.array([token.lower() == word for token in tokens])
    if is_word.sum() < 3:
        raise KernelvizError(
            f"“{word}” must stand in the sentences three times or more, as one token."
        )
    units = vectors[is_word] / np.linalg.norm(vectors[is_word], axis=1, keepdims=True)
    left, sizes, _right = np.linalg.svd(units - units.mean(axis=0), full_matrices=False)
    xy = left[:, :2] * sizes[:2] * np.where(left[0, :2] > 0, -1, 1)
    return xy, [texts[place] for place in places[is_word]], float((units @ units.T).min())


class ContextView(ModelView):
    key = "context"
    title = "A word in context"
    formula = "one token's vectors at a layer, by PCA"
    explanation = "At layer 0 only position differs. Deeper, meaning does."

    def set_up(self) -> None:
        self.explore = button(
            "Explore", "Make this layer's tokens the data; Undo comes back", self._explore
        )
        word = self.add_field(WORD, "The word")
        word.setFixedWidth(70)
        self.add_controls(word, self.explore)
        self.add_field(SENTENCES, "Sentences, with | between them")
        self.add_slider(DEPTH, Parameter("Layer", "", "0 is before the first", 0, 6, False, True))

    def needs(self, plan: Plan) -> Needs:
        return {"context": Request(_uses, *_asked(plan.document), *heads.readiness(plan.document))}

    def compose(self, sketch: Sketch, results: Results) -> None:
        xy, sentences, least = results["context"]
        for place, ((x, y), sentence) in enumerate(zip(xy, sentences, strict=True)):
            sketch.points([x], [y], nth_colour(place))
            sketch.text(
                x, y, shortened(sentence, 26), nth_colour(place), (1.03 if x < 0 else -0.03, 0.5)
            )
        reach = max(0.35, float(np.abs(xy).max()))
        sketch.axes("", "", x=(-4 * reach, 4 * reach), ticks=([], []), margin=0.15)
        self.say(f"The least alike two have a cosine of {number(least, 2)}")

    def _explore(self) -> None:
        session, asked = self.session, self.session.document
        work = partial(language.of_tokens, *_asked(asked), asked.option(heads.MODEL))

        def adopt(made: Document) -> None:
            kept = tuple(
                each for each in asked.options if each[0].startswith(("context.", "transformer."))
            )
            session.edit(
                "Explore the tokens", lambda _: replace(made, options=kept, layout=_EXPLORING)
            )

        session.run("Reading the tokens", work, adopt)


_EXPLORING = Layout(framings=(Framing("kpca"),))
