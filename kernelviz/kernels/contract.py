"""Checks what every kernel promises, by comparing each hook with the kernel's own values."""

from collections.abc import Iterator
from contextlib import suppress
from math import inf
from typing import Any

import numpy as np

from kernelviz.errors import KernelvizError
from kernelviz.kernels import tree
from kernelviz.kernels.base import Kernel, dimension, features_of
from kernelviz.kernels.code import source_of
from kernelviz.kernels.formula import formula_of
from kernelviz.kernels.gradient import tape_of
from kernelviz.kernels.pairs import Pairs
from kernelviz.kernels.points import Points
from kernelviz.kernels.registry import by_name
from kernelviz.kernels.text import parse

_ROWS, _WIDTHS, _SPREADS, _DRAWS = 120, (1, 2, 3, 8), (1.0, 0.2, 5.0), 20_000


class ContractError(AssertionError):
    """A kernel breaks the contract. The message says how."""


def check_kernel(kernel: Kernel, X: Any = None) -> None:
    """Raise ContractError if a hook or a claim of `kernel` disagrees with its values.

    It tries the rows X, or else random rows of several widths and spreads. A claim of validity is
    also tried along each parameter's slider. Passing is evidence of validity, not proof.
    """
    _require(
        isinstance(kernel, Kernel), "check_kernel takes a kernel, such as Box(), not its class"
    )
    formula_of(kernel)
    called = (node for _, node in tree.walk(kernel) if node.name or not node.children)
    if all(by_name().get(node.name) is type(node) for node in called):
        twin = parse(str(kernel))
        _require(twin == kernel and hash(twin) == hash(kernel), "its text reads back differently")
    with np.errstate(all="ignore"):
        for points in _samples(kernel) if X is None else [kernel.read(X)]:
            K = kernel(points)
            _check_values(kernel, points, K)
            for variant in _variants(kernel):
                with suppress(KernelvizError):  # It may have no values with these parameters.
                    _check_claims(variant, points)
            if not points.has_items:
                some = points.take(slice(20))
                _check_gradients(kernel, some)
                _check_other_forms(kernel, some, K[:20, :20])


def _require(holds: Any, breach: str) -> None:
    if not holds:
        raise ContractError(f"The kernel breaks the contract: {breach}.")


def _same(
    found: Any, expected: Any, what: str, tolerance: float = 1e-7, floor: float = 0.0
) -> None:
    allowed = tolerance * np.abs(expected).max() + floor
    is_same = np.shape(found) == np.shape(expected) and np.abs(found - expected).max() <= allowed
    _require(is_same, f"{what} does not agree with its values")


def _samples(kernel: Kernel) -> list[Points]:
    """Those on which it has values. A block may need certain columns, or positive input."""
    rng, found, failure = np.random.default_rng(0), [], None
    for X in (s * rng.normal(size=(_ROWS, width)) for width in _WIDTHS for s in _SPREADS):
        for rows in (X, np.abs(X)):
            try:
                kernel(rows)
            except (KernelvizError, IndexError) as error:
                failure = error
            else:
                found.append(kernel.read(rows))
                break
    _require(found, f"it has no values on random rows, so pass it rows that suit it ({failure})")
    return found


def _variants(kernel: Kernel) -> Iterator[Kernel]:
    yield kernel
    for name, spec in kernel.parameters().items():
        along = (np.geomspace if spec.log else np.linspace)(spec.low, spec.high, 4)
        for value in spec.choices or (along.round() if spec.whole else along):
            with suppress(KernelvizError):
                yield kernel.with_value(name, value)


def _check_values(kernel: Kernel, points: Points, K: np.ndarray) -> None:
    half, floor = len(points) // 2, 1e-9 * np.abs(K).max()
    part = Pairs(points.take(slice(half + 1)), points.take(slice(half, None))).of(kernel)
    _same(part, K[: half + 1, half:], "its matrix on other rows, or a second time,", floor=floor)
    _same(kernel.diag(points), K.diagonal(), "its diagonal", floor=floor)
    if (log := kernel.logarithm(Pairs(points, points))) is not None:
        _same(np.exp(log), K, "its logarithm")
    if not points.has_items and all(node.is_stationary for _, node in tree.walk(kernel)):
        _same(kernel(points.with_values(points.values + 0.3)), K, "its claim to be stationary")


def _check_claims(kernel: Kernel, points: Points) -> None:
    """The whole matrix is evaluated here, since `gram` trusts a claim of symmetry."""
    pairs = Pairs(points, points)
    K = pairs.of(kernel)
    if not np.abs(K).max() < 1e100:
        return
    floor = 1e-8 * np.linalg.norm(K)
    if kernel.surely_symmetric or kernel.valid_by_construction:
        _require(np.abs(K - K.T).max() <= floor, f"{kernel} claims to be symmetric, and is not")
    if kernel.valid_by_construction:
        least, columns = np.linalg.eigvalsh(K)[0], points.values.shape[1]
        found = f"has an eigenvalue of {least:.3g} on rows of width {columns}"
        _require(least >= -floor, f"{kernel} claims to be valid, but {found}")


def _check_gradients(kernel: Kernel, points: Points) -> None:
    weights = np.random.default_rng(0).normal(size=(len(points), len(points)))
    tape, pairs = tape_of(kernel, points), Pairs(points, points)
    found = tape.gradients(weights)
    free = [
        n for n in kernel.parameters() if np.iterable(getattr(kernel, n)) or not kernel.is_locked(n)
    ]
    for name, expected in kernel.differences(pairs, weights, free).items():
        _require(((), name) in found, f"it has no gradient for {name}")
        floor = 1e-5 * np.abs(tape.values).max()
        _same(found[(), name], expected, f"its gradient for {name}", 1e-3, floor)


def _check_other_forms(kernel: Kernel, points: Points, K: np.ndarray) -> None:
    """Its feature map, its spectral density and its exported code, where it has them."""
    from scipy.spatial.distance import cdist
    from sklearn.preprocessing import PolynomialFeatures

    X = points.values
    with suppress(KernelvizError):
        if dimension(kernel, points) < inf:
            phi = features_of(kernel, points).values
            _same(phi @ phi.T, K, "its feature map")
    with suppress(KernelvizError):
        if kernel.valid_by_construction:
            omega = kernel.frequencies(points.take(slice(1)), _DRAWS, np.random.default_rng(0))
            mean = np.cos((X - X[0]) @ omega.T).mean(axis=1)
            _same(K[0, 0] * mean, K[0], "its spectral density", 5 / _DRAWS**0.5)
    with suppress(KernelvizError):
        names = {"np": np, "cdist": cdist, "PolynomialFeatures": PolynomialFeatures}
        exec(source_of(kernel, points), names)
        _same(names["kernel"](X, X), K, "its exported code", 1e-6)
