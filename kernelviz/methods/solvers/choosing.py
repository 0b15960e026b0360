"""Chooses how a Gram matrix is factorised."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral
from typing import Literal, get_args

from kernelviz.data.target import Target
from kernelviz.errors import KernelvizError, suggestion
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.pairs import Lookup
from kernelviz.kernels.points import Points
from kernelviz.memory import free_bytes, require_memory
from kernelviz.methods.models.coding import Coding
from kernelviz.methods.solvers.dense import DenseFactor
from kernelviz.methods.solvers.factor import Factor
from kernelviz.methods.solvers.low_rank import MOST_BYTES, low_rank_factor
from kernelviz.methods.solvers.nystrom import DEFAULT_RANK, MAX_RANK, NystromFactor

Kind = Literal["auto", "exact", "approximate", "sample"]
METHOD_KINDS: tuple[Kind, ...] = get_args(Kind)

DENSE_ROWS = 5000
"""Up to here, the automatic choice is always exact."""
SAMPLE_ROWS = 3000

_LEAST_FOR_LOW_RANK = 400


@dataclass(frozen=True)
class Method:
    kind: Kind = "auto"
    rank: int = DEFAULT_RANK
    """Of an approximation."""

    def __post_init__(self) -> None:
        if self.kind not in METHOD_KINDS:
            raise KernelvizError(
                f"There is no method “{self.kind}”. {suggestion(str(self.kind), METHOD_KINDS)}"
            )
        is_whole = isinstance(self.rank, Integral) and not isinstance(self.rank, bool)
        if not is_whole or not 1 <= self.rank <= MAX_RANK:
            raise KernelvizError(f"The rank must be a whole number from 1 to {MAX_RANK:,}.")

    def row_limit(self, rows: int, is_valid: bool) -> int:
        """A kernel with no guarantee has no sound approximation, so it gets a sample."""
        is_unsound = self.kind == "auto" and rows > DENSE_ROWS and not is_valid
        return SAMPLE_ROWS if self.kind == "sample" or is_unsound else rows


EXACT = Method("exact")


def factor_for(
    kernel: Kernel,
    points: Points,
    method: Method,
    target: Target | None = None,
    known: Callable[[], Lookup | None] = lambda: None,
) -> Factor:
    """`target` is the one that will be fitted. `known` gives whole matrices of leaves."""

    def approximation() -> Factor:
        y = None
        if target is not None and (target.classes is None or len(target.present()) > 1):
            y = Coding(target).columns
        return NystromFactor(kernel, points, method.rank, y)

    if method.kind == "approximate":
        return approximation()
    if len(points) >= _LEAST_FOR_LOW_RANK:
        is_pressing = method.kind == "exact" and len(points) > DENSE_ROWS
        room = free_bytes() // 5 if is_pressing else MOST_BYTES
        if (factor := low_rank_factor(kernel, points, room)) is not None:
            return factor
    if method.kind == "auto" and len(points) > DENSE_ROWS:
        return approximation()
    other = "an approximation of some rank" if kernel.valid_by_construction else "a sample"
    needed = DenseFactor.peak_bytes(len(points), kernel)
    require_memory(needed, f"Exact work on {len(points):,} rows", f"Use {other} instead.")
    return DenseFactor(kernel, points, known())
