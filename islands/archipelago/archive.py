"""The non-dominated members that any island of a search has found."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import moocore
import numpy as np

from fuzzycore.tasks.task import Members
from islands.algorithms.nsga3 import by_niche
from islands.archipelago.messages import scores_of, unpack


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


def contenders(found: Mapping[int, bytes]) -> Archive:
    """The non-dominated among each island's packed finds. Most lose to another's, and are never unpacked."""
    scores = [scores_of(packed) for packed in found.values()]
    origins, pool = np.repeat(list(found), [len(each) for each in scores]), np.concatenate(scores)
    best = moocore.is_nondominated(pool) if len(pool) else np.zeros(0, bool)
    # The first is always unpacked, so that even no members have a shape.
    winners = dict.fromkeys([next(iter(found)), *origins[best].tolist()])
    kept = [unpack(found[island])[0].take(best[origins == island]) for island in winners]
    return Archive(Members.join(kept), origins[best])


def spread_out(points: np.ndarray, directions: np.ndarray, keep: np.ndarray) -> np.ndarray:
    """As many positions as there are directions: those in `keep`, then each direction's by turns."""
    order = by_niche(points, directions, np.isin(np.arange(len(points)), keep, invert=True))
    return np.sort(order[: len(directions)])
