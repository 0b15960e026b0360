"""Requests for the picture of a fit: its plane, its window, and its surface or curve."""

from dataclasses import dataclass

import numpy as np

from kernelviz.data.preparation import Dataset
from kernelviz.document.document import HELD_ROW, Option
from kernelviz.engine.answers.effort import effort_of, method_of
from kernelviz.engine.plan import Plan, Quality
from kernelviz.engine.requests import Request
from kernelviz.methods.explaining.effects import background_for
from kernelviz.methods.explaining.response import Response
from kernelviz.methods.models.fit import Fit
from kernelviz.methods.models.gp import GaussianProcessFit
from kernelviz.methods.models.svm import SupportVectorFit
from kernelviz.methods.pictures.averaged import crossed_surface, label_plane
from kernelviz.methods.pictures.component_plane import ComponentPlane, component_plane
from kernelviz.methods.pictures.plane import Plane, Range, extent_of, plane_of
from kernelviz.methods.pictures.shading import Shading, shaded
from kernelviz.methods.pictures.surface import (
    PIXELS,
    Curve,
    Surface,
    contour_lines,
    curve_of,
    grid_nodes,
    surface_of,
)
from kernelviz.methods.solvers.choosing import Method

ACROSS = Option("ridge.across", None, str)
UP = Option("ridge.up", None, str)
PRINCIPAL = Option("ridge.principal", None, (False, True))
AVERAGE = Option("ridge.average", False)

Window = tuple[Range, ...]

_BAND_POINTS, _DRAW_POINTS, _MAP_SIDE, _DRAWS = 700, 400, 41, 4
_AVERAGE_SIDE, _AVERAGE_WORK = 33, 2e5


def plane(plan: Plan) -> Request[Plane]:
    option = plan.document.option
    names = tuple(name for name in (option(ACROSS), option(UP)) if name is not None)
    return Request(plane_of, plan.all_data, names, option(PRINCIPAL), option(HELD_ROW))


def fit_plane(plan: Plan) -> Request[Plane]:
    """For items, kernel PCA's plane stands in for the input's."""
    return Request(component_plane, plan.kpca(), plan.all_data) if plan.has_items else plane(plan)


def _labelled_axes(plan: Plan) -> tuple[str, str] | None:
    """The two chosen features, if one of them is a category."""
    document = plan.document
    across, up = names = document.option(ACROSS), document.option(UP)
    if plan.has_items or across == up or not set(names) <= set(document.preparation.features):
        return None
    return names if any(document.table.column(name).is_labels for name in names) else None


def surface_plane(plan: Plan) -> Request[Plane]:
    """For the view of the fit, which alone can have categories as its axes."""
    if (names := _labelled_axes(plan)) is None:
        return fit_plane(plan)
    return Request(label_plane, plan.all_data, names, plan.document.option(HELD_ROW))


def home(plan: Plan, plane: Request[Plane] | None = None) -> Request[Window]:
    """All the rows, held-out ones too, and along a line the forecast."""
    return Request(_home, plan.all_data, plane or fit_plane(plan), plan.document.horizon)


def _home(data: Dataset, plane: Plane, horizon: float) -> Window:
    if data.held_out is None and not horizon:
        return plane.extent
    places = np.vstack([plane.coordinates, *[_places(data.held_out, plane)] * bool(data.held_out)])
    if places.shape[1] == 1:
        places = np.append(places, places.max() + horizon)[:, None]
    return plane.fitted(extent_of(places))


def _places(data: Dataset | None, plane: Plane) -> np.ndarray:
    return np.empty((0, len(plane.labels))) if data is None else plane.coordinates_of(data.points)


def rows(plan: Plan, plane: Request[Plane] | None = None) -> Request[np.ndarray]:
    """Where the rows in use stand. Along a line, their height is their target."""
    return Request(_rows, plan.all_data, plan.data, plane or fit_plane(plan))


def _rows(all_data: Dataset, data: Dataset, plane: Plane) -> np.ndarray:
    xy = plane.coordinates
    return _raised(xy if data is all_data else xy[all_data.positions_of(data.rows)], data, all_data)


def held_rows(plan: Plan) -> Request[np.ndarray]:
    return Request(_held_rows, plan.all_data, surface_plane(plan))


def _held_rows(data: Dataset, plane: Plane) -> np.ndarray:
    if data.held_out is None:
        return np.empty((0, 2))
    return _raised(_places(data.held_out, plane), data.held_out, data)


