"""Requests for what only the window shows: heatmap tiles, surfaces and the cards' thumbnails."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from kernelviz.data.preparation import Dataset
from kernelviz.data.rows import Rows
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import Request
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.dot_product import Constant
from kernelviz.kernels.evaluation import gram
from kernelviz.kernels.points import Points
from kernelviz.kernels.tree import Path, node_at, unmuted
from kernelviz.kernels.wrappers import InputMap
from kernelviz.methods.pictures.cloud import MOST_MARKERS, Cloud, cloud_of
from kernelviz.methods.pictures.colouring import Colouring, column_colouring
from kernelviz.methods.pictures.heatmap import Span, Tile, gram_tile, similarity_order
from kernelviz.methods.pictures.plane import Range, extent_of, main_direction
from kernelviz.methods.pictures.shading import Shading, shaded
from kernelviz.methods.solvers.factor import Factor
from kernelviz.methods.spectral.spectrum import row_shares
from kernelviz.methods.tuning.scales import SAMPLE_SIZE, Scales, scales_of

RowOrder = Literal["file", "target", "position", "similarity"]

THUMBNAIL_ROWS = 32
_SHARED_EIGENVALUES = 30


def row_order(plan: Plan, order: RowOrder) -> Request[np.ndarray]:
    if order == "similarity":
        return Request(similarity_order, plan.document.kernel, plan.data.part("points"))
    along = row_order(plan, "similarity") if plan.has_items and order != "file" else None
    return Request(_plain_order, plan.data, order, along)


def _plain_order(data: Dataset, order: RowOrder, along: np.ndarray | None) -> np.ndarray:
    target = data.target if order == "target" else None
    if order == "file":
        return np.arange(len(data))
    if target is not None and target.classes is None:
        return np.argsort(target.values, kind="stable")
    # Within a class too, neighbours stand side by side, or each block would look like static.
    along = np.argsort(main_direction(data)) if along is None else along
    if target is None:
        return along
    return along[np.argsort(target.values[along].astype(np.uint8), kind="stable")]


def order_places(order: np.ndarray) -> np.ndarray:
    """Where each row stands in `order`."""
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    return places


def tile(
    plan: Plan,
    order: Request[np.ndarray],
    centred: bool,
    pixels: int,
    zoom: tuple[Span, Span] | None = None,
) -> Request[Tile]:
    """The whole matrix, or with `zoom` a part of it in the whole one's colours."""
    whole = tile(plan, order, centred, pixels) if zoom else None
    centring = plan.factor if centred else None
    return Request(_tile, plan.document.kernel, plan.data, order, centring, pixels, zoom, whole)


def _tile(
    kernel: Kernel,
    data: Dataset,
    order: np.ndarray,
    centring: Factor | None,
    pixels: int,
    zoom: tuple[Span, Span] | None,
    whole: Tile | None,
) -> Tile:
    n = len(data)
    rows, columns = ((min(start, n - 1), min(stop, n)) for start, stop in zoom or [(0, n)] * 2)
    levels = whole.shading.levels if whole else None
    return gram_tile(kernel, data.points, order, (rows, columns), pixels, centring, levels)


@dataclass(frozen=True, eq=False)
class Scatter:
    """Rows at their places `xy`, of shape (n, 2). Too many for markers are drawn from clouds."""

    data: Dataset
    xy: np.ndarray
    colours: Colouring
    extent: tuple[Range, ...]
    cloud: Cloud | None
    selected_cloud: Cloud | None


def scatter(
    plan: Plan,
    xy: Request[np.ndarray],
    zoom: tuple[Range, ...] | None,
    data: Request[Dataset],
    colours: Request[Colouring] | None = None,
    signs: tuple[float, ...] = (1, 1),
) -> Request[Scatter]:
    """By default the rows are coloured by their target. `zoom` is a range of `xy * signs`."""
    colours = colours or Request(column_colouring, data, None)
    extent, cloud, selected = Request(extent_of, xy), None, None
    if len(plan.document.table) > MOST_MARKERS:
        flips = zip(zoom, signs, strict=True) if zoom else ()
        window = tuple((a, b) if sign > 0 else (-b, -a) for (a, b), sign in flips) or extent
        cloud = Request(cloud_of, xy, colours, window)
        if plan.document.selection:
            chosen = Request(_places, data, plan.document.selection)
            selected = Request(cloud_of, xy, colours, window, chosen)
    return Request(Scatter, data, xy, colours, extent, cloud, selected)


def _places(data: Dataset, rows: Rows) -> np.ndarray:
    return data.positions_of(rows.positions)


def columns_of(matrix: np.ndarray, places: tuple[int, ...]) -> np.ndarray:
    return matrix[:, list(places)]


def shares_of_rows(plan: Plan, rows: Rows) -> Request[np.ndarray]:
    return Request(_shares_of_rows, plan.data, plan.factor, rows)


def _shares_of_rows(data: Dataset, factor: Factor, rows: Rows) -> np.ndarray:
    return row_shares(factor, data.positions_of(rows.positions), _SHARED_EIGENVALUES)


def thumbnail(plan: Plan, path: Path) -> Request[Shading]:
    """The Gram matrix of the node at `path` by itself, on a few rows."""
    some = Request(Dataset.sample, plan.all_data, THUMBNAIL_ROWS)
    points = _seen_at(plan, path, Request(ordered_points, some))
    return Request(_thumbnail, unmuted(node_at(plan.document.kernel, path)), points)


def scales_at(plan: Plan, path: Path, on: tuple[str, ...] | None = None) -> Request[Scales]:
    """The scales of the columns `on`, as the node at `path` receives them."""
    return Request(scales_of, rows_at(plan, path, on))


def rows_at(plan: Plan, path: Path, on: tuple[str, ...] | None = None) -> Request[Points]:
    """A sample of the columns `on`, as the node at `path` receives them."""
    points = Request(Dataset.sample, plan.all_data, SAMPLE_SIZE).part("points")
    return Request(Points.select, _seen_at(plan, path, points), on)


def _seen_at(plan: Plan, path: Path, points: Request[Points]) -> Request[Points]:
    for length in range(len(path)):
        if isinstance(above := node_at(plan.document.kernel, path[:length]), InputMap):
            # Without its inside, so that editing the inside leaves this request the same.
            points = Request(
                type(above).seen_by_children, above.with_children([Constant()]), points
            )
    return points


def ordered_points(data: Dataset) -> Points:
    """Alike rows side by side, for a picture of their matrix."""
    keys = [main_direction(data)]
    if data.target is not None and data.target.classes is not None:
        keys.append(data.target.values)
    return data.points.take(np.lexsort(keys))


def _thumbnail(kernel: Kernel, points: Points) -> Shading:
    return shaded(gram(kernel, points))
