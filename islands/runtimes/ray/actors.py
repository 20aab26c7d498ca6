"""A pool of actors. They hold the task and nothing else, so any of them can run any island's next epoch."""

from collections import Counter
from typing import Any

import ray

from fuzzycore.tasks.task import Task
from islands.search.island import Islands

# With a second order in its queue, an actor never waits for the coordinator.
_QUEUE = 2


class Actors:
    def __init__(self, task: Task, workers: int) -> None:
        shared, actor = ray.put(task), ray.remote(num_cpus=1)(Islands)
        self._actors: list[Any] = [actor.remote(shared) for _ in range(workers)]
        # An actor gets orders only once it is up, so a cluster with fewer CPUs than workers still finishes.
        self._starting = {each.__ray_ready__.remote(): number for number, each in enumerate(self._actors)}
        self._running: dict[ray.ObjectRef, int] = {}
        self._load = Counter[int]()

    def has_room(self) -> bool:
        return any(load < _QUEUE for load in self._load.values())

    def submit(self, order: bytes) -> None:
        number = min(self._load, key=self._load.__getitem__)
        self._running[self._actors[number].run.remote(order)] = number
        self._load[number] += 1

    def collect(self) -> bytes | None:
        for done in ray.wait([*self._starting, *self._running], timeout=0.2)[0]:
            try:
                outcome = ray.get(done)
            except ray.exceptions.RayTaskError as error:
                raise error.cause from None
            if done in self._running:
                self._load[self._running.pop(done)] -= 1
                return outcome
            self._load[self._starting.pop(done)] = 0
        return None

    def close(self) -> None:
        for actor in self._actors:
            ray.kill(actor)
