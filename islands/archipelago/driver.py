"""The loop that keeps workers busy until the search is over."""

import logging
import math
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from signal import SIGINT, SIGTERM

from fuzzycore.tasks.simulated import SimulatedTask
from islands.archipelago.coordinator import Coordinator
from islands.archipelago.messages import EpochRequest, EpochResult
from islands.archipelago.runtimes.ray.session import session
from islands.archipelago.runtimes.runtime import InProcess, Runtime, Unfinished
from islands.archipelago.runtimes.shared_evaluations import SharedEvaluations
from islands.archipelago.runtimes.stopping import StopRequest
from islands.archipelago.runtimes.threads import Threads
from islands.errors import SearchError

log = logging.getLogger(__name__)

EpochCallback = Callable[[Coordinator], None]

# Ray takes about five seconds to start and stop, which a shorter search would not win back.
_SECONDS_WITHOUT_RAY = 12
# An epoch that has lost this many workers in a row is taken to be what kills them.
_MOST_CRASHES = 5


@dataclass
class RunStatistics:
    """Time, lost workers and checkpoints of one search. None of them changes the result of an epoch."""

    seconds: float = 0.0  # of search, counted while at least one worker is up
    restarts: dict[int, int] = field(default_factory=dict)  # epochs begun again, by island
    checkpoints: int = 0
    checkpoint_seconds: float = 0.0


def search(coordinator: Coordinator, callback: EpochCallback | None = None) -> bool:
    """Search until the budget is spent or progress ends. Returns False if Ctrl-C or SIGTERM came first."""
    return Driver(coordinator, RunStatistics(), StopRequest(), callback).search()


