"""The loss near some scores as a quadratic, which refits amounts and says how uncertain they are."""

from ctypes import CFUNCTYPE, c_double, c_float, c_int64, c_void_p
from typing import NamedTuple

import numpy as np

from fuzzycore.training.blocks import Rows, blocked
from fuzzycore.training.losses.loss import Loss

_KERNEL = CFUNCTYPE(c_float, *[c_void_p] * 5, c_int64, c_double)
# The precision of a prior on each coefficient. It only keeps those finite that the rows do not determine.
_RIDGE = 0.01
Z_95 = 1.96


class Design(NamedTuple):
    """Functions of the rows that each add to one score."""

    functions: np.ndarray  # (functions, rows)
    outputs: np.ndarray  # the score that each adds to

    def joined(self, other: "Design") -> "Design":
        return Design(*map(np.concatenate, zip(self, other, strict=True)))

    def scores(self, coefficients: np.ndarray, count: int) -> np.ndarray:
        return (coefficients * (self.outputs == np.arange(count)[:, None])) @ self.functions


class Estimate(NamedTuple):
    """The coefficients that fit the rows best, and estimates of their covariance."""

    coefficients: np.ndarray
    covariances: np.ndarray  # (estimates, functions, functions)

    def bounds(self, contrasts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """95% intervals for sums of the coefficients, given as (sums, functions), by the largest variance."""
        variances = ((contrasts @ self.covariances) * contrasts).sum(axis=2).max(axis=0)
        middle, margin = contrasts @ self.coefficients, Z_95 * np.sqrt(np.maximum(variances, 0))
        return middle - margin, middle + margin


class Quadratic:
    """Each row's slope and curvature at the kernel's `scores`, in nats, as (outputs, rows), and the `loss`."""

    def __init__(self, loss: Loss, rows: Rows, scores: np.ndarray, for_classes: bool) -> None:
        outputs, count = scores.shape
        blocks, kernel = blocked(scores, outputs, count), _KERNEL(rows.loss.address)
        found = np.zeros((2, *blocks.shape), np.float32)
        places = [
            (each.ctypes.data + each.strides[0] * np.arange(len(blocks))).tolist()
            for each in (blocks, rows.targets, rows.weight, *found)
        ]
        self.loss = total = sum(
            kernel(*each, outputs, rows.loss.setting) for each in zip(*places, strict=True)
        )
        dispersion = np.clip(2 * total / rows.total, rows.loss.least_dispersion, rows.loss.most_dispersion)
        found = found.transpose(0, 2, 1, 3).reshape(2, outputs, -1)[..., :count].astype(float)
        self.scores, (self.slopes, self.curvatures) = scores, found / dispersion
        if for_classes:
            # The kernel gives rows that are badly wrong more curvature than they have.
            chances = loss.expected(scores).clip(1e-12, 1 - 1e-12)
            self.curvatures = rows.weight.ravel()[:count] * chances * (1 - chances * (outputs == 1))

    def estimate(self, design: Design, blocks: np.ndarray | None = None) -> Estimate:
        """One Newton step. The covariance is the loss's own, White's, and with `blocks` that between them.

        The first is too small where errors differ in size, the second for a rule with few rows, and both where
        rows depend on each other.
        """
        functions, outputs = design
        weighted = functions * self.curvatures[outputs]
        hessian = weighted @ functions.T * (outputs == outputs[:, None])
        if len(self.scores) > 1:
            shared = weighted / np.sqrt(self.curvatures.sum(axis=0) + 1e-300)
            hessian -= shared @ shared.T
        inverse = np.linalg.inv(hessian + (_RIDGE + 1e-10 * hessian.max()) * np.eye(len(hessian)))
        pull = self._curved(self.scores) - self.slopes
        coefficients = inverse @ (functions @ pull.T)[np.arange(len(outputs)), outputs]
        slopes = functions * (self._curved(design.scores(coefficients, len(self.scores))) - pull)[outputs]
        count = functions.shape[1]
        spreads = [hessian, slopes @ slopes.T * count / max(count - len(outputs), 1)]
        if blocks is not None:
            sums = np.array([np.bincount(blocks, each) for each in slopes])
            spreads.append(sums @ sums.T * (1 + 3 / len(np.unique(blocks))))
        return Estimate(coefficients, inverse @ np.array(spreads) @ inverse)

    def _curved(self, scores: np.ndarray) -> np.ndarray:
        """Each row's Hessian times its scores."""
        curved = self.curvatures * scores
        if len(scores) == 1:
            return curved
        return curved - self.curvatures * curved.sum(axis=0) / (self.curvatures.sum(axis=0) + 1e-300)
