"""Poisson deviance, for counts. The score is the log of the mean, so each rule multiplies it by a factor."""

import numpy as np
from numpy import float32

from fuzzycore.errors import InputError
from fuzzycore.training.blocks import BLOCK
from fuzzycore.training.elementary import ZERO, exp, log
from fuzzycore.training.losses.loss import Block, LogLinkLoss
from fuzzycore.training.measures import mean_measure

# Beyond this mean, float32 cannot resolve Poisson's own variance.
_LARGEST_MEAN = 1e5


def _kernel(
    scores: Block,
    targets: Block,
    weight: Block,
    slopes: Block,
    curvatures: Block,
    outputs: int,
    setting: float,
) -> float32:
    """Targets are rates over their mean, and the `setting` is the mean count in the kernel's unit."""
    loss = ZERO
    for row in range(BLOCK):
        count, rows = targets[row], float32(setting) * weight[row]
        mean = exp(scores[row])
        slopes[row] = rows * (mean - count)
        # Under a mean that is far too small, the true curvature would let a Newton step overshoot.
        curvatures[row] = rows * max(mean, (count - mean) / float32(4))
        loss += rows * (mean - count + count * (log(max(count, float32(1e-30))) - scores[row]))
    return loss


def counts_and_exposures(truth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return (truth[:, 0], truth[:, 1]) if truth.ndim == 2 else (truth, np.ones(len(truth)))


def deviances(means: np.ndarray, counts: np.ndarray) -> np.ndarray:
    return 2 * (means - counts + counts * np.log(np.maximum(counts, 1e-300) / means))


def _deviances(answers: np.ndarray, truth: np.ndarray) -> np.ndarray:
    counts, exposures = counts_and_exposures(truth)
    return deviances(answers[0] * exposures, counts)


class Poisson(LogLinkLoss):
    """With exposures it is the loss of the rates, each times its exposure. That equals an offset of log(exposure)."""

    measure = mean_measure("poisson_deviance", _deviances)
    kernel = _kernel
    # Real counts often vary more than Poisson's law says.
    dispersion = (1.0, 1e30)
    ridge = 0.5
    error_power = 0.5

    def __init__(self, truth: np.ndarray, weight: np.ndarray) -> None:
        counts, exposures = self._parts(truth)
        if not counts.any():
            raise InputError("Every count is 0, so there is no rate to learn.")
        self.mean_count = float(np.average(counts, weights=weight))
        self.mean_exposure = float(np.average(exposures, weights=weight))
        self.centre = float(np.log(self.mean_count / self.mean_exposure))
        # The kernel counts in a unit in which the dispersion is at least 1. Usually that is one count. It is less for
        # rates and amounts, which are no whole numbers, and for counts that vary less than Poisson's law says.
        pearson = np.average(self.exposures(truth) * (self.targets(truth)[0] - 1) ** 2, weights=weight)
        unit = min(min(1.0, counts[counts > 0].min()) / self.mean_count, pearson)
        self.setting = 1 / max(float(unit), 1 / _LARGEST_MEAN)

    def exposures(self, truth: np.ndarray) -> np.ndarray:
        return self._parts(truth)[1] / self.mean_exposure

    def targets(self, truth: np.ndarray) -> np.ndarray:
        return self._parts(truth)[0][None] / self.mean_count / self.exposures(truth)

    def level(self, scores: np.ndarray, truth: np.ndarray, weight: np.ndarray) -> float:
        counts, exposures = self._parts(truth)
        return np.log(max(weight @ counts / (weight @ (exposures * self.answers(scores)[0])), 1e-9))

    def misses(self, answers: np.ndarray, truth: np.ndarray) -> np.ndarray:
        counts, exposures = self._parts(truth)
        return np.abs(answers[0] * exposures - counts) / self.mean_count

    def _parts(self, truth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return counts_and_exposures(truth)
