"""A series carried past its last row."""

from pathlib import Path

import numpy as np

from kernelviz.data.preparation import Dataset
from kernelviz.data.table import Column, Table
from kernelviz.data.transform import dates_of, numbers_of
from kernelviz.engine.evaluator import Evaluator
from kernelviz.engine.plan import Plan
from kernelviz.engine.reports.new_rows import fit_note
from kernelviz.engine.reports.report import data_notes
from kernelviz.errors import KernelvizError
from kernelviz.export.cells import write_columns
from kernelviz.methods.models.fit import Fit
from kernelviz.methods.models.gp import Z_95, GaussianProcessFit

_MOST_STEPS = 5000
_FORECAST = """
future = pd.DataFrame({{features[0]: {times}}})
forecast = future.assign(prediction=predict(future){std})
print(forecast.tail())
"""


def is_series(data: Dataset) -> bool:
    is_line = len(data.axes) == len(data.points.features) == 1
    return is_line and data.target is not None and data.target.classes is None


def future_times(data: Dataset, horizon: float) -> Column:
    """At the series' own spacing, from its last row on, held-out rows included."""
    if not is_series(data) or not horizon:
        raise KernelvizError("A forecast needs one feature, a numeric target and a horizon.")
    column = data.table.column(data.points.names[0])
    unit = data.transform.preparation.date_unit
    rows = np.append(data.rows, data.held_out.rows if data.held_out else []).astype(int)
    times = np.unique(numbers_of(column, unit)[rows][~column.missing[rows]])
    step = float(np.median(np.diff(times))) if len(times) > 1 else horizon
    count = int(np.clip(round(horizon / step), 1, _MOST_STEPS))
    future = np.linspace(times[-1], times[-1] + horizon, count + 1)[1:]
    if column.kind != "date":
        return Column(column.name, "number", future)
    dates, known = dates_of(future, unit), column.values[rows]
    for grain in ("M", "D"):  # Monthly or daily rows go on falling on whole months or days.
        half = np.timedelta64(15 * 24 if grain == "M" else 12, "h")
        if (known == known.astype(f"M8[{grain}]")).all():
            dates = np.unique((dates + half).astype(f"M8[{grain}]"))
            break
    return Column(column.name, "date", dates.astype("M8[ms]"))


def forecast_code(fit: Fit, times: Column) -> str:
    """The exported script's own forecast, at the same times."""
    std = ", std=std(future)" if isinstance(fit, GaussianProcessFit) else ""
    return _FORECAST.format(times=_times_as_code(times), std=std)


def _times_as_code(times: Column) -> str:
    first = times.cell_text(0)
    last = times.cell_text(-1)
    count = len(times.values)
    if times.kind != "date":
        return f"np.linspace({first}, {last}, {count})"
    months = times.values.astype("M8[M]")
    steps = np.unique(np.diff(months).astype(int))
    if len(steps) == 1 and (months == times.values).all():
        return f"pd.date_range({first!r}, periods={count}, freq='{steps[0]}MS')"
    if len(np.unique(np.diff(times.values))) <= 1:
        return f"pd.date_range({first!r}, {last!r}, periods={count})"
    return f"pd.to_datetime({np.datetime_as_string(times.values).tolist()!r})"


def write_forecast(plan: Plan, evaluator: Evaluator, path: Path) -> list[str]:
    data, fit = evaluator.get(plan.final.all_data), evaluator.get(plan.final.fit)
    times = future_times(data, plan.document.horizon)
    points = data.transform.points(Table("", (times,)), np.arange(len(times.values)))
    mean = fit.values_at(points)
    results = {"prediction": mean}
    if isinstance(fit, GaussianProcessFit):
        reach = Z_95 * np.hypot(fit.std(points), fit.noise**0.5)
        results |= {"low_95": mean - reach, "high_95": mean + reach}
    columns = (Column(name, "number", fit.target.own(each)) for name, each in results.items())
    write_columns([times, *columns], path)
    note = fit_note(fit, evaluator.get(plan.all_data))
    return [*data_notes(plan.final, evaluator), *filter(None, [note])]