class Driver:
    """Carries the coordinator's requests to a runtime, and the results back.

    `callback` is called after each epoch. The first epoch is always finished, so there is always a front.
    """

    def __init__(
        self,
        coordinator: Coordinator,
        statistics: RunStatistics,
        stop: StopRequest,
        callback: EpochCallback | None,
    ) -> None:
        self.coordinator, self.statistics, self.workers = coordinator, statistics, 0
        self._stop, self._callback = stop, callback
        self._retries = deque[EpochRequest]()  # requests whose worker was lost
        self._crashes = Counter[int]()  # by island, since it last finished an epoch

    @property
    def finished(self) -> bool:
        budget = self.coordinator.options.time or math.inf
        return self.coordinator.epoch > 0 and (self.statistics.seconds >= budget or self.coordinator.finished)

    def search(self) -> bool:
        """Choose a runtime and search. Returns False if a signal cut the search short, which a deadline does not."""
        options, task = self.coordinator.options, self.coordinator.task
        task.prepare()
        with self._stop.on(SIGINT, SIGTERM):
            if isinstance(task, SimulatedTask):
                self._share_evaluations(task)
            if task.threaded and not (options.address or options.workers):
                self.drive(Threads(task, self._workers()))
            elif options.address is None and options.workers in (None, 1):
                long = (options.time or math.inf) - self.statistics.seconds > 2 * _SECONDS_WITHOUT_RAY
                self.drive(
                    InProcess(task), _SECONDS_WITHOUT_RAY if long and not options.workers else math.inf
                )
            if not (self.finished or self._stop.requested) and self._needs_ray():
                self._drive_actors()
            # This process goes on where it is the only worker, or if a stop came before the first epoch.
            self.drive(InProcess(task))
        if not (self.finished or self._stop.signalled):
            log.warning("The deadline has come, so the search ends at epoch %d.", self.coordinator.epoch)
        return self.finished or not self._stop.signalled

    def drive(self, runtime: Runtime, seconds: float = math.inf) -> None:
        """Run epochs on one runtime until the search ends, a stop is requested or `seconds` have passed."""
        coordinator, statistics = self.coordinator, self.statistics
        left = (coordinator.options.time or math.inf) - statistics.seconds
        until, finished, last = statistics.seconds + min(seconds, left), self.finished, time.monotonic()
        while not finished and not (coordinator.epoch and statistics.seconds >= until):
            if self._stop.requested and (coordinator.epoch or not runtime.workers):
                break
            while runtime.has_idle_worker() and (request := self._next_request()):
                runtime.submit(request)
            result, now = runtime.collect(), time.monotonic()
            statistics.seconds += (now - last) * bool(runtime.workers)
            self.workers, last = runtime.workers, now
            if isinstance(result, Unfinished):
                self._retry(result)
            elif isinstance(result, EpochResult) and self._receive(result):
                finished = coordinator.finished
                if self._callback:
                    self._callback(coordinator)
        self.workers = 0

    def _workers(self, most_per_island: int = 1) -> int:
        import joblib

        options, islands = self.coordinator.options, len(self.coordinator.islands)
        # joblib heeds a container's quota of CPU, which the count of cores does not show.
        return min(
            options.workers or (islands if options.address else joblib.cpu_count()), islands * most_per_island
        )

    def _needs_ray(self) -> bool:
        """Whether there is a cluster, or work for several processes. Validation and baselines do not count."""
        options, task = self.coordinator.options, self.coordinator.task
        islands = options.islands or self.coordinator.plan.main_islands * (
            task.searches if task.every_search_reports else 1
        )
        return bool(options.address) or (islands > 1 and self._workers() > 1)

    def _drive_actors(self) -> None:
        with self._actors(self._workers()) as actors:
            self.drive(actors)

    def _share_evaluations(self, task: SimulatedTask) -> None:
        """Search evaluation by evaluation, unless they prove so quick that workers had better run whole epochs."""
        coordinator, options = self.coordinator, self.coordinator.options
        if self.finished:
            return
        coordinator.rewind()
        workers, began = self._workers(coordinator.plan.population_size), self.statistics.seconds

        def wants_workers() -> bool:
            if options.address or workers == 1:
                return bool(options.address)
            if not (shared.is_slow or (shared.has_budget and coordinator.epoch and self._needs_ray())):
                return False
            is_long = (options.time or math.inf) - began > 2 * _SECONDS_WITHOUT_RAY
            return bool(options.workers) or (
                is_long and self.statistics.seconds - began > _SECONDS_WITHOUT_RAY
            )

        with closing(SharedEvaluations(coordinator, task, InProcess(task))) as shared:
            if not self._drive_shared(shared, lambda: wants_workers() and not self._stop.requested):
                return
            with self._actors(workers) as shared.pool:
                if not self._drive_shared(shared, lambda: self._stop.requested and not shared.workers):
                    if not shared.is_needless:
                        shared.run_final_tests()
                    elif workers <= len(coordinator.islands):
                        self.drive(shared.pool)
                    return
            shared.pool = InProcess(task)
            self._drive_shared(shared, lambda: False)

    def _drive_shared(self, shared: SharedEvaluations, wants_other_workers: Callable[[], bool]) -> bool:
        """Returns whether the search is to go on with other workers. A stop cuts any epoch but the first short."""
        coordinator, statistics, last = self.coordinator, self.statistics, time.monotonic()
        while True:
            is_over = statistics.seconds >= (coordinator.options.time or math.inf) or self._stop.requested
            if shared.is_between_epochs and (
                self.finished or shared.is_needless or (is_over and coordinator.epoch)
            ):
                return False
            if wants_other_workers():
                return True
            if is_over and coordinator.epoch:
                shared.cut_short()
            while shared.has_idle_worker() and (request := coordinator.next_request()):
                shared.submit(request)
            result, now = shared.collect(), time.monotonic()
            statistics.seconds += (now - last) * bool(shared.workers)
            self.workers, last = shared.workers, now
            if result and coordinator.receive(result) and self._callback:
                self._callback(coordinator)

    @contextmanager
    def _actors(self, workers: int) -> Iterator[Runtime]:
        options = self.coordinator.options
        algorithms = [island.algorithm for island in self.coordinator.islands]
        with session(options.address, workers):
            from islands.archipelago.runtimes.ray.actors import Actors

            with closing(Actors(self.coordinator.task, algorithms, workers, bool(options.address))) as actors:
                yield actors

    def _next_request(self) -> EpochRequest | None:
        return self._retries.popleft() if self._retries else self.coordinator.next_request()

    def _receive(self, result: EpochResult) -> bool:
        del self._crashes[result.island]
        return self.coordinator.receive(result)

    def _retry(self, unfinished: Unfinished) -> None:
        """A request holds the island's whole state, so another worker just runs it again."""
        request = unfinished.request
        assert isinstance(request, EpochRequest)
        self._retries.append(request)
        if not unfinished.crashed:
            return
        island = f"Island {request.island} ({request.algorithm})"
        self.statistics.restarts[request.island] = self.statistics.restarts.get(request.island, 0) + 1
        self._crashes[request.island] += 1
        if self._crashes[request.island] == _MOST_CRASHES:
            raise SearchError(
                f"{island} lost its worker {_MOST_CRASHES} times in epoch {request.epoch + 1}. "
                "It may be crashing the process or running out of memory."
            )
        log.warning("%s lost its worker, and starts epoch %d again.", island, request.epoch + 1)
