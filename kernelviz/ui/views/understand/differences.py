"""What sets some rows apart, and whether two groups differ at all."""

from functools import partial

import numpy as np

from kernelviz.document.document import COMPARED, Document
from kernelviz.engine.answers import differences, splits
from kernelviz.engine.answers.splits import COLUMN, LABEL, SEED, chosen_label, kind_of
from kernelviz.errors import counted, listing
from kernelviz.methods.comparing.permutation import PERMUTATIONS
from kernelviz.ui.plain_text import fitted, number, sentence, shortened
from kernelviz.ui.plots.sheet import SheetLine
from kernelviz.ui.plots.sketch import Sketch
from kernelviz.ui.theme import theme
from kernelviz.ui.views.needs import need
from kernelviz.ui.views.sketch_view import SketchView, TableView
from kernelviz.ui.views.understand.common import DOWN_COLOUR, UP_COLOUR, p_text
from kernelviz.ui.widgets.basics import STRETCH, Choice, button, label

_NAMED, _BINS = 3, 30


class TraitsView(TableView):
    key = "traits"
    title = "What sets them apart?"
    explanation = (
        "For each column, the rule that best tells the groups apart, with the share of each that"
        " it holds for. The bar is the gap. A grey line is no more than chance would give."
    )
    tables, is_slow, priority = ("differences",), True, 2
    traits = need(differences.traits)
    split = need(splits.split)

    def set_up(self) -> None:
        self.groups = Choice("The two groups", self._choose, letters=20)
        self.label = Choice("The label", partial(self.session.set_option, LABEL), letters=12)
        self.again = button("Split again", "Draw two other random halves", self._split_again)
        self.add_row(label("Compare"), self.groups, self.label, self.again, STRETCH)
        self.summary.most = 3

    def follow(self, document: Document) -> None:
        kind, name = kind_of(document), document.option(COLUMN)
        files = "new rows with these" if document.new_rows is not None else "another file…"
        kinds = {"selection": "the selected rows", "new": files, "halves": "two random halves"}
        choices: list[tuple[str, object]] = [(text, (key, None)) for key, text in kinds.items()]
        choices += [
            (f"by {c.name}", ("column", c.name)) for c in splits.splitting_columns(document)
        ]
        self.groups.show_choices(choices, (kind, name if kind == "column" else None))
        column = document.table.column(name) if kind == "column" else None
        self.label.setVisible(bool(column and column.levels))
        self.again.setVisible(kind == "halves")
        if column and column.levels:
            self.label.show_choices(
                ((n, n) for n in column.levels), chosen_label(column, document.option(LABEL))
            )

    def _choose(self, chosen: tuple[str, str | None]) -> None:
        def change(document: Document) -> Document:
            return document.with_option(COMPARED, chosen[0]).with_option(COLUMN, chosen[1])

        self.session.edit("Compare", change)
        if chosen[0] == "new" and self.session.document.new_rows is None:
            self.session.new_rows_asked.emit()
        self.follow(self.session.document)

    def _split_again(self) -> None:
        self.session.set_option(SEED, self.session.document.option(SEED) + 1)

    def draw(self) -> None:
        traits, split = self.traits, self.split
        lines = [
            SheetLine(
                (shortened(f"{t.column} {t.rule}", 60), f"{t.share:.0%}", f"{t.other_share:.0%}"),
                colour="" if t.is_clear else theme().muted,
                bar=t.gap,
                bar_colour="" if t.is_clear else theme().line,
            )
            for t in traits
        ]
        self.show_lines(["", *(fitted(name, 12) for name in split.names)], lines)
        clear = listing(fitted(each.column, 24) for each in traits[:_NAMED] if each.is_clear)
        summary = (
            f"They differ most in {clear}"
            if clear
            else "No column differs by more than chance could give"
        )
        sizes = int(split.is_first.sum()), int((~split.is_first).sum())
        named = (
            f"{fitted(name, 30)}: {counted(size, 'row')}"
            for name, size in zip(split.names, sizes, strict=True)
        )
        self.say(summary, f"{sentence('; '.join(named))}.")


class WitnessView(SketchView):
    key = "witness"
    title = "Do they differ?"
    explanation = (
        "The witness of a row is its mean similarity to the first group, less that to the second."
        " MMD² is the gap between the two groups' mean witness; shuffling the groups gives p."
    )
    tables, is_slow = ("witness",), True
    tested = need(differences.tested)
    split = need(splits.split)

    def compose(self, sketch: Sketch) -> None:
        tested, found = self.tested, self.tested.found
        bins = int(np.clip(2 * min(map(len, found.own_witness)) ** 0.5, 8, _BINS))
        edges = np.histogram_bin_edges(np.concatenate(found.own_witness), bins)
        for values, name, colour in zip(
            found.own_witness, self.split.names, (UP_COLOUR, DOWN_COLOUR), strict=True
        ):
            shares = 100 * np.histogram(values, edges)[0] / len(values)
            outline = np.column_stack([edges.repeat(2), np.pad(shares.repeat(2), 1)])
            sketch.polygon(outline, colour, 0.3)
            sketch.path(outline, colour, name, 1.4)
        sketch.axes("witness", "% of the group", margin=0.03)
        size = f"MMD² {number(found.statistic, 2)}"
        verdict = "They differ" if found.is_significant else "No difference is seen"
        if not tested.has_p_value:
            self.say(size, *tested.notes)
            return
        summary = f"{verdict}: p = {p_text(found.p_value)} by {PERMUTATIONS} permutations · {size}"
        self.say(summary, *tested.notes)
