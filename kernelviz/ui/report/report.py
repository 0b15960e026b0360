"""One HTML file that holds the data, the kernel, its scores, the answers and every caveat."""

from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QSizeF

from kernelviz.atomic import replacing
from kernelviz.document.document import Document
from kernelviz.engine.evaluator import Evaluator
from kernelviz.engine.lanes import Results
from kernelviz.engine.plan import Plan
from kernelviz.errors import KernelvizError
from kernelviz.export.guards import require_replaceable
from kernelviz.methods.explaining.effects import NOT_CAUSES
from kernelviz.progress import checkpoint
from kernelviz.ui.figures.export import require_application
from kernelviz.ui.figures.figure import Figure
from kernelviz.ui.figures.writing import plot_alone
from kernelviz.ui.report import facts
from kernelviz.ui.report.contents import Exhibit, chapters_of
from kernelviz.ui.report.markup import Html, bullets, element, page, paragraph, picture, table
from kernelviz.ui.views.sketch_view import TableView
from kernelviz.version import VERSION

_NARROW, _WIDE_WIDTH, _PANEL_HEIGHT = QSizeF(470, 300), 960, 160
_GIST = "scores", "importance", "effect-curves"
"""The views whose summaries open the report."""
_MOST_LINES, _MOST_WIDE_LINES, _PANELS_ACROSS = 16, 40, 4


@dataclass(frozen=True)
class Computed:
    results: list[list[Results]]
    data: list[Html]
    kernel: list[Html]
    caveats: list[str]


class Report:
    """Make it, `compute` on any thread, `write`, and `close`."""

    def __init__(self, document: Document) -> None:
        self._document, self._chapters = document, chapters_of(document)
        exhibits = [each for chapter in self._chapters.values() for each in chapter]
        self._figures = [Figure(each.document, [each.view], _size_of(each)) for each in exhibits]

    def close(self) -> None:
        for figure in self._figures:
            figure.close()

    def compute(self, evaluator: Evaluator) -> Computed:
        plan, results = Plan(self._document), []
        parts = facts.data_part(plan, evaluator), facts.kernel_part(plan, evaluator)
        caveats = facts.caveats_of(plan, evaluator)
        for place, figure in enumerate(self._figures):
            checkpoint(figure.views[0].title, place / len(self._figures))
            results.append(figure.compute(evaluator))
        return Computed(results, *parts, caveats)

    def write(self, computed: Computed, path: Path) -> list[str]:
        """Returns what could not be shown."""
        drawn, problems = zip(self._figures, computed.results, strict=True), list[str]()
        sections = {"The data": computed.data, "The kernel": computed.kernel}
        for title, exhibits in self._chapters.items():
            shown = dict.fromkeys(_shown(each, title, *next(drawn), problems) for each in exhibits)
            sections[title] = [element("div", *shown, class_="views")]
        unshown = [f"Not fully answered: {each}" for each in dict.fromkeys(problems)]
        sections["Caveats"] = [bullets([*dict.fromkeys(computed.caveats), *unshown])]
        target, name = self._document.preparation.target, self._document.table.name
        heading = name if target is None else f"Predicting {target} from {name}"
        links = (element("a", title, href=f"#part-{at}") for at, title in enumerate(sections))
        views = (figure.views[0] for figure in self._figures)
        gist = [
            f"{text.rstrip('.')}." for v in views if v.key in _GIST and (text := v.summary.text())
        ]
        parts = [element("h1", heading), paragraph(" ".join(gist), "lead"), element("nav", *links)]
        for at, (title, content) in enumerate(sections.items()):
            parts.append(element("section", element("h2", title), *content, id=f"part-{at}"))
        parts.append(paragraph(f"Made with kernelviz {VERSION}.", "note"))
        require_replaceable(self._document, path, (".html",))
        with replacing(path) as stream:
            stream.write(page(heading, parts).encode(errors="replace"))
        return unshown


def _size_of(exhibit: Exhibit) -> QSizeF:
    if exhibit.view != "effect-curves":
        return QSizeF(_WIDE_WIDTH, 400) if exhibit.is_wide else _NARROW
    count = min(len(exhibit.document.preparation.features), 24)
    return QSizeF(_WIDE_WIDTH, max(-(-count // _PANELS_ACROSS) * _PANEL_HEIGHT, 300))


def _shown(
    exhibit: Exhibit, chapter: str, figure: Figure, results: list[Results], problems: list[str]
) -> Html:
    view = figure.views[0]
    try:
        figure.draw(results)
    except KernelvizError as error:
        if exhibit.is_optional:
            return Html()
        problems.append(f"{chapter} {error}")
        return paragraph(str(error), "problem")
    remarks = view.remarks.text().replace(NOT_CAUSES, "").strip()
    if isinstance(view, TableView):
        lines, most = view.sheet.lines, _MOST_WIDE_LINES if exhibit.is_wide else _MOST_LINES
        most = len(lines) if view.is_listed_whole else most
        content = table(view.sheet.header, lines[:most])
        remarks += f" {len(lines) - most:,} more lines are not listed." * (len(lines) > most)
    else:
        content = picture(plot_alone(figure), "png", f"{view.title}. {view.summary.text()}")
    caption = (
        paragraph(view.summary.text(), "lead"),
        paragraph(f"{view.about()} {remarks}", "note"),
    )
    kind = "whole" if exhibit.is_wide else "half"
    return element(
        "figure",
        element("h3", "" if chapter.startswith(view.title) else view.title),
        content,
        element("figcaption", *caption),
        class_=kind,
    )


def export_report(document: Document, path: Path, evaluator: Evaluator | None = None) -> list[str]:
    if path.suffix.lower() not in (".html", ".htm"):
        raise KernelvizError(f"A report's name must end in .html: “{path.name}”.")
    require_application()
    report = Report(document)
    try:
        return report.write(report.compute(evaluator or Evaluator()), path.expanduser())
    finally:
        report.close()
