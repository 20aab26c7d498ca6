"""How well scores match the truth.

A measure is worked out from a tally, such as a confusion table. The tallies of a large table's chunks add up.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from fuzzycore.model.model import Model

# AUC ranks rows by their log odds, in steps of 1/128 from -32 to 32.
_STEPS, _REACH = 128, 32
_UNITS = np.array([1e-200, 1.0, 1e200])


@dataclass(frozen=True)
class Measure:
    name: str
    # Takes the scores as (outputs, rows), the truth and the weights.
    tally: Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
    value: Callable[[np.ndarray], float]
    for_classes: bool = True
    # For the mean of a loss: each row's loss, from the scores and the truth.
    of_rows: Callable[[np.ndarray, np.ndarray], np.ndarray] | None = None

    def __call__(self, scores: np.ndarray, truth: np.ndarray, weight: np.ndarray) -> float:
        return float(self.value(self.tally(scores, truth, weight)))

    @property
    def counts_decisions(self) -> bool:
        return self.tally is confusion

    def scores_for(self, model: Model, scores: np.ndarray) -> np.ndarray:
        """A model's scores for this measure. One that counts decisions must see them at the model's threshold."""
        if model.threshold is None or not self.counts_decisions:
            return scores
        return shifted(scores, model.positive_at, model.threshold)

    def within(self, folds: np.ndarray) -> "Measure":
        """The measure for rows whose scores come from one model for each of these folds. It may then pair no others."""
        return self

    def with_standard_error(
        self, scores: np.ndarray, truth: np.ndarray, weight: np.ndarray, blocks: list[np.ndarray]
    ) -> tuple[float, float]:
        """The value, and its standard error by a jackknife that leaves out each block of rows in turn."""
        tallies = np.array([self.tally(scores[:, rows], truth[rows], weight[rows]) for rows in blocks])
        total = tallies.sum(axis=0)
        value = float(self.value(total))
        with np.errstate(all="ignore"):
            others = np.array([self.value(np.maximum(total - each, 0)) for each in tallies])
        # Without the one block that has any weight, no rows are left.
        others = np.nan_to_num(others, nan=value)
        return value, float(np.hypot.reduce(others - others.mean(), initial=0) * np.sqrt(1 - 1 / len(blocks)))


def as_measured(model: Model, scores: np.ndarray) -> np.ndarray:
    """A model's scores as measures take them: its predictions, or scores whose softmax is its probabilities."""
    return np.log(model.probabilities(scores) + 1e-30) if model.single_winner else model.responses(scores)


def shifted(scores: np.ndarray, positive: int, threshold: np.ndarray | float) -> np.ndarray:
    """Two classes' scores, of which the higher is the decision at a threshold. Each row may have its own."""
    scores = scores.copy()
    # The positive class wins a tie.
    scores[positive] -= np.log(threshold / (1 - threshold)) - 1e-12
    return scores


def confusion(scores: np.ndarray, truth: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """The weight of each true class (rows) and predicted class (columns)."""
    classes = len(scores)
    predicted = scores[1] > scores[0] if classes == 2 else scores.argmax(axis=0)
    return np.bincount(truth * classes + predicted, weight, classes * classes).reshape(classes, classes)


def log_losses(scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """The negative log of the probability that each row gives its own class."""
    scores = scores - scores.max(axis=0)
    return np.log(np.exp(scores).sum(axis=0)) - scores[truth, np.arange(len(truth))]


def mean_measure(
    name: str, of_rows: Callable[[np.ndarray, np.ndarray], np.ndarray], for_classes: bool = False
) -> Measure:
    """The weighted mean of a loss for each row."""
    return Measure(name, partial(_total, of_rows), _mean, for_classes, of_rows)


def _total(
    of_rows: Callable[..., np.ndarray], scores: np.ndarray, truth: np.ndarray, weight: np.ndarray
) -> np.ndarray:
    return np.array([(of_rows(scores, truth) * weight).sum(), weight.sum()])


def _squared_errors(scores: np.ndarray, truth: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """The weight, and the sum of squares in the one of _UNITS in which it neither overflows nor vanishes."""
    errors = scores[0] - truth
    largest = np.abs(errors).max(initial=0)
    at = 1 + int(largest > 1e100) - int(largest < 1e-100)
    return np.append(weight.sum(), np.eye(3)[at] * (np.square(errors / _UNITS[at]) * weight).sum())


def _absolute_errors(scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
    return np.abs(scores[0] - truth)


def _odds_histograms(scores: np.ndarray, truth: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """For each class, the weight of the other rows and of its own at each step of its odds."""
    steps, histograms = 2 * _STEPS * _REACH + 1, []
    # Two classes have the same AUC, so the second serves for both.
    for label in range(len(scores) == 2, len(scores)):
        odds = scores[label] - np.logaddexp.reduce(np.delete(scores, label, axis=0), axis=0)
        step = ((np.clip(odds, -_REACH, _REACH) + _REACH) * _STEPS).astype(np.int64)
        histograms.append(np.bincount(step + steps * (truth == label), weight, 2 * steps).reshape(2, steps))
    return np.array(histograms)


def _mean(total: np.ndarray) -> float:
    return total[0] / total[1]


def _root_mean(total: np.ndarray) -> float:
    return np.hypot.reduce(np.sqrt(total[1:] / total[0]) * _UNITS)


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
    """The F1 score of the rarer of two classes, or else the mean over classes."""
    actual = counts.sum(axis=1)
    each = 2 * counts.diagonal() / np.maximum(actual + counts.sum(axis=0), 1e-300)
    return each[1 - actual[::-1].argmin()] if len(counts) == 2 else each[actual > 0].mean()


def mean_cost(costs: np.ndarray, counts: np.ndarray) -> float:
    return (costs * counts).sum() / counts.sum()


def _auc(histograms: np.ndarray) -> float:
    """The mean over classes of the chance that a row of the class gets higher odds of it than another row."""
    areas = [
        (own * (np.cumsum(others) - others / 2)).sum() / own.sum() / others.sum()
        for others, own in histograms
        if others.any() and own.any()
    ]
    return float(np.mean(areas)) if areas else 0.5


LOG_LOSS = mean_measure("log_loss", log_losses, for_classes=True)
RMSE = Measure("rmse", _squared_errors, _root_mean, for_classes=False)
MAE = mean_measure("mae", _absolute_errors)
MEASURES = {
    measure.name: measure
    for measure in (
        Measure("accuracy", confusion, _accuracy),
        Measure("balanced_accuracy", confusion, _balanced_accuracy),
        Measure("g_mean", confusion, _g_mean),
        Measure("f1", confusion, _f1),
        Measure("auc", _odds_histograms, _auc),
        LOG_LOSS,
        RMSE,
        MAE,
    )
}
