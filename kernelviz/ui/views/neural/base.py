"""What the Neural views share: their offers, and matrices that keep their shape."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from kernelviz.data.samples import SAMPLES
from kernelviz.engine import heads
from kernelviz.methods import transformer
from kernelviz.methods.shading import Shading, levels_of, shaded
from kernelviz.methods.suiting import UnsuitedData
from kernelviz.ui.views.sketch_view import SketchView
from kernelviz.ui.widgets.notice import Offer


class NeuralView(SketchView):
    """Nothing is downloaded, and no sample is opened, until an offer is taken."""

    _is_stacked: bool | None = None

    def build(self) -> None:
        super().build()
        self.plot.box.sigResized.connect(self._rearrange)

    @property
    def main_window(self) -> Any:
        return self.window()

    def offer_for(self, error: Exception) -> Offer | None:
        if isinstance(error, UnsuitedData):
            title = SAMPLES[error.sample].title
            return f"Open {title}", lambda: self.main_window.files.open_sample(error.sample)
        model = self.session.document.option(heads.MODEL)
        if not isinstance(error, transformer.NotDownloaded) or model != transformer.DEFAULT_MODEL:
            return super().offer_for(error)
        megabytes, work = transformer.download_size() / 1e6, partial(transformer.download, model)
        return (
            f"Download it ({megabytes:,.0f} MB, from huggingface.co)",
            lambda: self.session.run("The model", work, lambda _: None, is_long=True),
        )

    def draw_matrices(self, matrices: Mapping[str, np.ndarray], title: str = "value") -> None:
        """On one colour scale."""
        levels = levels_of(np.concatenate([matrix.ravel() for matrix in matrices.values()]))
        self.draw_squares({name: shaded(each, levels) for name, each in matrices.items()}, title)

    def draw_squares(self, shadings: Mapping[str, Shading], title: str) -> None:
        """Side by side, or one above the other in a tall panel. The key is the last one's."""
        self._is_stacked = self._is_tall()
        for place, (name, shading) in enumerate(shadings.items()):
            x, y = (0, -1.14 * place) if self._is_stacked else (1.06 * place, 0)
            self.sketch.image(shading, (x, x + 1), (y + 1, y), title)
            self.sketch.text(x + 0.5, y, name, anchor=(0.5, -0.1))
            self.sketch.include(x, y - 0.14)
        self.sketch.axes("", "", ticks=([], []), margin=0, equal=True)

    def _is_tall(self) -> bool:
        return self.plot.height() > 0.85 * self.plot.width()

    def _rearrange(self) -> None:
        if self._is_stacked not in (None, self._is_tall()) and self.results:
            self._is_stacked = None
            self._receive(self.results)
