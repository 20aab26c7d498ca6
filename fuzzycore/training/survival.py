"""The statistics of right-censored times. Their `truth` is (rows, 2): 1 for an event or else 0, and the time."""

from dataclasses import dataclass, replace

import numpy as np

from fuzzycore.compilation import exact_entry
from fuzzycore.training.measures import Measure


def breslow(risks: np.ndarray, truth: np.ndarray, weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct times, and at each the cumulative hazard of a row whose risk is 1 (Breslow, 1972)."""
    times, at = np.unique(truth[:, 1], return_inverse=True)
    return times, np.cumsum(np.bincount(at, weight * truth[:, 0]) / _at_risk(at, weight * risks))


def hazards_at(wanted: np.ndarray, times: np.ndarray, hazards: np.ndarray) -> np.ndarray:
    """Breslow's step function at any times. It is 0 before the first step."""
    return np.append(0, hazards)[np.searchsorted(times, wanted, "right")]


def partial_likelihood(risks: np.ndarray, truth: np.ndarray, weight: np.ndarray) -> float:
    """The log of Cox's partial likelihood, with Breslow's treatment of ties, up to a constant."""
    at = np.unique(truth[:, 1], return_inverse=True)[1]
    return float((weight * truth[:, 0]) @ np.log(risks / _at_risk(at, weight * risks)[at]))


def _at_risk(at: np.ndarray, weighted_risks: np.ndarray) -> np.ndarray:
    """For each distinct time, the sum over the rows that last at least as long."""
    return np.cumsum(np.bincount(at, weighted_risks)[::-1])[::-1]


@exact_entry
def _count_pairs(
    ranks: np.ndarray, events: np.ndarray, times: np.ndarray, weight: np.ndarray, tree: np.ndarray
) -> tuple[float, float]:
    """Rows come latest first, and at one time the censored first. A Fenwick tree sums the later rows by rank."""
    concordant, pairs, later, added = 0.0, 0.0, 0.0, 0
    for row in range(len(ranks)):
        if not events[row]:
            continue
        while added < row and (times[added] > times[row] or not events[added]):
            at = ranks[added] + 1
            while at < len(tree):
                tree[at] += weight[added]
                at += at & -at
            later, added = later + weight[added], added + 1
        # Half of those with a lower risk, and half of those with no higher one.
        for at in (ranks[row], ranks[row] + 1):
            while at:
                concordant += weight[row] * tree[at] / 2
                at -= at & -at
        pairs += weight[row] * later
    return concordant, pairs


def _pairs(risks: np.ndarray, truth: np.ndarray, weights: list[np.ndarray]) -> np.ndarray:
    """Under each of the weightings, the weight of the concordant pairs and of all comparable ones."""
    order = np.lexsort([truth[:, 0], -truth[:, 1]])
    ranks = np.unique(risks[0][order], return_inverse=True)[1]
    events, times = truth[order, 0] > 0, truth[order, 1]
    return np.array(
        [_count_pairs(ranks, events, times, 1.0 * each[order], np.zeros(len(order) + 1)) for each in weights]
    )


def _tally(risks: np.ndarray, truth: np.ndarray, weight: np.ndarray) -> np.ndarray:
    return _pairs(risks, truth, [weight])[0]


def _share(pairs: np.ndarray) -> float:
    return pairs[0] / pairs[1] if pairs[1] else 0.5


@dataclass(frozen=True)
class _Concordance(Measure):
    """Harrell's C: how often the row with the earlier event has the higher risk. Equal risks count half.

    A sum of tallies lacks the pairs across them. A large table's chunks can spare those, but small blocks cannot.
    """

    folds: np.ndarray | None = None

    def within(self, folds: np.ndarray) -> Measure:
        return replace(self, folds=folds)

    def __call__(self, scores: np.ndarray, truth: np.ndarray, weight: np.ndarray) -> float:
        return self.with_standard_error(scores, truth, weight, [])[0]

    def with_standard_error(
        self, scores: np.ndarray, truth: np.ndarray, weight: np.ndarray, blocks: list[np.ndarray]
    ) -> tuple[float, float]:
        weights = [weight, *(weight.copy() for _ in blocks)]
        for each, rows in zip(weights[1:], blocks, strict=True):
            each[rows] = 0
        folds = np.zeros(len(weight)) if self.folds is None else self.folds
        pairs = np.zeros((len(weights), 2))
        for rows in folds == np.unique(folds)[:, None]:
            pairs += _pairs(scores[:, rows], truth[rows], [each[rows] for each in weights])
        value, *others = map(_share, pairs)
        return float(value), float(np.std(others) * np.sqrt(len(others) - 1)) if others else 0.0


CONCORDANCE = _Concordance("concordance", _tally, _share, for_classes=False)
