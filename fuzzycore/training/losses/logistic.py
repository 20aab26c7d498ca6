"""Log loss for two classes, whose one score is the log odds of the second."""

import numpy as np
from numpy import float32

from fuzzycore.training.blocks import BLOCK
from fuzzycore.training.elementary import ONE, ZERO, exp, log
from fuzzycore.training.losses.loss import Block
from fuzzycore.training.losses.softmax import Softmax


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
        odds, target = scores[row], targets[row]
        lesser = exp(-abs(odds))
        likelier = ONE / (ONE + lesser)
        slope = (likelier if odds > ZERO else lesser * likelier) - target
        slopes[row] = weight[row] * slope
        # A row that is badly wrong has hardly any curvature, and would pull a Newton step far too far.
        curvatures[row] = weight[row] * max(
            lesser * likelier * likelier, abs(slope) / (float32(2) + abs(odds))
        )
        loss += weight[row] * (max(odds, ZERO) - target * odds + log(ONE + lesser))
    return loss


class Logistic(Softmax):
    kernel = _kernel

    def __init__(self, truth: np.ndarray, weight: np.ndarray) -> None:
        """One score serves both classes."""

    def targets(self, truth: np.ndarray) -> np.ndarray:
        return truth[None] == 1

    def expected(self, scores: np.ndarray) -> np.ndarray:
        return (1 + np.tanh(scores / 2)) / 2

    def answers(self, scores: np.ndarray) -> np.ndarray:
        return np.concatenate([np.zeros_like(scores), scores])
