"""How much work a question gets.

A request that has the automatic method among its arguments is a slow one, so on a large table the
window first shows its answer under the quick method, which here also means smaller samples.
"""

from collections.abc import Sized

from kernelviz.engine.plan import Plan
from kernelviz.methods.models.basis import EXACT_ROWS
from kernelviz.methods.solvers.choosing import Method

_QUICK_EFFORT = 0.01


def method_of(plan: Plan) -> Method:
    return plan.method_beyond(EXACT_ROWS)


def effort_of(method: Method, rows: Sized) -> float:
    return _QUICK_EFFORT if method.kind == "quick" and len(rows) > EXACT_ROWS else 1.0


def rows_for(most: int, method: Method, rows: Sized) -> int:
    """The size of a sample whose whole Gram matrix is needed."""
    return most if effort_of(method, rows) == 1 else most // 3
