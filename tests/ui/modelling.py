"""Gestures on the Model page."""

from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QInputDialog

from tests.ui.gestures import click, pick, settle


def go_to(window, section):
    """Returns the section's views."""
    click(window.pages.tabs.buttons["Model"])
    click(window.pages.section_tabs["Model"].buttons[section])
    return window.pages.current.views


def use_model(window, *entries):
    for entry in entries:
        pick(window.pages.model_bar.model.menu(), entry)


def validate_by(window, *titles):
    pick(window.pages.model_bar.validation.menu(), *titles)


def hold_out_last(window, count):
    validate_by(window, "Hold out the last")
    dialog = next(each for each in window.findChildren(QInputDialog) if each.isVisible())
    dialog.setIntValue(count)
    dialog.accept()
    settle(window)


def click_line(view, place):
    area = view.plot.area()
    click(view.plot, QPointF(area.center().x(), area.top() + view.sheet.middle_of(place)))
