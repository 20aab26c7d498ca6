"""How an island looks at objectives: which ones count, on what scale, and which region is its own."""

from typing import NamedTuple

import numpy as np

from islands.algorithms.reference_directions import along, directions, focused


class Outlook(NamedTuple):
    """The coordinator's decisions for one epoch."""

    sample: int
    active: list[int]  # the objectives that the search looks at
    # The archive's ideal and nadir point, where islands have to agree on them. Otherwise each scales its own pool.
    frame: list[list[float]] | None = None
    preferred: list[float] | None = None  # a direction within that frame


class Lens:
    def __init__(self, outlook: Outlook, count: int, region: int = 0, regions: int = 1) -> None:
        """`count` directions are shared out among the regions."""
        self.active = outlook.active
        self.frame = np.array(outlook.frame)[:, self.active] if outlook.frame else None
        spread, outside = directions(len(self.active), count), np.empty((0, len(self.active)))
        if outlook.preferred:
            spread, outside = focused(spread, np.array(outlook.preferred)[self.active])
        own = np.arange(count) * regions // count == region
        self.directions, self._others = spread[own], np.concatenate([spread[~own], outside])

    def points(self, spread_objectives: np.ndarray) -> np.ndarray:
        """The active objectives, scaled so that the front runs from 0 to about 1."""
        points = spread_objectives[:, self.active]
        if self.frame is None:
            least, most = points.min(axis=0), points.max(axis=0)
        else:
            least, most = np.minimum(self.frame[0], points.min(axis=0)), self.frame[1]
        return (points - least) / np.where(most > least, most - least, 1)

    def within(self, points: np.ndarray, wanted: int) -> np.ndarray:
        """The positions of the points in the region, or of the `wanted` nearest to it if those are fewer."""
        if not len(self._others) or len(points) <= wanted:
            return np.arange(len(points))
        lead = along(points, self.directions).max(axis=1) - along(points, self._others).max(axis=1)
        lead /= np.sqrt(np.square(points).sum(axis=1)) + 1e-12
        return np.sort(np.argsort(-lead, kind="stable")[: max(wanted, (lead >= 0).sum())])


def ideal_and_nadir(points: np.ndarray) -> np.ndarray:
    """NSGA-III's estimate from the plane through the extreme points, which stray members cannot stretch."""
    ideal = points.min(axis=0)
    above, reach = points - ideal, np.ptp(points, axis=0)
    # Small shares count as none, so that of the members near an axis the best one is taken.
    typical = np.sort(above, axis=0)[[(len(above) - 1) // 2, len(above) // 2]].mean(axis=0)
    clear = np.where(above < 1e-3 * typical, 0, above) / np.maximum(typical, 1e-3 * reach + 1e-300)
    ordered = np.sort(clear, axis=1)
    off_axis = np.where(clear == ordered[:, -1:], ordered[:, -2:-1], ordered[:, -1:])
    extremes = above[np.maximum(clear, 1e3 * off_axis).argmin(axis=0)]
    inverse = np.linalg.lstsq(extremes, np.ones(len(ideal)))[0]
    sound = (
        (inverse > 0).all()
        and np.allclose(extremes @ inverse, 1)
        and np.linalg.matrix_rank(extremes) == len(ideal)
    )
    return np.array([ideal, ideal + (np.minimum(1 / inverse, reach) if sound else reach)])
