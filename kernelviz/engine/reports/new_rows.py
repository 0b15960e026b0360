"""Requests about the document's second table."""

import numpy as np

from kernelviz.data.matching import NewPoints, new_points
from kernelviz.data.preparation import Dataset
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import Request
from kernelviz.methods.explaining.novelty import far_rows
from kernelviz.methods.models.fit import Fit
from kernelviz.methods.pictures.plane import Plane
from kernelviz.methods.spectral.kpca import KernelPCAFit


def prepared(plan: Plan) -> Request[NewPoints]:
    return Request(new_points, plan.all_data, plan.document.new_rows)


def far(plan: Plan) -> Request[np.ndarray]:
    return Request(_far, plan.all_data, prepared(plan))


def _far(data: Dataset, new: NewPoints) -> np.ndarray:
    return far_rows(data.points, new.points) | new.has_new_label


def scores(plan: Plan, kpca: Request[KernelPCAFit]) -> Request[np.ndarray]:
    return Request(KernelPCAFit.transform, kpca, prepared(plan).part("points"))


def predictions(plan: Plan) -> Request[np.ndarray]:
    """In the form of the target's values."""
    return Request(Fit.values_at, plan.fit, prepared(plan).part("points"))


def plotted(plan: Plan, plane: Request[Plane]) -> Request[np.ndarray]:
    """Their places in the picture of the fit. Along a line, they stand on its curve."""
    return Request(_plotted, plan.fit, plane, prepared(plan))


def _plotted(fit: Fit, plane: Plane, new: NewPoints) -> np.ndarray:
    xy = plane.coordinates_of(new.points)
    if xy.shape[1] == 2:
        return xy
    heights = fit.function(new.points).max(axis=1)
    return np.column_stack([xy, fit.target.own(heights) if fit.target.is_log else heights])
