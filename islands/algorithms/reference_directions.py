"""Reference directions in objective space, and the region of them that one island searches."""

from functools import cache
from itertools import combinations, count
from math import comb

import numpy as np

# Under a preference, directions keep this much of their spread around the preferred one.
_FOCUS = 0.3


@cache
def uniform_directions(objectives: int, wanted: int) -> np.ndarray:
    """Evenly spread vectors that each sum to 1, as (wanted, objectives).

    They are Das and Dennis's largest lattice that fits, with smaller lattices inside it for the rest, as
    in NSGA-III. They are sorted by angle, so consecutive ones form a region of objective space.
    """
    layers, left, scale = [], wanted, 1.0
    while left:
        divisions = next(more for more in count(2) if comb(objectives + more - 1, more) > left) - 1
        layers.append(scale * _lattice(objectives, divisions)[:left] + (1 - scale) / objectives)
        left, scale = left - len(layers[-1]), scale / 2
    directions = np.concatenate(layers)
    if objectives == 2:
        return directions[directions[:, 0].argsort()]
    return directions[
        np.angle(directions @ np.exp(2j * np.pi * np.arange(objectives) / objectives)).argsort(kind="stable")
    ]


def _lattice(objectives: int, divisions: int) -> np.ndarray:
    cuts = np.array(list(combinations(range(divisions + objectives - 1), objectives - 1)))
    return (np.diff(cuts, prepend=-1, append=divisions + objectives - 1) - 1) / divisions


def projections(points: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """Each point's length along each direction, as (points, directions). It is greatest for the nearest one."""
    unit = directions / np.sqrt(np.square(directions).sum(axis=1, keepdims=True))
    # einsum, unlike BLAS, gives the same bits whatever the number of threads.
    return np.einsum("pm,dm->pd", points, unit)


class Region:
    """The part of objective space that one island searches: the cone of its own reference directions.

    `direction_count` directions are divided among `regions` regions, of which this is number `index`. With a
    `preferred` direction, they are first drawn together around it.
    """

    def __init__(
        self,
        objectives: int,
        direction_count: int,
        index: int = 0,
        regions: int = 1,
        preferred: np.ndarray | None = None,
    ) -> None:
        directions, outside = uniform_directions(objectives, direction_count), np.empty((0, objectives))
        if preferred is not None:
            corner = (1 - _FOCUS) * preferred / preferred.sum()
            directions, outside = corner + _FOCUS * directions, directions[(directions < corner).any(axis=1)]
        own = np.arange(direction_count) * regions // direction_count == index
        self.directions, self._others = directions[own], np.concatenate([directions[~own], outside])

    def nearest(self, points: np.ndarray, wanted: int) -> np.ndarray:
        """The positions of the points inside the region. If those are fewer than `wanted`, the nearest are added."""
        if not len(self._others) or len(points) <= wanted:
            return np.arange(len(points))
        own, others = (projections(points, each).max(axis=1) for each in (self.directions, self._others))
        margin = (own - others) / (np.sqrt(np.square(points).sum(axis=1)) + 1e-12)
        return np.sort(np.argsort(-margin, kind="stable")[: max(wanted, (margin >= 0).sum())])
