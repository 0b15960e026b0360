"""The theory as plain functions. Each imports its method when it is first called."""

from __future__ import annotations

from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from kernelviz.blas import single_threaded
from kernelviz.errors import KernelvizError
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.inputs import as_points
from kernelviz.kernels.points import Points
from kernelviz.kernels.text import as_kernel

if TYPE_CHECKING:
    from kernelviz.methods.theory.counterexample import Counterexample
    from kernelviz.methods.theory.mercer import Mercer
    from kernelviz.methods.theory.random_features import RandomFeatures


def _whole(name: str, value: Any, least: int, most: int) -> int:
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        raise KernelvizError(f"{name} must be a whole number from {least} to {most:,}.")
    return int(value)


def _space(dim: int) -> Points:
    return as_points(np.zeros((1, _whole("dim", dim, 1, 100_000))))


def random_features(k: Kernel | str, count: int, dim: int, seed: int = 0) -> RandomFeatures:
    """A function φ of rows with `dim` columns, with `count` features: φ(X)φ(Z)ᵀ ≈ k(X, Z)."""
    from kernelviz.methods.theory.random_features import random_features_of

    space = _space(dim)
    count = _whole("count", count, 1, 10**8 // dim)
    return random_features_of(as_kernel(k), space, count, _whole("seed", seed, 0, 2**63))


def mercer(
    k: Kernel | str,
    uniform: tuple[float, float] | None = None,
    normal: tuple[float, float] | None = None,
) -> Mercer:
    """The eigenpairs of a kernel of one column, under a uniform or a normal density."""
    from kernelviz.methods.theory.mercer import Density, InputLine, mercer_of

    try:
        ((first, second),) = (map(float, each) for each in (uniform, normal) if each is not None)
    except (TypeError, ValueError):
        raise KernelvizError("Give either uniform=(a, b) or normal=(mean, sd).") from None
    return mercer_of(as_kernel(k), InputLine(_space(1)), Density(first, second, normal is not None))


def find_counterexample(k: Kernel | str, dim: int = 2) -> Counterexample | None:
    """A few round points and coefficients with cᵀKc < 0. None is no proof of validity."""
    from kernelviz.methods.theory import counterexample

    with single_threaded():
        return counterexample.find_counterexample(as_kernel(k), _space(dim))
