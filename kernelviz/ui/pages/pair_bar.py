"""The choice of two views to stand side by side."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from kernelviz.document.document import Document
from kernelviz.ui.pages.catalogue import Section, every_section, pair_of
from kernelviz.ui.views.view import View
from kernelviz.ui.widgets.basics import Choice, row


class PairBar(QWidget):
    def __init__(self, show: Callable[[Section], object]) -> None:
        super().__init__()
        self._show, self._kinds = show, list[type[View]]()
        self.choices = [
            Choice(f"The {side} view", partial(self._choose, place), letters=10)
            for place, side in enumerate(("left", "right"))
        ]
        self.setLayout(row(*self.choices, spacing=6))

    def show_pair(self, pair: Section, document: Document) -> None:
        names: dict[type[View], str] = {}
        for section in (each for each in every_section() if each.suits(document)):
            for kind in section.views:
                names.setdefault(kind, f"{section.title}: {kind.title}")
        self._kinds = list(pair.views)
        for choice, kind in zip(self.choices, pair.views, strict=True):
            choice.show_choices(((name, each) for each, name in names.items()), kind)

    def _choose(self, place: int, kind: type[View]) -> None:
        """To choose the other side's view swaps the two."""
        kinds = self._kinds[:: -1 if kind is self._kinds[1 - place] else 1]
        kinds[place] = kind
        self._show(pair_of(*kinds))
