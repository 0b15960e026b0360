"""What Learn trains is the kernel that it hands over, and its gradients are true."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import kernelviz as kv
from kernelviz.data.from_python import as_table
from kernelviz.data.preparation import prepare
from kernelviz.document.opening import WHOLE_TABLE, open_table
from kernelviz.methods.learning import proposals
from kernelviz.methods.learning.assembly import assembled
from kernelviz.methods.learning.examples import Examples
from kernelviz.methods.learning.objectives import batch_gradients

COUNT = 70
ROWS = np.arange(COUNT)


def full_candidate(nu, classes=0):
    """Has every part, and comes with the points in the order of its own rows."""
    rng = np.random.default_rng(0)
    a, b, c = rng.normal(size=(3, COUNT))
    y = np.sin(a) + (b > 0.3) + 0.1 * rng.normal(size=COUNT)
    y = np.array(list("pqr"))[np.argsort(np.argsort(y)) * classes // COUNT] if classes else y
    frame = {"a": a, "b": 50 * np.exp(b), "kind": rng.choice(list("uvw"), COUNT), "c": c, "y": y}
    document = open_table(as_table(pd.DataFrame(frame)), WHOLE_TABLE)
    data = prepare(document.table, document.preparation)
    examples = Examples.of(data.points, data.target)
    steps = proposals.with_ranks, proposals.with_jumps, proposals.with_laplacian
    grown = proposals.together(*steps, proposals.with_additive, proposals.with_directions)
    found = replace(grown(proposals.first(examples), ROWS), nu=nu)
    moved = {name: v + 0.1 * rng.normal(size=v.shape) for name, v in found.theta.items()}
    points = data.points.with_values(examples.centres + examples.spreads * examples.x)
    return found.with_theta(**moved), points


@pytest.mark.parametrize("nu", [0.5, 1.5, 2.5, np.inf])
def test_the_assembled_kernel_is_the_one_that_was_trained(nu):
    candidate, points = full_candidate(nu)
    kernel, lam = assembled(candidate)
    variance = candidate.examples.target.values.var()
    assert kernel(points) == pytest.approx(variance * candidate.matrix(ROWS)[0], rel=5e-3)
    assert lam == pytest.approx(variance * np.exp(candidate.theta["noise"]), rel=1e-3)
    assert kernel.valid_by_construction and kv.parse(str(kernel)) == kernel
    assert all(name in str(kernel) for name in ("stretch", "directions", "laplacian", "additive"))


def loss_by_brute_force(candidate):
    y, theta = candidate.examples.outputs(False)[0], candidate.theta
    A = candidate.matrix(ROWS)[0].astype(float) + np.exp(theta["noise"]) * np.eye(COUNT)
    if candidate.objective == "likelihood":  # Of the contrasts, which an intercept cannot move.
        contrasts = np.linalg.svd(np.ones((1, COUNT)))[2][1:]
        A, y = contrasts @ A @ contrasts.T, contrasts @ y
        fit = np.vdot(y, np.linalg.solve(A, y)) / y.shape[1]
        return (fit + np.linalg.slogdet(A)[1]) / (2 * COUNT)
    bordered = np.block([[A, np.ones((COUNT, 1))], [np.ones(COUNT), 0]])
    padded, left_out = np.vstack([y, 0 * y[:1]]), np.empty_like(y)
    for row in ROWS:
        rest = np.delete(np.arange(COUNT + 1), row)
        weights = np.linalg.solve(bordered[np.ix_(rest, rest)], padded[rest])
        left_out[row] = bordered[row, rest] @ weights
    if candidate.examples.is_class is None:
        return np.square(y - left_out).mean() / 2
    logits = np.exp(theta["slope"]) * left_out + theta["biases"]
    logits = np.hstack([0 * logits, logits]) if y.shape[1] == 1 else logits
    return (np.log(np.exp(logits).sum(axis=1)) - logits[candidate.examples.is_class]).mean()


@pytest.mark.parametrize(
    ("nu", "classes", "by_loo"),
    [(0.5, 0, False), (1.5, 0, True), (2.5, 3, False), (np.inf, 2, True), (1.5, 3, True)],
)
def test_gradients_agree_with_differences(nu, classes, by_loo):
    candidate = full_candidate(nu, classes)[0]
    candidate = proposals.by_leave_one_out(candidate, ROWS) if by_loo else candidate
    gradients, rng = batch_gradients(candidate, ROWS, 1.0)[0], np.random.default_rng(1)
    for name, values in candidate.theta.items():
        step = 3e-3 * rng.normal(size=values.shape)
        up, down = (candidate.with_theta(**{name: values + sign * step}) for sign in (1, -1))
        expected = (loss_by_brute_force(up) - loss_by_brute_force(down)) / 2
        assert np.vdot(gradients[name], step) == pytest.approx(expected, 0.02, 3e-7), name
