"""Objectives that agree, of which the search needs only one."""

import numpy as np

_LEAST_MEMBERS = 12
_AGREEING = 0.95  # Spearman's rank correlation over the archive
# A single member that is good in one objective and poor in the other shows a real trade-off.
_WIDEST_GAP = 0.35  # on scales from 0 to 1


def agreeing(objectives: np.ndarray) -> dict[int, int]:
    """Each objective that an earlier one can stand in for, with that one. At least two always stay."""
    members, count = objectives.shape
    if members < _LEAST_MEMBERS:
        return {}
    columns = zip(np.sort(objectives, axis=0).T, objectives.T, strict=True)
    ranks = np.array(
        [
            ordered.searchsorted(each) + ordered.searchsorted(each, "right") - members
            for ordered, each in columns
        ]
    )
    ranks = ranks / (np.sqrt(np.square(ranks).sum(axis=1, keepdims=True)) + 1e-12)
    scaled = ((objectives - objectives.min(axis=0)) / (np.ptp(objectives, axis=0) + 1e-300)).T
    dropped: dict[int, int] = {}
    for kept, other in np.argwhere(np.triu(np.einsum("am,bm->ab", ranks, ranks) >= _AGREEING, 1)).tolist():
        free = kept not in dropped and other not in dropped and len(dropped) < count - 2
        if free and np.abs(scaled[kept] - scaled[other]).max() < _WIDEST_GAP:
            dropped[other] = kept
    return dropped
