"""Classification and regression: trade the cost of a model's errors against its number of conditions."""

import os
from collections.abc import Sequence
from typing import Any

import moocore
import numpy as np
import polars as pl

from fuzzycore.genome.breeding import Child
from fuzzycore.genome.layout import bounds, genome_length
from fuzzycore.tasks.conclusion import choose_measure, conclude
from fuzzycore.tasks.examples import make_examples
from fuzzycore.tasks.front import Front
from fuzzycore.tasks.learner import Learner
from fuzzycore.tasks.settings import Settings
from fuzzycore.tasks.task import Members, Parents, Stage, Task

# The ladder stops where a condition cuts the error by less than this share. Evolution may go further.
_LEAST_STEP = float(os.environ.get("STEP", 0.001))
_TRIES = int(os.environ.get("TRIES", 3))


class Supervised(Task):
    """The objective `error` is the cost for each row: a penalised log loss, or a penalised RMSE over the target's spread."""

    objectives = ("error", "conditions")
    front_size = 512
    generations = 2
    least_gain = float(os.environ.get("GAIN", 0.006))

    def __init__(self, frame: pl.DataFrame, settings: Settings, inputs: Sequence[str] | None = None) -> None:
        """`inputs` are the columns that an array to predict from will have, if not all but target and weights."""
        self.learner = Learner(make_examples(frame, settings, inputs), settings)
        self.measure = choose_measure(self.learner.examples.target, settings)
        self.picks_by_measure = bool(settings.scoring or settings.costs)
        self.searches = self.learner.searches

    def bounds(self) -> tuple[np.ndarray, np.ndarray]:
        return bounds(self.learner.space)

    def start(self, count: int, stage: Stage, rng: np.random.Generator) -> Members:
        """A ladder that grows from no rules for as long as that pays."""
        breeder, space = self.learner.breeder(stage), self.learner.space
        ladder, failures = [breeder.refined(np.zeros(genome_length(space)), 20)], 0
        while failures < 3:
            last = ladder[-1]
            child = breeder.grown(last, rng)
            if child.cost < last.cost:
                ladder.append(child)
            errors = self._errors(np.array([last.cost, child.cost]), stage)
            pays = errors[1] < errors[0] * (1 - _LEAST_STEP * max(child.size - last.size, 1))
            failures = 0 if pays and last.size < space.max_conditions else failures + 1
        return self._members(ladder, stage)

    def vary(self, parents: Parents, rivals: np.ndarray, stage: Stage, rng: np.random.Generator) -> Members:
        breeder, bars = self.learner.breeder(stage), self._bars(rivals, stage)
        return self._members(
            [breeder.child(*parent, _TRIES, bars, rng) for parent in zip(*parents, strict=True)], stage
        )

    def score(self, genomes: np.ndarray, stage: Stage) -> Members:
        breeder = self.learner.breeder(stage)
        return self._members([breeder.refined(genome, 10) for genome in genomes], stage)

    def conclude(self, archives: Sequence[Members], sample: int) -> Front:
        return conclude(self.learner, archives, self.measure, self.picks_by_measure)

    def prepare(self) -> None:
        self.learner.breeder(Stage()).refined(np.zeros(genome_length(self.learner.space)), 1)

    def resolved(self) -> dict[str, Any]:
        return {
            "task": "classification" if self.learner.space.classify else "regression",
            "folds": self.learner.folds,
        }

    def brood(self, population: int) -> int:
        """A child takes long to refine, so small generations that build on each other get further."""
        return population * 2 // 5

    def identify(self, genomes: np.ndarray) -> np.ndarray:
        """Models with the same rules are duplicates, whatever their weights and peaks."""
        return genomes[:, 0]

    def spread(self, objectives: np.ndarray) -> np.ndarray:
        """A tenth less error matters as much on a large model as on a small one, and so does a tenth less size."""
        return np.log(objectives + np.array([1e-9, 1]))

    def _errors(self, costs: np.ndarray, stage: Stage) -> np.ndarray:
        each = costs / self.learner.breeder(stage).rows.total
        return each if self.learner.space.classify else np.exp(each)

    def _members(self, children: list[Child], stage: Stage) -> Members:
        genomes, sizes, costs = map(np.array, zip(*children, strict=True))
        return Members(genomes, np.column_stack([self._errors(costs, stage), sizes]))

    def _bars(self, rivals: np.ndarray, stage: Stage) -> list[float]:
        """The cost that would put a child of each size on the rivals' front."""
        errors, sizes = rivals[moocore.is_nondominated(rivals)].T
        costs = (errors if self.learner.space.classify else np.log(errors)) * self.learner.breeder(
            stage
        ).rows.total
        order = sizes.argsort()
        return np.interp(
            np.arange(self.learner.space.max_conditions + 1), sizes[order], costs[order]
        ).tolist()
