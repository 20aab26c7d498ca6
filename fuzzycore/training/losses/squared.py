"""Squared error, which estimates the mean of a number with normal errors."""

import numpy as np
from numpy import float32

from fuzzycore.training.blocks import BLOCK
from fuzzycore.training.elementary import ZERO
from fuzzycore.training.losses.loss import Block, DispersedLoss
from fuzzycore.training.measures import RMSE
from fuzzycore.training.robust import positive_scale


def _kernel(
    scores: Block,
    targets: Block,
    weight: Block,
    slopes: Block,
    curvatures: Block,
    outputs: int,
    setting: float,
) -> float32:
    loss = ZERO
    for row in range(BLOCK):
        residual = scores[row] - targets[row]
        slopes[row] = weight[row] * residual
        loss += weight[row] * residual * residual
    for row in range(BLOCK):
        curvatures[row] = weight[row]
    return loss / float32(2)


class Squared(DispersedLoss):
    measure = RMSE
    kernel = _kernel
    # A target counts as matched exactly once the error falls to this share of its variance.
    dispersion = (1e-8, 1e30)
    ridge = 0.3

    def __init__(self, truth: np.ndarray, weight: np.ndarray) -> None:
        self.centre = float(np.average(truth, weights=weight))
        spread = RMSE(np.full((1, len(truth)), self.centre), truth, weight)
        self.scale = positive_scale(spread, self.centre)

    def targets(self, truth: np.ndarray) -> np.ndarray:
        return (truth[None] - self.centre) / self.scale

    def expected(self, scores: np.ndarray) -> np.ndarray:
        return scores

    def misses(self, answers: np.ndarray, truth: np.ndarray) -> np.ndarray:
        return np.abs(answers[0] - truth) / self.scale

    def mean_loss(self, measured: float) -> float:
        return measured**2
