"""Gamma deviance, for positive amounts whose errors are in proportion to them. The score is the log of the mean."""

import numpy as np
from numpy import float32

from fuzzycore.training.blocks import BLOCK
from fuzzycore.training.elementary import ONE, ZERO, exp, log
from fuzzycore.training.losses.loss import Block, LogLinkLoss
from fuzzycore.training.measures import mean_measure


def _kernel(
    scores: Block,
    targets: Block,
    weight: Block,
    slopes: Block,
    curvatures: Block,
    outputs: int,
    setting: float,
) -> float32:
    """Targets are amounts over their mean."""
    loss = ZERO
    for row in range(BLOCK):
        log_ratio = log(max(targets[row], float32(1e-30))) - scores[row]
        ratio = exp(log_ratio)
        slopes[row] = weight[row] * (ONE - ratio)
        # The true curvature is the ratio. Far below 1 it would let a Newton step overshoot, and its mean is 1.
        curvatures[row] = weight[row] * (ONE + ratio) / float32(2)
        loss += weight[row] * (ratio - ONE - log_ratio)
    return loss


def _deviances(answers: np.ndarray, truth: np.ndarray) -> np.ndarray:
    ratios = truth / answers[0]
    return 2 * (ratios - 1 - np.log(ratios))


class Gamma(LogLinkLoss):
    measure = mean_measure("gamma_deviance", _deviances)
    kernel = _kernel
    # The kernel's exp and log resolve no smaller relative variance.
    dispersion = (1e-6, 1e30)
    ridge = 0.5
    error_power = 1.0

    def __init__(self, truth: np.ndarray, weight: np.ndarray) -> None:
        self.mean = float(np.average(truth, weights=weight))
        self.centre = float(np.log(self.mean))

    def targets(self, truth: np.ndarray) -> np.ndarray:
        return truth[None] / self.mean

    def level(self, scores: np.ndarray, truth: np.ndarray, weight: np.ndarray) -> float:
        return np.log(np.average(truth / self.answers(scores)[0], weights=weight))

    def misses(self, answers: np.ndarray, truth: np.ndarray) -> np.ndarray:
        return np.abs(truth / answers[0] - 1)
