"""Which views a report shows, and under which question."""

from dataclasses import dataclass, replace

from kernelviz.data.rows import Rows
from kernelviz.document.document import COMPARED, Document, ExplainedRow, WindowLayout
from kernelviz.engine.answers.effects import COLUMN
from kernelviz.engine.answers.experiments import AIM, FROM_FILE
from kernelviz.engine.answers.projection import ORDINARY, SUPERVISED
from kernelviz.ui.views.understand.pairs import PAIR


@dataclass(frozen=True)
class Exhibit:
    document: Document
    view: str
    is_wide: bool = False
    is_optional: bool = False
    """If so, it is left out without a word where it does not apply."""


def chapters_of(asked: Document) -> dict[str, list[Exhibit]]:
    """The questions that need something of the user are there only if that was given."""
    document = replace(asked, layout=WindowLayout(), selection=Rows()).with_option(COLUMN, None)
    document = document.with_option(ORDINARY, False).with_option(SUPERVISED, False)
    has_target = document.preparation.target is not None
    has_classes = has_target and document.preparation.task == "classification"

    def views(*keys: str) -> list[Exhibit]:
        return [Exhibit(document, key) for key in keys]

    chapters = {}
    if has_target:
        chapters["How good is it?"] = [
            Exhibit(document, "scores", True),
            *views("predicted", "residuals"),
        ]
        chapters["What does each column do?"] = [
            Exhibit(document, "importance", True),
            Exhibit(document, "effect-curves", True),
            *(Exhibit(document.with_option(PAIR, n), "pair", is_optional=True) for n in range(2)),
        ]
        chosen = document.explained != ExplainedRow()
        title = "Why this prediction?" if chosen else "Why this prediction? An example"
        chapters[title] = views("reasons", "weighty-rows")
    if has_classes:
        chapters["Where do I cut?"] = views("cut", "outcomes", "precision-recall", "calibration")
    supervised = [Exhibit(document.with_option(SUPERVISED, True), "kpca")] * has_target
    principal = Exhibit(document, "kpca", not has_target)
    chapters["What do the axes mean?"] = [
        principal,
        *supervised,
        *views("drivers-across", "drivers-up"),
    ]
    chapters["What groups are there?"] = views("group-traits", "grouped-rows")
    if len(asked.selection) > 1 or asked.option(COMPARED) or asked.new_rows is not None:
        compared = replace(
            document, selection=asked.selection if len(asked.selection) > 1 else Rows()
        )
        chapters["Do two groups differ?"] = [
            Exhibit(compared, key) for key in ("traits", "witness")
        ]
    chapters["Which columns are related?"] = views("relations", "related-pair")
    if (
        has_target
        and not has_classes
        and (asked.ranges or asked.option(AIM) or asked.option(FROM_FILE))
    ):
        chapters["What should I try next?"] = [Exhibit(document, "experiments", True)]
    return chapters
