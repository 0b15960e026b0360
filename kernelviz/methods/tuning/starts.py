"""Starting points that suit the data, so that an optimum does not depend on the data's units."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product

import numpy as np

from kernelviz.errors import KernelvizError
from kernelviz.kernels import tree
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.dot_product import Constant
from kernelviz.kernels.evaluation import typical_size
from kernelviz.kernels.groups import Product, Sum
from kernelviz.kernels.periodogram import strongest_period
from kernelviz.kernels.points import Points
from kernelviz.kernels.wrappers import Negate, Scale
from kernelviz.methods.tuning.free_parameters import free_parameters
from kernelviz.methods.tuning.optimiser import RESTARTS, Objective, Tuned, optimise

_LENGTHS = (1.0, 0.3, 0.1)
"""Times the median distance between rows."""
_SLIDER_REACH = 30
"""The top of a length's slider, in median distances."""


def _has_weight(kernel: Kernel) -> bool:
    if isinstance(kernel, Sum):
        return all(map(_has_weight, kernel.active_children))
    if isinstance(kernel, Product | Negate):
        return any(map(_has_weight, kernel.active_children))
    return isinstance(kernel, Scale | Constant)


def with_weights(kernel: Kernel) -> Kernel:
    """Every term of a sum gets a weight, or the optimiser could not set its say."""
    if isinstance(kernel, Sum):
        return kernel.with_children([with_weights(part) for part in kernel.parts])
    return kernel if kernel.is_muted or _has_weight(kernel) else Scale(kernel)


def sized(kernel: Kernel, points: Points, variance: float) -> Kernel:
    """With its unlocked weights set so that its terms share this variance evenly."""
    if isinstance(kernel, Sum):
        share = variance / len(kernel.active_children)
        return kernel.with_children([sized(part, points, share) for part in kernel.parts])
    if isinstance(kernel, Scale) and isinstance(kernel.kernel, Sum):
        kernel = replace(kernel, kernel=sized(kernel.kernel, points, 1.0))
    for path in [(), *((at,) for at in range(len(kernel.children) * isinstance(kernel, Product)))]:
        node = tree.node_at(kernel, path)
        if isinstance(node, Scale | Constant) and not node.locks:
            (name,) = node.parameters()
            value = getattr(node, name) * variance / typical_size(kernel, points)
            return tree.set_value(kernel, path, name, value)
    return kernel


def _with_lengths(
    kernel: Kernel, points: Points, y: np.ndarray, share: float, is_afresh: bool
) -> Kernel:
    """Each length scale at this share of the median distance. A period in reach stays, unless
    `is_afresh`."""
    for parameter in free_parameters(kernel):
        spec, value = parameter.spec(kernel, points), parameter.value(kernel)
        if spec.unit == "per_square":
            value = (spec.low * spec.high) ** 0.5
        elif spec.unit == "length" and "period" not in parameter.name:
            value = share * spec.high / _SLIDER_REACH
        elif spec.unit == "length" and (is_afresh or not 8 * spec.low <= value <= spec.high / 10):
            seen = tree.points_at(kernel, parameter.path, points)
            x = tree.node_at(kernel, parameter.path).seen(seen).values
            value = strongest_period(x[:, 0], y) if x.shape[1] == 1 else spec.high / _SLIDER_REACH
        kernel = parameter.with_value(kernel, value)
    return kernel


def _suited(objective: Objective) -> Iterator[Objective]:
    points, variance = objective.points, float(objective.y.var(axis=0).mean()) or 1.0
    with suppress(KernelvizError):  # The kernel may have no value at such a start.
        lengths = (
            _with_lengths(objective.kernel, points, objective.y[:, 0], *each)
            for each in product(_LENGTHS, (True, False))
        )
        for kernel in dict.fromkeys(lengths):
            yield objective.started_at(sized(kernel, points, variance), variance / 10)


def _has_default_lengths(objective: Objective) -> bool:
    """A length of one says nothing about the data, however well it happens to start."""
    kernel, points = objective.kernel, objective.points
    lengths = [p for p in objective.parameters if p.spec(kernel, points).unit == "length"]
    return bool(lengths) and all(each.value(kernel) == 1 for each in lengths)


def optimise_in_any_units(
    objective: Objective, restarts: int = RESTARTS, report: Callable[[Tuned], object] | None = None
) -> Tuned:
    """From the given start and, where one that suits the data begins higher, from that too."""
    suited = list(_suited(objective))
    starts = suited if suited and _has_default_lengths(objective) else [objective, *suited]
    likeliest = max(starts, key=lambda each: each(each.start)[0])
    best = optimise(likeliest, restarts, report)
    if likeliest is objective:
        return best

    def report_better(tuned: Tuned) -> None:
        if report and tuned.score > best.score:
            report(tuned)

    with suppress(KernelvizError):
        own = optimise(objective, 0, report_better)
        return own if own.score > best.score else best
    return best
