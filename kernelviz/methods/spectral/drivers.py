"""What the axes of a projection mean: how each column goes with the scores, and moves them."""

from dataclasses import dataclass, field

import numpy as np

from kernelviz.data.sampling import sample_rows
from kernelviz.errors import KernelvizError
from kernelviz.kernels.points import Points
from kernelviz.methods.solvers.solver import Expansion
from kernelviz.progress import checkpoint

CORRELATED_ROWS = 20_000
_CELLS = 4_000_000
_GRADIENT_WORK, _LEAST_ROWS, _MOST_ROWS = 1e8, 20, 400
_STEP = 0.1
"""In deviations. A rough kernel has no gradient at a training row, but has this difference."""


@dataclass(frozen=True, eq=False)
class Drivers:
    names: list[str]
    """Of the numeric columns, and of each category's labels."""
    correlations: np.ndarray
    """Names by components."""
    features: list[str] = field(repr=False)
    """The column that each name belongs to."""
    rows: int
    """How many rows the correlations are from."""
    gradients: np.ndarray | None = None
    """Names by components: the mean change in the score for one deviation more of a number, or for
    a row's taking that label. It is in the score's own deviations."""
    gradient_rows: int = 0

    def strongest(self, count: int) -> list[int]:
        """Over all the components together, and with at most two labels of a category."""
        sizes, chosen = np.linalg.norm(self.correlations, axis=1), list[int]()
        for place in np.argsort(-sizes.round(9), kind="stable")[: 10 * count]:
            fellows = sum(self.features[at] == self.features[place] for at in chosen)
            if fellows < (2 if self.features.count(self.features[place]) > 2 else 1):
                chosen.append(int(place))
        return chosen[:count]


def drivers_of(points: Points, scores: np.ndarray) -> Drivers:
    if (vectors := points.vectors()) is None:
        raise KernelvizError("Drivers are columns of numbers or labels, and these rows have none.")
    most = min(CORRELATED_ROWS, max(_CELLS // vectors.values.shape[1], 1000))
    some = slice(None, None, -(-len(points) // most))
    correlations = _unit(vectors.values[some]).T @ _unit(scores[some])
    names = [n for f in vectors.features for n in [f"{f.name} = {x}" for x in f.levels] or [f.name]]
    features = [each.name for each in vectors.features for _ in range(each.width)]
    return Drivers(names, correlations, features, len(scores[some]))


def _unit(values: np.ndarray) -> np.ndarray:
    spans = np.ptp(values, axis=0)
    centred = (values - values.mean(axis=0)) / np.where(spans > 0, spans, np.inf)
    return centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-300)


def with_gradients(points: Points, scores: np.ndarray, projection: Expansion) -> Drivers:
    found = drivers_of(points, scores)
    work_a_row = 2 * len(projection.centres) * len(found.names)
    count = int(np.clip(_GRADIENT_WORK / work_a_row, _LEAST_ROWS, _MOST_ROWS))
    some = points.take(sample_rows(points.values, count))

    def mean_with(columns: np.ndarray, cells: np.ndarray) -> np.ndarray:
        values = some.values.copy()
        values[:, columns] = cells
        return projection(some.with_values(values), checked=False).mean(axis=0)

    gradients, level = [], projection(some, checked=False).mean(axis=0)
    for place, feature in enumerate(points.features):
        checkpoint("Finding the drivers", place / len(points.features))
        columns = points.columns_of(feature.name)
        if feature.levels:
            gradients += [mean_with(columns, cells) - level for cells in np.eye(feature.width)]
        elif not feature.items:
            cells, step = some.values[:, columns], _STEP * points.values[:, columns].std()
            rise = mean_with(columns, cells + step) - mean_with(columns, cells - step)
            gradients.append(rise / (2 * _STEP))
    deviations = scores.std(axis=0)
    scaled = np.array(gradients) / np.where(deviations > 0, deviations, np.inf)
    return Drivers(found.names, found.correlations, found.features, found.rows, scaled, len(some))
