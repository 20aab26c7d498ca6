"""From an algorithm's name to the pygmo algorithm that runs one epoch."""

from contextlib import suppress
from copy import deepcopy

import numpy as np
import pygmo

from fuzzycore.errors import InputError
from fuzzycore.naming import resolve
from fuzzycore.tasks.task import Task
from islands.algorithms import pygmo_algorithms
from islands.algorithms.cmaes import Cmaes
from islands.algorithms.constrained import ConstrainedTask, Shape, try_out
from islands.algorithms.evolution import Evolution, Strategy
from islands.algorithms.names import ALGORITHMS, AlgorithmObject
from islands.algorithms.nsga2 import Nsga2
from islands.algorithms.pygmo_algorithms import AlgorithmParameters


def make_algorithm(
    name: str, parameters: AlgorithmParameters, directions: np.ndarray
) -> tuple[pygmo.algorithm, Strategy]:
    """The algorithm, and the strategy whose survival rule decides which migrants join the population.

    A `module:name` is a class or function that takes no arguments and returns a Strategy or a pygmo algorithm.
    """
    if isinstance(name, AlgorithmObject):
        made = deepcopy(name.algorithm)
    else:
        maker = resolve(ALGORITHMS.get(name, name))
        made = maker(parameters) if maker.__module__ == pygmo_algorithms.__name__ else maker()
    if isinstance(made, Strategy):
        made.directions = directions
        return pygmo.algorithm(Evolution(made, parameters.generations)), made
    try:
        algorithm = made if isinstance(made, pygmo.algorithm) else pygmo.algorithm(made)
    except (TypeError, NotImplementedError):
        raise InputError(
            f"{name!r} gives a {type(made).__name__}, not a pygmo algorithm or a Strategy."
        ) from None
    if algorithm.has_set_seed():
        algorithm.set_seed(parameters.seed)
    return algorithm, Nsga2()


def check_algorithm(name: str, parameters: AlgorithmParameters, task: Task) -> None:
    """Raise InputError if the algorithm cannot run on the task."""
    try:
        algorithm, _ = make_algorithm(name, parameters, np.empty(0))
        if algorithm.is_(Evolution) or algorithm.is_(Cmaes):
            return
        if ":" in name and isinstance(task, ConstrainedTask):
            with suppress(Exception):  # If it refuses the problem as it is, it may take it with penalties.
                return try_out(deepcopy(algorithm), task.shape, parameters.population_size)
        try_out(
            algorithm, Shape(task.bounds(), parameters.objectives, task.integers), parameters.population_size
        )
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"The algorithm {name} cannot run this job: {cause_of(error)}") from error


def cause_of(error: Exception) -> str:
    """An error's message on one line, without the place in pagmo's source that pagmo's errors begin with."""
    _, is_pagmos, cause = str(error).rpartition("what:")
    return " ".join((cause if is_pagmos else f"{type(error).__name__}: {cause}").split())[:300]
