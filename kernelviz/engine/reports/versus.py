"""A pinned kernel against the present one: both on the same rows, axes and colours."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import getitem

import numpy as np

from kernelviz.data.preparation import Dataset
from kernelviz.document.document import PC_ACROSS, PC_UP, Document, Option
from kernelviz.document.edits import MOST_PINS
from kernelviz.engine.pictures import fit_pictures, gram_pictures
from kernelviz.engine.plan import Plan, Quality
from kernelviz.engine.requests import Request, gathered
from kernelviz.errors import KernelvizError
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.evaluation import gram
from kernelviz.methods.comparing.validity import centred
from kernelviz.methods.models.fit import Fit
from kernelviz.methods.pictures.colouring import Colouring, column_colouring
from kernelviz.methods.pictures.heatmap import gram_tile
from kernelviz.methods.pictures.shading import Shading, levels_of, shaded, shaded_about_zero
from kernelviz.methods.pictures.surface import Curve, Surface
from kernelviz.methods.solvers.choosing import Method, factor_for
from kernelviz.methods.spectral.kpca import KernelPCAFit, kpca_of
from kernelviz.methods.spectral.spectrum import Spectrum

PIN = Option("compare.pin", None, range(MOST_PINS))
ALIGNED_ROWS = 500


class NothingPinned(KernelvizError):
    pass


def pin_place(document: Document) -> int:
    """The chosen pin, or else the last. With none, it is the place that the first will take."""
    chosen, last = document.option(PIN), max(len(document.pins) - 1, 0)
    return last if chosen is None else min(chosen, last)


def ask_for_pin() -> None:
    raise NothingPinned("Pin this kernel, and then change it, to see both side by side.")


def plans(plan: Plan) -> tuple[Plan, Plan]:
    """The pinned one's, and the present one's."""
    document = plan.document
    pinned = document.pins[pin_place(document)].in_place_of(document) if document.pins else document
    return Plan(pinned, plan.quality), plan


def share_preparation(plan: Plan) -> bool:
    return len({each.document.preparation for each in plans(plan)}) == 1


def _on_rows(data: Dataset, own: Dataset) -> Dataset:
    """The rows of `data`, as `own` prepares them."""
    if len(places := own.positions_of(data.rows)) < len(data):
        raise KernelvizError(
            "The pin's features are complete in other rows. Fill the missing cells."
        )
    return data if own.transform is data.transform else own.take(places)


def _each_on(data: Request[Dataset], plan: Plan) -> Request[tuple[Dataset, ...]]:
    return gathered(Request(_on_rows, data, each.all_data) for each in plans(plan))


def with_common_rows(plan: Plan) -> Plan:
    """Its rows suit both kernels, since one with no guarantee is given fewer."""
    return min(plans(plan)[::-1], key=lambda each: each.document.kernel.valid_by_construction)


def _kernels(plan: Plan) -> list[Kernel]:
    return [each.document.kernel for each in plans(plan)]


def alignment(plan: Plan) -> Request[tuple[float, int]]:
    count = ALIGNED_ROWS if plan.quality is Quality.FINAL else ALIGNED_ROWS // 3
    return Request(
        _alignment, _each_on(Request(Dataset.sample, plan.all_data, count), plan), *_kernels(plan)
    )


def _alignment(sides: tuple[Dataset, ...], *kernels: Kernel) -> tuple[float, int]:
    """⟨A, B⟩/(‖A‖ ‖B‖) between the centred Gram matrices; NaN if one of them is zero."""
    data = sides[0]
    grams = (gram(kernel, each.points) for kernel, each in zip(kernels, sides, strict=True))
    both = [centred(matrix / (np.abs(matrix).max() or 1.0)) for matrix in grams]
    sizes = [float(np.linalg.norm(each)) for each in both]
    value = np.vdot(*both) / np.prod(sizes) if min(sizes) > 1e-12 * len(data) else np.nan
    return float(value), len(data)


@dataclass(frozen=True, eq=False)
class Matrices:
    shadings: tuple[Shading, ...]
    """The pinned one, the present one on the same scale, and the second less the first."""
    rows: int
    largest_difference: float


def matrices(plan: Plan, order: gram_pictures.RowOrder) -> Request[Matrices]:
    base, pixels = with_common_rows(plan), 320 if plan.quality is Quality.FINAL else 160
    ordering = gram_pictures.row_order(base, order)
    return Request(_matrices, _each_on(base.data, plan), ordering, pixels, *_kernels(plan))


def _matrices(
    sides: tuple[Dataset, ...], order: np.ndarray, pixels: int, *kernels: Kernel
) -> Matrices:
    data, pairs = sides[0], zip(kernels, sides, strict=True)
    whole = (0, len(data)), (0, len(data))
    a, b = (gram_tile(kernel, each.points, order, whole, pixels) for kernel, each in pairs)
    levels, change = levels_of(np.array([a.shading.levels, b.shading.levels])), b.values - a.values
    shadings = shaded(a.values, levels), shaded(b.values, levels), shaded_about_zero(change)
    return Matrices(shadings, len(data), float(np.abs(change).max()))


def spectra(plan: Plan) -> Request[tuple[Spectrum, ...]]:
    return gathered(each.spectrum for each in plans(plan))


def projections(plan: Plan) -> Request[tuple[np.ndarray, ...]]:
    base, option = with_common_rows(plan), plan.document.option
    fits = [base.kpca(plan.component_count, kernel) for kernel in _kernels(plan)]
    if not share_preparation(plan):
        sides, method = _each_on(base.data, plan), plan.document.method.quickened
        fits = [
            Request(_own_kpca, Request(getitem, sides, at), kernel, method, plan.component_count)
            for at, kernel in enumerate(_kernels(plan))
        ]
    return Request(_projections, (option(PC_ACROSS), option(PC_UP)), *fits)


def _own_kpca(data: Dataset, kernel: Kernel, method: Method, count: int) -> KernelPCAFit:
    return kpca_of(factor_for(kernel, data.points, method, data.target), count)


def _projections(shown: tuple[int, int], *fits: KernelPCAFit) -> tuple[np.ndarray, ...]:
    """A component has no sign of its own, so the present one's follows the pinned one's."""
    a, b = (fit.scores[:, list(shown)] for fit in fits)
    return a, b * np.where((a * b).sum(axis=0) < 0, -1.0, 1.0)


def fits(plan: Plan) -> Request[tuple[Fit, ...]]:
    return gathered(each.fit for each in plans(plan))


def pictures(plan: Plan) -> Request[tuple[Surface | Curve, ...]]:
    window = fit_pictures.home(plan, fit_pictures.surface_plane(plan))
    return gathered(fit_pictures.picture(each, window) for each in plans(plan))


def on_one_grid(both: Sequence[Surface]) -> list[np.ndarray]:
    """Their values. Each draft has as many pixels as its own kernel has time for."""
    side = min(len(each.values) for each in both)
    nodes = (np.linspace(0, len(each.values) - 1, side).round().astype(int) for each in both)
    return [each.values[np.ix_(at, at)] for each, at in zip(both, nodes, strict=True)]


def predicted_colours(plan: Plan) -> Request[tuple[Colouring, ...]]:
    """Where the two share no plane: the rows by each fit, and by the change."""
    return Request(_predicted_colours, _each_on(with_common_rows(plan).data, plan), fits(plan))


def _predicted_colours(sides: tuple[Dataset, ...], both: tuple[Fit, ...]) -> tuple[Colouring, ...]:
    """By leave-one-out where the model has it, since on its own rows any fit looks right."""

    def predictions(fit: Fit, data: Dataset) -> np.ndarray:
        assert fit.points.source_rows is not None
        if not np.isin(data.rows, fit.points.source_rows).all():
            return fit.coding.decoded(fit.function(data.points))
        return fit.own_rows[1][np.searchsorted(fit.points.source_rows, data.rows)]

    target, (a, b) = column_colouring(sides[1], None), map(predictions, both, sides)
    if both[0].target.is_log != both[1].target.is_log:
        a = np.log(np.maximum(a, 1e-300)) if both[1].target.is_log else both[0].target.own(a)
    if target.levels is not None:
        steps, change = (shaded(y, target.levels).steps for y in (a, b)), shaded_about_zero(b - a)
        changes = Colouring("change", change.steps, levels=change.levels)
        return *(Colouring("predicted", each, levels=target.levels) for each in steps), changes
    changes = Colouring("", np.where(a != b, 5, 4).astype(np.uint8), ((4, "same"), (5, "differs")))
    return *(Colouring("predicted", y.astype(np.uint8), target.classes) for y in (a, b)), changes
