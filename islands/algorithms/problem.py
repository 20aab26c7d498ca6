"""A task as pygmo sees it."""

from typing import Any, Self

import numpy as np
import pygmo

from fuzzycore.tasks.task import BREACH, Members, Parents, Stage, Task
from islands.algorithms.normalisation import Lens

# pygmo's algorithms need finite fitness, so this stands in for a candidate that could not be scored.
_FAILED = BREACH * 1e30


class Problem:
    """A pygmo problem for one epoch. Every score passes through it, and it keeps those that are valid."""

    def __init__(self, task: Task, stage: Stage, lens: Lens, rng: np.random.Generator) -> None:
        self.task, self.stage, self.lens, self.rng = task, stage, lens, rng
        self.scored: list[Members] = []
        self.evaluations = self.failures = 0

    def fitness(self, genome: np.ndarray) -> np.ndarray:
        valid = self.keep(self.task.score(genome[None], self.stage))
        return valid.objectives[0] if valid.size else np.full(self.get_nobj(), _FAILED)

    def get_bounds(self) -> tuple[np.ndarray, np.ndarray]:
        return self.task.bounds()

    def get_nobj(self) -> int:
        return len(self.task.objectives)

    def breed(self, parents: Parents, rivals: np.ndarray) -> Members:
        return self.keep(self.task.vary(parents, rivals, self.stage, self.rng))

    def keep(self, members: Members) -> Members:
        """The one gate for NaN and infinity, which pygmo would let take over a population."""
        valid = np.isfinite(members.objectives).all(axis=1)
        self.scored.append(members if valid.all() else members.take(valid))
        self.evaluations += members.size
        self.failures += members.size - self.scored[-1].size
        return self.scored[-1]

    def view(self, objectives: np.ndarray) -> np.ndarray:
        """The objectives as algorithms compare them."""
        return self.lens.points(self.task.spread(objectives))

    def contenders(self, members: Members) -> np.ndarray:
        """One position for each set of duplicates. Members that break a limit count only if all do."""
        first = members.objectives[:, 0]
        order = first.argsort(kind="stable")
        order = order[: first[order].searchsorted(BREACH) or len(order)]
        return np.sort(order[np.unique(self.task.identify(members.genomes)[order], return_index=True)[1]])

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """pygmo copies its problem at every turn, table and all."""
        return self


def members_of(population: pygmo.population) -> Members:
    members = Members(population.get_x(), population.get_f())
    return members.take(members.objectives[:, 0] < _FAILED)


def filled(population: pygmo.population, members: Members) -> pygmo.population:
    """A population cannot shrink, so if fewer are alive, some stand in it twice."""
    for at in range(len(population)):
        population.set_xf(at, members.genomes[at % members.size], members.objectives[at % members.size])
    return population
