"""The external archive: the non-dominated members that any island of a search has found."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import moocore
import numpy as np

from fuzzycore.tasks.task import Members
from islands.algorithms.nsga3 import by_niche
from islands.archipelago.messages import unpack, unpack_objectives


@dataclass(frozen=True)
class Archive:
    members: Members
    origins: np.ndarray  # the island that found each member

    def merged(
        self, candidates: "Archive", truncate: Callable[[np.ndarray], np.ndarray]
    ) -> tuple["Archive", Members]:
        """The updated archive, and those of the candidates that entered it. Of equal members, the earliest stays.

        `truncate` takes the non-dominated objectives and gives the positions to keep.
        """
        pool = Members.join([self.members, candidates.members])
        kept = np.flatnonzero(moocore.is_nondominated(pool.objectives))
        kept = kept[truncate(pool.objectives[kept])]
        origins = np.concatenate([self.origins, candidates.origins])
        return Archive(pool.take(kept), origins[kept]), pool.take(kept[kept >= self.members.size])


def non_dominated(found: Mapping[int, bytes]) -> Archive:
    """The non-dominated among the packed members that the islands report, by island number.

    Most are dominated by another island's, so genomes are unpacked only where one of them is needed.
    """
    scores = [unpack_objectives(packed) for packed in found.values()]
    origins, pool = np.repeat(list(found), [len(each) for each in scores]), np.concatenate(scores)
    best = moocore.is_nondominated(pool) if len(pool) else np.zeros(0, bool)
    # The first is always unpacked, so that even an empty result has the genomes' length.
    winners = dict.fromkeys([next(iter(found)), *origins[best].tolist()])
    kept = [unpack(found[island])[0].take(best[origins == island]) for island in winners]
    return Archive(Members.join(kept), origins[best])


def truncate_by_niche(points: np.ndarray, directions: np.ndarray, keep: np.ndarray) -> np.ndarray:
    """The positions of one point for each reference direction: those in `keep`, and then by NSGA-III's niching."""
    order = by_niche(points, directions, np.isin(np.arange(len(points)), keep, invert=True))
    return np.sort(order[: len(directions)])
