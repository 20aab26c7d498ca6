"""Hypervolume, as a measure of progress."""

import moocore
import numpy as np

_REFERENCE = 1.1
# The exact value takes seconds from six objectives on.
_MOST_EXACT_OBJECTIVES = 4


def frame_of(points: np.ndarray) -> np.ndarray:
    """The least value and the range of each objective."""
    reach = np.ptp(points, axis=0)
    return np.array([points.min(axis=0), np.where(reach > 0, reach, np.maximum(np.abs(points[0]), 1))])


def hypervolume(points: np.ndarray, frame: np.ndarray, samples: int = 512) -> float:
    """The share of the frame, widened by a tenth, that the points dominate. It passes 1 if they leave the frame.

    For many objectives it is estimated, from the same `samples` directions every time.
    """
    scaled = (points - frame[0]) / frame[1] / _REFERENCE
    if points.shape[1] <= _MOST_EXACT_OBJECTIVES:
        return float(moocore.hypervolume(scaled, ref=1.0))
    return float(moocore.hv_approx(scaled, ref=1.0, nsamples=samples, method="Rphi-FWE+"))


def gain(earlier: np.ndarray, later: np.ndarray, least_ranges: np.ndarray) -> float:
    """How much more of their common frame the later points dominate, as a share of what they dominate."""
    frame = frame_of(np.concatenate([earlier, later]))
    frame[1] = np.maximum(frame[1], least_ranges)
    return 1 - hypervolume(earlier, frame) / hypervolume(later, frame)
