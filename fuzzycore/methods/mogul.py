"""MOGUL: iterative learning of Mamdani rules that each have their own fuzzy sets."""

import numpy as np

from fuzzycore.methods.components.scatter import ScatterSearch
from fuzzycore.methods.components.training_set import TrainingSet
from fuzzycore.tasks.real_coded import vary_reals
from fuzzycore.tasks.task import Members, Parents, Stage


class Mogul(ScatterSearch):
    """Mamdani rules are added one at a time until the rows are covered, then selected and tuned genetically.

    Each new rule is the best of some random candidates around uncovered rows, not of a genetic run. Sets are
    Gaussians, not triangles, and selection and tuning are one search.
    """

    population, generations = 16, 15
    _COVERED = 0.3  # a row is covered once a rule that agrees with its target fires this strongly

    def __init__(self, rows: TrainingSet, rules: int = 20) -> None:
        super().__init__(rows, rules)

    def start(self, count: int, stage: Stage, rng: np.random.Generator) -> Members:
        return self.score(np.array([self._covering(rng) for _ in range(count // 2)]), stage)

    def vary(self, parents: Parents, rivals: np.ndarray, stage: Stage, rng: np.random.Generator) -> Members:
        pairs = zip(parents.genomes, parents.mates, strict=True)
        return self.score(np.array([self._child(genome, mate, rng) for genome, mate in pairs]), stage)

    def _child(self, genome: np.ndarray, mate: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        child = vary_reals(Parents(genome[None], mate[None], np.ones(1)), self.lower, self.upper, rng)[0]
        used = self._split(child)[0]
        used[:] = (self._split(genome)[0] > 0.5) ^ (rng.random(self.count) < 0.3 / self.count)
        used[0] = used[0] or not used.any()
        return child

    def _covering(self, rng: np.random.Generator) -> np.ndarray:
        """A genome whose rules were added one by one, each for the rows that the earlier ones left uncovered."""
        points, weight = self.points, self.rows.weight
        rules, covered = self.lower.reshape(self.count, -1).copy(), np.zeros(len(points))
        for rule in rules:
            if not (uncovered := covered < self._COVERED).any():
                break
            centres = points[rng.choice(np.flatnonzero(uncovered), self.count)]
            widths = rng.uniform(0.04, 0.12, centres.shape) * np.sqrt(points.shape[1] - 1)
            widths[:, -1] = 0.1
            candidates = self._joined(1, centres, widths).clip(self.lower, self.upper)
            firing = self._infer(candidates, firing=True).firing
            agreeing = firing * np.exp(-0.5 * ((points[:, -1] - centres[:, -1:]) / 0.1) ** 2)
            best = (
                agreeing @ (weight * uncovered) * ((agreeing @ weight) / (firing @ weight + 1e-300)) ** 2
            ).argmax()
            rule[:], covered = candidates.reshape(self.count, -1)[best], np.maximum(covered, agreeing[best])
        return rules.ravel()
