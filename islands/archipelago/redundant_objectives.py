"""Objectives that agree, of which the search needs only one."""

from collections.abc import Callable, Sequence

import numpy as np

_LEAST_MEMBERS = 12
_AGREEING = 0.95  # Spearman's rank correlation over the archive
# A single member that is good in one objective and poor in the other shows a real trade-off.
_WIDEST_GAP = 0.35  # on scales from 0 to 1


def redundant(fronts: Sequence[np.ndarray], has_settled: Callable[[], bool]) -> dict[int, int]:
    """What `agreeing` finds on the latest of a search's last few fronts, where that can be trusted.

    Until the search has found the front's ends, members are good or bad in several objectives at once, which looks
    like agreement. So unless two objectives put the members in the very same order, the fronts must have settled.
    """
    latest = fronts[-1]
    pairs = agreeing(latest)
    sure = {
        other: kept
        for other, kept in pairs.items()
        if (_ranks(latest[:, other]) == _ranks(latest[:, kept])).all()
    }
    if pairs == sure or not has_settled():
        return sure
    earlier = [agreeing(front).items() for front in fronts[:-1]]
    return sure | {
        other: kept for other, kept in pairs.items() if all((other, kept) in each for each in earlier)
    }


def agreeing(objectives: np.ndarray) -> dict[int, int]:
    """Each objective that an earlier one can stand in for, with that one. At least two always stay."""
    members, count = objectives.shape
    if members < _LEAST_MEMBERS:
        return {}
    ranks = np.array([_ranks(each) for each in objectives.T])
    ranks = ranks / (np.sqrt(np.square(ranks).sum(axis=1, keepdims=True)) + 1e-12)
    scaled = ((objectives - objectives.min(axis=0)) / (np.ptp(objectives, axis=0) + 1e-300)).T
    dropped: dict[int, int] = {}
    for kept, other in np.argwhere(np.triu(np.einsum("am,bm->ab", ranks, ranks) >= _AGREEING, 1)).tolist():
        free = kept not in dropped and other not in dropped and len(dropped) < count - 2
        if free and np.abs(scaled[kept] - scaled[other]).max() < _WIDEST_GAP:
            dropped[other] = kept
    return dropped


def _ranks(values: np.ndarray) -> np.ndarray:
    """Centred on 0, with equal ranks for ties."""
    ordered = np.sort(values)
    return ordered.searchsorted(values) + ordered.searchsorted(values, "right") - len(values)
