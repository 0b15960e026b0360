"""For a series: the forecast's numbers, its backtest, and what its errors still hold."""

import numpy as np

from kernelviz.data.series import is_series
from kernelviz.document.document import BAND_LEVEL, BAND_LEVELS, Document
from kernelviz.engine.reports import forecasts
from kernelviz.engine.reports.new_rows import fit_note
from kernelviz.engine.requests import Request, given
from kernelviz.errors import counted
from kernelviz.methods.forecasting.forecast import z_of
from kernelviz.ui.plain_text import number, sentence
from kernelviz.ui.plots.sheet import SheetLine
from kernelviz.ui.plots.sketch import Sketch
from kernelviz.ui.theme import theme
from kernelviz.ui.views.needs import need
from kernelviz.ui.views.sketch_view import SketchView, TableView


class ForecastView(TableView):
    key = "forecast-table"
    title = "Forecast"
    explanation = "The fit past the last row. The band includes the noise of a single value."
    tables = ("forecast",)
    is_listed_whole = True
    target = need(lambda plan: plan.target)
    forecast = need(lambda plan: forecasts.forecast(plan) if plan.document.horizon else given(None))
    origin = need(lambda plan: Request(fit_note, plan.final.fit, plan.all_data))
    level = need(lambda plan: given(plan.document.option(BAND_LEVEL)))

    @classmethod
    def suits(cls, document: Document) -> bool:
        return is_series(document.table, document.preparation)

    def set_up(self) -> None:
        texts = {each: f"{each:.0%} band" for each in BAND_LEVELS}
        self.band = self.add_choice(BAND_LEVEL, "The share of values that the band holds", texts)

    def draw(self) -> None:
        if (found := self.forecast) is None:
            self.show_lines(
                [""], [SheetLine(("Set how far to forecast, with the slider under the fit.",))]
            )
            self.say("")
            return
        level, columns = (
            f"{100 * self.level:g}%",
            np.column_stack([found.predicted, *(found.band or ())]),
        )
        header = [found.times.name, self.target.name, f"low, {level}", f"high, {level}"]
        places = int(np.clip(4 - np.ceil(np.log10(np.abs(columns).max() or 1.0)), 0, 12))
        lines = [
            SheetLine(
                (
                    found.times.cell_text(at),
                    *(f"{each:,.{places}f}".replace("-", "−") for each in values),
                )
            )
            for at, values in enumerate(columns)
        ]
        self.show_lines(header[: 1 + columns.shape[1]], lines)
        bandless = "" if found.band else "A Gaussian process would give a band."
        self.say(found.notes[0], self.origin, *found.notes[1:], bandless)


class BacktestView(SketchView):
    key = "backtest"
    title = "Backtest"
    explanation = (
        "Forecasts from earlier origins, each by a fit to the rows before it. MASE is the mean"
        " absolute error over that of repeating the season before, in the rows that were fitted."
    )
    priority = 6
    is_slow = True
    found = need(forecasts.backtested)
    caveats = need(lambda plan: given((plan.document.tuning_caveat, plan.document.saw_held_out)))
    level = need(lambda plan: given(plan.document.option(BAND_LEVEL)))

    def compose(self, sketch: Sketch) -> None:
        found, colours = self.found, theme()
        clock, (caveat, saw_held_out) = found.clock, self.caveats
        for errors, colour, name in (
            (found.naive_errors, colours.muted, found.baseline),
            (found.errors, colours.accent, "this kernel"),
        ):
            steps, sizes = found.by_horizon(errors)
            sketch.line(steps * clock.step / clock.unit_length, sizes, colour, name)
            sketch.points(steps * clock.step / clock.unit_length, sizes, colour, radius=2.2)
        sketch.include(0, 0)
        sketch.axes(f"{clock.unit or clock.column.name} ahead", "mean absolute error")
        ours, theirs = map(found.scores, (found.errors, found.naive_errors))
        scores = " · ".join(
            f"{name.upper()} {number(ours[name], 3)} against {number(theirs[name], 3)}"
            for name in ("mase", "rmse")
            if np.isfinite(ours[name])
        )
        verdict = "Beats" if ours["mae"] < theirs["mae"] else "Does not beat"
        rows = "held-out rows" if found.is_on_held_out else "the later half"
        is_fair = found.is_on_held_out and not saw_held_out
        how = f"{sentence(counted(found.origins, 'origin'))}, on {rows}"
        band = ""
        if found.is_inside is not None:
            band = f"The {100 * self.level:g}% band held {found.is_inside.mean():.0%}."
        unfair = (
            f" ({caveat}; hold out the last rows for a fair test)" if caveat and not is_fair else ""
        )
        self.say(f"{verdict} {found.baseline}: {scores}", band, f"{how}{unfair}.", *found.notes)


class AutocorrelationView(SketchView):
    key = "autocorrelation"
    title = "Residual autocorrelation"
    explanation = (
        "Of the errors of predicting each row from all before it. A bar beyond the lines is a"
        " pattern that the kernel has missed."
    )
    priority = 7
    is_slow = True
    found = need(forecasts.autocorrelation)
    clock = need(forecasts.clock)

    def compose(self, sketch: Sketch) -> None:
        (values, count), clock = self.found, self.clock
        lags, limit = np.arange(1, len(values) + 1), z_of(0.95) / count**0.5
        is_beyond = np.abs(values) > limit
        sketch.bars(lags[~is_beyond], values[~is_beyond], theme().muted)
        sketch.bars(lags[is_beyond], values[is_beyond], theme().accent)
        for side in (-limit, limit):
            sketch.guide(y=side)
            sketch.include(1, 1.3 * side)
        unit = clock.unit if clock.step == clock.unit_length and clock.unit else "rows"
        sketch.axes(f"lag, in {unit}", "autocorrelation")
        largest = int(np.abs(values).argmax())
        summary = f"{is_beyond.sum()} of {len(lags)} lags beyond the lines"
        self.say(
            f"{summary} · largest {number(values[largest], 2)}, at lag {largest + 1}",
            f"One-step errors of {count:,} rows. By chance, one lag in twenty lies beyond.",
        )
