"""A task as a pygmo user-defined problem."""

from typing import Any, Self

import numpy as np
import pygmo

from fuzzycore.tasks.task import BREACH, Members, Parents, Stage, Task
from islands.algorithms.normalisation import Normalisation
from islands.algorithms.reference_directions import Region

# pygmo's algorithms need finite fitness, so this stands in for a candidate that could not be scored.
_FAILED = BREACH * 1e30


class Problem:
    """The pygmo problem of one island's epoch. It counts every evaluation, and records valid ones in `scored`."""

    def __init__(
        self, task: Task, stage: Stage, normalisation: Normalisation, region: Region, rng: np.random.Generator
    ) -> None:
        self.task, self.stage, self.rng = task, stage, rng
        self.normalisation, self.region = normalisation, region
        self.scored: list[Members] = []
        self.evaluations = self.failures = 0

    def fitness(self, genome: np.ndarray) -> np.ndarray:
        valid = self.record(self.task.score(genome[None], self.stage))
        return valid.objectives[0] if valid.size else np.full(self.get_nobj(), _FAILED)

    def batch_fitness(self, genomes: np.ndarray) -> np.ndarray:
        """pygmo gives a generation's genomes in one flat array, and takes their objectives in another."""
        members = self.task.score(genomes.reshape(-1, len(self.get_bounds()[0])), self.stage)
        self.record(members)
        return np.where(
            np.isfinite(members.objectives).all(axis=1, keepdims=True), members.objectives, _FAILED
        ).ravel()

    def get_nix(self) -> int:
        return self.task.integers

    def get_bounds(self) -> tuple[np.ndarray, np.ndarray]:
        return self.task.bounds()

    def get_nobj(self) -> int:
        return len(self.task.objectives)

    def breed(self, parents: Parents, rivals: np.ndarray) -> Members:
        """The valid offspring of the parents. `rivals` are the objectives of the population that they may join."""
        return self.record(self.task.vary(parents, rivals, self.stage, self.rng))

    def record(self, members: Members) -> Members:
        """Count these evaluations, and return the finite ones. In pygmo, NaN can take over a population."""
        valid = np.isfinite(members.objectives).all(axis=1)
        self.scored.append(members if valid.all() else members.take(valid))
        self.evaluations += members.size
        self.failures += members.size - self.scored[-1].size
        return self.scored[-1]

    def normalised(self, objectives: np.ndarray) -> np.ndarray:
        """The objectives as strategies compare them: on the task's own scales, and then normalised."""
        return self.normalisation(self.task.spread(objectives))

    def distinct_feasible(self, members: Members) -> np.ndarray:
        """The positions of the feasible members, or of all if none is feasible. Of duplicates, only the best counts."""
        first = members.objectives[:, 0]
        order = first.argsort(kind="stable")
        order = order[: first[order].searchsorted(BREACH) or len(order)]
        return np.sort(order[np.unique(self.task.identify(members.genomes)[order], return_index=True)[1]])

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """pygmo deep-copies its problem as often as every generation, which would copy the task's table."""
        return self


def members_of(population: pygmo.population) -> Members:
    """The population's members, without those that could not be scored."""
    members = Members(population.get_x(), population.get_f())
    return members.take(members.objectives[:, 0] < _FAILED)


def filled(population: pygmo.population, members: Members) -> pygmo.population:
    """The population with these members in it. It cannot shrink, so members repeat if there are too few."""
    for at in range(len(population)):
        population.set_xf(at, members.genomes[at % members.size], members.objectives[at % members.size])
    return population
