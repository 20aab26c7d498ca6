"""The coordinator keeps every island's state, routes migrants, merges the archive and decides when to stop.

Outcomes are merged one whole epoch at a time and in order of island, and epoch e sees only what was merged
up to epoch e - lag. So neither the order of arrival nor the number of workers can change a result.
"""

import os
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pygmo

from fuzzycore.tasks.front import Front
from fuzzycore.tasks.task import Members, Stage, Task
from islands.algorithms.names import LINE_UP
from islands.job import Job
from islands.search.archive import Archive
from islands.search.messages import Order, Outcome, pack, unpack
from islands.search.progress import frame_of, gain, hypervolume

# Progress has ended once this many epochs have added less than this to the hypervolume.
_PATIENCE, _LEAST_GAIN = eval(os.environ.get("STOP", "2, 0.004"))


class Island(NamedTuple):
    search: int
    algorithm: str


@dataclass
class Tally:
    """What one island has done so far."""

    evaluations: int = 0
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


@dataclass
class State:
    """All that the search has after a merged epoch. It goes on from here alone, as it would have anyway."""

    populations: list[bytes | None]
    tallies: list[Tally]
    archives: list[Archive] = field(default_factory=list)
    # For each of the last `lag` epochs, oldest first: what each island found, then what entered each archive.
    mail: list[list[bytes]] = field(default_factory=list)
    fronts: list[np.ndarray] = field(default_factory=list)  # the last few, as the task spreads them
    frame: np.ndarray | None = None  # of the first front, which the history's hypervolumes refer to
    history: list[Epoch] = field(default_factory=list)


def line_up(job: Job, task: Task) -> list[Island]:
    """The islands of the search that gives the results, then one for each search that validates it."""
    names = job.algorithms or LINE_UP
    count = job.islands or len(names)
    main = [Island(0, names[at % len(names)]) for at in range(count)]
    return main + [Island(search, main[(search - 1) % count].algorithm) for search in range(1, task.searches)]


class Coordinator:
    def __init__(self, job: Job, task: Task, state: State | None = None) -> None:
        self.job, self.task, self.islands = job, task, line_up(job, task)
        self.state = state or State([None] * len(self.islands), [Tally() for _ in self.islands])
        self._waiting: list[list[Outcome]] = [[] for _ in self.islands]  # arrived, but not yet merged
        self._idle = set(range(len(self.islands)))
        self._sources = self._connect()

    @property
    def epoch(self) -> int:
        """How many epochs have been merged."""
        return len(self.state.history)

    @property
    def finished(self) -> bool:
        if self.job.epochs or self.job.time:
            return self.epoch >= (self.job.epochs or np.inf)
        fronts = self.state.fronts
        return len(fronts) > _PATIENCE and gain(fronts[0], fronts[-1]) < _LEAST_GAIN

    def next_order(self) -> Order | None:
        """Work for the island that is furthest behind, unless every island is busy or too far ahead."""
        if not self._idle:
            return None
        ahead, number = min((len(self._waiting[number]), number) for number in self._idle)
        epoch, job, island = self.epoch + ahead, self.job, self.islands[number]
        if ahead >= job.lag or epoch >= (job.epochs or np.inf):
            return None
        self._idle.remove(number)
        mail = self.state.mail[ahead - job.lag] if epoch >= job.lag else None
        return Order(
            number,
            epoch,
            job.seed,
            island.algorithm,
            job.population or self.task.population,
            job.generations or self.task.generations,
            Stage(island.search),
            self._waiting[number][-1].state if ahead else self.state.populations[number],
            [mail[source] for source in self._sources[number]] if mail else [],
        )

    def receive(self, outcome: Outcome) -> bool:
        """Returns whether this completed an epoch, which is then merged."""
        self._waiting[outcome.island].append(outcome)
        self._idle.add(outcome.island)
        if not all(self._waiting):
            return False
        self._merge([outcomes.pop(0) for outcomes in self._waiting])
        return True

    def front(self) -> Front:
        return self.task.conclude([archive.members for archive in self.state.archives], 0)

    def _connect(self) -> list[list[int]]:
        """Where in an epoch's mail each island's migrants are. They never leave their own search."""
        main = [number for number, island in enumerate(self.islands) if island.search == 0]
        sources: list[list[int]] = [[] for _ in self.islands]
        if self.job.topology == "ring":
            ring = pygmo.topology(pygmo.ring(len(main)))
            sources[: len(main)] = [ring.get_connections(number)[0].tolist() for number in main]
        elif self.job.topology == "full" and len(main) > 1:
            # The best of what all islands found is what entered the archive, and that is one packet, not n.
            sources[: len(main)] = [[len(self.islands)]] * len(main)
        return sources

    def _merge(self, outcomes: list[Outcome]) -> None:
        state, found = self.state, [unpack(outcome.found)[0] for outcome in outcomes]
        mail = [outcome.found for outcome in outcomes]
        for number, outcome in enumerate(outcomes):
            state.populations[number], tally = outcome.state, state.tallies[number]
            tally.evaluations += outcome.evaluations
            tally.sent += found[number].size * bool(self._sources[number])
            tally.accepted += outcome.accepted
            tally.seconds, tally.last_seconds = tally.seconds + outcome.seconds, outcome.seconds
        if not state.archives:
            state.archives = [Archive(found[0].take(slice(0)), np.arange(0))] * self.task.searches
        for search in range(self.task.searches):
            numbers = [number for number, island in enumerate(self.islands) if island.search == search]
            origins = np.repeat(numbers, [found[number].size for number in numbers])
            arrivals = Archive(Members.join([found[number] for number in numbers]), origins)
            state.archives[search], entrants = state.archives[search].merged(arrivals)
            if search == 0:
                mail.append(pack(entrants, Stage(search)))
        state.mail = [*state.mail, mail][-self.job.lag :]
        self._record()

    def _record(self) -> None:
        state = self.state
        objectives = state.archives[0].members.objectives
        points = self.task.spread(objectives)
        state.frame = frame_of(points) if state.frame is None else state.frame
        state.fronts = [*state.fronts[-_PATIENCE:], points]
        evaluations = sum(tally.evaluations for tally in state.tallies)
        best = objectives.min(axis=0).tolist()
        state.history.append(Epoch(evaluations, len(points), hypervolume(points, state.frame), best))
