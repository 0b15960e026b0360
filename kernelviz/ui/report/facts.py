"""The parts of a report that are no view: the data, the kernel and the caveats."""

from contextlib import suppress

import numpy as np

from kernelviz.data.table import Column
from kernelviz.document.document import Document
from kernelviz.document.guessing import guess_notes
from kernelviz.engine.evaluator import Evaluator
from kernelviz.engine.plan import Plan
from kernelviz.engine.reports import cautions
from kernelviz.engine.reports.report import data_notes
from kernelviz.engine.reports.verdict import final_verdict
from kernelviz.engine.requests import Request
from kernelviz.errors import KernelvizError, counted, listing
from kernelviz.kernels.formula import formula_of
from kernelviz.kernels.tree import walk
from kernelviz.methods.explaining.effects import NOT_CAUSES
from kernelviz.methods.learning.description import description_of
from kernelviz.ui.builder.learning import is_for_table
from kernelviz.ui.builder.typeset import typeset_all
from kernelviz.ui.plain_text import number, shortened
from kernelviz.ui.plots.sheet import SheetLine
from kernelviz.ui.report.markup import Html, bullets, element, paragraph, picture, table
from kernelviz.ui.theme import LIGHT

_MOST_COLUMNS, _MOST_BLOCKS = 60, 8


def _contents(column: Column) -> str:
    if column.item_kind or not column.count:
        return column.item_kind or "empty"
    if column.is_labels:
        counts = np.bincount(column.values[~column.missing])
        common = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        names = listing((shortened(column.levels[at], 24) for at in common), 4)
        return names if column.kind == "category" else "text"
    known = np.flatnonzero(~column.missing)
    ends = known[[column.values[known].argmin(), column.values[known].argmax()]]
    is_number = column.kind == "number"
    return " to ".join(
        number(column.values[at], 5) if is_number else column.cell_text(at) for at in ends
    )


def data_part(plan: Plan, evaluator: Evaluator) -> list[Html]:
    document, data = plan.document, evaluator.get(plan.all_data)
    preparation, columns = document.preparation, document.table.fields
    roles = dict.fromkeys(preparation.features, "feature") | {preparation.target: "target"}
    ranked = sorted(
        columns, key=lambda each: ("target", "feature", "").index(roles.get(each.name, ""))
    )
    lines = [
        SheetLine(
            (c.name, roles.get(c.name, "not used"), _contents(c), f"{len(c.values) - c.count:,}")
        )
        for c in ranked[:_MOST_COLUMNS]
    ]
    size = f"{counted(len(document.table), 'row')} and {counted(len(columns), 'column')}"
    held = f", and {len(data.held_out):,} are held out to judge it" if data.held_out else ""
    steps = ["standardised"] * preparation.standardises(document.table) + preparation.summary()
    text = f"The table has {size}. The kernel sees {len(data):,} of the rows{held}."
    text += f" Preparation: {listing(steps)}." if steps else ""
    if (new := document.new_rows) is not None:
        text += f" Some sections also use {counted(len(new), 'new row')} from “{new.name}”."
        text += " Their predictions are not listed here; the window exports them as a table."
    return [
        paragraph(text),
        table(["Column", "Role", "Holds", "Missing"], lines, "words"),
        paragraph(
            f"{len(columns) - len(lines):,} more columns are not listed."
            * (len(lines) < len(columns))
        ),
    ]


def kernel_part(plan: Plan, evaluator: Evaluator) -> list[Html]:
    document, kernel = plan.document, plan.document.kernel
    words = list[Html]()
    if is_for_table(kernel) or document.is_tuned:
        with suppress(KernelvizError):
            words.append(
                paragraph(
                    evaluator.get(Request(description_of, kernel, document.lam, plan.all_data)),
                    "lead",
                )
            )
    blocks = {node.title: node.__doc__ or "" for _, node in walk(kernel, muted=False) if node.name}
    words.append(
        bullets(
            f"{title}: {about.splitlines()[0]}"
            for title, about in list(blocks.items())[:_MOST_BLOCKS]
            if about
        )
    )
    formula = formula_of(kernel)
    pieces = evaluator.get(Request(typeset_all, formula.equations, LIGHT.ink))
    lines = [
        element(
            "div",
            *(picture(svg, "svg+xml", latex) for svg, latex in zip(each, sources, strict=False)),
            class_="formula",
        )
        for each, sources in zip(pieces, formula.equations, strict=False)
    ]
    penalty = f"{document.model.penalty.symbol} = {number(document.recipe.penalty)}"
    model = f"Model: {document.model.title}, with {penalty}."
    return [
        *words,
        *lines,
        paragraph(",  ".join(formula.values), "note"),
        paragraph(str(final_verdict(plan, evaluator))),
        paragraph(model * (document.preparation.target is not None)),
        element("details", element("summary", "The kernel as text"), element("code", str(kernel))),
    ]


def caveats_of(plan: Plan, evaluator: Evaluator) -> list[str]:
    document = plan.document
    notes = [*document.table.notes, *guess_notes(document), *data_notes(plan, evaluator)]
    notes += evaluator.get(plan.kernel_notes)
    if document.preparation.target is None:
        return [*notes, "There is no target, so nothing is predicted."]
    with suppress(KernelvizError):
        notes += evaluator.get(plan.fit).notes
    notes += (each.text for each in cautions.found_in(plan, evaluator))
    return [*notes, *_of_the_scores(document), NOT_CAUSES]


def _of_the_scores(document: Document) -> list[str]:
    notes = [
        "The scores hold for new rows that are like these ones, and that are independent of them."
    ]
    if document.has_final_fit:
        notes.append(
            "New rows are predicted by a final fit on all the rows, so a little differently."
        )
    if not document.preparation.holdout.is_set:
        flattered = f" They are a little optimistic: {document.tuning_caveat}." * bool(
            document.tuning_caveat
        )
        notes.append(f"No rows are held out, so the scores come from validation.{flattered}")
    return notes
