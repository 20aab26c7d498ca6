"""Any pygmo problem as a task."""

from collections.abc import Sequence

import numpy as np
import pygmo

from fuzzycore.decision.front import Front
from fuzzycore.decision.pick import knee
from fuzzycore.decision.preferences import MAX_OBJECTIVES
from fuzzycore.errors import InputError, unknown
from fuzzycore.naming import resolve
from fuzzycore.tasks.real_coded import vary_reals
from fuzzycore.tasks.simulated import Simulated, SimulatorError, each_simulated
from fuzzycore.tasks.task import Members, Parents, Stage, Task, breached
from fuzzycore.tasks.time_limit import TimeLimited
from islands.algorithms.constrained import ConstrainedTask, Shape
from islands.algorithms.creation import cause_of
from islands.archipelago.options import SearchOptions
from islands.service.tasks.equalities import projected
from islands.service.tasks.problem_options import ProblemOptions

_EQUALITY_TOLERANCE = 1e-4  # in place of pygmo's default of 0, which no real number would meet


def problem_task(options: ProblemOptions, search: SearchOptions) -> Task:
    if options.problem is None:
        raise InputError('Name a pygmo problem, such as problem = "pygmo:zdt".')
    return PygmoProblem(options.problem, options)


class PygmoProblem(ConstrainedTask):
    """Objectives are named objective1, objective2 and so on, and genes x1, x2. The problem's constraints are limits."""

    population = 32
    generations = 18
    least_gain = 0.001
    front_size = 100

    def __init__(self, name: str, options: ProblemOptions) -> None:
        maker, limits = resolve(name), options.limits
        try:
            made = maker(**options.arguments)
            self.problem = problem = made if isinstance(made, pygmo.problem) else pygmo.problem(made)
            problem.c_tol = getattr(made, "c_tol", 0.0)
        except Exception as error:
            raise InputError(
                f"{name} does not make a pygmo problem from {options.arguments}: {cause_of(error)}"
            ) from None
        self.name, self.budget, self.timeout = name, options.evaluations, options.timeout
        self.count, (self.lower, self.upper) = problem.get_nobj(), problem.get_bounds()
        self.integers, self.keeps_batches = problem.get_nix(), problem.has_batch_fitness()
        self.shape = Shape(
            problem.get_bounds(), self.count, self.integers, problem.get_nec(), problem.get_nic()
        )
        is_exact = (problem.c_tol == 0) & (np.arange(problem.get_nc()) < problem.get_nec())
        self.tolerances = np.where(is_exact, _EQUALITY_TOLERANCE, problem.c_tol)
        self._fitness = TimeLimited(self._fitness_of)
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
        def evaluate(candidates: np.ndarray) -> np.ndarray:
            values, error = self.simulate(candidates, stage)
            if error and self.keeps_batches and len(candidates) > 1:
                # One candidate has failed the whole batch. Each is evaluated alone, to find out which.
                return np.vstack([self.simulate(each[None], stage).values for each in candidates])
            return values

        fitness = evaluate(genomes := self.rounded(genomes))
        if self.shape.equalities:
            genomes, fitness = projected(genomes, fitness, evaluate, self.shape, self.tolerances)
        return self.members(genomes, fitness)

    def simulate(self, genomes: np.ndarray, stage: Stage) -> Simulated:
        if not self.keeps_batches:
            return each_simulated(lambda genome: self._fitness(self.timeout, genome), genomes, self.width)
        try:
            values = self._fitness(self.timeout and self.timeout * len(genomes), genomes.ravel())
        except SimulatorError as error:
            return Simulated(np.full((len(genomes), self.width), np.nan), str(error))
        return Simulated(values.reshape(-1, self.width))

    def rounded(self, genomes: np.ndarray) -> np.ndarray:
        genomes, first = genomes.clip(self.lower, self.upper), len(self.lower) - self.integers
        genomes[:, first:] = genomes[:, first:].round()
        return genomes

    def members(self, genomes: np.ndarray, fitness: np.ndarray) -> Members:
        fitness = np.where(np.isfinite(fitness).all(axis=1, keepdims=True), fitness, np.nan)
        objectives, constraints = fitness[:, : self.count], fitness[:, self.count :]
        constraints[:, : self.shape.equalities] = np.abs(constraints[:, : self.shape.equalities])
        over = np.maximum(np.hstack([constraints - self.tolerances, objectives - self.ceilings]), 0).sum(
            axis=1
        )
        return Members(
            genomes, breached(objectives if self.count > 1 else objectives.repeat(2, axis=1), over)
        )

    def _fitness_of(self, genes: np.ndarray) -> np.ndarray:
        try:
            return self.problem.batch_fitness(genes) if self.keeps_batches else self.problem.fitness(genes)
        except Exception as error:
            raise SimulatorError(f"The problem {self.name} raised {cause_of(error).rstrip('.')}.") from None

    def conclude(self, archives: Sequence[Members], sample: int) -> Front:
        front = archives[0].take(np.lexsort(archives[0].objectives.T[::-1]))
        names = [*self.objectives, *(f"x{at + 1}" for at in range(len(self.lower)))]
        rows = (
            dict(zip(names, values, strict=True))
            for values in np.hstack([front.objectives, front.genomes]).tolist()
        )
        return Front(tuple(front.genomes), tuple(rows), knee(front.objectives))
