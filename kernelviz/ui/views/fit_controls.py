"""The controls of the fit: its model, its penalty and where its slice lies."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from kernelviz.data.preparation import Dataset
from kernelviz.data.series import Clock
from kernelviz.document import edits
from kernelviz.document.document import HELD_ROW, Document
from kernelviz.document.guessing import with_model
from kernelviz.engine.pictures.fit_pictures import ACROSS, PRINCIPAL, UP
from kernelviz.engine.plan import Plan
from kernelviz.engine.reports import evidence
from kernelviz.kernels.parameters import Parameter, rounded
from kernelviz.methods.models.base import LAMBDA
from kernelviz.methods.models.registry import models
from kernelviz.methods.pictures.plane import Plane
from kernelviz.ui.plain_text import rich
from kernelviz.ui.session import Session
from kernelviz.ui.widgets.basics import Choice, add_action, button, column, label, row
from kernelviz.ui.widgets.number_slider import NumberSlider

_CURVE = ""
_HORIZON = Parameter(
    "Forecast", "", "How far past the last row. A unit may be typed too", 0, 1, log=False
)


def fill_model_menu(session: Session, menu: QMenu) -> None:
    document = session.document
    model, preparation = document.model, document.preparation

    def offer(text: str, change: Callable[..., Document], is_on: bool, **changes: object) -> None:
        add_action(menu, text, partial(session.edit, text, partial(change, **changes)), is_on)

    for kind, each in models().items():
        if preparation.task in each.tasks:
            add_action(menu, each.title, partial(_switch, session, kind), kind == model.kind)
    menu.addSeparator()
    if model.has_intercept_choice:
        offer("Fit an intercept", replace, document.intercept, intercept=not document.intercept)
    for name, about in model.declared_settings().items():
        if about.is_switch and preparation.task in about.tasks:
            is_on = model.settings[name]
            offer(about.spec.meaning, edits.set_model, is_on, **{model.key_of(name): not is_on})
    if preparation.task == "regression":
        is_log = preparation.log_target
        offer("Fit the target in logs", edits.set_preparation, is_log, log_target=not is_log)


def _switch(session: Session, kind: str) -> None:
    title, document = models()[kind].title, session.document
    if document.model.has_loo:  # Then the kernel may be resized, which reads the rows.
        session.edit_later(title, partial(with_model, kind=kind))
    else:
        session.edit(title, partial(edits.set_model, kind=kind))


class PenaltyControls(QWidget):
    """The penalty, the model's other numbers, and for a series how far to forecast."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._spec = session, LAMBDA
        self.lam, self.horizon = NumberSlider(session, LAMBDA), NumberSlider(session, _HORIZON)
        self.lam.edited.connect(partial(self._edit, "Change the penalty", edits.set_penalty))
        self._clock: Clock | None = None
        self.horizon.edited.connect(lambda count: self._set_horizon(repr(count)))
        self.horizon.field.read_words = self._set_horizon
        self.horizon_unit = label()
        self.settings: dict[tuple[str, str], NumberSlider] = {}
        for kind, model in models().items():
            for name, about in model.declared_settings().items():
                if not about.is_switch and name != model.penalty_setting:
                    spec = replace(about.spec, symbol=about.spec.symbol or name)
                    slider = self.settings[kind, name] = NumberSlider(session, spec)
                    change = partial(_set_setting, name)
                    slider.edited.connect(partial(self._edit, f"Change {spec.symbol}", change))
        self.best = button("Best λ", "", self._find_best)
        others = row(*self.settings.values(), self.horizon, self.horizon_unit)
        self.first_row = row(self.lam, self.best)
        self.setLayout(column(self.first_row, others, spacing=1))
        self.horizon.hide()

    def _edit(
        self, label: str, change: Callable[[Document, float], Document], value: float
    ) -> None:
        self._session.edit(label, lambda document: change(document, value))

    def _set_horizon(self, text: str) -> None:
        if clock := self._clock:
            self._session.edit(
                "Change the horizon", lambda now: edits.set_horizon(now, clock.length_of(text))
            )

    def _horizon_count(self, document: Document) -> float:
        return rounded(document.horizon / (self._clock.unit_length if self._clock else 1.0), 10)

    def follow(self, document: Document) -> None:
        model, symbol = document.model, document.model.penalty.symbol
        if model.penalty != self._spec:
            self._spec = model.penalty
            self.lam.caption.setText(symbol)
            self.lam.caption.setToolTip(rich(model.penalty.meaning))
            self.lam.show_value(document.recipe.penalty, model.penalty)
            self.best.setText(f"Best {symbol}")
        how = "likelihood" if model.is_generative else "validation score"
        self.best.setToolTip(rich(f"The {symbol} with the best {how}"))
        self.best.setEnabled(document.preparation.target is not None)
        self.lam.show_value(document.recipe.penalty)
        for (kind, name), slider in self.settings.items():
            is_own = kind == model.kind
            slider.setVisible(
                is_own and document.preparation.task in model.declared_settings()[name].tasks
            )
            if is_own:
                slider.show_value(model.settings[name])
        self.horizon.show_value(self._horizon_count(document))

    def show_ranges(self, lambdas: tuple[float, float] | None, clock: Clock | None) -> None:
        """`clock` is None unless the fit is along a line."""
        document = self._session.document
        if lambdas:
            spec = replace(self._spec, low=lambdas[0], high=lambdas[1])
            self.lam.show_value(document.lam, spec)
        self._clock = clock
        self.horizon.setVisible(clock is not None)
        self.horizon_unit.setText(clock.unit if clock else "")
        self.horizon_unit.setVisible(bool(clock and clock.unit))
        if clock and (span := float(clock.times[-1] - clock.times[0]) / clock.unit_length):
            spec = replace(
                _HORIZON, high=rounded(span, 1), whole=span >= 30 or clock.step == clock.unit_length
            )
            self.horizon.show_value(self._horizon_count(document), spec)

    def _find_best(self) -> None:
        session = self._session
        request = evidence.best_penalty(Plan(session.document))

        def adopt(value: float) -> None:
            if evidence.best_penalty(Plan(session.document)) == request:
                session.edit(
                    f"Best {self._spec.symbol}",
                    partial(edits.set_penalty, value=value, is_tuned=True),
                )

        work = partial(session.evaluator().get, request)
        session.tasks.run(f"Finding the best {self._spec.symbol}", work, adopt)


