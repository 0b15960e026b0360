"""A series carried past its last row."""

from pathlib import Path

import numpy as np

from kernelviz.data.table import Column
from kernelviz.document.document import BAND_LEVEL
from kernelviz.engine.evaluator import Evaluator
from kernelviz.engine.plan import Plan
from kernelviz.engine.reports import forecasts
from kernelviz.engine.reports.new_rows import fit_note
from kernelviz.engine.reports.report import data_notes
from kernelviz.export.cells import write_columns
from kernelviz.methods.models.fit import Fit
from kernelviz.methods.models.gp import GaussianProcessFit

_FORECAST = """
future = pd.DataFrame({{features[0]: {times}}})
forecast = future.assign(prediction=predict(future){std})
print(forecast.tail())
"""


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
    found = evaluator.get(forecasts.forecast(plan))
    level = f"{100 * plan.document.option(BAND_LEVEL):g}"
    names, values = (
        ("prediction", f"low_{level}", f"high_{level}"),
        (found.predicted, *(found.band or ())),
    )
    write_columns(
        [found.times, *(Column(n, "number", v) for n, v in zip(names, values, strict=False))], path
    )
    note = fit_note(evaluator.get(plan.final.fit), evaluator.get(plan.all_data))
    return [*data_notes(plan.final, evaluator), *found.notes, *filter(None, [note])]
