"""A kernel on each column by itself, and on every set of columns up to an order."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from kernelviz.errors import KernelvizError
from kernelviz.kernels import tree
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.block import Block
from kernelviz.kernels.code import Coder
from kernelviz.kernels.evaluation import unchecked
from kernelviz.kernels.formula import Notation
from kernelviz.kernels.gradient import Gradients, Tape, tape_of
from kernelviz.kernels.pairs import Pairs
from kernelviz.kernels.parameters import Parameter, parameter
from kernelviz.kernels.points import Points
from kernelviz.kernels.registry import register
from kernelviz.kernels.wrappers import InputMap, Wrapper
from kernelviz.progress import checkpoint

_ORDER = Parameter("m", "m", "The most columns that act together", 1, 6, False, True, most=50)
_SOURCE = """\
sums = [1] + [0] * order  # The elementary symmetric polynomials of the columns so far.
for term in terms:
    sums[1:] = [total + term * lower for total, lower in zip(sums[1:], sums)]
return sum(sums[1:])"""


def symmetric_sums(terms: Iterable[np.ndarray], order: int) -> list[np.ndarray]:
    """e₁ … e_order, where eₖ adds the products of all sets of k terms.

    A further term t makes eₖ into eₖ + t eₖ₋₁. Newton's identities give the same sums at the same
    cost, but through differences that cancel.
    """
    sums: list[np.ndarray] = []
    for term in terms:
        if len(sums) < order:
            sums.append(np.zeros(term.shape))
        for size in range(len(sums) - 1, 0, -1):
            sums[size] += term * sums[size - 1]
        sums[0] += term
    return sums


@register
@dataclass(frozen=True)
class Interactions(Wrapper):
    """The kernel on each column alone, plus its products over all sets of up to `order` columns."""

    name = "interactions"
    title = "Interact"
    family = "Tables"
    made_for = "many columns"
    glyph = "Σ∏"
    is_stationary = True
    is_evaluated_whole = True
    why_valid = "It is a sum of products of kernels."

    order: float = parameter(2.0, _ORDER)

    def __post_init__(self) -> None:
        super().__post_init__()
        if any(isinstance(node, InputMap) for _, node in tree.walk(self.kernel)):
            raise KernelvizError(
                "interactions takes one column at a time, so a warp or a map must go around it."
            )

    def _blocks(self) -> dict[tree.Path, Block]:
        return {at: n for at, n in tree.walk(self.kernel, muted=False) if isinstance(n, Block)}

    def _names(self, points: Points) -> list[str]:
        blocks = (block for block in self._blocks().values() if block.columns_used() != set())
        chosen = [block.seen(points).names for block in blocks] or [points.names]
        if any(set(names) != set(chosen[0]) for names in chosen):
            raise KernelvizError("The blocks inside interactions must all see the same columns.")
        return chosen[0]

    def _lists(self, points: Points) -> Iterator[tuple[tree.Path, str, dict[str, int]]]:
        """Each parameter that has a value for each column, with the places of the columns."""
        for path, block in self._blocks().items():
            own = block.seen(points)
            for name, spec in block.parameters().items():
                if spec.per_column and isinstance(values := getattr(block, name), tuple):
                    own.per_column(values, name)  # Refuses a wrong count.
                    yield path, name, {column: at for at, column in enumerate(own.names)}

    def _by_column(self, points: Points) -> Iterator[tuple[str, Kernel]]:
        """The kernel inside as it acts on each column, which is then all that it is shown."""
        lists, free = list(self._lists(points)), self.kernel
        for path, block in self._blocks().items():
            free = free if block.on is None else tree.set_value(free, path, "on", None)
        for column in self._names(points):
            kernel = free
            for path, name, places in lists:
                value = getattr(tree.node_at(free, path), name)[places[column]]
                kernel = tree.set_value(kernel, path, name, value)
            yield column, kernel

    def _terms(self, pairs: Pairs) -> Iterator[tuple[Kernel, Pairs]]:
        for column, kernel in self._by_column(pairs.x):
            yield kernel, replace(pairs.mapped(lambda p, c=column: p.select((c,))), memo=None)  # type: ignore[misc]

    def evaluate(self, pairs: Pairs) -> np.ndarray:
        terms = (own.of(kernel) for kernel, own in self._terms(pairs))
        return np.sum(symmetric_sums(terms, int(self.order)), axis=0)

    def magnitude(self, pairs: Pairs) -> np.ndarray:
        terms = (kernel.magnitude(own) for kernel, own in self._terms(pairs))
        return np.sum(symmetric_sums(terms, int(self.order)), axis=0)

    def own_tape(self, points: Points) -> Any:
        pairs = Pairs(points, points)
        return _Tape(self, pairs, unchecked(self, pairs), {})

    def inner_gradients(self, pairs: Pairs, weights: np.ndarray) -> Gradients:
        """∂k/∂tⱼ = 1 + e₁ + … + e_(order−1), of the other columns alone."""
        terms = (unchecked(kernel, own) for kernel, own in self._terms(pairs))
        sums = symmetric_sums(terms, int(self.order) - 1) if self.order > 1 else []
        lists = {(path, name): places for path, name, places in self._lists(pairs.x)}
        found: Gradients = {}
        for column, kernel in self._by_column(pairs.x):
            checkpoint()
            tape = tape_of(kernel, pairs.x.select((column,)))
            without, slopes = np.ones(pairs.shape), np.ones(pairs.shape)
            for total in sums:
                without = total - tape.values * without
                slopes += without
            for key, gradient in tape.gradients(weights * slopes).items():
                if places := lists.get(key):
                    gradient = gradient * (np.arange(len(places)) == places[column])
                found[key] = found.get(key, 0.0) + gradient
        return found

    def text(self) -> str:
        return f"{self.name}({self.kernel}, order={self.argument_text('order')})"

    def latex(self, notation: Notation) -> str:
        inner, order = notation.define_kernel(self.kernel), notation.symbol(self, "order")
        sets = rf"{{\sum}}_{{1\le \vert J\vert\le {order}}}"
        return rf"\left({sets}{{\prod}}_{{j\in J}}{inner}(x_j,z_j)\right)"

    def numpy_code(self, coder: Coder) -> str:
        terms = []
        for column, kernel in self._by_column(coder.points):
            at = coder.points.columns_of(column).tolist()
            function = coder.function(kernel, coder.points.select((column,)))
            terms.append(f"{function}(X[:, {at}], Z[:, {at}])")
        function = coder.define(self.name, "terms, order", _SOURCE)
        return f"{function}([{', '.join(terms)}], order={int(self.order)})"


@dataclass(frozen=True, eq=False)
class _Tape(Tape):
    """It keeps no matrix for each column, and computes each again when its turn comes."""

    kernel: Interactions

    def gradients(self, weights: np.ndarray, path: tree.Path = ()) -> Gradients:
        found = self.kernel.inner_gradients(self.pairs, weights)
        return {((*path, 0, *inner), name): each for (inner, name), each in found.items()}
