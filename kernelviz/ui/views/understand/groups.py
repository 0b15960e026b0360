"""The groups among the rows: in words, in the projection, and in the Gram matrix."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt

from kernelviz.document.document import Document
from kernelviz.document.questions import group_names, keep_groups
from kernelviz.engine.answers import groups
from kernelviz.engine.answers.groups import COUNT
from kernelviz.engine.answers.projection import projection
from kernelviz.engine.pictures import gram_pictures
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import Request
from kernelviz.errors import counted
from kernelviz.methods.comparing.clusters import MOST_SUGGESTED
from kernelviz.methods.pictures.colouring import Colouring
from kernelviz.ui.plain_text import shortened
from kernelviz.ui.plots.row_scatter import select_rows
from kernelviz.ui.plots.sheet import SheetLine
from kernelviz.ui.plots.sketch import nth_colour
from kernelviz.ui.theme import theme
from kernelviz.ui.views.gram import GramView
from kernelviz.ui.views.kpca import KernelPCAView
from kernelviz.ui.views.needs import need
from kernelviz.ui.views.sketch_view import TableView
from kernelviz.ui.widgets.basics import STRETCH, Choice, button

_TRAIT_LINES, _MOST_TRAITS = 18, 5


class GroupsView(TableView):
    key = "group-traits"
    title = "What groups are there?"
    explanation = (
        "Rows that the kernel finds alike. Each rule holds for one share of the group and another"
        " of the rest, and its bar is the gap. The silhouette, up to 1, says how distinct they are."
    )
    tables, is_slow, priority = ("groups", "group-traits"), True, 2
    is_listed_whole = True
    traits = need(groups.descriptions)
    clusters = need(groups.clusters)
    data = need(lambda plan: plan.data)

    def set_up(self) -> None:
        self.count = Choice("How many groups", partial(self.session.set_option, COUNT), letters=24)
        tip = "Add the groups to the table as a column, to colour by and to export"
        self.keep = button("Keep as a column", tip, self._keep)
        self.add_row(self.count, STRETCH, self.keep)

    def follow(self, document: Document) -> None:
        found = self.clusters if self.has_result else None
        scores = found.silhouettes if found else {}
        choices: list[tuple[str, int | None]] = [
            (
                f"{found.suggested} groups, as suggested"
                if found and found.suggested
                else "as suggested",
                None,
            )
        ]
        for count in range(2, MOST_SUGGESTED + 1):
            score = f" (silhouette {scores[count]:.2f})" if count in scores else ""
            choices.append((f"{count} groups{score}", count))
        self.count.show_choices(choices, document.option(COUNT))

    def draw_without(self) -> None:
        self.follow(self.session.document)

    def _keep(self) -> None:
        evaluator = self.session.evaluator()

        def change(document: Document) -> Document:
            return keep_groups(document, evaluator.get(groups.labels(Plan(document))))

        name = self.session.document.table.unused_name("group")
        self.session.edit_later("Keep the groups", change)
        self.session.informed.emit(
            f"The groups become the column “{name}”, which colours the projection."
        )

    def _select(self, group: int) -> None:
        places = self.clusters.labels == group
        select_rows(self.session, self.data, places, Qt.KeyboardModifier.NoModifier)

    def draw(self) -> None:
        traits, found, lines, actions = self.traits, self.clusters, [], []
        each, sizes = (
            min(max(_TRAIT_LINES // found.count, 2), _MOST_TRAITS),
            np.bincount(found.labels),
        )
        for group, name in enumerate(group_names(found.count)):
            title = f"{name.capitalize()}: {counted(int(sizes[group]), 'row')}"
            own = [SheetLine((title, "", ""), is_current=True)]
            own += [
                SheetLine(
                    (
                        shortened(f"{t.column} {t.rule}", 60),
                        f"{t.share:.0%}",
                        f"{t.other_share:.0%}",
                    ),
                    colour="" if t.is_clear else theme().muted,
                    bar=t.gap,
                    bar_colour=nth_colour(group),
                )
                for t in traits[group][:each]
            ]
            lines += own
            actions += [partial(self._select, group)] * len(own)
        self.show_lines(["", "of it", "of the rest"], lines, actions)
        self.follow(self.session.document)
        silhouette = found.silhouettes[found.count]
        summary = f"{found.count} groups by {found.method}, with a silhouette of {silhouette:.2f}"
        self.say(summary, *found.notes, self.hint("Click a group to select its rows."))


class GroupedRowsView(KernelPCAView):
    key = "grouped-rows"
    tables, is_slow = ("groups",), True

    def colouring(self, plan: Plan) -> Request[Colouring]:
        return groups.colouring(plan, projection(plan).part("data"))

    def build(self) -> None:
        super().build()
        self.colour.hide()


class GroupedGramView(GramView):
    key = "grouped-gram"
    title = "Gram matrix, by group"
    explanation = "Distinct groups show as bright squares along the diagonal."
    tables, is_slow, priority = ("groups",), True, 5

    def ordering(self, plan: Plan) -> Request[np.ndarray]:
        return groups.order(plan, gram_pictures.row_order(plan, "position"))

    def colouring(self, plan: Plan) -> Request[Colouring]:
        return groups.colouring(plan, plan.data)

    def order_shown(self) -> tuple[str, bool]:
        return "by group", True

    def build(self) -> None:
        super().build()
        self.order.hide()
