"""Compares the window with a new one, opened on its document with an empty cache."""

import gc

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QGraphicsItem,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
)

from kernelviz.document.lecture import place_of
from kernelviz.engine.evaluator import Evaluator
from kernelviz.engine.lanes import results_of
from kernelviz.engine.plan import Plan
from kernelviz.ui.builder.column_bars import ColumnBars
from kernelviz.ui.data.data_table import DataTable
from kernelviz.ui.plots.items import Lines, Markers
from kernelviz.ui.plots.shapes import Label
from kernelviz.ui.plots.sheet import Sheet
from kernelviz.ui.views.neural.base import MapView
from kernelviz.ui.window import MainWindow
from tests.endurance.comparing import difference
from tests.endurance.hand import usable, visible
from tests.ui.gestures import settle

TIMED_VIEWS = ("time", "attention-time")
"""These show how long something took."""
_TYPED = ("condition", "formula", "problem")
"""What was typed in the data table, and its refusal, is no part of the work."""


def stale_parts(window):
    twin = MainWindow(window.saving.snapshot())
    try:
        twin.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        twin.resize(window.size())
        twin.workbench.setSizes(window.workbench.sizes())
        if window.session.is_explaining:
            twin.session.toggle_explaining()
        for box, is_on in window.kernel._wishes.items():
            is_portrait = box is window.kernel.shows_portrait
            twin.kernel._wish(
                twin.kernel.shows_portrait if is_portrait else twin.kernel.shows_formula, is_on
            )
        twin.show()
        settle(twin)
        _choose_same_bars(window, twin)
        return list(filter(None, _differences(window, twin)))
    finally:
        twin.close()
        twin.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        del twin
        gc.collect()  # Or closed windows would pile up, and count as this one's memory.


def _choose_same_bars(window, twin):
    """Which column's sliders are open is no part of the document."""
    ours, fresh = (usable(each.kernel.tree, ColumnBars) for each in (window, twin))
    for columns, other in zip(ours, fresh, strict=True):
        if columns.rows:
            other.choose(columns.bars.current)


def _differences(window, twin):
    plan, evaluator = Plan(window.session.document), Evaluator(twin.session.cache)
    for view in window.pages.current.shown_views:
        if view.key not in TIMED_VIEWS:
            fresh = results_of(view.needs(plan), evaluator)
            yield difference(
                _by_place(view.results), _by_place(fresh), f"The results of {view.key}"
            )
            other = twin.pages.current.views[view.key]
            if not _is_held(view) and _is_laid_out_alike(view, other):
                yield difference(_drawing(view), _drawing(other), f"The drawing of {view.key}")
    ours, fresh = _readings(window), _readings(twin)
    for view in window.pages.current.shown_views:
        # A banner above the views can leave a lesson no room for its explanation.
        if view.key in ours and view.height() != twin.pages.current.views[view.key].height():
            for texts in (ours, fresh):
                texts[view.key] = [each for each in texts[view.key] if each != view._about.text()]
    for name in ours:
        if ours[name] != fresh.get(name):
            extra = [each for each in ours[name] if each not in fresh.get(name, ())]
            lacking = [each for each in fresh.get(name, ()) if each not in ours[name]]
            yield f"The text of {name}: shows {extra!r:.700}, and a new window {lacking!r:.700}"


def _by_place(results):
    asked = [(place, each) for place, each in enumerate(results.needs) if each]
    return {f"{place}: {each.function.__name__}": results._answers[each] for place, each in asked}


def _is_held(view):
    """The range stays still while points are edited, so it is not the document's alone."""
    return hasattr(view, "editor") and view.editor.window is not None


def _is_laid_out_alike(view, other):
    """Panels are placed in pixels, so a scroll, or a banner above the views, moves them."""
    if isinstance(view, MapView) or view.plot.is_equal:
        return view.plot.size() == other.plot.size()
    if not hasattr(view, "panels"):
        return True
    return view.plot.size() == other.plot.size() and view._first == other._first


def _drawing(view):
    """Its markers, lines, labels and table, from the bottom up, and its key."""
    drawn = []
    for item in sorted(view.plot.box.allChildren(), key=QGraphicsItem.zValue):
        if isinstance(item, Markers | Lines) and item.isVisible() and len(item.xy):
            drawn.append([item.xy, getattr(item, "steps", None)])
        elif isinstance(item, Label) and item.text:
            drawn.append(item.text)
        elif isinstance(item, Sheet):
            drawn.append(list(item.lines))
    return {"items": drawn, "key": [text for *_, text in view.plot.key.entries]}


def _readings(window):
    kernel, bench = window.kernel, window.workbench
    parts = {
        "the cards": kernel.tree,
        "the text line": kernel.text,
        "the verdict": kernel.verdict,
        "the formula": kernel.formula,
        "the data panel": window.data,
        "the guide": bench.guide,
        **(
            {"the lecture": bench.lecture_bar}
            if place_of(window.session.document) is not None
            else {}
        ),
        "the selection": bench.selection,
        "the likeness": bench.likeness,
        "the new rows": bench.new_rows,
        **{v.key: v for v in window.pages.current.shown_views if v.key not in TIMED_VIEWS},
    }
    if window.pages.section.page == "Model" and not window.pages.section.is_pair:
        parts["the model's bar"] = window.pages.model_bar
    readings = {name: _reading(part) for name, part in parts.items()}
    for view in window.pages.current.shown_views:
        readings[f"the axes of {view.key}"] = [
            axis.title for axis in view.plot.axes if axis.opacity()
        ]
    return readings | {"the method": [window.status.method.text().rsplit(" · ", 1)[0]]}


def _reading(part):
    """All that its labels and controls say, but for what belongs to the mouse."""
    widgets = [part, *visible(part)] if part.isVisible() else []
    typed = [getattr(part, name) for name in _TYPED if isinstance(part, DataTable)]
    kept = (each for each in widgets if each.objectName() != "readout" and each not in typed)
    texts = map(_text_of, kept)
    return sorted(filter(None, texts))


def _text_of(widget):
    if isinstance(widget, QAbstractButton):
        state = " (ticked)" * widget.isChecked() + " (disabled)" * (not widget.isEnabled())
        return (widget.text() or widget.accessibleName()) + state
    if isinstance(widget, QComboBox):
        return f"{widget.accessibleName()}: {widget.currentText()}"
    if isinstance(widget, QPlainTextEdit):
        return widget.toPlainText()
    return widget.text() if isinstance(widget, QLabel | QLineEdit) else ""
