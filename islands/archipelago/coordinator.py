"""The coordinator keeps every island's state, routes migrants, updates the archive and decides when to stop.

The islands' results are merged one whole epoch at a time and in order of island, and epoch e sees only what was
merged up to epoch e - lag. So neither the order of arrival nor the number of workers can change a front.
"""

import heapq
import logging
import math
from copy import deepcopy

import numpy as np

from fuzzycore.decision.front import Front
from fuzzycore.decision.preferences import check_preferences, preferred_direction, repicked
from fuzzycore.errors import InputError
from fuzzycore.tasks.simulated import SimulatedTask, SimulatorError
from fuzzycore.tasks.task import BREACH, Stage, Task
from islands.algorithms.normalisation import estimate_ideal_and_nadir
from islands.archipelago.archive import Archive, non_dominated, truncate_by_niche
from islands.archipelago.messages import Decisions, EpochRequest, EpochResult, unpack
from islands.archipelago.migration import next_migration
from islands.archipelago.options import SearchOptions
from islands.archipelago.plan import MANY_OBJECTIVES, Plan
from islands.archipelago.progress import bounding_box, hypervolume, hypervolume_gain
from islands.archipelago.redundant_objectives import redundant
from islands.archipelago.resampling import consensus_size, resample_numbers, with_consensus
from islands.archipelago.roles import RESAMPLING
from islands.archipelago.state import EpochSummary, IslandStatistics, SearchState

log = logging.getLogger(__name__)

# Progress has ended once this many epochs have added less than the task's `least_gain` to the hypervolume.
_PATIENCE = 2
# A front that gains less than this share of hypervolume has nearly converged. The search then moves on to a
# larger sample of rows, and trusts the correlations between objectives.
_NEARLY_CONVERGED = 0.03


