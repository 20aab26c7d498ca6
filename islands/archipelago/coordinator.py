"""The coordinator keeps every island's state, routes migrants, merges the archive and decides when to stop.

Outcomes are merged one whole epoch at a time and in order of island, and epoch e sees only what was merged
up to epoch e - lag. So neither the order of arrival nor the number of workers can change a result.
"""

import heapq
import logging

import numpy as np

from fuzzycore.decision.front import Front
from fuzzycore.decision.preferences import check_preferences, preferred_direction, repicked
from fuzzycore.errors import InputError
from fuzzycore.tasks.task import BREACH, Members, Stage, Task
from islands.algorithms.normalisation import Lens, Outlook, ideal_and_nadir
from islands.archipelago.archive import Archive, contenders, spread_out
from islands.archipelago.messages import Order, Outcome, pack, unpack
from islands.archipelago.options import SearchOptions
from islands.archipelago.plan import MANY_OBJECTIVES, Plan
from islands.archipelago.progress import frame_of, gain, hypervolume
from islands.archipelago.redundant_objectives import redundant
from islands.archipelago.state import Epoch, Mail, State, Tally

log = logging.getLogger(__name__)

# Progress has ended once this many epochs have added less than the task's `least_gain` to the hypervolume.
_PATIENCE = 2
# The search moves on to more rows once an epoch adds less than this.
_CLOSE = 0.03


