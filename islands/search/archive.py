"""The non-dominated members that any island of a search has found."""

from collections.abc import Callable
from dataclasses import dataclass

import moocore
import numpy as np

from fuzzycore.tasks.task import Members
from islands.algorithms.nsga3 import by_niche


@dataclass(frozen=True)
class Archive:
    members: Members
    origins: np.ndarray  # the island that found each member

    def merged(
        self, arrivals: "Archive", thin: Callable[[np.ndarray], np.ndarray]
    ) -> tuple["Archive", Members]:
        """The archive with the arrivals in it, and those of them that got in. Of equals, the earliest stays.

        `thin` takes the non-dominated objectives and gives the positions to keep.
        """
        pool = Members.join([self.members, arrivals.members])
        kept = np.flatnonzero(moocore.is_nondominated(pool.objectives))
        kept = kept[thin(pool.objectives[kept])]
        origins = np.concatenate([self.origins, arrivals.origins])
        return Archive(pool.take(kept), origins[kept]), pool.take(kept[kept >= self.members.size])


def spread_out(points: np.ndarray, directions: np.ndarray, keep: np.ndarray) -> np.ndarray:
    """As many positions as there are directions: those in `keep`, each direction's best, then the most isolated."""
    order = by_niche(points, directions, np.isin(np.arange(len(points)), keep, invert=True))
    return np.sort(order[: len(directions)])
