"""Requests for the next experiments."""

from kernelviz.data.preparation import Dataset
from kernelviz.document.document import Option
from kernelviz.engine.answers.effort import method_of, rows_for
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import Request
from kernelviz.methods.experiments.improvement import (
    MOST_EXPERIMENTS,
    VARIANCE_ROWS,
    Aim,
    Experiments,
    next_experiments,
    require_number,
)
from kernelviz.methods.models.fit import Fit
from kernelviz.methods.solvers.choosing import Method

AIM = Option("next.aim", None, ("highest", "lowest"))
COUNT = Option("next.count", 5, range(1, MOST_EXPERIMENTS + 1))
NEAR = Option("next.near", False)
FROM_FILE = Option("next.from_file", False)


def experiments(plan: Plan) -> Request[Experiments]:
    """From the final fit, since every measurement counts."""
    document, final = plan.document, plan.final
    texts = tuple(each for each in document.ranges if each[0] in document.preparation.features)
    candidates = document.new_rows if document.option(FROM_FILE) else None
    option = document.option
    aim = Aim(option(AIM) != "lowest", option(COUNT), texts, candidates, option(NEAR))
    # The target comes first, so that classes are refused without a fit.
    is_number = Request(require_number, plan.target)
    return Request(_experiments, is_number, final.fit, final.all_data, aim, method_of(plan))


def _experiments(_: None, fit: Fit, data: Dataset, aim: Aim, method: Method) -> Experiments:
    return next_experiments(fit, data, aim, rows_for(VARIANCE_ROWS, method, data))
