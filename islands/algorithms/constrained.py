"""Tasks that are a pygmo problem: a fitness vector of objectives, equality constraints and inequality constraints."""

from abc import abstractmethod
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pygmo

from fuzzycore.tasks.simulated import SimulatedTask
from fuzzycore.tasks.task import Members


class Shape(NamedTuple):
    """What pygmo's algorithms ask of a problem before they evaluate it."""

    bounds: tuple[np.ndarray, np.ndarray]
    objectives: int
    integers: int = 0
    equalities: int = 0
    inequalities: int = 0


class ConstrainedTask(SimulatedTask):
    """`simulate` gives the problem's whole fitness vector."""

    shape: Shape
    tolerances: np.ndarray  # pygmo's `c_tol`

    @property
    def width(self) -> int:
        return self.shape.objectives + self.shape.equalities + self.shape.inequalities

    @abstractmethod
    def rounded(self, genomes: np.ndarray) -> np.ndarray:
        """A copy within the bounds, and with whole numbers where the problem has integers."""

    @abstractmethod
    def members(self, genomes: np.ndarray, fitness: np.ndarray) -> Members:
        """The genomes with their objectives as the islands compare them, in which any violation loses."""


class Shaped:
    """The methods by which a pygmo user-defined problem tells its shape."""

    def __init__(self, shape: Shape) -> None:
        self.shape = shape

    def get_bounds(self) -> tuple[np.ndarray, np.ndarray]:
        return self.shape.bounds

    def get_nobj(self) -> int:
        return self.shape.objectives

    def get_nix(self) -> int:
        return self.shape.integers

    def get_nec(self) -> int:
        return self.shape.equalities

    def get_nic(self) -> int:
        return self.shape.inequalities


class _EvaluatingError(Exception):
    """The trial run has passed its checks and reached an evaluation."""


class _TrialProblem(Shaped):
    def fitness(self, genome: np.ndarray) -> np.ndarray:
        raise _EvaluatingError

    batch_fitness = fitness


def try_out(algorithm: Any, shape: Shape, size: int) -> None:
    """Raise what the algorithm raises for a problem of this shape and a population of this size.

    pygmo's algorithms make all their checks before the first evaluation, so the trial run ends there.
    """
    population, rng = pygmo.population(_TrialProblem(shape)), np.random.default_rng(0)
    first_integer = len(shape.bounds[0]) - shape.integers
    for _ in range(size):
        genome = rng.uniform(*shape.bounds)
        genome[first_integer:] = genome[first_integer:].round()
        population.push_back(genome, rng.random(population.problem.get_nf()))
    with suppress(_EvaluatingError):
        algorithm.evolve(population)
