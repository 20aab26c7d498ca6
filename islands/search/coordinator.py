"""The coordinator keeps every island's state, routes migrants, merges the archive and decides when to stop.

Outcomes are merged one whole epoch at a time and in order of island, and epoch e sees only what was merged
up to epoch e - lag. So neither the order of arrival nor the number of workers can change a result.
"""

import logging
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from fuzzycore.errors import InputError
from fuzzycore.tasks.front import Front
from fuzzycore.tasks.preference import check_preferences, preferred_direction, repicked
from fuzzycore.tasks.task import BREACH, Stage, Task
from islands.algorithms.lens import Lens, Outlook, ideal_and_nadir
from islands.job import Job
from islands.search.agreement import agreeing
from islands.search.archive import Archive, spread_out
from islands.search.contenders import contenders
from islands.search.messages import Order, Outcome, pack, scores_of, unpack
from islands.search.plan import MANY_OBJECTIVES, Plan
from islands.search.progress import frame_of, gain, hypervolume

log = logging.getLogger(__name__)

# Progress has ended once this many epochs have added less than the task's `least_gain` to the hypervolume.
_PATIENCE = 2
# The search moves on to more rows once an epoch adds less than this.
_CLOSE = 0.03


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


@dataclass
class State:
    """All that the search has after a merged epoch. It goes on from here alone, as it would have anyway."""

    populations: list[bytes | None]
    tallies: list[Tally]
    outlooks: list[Outlook]  # for each of the next `lag` epochs
    archives: list[Archive] = field(default_factory=list)
    # For each of the last `lag` epochs, oldest first: what each island found, then what entered the archive.
    mail: list[list[bytes]] = field(default_factory=list)
    fronts: list[np.ndarray] = field(default_factory=list)  # the sample's last few, as the task spreads them
    frame: np.ndarray | None = None  # of the sample's first front, which the history's hypervolumes refer to
    history: list[Epoch] = field(default_factory=list)
    dropped: list[int] = field(default_factory=list)  # the objectives that were ever left out of the search


