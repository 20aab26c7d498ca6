"""GCCL: genetic cooperative-competitive learning of class rules, in the Michigan style."""

import numpy as np

from fuzzycore.methods.components.grid import Grid
from fuzzycore.methods.components.rule_sets import RuleSetSearch
from fuzzycore.methods.components.training_set import TrainingSet
from fuzzycore.tasks.task import Members, Parents, Stage


class Gccl(RuleSetSearch):
    """Each individual is a rule, and those that classify fewest rows are replaced.

    An island's member is one whole population of rules, and its child is that population's next generation.
    So several populations evolve side by side and the best survive, where the paper has one.
    """

    population, generations = 8, 30

    def __init__(self, rows: TrainingSet, labels: int = 3, rules: int = 70) -> None:
        super().__init__(Grid.even(rows, labels), rules)

    def vary(self, parents: Parents, rivals: np.ndarray, stage: Stage, rng: np.random.Generator) -> Members:
        children = [self._michigan_step(self._rules(genome), rng).ravel() for genome in parents.genomes]
        return self.score(np.array(children), stage)
