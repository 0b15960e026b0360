"""Rolling backtests: forecasts from earlier origins, beside the seasonal-naive ones."""

from dataclasses import dataclass, replace

import numpy as np

from kernelviz.data.preparation import Dataset
from kernelviz.data.series import Clock, clock_of
from kernelviz.data.target import Target
from kernelviz.errors import KernelvizError
from kernelviz.kernels.evaluation import gram
from kernelviz.kernels.points import Points
from kernelviz.methods.forecasting.forecast import predicted_with_band
from kernelviz.methods.linalg.lapack import solve_lower
from kernelviz.methods.models.recipe import Recipe
from kernelviz.progress import checkpoint

ROWS, _LEAST_ROWS, _ORIGINS = 1000, 16, 8


@dataclass(frozen=True, eq=False)
class Backtest:
    """The arrays have an entry for each forecast of a row from an origin."""

    clock: Clock
    season: int
    origins: int
    is_on_held_out: bool
    notes: tuple[str, ...]
    ahead: np.ndarray
    """In steps from the origin."""
    errors: np.ndarray
    naive_errors: np.ndarray
    scales: np.ndarray
    """MASE's divisor: the mean absolute change over a season, in the rows before the origin."""
    is_inside: np.ndarray | None

    @property
    def baseline(self) -> str:
        return "seasonal naive" if self.season > 1 else "the last value"

    def scores(self, errors: np.ndarray) -> dict[str, float]:
        sizes = np.abs(errors)
        rmse = float(np.linalg.norm(errors)) / len(errors) ** 0.5
        return {
            "mase": float((sizes / self.scales).mean()),
            "mae": float(sizes.mean()),
            "rmse": rmse,
        }

    def by_horizon(self, errors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The steps ahead, and the mean absolute error at each."""
        steps, places, counts = np.unique(self.ahead, return_inverse=True, return_counts=True)
        return steps, np.bincount(places, np.abs(errors)) / counts


def _in_order(data: Dataset, clock: Clock) -> tuple[Points, Target, np.ndarray, int]:
    """The rows by time, with the step of each, and how many at the end are held out."""
    parts = [data, *filter(None, [data.held_out])]
    points = data.points.with_values(np.vstack([each.points.values for each in parts]))
    values = np.concatenate([each.required_target().values for each in parts])
    order = np.argsort(points.values[:, 0], kind="stable")
    if len(clock.times) != len(order):
        raise KernelvizError(
            f"A backtest needs one row for each “{clock.column.name}”, and no gap in it."
        )
    if not clock.is_even:
        raise KernelvizError(
            f"A backtest needs evenly spaced times, and those in “{clock.column.name}” are uneven."
            " Validate by a forward split instead."
        )
    steps = np.append(0, np.cumsum(np.rint(np.diff(clock.times) / clock.step))).astype(int)
    held = len(order) - len(data) if (order[: len(data)] < len(data)).all() else 0
    target = replace(data.required_target(), values=values[order])
    return points.with_values(points.values[order]), target, steps, held


def backtest(data: Dataset, recipe: Recipe, horizon: float, level: float = 0.95) -> Backtest:
    """Each origin refits the recipe to the rows before it. Its numbers stay as they are.

    If the last rows are held out, only they are forecast. The horizon is a season by default.
    """
    clock, notes = clock_of(data), []
    points, target, steps, held = _in_order(data, clock)
    if (count := len(steps)) < _LEAST_ROWS:
        raise KernelvizError(
            f"The series is too short: a backtest needs {_LEAST_ROWS} rows, and it has {count}."
        )
    first = max(count - held if held else count // 2, count - ROWS // 2)
    season = clock.season if first > 1.5 * clock.season else 1
    if season < clock.season:
        notes.append("The series is too short to compare with the season before.")
    wanted = clock.steps_in(horizon) if horizon else season if season > 1 else max(count // 10, 1)
    reach = min(wanted, count - first if held else (count - first) * 2 // 3)
    if horizon and reach < wanted:
        notes.append(f"The series is too short to test beyond {clock.text(reach * clock.step)}.")
    if data.held_out is not None and not held:
        notes.append("The held-out rows are not the latest. Select the latest, and hold those out.")
    if count > ROWS:
        notes.append(f"It uses the last {ROWS:,} rows.")
    start, actual = max(count - ROWS, 0), target.own(target.values)
    origins = np.unique(np.linspace(first, count - reach, _ORIGINS).round().astype(int))
    found = []
    for origin in origins:
        checkpoint("Backtesting")
        past, ahead = np.arange(start, origin), steps - steps[origin - 1]
        if not len(future := np.flatnonzero((ahead > 0) & (ahead <= reach))):
            continue
        fit = recipe.fit(points.take(past), target.take(past))
        predicted, band = predicted_with_band(fit, points.take(future), level)
        # A gap takes the straight line between its neighbours.
        history = np.interp(
            np.arange(steps[start], steps[origin - 1] + 1), steps[past], actual[past]
        )
        naive = history[-season:][(ahead[future] - 1) % season]
        scale = np.abs(history[season:] - history[:-season]).mean() or np.nan
        y = actual[future]
        inside = (band[0] <= y) & (y <= band[1]) if band else np.full(len(y), np.nan)
        found.append([ahead[future], y - predicted, y - naive, np.full(len(y), scale), inside])
    if not found:
        raise KernelvizError("No row follows an origin within the horizon. Choose a longer one.")
    ahead, errors, naive, scales, inside = np.hstack(found)
    is_inside = None if np.isnan(inside).any() else inside > 0
    about = clock, season, len(found), bool(held), tuple(notes)
    return Backtest(*about, ahead.astype(int), errors, naive, scales, is_inside)


def one_step_autocorrelation(data: Dataset, recipe: Recipe) -> tuple[np.ndarray, int]:
    """Of the errors of predicting each row from all before it, by lag from 1; and their number.

    A fit's own residuals would be correlated by the smoothing itself. With K + λI = LLᵀ, L⁻¹y holds
    those one-step errors, each over its standard deviation.
    """
    clock = clock_of(data)
    points, target, steps, _ = _in_order(data, clock)
    if len(steps) < _LEAST_ROWS:
        raise KernelvizError(f"The series is too short: it needs {_LEAST_ROWS} rows.")
    if not recipe.model.has_loo:
        raise KernelvizError("One-step errors come from ridge or a Gaussian process.")
    last = np.arange(len(steps))[-ROWS:]
    matrix, y = gram(recipe.kernel, points.take(last)), target.values[last]
    try:
        lower = np.linalg.cholesky(matrix + recipe.lam * np.eye(len(y)))
    except np.linalg.LinAlgError:
        raise KernelvizError("One-step errors need a valid kernel, and more noise or λ.") from None
    errors = solve_lower(lower, (y - y.mean())[:, None])[:, 0]
    on_grid = np.zeros(steps[-1] - steps[last[0]] + 1)
    on_grid[steps[last] - steps[last[0]]] = errors - errors.mean()
    lags = range(1, min(max(2 * clock.season, 20), len(y) // 3) + 1)
    products = np.array([on_grid[lag:] @ on_grid[:-lag] for lag in lags])
    return products / (on_grid @ on_grid or 1.0), len(y)
