"""Python's handle on an open window. Importing this imports Qt."""

import warnings
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from kernelviz.api.table_fit import TableFit
from kernelviz.document import edits
from kernelviz.engine.lanes import results_of
from kernelviz.engine.plan import Plan
from kernelviz.engine.reports import cautions
from kernelviz.errors import KernelvizError
from kernelviz.export import export
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.text import as_kernel
from kernelviz.ui.running import run_until_drawn
from kernelviz.ui.window import MainWindow


class Explorer:
    """An open window. Its kernel, selection and results can still be read once it is closed."""

    def __init__(self, window: MainWindow) -> None:
        self.window = window
        self._session = window.session

    def __repr__(self) -> str:
        name, selected = self._session.document.table.name, len(self.selection)
        return f"<Explorer of {name!r}: {self.kernel}, {selected:,} selected>"

    @property
    def kernel(self) -> Kernel:
        """In the units of the prepared features. It can be set, to a kernel or to its text."""
        return self._session.document.kernel

    @kernel.setter
    def kernel(self, kernel: Kernel | str) -> None:
        chosen = as_kernel(kernel)
        self._session.edit("Set kernel", lambda document: edits.set_kernel(document, chosen))

    @property
    def selection(self) -> np.ndarray:
        """The positions of the selected rows in the data, from 0."""
        return self._session.document.selection.positions

    @property
    def rows(self) -> np.ndarray:
        """The positions of the rows that are fitted: not incomplete, excluded or held out."""
        return self._session.evaluator().get(Plan(self._session.document).all_data).rows.copy()

    @property
    def results(self) -> dict[str, Any]:
        """What is on screen, or would be if its view were shown; None where that cannot draw."""
        plan, evaluator = Plan(self._session.document), self._session.evaluator()
        found = {}
        for key in ("spectrum", "ridge", "kpca"):
            view = self.window.explore_grid.views[key]
            needs = view.results.needs or view.needs(plan)[:1]
            results = view.results if view.results.needs else results_of(needs, evaluator)
            found[key] = results.get(needs[0])
        return found

    @property
    def notes(self) -> list[str]:
        """What flatters the score that the window shows."""
        self.wait()
        session = self.window.session
        return [
            each.text for each in cautions.found_in(Plan(session.document), session.evaluator())
        ]

    def wait(self) -> None:
        """Run the event loop until every visible view has drawn its final result."""
        run_until_drawn(self.window)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the workspace."""
        document = self.window.saving.snapshot()
        export("workspace", document, Path(path))
        self.window.saving.mark_saved(document, Path(path).expanduser())

    def export(
        self, what: str, path: str | PathLike[str], view: str | None = None, **style: Any
    ) -> list[str]:
        """As `kernelviz export` does. Returns the notes.

        A figure takes `preset`, `size`, `type_size`, `title`, `x_label`, `y_label`, `legend`,
        `caption` and `sweep`.
        """
        document, evaluator = self.window.saving.snapshot(), self._session.evaluator()
        if what == "figure":
            from kernelviz.ui.figures.export import export_figure

            return export_figure(document, view, Path(path), evaluator, **style)
        if style:
            raise KernelvizError(f"“{next(iter(style))}” goes with a figure.")
        if what == "report":
            from kernelviz.ui.report.report import export_report

            return export_report(document, Path(path), evaluator)
        return export(what, document, Path(path), evaluator)

    @property
    def model(self) -> TableFit:
        """The window's final fit as it is now, to predict with and to question."""
        return TableFit(self._session.document)

    def pipeline(self) -> Any:
        """The preparation and the model as a scikit-learn pipeline, fitted on the rows in use."""
        from kernelviz.api.pipeline import pipeline_of

        if self._session.document.cutoff:
            warnings.warn(
                "A pipeline predicts the likeliest class; .model uses the threshold.", stacklevel=2
            )
        return pipeline_of(self._session.document, self._session.evaluator())

    def close(self) -> None:
        self.window.close()
