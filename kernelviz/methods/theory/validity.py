"""Why a kernel is valid, step by step, and what can be done with a matrix that is not."""

from dataclasses import dataclass

from kernelviz.kernels import tree
from kernelviz.kernels.base import Kernel


@dataclass(frozen=True)
class ProofStep:
    node: Kernel
    uses: tuple[int, ...]
    """The earlier steps that it stands on, counted from 1."""
    holds: bool
    reason: str


def derivation(kernel: Kernel) -> list[ProofStep]:
    """One step for each node, children first."""
    steps: list[ProofStep] = []

    def visit(node: Kernel) -> int:
        uses = tuple(map(visit, node.active_children))
        unproved = "Its rule would apply, but a step that it stands on has no guarantee."
        claim = node.why_valid or "Its author finds no flaw in it with these parameters."
        reason = node.flaw() or (claim if node.valid_by_construction else unproved)
        steps.append(ProofStep(node, uses, node.valid_by_construction, reason))
        return len(steps)

    visit(tree.unmuted(kernel))
    return steps
