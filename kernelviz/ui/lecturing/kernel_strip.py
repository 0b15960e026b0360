"""The kernel and its first sliders, for when the side panel is folded away."""

from functools import partial

from PySide6.QtWidgets import QFrame

from kernelviz.document import sweeps
from kernelviz.document.document import Document
from kernelviz.ui.figures.animation import model_sweeps
from kernelviz.ui.pages.pages import Pages
from kernelviz.ui.plain_text import brief, shortened
from kernelviz.ui.session import Session
from kernelviz.ui.widgets.basics import Line, row
from kernelviz.ui.widgets.number_slider import NumberSlider

_MOST_SLIDERS = 3


class KernelStrip(QFrame):
    def __init__(self, session: Session, pages: Pages) -> None:
        super().__init__()
        self.setObjectName("panel")
        self._session, self._pages = session, pages
        self.subject = Line()
        self.sliders: dict[str, NumberSlider] = {}
        self._made_for: object = None
        self._names: list[str] = []
        self._row = row(self.subject, spacing=18)
        self._row.setContentsMargins(7, 2, 4, 2)
        self._row.setStretch(0, 4)
        self.setLayout(self._row)
        session.changed.connect(self._follow)
        pages.views_shown.connect(lambda: self._follow(session.document))
        self._follow(session.document)

    def _follow(self, document: Document) -> None:
        self.subject.setText(
            f"{shortened(document.table.name, 24)} · {brief(document.kernel, 200)}"
        )
        if not self._session.is_in_gesture or not self.sliders:
            self._names = [e.name for e in model_sweeps(self._pages.current.shown_views, document)]
        shown = [e for e in sweeps.of_model(document) if e.name in self._names][:_MOST_SLIDERS]
        kinds = [(each.name, each.spec.log, each.spec.choices) for each in shown]
        if (subject := (document.lineage, kinds)) != self._made_for:
            self._made_for = subject
            for slider in self.sliders.values():
                slider.hide()
                slider.deleteLater()
            self.sliders = {each.name: NumberSlider(self._session, each.spec) for each in shown}
            for name, slider in self.sliders.items():
                slider.edited.connect(partial(self._set, name))
                self._row.addWidget(slider, 3)
        for each in shown:
            self.sliders[each.name].show_value(each.value)

    def _set(self, name: str, value: float) -> None:
        """A slider on its way out may still speak, of a number that the kernel no longer has."""
        found = (each for each in sweeps.of_model(self._session.document) if each.name == name)
        if sweep := next(found, None):
            self._session.edit(f"Change {sweep.spec.symbol}", lambda now: sweep.change(now, value))
