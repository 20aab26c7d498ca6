"""IMOFM: immune multi-objective fuzzy modelling, with singleton or Mamdani rules."""

import numpy as np
from scipy.cluster.vq import kmeans

from fuzzycore.methods.components.clusters import squared_distances
from fuzzycore.methods.components.conclusions import normalised_firing, ridge
from fuzzycore.methods.components.descent import refined
from fuzzycore.methods.components.grid import check_size
from fuzzycore.methods.components.scatter import UNIVERSAL_WIDTH, ScatterSearch
from fuzzycore.methods.components.training_set import TrainingSet
from fuzzycore.tasks.task import Members, Parents, Stage


class Imofm(ScatterSearch):
    """Chen and Mahfouf's three stages: k-means, descent, and the immune search with simplification by similarity.

    The k-means is the best of several starts, not evolved. A clone mutates rule by rule, in proportion to each
    rule's distance from the nearest rule of its mate, so models of different length can be compared. Affinity
    goes by the objectives. A clone's conclusions are then fitted by least squares.
    """

    objectives, line_up, mamdani = ("error", "conditions"), ("immune",), False
    population, generations = 16, 6
    _ALIKE = 0.95  # sets are merged from this similarity on, which is 1 / (1 + the parameters' distance)

    def __init__(self, rows: TrainingSet, rules: int = 10) -> None:
        points = rows.scaled()
        check_size(2 * rules * len(rows.numbers), 1000, "parameters in its fuzzy sets")
        centres = kmeans(points, min(rules, len(points)), 5, rng=np.random.default_rng(0))[0]
        super().__init__(rows, len(centres))
        nearest = squared_distances(centres, points).argmin(axis=0) == np.arange(self.count)[:, None]
        spreads = (
            nearest @ points**2 - 2 * centres * (nearest @ points) + nearest.sum(axis=1)[:, None] * centres**2
        )
        widths = 0.1 + 1.5 * np.sqrt(np.maximum(spreads, 0) / (nearest.sum(axis=1)[:, None] + 1))
        model = refined(rows, self._singletons(centres, widths, share=False), 6)
        sets = np.array([[each.terms[0].parameters for each in rule.conditions] for rule in model.rules])
        centres[:, :-1], widths[:, :-1] = (
            (sets[..., 0] - self.lows[:-1]) / self.widths[:-1],
            sets[..., 1] / self.widths[:-1],
        )
        widths[:, -1] = 0.1
        # The paper calls this first model, from which the whole population descends, the vaccine.
        self.vaccine = self._with_fitted_conclusions(self._joined(1, centres, widths))

    def start(self, count: int, stage: Stage, rng: np.random.Generator) -> Members:
        genomes = [self.vaccine]
        while len(genomes) < count:
            genomes.append(self._with_fitted_conclusions(self._simplified(genomes[-1].copy(), rng)))
        return self.score(np.array(genomes), stage)

    def vary(self, parents: Parents, rivals: np.ndarray, stage: Stage, rng: np.random.Generator) -> Members:
        return self.score(np.array([self._clone(*each, rng) for each in zip(*parents, strict=True)]), stage)

    def _clone(
        self, genome: np.ndarray, mate: np.ndarray, strength: float, rng: np.random.Generator
    ) -> np.ndarray:
        child, others = genome.copy(), mate.reshape(self.count, -1)
        rules, others = child.reshape(self.count, -1)[:, 1:], others[others[:, 0] > 0.5, 1:]
        apart = np.abs(others[squared_distances(rules, others).argmin(axis=1)] - rules).mean(
            axis=1, keepdims=True
        )
        moves = (rng.random(rules.shape) < 0.2) & (rules != UNIVERSAL_WIDTH)
        rules += moves * rng.normal(size=rules.shape) * (0.02 + 0.05 * strength + apart / 2)
        return self._with_fitted_conclusions(self._simplified(child, rng) if rng.random() < 0.4 else child)

    def _simplified(self, genome: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Merge similar sets. Then drop a nearly universal set, merge the two most similar rules, or drop a rule."""
        (used, centres, widths), draw = self._split(genome), rng.random()
        live = np.flatnonzero(used > 0.5)
        for at in range(centres.shape[1] - 1):
            sets = np.column_stack([centres[live, at], widths[live, at]])
            alike = (1 / (1 + np.sqrt(squared_distances(sets, sets))) >= self._ALIKE).argmax(axis=1)
            centres[live, at], widths[live, at] = sets[alike].T
        if draw < 0.6 or len(live) < 2:
            inputs = widths[live, :-1]
            wide = inputs * (inputs < UNIVERSAL_WIDTH) * rng.uniform(0.3, 1, inputs.shape)
            rule, at = np.unravel_index(wide.argmax(), wide.shape)
            widths[live[rule], at] = UNIVERSAL_WIDTH
        elif draw < 0.8:
            rules = genome.reshape(self.count, -1)
            distances = squared_distances(rules[live], rules[live]) + np.diag(np.full(len(live), np.inf))
            kept, merged = live[list(np.unravel_index(distances.argmin(), distances.shape))]
            rules[kept], used[merged] = (rules[kept] + rules[merged]) / 2, 0
        else:
            used[rng.choice(live)] = 0
        return genome

    def _with_fitted_conclusions(self, genome: np.ndarray) -> np.ndarray:
        genome = genome.clip(self.lower, self.upper)
        shares = normalised_firing(self._infer(genome, firing=True).firing * self._strengths(genome)[:, None])
        self._split(genome)[1][:, -1] = 0.5 + ridge(shares, self.points[:, -1] - 0.5, self.rows.weight)
        return genome


class MamdaniImofm(Imofm):
    """The same with a Gaussian set as each conclusion. The sets start equally wide, and the search widens them."""

    mamdani = True
