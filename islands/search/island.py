"""One epoch of one island. It is a function of the task and the order, so any process can run it."""

import time
from typing import Any, Self

import moocore
import numpy as np
import pygmo

from fuzzycore.errors import InputError
from fuzzycore.tasks.task import Members, Stage, Task
from islands.algorithms.evolution import survivors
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
        began, task, stage = time.perf_counter(), self.task, Stage(*order.stage)
        rng = np.random.default_rng([order.seed, order.island, order.epoch])
        problem = Problem(task, stage, rng)
        setting = Setting(order.generations, order.population, len(task.objectives), int(rng.integers(2**31)))
        algorithm, strategy = make_algorithm(order.algorithm, setting)
        if order.state is None:
            problem.keep(task.start(order.population, stage, rng))
        before = [] if order.state is None else [_at_stage(order.state, problem)]
        migrants = [_at_stage(packed, problem) for packed in order.migrants]
        pool = Members.join(before + migrants + problem.scored)
        if not pool.size:
            raise InputError("No first candidate meets the job's limits. Loosen them.")
        members = survivors(strategy, problem, pool, order.population)
        accepted = 0
        if migrants:
            known = task.identify(before[0].genomes) if before else []
            offered = np.setdiff1d(task.identify(Members.join(migrants).genomes), known)
            accepted = int(np.isin(offered, task.identify(members.genomes)).sum())
        if order.state is not None:
            evolved = _evolve(algorithm, problem, members, order.population)
            members = problem.distinct(evolved) if evolved.size else members
        found = _newcomers(before, migrants + problem.scored)
        seconds = time.perf_counter() - began
        return Outcome(
            order.island,
            order.epoch,
            pack(members, stage),
            pack(found, stage),
            problem.evaluations,
            accepted,
            seconds,
        )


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
    here = _InProcess()
    island = pygmo.island(udi=here, algo=algorithm, pop=population)
    island.evolve()
    island.wait_check()
    if here.error:
        raise here.error
    return members_of(island.get_population())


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
