"""A runtime for slow simulators. The islands breed in this process, and all workers share their evaluations.

An epoch's evaluations have one order, whatever the budget and the workers: the next batch is that of the island
that has had the fewest evaluations in the epoch. A budget takes the first so many of them. So a larger budget goes
on where a smaller one ended, and the islands, with the baselines among them, get equal shares.
"""

import math
from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from queue import SimpleQueue
from typing import Any

import numpy as np

from fuzzycore.tasks.simulated import Simulated, SimulatedTask
from fuzzycore.tasks.task import Stage
from islands.archipelago.coordinator import Coordinator
from islands.archipelago.evaluations import Answer, Call
from islands.archipelago.island import run_epoch
from islands.archipelago.messages import EpochRequest, EpochResult
from islands.archipelago.runtimes.runtime import Runtime, Unfinished
from islands.archipelago.runtimes.threads import thread_pool
from islands.errors import SearchError

# A call to a worker costs some milliseconds, so it carries several evaluations, until they take this long.
_SECONDS_PER_CALL = 0.25
# Workers do better to run whole epochs if an evaluation takes less than this. It takes the second time to tell.
_SLOW_SECONDS, _SECONDS_TO_TELL = 0.003, 0.05
_MOST_CRASHES = 3  # A call that has lost this many workers is taken to be what kills them.


class _AbandonedError(Exception):
    """It ends an island's epoch when the search ends in the midst of it."""


@dataclass
class _Batch:
    """The genomes that an island waits to have evaluated."""

    genomes: np.ndarray
    stage: Stage
    parts: list[int] | None = None  # the numbers of its calls, once the batch has had its turn


@dataclass
class _Island:
    """An epoch in a thread. It runs only while the runtime waits for it, so no two ever run at once."""

    request: EpochRequest
    known: np.ndarray  # values from an earlier attempt at this epoch, which are not evaluated again
    values: list[np.ndarray] = field(default_factory=list)
    granted: int = 0  # evaluations in this epoch
    batch: _Batch | None = None
    result: EpochResult | None = None
    questions: SimpleQueue[Any] = field(default_factory=SimpleQueue)
    replies: SimpleQueue[Simulated | None] = field(default_factory=SimpleQueue)

    def simulate(self, genomes: np.ndarray, stage: Stage) -> Simulated:
        self.questions.put(_Batch(genomes, stage))
        if (reply := self.replies.get()) is None:
            self.replies.put(None)
            raise _AbandonedError
        return reply

    def wait(self) -> None:
        """Let the epoch run until it needs evaluations or ends."""
        said = self.questions.get()
        self.batch, self.result = (said, None) if isinstance(said, _Batch) else (None, said.result())


