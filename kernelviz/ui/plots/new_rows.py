"""The rows of a second file, as diamonds among the training rows."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QObject, QPointF

from kernelviz.data.matching import NewPoints
from kernelviz.engine.plan import Plan
from kernelviz.engine.reports import new_rows
from kernelviz.engine.requests import Request
from kernelviz.ui.plots.items import Markers, MarkerStyle
from kernelviz.ui.plots.key import Entry
from kernelviz.ui.plots.plot import Plot
from kernelviz.ui.theme import theme

_MOST_DRAWN = 10_000


@dataclass(frozen=True, eq=False)
class NewRows:
    xy: np.ndarray
    new: NewPoints
    far: np.ndarray


def new_rows_at(plan: Plan, xy: Request[np.ndarray]) -> Request[NewRows] | None:
    if plan.document.new_rows is None:
        return None
    return Request(NewRows, xy, new_rows.prepared(plan), new_rows.far(plan))


class NewRowMarkers(QObject):
    def __init__(self, plot: Plot) -> None:
        super().__init__(plot)
        self._plot = plot
        self.near, self.far = plot.add(Markers()), plot.add(Markers())
        self.xy, self._rows = np.empty((0, 2)), np.empty(0, int)
        self.remark = ""
        plot.pointed.connect(self._point)

    def show_rows(self, rows: NewRows | None, signs: ArrayLike = 1) -> list[Entry]:
        """They are drawn at `rows.xy * signs`. Returns their entries for the key."""
        if rows is None:
            self.clear()
            return []
        step = 1 + (len(rows.xy) - 1) // _MOST_DRAWN
        self.remark = f"One in {step:,} of the new rows is drawn." if step > 1 else ""
        self.xy, self._rows, far = rows.xy[::step] * signs, rows.new.rows[::step], rows.far[::step]
        radius = 4.2 if len(self.xy) <= 200 else 2.8
        near = MarkerStyle.plain(theme().panel, radius, "diamond")
        near = replace(near, outline=theme().ink, outline_width=1.2)
        flagged = replace(near, fills=MarkerStyle.plain(theme().bad, radius).fills)
        self.near.show_points(self.xy[~far], near)
        self.far.show_points(self.xy[far], flagged)
        return [(near, 0, "new"), *[(flagged, 0, "new, far")] * bool(far.any())]

    def clear(self) -> None:
        self.xy, self.remark = np.empty((0, 2)), ""
        self.near.clear()
        self.far.clear()

    def _point(self, at: QPointF | None) -> None:
        if at is not None and len(near := self._plot.within(self.xy, at, 6)):
            self._plot.show_readout(f"new row {self._rows[near[0]] + 1:,}", at)
