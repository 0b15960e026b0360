"""A table, a series and a set of spectra, each from its file to its answer with the mouse."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication

from kernelviz.document import suggesting
from kernelviz.document.workspace import read_workspace
from tests.spectra import NAMES, SPECTRA, X
from tests.ui.dialogs import name_file, open_file
from tests.ui.gestures import choose, click, drag, enter, pick, pixel
from tests.ui.modelling import click_line, go_to, hold_out_last

CONTROL, SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier


def offered(window):
    go_to(window, "Fit")
    tabs = window.pages.section_tabs["Model"].buttons
    return [title for title in ("Forecast", "Bands") if tabs[title].isVisible()]


def click_heading(table, name):
    header, at = table.view.horizontalHeader(), table.model.table.columns.index(name)
    click(header.viewport(), QPoint(header.sectionViewportPosition(at) + 20, 8))


def test_the_table_sorts_selects_and_says_what_is_wrong_in_place(explore):
    a, b = np.random.default_rng(0).normal(size=(2, 40))
    explorer = explore({"a": a, "b": b, "y": a * b}, "y", "rbf()")
    window, table = explorer.window, explorer.window.selection
    assert table.isHidden()
    for _ in range(3):  # Its results come back when it is opened again.
        click(window.data.show_table)
    shown, residuals = table.model.table, a * b - explorer.results["ridge"].loo_predictions
    assert shown.columns[:4] == ["prediction", "residual", "outlier score", "a"]
    assert shown["residual"] == pytest.approx(residuals)
    for expected in (np.argsort(residuals), np.argsort(-residuals)):
        click_heading(table, "residual")
        assert table.model.positions.tolist() == expected.tolist()
    click(table.view.viewport(), table.view.visualRect(table.model.index(1, 0)).center())
    assert explorer.selection.tolist() == [np.argsort(-residuals)[1]]
    enter(table.condition, "abs(residual) > 0.5")
    assert explorer.selection.tolist() == np.flatnonzero(np.abs(residuals) > 0.5).tolist()
    assert table.model.marked == window.session.document.selection
    for field, text, cause in (
        (table.condition, "a > 9", "No row"),
        (table.formula, "a / c", "“c”"),
    ):
        enter(field, text)
        assert cause in table.problem.text() and field.text() == text
    enter(table.formula, "a * b")
    assert window.session.document.preparation.features == ("a", "b", "a * b")
    pick(table.column_menu("a * b"), "Remove")
    assert window.session.document.table.columns == ["a", "b", "y"]
    view = go_to(window, "Fit")["residuals"]
    for along, expected in (("b", b), ("row number", np.arange(1, 41))):
        choose(view.choice, along)
        assert view.rows.xy[:, 0] == pytest.approx(expected)
    assert not offered(window)


def test_bands_are_dragged_and_a_pin_keeps_its_preparation(explore, tmp_path):
    explorer = explore(SPECTRA, "y")
    window = explorer.window
    assert offered(window) == ["Bands"]
    choose(window.data.open_steps().scatter, "multiplicative (MSC)")
    QApplication.activePopupWidget().close()
    pins = go_to(window, "Tune")["pins"]
    click(pins.pin)
    pinned = pins.sheet.lines[0].cells
    choose(window.data.open_steps().scatter, "off")
    QApplication.activePopupWidget().close()
    view = go_to(window, "Bands")["raw-spectra"]
    for (low, high), keys, kept in (
        ((919, 961), Qt.KeyboardModifier.NoModifier, NAMES[10:31]),
        ((929, 951), CONTROL, NAMES[10:15] + NAMES[26:31]),
        ((925, 965), SHIFT, NAMES[10:33]),
    ):
        drag(view.plot, pixel(view.plot, (low, 0)), pixel(view.plot, (high, 2)), keys=keys)
        assert window.session.document.preparation.features == kept
    top = int(X[:, 28].argmax())
    click(view.plot, pixel(view.plot, (956, X[top, 28])))
    assert explorer.selection.tolist() == view.chosen.data.rows.tolist() == [top]
    for each in go_to(window, "Compare").values():
        assert each.has_result and each.notice.isHidden()
    pins = go_to(window, "Tune")["pins"]
    assert pins.sheet.lines[0].cells == pinned != pins.sheet.lines[1].cells
    assert "MSC" in pins.sheet.lines[0].detail
    explorer.save(tmp_path / "w.kviz")
    assert read_workspace(tmp_path / "w.kviz").pins == window.session.document.pins
    click_line(pins, 0)
    assert (
        window.session.document.preparation.msc
        and len(window.session.document.preparation.features) == 40
    )
    pick(window.pages.model_bar.validation.menu(), "Hold out a fifth by Kennard")
    assert len(go_to(window, "Bands")["distances"].held) == 10


def test_concrete_with_a_ratio_is_judged_by_mix_and_scores_a_test_file(
    explore, shared_data, tmp_path, monkeypatch
):
    frame = pd.read_csv(shared_data / "real" / "concrete.csv")
    is_test = frame.groupby(list(frame.columns[:7])).ngroup() % 3 == 0
    frame[~is_test].to_csv(tmp_path / "train.csv", index=False)
    frame[is_test].to_csv(tmp_path / "test.csv", index=False)
    window = explore(tmp_path / "train.csv").window
    click(window.data.show_table)
    enter(window.selection.formula, "water / cement")
    scores = go_to(window, "Fit")["scores"]
    at_random = scores.found.scores["rmse"]
    click(scores.cautions.remedy)
    assert "age" not in window.session.document.validation.group
    assert scores.found.scores["rmse"] > at_random and "MAE" in scores.remarks.text()
    open_file(window, monkeypatch, tmp_path / "test.csv", "Open new rows")
    new = window.new_rows.model.table
    assert new["water / cement"] == pytest.approx((frame.water / frame.cement)[is_test])
    error = np.sqrt(np.mean((new["prediction"] - frame.strength[is_test]) ** 2))
    assert f"RMSE {error:,.5g}" in " ".join(window.new_rows.remarks.notes)


def test_airline_beats_seasonal_naive_and_exports_24_months(
    explore, shared_data, tmp_path, monkeypatch
):
    monkeypatch.setattr(suggesting, "search", partial(suggesting.search, most_candidates=40))
    window = explore(shared_data / "real" / "airline_passengers.csv").window
    assert offered(window) == ["Forecast"]
    hold_out_last(window, 24)
    views = go_to(window, "Suggest")
    click(views["suggestions"].start)
    sheet = views["suggestions"].sheet
    assert sheet.header[-1] == "MASE" and "a cycle of 1.00 years" in sheet.lines[0].cells[0]
    click_line(views["suggestions"], 0)
    assert views["scores"].found.scores["rmse"] <= 50
    assert (
        "in logs" in views["ridge"].remarks.text() and "in logs" in views["scores"].remarks.text()
    )
    views = go_to(window, "Forecast")
    enter(views["ridge"].penalty.horizon.field, "24 months")
    found = views["backtest"].found
    assert found.is_on_held_out and views["backtest"].summary.text().startswith(
        "Beats seasonal naive"
    )
    name_file(monkeypatch, tmp_path / "f.csv")
    pick(views["forecast-table"].export_button.menu(), "Forecast")
    months = pd.date_range("1961-01-01", periods=24, freq="MS").strftime("%F")
    assert pd.read_csv(tmp_path / "f.csv").Month.tolist() == months.tolist()
    assert "all 144 rows" in views["forecast-table"].remarks.text()
    assert views["ridge"]._ends() == pytest.approx((1949, 1962 + 11 / 12), abs=0.01)


def test_tecator_is_learned_to_half_a_percent_beside_pls(explore, shared_data):
    window = explore(shared_data / "real" / "tecator.csv", "fat").window
    scores = go_to(window, "Bands")["scores"]
    hold_out_last(window, 43)
    click(window.kernel.learn.button)
    assert len(scores.found.data) == 43 and scores.found.scores["rmse"] <= 0.5
    assert scores.sheet.lines[1].cells[0].startswith("PLS") and "RPD" in scores.remarks.text()
