"""From an algorithm's name to the pygmo algorithm that runs one epoch."""

from contextlib import suppress
from copy import deepcopy
from typing import NamedTuple

import numpy as np
import pygmo

from fuzzycore.errors import InputError
from fuzzycore.naming import resolve
from islands.algorithms import stock
from islands.algorithms.cmaes import Cmaes
from islands.algorithms.evolution import Evolution, Strategy
from islands.algorithms.names import ALGORITHMS, Instance
from islands.algorithms.nsga2 import Nsga2


def make_algorithm(
    name: str, setting: stock.Setting, directions: np.ndarray
) -> tuple[pygmo.algorithm, Strategy]:
    """The algorithm, and the strategy that decides which migrants stay.

    A user's name stands for a class or function that takes no arguments and gives a Strategy or a pygmo algorithm.
    """
    if isinstance(name, Instance):
        made = deepcopy(name.algorithm)
    else:
        maker = resolve(ALGORITHMS.get(name, name))
        made = maker(setting) if maker.__module__ == stock.__name__ else maker()
    if isinstance(made, Strategy):
        made.directions = directions
        return pygmo.algorithm(Evolution(made, setting.generations)), made
    try:
        algorithm = made if isinstance(made, pygmo.algorithm) else pygmo.algorithm(made)
    except (TypeError, NotImplementedError):
        raise InputError(
            f"{name!r} gives a {type(made).__name__}, not a pygmo algorithm or a Strategy."
        ) from None
    if algorithm.has_set_seed():
        algorithm.set_seed(setting.seed)
    return algorithm, Nsga2()


def check_algorithm(name: str, setting: stock.Setting, bounds: tuple[np.ndarray, np.ndarray]) -> None:
    """pygmo's algorithms make all their checks before the first evaluation, so a trial need go no further."""
    try:
        algorithm, _ = make_algorithm(name, setting, np.empty(0))
        if algorithm.is_(Evolution) or algorithm.is_(Cmaes):
            return
        population, rng = pygmo.population(_Trial(bounds, setting.objectives)), np.random.default_rng(0)
        for _ in range(setting.population):
            population.push_back(rng.uniform(*bounds), rng.random(setting.objectives))
        with suppress(_EvaluatingError):
            algorithm.evolve(population)
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"The algorithm {name} cannot run this job: {cause_of(error)}") from error


def cause_of(error: Exception) -> str:
    """In one line, without the place in pagmo's source that its errors begin with."""
    _, is_pagmos, cause = str(error).rpartition("what:")
    return " ".join((cause if is_pagmos else f"{type(error).__name__}: {cause}").split())[:300]


class _EvaluatingError(Exception):
    pass


class _Trial(NamedTuple):
    bounds: tuple[np.ndarray, np.ndarray]
    objectives: int

    def fitness(self, genome: np.ndarray) -> np.ndarray:
        raise _EvaluatingError

    def get_bounds(self) -> tuple[np.ndarray, np.ndarray]:
        return self.bounds

    def get_nobj(self) -> int:
        return self.objectives
