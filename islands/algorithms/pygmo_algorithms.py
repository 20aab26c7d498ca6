"""pygmo's own algorithms, set up to fit an island's population. They treat a genome as a vector of reals."""

from math import comb
from typing import Any, NamedTuple

import pygmo

from fuzzycore.errors import InputError
from islands.algorithms.cmaes import Cmaes


class AlgorithmParameters(NamedTuple):
    """What an algorithm needs to know of the island that runs it."""

    generations: int  # in one epoch
    population_size: int
    objectives: int  # how many
    seed: int


def nsga2(parameters: AlgorithmParameters) -> Any:
    return pygmo.nsga2(gen=parameters.generations, seed=parameters.seed)


def nsga3(parameters: AlgorithmParameters) -> Any:
    """With the finest lattice of reference directions that has fewer directions than the population has members."""
    fitting = [
        d
        for d in range(1, parameters.population_size)
        if comb(parameters.objectives + d - 1, d) < parameters.population_size
    ]
    if not fitting:
        raise InputError(f"pygmo's nsga3 needs a population above its {parameters.objectives} objectives.")
    return pygmo.nsga3(gen=parameters.generations, divisions=fitting[-1], seed=parameters.seed)


def moead(parameters: AlgorithmParameters) -> Any:
    neighbours = min(20, parameters.population_size // 2)
    return pygmo.moead(parameters.generations, "low discrepancy", neighbours=neighbours, seed=parameters.seed)


def nspso(parameters: AlgorithmParameters) -> Any:
    return pygmo.nspso(gen=parameters.generations, seed=parameters.seed)


def cmaes(parameters: AlgorithmParameters) -> Any:
    return Cmaes(parameters.generations)


def maco(parameters: AlgorithmParameters) -> Any:
    return pygmo.maco(
        gen=parameters.generations, ker=min(63, parameters.population_size), seed=parameters.seed
    )
