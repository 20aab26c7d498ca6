"""Any pygmo problem as a task."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pygmo

from fuzzycore.decision.front import Front
from fuzzycore.decision.pick import knee
from fuzzycore.decision.preferences import MAX_OBJECTIVES
from fuzzycore.errors import InputError, unknown
from fuzzycore.naming import resolve
from fuzzycore.tasks.real_coded import vary_reals
from fuzzycore.tasks.task import Members, Parents, Stage, Task, breached
from islands.algorithms.creation import cause_of
from islands.archipelago.options import SearchOptions
from islands.service.tasks.problem_options import ProblemOptions


def problem_task(options: ProblemOptions, search: SearchOptions) -> Task:
    if options.problem is None:
        raise InputError('Name a pygmo problem, such as problem = "pygmo:zdt".')
    return PygmoProblem(options.problem, options.arguments, options.limits)


class PygmoProblem(Task):
    """Objectives are named objective1, objective2 and so on, and genes x1, x2. The problem's constraints are limits."""

    population = 32
    generations = 18
    least_gain = 0.001
    front_size = 100

    def __init__(self, name: str, arguments: Mapping[str, Any], limits: Mapping[str, float]) -> None:
        maker = resolve(name)
        try:
            self.problem = pygmo.problem(maker(**arguments))
        except Exception as error:
            raise InputError(
                f"{name} does not make a pygmo problem from {dict(arguments)}: {cause_of(error)}"
            ) from None
        self.count, (self.lower, self.upper) = self.problem.get_nobj(), self.problem.get_bounds()
        if self.count > MAX_OBJECTIVES:
            raise InputError(f"The problem has {self.count} objectives, and the limit is {MAX_OBJECTIVES}.")
        if not np.isfinite([self.lower, self.upper]).all():
            raise InputError("The problem needs finite bounds on every variable.")
        # A single objective stands twice, since the algorithms need two.
        self.objectives = tuple(f"objective{min(at + 1, self.count)}" for at in range(max(self.count, 2)))
        for limited in limits:
            if limited not in self.objectives:
                raise unknown("objective", limited, self.objectives)
        self.ceilings = np.array([limits.get(each, np.inf) for each in self.objectives[: self.count]])
        if self.count > 3:
            # SBX needs large populations, so there are few islands. Pareto rank alone cannot select here.
            self.line_up = ("nsga3", "nsga3")

    def bounds(self) -> tuple[np.ndarray, np.ndarray]:
        return self.lower, self.upper

    def start(self, count: int, stage: Stage, rng: np.random.Generator) -> Members:
        return self.score(rng.uniform(self.lower, self.upper, (count, len(self.lower))), stage)

    def vary(self, parents: Parents, rivals: np.ndarray, stage: Stage, rng: np.random.Generator) -> Members:
        children, first = vary_reals(parents, self.lower, self.upper, rng), self.problem.get_ncx()
        if self.problem.get_nix():
            # A mutation seldom reaches the next whole number, so some of those genes are drawn afresh.
            drawn = rng.uniform(self.lower - 0.49, self.upper + 0.49, children.shape)[:, first:]
            children[:, first:] = np.where(
                rng.random(drawn.shape) < 0.5 / len(self.lower), drawn, children[:, first:]
            )
        return self.score(children, stage)

    def score(self, genomes: np.ndarray, stage: Stage) -> Members:
        problem, genomes = self.problem, genomes.copy()
        genomes[:, problem.get_ncx() :] = genomes[:, problem.get_ncx() :].round()
        fitness = np.array([problem.fitness(genome) for genome in genomes])
        objectives, constraints = fitness[:, : self.count], fitness[:, self.count :]
        constraints[:, : problem.get_nec()] = np.abs(constraints[:, : problem.get_nec()])
        over = np.maximum(
            np.hstack([constraints - problem.c_tol, np.nan_to_num(objectives) - self.ceilings]), 0
        ).sum(axis=1)
        return Members(
            genomes, breached(objectives if self.count > 1 else objectives.repeat(2, axis=1), over)
        )

    def conclude(self, archives: Sequence[Members], sample: int) -> Front:
        front = archives[0].take(np.lexsort(archives[0].objectives.T[::-1]))
        names = [*self.objectives, *(f"x{at + 1}" for at in range(len(self.lower)))]
        rows = (
            dict(zip(names, values, strict=True))
            for values in np.hstack([front.objectives, front.genomes]).tolist()
        )
        return Front(tuple(front.genomes), tuple(rows), knee(front.objectives))
