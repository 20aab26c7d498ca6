"""Friedman's test of methods over problems, and the tests of each pair that follow it.

The ranks and their standard error are as in Demšar (JMLR, 2006), but Holm's correction covers all pairs.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy import stats

from islands.service.runs.comparison import holm

SIGNIFICANCE = 0.05


class Ranking(NamedTuple):
    mean_ranks: np.ndarray  # of each method; 1 is the best
    chi_squared: float
    p: float
    kendalls_w: (
        float  # 0 if the problems do not agree at all on the methods' order, and 1 if they agree fully
    )
    pairs: dict[tuple[int, int], float]  # the corrected p of each two methods, the one of lower rank first
    critical_difference: float  # of mean ranks, from which on a pair's corrected p is significant

    @property
    def order(self) -> list[int]:
        return np.argsort(self.mean_ranks, kind="stable").tolist()


def friedman(losses: np.ndarray) -> Ranking:
    """Rank the methods by `losses`, which has a row for each problem and a column for each method."""
    problems, methods = losses.shape
    ranks = stats.rankdata(losses, axis=1)
    mean_ranks, middle = ranks.mean(axis=0), (methods + 1) / 2
    # Dividing by the ranks' own variance corrects for ties.
    variance = np.square(ranks - middle).sum() / (problems * (methods - 1))
    chi_squared = float(problems * np.square(mean_ranks - middle).sum() / variance) if variance else 0.0
    error = np.sqrt(methods * (methods + 1) / (6 * problems))
    pairs = list(combinations(np.argsort(mean_ranks, kind="stable").tolist(), 2))
    corrected = holm([2 * stats.norm.sf((mean_ranks[b] - mean_ranks[a]) / error) for a, b in pairs])
    # All pairs have one standard error, so the step at which Holm's procedure stops gives one threshold for all.
    not_rejected = max(sum(p > SIGNIFICANCE for p in corrected), 1)
    return Ranking(
        mean_ranks,
        chi_squared,
        float(stats.chi2.sf(chi_squared, methods - 1)),
        chi_squared / (problems * (methods - 1)),
        dict(zip(pairs, corrected, strict=True)),
        float(error * stats.norm.isf(SIGNIFICANCE / 2 / not_rejected)),
    )


def vargha_delaney(mine: np.ndarray, theirs: np.ndarray) -> float:
    """The chance that one of my losses is below one of theirs, where a tie counts half."""
    ranks = stats.rankdata(np.concatenate([mine, theirs]))[len(mine) :]
    return float((ranks.mean() - (len(theirs) + 1) / 2) / len(mine))