class Coordinator:
    def __init__(self, job: Job, task: Task, state: State | None = None) -> None:
        check_preferences(job, task.objectives)
        self.job, self.task, self.plan = job, task, Plan(job, task)
        self.islands = self.plan.islands
        first = Outlook(0, list(range(len(task.objectives))))
        self.state = state or State(
            [None] * len(self.islands), [Tally() for _ in self.islands], [first] * job.lag
        )
        self._waiting: list[list[Outcome]] = [[] for _ in self.islands]  # arrived, but not yet merged
        self._idle = set(range(len(self.islands)))

    @property
    def epoch(self) -> int:
        """How many epochs have been merged."""
        return len(self.state.history)

    @property
    def finished(self) -> bool:
        if self.job.epochs or self.job.time:
            return self.epoch >= (self.job.epochs or np.inf)
        fronts = self.state.fronts
        # Migrants take `lag` epochs to arrive, so a search that stopped sooner would not have profited from them.
        if len(fronts) <= _PATIENCE or self.epoch <= _PATIENCE + self.job.lag - 1:
            return False
        if self.state.history[-1].sample < self.task.samples - 1:
            return False
        # A front whose members keep trading places would never settle, so the bar rises as epochs pass.
        return self._gain(fronts[0]) < self.task.least_gain * max(1, (self.epoch / 20) ** 2)

    def next_order(self) -> Order | None:
        """Work for the island that is furthest behind, unless every island is busy or too far ahead."""
        if not self._idle:
            return None
        ahead, number = min((len(self._waiting[number]), number) for number in self._idle)
        epoch, job, plan, island = self.epoch + ahead, self.job, self.plan, self.islands[number]
        if ahead >= job.lag or epoch >= (job.epochs or np.inf):
            return None
        self._idle.remove(number)
        mail = self.state.mail[ahead - job.lag] if epoch >= job.lag else None
        outlook, region = self.state.outlooks[ahead], (plan.directions, island.region, plan.regions)
        if outlook.preferred and number == plan.main - 1 > 0:
            # Under a preference one island still covers the whole front, whose ends give the scale.
            outlook, region = outlook._replace(preferred=None), (plan.population, 0, 1)
        return Order(
            number,
            epoch,
            job.seed,
            island.algorithm,
            plan.population,
            plan.generations,
            island.search,
            outlook,
            region,
            self._waiting[number][-1].state if ahead else self.state.populations[number],
            [mail[source] for source in plan.sources[number]] if mail else [],
        )

    def receive(self, outcome: Outcome) -> bool:
        """Returns whether this completed an epoch, which is then merged."""
        self._waiting[outcome.island].append(outcome)
        self._idle.add(outcome.island)
        if not all(self._waiting):
            return False
        self._merge([outcomes.pop(0) for outcomes in self._waiting])
        self._record()
        self._decide()
        return True

    def front(self) -> Front:
        archives = [archive.members for archive in self.state.archives]
        if archives[0].objectives.min() >= BREACH:
            raise InputError(
                "The search found nothing within the job's limits. Loosen them, or search longer."
            )
        front = self.task.conclude(archives, self.state.history[-1].sample)
        if not self.job.has_preference:
            return front
        # The task has seen to the limits.
        return repicked(front, self.task.objectives, self.job.model_copy(update={"limits": {}}))

    def _merge(self, outcomes: list[Outcome]) -> None:
        state = self.state
        mail, sample = [outcome.found for outcome in outcomes], state.outlooks[0].sample
        for number, outcome in enumerate(outcomes):
            state.populations[number], tally = outcome.state, state.tallies[number]
            tally.evaluations += outcome.evaluations
            tally.failures += outcome.failures
            tally.sent += len(scores_of(outcome.found)) * bool(self.plan.sources[number])
            tally.accepted += outcome.accepted
            tally.seconds, tally.last_seconds = tally.seconds + outcome.seconds, outcome.seconds
        if not state.history or state.history[-1].sample != sample:
            # Scores on fewer rows are not compared with these. The islands have scored their members afresh.
            state.archives = [Archive(unpack(mail[0])[0].take(slice(0)), np.arange(0))] * self.task.searches
            state.fronts, state.frame = [], None
        for search in range(self.task.searches):
            numbers = [number for number, island in enumerate(self.islands) if island.search == search]
            arrivals = contenders({number: mail[number] for number in numbers})
            state.archives[search], entrants = state.archives[search].merged(arrivals, self._thin)
            if search == 0:
                mail.append(pack(entrants, Stage(search, sample)))
        state.mail = [*state.mail, mail][-self.job.lag :]

    def _gain(self, earlier: np.ndarray) -> float:
        return gain(earlier, self.state.fronts[-1], self.task.least_ranges())

    def _thin(self, objectives: np.ndarray) -> np.ndarray:
        if len(objectives) <= self.plan.front_size:
            return np.arange(len(objectives))
        spread = self.task.spread(objectives)
        lens = Lens(self._framed(self.state.outlooks[-1], spread), self.plan.front_size)
        return spread_out(lens.points(spread), lens.directions, self.task.indispensable(objectives))

    def _framed(self, outlook: Outlook, spread: np.ndarray) -> Outlook:
        frame = ideal_and_nadir(spread)
        if not self.job.has_preference:
            return outlook._replace(frame=frame.tolist())
        preferred = preferred_direction(self.job, self.task.objectives, frame, self.task.spread)
        return outlook._replace(frame=frame.tolist(), preferred=preferred.tolist())

    def _record(self) -> None:
        state = self.state
        objectives = state.archives[0].members.objectives
        points, feasible = self.task.spread(objectives), objectives.min() < BREACH
        if state.frame is None or (feasible and state.history[-1].best[0] >= BREACH):
            state.fronts, state.frame = [], frame_of(points)
        state.fronts = [*state.fronts[-_PATIENCE:], points]
        evaluations = sum(tally.evaluations for tally in state.tallies)
        volume = hypervolume(points, state.frame) if feasible else 0.0
        best = objectives.min(axis=0).tolist()
        state.history.append(Epoch(evaluations, len(points), volume, best, state.outlooks[0].sample))

    def _decide(self) -> None:
        """The outlook for the epoch that lies `lag` ahead."""
        state, names = self.state, self.task.objectives
        fronts, sample, many = state.fronts, state.outlooks[-1].sample, len(names) >= MANY_OBJECTIVES
        settled = sample == state.outlooks[0].sample and sample < self.task.samples - 1 and len(fronts) > 1
        sample += bool(settled and self._gain(fronts[-2]) < _CLOSE)
        # The first, unevolved members are good or bad all round, which looks like agreement.
        dropped = agreeing(fronts[-1]) if many and self.epoch > 1 else {}
        for other, kept in dropped.items():
            if other not in state.dropped:
                log.warning(
                    "%s agrees with %s, so the search drops it while that holds.", names[other], names[kept]
                )
                state.dropped.append(other)
        outlook = Outlook(sample, [at for at in range(len(names)) if at not in dropped])
        if (many or self.job.has_preference) and state.history[-1].best[0] < BREACH:
            outlook = self._framed(outlook, fronts[-1])
        state.outlooks = [*state.outlooks[1:], outlook]
