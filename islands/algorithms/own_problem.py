"""A pygmo problem as it is, with its constraints, for a user's own algorithm."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any, Self

import numpy as np
import pygmo

from fuzzycore.tasks.task import BREACH, Members
from islands.algorithms.constrained import ConstrainedTask, Shaped, try_out
from islands.algorithms.evolution import Evolution
from islands.algorithms.problem import Problem


class OwnProblem(Shaped):
    """Each evaluation is recorded in the island's `problem` too, where a violation is a penalty."""

    def __init__(self, problem: Problem, task: ConstrainedTask) -> None:
        super().__init__(task.shape)
        self.problem, self.task = problem, task

    def fitness(self, genome: np.ndarray) -> np.ndarray:
        return self.batch_fitness(genome)

    def batch_fitness(self, genomes: np.ndarray) -> np.ndarray:
        genomes = self.task.rounded(genomes.reshape(-1, len(self.shape.bounds[0])))
        fitness = self.task.simulate(genomes, self.problem.stage).values
        self.problem.record(self.task.members(genomes, fitness))
        return np.where(np.isfinite(fitness).all(axis=1, keepdims=True), fitness, BREACH).ravel()

    def evolved(
        self, evolve: Callable[[Any, Members, int], pygmo.population], members: Members, size: int
    ) -> Members:
        """An island keeps no values of constraints, so a constrained problem's members are evaluated again first."""
        fitness = members.objectives[:, : self.shape.objectives]
        if len(self.task.tolerances) or (fitness >= BREACH).any():
            fitness = self.batch_fitness(members.genomes).reshape(members.size, -1)
        problem = pygmo.problem(self)
        problem.c_tol = self.task.tolerances
        population = evolve(problem, Members(members.genomes, fitness), size)
        scored = (population.get_f() < BREACH).all(axis=1)
        return self.task.members(self.task.rounded(population.get_x()[scored]), population.get_f()[scored])

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


def own_problem(problem: Problem, algorithm: pygmo.algorithm, size: int) -> OwnProblem | None:
    """None if the island's usual problem is the one to give: it is the same, or the algorithm refuses the other."""
    task = problem.task
    if not isinstance(task, ConstrainedTask) or algorithm.is_(Evolution):
        return None
    if not len(task.tolerances) and task.shape.objectives > 1:
        return None
    try:
        try_out(deepcopy(algorithm), task.shape, size)
    except (
        Exception
    ):  # An algorithm may refuse with any error. Those of pygmo for many objectives take no constraints.
        return None
    return OwnProblem(problem, task)
