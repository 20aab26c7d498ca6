"""What the methods that search have in common. The islands do their selection and run their generations."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np

from fuzzycore.decision.front import Front
from fuzzycore.model.model import Model
from fuzzycore.tasks.task import Members, Stage, Task


class EvolutionaryMethod(Task):
    """One fit of a method on one training set. A genome is a vector between `lower` and `upper`.

    A method that has one result names the error twice as its objectives, since the algorithms need two.
    """

    lower: np.ndarray
    upper: np.ndarray
    objectives = ("error", "error")
    line_up = ("nsga2",)
    population = 30
    generations = 20
    most_rows = 10_000  # a larger table is sampled

    @classmethod
    def gives_front(cls) -> bool:
        """Whether the method trades error against size, and so has several results."""
        return "conditions" in cls.objectives

    @abstractmethod
    def fitness(self, genome: np.ndarray) -> tuple[float, int]:
        """The training error plus any penalty that the method adds, and the number of conditions."""

    @abstractmethod
    def model(self, genome: np.ndarray) -> Model:
        """The model that a genome encodes."""

    def bounds(self) -> tuple[np.ndarray, np.ndarray]:
        return self.lower, self.upper

    def score(self, genomes: np.ndarray, stage: Stage) -> Members:
        genomes = genomes.clip(self.lower, self.upper)
        values = np.array([self.fitness(genome) for genome in genomes])
        return Members(genomes, values[:, [0, int(self.gives_front())]])

    def conclude(self, archives: Sequence[Members], sample: int) -> Front:
        """The models from small to large, or the most accurate alone if the method has one result."""
        best = archives[0].take(
            archives[0].objectives[:, 0].argsort(kind="stable")[: None if self.gives_front() else 1]
        )
        pairs = zip(map(self.model, best.genomes), best.objectives[:, 0].tolist(), strict=True)
        models, errors = zip(*sorted(pairs, key=lambda pair: pair[0].n_conditions), strict=True)
        return Front(models, tuple({"error": error} for error in errors), int(np.argmin(errors)))

    def migrated(self, genomes: np.ndarray, stage: Stage) -> None:
        """Genes refer to variables by position, and format version 1 had the variables in another order."""
