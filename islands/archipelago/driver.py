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
from islands.archipelago.messages import Order, Outcome
from islands.archipelago.runtimes.ray.session import session
from islands.archipelago.runtimes.runtime import InProcess, Returned, Runtime
from islands.archipelago.runtimes.stopping import Stop
from islands.archipelago.runtimes.threads import Threads
from islands.errors import SearchError

log = logging.getLogger(__name__)

Watcher = Callable[[Coordinator], None]

# Ray takes about five seconds to start and stop, which a shorter search would not win back.
_SECONDS_WITHOUT_RAY = 12
# An epoch that has lost this many workers in a row is taken to be what kills them.
_MOST_CRASHES = 5


@dataclass
class Ledger:
    """What a search has spent and suffered. None of it changes what an epoch gives."""

    seconds: float = 0.0  # with a worker up
    restarts: dict[int, int] = field(default_factory=dict)  # by island
    checkpoints: int = 0
    checkpoint_seconds: float = 0.0


def search(coordinator: Coordinator, watch: Watcher | None = None) -> bool:
    """Search until the budget is spent or progress ends. Returns False if Ctrl-C or SIGTERM came first."""
    return Driver(coordinator, Ledger(), Stop(), watch).search()


class Driver:
    """`watch` is called after each epoch. The first epoch is always finished, so there is always a front."""

    def __init__(self, coordinator: Coordinator, ledger: Ledger, stop: Stop, watch: Watcher | None) -> None:
        self.coordinator, self.ledger, self.workers = coordinator, ledger, 0
        self._stop, self._watch = stop, watch
        self._again = deque[Order]()  # orders that came back unfinished
        self._crashes = Counter[int]()  # by island, since it last finished an epoch

    @property
    def finished(self) -> bool:
        budget = self.coordinator.options.time or math.inf
        return self.coordinator.epoch > 0 and (self.ledger.seconds >= budget or self.coordinator.finished)

    def search(self) -> bool:
        """Returns False if a signal cut the search short. A deadline ends it as a budget does."""
        options, task = self.coordinator.options, self.coordinator.task
        task.prepare()
        with self._stop.on(SIGINT, SIGTERM):
            if task.threaded and not (options.address or options.workers):
                self.drive(Threads(task, self._workers()))
            elif options.address is None and options.workers in (None, 1):
                long = (options.time or math.inf) - self.ledger.seconds > 2 * _SECONDS_WITHOUT_RAY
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
        coordinator, ledger = self.coordinator, self.ledger
        left = (coordinator.options.time or math.inf) - ledger.seconds
        until, finished, last = ledger.seconds + min(seconds, left), self.finished, time.monotonic()
        while not finished and not (coordinator.epoch and ledger.seconds >= until):
            if self._stop.requested and (coordinator.epoch or not runtime.workers):
                break
            while runtime.has_room() and (order := self._next_order()):
                runtime.submit(order)
            result, now = runtime.collect(), time.monotonic()
            ledger.seconds += (now - last) * bool(runtime.workers)
            self.workers, last = runtime.workers, now
            if isinstance(result, Returned):
                self._take_back(result)
            elif result and self._receive(result):
                finished = coordinator.finished
                if self._watch:
                    self._watch(coordinator)
        self.workers = 0

    def _workers(self) -> int:
        import joblib

        options, islands = self.coordinator.options, len(self.coordinator.islands)
        # joblib heeds a container's quota of CPU, which the count of cores does not show.
        return min(options.workers or (islands if options.address else joblib.cpu_count()), islands)

    def _needs_ray(self) -> bool:
        """Islands that only validate a job's single island, or tune its baselines, do not count as more."""
        options, task = self.coordinator.options, self.coordinator.task
        islands = options.islands or self.coordinator.plan.main * (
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

    def _next_order(self) -> Order | None:
        return self._again.popleft() if self._again else self.coordinator.next_order()

    def _receive(self, outcome: Outcome) -> bool:
        del self._crashes[outcome.island]
        return self.coordinator.receive(outcome)

    def _take_back(self, returned: Returned) -> None:
        """An order holds the island's whole state, so another worker just runs it again."""
        self._again.append(order := returned.order)
        if not returned.crashed:
            return
        island = f"Island {order.island} ({order.algorithm})"
        self.ledger.restarts[order.island] = self.ledger.restarts.get(order.island, 0) + 1
        self._crashes[order.island] += 1
        if self._crashes[order.island] == _MOST_CRASHES:
            raise SearchError(
                f"{island} lost its worker {_MOST_CRASHES} times in epoch {order.epoch + 1}. "
                "It may be crashing the process or running out of memory."
            )
        log.warning("%s lost its worker, and starts epoch %d again.", island, order.epoch + 1)
