"""A kernel that suits the data, to start from."""

from functools import reduce
from math import ceil, log
from operator import mul

import numpy as np

from kernelviz.kernels.base import Kernel
from kernelviz.kernels.items.collection import Items
from kernelviz.kernels.items.graphs import WeisfeilerLehman
from kernelviz.kernels.items.matrices import DistanceDot, Matrix, are_distances
from kernelviz.kernels.items.sets import Jaccard
from kernelviz.kernels.items.strings import NGram
from kernelviz.kernels.points import Points
from kernelviz.kernels.stationary import RBF
from kernelviz.kernels.wrappers import Normalize
from kernelviz.methods.tuning.scales import scales_of


def first_kernel(points: Points) -> Kernel:
    """An RBF at the median distance, times a block for each column of items."""
    kinds = [feature.kind for feature in points.features]
    parts = [
        _for_items(feature.items, (feature.name,) if kinds.count(feature.kind) > 1 else None)
        for feature in points.features
        if feature.items
    ]
    if len(parts) < len(kinds):
        parts.append(scales_of(points).new_block(RBF))
    return reduce(mul, parts)


def _for_items(items: Items, on: tuple[str, ...] | None) -> Kernel:
    if items.matrix is not None:
        return (DistanceDot if are_distances(items.matrix) else Matrix)(on=on)
    if items.kind != "strings":
        return Jaccard(on=on) if items.kind == "sets" else Normalize(WeisfeilerLehman(on=on))
    some = items.objects[:: 1 + len(items) // 500]
    if np.median([text.count(" ") for text in some]) >= 4:
        return Normalize(NGram(1, "words", on=on))
    # Long enough that two strings seldom share a run by chance.
    length = float(np.median(list(map(len, some)))) or 1.0
    letters = max(len(set("".join(some))), 2)
    n = min(max(ceil(log(10 * length) / log(letters)), 3), ceil(length / 3))
    return Normalize(NGram(n, on=on))
