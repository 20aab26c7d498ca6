"""NSGA-II for a quarter of an epoch, and then a local search that ends in pygmo's CMA-ES.

It is for tasks that have no gradient with which to refine offspring. One member is chosen, and replaced by the best
of many strong mutations of it. CMA-ES then tunes its real-valued parameters together. In later epochs, crossover
spreads the improvement along the front.
"""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
import pygmo

from fuzzycore.tasks.task import BREACH, Members, Parents
from islands.algorithms.evolution import Evolution, survivors
from islands.algorithms.nsga2 import Nsga2
from islands.algorithms.problem import Problem, filled, members_of

_OFFSPRING = 12
# Corners in the front would slow CMA-ES down, so they are rounded over this share of its range.
_ROUNDING = 0.02
# The weight of the other objectives when the search minimises the first.
_TIE_BREAK = 0.005


class _EpsilonIndicator:
    """How far candidates lie behind the population's front: a smooth form of the additive epsilon indicator.

    The indicator cannot extend a front that ends in a flat stretch. So for the member that is best in the first
    objective (`at_end`), that objective is minimised in its place.
    """

    def __init__(self, problem: Problem, front: np.ndarray, at_end: bool) -> None:
        self.at_end = at_end
        self.spread, spread = problem.task.spread, problem.task.spread(front)
        self.counted = [at for at in problem.normalisation.active_objectives if np.ptp(spread[:, at])] or [0]
        self.unit = _ROUNDING * np.ptp(spread[:, self.counted], axis=0) + 1e-12
        self.front = spread[:, self.counted] / self.unit

    def __call__(self, objectives: np.ndarray) -> np.ndarray:
        points = self.spread(objectives)[:, None, self.counted] / self.unit
        if self.at_end:
            values = points[:, 0, 0] + _TIE_BREAK * points[:, 0, 1:].sum(axis=1)
        else:
            values = np.logaddexp.reduce(-np.logaddexp.reduce(self.front - points, axis=2), axis=1)
        return np.where(objectives[:, 0] < BREACH, values, objectives[:, 0])


class _ParameterProblem:
    """A pygmo problem with one objective, over the real-valued parameters of one genome, each from 0 to 1."""

    def __init__(self, count: int, cost: Callable[[np.ndarray], np.ndarray]) -> None:
        self.count, self.cost = count, cost

    def fitness(self, numbers: np.ndarray) -> np.ndarray:
        return self.batch_fitness(numbers)

    def batch_fitness(self, numbers: np.ndarray) -> np.ndarray:
        return self.cost(numbers.reshape(-1, self.count).clip(0, 1))

    def get_bounds(self) -> tuple[np.ndarray, np.ndarray]:
        return np.zeros(self.count), np.ones(self.count)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


class Cmaes:
    """A pygmo user-defined algorithm. It spends as many evaluations as `generations` of the population would."""

    def __init__(self, generations: int) -> None:
        self.generations = generations

    def evolve(self, population: pygmo.population) -> pygmo.population:
        nsga2_generations, size = -(-self.generations // 4), len(population)
        population = Evolution(Nsga2(), nsga2_generations).evolve(population)
        problem, members = population.problem.extract(Problem), members_of(population)
        # The end that is best in the first objective is the hardest to move, so it is chosen most often.
        place = int(members.size * problem.rng.random() ** 2.5)
        chosen = members.take(members.objectives[:, 0].argsort(kind="stable")[[place]])
        indicator = _EpsilonIndicator(problem, members.objectives, at_end=place == 0)
        done = len(problem.scored)
        for _ in range(self.generations // 4):
            copies = chosen.genomes.repeat(size, axis=0)
            children = problem.breed(Parents(copies, copies, np.ones(size)), members.objectives)
            pool = Members.join([chosen, children])
            chosen = pool.take(indicator(pool.objectives).argmin(axis=0, keepdims=True))
        generations_left = self.generations - nsga2_generations - self.generations // 4
        _tune(problem, chosen, indicator, generations_left * size)
        members = survivors(Nsga2(), problem, Members.join([members, *problem.scored[done:]]), size)
        return filled(population, members)


def _tune(problem: Problem, member: Members, indicator: _EpsilonIndicator, evaluations: int) -> None:
    """Run CMA-ES on one member. The results are in `problem.scored`, which records every evaluation."""
    numbers, genome_of = problem.task.numbers(member.genomes[0], problem.stage)
    if not len(numbers):
        return

    def cost(variants: np.ndarray) -> np.ndarray:
        genomes = np.array([genome_of(each) for each in variants])
        return indicator(problem.batch_fitness(genomes).reshape(len(genomes), -1))

    variants = pygmo.population(_ParameterProblem(len(numbers), cost), seed=0)
    for _ in range(_OFFSPRING):
        variants.push_back(numbers, indicator(member.objectives))
    least, most = problem.task.local_steps
    step = least * (most / least) ** problem.rng.random()
    rounds, seed = evaluations // _OFFSPRING, int(problem.rng.integers(2**31))
    cmaes = pygmo.cmaes(rounds, sigma0=step, ftol=0, xtol=0, seed=seed)
    cmaes.set_bfe(pygmo.bfe(pygmo.member_bfe()))
    pygmo.algorithm(cmaes).evolve(variants)
