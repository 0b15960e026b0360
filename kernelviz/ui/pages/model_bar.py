"""The Model page's own controls: the model, how it is validated, and the optimiser."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QInputDialog, QMenu, QPushButton, QWidget

from kernelviz.data.holdout import Holdout, can_split
from kernelviz.data.spectra import is_spectral
from kernelviz.data.splitting import group_names
from kernelviz.document import edits
from kernelviz.document.document import Document, Option
from kernelviz.document.guessing import hold_out_by_kennard_stone
from kernelviz.engine.lanes import Results
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import Request
from kernelviz.methods.scoring.validation import Validation
from kernelviz.methods.tuning.recipes import TunedRecipe, tune_recipe
from kernelviz.ui.plain_text import menu_text
from kernelviz.ui.screen import Watch
from kernelviz.ui.session import Session
from kernelviz.ui.views.fit_controls import fill_model_menu
from kernelviz.ui.views.model.scoreboard import hold_out
from kernelviz.ui.widgets.basics import add_action, described, icon_button, row, with_menu
from kernelviz.ui.widgets.job_button import JobButton

AIM = Option("optimise.aim", "likelihood", ("likelihood", "loo"))
RESTARTS = Option("optimise.restarts", 3, (0, 3, 10))

_MOST_GROUPINGS = 40


class ModelBar(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.model = with_menu(
            described(QPushButton(), "The model"), partial(fill_model_menu, session)
        )
        validation = described(QPushButton(), "How the fit is scored, and which rows are held out")
        self.validation = with_menu(validation, self._fill_validation)
        tip = "Keep these cards, and tune their unlocked numbers and the noise"
        self.optimise = JobButton(session, "Optimise", tip, self._optimise)
        self.more = with_menu(icon_button("more", "What to optimise"), self._fill_aims)
        self.setLayout(row(self.model, self.validation, self.optimise, self.more, spacing=4))
        self._rows = len(session.document.table)
        session.watch(
            Watch(lambda plan: (Request(len, plan.all_data),), self._count_rows, priority=2)
        )
        session.changed.connect(self._follow)
        self.optimise.ended.connect(lambda: self._follow(session.document))
        self._follow(session.document)

    def _count_rows(self, results: Results, plan: Plan) -> None:
        self._rows = results.get(Request(len, plan.all_data)) or len(self._session.document.table)
        self._follow(self._session.document)

    def _follow(self, document: Document) -> None:
        validation = document.validation.as_done(document.model, self._rows)
        names = {"loo": "Leave-one-out", "forward": "Forward split"}
        text = names.get(validation.scheme, f"{validation.folds}-fold")
        text += {"grouped": ", grouped", "copies": ", copies together"}.get(validation.scheme, "")
        self.validation.setText(
            text + (" + held out" if document.preparation.holdout.is_set else "")
        )
        self.model.setText(document.model.title)
        self.optimise.setEnabled(
            document.preparation.target is not None or bool(self.optimise.task)
        )

    def _fill_validation(self, menu: QMenu) -> None:
        session, document = self._session, self._session.document

        def offer(where: QMenu, text: str, validation: Validation) -> None:
            change = partial(
                session.edit, "Change validation", partial(replace, validation=validation)
            )
            add_action(where, text, change, validation == document.validation)

        is_offered = Validation().as_done(document.model, self._rows) == Validation()
        offer(
            menu, "Leave-one-out" + ("" if is_offered else " (5-fold for this model)"), Validation()
        )
        for folds in (5, 10):
            offer(menu, f"{folds}-fold, stratified", Validation("k-fold", folds))
        offer(menu, "5-fold, with copies together", Validation("copies"))
        groups = menu.addMenu("5-fold, grouped by")
        self._fill_combinations(groups.addMenu("Several columns"), document)
        used = {*document.preparation.features, document.preparation.target}
        for name in sorted(document.table.columns, key=used.__contains__)[:_MOST_GROUPINGS]:
            offer(groups, menu_text(name), Validation("grouped", group=name))
        offer(menu, "Forward split, for a series", Validation("forward"))
        menu.addSeparator()
        self._fill_holdouts(menu, document)

    def _fill_combinations(self, menu: QMenu, document: Document) -> None:
        """Each click adds a column to the group, or takes it out."""
        now = group_names(document.validation.group)
        others = (name for name in document.table.columns if name != document.preparation.target)
        for name in list(others)[:_MOST_GROUPINGS]:
            names = tuple(each for each in now if each != name) if name in now else (*now, name)
            group = names[0] if len(names) == 1 else names
            chosen = Validation("grouped", group=group) if names else Validation()
            change = partial(replace, validation=chosen)
            add_action(
                menu,
                menu_text(name),
                partial(self._session.edit, "Change validation", change),
                name in now,
            )

    def _fill_holdouts(self, menu: QMenu, document: Document) -> None:
        now = document.preparation.holdout
        add_action(menu, "Hold out nothing", partial(self._hold_out, Holdout()), not now.is_set)
        add_action(menu, "Hold out a random fifth", partial(hold_out, self._session), now.is_random)
        if is_spectral(document.table, document.preparation):
            text = "Hold out a fifth by Kennard–Stone"
            add_action(
                menu, text, partial(self._session.edit_later, text, hold_out_by_kennard_stone)
            )
        last = f"Hold out the last {now.last:,} rows…" if now.last else "Hold out the last rows…"
        add_action(menu, last, self.ask_for_last, bool(now.last))
        chosen = partial(self._hold_out, Holdout(rows=document.selection))
        action = add_action(
            menu, "Hold out the selected rows", chosen, bool(now.rows) and not now.is_random
        )
        action.setEnabled(bool(document.selection))
        columns = menu.addMenu("Hold out by a train/test column")
        for column in filter(can_split, document.table.fields):
            if column.name != document.preparation.target:
                by_column = partial(self._hold_out, Holdout(column=column.name))
                add_action(columns, menu_text(column.name), by_column, column.name == now.column)
        columns.setEnabled(not columns.isEmpty())
        menu.addSeparator()
        text = "Predict new rows by a final fit on all rows"
        toggled = partial(replace, refits=not document.refits)
        action = add_action(menu, text, partial(self._session.edit, text, toggled), document.refits)
        action.setEnabled(now.is_set)

    def ask_for_last(self) -> QInputDialog:
        document, dialog = self._session.document, QInputDialog(self)
        dialog.setWindowTitle("Hold out")
        dialog.setLabelText("Hold out how many of the file's last rows?")
        dialog.setIntRange(1, max(len(document.table) - 2, 1))
        dialog.setIntValue(document.preparation.holdout.last or len(document.table) // 5)
        dialog.intValueSelected.connect(lambda count: self._hold_out(Holdout(count)))
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()
        return dialog

    def _hold_out(self, holdout: Holdout) -> None:
        self._session.edit("Hold out", partial(edits.set_holdout, holdout=holdout))

    def _fill_aims(self, menu: QMenu) -> None:
        session = self._session
        for option, texts in (
            (AIM, {"likelihood": "By marginal likelihood", "loo": "By leave-one-out"}),
            (RESTARTS, {0: "No restarts", 3: "3 restarts", 10: "10 restarts"}),
        ):
            for value, text in texts.items():
                is_on = session.document.option(option) == value
                add_action(menu, text, partial(session.set_option, option, value), is_on)
            menu.addSeparator()

    def _optimise(self) -> None:
        session, asked = self._session, self._session.document

        def work(report: Callable[[TunedRecipe], None]) -> TunedRecipe:
            data = session.evaluator().get(Plan(asked).all_data)
            aim, restarts = asked.option(AIM), asked.option(RESTARTS)
            return tune_recipe(asked.recipe, data, aim, report, restarts)

        def apply(document: Document, tuned: TunedRecipe) -> Document:
            return edits.set_recipe(document, tuned.recipe, is_tuned=True)

        self.optimise.improve("Optimising", work, apply, self._announce)

    def _announce(self, tuned: TunedRecipe, was_stopped: bool) -> None:
        how = "Stopped at" if was_stopped else "Optimised:"
        self._session.informed.emit(" ".join([f"{how} {tuned.summary}.", *tuned.notes]))
        if tuned.is_on_bound:
            self._session.warned.emit(f"{tuned.notes[0]} The data may not settle such a parameter.")
