"""The search in one family of controllers: learned rules, a tuned model, or a plant's baselines."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from fuzzycore.decision.front import Front
from fuzzycore.model.model import Model
from fuzzycore.tasks.control.genes import perturbed, similar_mates
from fuzzycore.tasks.control.loop import Callback, ControlLaw, LoopSettings
from fuzzycore.tasks.simulated import Simulated, SimulatedTask
from fuzzycore.tasks.task import Members, Parents, Stage


class Controller(NamedTuple):
    """A controller that is ready to be simulated."""

    law: ControlLaw
    loop: LoopSettings
    text: str = ""  # a baseline's description; what stands before any colon is its kind
    callback: Callback | None = None  # the law of a baseline that is not a program of inference
    rules: int = 0
    conditions: int = 0
    model: Model | None = None


class Evaluator(Protocol):
    """Every simulation of a search passes through here, whichever family the controller belongs to."""

    objectives: tuple[str, ...]

    def evaluate(self, controllers: Iterable[Controller | None]) -> Simulated:
        """The objectives of each controller, or NaN for one that is None, diverges or fails."""


class ControllerSearch(SimulatedTask):
    """A task whose genomes encode controllers. Unless a subclass knows better, they are varied as plain reals."""

    references: Sequence[Controller] = ()  # controllers to compare with that have nothing to tune
    tunes_filter = False  # whether the front shows each controller's own filter

    def __init__(self, evaluator: Evaluator, lower: np.ndarray, upper: np.ndarray) -> None:
        self.evaluator, self.objectives, self.lower, self.upper = (
            evaluator,
            evaluator.objectives,
            lower,
            upper,
        )

    @abstractmethod
    def controller(self, genome: np.ndarray) -> Controller | None:
        """The controller that a genome encodes, or None if it encodes no valid one."""

    def result(self, genome: np.ndarray) -> Controller | None:
        """The same for the front, where a fuzzy controller needs its `model`."""
        return self.controller(genome)

    def bounds(self) -> tuple[np.ndarray, np.ndarray]:
        return self.lower, self.upper

    def start(self, count: int, stage: Stage, rng: np.random.Generator) -> Members:
        return self.score(rng.uniform(self.lower, self.upper, (count, len(self.lower))), stage)

    def vary(self, parents: Parents, rivals: np.ndarray, stage: Stage, rng: np.random.Generator) -> Members:
        """A parent whose child is to stray as far as possible is only mutated."""
        ranges, count = self.upper - self.lower, len(parents.genomes)
        pool = (np.concatenate([parents.genomes, parents.mates]) - self.lower) / ranges
        mates = np.where(parents.strengths == 1, np.arange(count), similar_mates(pool, rng))
        children = [perturbed(pool[at], pool[mate], rng) for at, mate in enumerate(mates)]
        return self.score(self.lower + ranges * np.array(children), stage)

    def score(self, genomes: np.ndarray, stage: Stage) -> Members:
        return Members(genomes, self.simulate(genomes, stage).values)

    def simulate(self, genomes: np.ndarray, stage: Stage) -> Simulated:
        return self.evaluator.evaluate(map(self.controller, genomes))

    def conclude(self, archives: Sequence[Members], sample: int) -> Front:
        """The archive's controllers with their training objectives. The control task validates them and picks."""
        found = [
            (controller, dict(zip(self.objectives, values, strict=True)))
            for genome, values in zip(archives[0].genomes, archives[0].objectives.tolist(), strict=True)
            if (controller := self.result(genome))
        ]
        return Front(tuple(each for each, _ in found), tuple(row for _, row in found), 0, self.objectives)

    def migrated(self, genomes: np.ndarray, stage: Stage) -> np.ndarray:
        return genomes[:, : len(self.lower)]