class Coordinator:
    """Hands out epochs with `next_request` and takes them back with `receive`. It runs none of them itself."""

    def __init__(self, options: SearchOptions, task: Task, state: SearchState | None = None) -> None:
        check_preferences(options, task.objectives)
        self.options, self.task, self.plan = options, task, Plan(options, task)
        self.islands = self.plan.islands
        first = Decisions(sample=0, active_objectives=list(range(len(task.objectives))))
        self.state = state or SearchState(
            [None] * len(self.islands), [IslandStatistics() for _ in self.islands], [first] * options.lag
        )
        self._unmerged: list[list[EpochResult]] = [[] for _ in self.islands]  # by island, oldest first
        self._idle = sorted(self._turn(self.epoch, number) for number in range(len(self.islands)))  # a heap
        self._has_shown_error = False

    @property
    def epoch(self) -> int:
        """How many epochs have been merged."""
        return len(self.state.history)

    @property
    def finished(self) -> bool:
        """Whether the budget is spent or, with no budget, progress has ended. The driver keeps the time."""
        if self.evaluations_left <= 0:
            return True
        if self.state.uncut:
            return False
        if self.options.epochs or self.options.time or getattr(self.task, "budget", None):
            return self.epoch >= (self.options.epochs or np.inf)
        fronts = self.state.recent_fronts
        # Migrants take `lag` epochs to arrive, so a search that stopped sooner would not have profited from them.
        if len(fronts) <= _PATIENCE or self.epoch <= _PATIENCE + self.options.lag - 1:
            return False
        if self.state.history[-1].sample < self.task.samples - 1:
            return False
        # A front whose members keep replacing each other would never converge, so the threshold rises with the epochs.
        return self._gain_since(fronts[0]) < self.task.least_gain * max(1, (self.epoch / 20) ** 2)

    @property
    def evaluations_left(self) -> float:
        if not isinstance(task := self.task, SimulatedTask):
            return math.inf
        usual = None if self.options.epochs or self.options.time else task.usual_budget
        spent = self.state.history[-1].evaluations if self.epoch else task.setup_evaluations
        return (task.budget or usual or math.inf) - spent

    def note_known_values(self, values: list[np.ndarray]) -> None:
        """Before an epoch is merged: the values of its evaluations if it was cut short, and otherwise none."""
        self.state.known_values = []
        self.state.uncut, self.state.known_values = deepcopy(self.state) if values else None, values

    def rewind(self) -> None:
        """Go back to before an epoch that was cut short, so as to run it whole."""
        if uncut := self.state.uncut:
            uncut.known_values, self.state = self.state.known_values, uncut
            self._idle = sorted(self._turn(self.epoch, number) for number in range(len(self.islands)))

    def next_request(self) -> EpochRequest | None:
        """The next epoch of the island that is furthest behind, unless every island is busy or too far ahead."""
        if not self._idle:
            return None
        epoch, _, number = self._idle[0]
        ahead, options, plan, island = epoch - self.epoch, self.options, self.plan, self.islands[number]
        if ahead >= options.lag or epoch >= (options.epochs or np.inf):
            return None
        is_resampling = island.search == RESAMPLING
        if (consensus := [] if is_resampling else self._consensus(epoch)) is None:
            return None
        heapq.heappop(self._idle)
        since = epoch - self.state.first_resampling_epoch
        migration = self.state.migrations[ahead - options.lag] if epoch >= options.lag else None
        decisions, region = self.state.decisions[ahead], (plan.direction_count, island.region, plan.regions)
        if decisions.preferred_direction and number == plan.main_islands - 1 > 0:
            # Under a preference one island still covers the whole front, whose extremes give the normalisation.
            decisions, region = decisions._replace(preferred_direction=None), (plan.population_size, 0, 1)
        return EpochRequest(
            island=number,
            epoch=epoch,
            seed=options.seed,
            algorithm=island.algorithm,
            population_size=plan.population_size,
            generations=plan.generations,
            search=island.search,
            decisions=decisions,
            region=region,
            population=self._unmerged[number][-1].population if ahead else self.state.populations[number],
            migrants=[migration.migrants[at] for at in plan.migration_sources[number]] if migration else [],
            archive_objectives=migration.archive_objectives if migration and not island.search else None,
            consensus=consensus,
            resample_numbers=resample_numbers(since, number - plan.first_resampling) if is_resampling else (),
        )

    def receive(self, result: EpochResult) -> bool:
        """Take an island's result. Returns whether it completed an epoch of all islands, which is then merged."""
        self._unmerged[result.island].append(result)
        heapq.heappush(self._idle, self._turn(result.epoch + 1, result.island))
        if not all(self._unmerged):
            return False
        results = [waiting.pop(0) for waiting in self._unmerged]
        self._update_islands(results)
        self._update_archives(results)
        if isinstance(self.task, SimulatedTask):
            self._check_simulations(self.task, results)
        self._record_progress()
        self._decide()
        return True

    def front(self) -> Front:
        """The task's results from the archives so far, picked by the user's preferences if there are any."""
        archives = [archive.members for archive in self.state.archives]
        if archives[0].objectives.min() >= BREACH:
            raise InputError(
                "The search found nothing within the job's limits. Loosen them, or search longer."
            )
        front = with_consensus(self.task, self.state.resamples).conclude(
            archives, self.state.history[-1].sample
        )
        if not self.options.has_preference:
            return front
        # The task has already left out what breaks a limit.
        return repicked(front, self.task.objectives, self.options.model_copy(update={"limits": {}}))

    def _check_simulations(self, task: SimulatedTask, results: list[EpochResult]) -> None:
        """Show the simulator's first error, and end the search if no candidate has a score."""
        error = task.setup_error or next((each.error for each in results if each.error), None)
        if not self.state.archives[0].members.size:
            raise SimulatorError(f"Every candidate failed. {error}" if error else task.no_candidate)
        if error and not self._has_shown_error:
            log.warning("%s That candidate counts as failed, as will any others.", error)
            self._has_shown_error = True
        if not self.epoch:
            self.state.island_statistics[0].evaluations += task.setup_evaluations

    def _turn(self, epoch: int, number: int) -> tuple[int, bool, int]:
        """Earlier epochs go first, and within one the resamples, since the other islands may wait for them."""
        return epoch, self.islands[number].search != RESAMPLING, number

    def _consensus_size(self, epoch: int) -> int:
        since = epoch - self.state.first_resampling_epoch
        return consensus_size(since) if self.task.has_consensus and since >= 0 else 0

    def _consensus(self, epoch: int) -> list[bytes] | None:
        """The resamples that an epoch is fitted to, or None while some are still being searched."""
        size, whole_epochs = (
            self._consensus_size(epoch),
            zip(*self._unmerged[self.plan.first_resampling :], strict=False),
        )
        unmerged = [packed for results in whole_epochs for result in results for packed in result.resamples]
        found = (self.state.resamples + unmerged)[:size]
        return found if len(found) == size else None

    def _update_islands(self, results: list[EpochResult]) -> None:
        for number, result in enumerate(results):
            self.state.populations[number] = result.population
            self.state.resamples += result.resamples
            statistics = self.state.island_statistics[number]
            statistics.evaluations += result.evaluations
            statistics.failures += result.failures
            statistics.sent += result.emigrant_count * bool(self.plan.migration_sources[number])
            statistics.accepted += result.accepted
            statistics.seconds += result.seconds
            statistics.last_seconds = result.seconds

    def _update_archives(self, results: list[EpochResult]) -> None:
        """Offer each search's emigrants to its archive, and prepare the migration of search 0."""
        state, sample = self.state, self.state.decisions[0].sample
        stage = Stage(0, sample, self._consensus_size(self.epoch))
        if not state.history or stage != (0, state.history[-1].sample, self._consensus_size(self.epoch - 1)):
            # Earlier scores cannot be compared with these. The islands have scored their members again.
            empty = Archive(unpack(results[0].emigrants)[0].take(slice(0)), np.arange(0))
            state.archives = [empty] * self.task.searches
            state.recent_fronts, state.hypervolume_box = [], None
        for search, archive in enumerate(state.archives):
            emigrants = {
                each.island: each.emigrants for each in results if self.islands[each.island].search == search
            }
            state.archives[search], entrants = archive.merged(non_dominated(emigrants), self._truncate)
            if search == 0:
                migration = next_migration(
                    self.options.topology,
                    list(emigrants.values()),
                    entrants,
                    state.archives[0].members,
                    self.plan.front_size,
                    stage,
                )
                state.migrations = [*state.migrations, migration][-self.options.lag :]

    def _truncate(self, objectives: np.ndarray) -> np.ndarray:
        """The positions of the non-dominated members that an archive keeps."""
        if len(objectives) <= self.plan.front_size:
            return np.arange(len(objectives))
        points = self.task.spread(objectives)
        decisions = self._normalised_by(self.state.decisions[-1], points)
        directions = decisions.region(self.plan.front_size).directions
        return truncate_by_niche(
            decisions.normalisation()(points), directions, self.task.indispensable(objectives)
        )

    def _normalised_by(self, decisions: Decisions, front: np.ndarray) -> Decisions:
        """The decisions with this front's ideal and nadir point, and the preferred direction between them."""
        bounds = estimate_ideal_and_nadir(front)
        decisions = decisions._replace(ideal_and_nadir=bounds.tolist())
        if not self.options.has_preference:
            return decisions
        preferred = preferred_direction(self.options, self.task.objectives, bounds, self.task.spread)
        return decisions._replace(preferred_direction=preferred.tolist())

    def _gain_since(self, earlier: list[np.ndarray]) -> float:
        """The greatest share of hypervolume that any search has gained since these fronts."""
        pairs = zip(earlier, self.state.recent_fronts[-1], strict=True)
        return max(hypervolume_gain(before, now, self.task.least_ranges()) for before, now in pairs)

    def _record_progress(self) -> None:
        state = self.state
        objectives = state.archives[0].members.objectives
        points, feasible = self.task.spread(objectives), objectives.min() < BREACH
        if state.hypervolume_box is None or (feasible and state.history[-1].best[0] >= BREACH):
            state.recent_fronts, state.hypervolume_box = [], bounding_box(points)
        others = state.archives[1:] if self.task.every_search_reports else []
        latest = [points, *(self.task.spread(archive.members.objectives) for archive in others)]
        state.recent_fronts = [*state.recent_fronts[-_PATIENCE:], latest]
        evaluations = sum(island.evaluations for island in state.island_statistics)
        volume = hypervolume(points, state.hypervolume_box) if feasible else 0.0
        best = objectives.min(axis=0).tolist()
        state.history.append(EpochSummary(evaluations, len(points), volume, best, state.decisions[0].sample))

    def _decide(self) -> None:
        """Choose the sample of rows, the objectives and the normalisation of the epoch that lies `lag` ahead."""
        state, count = self.state, len(self.task.objectives)
        fronts, sample, many = state.recent_fronts, state.decisions[-1].sample, count >= MANY_OBJECTIVES
        may_grow = sample == state.decisions[0].sample and sample < self.task.samples - 1 and len(fronts) > 1
        sample += bool(may_grow and self._gain_since(fronts[-2]) < _NEARLY_CONVERGED)
        dropped = self._redundant_objectives() if many and self.epoch > 1 else {}
        decisions = Decisions(sample, [at for at in range(count) if at not in dropped])
        if (many or self.options.has_preference) and state.history[-1].best[0] < BREACH:
            decisions = self._normalised_by(decisions, fronts[-1][0])
        state.decisions = [*state.decisions[1:], decisions]

    def _redundant_objectives(self) -> dict[int, int]:
        """Each objective to drop, with the one that stands in for it. The user is told of each once."""
        fronts, names = self.state.recent_fronts, self.task.objectives
        dropped = redundant(
            [each[0] for each in fronts],
            lambda: len(fronts) > _PATIENCE and self._gain_since(fronts[0]) < _NEARLY_CONVERGED,
        )
        for other, kept in dropped.items():
            if other not in self.state.dropped_objectives:
                log.warning(
                    "%s agrees with %s, so the search drops it while that holds.", names[other], names[kept]
                )
                self.state.dropped_objectives.append(other)
        return dropped
