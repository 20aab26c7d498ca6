"""The `pygmo.island` that evolves a population, in the calling thread's process."""

import threading
from functools import partial
from typing import Any, Self

import numpy as np
import pygmo

from fuzzycore.tasks.simulated import SimulatedTask
from fuzzycore.tasks.task import BREACH, Members
from islands.algorithms.own_problem import own_problem
from islands.algorithms.problem import Problem, members_of


def evolve(
    algorithm: pygmo.algorithm, problem: Problem, members: Members, size: int, is_users: bool = False
) -> Members:
    """The members after the algorithm has evolved them, in a population of `size`."""
    if isinstance(problem.task, SimulatedTask):
        _evaluate_in_batches(algorithm)
    if is_users and (own := own_problem(problem, algorithm, size)):
        return own.evolved(partial(_evolved, algorithm), members, size)
    if not algorithm.is_(pygmo.maco):
        return members_of(_evolved(algorithm, problem, members, size))
    adapted = _SmallPenalties(problem)
    reduced = members._replace(objectives=np.array([adapted.reduced(each) for each in members.objectives]))
    population = _evolved(algorithm, adapted, reduced, size)
    for at, (genome, scores) in enumerate(zip(population.get_x(), population.get_f(), strict=True)):
        population.set_xf(at, genome, adapted.originals[scores.tobytes()])
    return members_of(population)


def _evaluate_in_batches(algorithm: pygmo.algorithm) -> None:
    """Have those of pygmo's algorithms that can do so ask for a whole generation at once, for workers to share."""
    for kind in (
        pygmo.nsga2,
        pygmo.nsga3,
        pygmo.nspso,
        pygmo.maco,
        pygmo.moead_gen,
        pygmo.gaco,
        pygmo.pso_gen,
        pygmo.cmaes,
    ):
        if algorithm.is_(kind):
            algorithm.extract(kind).set_bfe(pygmo.bfe(pygmo.member_bfe()))


def _evolved(algorithm: pygmo.algorithm, problem: Any, members: Members, size: int) -> pygmo.population:
    population = pygmo.population(problem, seed=0)
    for at in range(size):
        population.push_back(members.genomes[at % members.size], members.objectives[at % members.size])
    island = _thread.island
    try:
        island.set_algorithm(algorithm)
        island.set_population(population)
        island.evolve()
        island.wait_check()
        error, _thread.in_process.error = _thread.in_process.error, None
        if error:
            raise error
        return island.get_population()
    finally:
        island.set_population(pygmo.population())


class _SmallPenalties:
    """The problem with smaller penalties for infeasible members, for pygmo's maco.

    maco's hypervolume reference point is the worst score plus 0.01. Beside the usual penalty, that rounds to nothing.
    """

    def __init__(self, problem: Problem) -> None:
        self.problem, self.get_bounds, self.get_nobj = problem, problem.get_bounds, problem.get_nobj
        self.get_nix = problem.get_nix
        self.originals: dict[bytes, np.ndarray] = {}

    def fitness(self, genome: np.ndarray) -> np.ndarray:
        return self.reduced(self.problem.fitness(genome))

    def batch_fitness(self, genomes: np.ndarray) -> np.ndarray:
        scores = self.problem.batch_fitness(genomes).reshape(-1, self.get_nobj())
        return np.concatenate([self.reduced(each) for each in scores])

    def reduced(self, scores: np.ndarray) -> np.ndarray:
        penalties = 1e11 * (1 + np.log10(np.maximum(scores / BREACH, 1)))
        reduced = np.where(scores < BREACH, scores, penalties)
        self.originals[reduced.tobytes()] = scores
        return reduced

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


class _InProcess:
    """A pygmo user-defined island that stays in this process, and keeps errors, which pygmo would turn into text."""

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
        self.in_process = _InProcess()
        self.island = pygmo.island(udi=self.in_process, algo=pygmo.algorithm(), pop=pygmo.population())


_thread = _Thread()
