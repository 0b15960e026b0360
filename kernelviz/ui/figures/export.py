"""A figure or an animation in one call, for the command line and for Python."""

from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QApplication

from kernelviz.document.document import Document
from kernelviz.document.sweeps import Sweep
from kernelviz.engine.evaluator import Evaluator
from kernelviz.errors import KernelvizError, suggestion
from kernelviz.export.figure_style import FigureStyle
from kernelviz.qt_loading import has_display
from kernelviz.ui.figures import writing
from kernelviz.ui.figures.animation import Animation, sweeps_of
from kernelviz.ui.figures.figure import Figure
from kernelviz.ui.pages.catalogue import all_keys, find_section, find_view


def require_application() -> None:
    """Drawing needs one, but no display."""
    if QApplication.instance() is None:
        QApplication(["kernelviz", *["-platform", "offscreen"] * (not has_display())])


def _keys_of(document: Document, name: str | None) -> list[str]:
    layout = document.layout
    if not name and layout.maximised and find_view(layout.maximised):
        return [layout.maximised]
    if section := find_section(str(name or layout.page)):
        return [view.key for view in section.views]
    if name and not find_view(str(name)):
        raise KernelvizError(f"There is no view “{name}”. {suggestion(str(name), all_keys(), 110)}")
    return [name] if name else _keys_of(document, "explore")


def _sweep_named(text: str, offered: dict[str, Sweep]) -> Sweep:
    """NAME, or NAME=LOW:HIGH."""
    name, _, ends = str(text).partition("=")
    if name not in offered:
        advice = suggestion(name, offered) if offered else "It has no slider."
        raise KernelvizError(f"This figure has nothing called “{name}” to sweep. {advice}")
    try:
        return offered[name].between(*map(float, ends.split(":"))) if ends else offered[name]
    except (TypeError, ValueError):
        raise KernelvizError(f"Write a sweep's ends like {name}=0.1:10.") from None


def growth_note(figure: Figure) -> list[str]:
    size = "{:.1f} × {:.1f} cm".format(*figure.centimetres)
    return [
        f"It is {size}, so that nothing is cut off. Smaller type takes less."
    ] * figure.has_grown


def export_figure(
    document: Document,
    name: str | None,
    path: Path,
    evaluator: Evaluator | None = None,
    preset: str = "standard",
    sweep: str | None = None,
    **changes: Any,
) -> list[str]:
    """One view, or a page of them; with no name, what the document's layout shows.

    `changes` are fields of `FigureStyle`.
    """
    if sweep is None:
        writing.checked_suffix(path)
    elif path.suffix.lower() != ".gif":
        raise KernelvizError(f"A sweep's name must end in .gif: “{path.name}”.")
    known = [field.name for field in fields(FigureStyle)]
    for unknown in changes.keys() - known:
        names = [*known, "preset", "sweep"]
        raise KernelvizError(f"A figure has no “{unknown}”. {suggestion(unknown, names)}")
    keys, evaluator = _keys_of(document, name), evaluator or Evaluator()
    style = replace(FigureStyle.preset(preset, len(keys)), **changes)
    require_application()
    figure = Figure(document, keys)
    try:
        if sweep is None:
            figure.draw(figure.compute(evaluator), style)
            writing.save(figure, path)
        else:
            chosen = _sweep_named(sweep, sweeps_of(figure, document))
            animation = Animation(figure, document, chosen, style)
            while animation.advance():
                animation.add(figure.compute(evaluator))
            writing.save_animation(animation.frames, path)
    finally:
        figure.close()
    return figure.problems + growth_note(figure)
