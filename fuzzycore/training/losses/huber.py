"""Huber's loss: squared for usual errors and linear for large ones, so that outliers pull no harder than those."""

from functools import partial

import numpy as np
from numpy import float32

from fuzzycore.hyperparameters import HUBER_THRESHOLD, LEAST_HUBER_ERROR, WINSORISED_ERRORS
from fuzzycore.model.outcome import Outcome
from fuzzycore.training.blocks import BLOCK
from fuzzycore.training.elementary import ZERO
from fuzzycore.training.losses.loss import Block, Loss
from fuzzycore.training.measures import MAE, RMSE, Measure
from fuzzycore.training.robust import robust_scale, target_scale, weighted_quantile

# An outcome pulls no harder from further away, but it would swamp the other rows' loss. So targets are clipped this
# many times their scale from the median at first, and then this many beyond the pilot model's predictions.
_FIRST_REACH, _REACH = 30, 5


def _kernel(
    scores: Block,
    targets: Block,
    weight: Block,
    slopes: Block,
    curvatures: Block,
    outputs: int,
    setting: float,
) -> float32:
    """The `setting` is the size of error from which the loss is linear."""
    loss, threshold = ZERO, float32(setting)
    for row in range(BLOCK):
        residual = scores[row] - targets[row]
        slope = min(max(residual, -threshold), threshold)
        slopes[row] = weight[row] * slope
        # The linear part has no curvature. This is the weight of iteratively reweighted least squares.
        curvatures[row] = weight[row] * threshold / max(abs(residual), threshold)
        loss += weight[row] * slope * (residual - slope / float32(2))
    return loss


def _winsorised_errors(most: float, answers: np.ndarray, truth: np.ndarray, weight: np.ndarray) -> np.ndarray:
    return RMSE.tally(np.clip(answers - truth, -most, most), np.zeros(len(truth)), weight)


class Huber(Loss):
    """What counts as a large error follows from the errors of a pilot model, and not from the target's own spread."""

    kernel = _kernel
    ridge = 0.3
    adapts = True

    def __init__(self, truth: np.ndarray, weight: np.ndarray) -> None:
        self.centre, self.scale = float(weighted_quantile(truth, 0.5, weight)), target_scale(truth, weight)
        self.reach = np.array([-_FIRST_REACH, _FIRST_REACH])
        self._expect_errors_of(1.0)

    @classmethod
    def reported(cls, outcome: Outcome) -> Measure:
        return MAE

    def adapt(self, answers: np.ndarray, truth: np.ndarray, weight: np.ndarray) -> None:
        scores = (answers[0] - self.centre) / self.scale
        self.reach = np.array([scores.min() - _REACH, scores.max() + _REACH])
        size = robust_scale(truth - answers[0], weight, 0.5) / self.scale
        self._expect_errors_of(max(size, LEAST_HUBER_ERROR))

    def _expect_errors_of(self, size: float) -> None:
        """Outliers would inflate the dispersion, and with it hide from the pick what a rule gains on other rows."""
        self.setting, self.dispersion = HUBER_THRESHOLD * size, (1e-8, 2 * size**2)
        tally = partial(_winsorised_errors, WINSORISED_ERRORS * size * self.scale)
        self.measure = Measure("winsorised_rmse", tally, RMSE.value, for_classes=False)

    def targets(self, truth: np.ndarray) -> np.ndarray:
        return np.clip((truth[None] - self.centre) / self.scale, *self.reach)

    def expected(self, scores: np.ndarray) -> np.ndarray:
        return scores

    def blended(self, targets: np.ndarray, scores: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """An outlier first moves in to the threshold, or it would pull as hard as ever while other rows pull less."""
        near = np.clip(targets, scores - self.setting, scores + self.setting)
        return super().blended(np.where(shares > 0, near, targets), scores, shares)

    def misses(self, answers: np.ndarray, truth: np.ndarray) -> np.ndarray:
        return np.minimum(np.abs(answers[0] - truth) / self.scale, self.setting)

    def mean_loss(self, measured: float) -> float:
        return measured**2

    def error(self, cost: np.ndarray) -> np.ndarray:
        """The root of twice the mean loss. The cost is its log up to the greatest dispersion, and linear beyond."""
        beyond = np.maximum(cost - 0.5 - np.log(self.dispersion[1]) / 2, 0)
        return np.exp(np.minimum(cost - 0.5, np.log(self.dispersion[1]) / 2)) * np.sqrt(1 + 2 * beyond)

    def cost(self, error: np.ndarray) -> np.ndarray:
        dispersion = np.minimum(error**2, self.dispersion[1])
        return (error**2 / dispersion + np.log(dispersion)) / 2
