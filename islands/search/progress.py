"""Hypervolume, as a measure of progress."""

import moocore
import numpy as np

_REFERENCE = 1.1


def frame_of(points: np.ndarray) -> np.ndarray:
    """The least value and the range of each objective."""
    return np.array([points.min(axis=0), np.maximum(np.ptp(points, axis=0), 1e-12)])


def hypervolume(points: np.ndarray, frame: np.ndarray) -> float:
    """The share of the frame, widened by a tenth, that the points dominate. It passes 1 if they leave the frame."""
    scaled = (points - frame[0]) / frame[1] / _REFERENCE
    return float(moocore.hypervolume(scaled, ref=1.0))


def gain(earlier: np.ndarray, later: np.ndarray) -> float:
    """How much more of their common frame the later points dominate."""
    frame = frame_of(np.concatenate([earlier, later]))
    return hypervolume(later, frame) - hypervolume(earlier, frame)
