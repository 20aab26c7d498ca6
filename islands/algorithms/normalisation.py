"""Normalisation of objectives between the ideal and the nadir point."""

from collections.abc import Sequence

import numpy as np


class Normalisation:
    """Selects the objectives that the search uses, and scales them so that the front runs from 0 to about 1.

    `ideal_and_nadir` has the two points as its rows, with a column for every objective. Without it, each set of
    points is scaled by its own minimum and maximum.
    """

    def __init__(
        self, active_objectives: list[int], ideal_and_nadir: Sequence[Sequence[float]] | None = None
    ) -> None:
        self.active_objectives = active_objectives
        self._bounds = np.array(ideal_and_nadir)[:, active_objectives] if ideal_and_nadir else None

    def __call__(self, objectives: np.ndarray) -> np.ndarray:
        points = objectives[:, self.active_objectives]
        if self._bounds is None:
            least, most = points.min(axis=0), points.max(axis=0)
        else:
            least, most = np.minimum(self._bounds[0], points.min(axis=0)), self._bounds[1]
        return (points - least) / np.where(most > least, most - least, 1)


def estimate_ideal_and_nadir(points: np.ndarray) -> np.ndarray:
    """The ideal and the nadir point, as two rows.

    As in NSGA-III, the nadir point is where the hyperplane through the extreme points meets the axes, so outliers
    cannot stretch it. If that plane is degenerate, it is the maximum of each objective.
    """
    ideal = points.min(axis=0)
    translated, ranges = points - ideal, np.ptp(points, axis=0)
    median = np.sort(translated, axis=0)[[(len(points) - 1) // 2, len(points) // 2]].mean(axis=0)
    # Tiny values count as 0, so that of the members near an axis the best one becomes its extreme point.
    scaled = np.where(translated < 1e-3 * median, 0, translated) / np.maximum(median, 1e-3 * ranges + 1e-300)
    ordered = np.sort(scaled, axis=1)
    off_axis = np.where(scaled == ordered[:, -1:], ordered[:, -2:-1], ordered[:, -1:])
    extremes = translated[np.maximum(scaled, 1e3 * off_axis).argmin(axis=0)]
    inverse_intercepts = np.linalg.lstsq(extremes, np.ones(len(ideal)))[0]
    has_intercepts = (
        (inverse_intercepts > 0).all()
        and np.allclose(extremes @ inverse_intercepts, 1)
        and np.linalg.matrix_rank(extremes) == len(ideal)
    )
    return np.array(
        [ideal, ideal + (np.minimum(1 / inverse_intercepts, ranges) if has_intercepts else ranges)]
    )
