"""Why a kernel is valid, step by step, and what can be done with a matrix that is not."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from kernelviz.kernels import tree
from kernelviz.kernels.base import Kernel

Repair = Literal["clip", "flip", "shift"]


@dataclass(frozen=True)
class Step:
    node: Kernel
    uses: tuple[int, ...]
    """The earlier steps that it stands on, counted from 1."""
    holds: bool
    reason: str


def derivation(kernel: Kernel) -> list[Step]:
    """One step for each node, children first."""
    steps: list[Step] = []

    def visit(node: Kernel) -> int:
        uses = tuple(map(visit, node.active_children))
        unproved = "Its rule would apply, but a step that it stands on has no guarantee."
        reason = node.flaw() or (node.why_valid if node.valid_by_construction else unproved)
        steps.append(Step(node, uses, node.valid_by_construction, reason))
        return len(steps)

    visit(tree.unmuted(kernel))
    return steps


def repaired(matrix: np.ndarray, how: Repair) -> np.ndarray:
    """Clip sets negative eigenvalues to zero, flip mirrors them, and shift lifts all of them."""
    even = (matrix + matrix.T) / 2
    values, vectors = np.linalg.eigh(even)
    if how == "shift":
        return even - min(values[0], 0.0) * np.eye(len(even))
    return vectors * (np.abs(values) if how == "flip" else np.maximum(values, 0)) @ vectors.T
