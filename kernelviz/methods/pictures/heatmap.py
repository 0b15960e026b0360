"""The Gram matrix as a picture: an order for its rows, and as many entries as it has pixels."""

from dataclasses import dataclass

import numpy as np

from kernelviz.data.sampling import sample_rows
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.evaluation import diagonal, gram
from kernelviz.kernels.points import Points
from kernelviz.methods.pictures.shading import Shading, levels_of, shaded
from kernelviz.methods.solvers.factor import Factor
from kernelviz.parallel import parallel_map, spans

_CLUSTERED_ROWS = 256

Span = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Tile:
    """Evenly spaced entries of the ordered matrix, within a span of rows and one of columns."""

    row_span: Span
    column_span: Span
    rows: np.ndarray
    """The position in the data of each row of `values`."""
    columns: np.ndarray
    values: np.ndarray
    shading: Shading
    is_clipped: bool
    """Whether some values lie beyond the ends of the colour scale."""

    @property
    def is_complete(self) -> bool:
        spans_shown = (self.row_span, self.column_span)
        return self.values.shape == tuple(stop - start for start, stop in spans_shown)


def gram_tile(
    kernel: Kernel,
    points: Points,
    order: np.ndarray,
    window: tuple[Span, Span],
    pixels: int,
    centring: Factor | None = None,
    levels: tuple[float, float] | None = None,
) -> Tile:
    rows, columns = (order[_evenly(span, pixels)] for span in window)
    other = None if window[0] == window[1] else points.take(columns)
    values = gram(kernel, points.take(rows), other)
    if centring is not None:
        if centring.asymmetry:  # The means are those of the symmetric part.
            values = (values + gram(kernel, points.take(columns), points.take(rows)).T) / 2
        row_means, mean = centring.row_means(rows)
        values -= row_means[:, None] + centring.row_means(columns)[0] - mean
    shading = shaded(values, levels or _levels(values))
    low, high = shading.levels
    slack = 0.02 * (high - low)
    is_clipped = values.max() > high + slack or values.min() < low - slack
    return Tile(*window, rows, columns, values, shading, bool(is_clipped))


def _levels(values: np.ndarray) -> tuple[float, float]:
    """The full range, unless a few rows far from the origin would leave the rest one colour."""
    sizes = np.abs(values.diagonal())
    typical = float(np.median(sizes))
    if sizes.max() < 3 * typical or typical == 0:
        return levels_of(values)
    reach = sizes.max()
    if len(values) > 9:
        reach = max(float(np.quantile(np.abs(values[::3, 1::3]), 0.99)), 0.2 * typical)
    return levels_of(np.clip([values.min(), values.max()], -reach, reach))


def _evenly(span: Span, most: int) -> np.ndarray:
    start, stop = span
    count = min(stop - start, most)
    return start + ((np.arange(count) + 0.5) * (stop - start) / count).astype(int)


def similarity_order(kernel: Kernel, points: Points) -> np.ndarray:
    """Alike rows side by side: some rows are clustered, and the rest join the nearest of them."""
    from scipy.cluster.hierarchy import leaves_list, linkage

    anchors = points.take(sample_rows(points.values, _CLUSTERED_ROWS))

    def distances(some: Points, to: Points) -> np.ndarray:
        norms = diagonal(kernel, some)[:, None] + diagonal(kernel, to)
        return np.abs(norms - 2 * gram(kernel, some, to))

    between = np.sqrt(distances(anchors, anchors)[np.triu_indices(len(anchors), 1)])
    anchors = anchors.take(leaves_list(linkage(between, "average", optimal_ordering=True)))

    def places(rows: slice) -> np.ndarray:
        to_anchor = distances(points.take(rows), anchors)
        nearest, each = to_anchor.argmin(axis=1), np.arange(len(to_anchor))
        before = to_anchor[each, np.maximum(nearest - 1, 0)]
        after = to_anchor[each, np.minimum(nearest + 1, len(anchors) - 1)]
        return nearest + 0.49 * (before - after) / np.maximum(before + after, 1e-300)

    found = parallel_map(places, spans(len(points), 1024), "Ordering rows")
    return np.argsort(np.concatenate(found), kind="stable")