class Coordinator:
    def __init__(self, options: SearchOptions, task: Task, state: State | None = None) -> None:
        check_preferences(options, task.objectives)
        self.options, self.task, self.plan = options, task, Plan(options, task)
        self.islands = self.plan.islands
        first = Outlook(0, list(range(len(task.objectives))))
        self.state = state or State(
            [None] * len(self.islands), [Tally() for _ in self.islands], [first] * options.lag
        )
        self._waiting: list[list[Outcome]] = [[] for _ in self.islands]  # arrived, but not yet merged
        self._idle = [(self.epoch, number) for number in range(len(self.islands))]  # a heap, by next epoch

    @property
    def epoch(self) -> int:
        """How many epochs have been merged."""
        return len(self.state.history)

    @property
    def finished(self) -> bool:
        if self.options.epochs or self.options.time:
            return self.epoch >= (self.options.epochs or np.inf)
        fronts = self.state.fronts
        # Migrants take `lag` epochs to arrive, so a search that stopped sooner would not have profited from them.
        if len(fronts) <= _PATIENCE or self.epoch <= _PATIENCE + self.options.lag - 1:
            return False
        if self.state.history[-1].sample < self.task.samples - 1:
            return False
        # A front whose members keep trading places would never settle, so the bar rises as epochs pass.
        return self._gain(fronts[0]) < self.task.least_gain * max(1, (self.epoch / 20) ** 2)

    def next_order(self) -> Order | None:
        """Work for the island that is furthest behind, unless every island is busy or too far ahead."""
        if not self._idle:
            return None
        epoch, number = self._idle[0]
        ahead, options, plan, island = epoch - self.epoch, self.options, self.plan, self.islands[number]
        if ahead >= options.lag or epoch >= (options.epochs or np.inf):
            return None
        heapq.heappop(self._idle)
        mail = self.state.mail[ahead - options.lag] if epoch >= options.lag else None
        outlook, region = self.state.outlooks[ahead], (plan.directions, island.region, plan.regions)
        if outlook.preferred and number == plan.main - 1 > 0:
            # Under a preference one island still covers the whole front, whose ends give the scale.
            outlook, region = outlook._replace(preferred=None), (plan.population, 0, 1)
        return Order(
            number,
            epoch,
            options.seed,
            island.algorithm,
            plan.population,
            plan.generations,
            island.search,
            outlook,
            region,
            self._waiting[number][-1].state if ahead else self.state.populations[number],
            [mail.migrants[source] for source in plan.sources[number]] if mail else [],
            mail.to_beat if mail and not island.search else None,
        )

    def receive(self, outcome: Outcome) -> bool:
        """Returns whether this completed an epoch, which is then merged."""
        self._waiting[outcome.island].append(outcome)
        heapq.heappush(self._idle, (outcome.epoch + 1, outcome.island))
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
        if not self.options.has_preference:
            return front
        # The task has seen to the limits.
        return repicked(front, self.task.objectives, self.options.model_copy(update={"limits": {}}))

    def _merge(self, outcomes: list[Outcome]) -> None:
        state, sample = self.state, self.state.outlooks[0].sample
        for number, outcome in enumerate(outcomes):
            state.populations[number], tally = outcome.state, state.tallies[number]
            tally.evaluations += outcome.evaluations
            tally.failures += outcome.failures
            tally.sent += outcome.sent * bool(self.plan.sources[number])
            tally.accepted += outcome.accepted
            tally.seconds, tally.last_seconds = tally.seconds + outcome.seconds, outcome.seconds
        if not state.history or state.history[-1].sample != sample:
            # Scores on fewer rows are not compared with these. The islands have scored their members afresh.
            empty = Archive(unpack(outcomes[0].found)[0].take(slice(0)), np.arange(0))
            state.archives = [empty] * self.task.searches
            state.fronts, state.frame = [], None
        for search, archive in enumerate(state.archives):
            found = {
                each.island: each.found for each in outcomes if self.islands[each.island].search == search
            }
            state.archives[search], entrants = archive.merged(contenders(found), self._thin)
            if search == 0:
                mail = self._mail(list(found.values()), entrants, Stage(search, sample))
                state.mail = [*state.mail, mail][-self.options.lag :]

    def _mail(self, found: list[bytes], entrants: Members, stage: Stage) -> Mail:
        if self.options.topology == "ring":
            return Mail(found, None)
        scores = self.state.archives[0].members.objectives
        # A full archive drops members, so what loses to one of them today may get in later.
        to_beat = pack(Members(scores[:, :0], scores), stage) if len(scores) < self.plan.front_size else None
        return Mail([pack(entrants, stage)], to_beat)

    def _gain(self, earlier: list[np.ndarray]) -> float:
        pairs = zip(earlier, self.state.fronts[-1], strict=True)
        return max(gain(before, now, self.task.least_ranges()) for before, now in pairs)

    def _thin(self, objectives: np.ndarray) -> np.ndarray:
        if len(objectives) <= self.plan.front_size:
            return np.arange(len(objectives))
        spread = self.task.spread(objectives)
        lens = Lens(self._framed(self.state.outlooks[-1], spread), self.plan.front_size)
        return spread_out(lens.points(spread), lens.directions, self.task.indispensable(objectives))

    def _framed(self, outlook: Outlook, spread: np.ndarray) -> Outlook:
        frame = ideal_and_nadir(spread)
        if not self.options.has_preference:
            return outlook._replace(frame=frame.tolist())
        preferred = preferred_direction(self.options, self.task.objectives, frame, self.task.spread)
        return outlook._replace(frame=frame.tolist(), preferred=preferred.tolist())

    def _record(self) -> None:
        state = self.state
        objectives = state.archives[0].members.objectives
        points, feasible = self.task.spread(objectives), objectives.min() < BREACH
        if state.frame is None or (feasible and state.history[-1].best[0] >= BREACH):
            state.fronts, state.frame = [], frame_of(points)
        others = state.archives[1:] if self.task.every_search_reports else []
        latest = [points, *(self.task.spread(archive.members.objectives) for archive in others)]
        state.fronts = [*state.fronts[-_PATIENCE:], latest]
        evaluations = sum(tally.evaluations for tally in state.tallies)
        volume = hypervolume(points, state.frame) if feasible else 0.0
        best = objectives.min(axis=0).tolist()
        state.history.append(Epoch(evaluations, len(points), volume, best, state.outlooks[0].sample))

    def _decide(self) -> None:
        """The outlook for the epoch that lies `lag` ahead."""
        state, count = self.state, len(self.task.objectives)
        fronts, sample, many = state.fronts, state.outlooks[-1].sample, count >= MANY_OBJECTIVES
        may_grow = sample == state.outlooks[0].sample and sample < self.task.samples - 1 and len(fronts) > 1
        sample += bool(may_grow and self._gain(fronts[-2]) < _CLOSE)
        dropped = self._dropped() if many and self.epoch > 1 else {}
        outlook = Outlook(sample, [at for at in range(count) if at not in dropped])
        if (many or self.options.has_preference) and state.history[-1].best[0] < BREACH:
            outlook = self._framed(outlook, fronts[-1][0])
        state.outlooks = [*state.outlooks[1:], outlook]

    def _dropped(self) -> dict[int, int]:
        fronts, names = self.state.fronts, self.task.objectives
        dropped = redundant(
            [each[0] for each in fronts], lambda: len(fronts) > _PATIENCE and self._gain(fronts[0]) < _CLOSE
        )
        for other, kept in dropped.items():
            if other not in self.state.dropped:
                log.warning(
                    "%s agrees with %s, so the search drops it while that holds.", names[other], names[kept]
                )
                self.state.dropped.append(other)
        return dropped
