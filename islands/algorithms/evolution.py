"""The generational loop, and the `Strategy` that makes it one algorithm or another."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
import pygmo

from fuzzycore.tasks.task import Members, Parents
from islands.algorithms.problem import Problem, filled, members_of


class Mating(NamedTuple):
    """For each child, the positions in the population of its two parents, and its mutation strength from 0 to 1."""

    parents: np.ndarray
    mates: np.ndarray
    strengths: np.ndarray | float = 0.0


class Strategy(ABC):
    """An algorithm's rules for survival and for mating selection.

    `points` are the members' objectives, as (members, objectives). All are minimised, and normalised so that the
    front runs from 0 to about 1.
    """

    directions: np.ndarray  # the island's reference directions, set before any call

    @abstractmethod
    def survive(self, points: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
        """The positions of at most `size` survivors. `mate` gets them in this order."""

    def mate(self, points: np.ndarray, count: int, rng: np.random.Generator) -> Mating:
        """Parents for `count` children. The default is binary tournaments, which the earlier position wins."""
        parents, mates = rng.integers(len(points), size=(2, 2, count)).min(axis=0)
        return Mating(parents, mates)


class Evolution:
    """A pygmo user-defined algorithm that takes selection from a strategy and variation from the task."""

    def __init__(self, strategy: Strategy, generations: int) -> None:
        self.strategy, self.generations = strategy, generations

    def evolve(self, population: pygmo.population) -> pygmo.population:
        problem, size = population.problem.extract(Problem), len(population)
        members = members_of(population)
        members = members.take(problem.distinct_feasible(members))
        for _ in range(self.generations):
            count = problem.task.brood(size)
            parents, mates, strengths = self.strategy.mate(
                problem.normalised(members.objectives), count, problem.rng
            )
            chosen = Parents(
                members.genomes[parents], members.genomes[mates], np.broadcast_to(strengths, count)
            )
            pool = Members.join([members, problem.breed(chosen, members.objectives)])
            members = survivors(self.strategy, problem, pool, size)
        return filled(population, members)


def survivors(strategy: Strategy, problem: Problem, pool: Members, size: int) -> Members:
    """Environmental selection: at most `size` of the pool's distinct, feasible members in the island's region."""
    chosen = problem.distinct_feasible(pool)
    points = problem.normalised(pool.objectives[chosen])
    near = problem.region.nearest(points, size)
    return pool.take(
        chosen[near[strategy.survive(points[near], size, problem.rng)]] if len(near) > 1 else chosen
    )


def distances(points: np.ndarray) -> np.ndarray:
    """The Euclidean distance between every two points, as (points, points)."""
    return np.sqrt(np.square(points[:, None] - points).sum(axis=2))
