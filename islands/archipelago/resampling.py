"""When resamples are searched, and how many of them each epoch's consensus has.

The schedule goes by the epoch alone. The first epoch searches enough resamples for a steady consensus, and each later
one adds a few. A new consensus makes all members' scores stale, so the islands take one only once it is much larger.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from fuzzycore.tasks.task import Task
from islands.archipelago.messages import unpack

RESAMPLING_ISLANDS = 4
# The sizes that the islands' consensus takes in turn. The first is at least the most folds, so that every fold is
# left out. More than the last would gain nothing that a table can show.
_CONSENSUS_SIZES = (20, 60, 180)


def searched_by(epoch: int) -> int:
    """How many resamples have been searched by the end of an epoch."""
    return 0 if epoch < 0 else min(_CONSENSUS_SIZES[0] + epoch * RESAMPLING_ISLANDS, _CONSENSUS_SIZES[-1])


def resample_numbers(epoch: int, island: int) -> list[int]:
    """Those that one of the resampling islands searches in an epoch. Taken island by island, they are in order."""
    first = searched_by(epoch - 1)
    each = (searched_by(epoch) - first) // RESAMPLING_ISLANDS
    return list(range(first + island * each, first + (island + 1) * each))


def consensus_size(epoch: int) -> int:
    """How many resamples an epoch's islands are fitted to. They wait for those of their own epoch if they must."""
    return max(size for size in _CONSENSUS_SIZES if size <= searched_by(epoch))


def with_consensus(task: Task, resamples: Sequence[bytes]) -> Task:
    """The task fitted to the consensus of these packed resamples, if there are any."""
    genomes: Iterator[np.ndarray] = (unpack(packed)[0].genomes for packed in resamples)
    return task.with_consensus(len(resamples), genomes) if resamples else task
