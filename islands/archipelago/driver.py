"""The loop that keeps workers busy until the search is over."""

import logging
import math
import time
from collections import Counter, deque
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from signal import SIGINT, SIGTERM

from islands.archipelago.coordinator import Coordinator
from islands.archipelago.messages import EpochRequest, EpochResult
from islands.archipelago.runtimes.ray.session import session
from islands.archipelago.runtimes.runtime import InProcess, Runtime, Unfinished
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
            elif result and self._receive(result):
                finished = coordinator.finished
                if self._callback:
                    self._callback(coordinator)
        self.workers = 0

    def _workers(self) -> int:
        import joblib

        options, islands = self.coordinator.options, len(self.coordinator.islands)
        # joblib heeds a container's quota of CPU, which the count of cores does not show.
        return min(options.workers or (islands if options.address else joblib.cpu_count()), islands)

    def _needs_ray(self) -> bool:
        """Whether there is a cluster, or work for several processes. Validation and baselines do not count."""
        options, task = self.coordinator.options, self.coordinator.task
        islands = options.islands or self.coordinator.plan.main_islands * (
            task.searches if task.every_search_reports else 1
        )
        return bool(options.address) or (islands > 1 and self._workers() > 1)

    def _drive_actors(self) -> None:
        options, workers = self.coordinator.options, self._workers()
        algorithms = [island.algorithm for island in self.coordinator.islands]
        with session(options.address, workers):
            from islands.archipelago.runtimes.ray.actors import Actors

            with closing(Actors(self.coordinator.task, algorithms, workers, bool(options.address))) as actors:
                self.drive(actors)

    def _next_request(self) -> EpochRequest | None:
        return self._retries.popleft() if self._retries else self.coordinator.next_request()

    def _receive(self, result: EpochResult) -> bool:
        del self._crashes[result.island]
        return self.coordinator.receive(result)

    def _retry(self, unfinished: Unfinished) -> None:
        """A request holds the island's whole state, so another worker just runs it again."""
        self._retries.append(request := unfinished.request)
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
