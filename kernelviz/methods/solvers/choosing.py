"""Chooses how a Gram matrix is factorised."""

from collections.abc import Callable
from dataclasses import dataclass, replace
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
from kernelviz.methods.solvers.iterative import IterativeSolver
from kernelviz.methods.solvers.large import CholeskySolver
from kernelviz.methods.solvers.low_rank import MOST_BYTES, low_rank_factor
from kernelviz.methods.solvers.nystrom import DEFAULT_RANK, MAX_RANK, NystromFactor
from kernelviz.methods.solvers.solver import Solver

Kind = Literal["auto", "exact", "approximate", "sample", "quick"]
METHOD_KINDS: tuple[Kind, ...] = get_args(Kind)

DENSE_ROWS = 5000
"""Up to here, the automatic choice is always exact."""
CHOLESKY_ROWS, ITERATIVE_ROWS = 10_000, 100_000
_RANK_WORK, _MOST_GROWN_RANK = 4e12, 2500
"""Rows times the rank squared: about two minutes on two cores."""
SAMPLE_ROWS = 3000

_LEAST_FOR_LOW_RANK = 400


@dataclass(frozen=True)
class Method:
    """Automatic fits every row as exactly as it can. Quick is the same without the slow fits."""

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

    @property
    def quickened(self) -> "Method":
        return replace(self, kind="quick") if self.kind == "auto" else self

    def row_limit(self, rows: int, is_valid: bool) -> int:
        """A kernel with no guarantee has no sound approximation, so it gets a sample."""
        is_unsound = self.quickened.kind == "quick" and rows > DENSE_ROWS and not is_valid
        return SAMPLE_ROWS if self.kind == "sample" or is_unsound else rows


AUTOMATIC, EXACT, QUICK = Method(), Method("exact"), Method("quick")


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
    if method.quickened.kind == "quick" and len(points) > DENSE_ROWS:
        return approximation()
    other = "an approximation of some rank" if kernel.valid_by_construction else "a sample"
    needed = DenseFactor.peak_bytes(len(points), kernel)
    require_memory(needed, f"Exact work on {len(points):,} rows", f"Use {other} instead.")
    return DenseFactor(kernel, points, known())


def solver_for(factor: Factor, method: Method, target: Target) -> Solver:
    """For the fit. Where the views' factor is only an approximation, it may be a better one."""
    kernel, points = factor.kernel, factor.points
    if method.kind != "auto" or factor.is_exact:
        return factor
    if len(points) > ITERATIVE_ROWS:
        rank = max(grown_rank(len(points)), method.rank)
        is_enough = factor.rank < method.rank  # It stopped because nothing was left.
        return (
            factor if is_enough else factor_for(kernel, points, Method("approximate", rank), target)
        )
    return (CholeskySolver if len(points) <= CHOLESKY_ROWS else IterativeSolver)(factor)


def grown_rank(rows: int) -> int:
    return min(int((_RANK_WORK / rows) ** 0.5) // 100 * 100, _MOST_GROWN_RANK)


def solver_of(kernel: Kernel, points: Points, method: Method, target: Target) -> Solver:
    """Where no view needs a factor. Exact work then needs no eigenvalues, and so little memory."""
    if method == EXACT and kernel.valid_by_construction:
        method = Method() if CHOLESKY_ROWS < len(points) <= ITERATIVE_ROWS else method
    return solver_for(factor_for(kernel, points, method, target), method, target)
