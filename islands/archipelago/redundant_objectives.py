"""Objective reduction: of objectives that are strongly correlated on the front, the search needs only one."""

from collections.abc import Callable, Sequence

import numpy as np

_LEAST_MEMBERS = 12
_LEAST_CORRELATION = 0.95  # Spearman's, over the archive
# A single member that is good in one objective and poor in the other shows a real trade-off.
_LARGEST_DIFFERENCE = 0.35  # on scales from 0 to 1


def redundant(fronts: Sequence[np.ndarray], has_converged: Callable[[], bool]) -> dict[int, int]:
    """Each objective that can be dropped, with the one that stands in for it, from a search's last few fronts.

    Until the search has found the front's extremes, members are good or bad in several objectives at once, which
    looks like correlation. So unless two objectives put the members in the very same order, the search must have
    converged, and they must be correlated on every one of the fronts.
    """
    latest = fronts[-1]
    pairs = correlated(latest)
    sure = {
        other: kept
        for other, kept in pairs.items()
        if (_ranks(latest[:, other]) == _ranks(latest[:, kept])).all()
    }
    if pairs == sure or not has_converged():
        return sure
    earlier = [correlated(front).items() for front in fronts[:-1]]
    return sure | {
        other: kept for other, kept in pairs.items() if all((other, kept) in each for each in earlier)
    }


def correlated(objectives: np.ndarray) -> dict[int, int]:
    """Each objective that is correlated with an earlier one, with that one. At least two always stay."""
    members, count = objectives.shape
    if members < _LEAST_MEMBERS:
        return {}
    ranks = np.array([_ranks(each) for each in objectives.T])
    ranks = ranks / (np.sqrt(np.square(ranks).sum(axis=1, keepdims=True)) + 1e-12)
    scaled = ((objectives - objectives.min(axis=0)) / (np.ptp(objectives, axis=0) + 1e-300)).T
    dropped: dict[int, int] = {}
    for kept, other in np.argwhere(
        np.triu(np.einsum("am,bm->ab", ranks, ranks) >= _LEAST_CORRELATION, 1)
    ).tolist():
        free = kept not in dropped and other not in dropped and len(dropped) < count - 2
        if free and np.abs(scaled[kept] - scaled[other]).max() < _LARGEST_DIFFERENCE:
            dropped[other] = kept
    return dropped


def _ranks(values: np.ndarray) -> np.ndarray:
    """The values' ranks, doubled and centred on 0. Ties have equal ranks."""
    ordered = np.sort(values)
    return ordered.searchsorted(values) + ordered.searchsorted(values, "right") - len(values)
