"""What the views of attention share: a model that may stand in, and maps with named tokens."""

from collections.abc import Mapping, Sequence
from functools import partial
from math import ceil

from PySide6.QtGui import QFontMetricsF

from kernelviz.document.document import Document
from kernelviz.engine.lessons import heads
from kernelviz.errors import KernelvizError
from kernelviz.kernels.parameters import Parameter
from kernelviz.methods import transformer
from kernelviz.methods.pictures.shading import Shading
from kernelviz.methods.transformer import untrained
from kernelviz.ui.plain_text import shortened
from kernelviz.ui.theme import theme
from kernelviz.ui.views.lesson_view import NUMBERS, LessonView
from kernelviz.ui.views.stand_ins import StandIn
from kernelviz.ui.widgets.notice import Offer

SOURCES = {"rows": "the rows", "file": "a file", "transformer": "the transformer"}

_TEMPERATURE = Parameter("T", "", "The temperature, which divides the scores", 0.1, 10)
_MOST_NAMED, _CLOSEST = 48, 0.8


class ModelView(LessonView):
    """It shows a transformer. Nothing is downloaded until the offer is taken."""

    def shows_model(self, document: Document) -> bool:
        return True

    def stand_in(self) -> StandIn | None:
        document = self.plan.document
        if (own := super().stand_in()) or not self.shows_model(document):
            return own
        return None if heads.model_in_use(document) else self.without_model(untrained.NAME)

    def without_model(self, name: str) -> StandIn:
        try:
            transformer.require_extra()
        except KernelvizError as error:
            return StandIn(name, str(error))
        return StandIn(
            name, "The real model needs a download from huggingface.co.", self._download()
        )

    def _download(self) -> Offer:
        work = partial(transformer.download, transformer.DEFAULT_MODEL)
        start = partial(self.session.tasks.run, "The model", work, lambda _: None, is_long=True)
        return f"Download {transformer.download_size() / 1e6:,.0f} MB", start

    def model_name(self) -> str:
        """A folder is named without its path."""
        model = heads.model_in_use(self.plan.document) or untrained.NAME
        return (
            model
            if model == transformer.DEFAULT_MODEL
            else model.rstrip("/\\").replace("\\", "/").split("/")[-1]
        )


class HeadView(ModelView):
    """It shows one head, from whichever source is chosen."""

    wishes = NUMBERS
    source: str | None = None
    """If set, it shows this source whatever is chosen."""

    def _source(self, document: Document) -> str:
        return self.source or document.option(heads.SOURCE)

    def shows_model(self, document: Document) -> bool:
        return self._source(document) == "transformer"

    def lacks(self, document: Document) -> str | None:
        return super().lacks(document) if self._source(document) == "rows" else None

    def sources(self) -> list[str]:
        document = self.plan.document
        if not self.shows_model(document):
            return ["Q and K from a file"] * (self._source(document) == "file")
        return [self.model_name(), f"“{shortened(document.option(heads.TEXT), 200)}”"]

    def add_adjustments(self) -> None:
        self.temperature = self.add_slider(heads.TEMPERATURE, _TEMPERATURE)
        self.causal = self.toggle(heads.CAUSAL, "Causal", "Let no token look at a later one")
        self.temperature.row.addWidget(self.causal)


class MapView(HeadView):
    """It lays its maps out in pixels, so that the tokens' names always have their room."""

    _needed = 0.0, 0.0

    def build(self) -> None:
        super().build()
        self.plot.box.sigResized.connect(self._lay_out_again)
        self._size = self.plot.box.size()

    def use_tool(self) -> None:
        self.plot.set_drag("click")

    def _lay_out_again(self) -> None:
        if self.has_result and self._size != self.plot.box.size():
            self._size = self.plot.box.size()
            self.redraw()

    def shortfall(self) -> tuple[float, float]:
        return max(super().shortfall()[0], self._needed[0]), max(
            super().shortfall()[1], self._needed[1]
        )

    def room(self) -> tuple[float, float]:
        return max(self.plot.box.width(), 40), max(self.plot.box.height(), 40)

    def finish(self) -> None:
        width, height = self.room()
        self.sketch.axes("", "", x=(0, width), y=(0, height), ticks=([], []))

    def draw_maps(
        self, maps: Mapping[str, Shading], tokens: Sequence[str], title: str, is_square: bool = True
    ) -> None:
        """A row for each token. Square maps have a column for each too, and may be stacked."""
        sketch, metrics, (width, height) = (
            self.sketch,
            QFontMetricsF(self.plot.left.text_font),
            self.room(),
        )
        names, line, count = [shortened(each, 14) for each in tokens], metrics.height(), len(maps)
        margin = max(map(metrics.horizontalAdvance, names)) + 8
        below, head = margin * is_square, line + 2
        beside = (width - margin) / count - 6, height - below - head
        stacked = width - margin, (height - below) / count - head
        is_stacked = is_square and min(stacked) > min(beside)
        across, down = (max(each, 10) for each in (stacked if is_stacked else beside))
        if is_square:
            across = down = min(across, down)
        wanted = _CLOSEST * line * min(len(names), _MOST_NAMED) + 1
        self._needed = (
            (wanted - (stacked if is_stacked else beside)[0])
            * is_square
            * (1 if is_stacked else count),
            (wanted - (stacked if is_stacked else beside)[1]) * (count if is_stacked else 1),
        )
        columns, rows = (1, count) if is_stacked else (count, 1)
        left = margin + (width - margin - columns * (across + 6) + 6) / 2
        top = (height + rows * (down + head) + below) / 2 - head
        named = list(enumerate(names))[:: ceil(_CLOSEST * line * len(names) / down)]
        for place, (name, shading) in enumerate(maps.items()):
            x, y = (
                (left, top - place * (down + head))
                if is_stacked
                else (left + place * (across + 6), top)
            )
            sketch.image(shading, (x, x + across), (y, y - down), title)
            sketch.text(x + across / 2, y, name, theme().muted, (0.5, 1.05))
            for at, token in named:
                along = (at + 0.5) / len(names)
                if is_stacked or not place:
                    sketch.text(x, y - along * down, token, anchor=(1, 0.5))
                if is_square and (not is_stacked or place == count - 1):
                    sketch.text(x + along * across, y - down, token, anchor=(0.5, 0), upright=True)
        self.finish()
