"""FH-GBML: a hybrid of Pittsburgh-style and Michigan-style learning of class rules."""

import numpy as np

from fuzzycore.methods.components.grid import Grid, mixed_terms
from fuzzycore.methods.components.rule_sets import RuleSetSearch
from fuzzycore.methods.components.training_set import TrainingSet
from fuzzycore.tasks.task import Members, Parents, Stage


class FhGbml(RuleSetSearch):
    """Rule sets are crossed and mutated, and half of them then take a Michigan step.

    Each variable has fourteen fuzzy sets. A rule set has 20 rules, where frbs's comparison allows 100 and always
    takes the step.
    """

    population, generations = 20, 20

    def __init__(self, rows: TrainingSet, rules: int = 20) -> None:
        super().__init__(Grid(rows, [mixed_terms(each) for each in rows.variables]), rules)

    def vary(self, parents: Parents, rivals: np.ndarray, stage: Stage, rng: np.random.Generator) -> Members:
        pairs = zip(parents.genomes, parents.mates, strict=True)
        return self.score(np.array([self._child(genome, mate, rng) for genome, mate in pairs]), stage)

    def _child(self, genome: np.ndarray, mate: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        rules = np.where(rng.random((self.shape[0], 1)) < 0.5, self._rules(genome), self._rules(mate))
        rules = self._mutated(rules, 1 / len(rules), rng)
        return (self._michigan_step(rules, rng) if rng.random() < 0.5 else rules).ravel()
