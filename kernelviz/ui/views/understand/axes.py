"""What the projection's axes mean."""

from typing import ClassVar

import numpy as np

from kernelviz.engine.answers import projection
from kernelviz.errors import listing
from kernelviz.ui.plain_text import shortened
from kernelviz.ui.plots.sheet import SheetLine
from kernelviz.ui.views.needs import need
from kernelviz.ui.views.sketch_view import TableView
from kernelviz.ui.views.understand.common import sign_colour, signed

_MOST_LINES, _NAMED, _WORTH_NAMING = 200, 2, 0.3


class AcrossDriversView(TableView):
    key = "drivers-across"
    title = "What does the first axis mean?"
    explanation = (
        "Each column's correlation with the scores. The gradient is how far one deviation more of"
        " the column, or taking that label, moves a score on average, in the scores' deviations."
    )
    axis: ClassVar[int] = 0
    tables, is_slow = ("drivers",), True
    drivers = need(projection.drivers)
    shown = need(projection.projection)

    def clear(self) -> None:
        super().clear()
        self.retitle(type(self).title)

    def draw(self) -> None:
        found, title = self.drivers, self.shown.titles[self.axis].split(",")[0]
        assert found.gradients is not None
        correlations, gradients = found.correlations[:, self.axis], found.gradients[:, self.axis]
        order = np.argsort(-np.abs(correlations).round(9), kind="stable")[:_MOST_LINES]
        lines = [
            SheetLine(
                (
                    shortened(found.names[at], 70 if self.is_figure else 36),
                    signed(correlations[at], 1),
                    signed(gradients[at], 1),
                ),
                bar=correlations[at],
                bar_colour=sign_colour(correlations[at]),
            )
            for at in order
        ]
        self.show_lines(["", "correlation", "gradient"], lines)
        self.retitle(f"What does {'the ' * (title == 'discriminant')}{title} mean?")
        clauses = []
        for word, sign in (("rises", 1), ("falls", -1)):
            places = order[sign * correlations[order] > _WORTH_NAMING][:_NAMED]
            names = listing(shortened(found.names[at], 30) for at in places)
            clauses += [f"{word} with {names}"] * bool(names)
        total = len(self.shown.data)
        some = f"Correlations from {found.rows:,} rows." * (found.rows < total)
        some += f" Gradients from {found.gradient_rows:,} of the {total:,} rows." * (
            found.gradient_rows < total
        )
        summary = f"It {', and '.join(clauses)}" if clauses else "No column goes steadily with it"
        self.say(summary, some.strip())


class UpDriversView(AcrossDriversView):
    key = "drivers-up"
    title = "What does the second axis mean?"
    axis = 1
