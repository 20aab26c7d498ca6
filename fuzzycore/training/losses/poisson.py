"""Poisson deviance, for counts. The score is the log of the mean, so each rule multiplies it by a factor."""

import numpy as np
from numpy import float32

from fuzzycore.errors import InputError
from fuzzycore.training.blocks import BLOCK
from fuzzycore.training.elementary import ZERO, exp, log
from fuzzycore.training.losses.loss import Block, DispersedLoss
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
    """Targets are counts over their mean, which is the `setting`."""
    loss = ZERO
    for row in range(BLOCK):
        count, rows = targets[row], float32(setting) * weight[row]
        mean = exp(scores[row])
        slopes[row] = rows * (mean - count)
        # Under a mean that is far too small, the true curvature would let a Newton step overshoot.
        curvatures[row] = rows * max(mean, (count - mean) / float32(4))
        loss += rows * (mean - count + count * (log(max(count, float32(1e-30))) - scores[row]))
    return loss


def _deviances(answers: np.ndarray, truth: np.ndarray) -> np.ndarray:
    return 2 * (answers[0] - truth + truth * np.log(np.maximum(truth, 1e-300) / answers[0]))


class Poisson(DispersedLoss):
    link = "log"
    measure = mean_measure("poisson_deviance", _deviances)
    kernel = _kernel
    # Real counts often vary more than Poisson's law says, and hardly ever less.
    dispersion = (1.0, 1e30)
    ridge = 0.5

    def __init__(self, truth: np.ndarray, weight: np.ndarray) -> None:
        if truth.min() < 0 or not truth.any():
            raise InputError(
                f"Poisson loss needs counts of 0 or more, not all 0, but the least is {truth.min():g}."
            )
        self.setting = float(np.average(truth, weights=weight))
        self.centre = float(np.log(self.setting))

    def targets(self, truth: np.ndarray) -> np.ndarray:
        return truth[None] / self.setting

    def expected(self, scores: np.ndarray) -> np.ndarray:
        return np.exp(scores)

    def answers(self, scores: np.ndarray) -> np.ndarray:
        return np.exp(self.centre + scores)

    def misses(self, answers: np.ndarray, truth: np.ndarray) -> np.ndarray:
        return np.abs(answers[0] - truth) / self.setting
