"""The non-dominated members that any island of a search has found."""

from dataclasses import dataclass

import moocore
import numpy as np

from fuzzycore.tasks.task import Members


@dataclass(frozen=True)
class Archive:
    members: Members
    origins: np.ndarray  # the island that found each member

    def merged(self, arrivals: "Archive") -> tuple["Archive", Members]:
        """The archive with the arrivals in it, and those of them that got in. Of equals, the earliest stays."""
        pool = Members.join([self.members, arrivals.members])
        kept = np.flatnonzero(moocore.is_nondominated(pool.objectives)) if pool.size else np.arange(0)
        origins = np.concatenate([self.origins, arrivals.origins])
        return Archive(pool.take(kept), origins[kept]), pool.take(kept[kept >= self.members.size])