class SharedEvaluations:
    """Runs one epoch of all islands at a time, and gives their evaluations to the workers of `pool`."""

    def __init__(self, coordinator: Coordinator, task: SimulatedTask, pool: Runtime) -> None:
        self._coordinator, self._task, self.pool = coordinator, task, pool
        self._islands: list[_Island] = []
        self._results = deque[EpochResult]()
        self._waiting, self._answers, self._crashes = deque[Call](), dict[int, Any](), Counter[int]()
        self._calls, self._left, self._is_cut = 0, math.inf, False
        self._seconds = self._timed = 0.0  # of the evaluations so far, and how many they were

    @property
    def workers(self) -> int:
        return self.pool.workers

    @property
    def is_slow(self) -> bool:
        return self._seconds > _SECONDS_TO_TELL and self._seconds_per_evaluation > _SLOW_SECONDS

    @property
    def has_budget(self) -> bool:
        return math.isfinite(self._coordinator.evaluations_left)

    @property
    def is_needless(self) -> bool:
        """Whether workers may as well run whole epochs, which gives the same results."""
        is_quick = self._seconds_per_evaluation <= _SLOW_SECONDS
        return is_quick and not (self.has_budget or self._coordinator.state.known_values)

    @property
    def _seconds_per_evaluation(self) -> float:
        return self._seconds / self._timed if self._timed else math.inf

    @property
    def is_between_epochs(self) -> bool:
        return not (self._islands or self._results)

    def has_idle_worker(self) -> bool:
        return not self._results and len(self._islands) < len(self._coordinator.islands)

    def submit(self, request: EpochRequest) -> None:
        if not self._islands:
            self._left = self._coordinator.evaluations_left
        earlier = self._coordinator.state.known_values
        island = _Island(request, earlier[request.island] if earlier else np.empty((0, self._task.width)))
        self._islands.append(island)
        pool = thread_pool(len(self._coordinator.islands))
        pool.submit(run_epoch, self._task, request, island.simulate).add_done_callback(island.questions.put)
        island.wait()

    def collect(self) -> EpochResult | None:
        if self._islands:
            self._advance()
            if all(island.result for island in self._islands):
                self._end_epoch()
            else:
                self._exchange()
        return self._results.popleft() if self._results else None

    def cut_short(self) -> None:
        """Let the epoch end with the evaluations that have been done or begun."""
        self._left = 0
        for call in self._waiting:
            self._answers[call.number] = None
        self._waiting.clear()

    def run_final_tests(self) -> None:
        self._task.run_final_tests(
            [each.members for each in self._coordinator.state.archives], self._call_each
        )

    def _call_each(self, method: str, arguments: Sequence[tuple]) -> list[Any]:
        numbers = [self._queue(method, each) for each in arguments]
        while not all(number in self._answers for number in numbers):
            self._exchange()
        return [self._answers.pop(number) for number in numbers]

    def close(self) -> None:
        """End the epochs that wait for evaluations."""
        for island in self._islands:
            island.replies.put(None)

    def _advance(self) -> None:
        """Answer the batches that are complete, and give others their turn, for as long as either is possible."""
        while True:
            for island in self._islands:
                batch = island.batch
                if (
                    batch
                    and batch.parts is not None
                    and all(number in self._answers for number in batch.parts)
                ):
                    self._reply(island, [self._answers.pop(number) for number in batch.parts])
                    break
            else:
                if not (first := self._next_in_turn()):
                    return
                self._grant(first)

    def _next_in_turn(self) -> _Island | None:
        """With no budget to divide, no island need wait for one that is behind it."""
        running = [island for island in self._islands if island.batch]
        if math.isinf(self._left) or not self._left:
            running = [island for island in running if island.batch and island.batch.parts is None]
        first = min(running, key=lambda island: island.granted, default=None)
        return first if first and first.batch and first.batch.parts is None else None

    def _grant(self, island: _Island) -> None:
        batch = island.batch
        assert batch
        known = island.known[island.granted : island.granted + len(batch.genomes)]
        count = int(min(len(batch.genomes), max(self._left, len(known))))
        self._left, self._is_cut = max(self._left - count, 0), self._is_cut or count < len(batch.genomes)
        island.granted += count
        self._calls += 1
        self._answers[self._calls] = Simulated(known)
        batch.parts, size = [self._calls], self._call_size(count)
        for first in range(len(known), count, size):
            batch.parts.append(
                self._queue("simulate", (batch.genomes[first : min(first + size, count)], batch.stage))
            )

    def _call_size(self, count: int) -> int:
        if self._task.keeps_batches:
            return max(count, 1)
        # Each worker gets a few calls in a generation, so that they all end it at about the same time.
        share = count * len(self._islands) // (4 * max(self.workers, 1))
        return max(1, min(int(_SECONDS_PER_CALL / max(self._seconds_per_evaluation, 1e-9)), share))

    def _reply(self, island: _Island, parts: list[Any]) -> None:
        """The parts that were never begun are the last ones."""
        done = list(takewhile(lambda part: part is not None, parts))
        self._is_cut |= len(done) < len(parts)
        island.values.append(np.vstack([part.values for part in done]))
        island.replies.put(
            Simulated(island.values[-1], next((part.error for part in done if part.error), None))
        )
        island.wait()

    def _end_epoch(self) -> None:
        values = [np.vstack([each.known[:0], *each.values]) for each in self._islands]
        self._coordinator.note_known_values(values if self._is_cut else [])
        self._results.extend(island.result for island in self._islands if island.result)
        self._islands, self._is_cut = [], False

    def _queue(self, method: str, arguments: tuple) -> int:
        self._calls += 1
        self._waiting.append(Call(self._calls, method, arguments))
        return self._calls

    def _exchange(self) -> None:
        """Keep the workers busy, and wait a moment for an answer."""
        while self._waiting and self.pool.has_idle_worker():
            self.pool.submit(self._waiting.popleft())
        answer = self.pool.collect()
        if isinstance(answer, Answer):
            self._answers[answer.number] = answer.value
            if isinstance(answer.value, Simulated):
                # Earlier times fade, since the first ones include compilation.
                self._seconds = 0.95 * self._seconds + answer.seconds
                self._timed = 0.95 * self._timed + len(answer.value.values)
        elif isinstance(answer, Unfinished) and isinstance(answer.request, Call):
            self._retry(answer.request, answer.crashed)

    def _retry(self, call: Call, crashed: bool) -> None:
        self._crashes[call.number] += crashed
        if self._crashes[call.number] < _MOST_CRASHES:
            self._waiting.appendleft(call)
        else:
            raise SearchError(
                f"An evaluation lost its worker {_MOST_CRASHES} times. The simulator may be crashing the process or "
                "running out of memory. With a `timeout`, a crash fails only one candidate."
            )
