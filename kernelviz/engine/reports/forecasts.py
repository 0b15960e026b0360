"""Requests about a series: its forecast, and its backtest."""

import numpy as np

from kernelviz.data.series import Clock, clock_of
from kernelviz.document import edits
from kernelviz.document.document import BAND_LEVEL, Suggestion
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import Request
from kernelviz.methods.forecasting.backtest import Backtest, backtest, one_step_autocorrelation
from kernelviz.methods.forecasting.forecast import Forecast, forecast_of


def clock(plan: Plan) -> Request[Clock]:
    return Request(clock_of, plan.all_data)


def forecast(plan: Plan) -> Request[Forecast]:
    """From the final fit."""
    document, final = plan.document, plan.final
    level = document.option(BAND_LEVEL)
    return Request(forecast_of, final.fit, final.all_data, document.horizon, level)


def backtested(plan: Plan) -> Request[Backtest]:
    document = plan.document
    level = document.option(BAND_LEVEL)
    return Request(backtest, plan.all_data, document.recipe, document.horizon, level)


def of_suggestion(plan: Plan, suggestion: Suggestion) -> Request[Backtest]:
    return backtested(Plan(edits.use_suggestion(plan.document, suggestion)))


def autocorrelation(plan: Plan) -> Request[tuple[np.ndarray, int]]:
    return Request(one_step_autocorrelation, plan.all_data, plan.document.recipe)
