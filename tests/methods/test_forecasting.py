"""Horizons, backtests and the search in logs."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import kernelviz as kv
from kernelviz.cli import main
from kernelviz.data.from_python import as_table
from kernelviz.data.holdout import Holdout
from kernelviz.data.preparation import prepare
from kernelviz.data.rows import Rows
from kernelviz.data.series import clock_of
from kernelviz.data.steps import Preparation
from kernelviz.document.suggesting import distinct
from kernelviz.methods.forecasting.backtest import backtest, one_step_autocorrelation
from kernelviz.methods.models.recipe import Recipe
from kernelviz.methods.models.registry import model_named

STEPS = np.arange(72)
NOISE = np.random.default_rng(0).normal(size=72)
Y = np.exp(3 + STEPS / 25 + 0.3 * np.sin(2 * np.pi * STEPS / 12) + 0.02 * NOISE)
MONTHS = pd.date_range("2001-01-01", periods=72, freq="MS")
GP = Recipe(kv.parse("900 * rbf(sigma=3) + 90 * periodic()"), 20.0, model=model_named("gp"))


def series(times=MONTHS, name="when", **steps):
    table = as_table(pd.DataFrame({name: times, "y": Y[: len(times)]}))
    return prepare(table, Preparation((name,), "y", **steps))


@pytest.mark.parametrize("unit", ["years", "days"])
@pytest.mark.parametrize(
    ("spacing", "text", "count"),
    [
        *(("MS", text, 24) for text in ("24", "24 months", "2 years", "2y", "24 steps")),
        ("ME", "24 months", 24),
        ("QS", "2 years", 8),
        ("YS", "3", 3),
        ("W", "6", 6),
        ("D", "2 weeks", 14),
        ("h", "1 day", 24),
        ("10D", "30", 3),
        ("B", "2 weeks", 10),
        ("6MS", "2 years", 4),
    ],
)
def test_a_horizon_ends_where_the_calendar_says(spacing, text, count, unit):
    dates = pd.date_range("2001-01-01", periods=30 + count, freq=spacing)
    clock = clock_of(series(dates[:30], date_unit=unit))
    assert list(clock.future(clock.length_of(text)).values) == list(dates[30:].to_numpy())


def test_first_working_days_stay_near_the_first_and_coded_months_are_refused():
    clock = clock_of(series(pd.date_range("2001-01-01", periods=30, freq="BMS")))
    assert list(clock.future(2.0).values) == list(MONTHS[30:54].to_numpy())
    with pytest.raises(kv.KernelvizError, match="month=date"):
        clock_of(series(100.0 * MONTHS.year + MONTHS.month, "month"))


def test_a_number_has_the_unit_that_its_name_tells():
    clock = clock_of(series(2000 + STEPS / 12, "decimal_year"))
    assert (clock.length_of("18"), clock.season) == (pytest.approx(1.5), 12)
    with pytest.raises(kv.KernelvizError, match="counted in steps"):
        clock_of(series(1.0 * STEPS, "t")).length_of("3 months")


def test_a_backtest_by_brute_force():
    data = series()
    found, x = backtest(data, GP, 1.0, 0.8), data.points.values
    errors, naive, scaled, inside = [], [], [], []
    for origin in np.linspace(36, 60, 8).round().astype(int):
        fit, ahead = kv.fit_gp(GP.kernel, x[:origin], Y[:origin], 20.0), slice(origin, origin + 12)
        errors.append(Y[ahead] - fit.predict(x[ahead]))
        naive.append(Y[ahead] - Y[origin - 12 : origin])
        scaled.append(np.abs(errors[-1]) / np.abs(Y[12:origin] - Y[: origin - 12]).mean())
        inside.append(np.abs(errors[-1]) <= 1.281552 * np.sqrt(fit.std(x[ahead]) ** 2 + 20))
    assert found.errors == pytest.approx(np.ravel(errors))
    assert found.naive_errors == pytest.approx(np.ravel(naive))
    assert found.scores(found.errors)["mase"] == pytest.approx(np.mean(scaled))
    assert found.is_inside.tolist() == np.ravel(inside).tolist()
    assert found.by_horizon(found.errors)[1] == pytest.approx(np.abs(errors).mean(axis=0))


def test_with_the_last_rows_held_out_only_they_are_forecast():
    found = backtest(series(holdout=Holdout(12)), GP, 1.0)
    assert found.is_on_held_out and found.naive_errors == pytest.approx(Y[60:] - Y[48:60])
    assert "not the latest" in backtest(series(MONTHS[::-1], holdout=Holdout(12)), GP, 1.0).notes[0]


def test_the_autocorrelation_is_of_one_step_errors():
    data = series()
    k, y = GP.kernel(data.points.values) + 20 * np.eye(72), Y - Y.mean()
    weights = [np.linalg.solve(k[:n, :n], k[:n, n]) for n in range(72)]
    errors = np.array(
        [(y[n] - w @ y[:n]) / np.sqrt(k[n, n] - w @ k[:n, n]) for n, w in enumerate(weights)]
    )
    errors -= errors.mean()
    expected = np.correlate(errors, errors, "full")[72:96] / (errors @ errors)
    assert one_step_autocorrelation(data, GP)[0] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("times", "cause"),
    [
        (MONTHS[:9], "too short"),
        (MONTHS + pd.to_timedelta(np.abs(NOISE * 9).round(), "D"), "uneven"),
        (MONTHS[:36].repeat(2), "one row for each"),
    ],
)
def test_a_series_that_cannot_be_backtested_says_why(times, cause):
    with pytest.raises(kv.KernelvizError, match=cause):
        backtest(series(times), GP, 0)


def test_a_missing_month_keeps_the_seasons_in_step():
    data = series(excluded=Rows([30]))
    assert backtest(data, GP, 1.0).naive_errors[-12:] == pytest.approx(Y[60:] - Y[48:60])


def test_the_search_prefers_logs_only_for_growth_and_scores_the_target_itself():
    found = kv.search(STEPS, Y, 1e6, most_candidates=24, logs=True)
    best = found[0]
    assert best.is_log and best.description.startswith("exponential growth, with a cycle of 12")
    in_logs = kv.fit_gp(best.kernel, STEPS, np.log(Y), best.noise).log_likelihood
    assert best.log_likelihood == pytest.approx(in_logs - np.log(Y).sum())
    assert len(distinct(found, True)) < len(found)
    assert len(distinct([best, replace(best, score=0)], True)) == 1
    assert not kv.search(STEPS, 5 + 2 * STEPS + NOISE, 1e6, most_candidates=24, logs=True)[0].is_log


def test_the_command_line_forecasts_and_backtests(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame({"month": MONTHS, "y": Y}).to_csv("s.csv", index=False)
    options = ["s.csv", "--model=gp", "--level=0.8", "--horizon"]
    for horizon in ("24 months", "2"):
        assert main(["export", *options, horizon, "--what=forecast", "-o", "f.csv"]) == 0
        table = pd.read_csv("f.csv")
        assert list(table) == ["month", "prediction", "low_80", "high_80"]
        assert (len(table), table.month[23]) == (24, "2008-12-01")
        assert "24 months ahead" in capsys.readouterr().err
    assert main(["report", *options, "12 months", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)["ridge"]["backtest"]
    assert (found["steps"], found["baseline"]["name"]) == (12, "seasonal naive")
    pd.DataFrame({"month": MONTHS.strftime("%Y%m"), "y": Y})[:9].to_csv("s.csv", index=False)
    assert main(["report", *options, "2 months", "--kind", "month=date"]) == 0
    assert "No backtest. The series is too short" in "".join(capsys.readouterr())