def _set_setting(name: str, document: Document, value: float) -> Document:
    return edits.set_model(document, **{document.model.key_of(name): value})


def _with_curve(document: Document) -> Document:
    return document.with_option(ACROSS, None).with_option(UP, None).with_option(PRINCIPAL, None)


class SliceControls:
    """The two features along which a function of more is drawn."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.across = Choice("Feature across", partial(self._choose, 0), letters=8)
        self.up = Choice("Feature up", partial(self._choose, 1), letters=8)
        self.plane: Plane | None = None

    def _choose(self, place: int, name: str | None) -> None:
        """None asks for the principal plane. Taking the other axis's feature swaps the two."""
        if name == _CURVE:
            self._session.edit("Change slice", _with_curve)
            return
        if name is not None and name not in self._session.document.preparation.features:
            return  # The list is that of the picture, which may be of earlier data.
        axes = self.plane.axes if self.plane else ()
        names: list[str | None] = [*(axis.name for axis in axes), None, None][:2]
        names[1 - place] = names[place] if names[1 - place] == name else names[1 - place]
        names[place] = name
        if name is not None and names[1 - place] is None:
            features, table = (
                self._session.document.preparation.features,
                self._session.document.table,
            )
            is_label = table.column(name).is_labels  # The plane fills in only a number's partner.
            names[1 - place] = next((n for n in features if n != name), None) if is_label else None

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
        has_choice = data is not None and len(data.points.features) > min(len(data.axes), 2)
        for place, choice in enumerate((self.across, self.up)):
            choice.setVisible(has_choice)
            if data and plane and has_choice:
                choices = [*((name, name) for name in data.points.names), (f"PC{place + 1}", None)]
                choices += [("a curve", _CURVE)] * (len(data.axes) == 1 and place == 1)
                names = [*(axis.name for axis in plane.axes), _CURVE]
                choice.show_choices(choices, names[place] if plane.axes else None)
