"""Refusals that come with a kernel, or a sample, that would do."""

from kernelviz.errors import KernelvizError
from kernelviz.kernels.base import Kernel, features_of
from kernelviz.kernels.evaluation import EvaluationError
from kernelviz.kernels.features import Features
from kernelviz.kernels.points import Points
from kernelviz.kernels.stationary import RBF
from kernelviz.methods.tuning.scales import scales_of


def unsuited(why: str, points: Points, kind: type[Kernel] = RBF) -> EvaluationError:
    if points.has_items:  # No block on numbers could stand in for a kernel on these.
        return EvaluationError(why)
    kernel = scales_of(points).new_block(kind)
    return EvaluationError(why, offer=(f"Use {kernel}", kernel))


def require_guarantee(kernel: Kernel, points: Points, subject: str) -> None:
    if not kernel.valid_by_construction:
        raise unsuited(f"{subject} needs a valid kernel, and this one has no guarantee.", points)


def finite_features(kernel: Kernel, points: Points, offer: type[Kernel]) -> Features:
    try:
        return features_of(kernel, points)
    except KernelvizError as error:
        raise unsuited(str(error), points, offer) from None


class UnsuitedData(KernelvizError):
    """`sample` names a built-in sample that would do."""

    def __init__(self, why: str, sample: str) -> None:
        super().__init__(why)
        self.sample = sample
