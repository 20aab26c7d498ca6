"""A task as pygmo sees it."""

from typing import Any, Self

import numpy as np
import pygmo

from fuzzycore.tasks.task import Members, Parents, Stage, Task

# pygmo's algorithms need finite fitness, so this stands in for a broken limit.
_PENALTY = 1e30


class Problem:
    """A pygmo problem for one epoch. Every score passes through it, and it keeps those that are valid."""

    def __init__(self, task: Task, stage: Stage, rng: np.random.Generator) -> None:
        self.task, self.stage, self.rng = task, stage, rng
        self.scored: list[Members] = []
        self.evaluations = 0

    def fitness(self, genome: np.ndarray) -> np.ndarray:
        valid = self.keep(self.task.score(genome[None], self.stage))
        return valid.objectives[0] if valid.size else np.full(self.get_nobj(), _PENALTY)

    def get_bounds(self) -> tuple[np.ndarray, np.ndarray]:
        return self.task.bounds()

    def get_nobj(self) -> int:
        return len(self.task.objectives)

    def breed(self, parents: Parents, rivals: np.ndarray) -> Members:
        return self.keep(self.task.vary(parents, rivals, self.stage, self.rng))

    def keep(self, members: Members) -> Members:
        """The one gate for NaN and infinity, which pygmo would let take over a population."""
        self.evaluations += members.size
        valid = np.isfinite(members.objectives).all(axis=1)
        self.scored.append(members if valid.all() else members.take(valid))
        return self.scored[-1]

    def view(self, members: Members) -> np.ndarray:
        """The objectives as algorithms compare them: spread evenly, and each from 0 to 1."""
        return normalised(self.task.spread(members.objectives))

    def distinct(self, members: Members) -> Members:
        """Of duplicates, the one with the least first objective."""
        order = members.objectives[:, 0].argsort(kind="stable")
        _, first = np.unique(self.task.identify(members.genomes)[order], return_index=True)
        return members if len(first) == members.size else members.take(np.sort(order[first]))

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """pygmo copies its problem at every turn, table and all."""
        return self


def normalised(points: np.ndarray) -> np.ndarray:
    points = points - points.min(axis=0)
    return points / np.maximum(points.max(axis=0), 1e-300)


def members_of(population: pygmo.population) -> Members:
    members = Members(population.get_x(), population.get_f())
    return members.take(members.objectives[:, 0] < _PENALTY)
