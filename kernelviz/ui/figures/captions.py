"""The words of a figure. They name only the data and the kernel that a view really draws on."""

from collections.abc import Sequence
from dataclasses import replace

from kernelviz.document.document import Document
from kernelviz.engine.lanes import Needs
from kernelviz.engine.plan import Plan
from kernelviz.kernels.dot_product import Constant
from kernelviz.ui.data.notes import omissions
from kernelviz.ui.plain_text import shortened
from kernelviz.ui.views.view import View


def letter(place: int) -> str:
    return chr(ord("a") + place)


def captions_of(views: Sequence[View], is_wanted: bool) -> list[str]:
    """Even unwanted, they own up to a stand-in or an empty panel."""
    notes, captions = [view.stand_in_note() for view in views], []
    for place, (view, note) in enumerate(zip(views, notes, strict=True)):
        if note and (first := notes.index(note)) < place:
            note = f"Stand-in as in ({letter(first)})."
        facts = ". ".join(
            filter(None, [view.summary.text().removesuffix("."), view.remarks.text()])
        )
        captions.append(view.notice.message.text() or f"{note} {facts * is_wanted}".strip())
    return captions


def _own_needs(view: View, document: Document) -> Needs:
    plan = Plan(document)
    return tuple(
        each.request(view, plan) for each in view.declared if each is not vars(View)["all_data"]
    )


def tells_apart(view: View, document: Document, other: Document) -> bool:
    """Whether it would ask for anything else."""
    return _own_needs(view, document) != _own_needs(view, other)


def uses_kernel(view: View, document: Document) -> bool:
    """Two others are tried, since which rows are in use depends on a kernel's guarantee."""
    others = Constant(0.123), Constant(0.123) - Constant(0.1)
    return all(tells_apart(view, document, replace(document, kernel=each)) for each in others)


def sources_of(view: View, method: str | None) -> list[str]:
    """`method` is how the user's own rows were fitted, which does not hold for a lesson."""
    document = view.staged(view.plan).document
    table, preparation, facts = document.table, document.preparation, list[str | None]()
    has_kernel = uses_kernel(view, document)
    if tells_apart(view, document, replace(document, table=replace(table))):
        facts += [shortened(table.name, 60), method if has_kernel and not view.is_lesson else None]
        facts += omissions(document, view.results.get(Plan(document).all_data))
        facts += ["standardised"] * preparation.standardises(table) + [*preparation.summary()]
    facts += [*view.sources(), view.kernels_shown(document) if has_kernel else None]
    return list(filter(None, facts))


def footnote(sources: Sequence[list[str]]) -> str:
    """One line if the views agree, and else one for each group of them."""
    groups: dict[str, list[str]] = {}
    for place, facts in enumerate(sources):
        groups.setdefault(" · ".join(facts), []).append(letter(place))
    if len(groups) == 1:
        return next(iter(groups))
    return "\n".join(f"({', '.join(letters)}) {text}" for text, letters in groups.items() if text)
