"""The pinball loss, whose minimum leaves a given share of the outcomes below the prediction."""

from functools import partial

import numpy as np
from numpy import float32

from fuzzycore.model.outcome import Outcome
from fuzzycore.training.blocks import BLOCK
from fuzzycore.training.elementary import ONE, ZERO
from fuzzycore.training.losses.loss import Block, DispersedLoss, Loss
from fuzzycore.training.measures import Measure, mean_measure
from fuzzycore.training.robust import target_scale, weighted_quantile

# The loss's corner is rounded within this share of the target's scale.
CORNER = 1e-3
# Targets are clipped this many times their scale from the centre, which moves no quantile and suits float32.
_REACH = 1e3


def _kernel(
    scores: Block,
    targets: Block,
    weight: Block,
    slopes: Block,
    curvatures: Block,
    outputs: int,
    setting: float,
) -> float32:
    """The `setting` is the quantile."""
    loss, total, below, corner = ZERO, float32(1e-30), float32(setting), float32(CORNER)
    for row in range(BLOCK):
        residual = scores[row] - targets[row]
        side = min(max(residual / corner, -ONE), ONE)
        slopes[row] = weight[row] * ((ONE + side) / float32(2) - below)
        size = side * residual + corner * (ONE - side * side) / float32(2)
        loss += weight[row] * (size / float32(2) + (float32(0.5) - below) * residual)
        total += weight[row]
    # A row's loss has no curvature, but its expectation has: the density of the errors at 0 (Fisher scoring).
    # For normal errors that is about this function of the quantile, over the mean loss.
    balance = below * (ONE - below)
    density = float32(1.27) * balance * np.sqrt(balance) * total / (loss + float32(1e-30))
    for row in range(BLOCK):
        curvatures[row] = weight[row] * density
    return loss


def _pinball(quantile: float, answers: np.ndarray, truth: np.ndarray) -> np.ndarray:
    return (truth - answers[0]) * (quantile - (truth < answers[0]))


def _pinball_loss(quantile: float) -> Measure:
    return mean_measure("pinball_loss", partial(_pinball, quantile))


class Quantile(DispersedLoss):
    kernel = _kernel
    dispersion = (1e-8, 1e30)
    ridge = 0.3

    def __init__(self, truth: np.ndarray, weight: np.ndarray, quantile: float = 0.5) -> None:
        self.setting, self.measure = quantile, _pinball_loss(quantile)
        self.centre = float(weighted_quantile(truth, quantile, weight))
        self.scale = target_scale(truth, weight)

    @classmethod
    def made_for(cls, outcome: Outcome, truth: np.ndarray, weight: np.ndarray) -> Loss:
        assert outcome.quantile
        return cls(truth, weight, outcome.quantile)

    @classmethod
    def reported(cls, outcome: Outcome) -> Measure:
        assert outcome.quantile
        return _pinball_loss(outcome.quantile)

    def targets(self, truth: np.ndarray) -> np.ndarray:
        return np.clip((truth[None] - self.centre) / self.scale, -_REACH, _REACH)

    def expected(self, scores: np.ndarray) -> np.ndarray:
        """Outcomes that move towards their own quantile keep it, so soft targets serve as they do for a mean."""
        return scores

    def level(self, scores: np.ndarray, truth: np.ndarray, weight: np.ndarray) -> float:
        return weighted_quantile((self.targets(truth) - scores)[0], self.setting, weight)

    def misses(self, answers: np.ndarray, truth: np.ndarray) -> np.ndarray:
        return 0.5 / np.where(truth < answers[0], self.setting, 1 - self.setting)

    def mean_loss(self, measured: float) -> float:
        """The loss is in the unit of an error. Its square gains as much from a nat as squared error does."""
        return measured**2
