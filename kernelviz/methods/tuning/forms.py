"""The kernels that the search moves among: sums of weighted products of blocks."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from operator import add, mul

from kernelviz.kernels.base import Kernel
from kernelviz.kernels.block import Block
from kernelviz.kernels.changepoint import ChangePoint
from kernelviz.kernels.groups import Sum
from kernelviz.kernels.tree import walk
from kernelviz.kernels.wrappers import Scale

Factor = Block | ChangePoint
"""A change-point between two constants stands as one factor: a level on each side."""
Structure = tuple[tuple[tuple[str, tuple[str, ...], bool], ...], ...]


@dataclass(frozen=True)
class Term:
    weight: float
    blocks: tuple[Factor, ...]

    @property
    def kernel(self) -> Kernel:
        first: Kernel = Scale(self.blocks[0], self.weight)
        return reduce(mul, self.blocks[1:], first)

    def without(self, place: int) -> "Term":
        return replace(self, blocks=self.blocks[:place] + self.blocks[place + 1 :])


Form = tuple[Term, ...]


def kernel_of(form: Form) -> Kernel:
    return reduce(add, (term.kernel for term in form))


def form_of(kernel: Kernel) -> Form:
    """The reverse of `kernel_of`."""

    def factors_of(part: Kernel) -> Iterator[Factor]:
        if isinstance(part, Block | ChangePoint):
            yield part
        else:
            yield from (factor for child in part.children for factor in factors_of(child))

    def term_of(part: Kernel) -> Term:
        weight = next(node.weight for _, node in walk(part) if isinstance(node, Scale))
        return Term(weight, tuple(factors_of(part)))

    return tuple(map(term_of, kernel.parts if isinstance(kernel, Sum) else [kernel]))


def structure_of(form: Form) -> Structure:
    """What is left of a form without its numbers, and without the order of its parts."""

    def kind(block: Factor) -> tuple[str, tuple[str, ...], bool]:
        return block.name, block.on or (), isinstance(getattr(block, "sigma", None), tuple)

    return tuple(sorted(tuple(sorted(map(kind, term.blocks))) for term in form))
