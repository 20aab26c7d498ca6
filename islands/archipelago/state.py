"""The state of a search between epochs, which is what a checkpoint stores. Its fields are stored by name."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from islands.archipelago.archive import Archive
from islands.archipelago.messages import Decisions
from islands.archipelago.migration import Migration


@dataclass
class IslandStatistics:
    """Evaluations, migrants and time of one island so far. metrics.json has them under these names."""

    evaluations: int = 0
    failures: int = 0  # candidates that could not be scored, such as diverging controllers
    sent: int = 0  # migrants
    accepted: int = 0  # migrants that joined the population
    seconds: float = 0.0
    last_seconds: float = 0.0  # of its latest epoch


class EpochSummary(NamedTuple):
    """The archive of search 0 after one epoch. metrics.json has these fields under the same names."""

    evaluations: int  # of all islands so far
    size: int
    hypervolume: float
    best: list[float]  # the least value of each objective
    sample: int  # which of the task's samples of rows the members were scored on


@dataclass
class SearchState:
    """Everything that later epochs depend on. A search that is resumed from it goes on as if it had never stopped."""

    populations: list[bytes | None]  # packed, by island
    island_statistics: list[IslandStatistics]
    decisions: list[Decisions]  # for each of the next `lag` epochs
    archives: list[Archive] = field(default_factory=list)  # by search
    migrations: list[Migration] = field(default_factory=list)  # from the last `lag` epochs, oldest first
    # For each of the last few epochs on the current sample, the front of each search whose progress counts.
    # The objectives are on the scales of `Task.spread`.
    recent_fronts: list[list[np.ndarray]] = field(default_factory=list)
    # The bounding box of the first front on the current sample. The history's hypervolumes are shares of it.
    hypervolume_box: np.ndarray | None = None
    history: list[EpochSummary] = field(default_factory=list)
    dropped_objectives: list[int] = field(default_factory=list)  # all that were ever dropped as redundant
    resamples: list[bytes] = field(default_factory=list)  # the packed models of each, in order of number
    first_resampling_epoch: int = 0  # It is later only in a search that began with format version 1.
    # If the budget or a stop cut the last epoch short: the state before it, for a resumed search to go back to.
    uncut: "SearchState | None" = None
    # By island, the values of the evaluations that were done in that epoch, so that none is done twice.
    known_values: list[np.ndarray] = field(default_factory=list)
