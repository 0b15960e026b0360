"""A lesson never opens blank: it shows a stand-in for what it lacks, says so, and offers it."""

from dataclasses import dataclass
from typing import Literal

from PySide6.QtWidgets import QFrame

from kernelviz.data.items import feature_kind
from kernelviz.document.document import Document
from kernelviz.ui.plain_text import menu_text
from kernelviz.ui.theme import set_state
from kernelviz.ui.widgets.basics import Line, button, row
from kernelviz.ui.widgets.notice import Offer

Wish = Literal["numbers", "a target", "classes", "text"]


@dataclass(frozen=True)
class StandIn:
    name: str
    why: str
    offer: Offer | None = None

    def __str__(self) -> str:
        return f"Stand-in: {self.name}. {self.why}"


def lacking(document: Document, wishes: tuple[Wish, ...]) -> Wish | None:
    """The first of these that the data does not have."""
    table, preparation = document.table, document.preparation

    def has(wish: Wish) -> bool:
        if wish == "text":
            return any(c.kind == "text" and c.role in (None, "string") for c in table.fields)
        if wish == "numbers":
            kinds = {feature_kind(table.column(name)) for name in preparation.features}
            return "numbers" in kinds and kinds <= {"numbers", "categories"}
        is_classes = preparation.task == "classification"
        return preparation.target is not None and (is_classes or wish == "a target")

    return next((wish for wish in wishes if not has(wish)), None)


class StandInLine(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("notice")
        set_state(self, "tone", "warning")
        self.shown: StandIn | None = None
        self.text = Line(most=3)
        self.adopt = button("Use it", "Make the stand-in your own", self._adopt)
        self.adopt.setObjectName("small")
        layout = row(self.text, self.adopt)
        layout.setContentsMargins(5, 1, 1, 1)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.hide()

    def show_stand_in(self, stand_in: StandIn | None) -> None:
        self.shown, offer = stand_in, stand_in and stand_in.offer
        self.text.setText(str(stand_in or ""))
        self.adopt.setText(menu_text(offer[0]) if offer else "")
        self.adopt.setVisible(offer is not None)

    def _adopt(self) -> None:
        if self.shown and self.shown.offer:
            self.shown.offer[1]()