def _raised(places: np.ndarray, data: Dataset, training: Dataset) -> np.ndarray:
    target = data.target
    if places.shape[1] == 2:
        return places
    if target is None or target.classes is None:
        heights = np.zeros(len(data)) if target is None else target.own(target.values)
    else:
        present = training.required_target().present()
        heights = np.where((target.values == present[0]) & (len(present) == 2), -1.0, 1.0)
    return np.column_stack([places, heights])


def picture(plan: Plan, window: Window | Request[Window]) -> Request[Surface | Curve]:
    is_draft = plan.quality is not Quality.FINAL
    if plan.document.option(AVERAGE):
        return Request(_average, plan.fit, surface_plane(plan), window, is_draft, method_of(plan))
    return Request(_picture, plan.fit, surface_plane(plan), window, is_draft)


def can_average(plane: Plane) -> bool:
    return len(plane.axes) == 2 and bool(plane.caption)


def _average(
    fit: Fit, plane: Plane, window: Window, is_draft: bool, method: Method
) -> Surface | Curve:
    if not can_average(plane):
        return _picture(fit, plane, window, is_draft)
    response, effort = Response(fit), 0.0 if is_draft else effort_of(method, fit.points)
    rows = background_for(response, _AVERAGE_WORK * effort, 10 if is_draft else 60, 400)
    return crossed_surface(response, plane, window, rows, 13 if is_draft else _AVERAGE_SIDE)


def _picture(fit: Fit, plane: Plane, window: Window, is_draft: bool) -> Surface | Curve:
    if any(plane.ticks):
        held = plane.space.with_values(plane.origin[None])
        return crossed_surface(Response(fit), plane, window, held, 33 if is_draft else PIXELS)
    if isinstance(plane, ComponentPlane):
        return surface_of(plane.restricted(fit.function), fit.coding, plane.flat, window, is_draft)
    if len(plane.labels) == 1:
        return curve_of(fit.function, plane, window)
    return surface_of(fit.function, fit.coding, plane, window, is_draft)


def margins(fit: Fit, picture: Surface | Curve) -> np.ndarray:
    """An SVM's lines at ±1, or along a line its tube, with NaN between one and the next."""
    if not isinstance(fit, SupportVectorFit):
        return np.empty((0, 2))
    is_classes = fit.target.classes is not None
    if isinstance(picture, Surface):
        closest = fit.coding.scores(picture.values).max(axis=-1)
        return contour_lines(picture.window, closest, [1.0] * is_classes)
    middle = np.zeros(len(picture.x)) if is_classes else picture.values[:, 0]
    sides = (middle + sign * (1.0 if is_classes else fit.epsilon) for sign in (1, -1))
    lines = (
        np.column_stack([picture.x, each if is_classes else fit.target.own(each)]) for each in sides
    )
    return np.vstack([part for line in lines for part in (line, [[np.nan, np.nan]])])


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """A Gaussian process's uncertainty, in the units that it was fitted in."""

    x: np.ndarray
    mean: np.ndarray
    std: np.ndarray
    shading: Shading | None = None
    """Over a plane: the standard deviation, or one draw."""
    draws: tuple[np.ndarray, np.ndarray] | None = None


def uncertainty(
    plan: Plan, window: Window | Request[Window], show: str
) -> Request[Uncertainty | None]:
    return Request(
        _uncertainty, plan.fit, surface_plane(plan), window, show, plan.quality is not Quality.FINAL
    )


def _uncertainty(
    fit: Fit, plane: Plane, window: Window, show: str, is_draft: bool
) -> Uncertainty | None:
    if not isinstance(fit, GaussianProcessFit) or (len(plane.labels) == 2 and show == "mean"):
        return None
    if isinstance(plane, ComponentPlane):
        return None
    has_draws, none = show in ("prior", "posterior"), np.empty(0)
    if len(plane.labels) == 2:
        side = _MAP_SIDE if not (has_draws or is_draft) else 17 if is_draft else 31
        points = plane.at(grid_nodes(window, side))
        values = fit.draws(points, 1, show == "prior") if has_draws else fit.std(points)
        values = values.reshape(side, side)
        return Uncertainty(
            none,
            none,
            none,
            shaded(values, (float(values.min()) * has_draws, float(values.max()) + 1e-300)),
        )
    x, at = (
        np.linspace(*window[0], count // (1 + 3 * is_draft))
        for count in (_BAND_POINTS, _DRAW_POINTS)
    )
    draws = (at, fit.draws(plane.at(at[:, None]), _DRAWS, show == "prior")) if has_draws else None
    points = plane.at(x[:, None])
    return Uncertainty(x, fit.function(points)[:, 0], fit.std(points), draws=draws)
