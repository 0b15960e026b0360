"""Three whole jobs on real data, through the window's own controls."""

import runpy
import weakref

import numpy as np
import pandas as pd
import pytest

from kernelviz.ui.builder.fields import ParameterRow
from kernelviz.ui.data.steps import StepsPopup
from tests.ui.dialogs import name_file, open_file
from tests.ui.gestures import choose, click, enter, pick, settle
from tests.ui.modelling import go_to, hold_out_last, use_model, validate_by


def exported(window, monkeypatch, title, path):
    name_file(monkeypatch, path)
    pick(window.workbench.export_button.menu(), title)
    return path


def rmse(errors):
    return float(np.sqrt(np.mean(np.square(errors))))


def test_co2_is_optimised_split_forecast_and_scripted(explore, shared_data, tmp_path, monkeypatch):
    explorer = explore(shared_data / "real" / "mauna_loa.csv")
    window = explorer.window
    views = go_to(window, "Parts")
    pick(window.kernel.presets.menu(), "Trend + seasons + medium")
    use_model(window, "Gaussian process")
    rows = window.kernel.tree.findChildren(ParameterRow)
    click(next(row for row in rows if row.name == "period" and row.isVisible()).lock)
    click(window.pages.model_bar.optimise)
    assert "period=fixed(1)" in str(explorer.kernel)
    assert round(views["ridge"].result().log_likelihood, 2) >= -108.50
    assert "−108.50" in views["ridge"].summary.text()

    trend, seasons, *rest = sorted(views["contributions"].result(), key=lambda part: -part.spread)
    assert trend.spread > 15 and "periodic" in str(seasons.function.kernel) and len(rest) == 2

    enter(views["ridge"].penalty.horizon.field, "20 years")
    forecast = pd.read_csv(exported(window, monkeypatch, "Forecast", tmp_path / "future.csv"))
    assert len(forecast) == 240 and forecast.year.iloc[-1] == pytest.approx(2023.917, abs=0.01)
    widths = (forecast.high_95 - forecast.low_95).to_numpy()
    assert widths[0] < 2 and 10 < widths[-1] < 20
    assert views["ridge"].uncertainty.x.max() >= forecast.year.iloc[-1]

    script = runpy.run_path(str(exported(window, monkeypatch, "Python", tmp_path / "co2.py")))
    assert script["predict"](forecast[["year"]]) == pytest.approx(forecast.prediction, abs=1e-3)


def test_spectra_predict_fat_in_unseen_rows(explore, shared_data, tmp_path, monkeypatch):
    source = shared_data / "real" / "tecator.csv"
    explorer = explore(source)
    window = explorer.window
    views = go_to(window, "Fit")
    choose(window.data.target, "fat")
    click(window.data.steps)
    steps = window.findChild(StepsPopup)
    choose(steps.scatter, "standard normal variate (SNV)")
    steps.close()
    hold_out_last(window, 43)
    click(window.pages.model_bar.optimise)
    shown = views["scores"].found.scores["rmse"]
    assert len(views["ridge"].result().points) == 172 and shown <= 0.55

    outliers = go_to(window, "Outliers")["distances"]
    click(outliers.select)
    assert set(outliers.rows.xy.argmax(axis=0)) <= set(explorer.selection)
    assert len(explorer.selection) <= 4

    unseen = pd.read_csv(source).tail(43)
    unseen.filter(like="x_").to_csv(tmp_path / "second.csv", index=False)
    open_file(window, monkeypatch, tmp_path / "second.csv", "Open new rows")
    written = pd.read_csv(exported(window, monkeypatch, "New rows", tmp_path / "fat.csv"))
    assert rmse(written.prediction - unseen.fat.to_numpy()) < 0.9 * shown  # The final fit saw them.
    validate_by(window, "Predict new rows by a final fit")
    written = pd.read_csv(exported(window, monkeypatch, "New rows", tmp_path / "fat.csv"))
    assert rmse(written.prediction - unseen.fat.to_numpy()) == pytest.approx(shown, rel=1e-4)


def test_a_finished_task_lets_go_of_what_it_worked_on(window):
    rows = np.ones(3)
    alive = weakref.ref(rows)
    window.session.tasks.run("Adding", rows.sum, print)
    del rows
    settle(window)
    assert alive() is None
