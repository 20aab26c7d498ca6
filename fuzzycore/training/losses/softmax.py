"""Log loss for any number of classes, each with a score of its own."""

import numpy as np
from numpy import float32

from fuzzycore.model.inference import softmax
from fuzzycore.training.blocks import BLOCK
from fuzzycore.training.elementary import ONE, ZERO, exp, log
from fuzzycore.training.losses.loss import Block, Loss
from fuzzycore.training.measures import LOG_LOSS, log_losses


def _kernel(
    scores: Block,
    targets: Block,
    weight: Block,
    slopes: Block,
    curvatures: Block,
    outputs: int,
    setting: float,
) -> float32:
    # Until the last loop, the curvatures of the first two classes hold each row's top score and its total share.
    top, total, loss = 0, BLOCK, ZERO
    for row in range(BLOCK):
        curvatures[top + row] = scores[row]
    for start in range(BLOCK, outputs * BLOCK, BLOCK):
        for row in range(BLOCK):
            curvatures[top + row] = max(curvatures[top + row], scores[start + row])
    for row in range(BLOCK):
        curvatures[total + row] = ZERO
    for start in range(0, outputs * BLOCK, BLOCK):
        for row in range(BLOCK):
            behind = curvatures[top + row] - scores[start + row]
            slopes[start + row] = exp(-behind)
            loss += weight[row] * targets[start + row] * behind
        for row in range(BLOCK):
            curvatures[total + row] += slopes[start + row]
    for row in range(BLOCK):
        loss += weight[row] * log(curvatures[total + row])
        curvatures[total + row] = ONE / curvatures[total + row]
    for start in range(0, outputs * BLOCK, BLOCK):
        for row in range(BLOCK):
            slopes[start + row] *= curvatures[total + row]
    for start in range((outputs - 1) * BLOCK, -BLOCK, -BLOCK):
        for row in range(BLOCK):
            chance, behind = slopes[start + row], curvatures[top + row] - scores[start + row]
            slope = chance - targets[start + row]
            slopes[start + row] = weight[row] * slope
            # A class that is far behind has hardly any curvature, and would pull a Newton step far too far.
            curvatures[start + row] = weight[row] * max(chance, -slope / (float32(2) + behind))
    return loss


class Softmax(Loss):
    measure = LOG_LOSS
    kernel = _kernel
    ridge = 0.15

    def __init__(self, truth: np.ndarray, weight: np.ndarray) -> None:
        self.outputs = int(truth.max()) + 1

    def targets(self, truth: np.ndarray) -> np.ndarray:
        return truth == np.arange(self.outputs)[:, None]

    def expected(self, scores: np.ndarray) -> np.ndarray:
        return softmax(scores)

    def misses(self, answers: np.ndarray, truth: np.ndarray) -> np.ndarray:
        return -np.expm1(-log_losses(answers, truth))
