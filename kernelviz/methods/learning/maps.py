"""What the learned maps do to some rows, for their cards and their description."""

import numpy as np

from kernelviz.errors import KernelvizError
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.learned_maps import Directions, Stretch
from kernelviz.kernels.parameters import rounded
from kernelviz.kernels.points import Points

_STEP_SHARE, _CLOSE = 0.3, 0.97


def own_cells(points: Points, name: str) -> np.ndarray:
    column = points.select((name,))
    return column.features[0].offset + column.features[0].spread * column.values[:, 0]


def spreads_of(points: Points) -> np.ndarray:
    """Each feature's standard deviation. A category's comes from its labels' summed variances."""
    per_feature = (0.0,) * len(points.features)
    return np.sqrt(points.gathered(np.nan_to_num(points.values).var(axis=0), per_feature))


def shape_of(knots: np.ndarray, values: np.ndarray, own: np.ndarray) -> tuple[str, float]:
    """What a stretch does to the cells `own` (step, straight, rank, log or bent), and where."""
    mapped, ordered = np.interp(own, knots, values), np.sort(own)
    if not np.ptp(mapped):
        return "straight", np.nan
    # Each interval's part in the mean difference between two rows, after and before.
    below = np.searchsorted(ordered, (knots[1:] + knots[:-1]) / 2) / len(own)
    after, before = (np.diff(each) * below * (1 - below) for each in (values, knots))
    after, before = after / (after.sum() or 1.0), before / (before.sum() or 1.0)
    at = int(after.argmax())
    if after[at] > _STEP_SHARE and after[at] > 5 * before[at] and len(knots) > 4:
        inside = np.mean((own > knots[at]) & (own < knots[at + 1]))
        at_start = np.mean(own <= knots[at])
        if inside < 0.01 and at_start > 0:
            return "step", float(knots[at] + knots[at + 1]) / 2
    ranks = np.searchsorted(ordered, own) + np.searchsorted(ordered, own, "right")
    forms = {"straight": own, "rank": ranks} | ({"log": np.log(own)} if own.min() > 0 else {})
    fits = {name: np.corrcoef(mapped, form / np.ptp(form))[0, 1] for name, form in forms.items()}
    best = "straight" if fits["straight"] > 0.99 else max(fits, key=fits.__getitem__)
    return best if fits[best] > _CLOSE else "bent", np.nan


def reshaped(stretch: Stretch, name: str, points: Points, shape: str) -> Kernel:
    """With one curve straight, by rank or by log. It keeps its spread, and so the column's say."""
    knots, values = next(curve for each, *curve in stretch.curves if each == name)
    own = np.sort(own_cells(points, name))
    if shape == "log" and knots[0] <= 0:
        raise KernelvizError(f"“{name}” is zero or less in some rows, so it has no logarithm.")
    new = np.log(knots) if shape == "log" else knots
    if shape == "rank":
        new = np.searchsorted(own, knots) + np.searchsorted(own, knots, "right")
    before, after = (np.interp(own, knots, each).std() for each in (values, new))
    new = (new - new[0]) * (before / after if before and after else 1.0)
    return stretch.with_curve(name, knots, np.array([rounded(each, 6) for each in new]))


def loadings(directions: Directions, points: Points) -> np.ndarray:
    """Directions by the features of `on`: the spread that each adds, with a number's sign."""
    directions.seen_by_children(points)  # It refuses a matrix of the wrong width.
    own, start, columns = points.select(directions.on), 0, []
    for feature in own.features:
        at, start = slice(start, start + feature.width), start + feature.width
        spreads = (own.values[:, at] @ directions.array[:, at].T).std(axis=0)
        columns.append(spreads * (1 if feature.levels else np.sign(directions.array[:, at.start])))
    return np.column_stack(columns)
