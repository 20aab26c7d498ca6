"""How well scores match the truth. Each measure takes scores as (outputs, rows), and the rows' weights."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

Function = Callable[[np.ndarray, np.ndarray, np.ndarray], float]


@dataclass(frozen=True)
class Measure:
    name: str
    function: Function
    higher_is_better: bool = True

    def __call__(self, scores: np.ndarray, truth: np.ndarray, weight: np.ndarray) -> float:
        return float(self.function(scores, truth, weight))


def confusion(scores: np.ndarray, truth: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """The weight of each true class (rows) and predicted class (columns)."""
    classes = len(scores)
    predicted = scores[1] > scores[0] if classes == 2 else scores.argmax(axis=0)
    return np.bincount(truth * classes + predicted, weight, classes * classes).reshape(classes, classes)


def row_losses(scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Each row's log loss, or its squared error."""
    if len(scores) == 1:
        return (scores[0] - truth) ** 2
    scores = scores - scores.max(axis=0)
    return np.log(np.exp(scores).sum(axis=0)) - scores[truth, np.arange(len(truth))]


def _mean_loss(scores: np.ndarray, truth: np.ndarray, weight: np.ndarray) -> float:
    return (row_losses(scores, truth) * weight).sum() / weight.sum()


def _rmse(scores: np.ndarray, truth: np.ndarray, weight: np.ndarray) -> float:
    return np.sqrt(_mean_loss(scores, truth, weight))


def _recalls(counts: np.ndarray) -> np.ndarray:
    present = counts.sum(axis=1) > 0
    return counts.diagonal()[present] / counts.sum(axis=1)[present]


def _accuracy(counts: np.ndarray) -> float:
    return counts.trace() / counts.sum()


def _balanced_accuracy(counts: np.ndarray) -> float:
    return _recalls(counts).mean()


def _g_mean(counts: np.ndarray) -> float:
    recalls = _recalls(counts)
    return np.prod(recalls ** (1 / len(recalls)))


def _f1(counts: np.ndarray) -> float:
    """Of the rarer of two classes, or else the mean over classes."""
    actual = counts.sum(axis=1)
    each = 2 * counts.diagonal() / np.maximum(actual + counts.sum(axis=0), 1e-300)
    return each[1 - actual[::-1].argmin()] if len(counts) == 2 else each[actual > 0].mean()


def _mean_cost(costs: np.ndarray, counts: np.ndarray) -> float:
    return (costs * counts).sum() / counts.sum()


def _auc(scores: np.ndarray, truth: np.ndarray, weight: np.ndarray) -> float:
    """The mean over classes of the chance that a row of the class gets a higher probability than another row."""
    odds = scores - np.logaddexp.reduce(scores, axis=0)
    areas = []
    for label in np.unique(truth):
        _, level = np.unique(odds[label], return_inverse=True)
        inside, outside = (np.bincount(level, weight * side) for side in (truth == label, truth != label))
        if outside.any():
            areas.append((inside * (np.cumsum(outside) - outside / 2)).sum() / inside.sum() / outside.sum())
    return float(np.mean(areas)) if areas else 0.5


def _by_confusion(function: Callable, scores: np.ndarray, truth: np.ndarray, weight: np.ndarray) -> float:
    return function(confusion(scores, truth, weight))


def cost_measure(costs: np.ndarray) -> Measure:
    """The mean cost of a row, given the cost of each true class (rows) and predicted class (columns)."""
    return Measure("cost", partial(_by_confusion, partial(_mean_cost, costs)), higher_is_better=False)


MEASURES = {
    measure.name: measure
    for measure in (
        Measure("accuracy", partial(_by_confusion, _accuracy)),
        Measure("balanced_accuracy", partial(_by_confusion, _balanced_accuracy)),
        Measure("g_mean", partial(_by_confusion, _g_mean)),
        Measure("f1", partial(_by_confusion, _f1)),
        Measure("auc", _auc),
        Measure("log_loss", _mean_loss, higher_is_better=False),
        Measure("rmse", _rmse, higher_is_better=False),
    )
}
