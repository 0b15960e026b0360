"""kernelviz's methods as scikit-learn estimators. `kernel` is a kernel, or its text.

Only the learned ones prepare X; the others never rescale it.
A search can set `kernel__sigma`, or with several blocks `kernel__rbf__sigma`.
"""

from kernelviz.api.estimators import (
    GaussianProcess,
    KernelLogistic,
    KernelPCA,
    KernelRidge,
    KernelRidgeClassifier,
    KernelSVC,
    KernelSVR,
)
from kernelviz.api.learned_estimators import LearnedKernelClassifier, LearnedKernelRegressor

__all__ = [
    "GaussianProcess",
    "KernelLogistic",
    "KernelPCA",
    "KernelRidge",
    "KernelRidgeClassifier",
    "KernelSVC",
    "KernelSVR",
    "LearnedKernelClassifier",
    "LearnedKernelRegressor",
]
