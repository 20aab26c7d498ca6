"""What a search has come to, which is all that a checkpoint needs of it."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from islands.algorithms.normalisation import Outlook
from islands.archipelago.archive import Archive


@dataclass
class Tally:
    """What one island has done so far."""

    evaluations: int = 0
    failures: int = 0  # candidates that could not be scored, such as diverging controllers
    sent: int = 0
    accepted: int = 0
    seconds: float = 0.0
    last_seconds: float = 0.0


class Epoch(NamedTuple):
    """The archive of results after one epoch."""

    evaluations: int
    size: int
    hypervolume: float
    best: list[float]  # of each objective
    sample: int


class Mail(NamedTuple):
    """What one epoch leaves for the orders of a later one."""

    migrants: list[bytes]  # on a ring, what each island found; otherwise only what entered the archive
    to_beat: bytes | None


@dataclass
class State:
    """All that the search has after a merged epoch. It goes on from here alone, as it would have anyway."""

    populations: list[bytes | None]
    tallies: list[Tally]
    outlooks: list[Outlook]  # for each of the next `lag` epochs
    archives: list[Archive] = field(default_factory=list)
    mail: list[Mail] = field(default_factory=list)  # of the last `lag` epochs, oldest first
    # For the sample's last few epochs, the front of each search that reports, as the task spreads it.
    fronts: list[list[np.ndarray]] = field(default_factory=list)
    frame: np.ndarray | None = None  # of the sample's first front, which the history's hypervolumes refer to
    history: list[Epoch] = field(default_factory=list)
    dropped: list[int] = field(default_factory=list)  # the objectives that were ever left out of the search
