"""Why two rows are alike, by the blocks that compare their items."""

from dataclasses import dataclass

import numpy as np

from kernelviz.errors import KernelvizError
from kernelviz.kernels import tree
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.evaluation import gram
from kernelviz.kernels.items.base import CountingBlock, ItemBlock, item_columns
from kernelviz.kernels.items.counts import Shared
from kernelviz.kernels.items.sets import Jaccard
from kernelviz.kernels.pairs import Pairs
from kernelviz.kernels.points import Points

MOST_SHARED = 200


@dataclass(frozen=True)
class Reason:
    block: ItemBlock
    value: float
    shared: list[Shared]
    """What both have, with what each adds to the value."""
    problem: str = ""


@dataclass(frozen=True)
class Likeness:
    value: float
    reasons: list[Reason]


def explains(kernel: Kernel) -> bool:
    return any(
        isinstance(node, CountingBlock | Jaccard) for _, node in tree.walk(kernel, muted=False)
    )


def likeness(kernel: Kernel, points: Points, places: np.ndarray) -> Likeness:
    """Of the first and the last of `places`."""
    if not len(places):
        raise KernelvizError("These rows are not in use.")
    first, second = points.take(places[:1]), points.take(places[-1:])
    value, reasons = float(gram(kernel, first, second)[0, 0]), []
    for path, node in tree.walk(kernel, muted=False):
        if isinstance(node, CountingBlock | Jaccard):
            pair = Pairs(tree.points_at(kernel, path, first), tree.points_at(kernel, path, second))
            for items, x, z in item_columns(node.own(pair)):
                own = float(node.between(items, x, z, True)[0])
                try:
                    reasons.append(Reason(node, own, node.shared(items, x[0], z[0], MOST_SHARED)))
                except KernelvizError as error:
                    reasons.append(Reason(node, own, [], str(error)))
    return Likeness(value, reasons)
