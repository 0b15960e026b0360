"""The controls of the fit: its model, its penalty and where its slice lies."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from kernelviz.data.preparation import Dataset
from kernelviz.document import edits
from kernelviz.document.document import HELD_ROW, Document
from kernelviz.engine.pictures.fit_pictures import ACROSS, PRINCIPAL, UP
from kernelviz.engine.plan import Plan
from kernelviz.engine.reports import evidence
from kernelviz.kernels.parameters import Parameter, rounded
from kernelviz.methods.models.recipe import MODEL_TITLES, suits
from kernelviz.methods.pictures.plane import Plane
from kernelviz.ui.plain_text import rich
from kernelviz.ui.session import Session
from kernelviz.ui.widgets.basics import Choice, add_action, button, column, row
from kernelviz.ui.widgets.number_slider import NumberSlider

_PENALTIES = {
    "λ": Parameter("λ", "", "The penalty: larger values give smoother fits", 1e-6, 1e3),
    "noise": Parameter("noise", "", "The variance of the noise on each row", 1e-6, 1e3),
    "C": Parameter("C", "", "The cost of an error: smaller values give smoother fits", 1e-3, 1e4),
}
_TUBE = Parameter("ε", "", "Errors within this many deviations of the target cost nothing", 1e-3, 2)
_HORIZON = Parameter(
    "Forecast", "", "How far past the last row, in the feature's units", 0, 1, log=False
)


def fill_model_menu(session: Session, menu: QMenu) -> None:
    document = session.document
    model, preparation = document.model, document.preparation

    def offer(text: str, change: Callable[..., Document], is_on: bool, **changes: object) -> None:
        add_action(menu, text, partial(session.edit, text, partial(change, **changes)), is_on)

    for kind, title in MODEL_TITLES.items():
        if suits(kind, preparation.task):
            offer(title, edits.set_model, kind == model.kind, kind=kind)
    menu.addSeparator()
    if model.kind == "ridge":
        offer("Fit an intercept", replace, document.intercept, intercept=not document.intercept)
    if preparation.task == "classification":
        offer(
            "Weigh all classes the same",
            edits.set_model,
            model.balanced,
            balanced=not model.balanced,
        )
    else:
        is_log = preparation.log_target
        offer("Fit the target in logs", edits.set_preparation, is_log, log_target=not is_log)


class PenaltyControls(QWidget):
    """λ, the noise or C; an SVM's tube; and for a series, how far to forecast."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._symbol = session, "λ"
        self.lam, self.tube, self.horizon = (
            NumberSlider(session, spec) for spec in (_PENALTIES["λ"], _TUBE, _HORIZON)
        )
        self.lam.edited.connect(partial(self._edit, "Change the penalty", edits.set_penalty))
        self.horizon.edited.connect(partial(self._edit, "Change the horizon", edits.set_horizon))
        self.tube.edited.connect(partial(self._edit, "Change ε", _set_tube))
        self.best = button("Best λ", "", self._find_best)
        self.setLayout(column(row(self.lam, self.best), row(self.tube, self.horizon), spacing=1))
        self.horizon.hide()

    def _edit(
        self, label: str, change: Callable[[Document, float], Document], value: float
    ) -> None:
        self._session.edit(label, lambda document: change(document, value))

    def follow(self, document: Document) -> None:
        if (symbol := document.model.penalty_symbol) != self._symbol:
            self._symbol = symbol
            self.lam.caption.setText(symbol)
            self.lam.caption.setToolTip(rich(_PENALTIES[symbol].meaning))
            self.lam.show_value(document.recipe.penalty, _PENALTIES[symbol])
            self.best.setText(f"Best {symbol}")
        how = "likelihood" if symbol == "noise" else "validation score"
        self.best.setToolTip(rich(f"The {symbol} with the best {how}"))
        self.best.setEnabled(document.preparation.target is not None)
        self.lam.show_value(document.recipe.penalty)
        self.tube.setVisible(symbol == "C" and document.preparation.task == "regression")
        self.tube.show_value(document.model.epsilon)
        self.horizon.show_value(document.horizon)

    def show_ranges(self, lambdas: tuple[float, float] | None, span: float | None) -> None:
        """`span` is that of a series, and None for anything else."""
        document = self._session.document
        if lambdas:
            spec = replace(_PENALTIES[self._symbol], low=lambdas[0], high=lambdas[1])
            self.lam.show_value(document.lam, spec)
        self.horizon.setVisible(span is not None)
        if span:
            spec = replace(_HORIZON, high=rounded(span, 1), whole=span >= 30)
            self.horizon.show_value(document.horizon, spec)

    def _find_best(self) -> None:
        session = self._session
        request = evidence.best_penalty(Plan(session.document))

        def adopt(value: float) -> None:
            if evidence.best_penalty(Plan(session.document)) == request:
                session.edit(
                    f"Best {self._symbol}", partial(edits.set_penalty, value=value, is_tuned=True)
                )

        work = partial(session.task_lane.evaluator.get, request)
        session.run(f"Finding the best {self._symbol}", work, adopt)


def _set_tube(document: Document, epsilon: float) -> Document:
    return edits.set_model(document, epsilon=epsilon)


class SliceControls:
    """The two features along which a function of more is drawn."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.across = Choice("Feature across", partial(self._choose, 0), letters=8)
        self.up = Choice("Feature up", partial(self._choose, 1), letters=8)
        self.plane: Plane | None = None

    def _choose(self, place: int, name: str | None) -> None:
        """None asks for the principal plane. Taking the other axis's feature swaps the two."""
        axes = self.plane.axes if self.plane else ()
        names: list[str | None] = [*(axis.name for axis in axes), None, None][:2]
        names[1 - place] = names[place] if names[1 - place] == name else names[1 - place]
        names[place] = name

        def change(document: Document) -> Document:
            document = document.with_option(ACROSS, names[0]).with_option(UP, names[1])
            return document.with_option(PRINCIPAL, name is None)

        self._session.edit("Change slice", change)

    def fill_menu(self, menu: QMenu) -> None:
        if not (self.plane and self.plane.axes and self.plane.caption):
            return
        session, text = self._session, "Hold the other features at"
        held, chosen = session.document.option(HELD_ROW), session.document.selection.positions
        menu.addSeparator()
        hold = partial(session.set_option, HELD_ROW)
        add_action(menu, f"{text} their medians", partial(hold, None), held is None)
        at_row = add_action(
            menu, f"{text} the selected row", lambda: hold(int(chosen[0])), held is not None
        )
        at_row.setEnabled(len(chosen) > 0)

    def show_plane(self, data: Dataset | None, plane: Plane | None) -> None:
        self.plane, data = plane, None if data and data.points.has_items else data
        for place, choice in enumerate((self.across, self.up)):
            choice.setVisible(data is not None and len(data.axes) > 2)
            if data and plane and len(data.axes) > 2:
                choices = [*((name, name) for name in data.axes), (f"PC{place + 1}", None)]
                choice.show_choices(choices, plane.axes[place].name if plane.axes else None)
