"""The rows of a second file, as diamonds among the training rows."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QObject, QPointF

from kernelviz.engine.lanes import Needs, Results
from kernelviz.engine.plan import Plan
from kernelviz.engine.reports import new_rows
from kernelviz.ui.plots.items import Markers, MarkerStyle
from kernelviz.ui.plots.key import Entry
from kernelviz.ui.plots.plot import Plot
from kernelviz.ui.theme import theme

_MOST_DRAWN = 10_000


class NewRowMarkers(QObject):
    def __init__(self, plot: Plot) -> None:
        super().__init__(plot)
        self._plot = plot
        self.near, self.far = plot.add(Markers()), plot.add(Markers())
        self.xy, self._rows = np.empty((0, 2)), np.empty(0, int)
        self.remark = ""
        plot.pointed.connect(self._point)

    @staticmethod
    def needs(plan: Plan) -> Needs:
        return {"new": new_rows.prepared(plan), "far": new_rows.far(plan)}

    def show_rows(self, xy: np.ndarray | None, results: Results) -> list[Entry]:
        """Returns their entries for the key."""
        if xy is None or results.get("far") is None:
            self.clear()
            return []
        step = 1 + (len(xy) - 1) // _MOST_DRAWN
        self.remark = f"One in {step:,} of the new rows is drawn." * (step > 1)
        self.xy, self._rows, far = xy[::step], results["new"].rows[::step], results["far"][::step]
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
