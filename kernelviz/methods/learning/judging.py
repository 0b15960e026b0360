"""Scores a candidate by leave-one-out within neighbourhoods, on rows that did not train it."""

from collections.abc import Sequence

import numpy as np

from kernelviz.methods.learning.candidate import SIZES, Candidate
from kernelviz.methods.learning.objectives import projected_inverse
from kernelviz.methods.scoring.calibration import calibrated
from kernelviz.methods.solvers.neighbourhoods import neighbourhoods
from kernelviz.parallel import parallel_map

_MOST_BLOCKS = 14


def blocks_for(candidate: Candidate, block_rows: int) -> list[np.ndarray]:
    rows = np.arange(len(candidate.examples))
    blocks = neighbourhoods(candidate.embedded(candidate.warped(rows)), block_rows)
    return blocks[:: 1 + (len(blocks) - 1) // _MOST_BLOCKS]


def losses(
    candidate: Candidate, blocks: Sequence[np.ndarray], is_training: np.ndarray
) -> np.ndarray:
    """For each row of the blocks, its squared error in the target's own units, or Brier score.

    The probabilities are calibrated on the rows that trained the candidate.
    """
    examples = candidate.examples
    y, level, unit = examples.outputs(candidate.is_log)
    noise = float(np.exp(candidate.theta["noise"]))

    def left_out(rows: np.ndarray) -> np.ndarray:
        inverse = projected_inverse(candidate.matrix(rows)[0], noise)
        alpha = inverse @ y[rows].astype(inverse.dtype)
        if examples.groups is None:
            return y[rows] - alpha / inverse.diagonal()[:, None]
        for group in np.unique(groups := examples.groups[rows]):
            own = groups == group  # Without a block B of rows, their residuals are (P_BB)⁻¹α_B.
            alpha[own] = np.linalg.lstsq(inverse[np.ix_(own, own)], alpha[own], 1e-6)[0]
        return y[rows] - alpha

    outputs, rows = np.concatenate(parallel_map(left_out, blocks)), np.concatenate(blocks)
    if (is_class := examples.is_class) is not None:
        known = is_training[rows]
        calibration = calibrated(outputs[known], is_class[rows[known]])
        return np.square(calibration.probabilities(outputs) - is_class[rows]).sum(axis=1)
    actual, plain_level, plain_unit = examples.outputs(False)
    if candidate.is_log:
        outputs = (np.exp(np.minimum(level + unit * outputs, 300)) - plain_level) / plain_unit
    return np.square(np.clip(outputs - actual[rows], -1e50, 1e50))[:, 0]


def resized(candidate: Candidate, rows: np.ndarray) -> Candidate:
    """With the kernel and the noise multiplied alike, by yᵀ(K + λI)⁻¹y/n on these rows.

    No prediction changes, but the two become the likeliest covariance and noise.
    """
    y, theta = candidate.examples.outputs(candidate.is_log)[0][rows], candidate.theta
    inverse = projected_inverse(candidate.matrix(rows)[0], float(np.exp(theta["noise"])))
    shift = np.log(max(np.vdot(y, inverse @ y) / y.size, 1e-6))
    return candidate.with_theta(**{name: theta[name] + shift for name in theta.keys() & SIZES})
