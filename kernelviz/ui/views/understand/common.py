"""What several questions share: the choice of a class, signed figures, and a field for a column."""

from functools import partial

from kernelviz.data.target import MAX_CLASSES, target_from_column
from kernelviz.document.document import Document
from kernelviz.engine.answers.effects import CLASS, class_place
from kernelviz.errors import KernelvizError
from kernelviz.methods.explaining.response import Response
from kernelviz.ui.plain_text import number
from kernelviz.ui.session import Session
from kernelviz.ui.widgets.basics import Choice

UP_COLOUR, DOWN_COLOUR = "#dd6e4f", "#4a97c9"
"""As on the diverging scale."""


def sign_colour(value: float) -> str:
    return UP_COLOUR if value > 0 else DOWN_COLOUR


def signed(value: float, scale: float) -> str:
    """With the decimals that suit figures of the size `scale`, so that they line up."""
    if not 1e-4 < scale < 1e7:
        return "+" * bool(value > 0) + number(value)
    decimals = max(3 - len(f"{scale:.0f}"), 0) if scale >= 1 else len(f"{1 / scale:.0f}") + 2
    return f"{value:+z,.{decimals}f}".replace("-", "−")


def p_text(p_value: float) -> str:
    return f"{p_value:.3f}" if p_value < 0.1 else f"{p_value:.2f}"


def class_names(document: Document) -> list[str]:
    preparation = document.preparation
    if preparation.target is None or preparation.task != "classification":
        return []
    try:
        column = document.table.column(preparation.target)
        return target_from_column(column, preparation.task).class_names[:MAX_CLASSES]
    except KernelvizError:
        return []


class ClassChoice(Choice):
    """`unchosen` says what is shown of three or more classes until one is chosen."""

    def __init__(self, session: Session, unchosen: str) -> None:
        super().__init__("The class to explain", partial(session.set_option, CLASS), letters=7)
        self._unchosen = unchosen
        self.hide()

    def show_class(self, response: Response, chosen: str | None) -> None:
        names, place = response.classes, class_place(response, chosen)
        choices: list[tuple[str, str | None]] = [(self._unchosen, None)] * (len(names) > 2)
        current = names[place] if names and place is not None else None
        self.show_choices([*choices, *((each, each) for each in names)], current)
        self.setVisible(bool(names))
