"""Thrift's genetic search over a Mamdani decision table."""

import numpy as np

from fuzzycore.methods.components.conclusions import (
    firing_means,
)
from fuzzycore.methods.components.evolutionary import EvolutionaryMethod
from fuzzycore.methods.components.grid import Grid, grid_terms
from fuzzycore.methods.components.training_set import TrainingSet
from fuzzycore.model.model import Model
from fuzzycore.tasks.task import Members, Parents, Stage


class Thrift(EvolutionaryMethod):
    """A gene is a cell's output term, or 0 for no rule. Mutation moves it one term up or down, or blanks it.

    Cells that no row fires have no gene. Sets are scaled and summed, so the centroid is a mean of peaks.
    The first tables are drawn around each cell's mean of the target: from random ones, a large table takes too long.
    """

    generations = 33

    def __init__(self, rows: TrainingSet, labels: int = 5) -> None:
        grid = Grid.even(rows, labels)
        self.rows, self.output_terms = rows, grid_terms(rows.output, labels, "triangle")
        self.premises = grid.premises(grid.fired_cells())
        self.firing, self.mean = rows.firing(self.premises), rows.mean
        # For each value of a gene: what a rule adds to the numerator and the denominator, for each unit of firing.
        self.peaks = np.array([[0.0, *(term.peak for term in self.output_terms)], [0.0, *[1.0] * labels]])
        self.lower, self.upper = np.zeros(len(self.premises)), np.full(len(self.premises), float(labels))

    def start(self, count: int, stage: Stage, rng: np.random.Generator) -> Members:
        means = firing_means(self.rows, self.firing)
        nearest = 1 + np.abs(means[:, None] - self.peaks[0, 1:]).argmin(axis=1)
        steps = rng.normal(size=(count, len(means))) * np.linspace(0, 1, count)[:, None]
        return self.score((nearest + steps.round()).clip(1, len(self.output_terms)), stage)

    def vary(self, parents: Parents, rivals: np.ndarray, stage: Stage, rng: np.random.Generator) -> Members:
        count, genes = parents.genomes.shape
        crossed, mutated = rng.random((count, 2, genes)).swapaxes(0, 1)
        steps = (mutated < 1.5 / genes).astype(int) - (mutated > 1 - 1.5 / genes)
        return self.score(np.where(crossed < 0.5, parents.genomes, parents.mates) + steps, stage)

    def fitness(self, genome: np.ndarray) -> tuple[float, int]:
        total, strength = self.peaks[:, genome.astype(np.int64)] @ self.firing
        predicted = np.divide(total, strength, out=np.full_like(total, self.mean), where=strength > 0)
        return float(self.rows.errors(predicted)), int(np.count_nonzero(genome)) * len(self.rows.variables)

    def model(self, genome: np.ndarray) -> Model:
        kept = np.flatnonzero(genome)
        terms = [self.output_terms[int(genome[at]) - 1] for at in kept]
        return self.rows.regressor([self.premises[at] for at in kept], terms, self.output_terms)
