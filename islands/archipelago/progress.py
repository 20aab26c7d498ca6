"""Hypervolume, as a measure of progress."""

import moocore
import numpy as np

_REFERENCE = 1.1  # the reference point, in a box from 0 to 1
# The exact value takes seconds from six objectives on.
_MOST_EXACT_OBJECTIVES = 4


def bounding_box(points: np.ndarray) -> np.ndarray:
    """The least value and the range of each objective, as two rows. No range is 0."""
    ranges = np.ptp(points, axis=0)
    return np.array([points.min(axis=0), np.where(ranges > 0, ranges, np.maximum(np.abs(points[0]), 1))])


def hypervolume(points: np.ndarray, box: np.ndarray, samples: int = 512) -> float:
    """The share of a bounding box, widened by a tenth, that the points dominate. Better points can take it past 1.

    For many objectives it is estimated, from the same `samples` directions every time.
    """
    scaled = (points - box[0]) / box[1] / _REFERENCE
    if points.shape[1] <= _MOST_EXACT_OBJECTIVES:
        return float(moocore.hypervolume(scaled, ref=1.0))
    return float(moocore.hv_approx(scaled, ref=1.0, nsamples=samples, method="Rphi-FWE+"))


def hypervolume_gain(earlier: np.ndarray, later: np.ndarray, least_ranges: np.ndarray) -> float:
    """The share of the later points' hypervolume that the earlier ones lack, in the bounding box of both."""
    box = bounding_box(np.concatenate([earlier, later]))
    box[1] = np.maximum(box[1], least_ranges)
    return 1 - hypervolume(earlier, box) / hypervolume(later, box)
