"""One epoch of one island. It is a function of the task and the order, so any process can run it."""

import threading
import time
from typing import Any, Self

import moocore
import numpy as np
import pygmo

from fuzzycore.errors import InputError
from fuzzycore.tasks.task import Members, Stage, Task
from islands.algorithms.evolution import Evolution, survivors
from islands.algorithms.lens import Lens, Outlook
from islands.algorithms.making import make_algorithm
from islands.algorithms.problem import Problem, members_of
from islands.algorithms.stock import Setting
from islands.errors import SearchError
from islands.search.messages import Order, Outcome, decode, encode, pack, unpack


class Islands:
    """Runs orders for any of a task's islands, in the calling process or as a Ray actor."""

    def __init__(self, task: Task) -> None:
        self.task = task

    def run(self, packed: bytes) -> bytes:
        order = Order(*decode(packed))
        try:
            return encode(self._epoch(order))
        except InputError:
            raise
        except Exception as error:
            cause = f"{type(error).__name__}: {' '.join(str(error).split())}"
            raise SearchError(f"Island {order.island} ({order.algorithm}) failed with {cause}") from error

    def _epoch(self, order: Order) -> Outcome:
        began, task, outlook = time.perf_counter(), self.task, Outlook(*order.outlook)
        rng, stage = (
            np.random.default_rng([order.seed, order.island, order.epoch]),
            Stage(order.search, outlook.sample),
        )
        problem = Problem(task, stage, Lens(outlook, *order.region), rng)
        setting = Setting(order.generations, order.population, len(task.objectives), int(rng.integers(2**31)))
        algorithm, strategy = make_algorithm(order.algorithm, setting, problem.lens.directions)
        if order.state is None:
            problem.keep(task.start(order.population, stage, rng))
        before = [] if order.state is None else [_at_stage(order.state, problem)]
        migrants = [_at_stage(packed, problem) for packed in order.migrants]
        pool = Members.join(before + migrants + problem.scored)
        if not pool.size:
            raise InputError("None of an island's first candidates could be scored within the job's limits.")
        members, accepted = survivors(strategy, problem, pool, order.population), 0
        if migrants:
            own, offered, alive = (
                set(task.identify(each.genomes)) for each in (before[0], Members.join(migrants), members)
            )
            accepted = len(offered & alive - own)
        if (
            order.state is not None
            and (evolved := _evolve(algorithm, problem, members, order.population)).size
        ):
            members = evolved.take(problem.contenders(evolved))
        # With more than two objectives most children are non-dominated, so ours report only those that survived.
        selective = len(task.objectives) > 2 and algorithm.is_(Evolution)
        found = _newcomers(before, [members] if selective else migrants + problem.scored)
        packed = pack(members, stage), pack(found, stage)
        counts = problem.evaluations, problem.failures, accepted
        return Outcome(order.island, order.epoch, *packed, *counts, time.perf_counter() - began)


def _at_stage(packed: bytes, problem: Problem) -> Members:
    """Members with scores from another stage are scored again, never compared as they are."""
    members, stage = unpack(packed)
    if stage == problem.stage or not members.size:
        return members
    problem.keep(problem.task.score(members.genomes, problem.stage))
    return members.take(slice(0))


def _newcomers(before: list[Members], since: list[Members]) -> Members:
    pool = Members.join(before + since)
    best = moocore.is_nondominated(pool.objectives)
    best[: sum(members.size for members in before)] = False
    return pool.take(best)


def _evolve(algorithm: pygmo.algorithm, problem: Problem, members: Members, size: int) -> Members:
    population = pygmo.population(problem, seed=0)
    for at in range(size):
        population.push_back(members.genomes[at % members.size], members.objectives[at % members.size])
    island = _thread.island
    try:
        island.set_algorithm(algorithm)
        island.set_population(population)
        island.evolve()
        island.wait_check()
        error, _thread.here.error = _thread.here.error, None
        if error:
            raise error
        return members_of(island.get_population())
    finally:
        island.set_population(pygmo.population())


class _InProcess:
    """A pygmo user-defined island that stays in this process, and keeps an error whole: pygmo would make it text."""

    error: Exception | None = None

    def run_evolve(self, algorithm: pygmo.algorithm, population: pygmo.population) -> tuple[Any, Any]:
        try:
            return algorithm, algorithm.evolve(population)
        except Exception as error:
            self.error = error
            return algorithm, population

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


class _Thread(threading.local):
    """One pygmo island serves all of a thread's epochs.

    Destroying one just after it has evolved deadlocks in pagmo's task queue, about once in ten thousand times.
    """

    def __init__(self) -> None:
        self.here = _InProcess()
        self.island = pygmo.island(udi=self.here, algo=pygmo.algorithm(), pop=pygmo.population())


_thread = _Thread()
