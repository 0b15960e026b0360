"""A view that compares a few matrices, and keeps each square."""

from collections.abc import Mapping

import numpy as np

from kernelviz.methods.pictures.shading import Shading, levels_of, shaded
from kernelviz.ui.views.sketch_view import SketchView


class MatrixView(SketchView):
    _is_stacked: bool | None = None

    def build(self) -> None:
        super().build()
        self.plot.box.sigResized.connect(self._rearrange)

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
        if self._is_stacked not in (None, self._is_tall()) and self.results.needs:
            self._is_stacked = None
            self.redraw()
