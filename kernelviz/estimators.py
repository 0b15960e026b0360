"""kernelviz's methods as scikit-learn estimators. `kernel` is a kernel, or its text.

They never rescale X. A search can set `kernel__sigma`, or with several blocks `kernel__rbf__sigma`.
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

__all__ = [
    "GaussianProcess",
    "KernelLogistic",
    "KernelPCA",
    "KernelRidge",
    "KernelRidgeClassifier",
    "KernelSVC",
    "KernelSVR",
]
