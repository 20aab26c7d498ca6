"""SLAVE: iterative learning of class rules."""

import numpy as np

from fuzzycore.methods.components.grid import Grid
from fuzzycore.methods.components.rule_sets import RuleSetSearch
from fuzzycore.methods.components.training_set import TrainingSet
from fuzzycore.tasks.task import Members, Parents, Stage


class Slave(RuleSetSearch):
    """Rules are learned one at a time, by completeness and consistency on the rows that the others leave.

    The genetic runs are interleaved, not in sequence: a child sets one rule aside and takes the best of its
    variants. A condition is a run of neighbouring terms, not any subset, and is penalised in the error.
    """

    population, generations, condition_penalty = 8, 20, 0.002
    _VARIANTS = 16

    def __init__(self, rows: TrainingSet, labels: int = 5) -> None:
        super().__init__(Grid.even(rows, labels, runs=True), 4 * len(rows.classes))

    def start(self, count: int, stage: Stage, rng: np.random.Generator) -> Members:
        sets = np.zeros((count, *self.shape), np.int64)
        for rules in sets:
            for slot in range(len(self.rows.classes)):
                self._learn(rules, slot, rules[slot].copy(), rng)
        return self.score(sets.reshape(count, -1), stage)

    def vary(self, parents: Parents, rivals: np.ndarray, stage: Stage, rng: np.random.Generator) -> Members:
        pairs = zip(parents.genomes, parents.mates, strict=True)
        return self.score(np.array([self._child(genome, mate, rng) for genome, mate in pairs]), stage)

    def _child(self, genome: np.ndarray, mate: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        rules, draw = self._rules(genome), rng.random()
        used = np.flatnonzero(rules.any(axis=1))
        slot = int(rng.choice(used) if used.size and draw < 0.7 else rng.integers(len(rules)))
        old, rules[slot] = np.where(rng.random(self.shape[1]) < 0.8, rules[slot], self._rules(mate)[slot]), 0
        if draw > 0.1:
            self._learn(rules, slot, old, rng)
        return rules.ravel()

    def _learn(self, rules: np.ndarray, slot: int, old: np.ndarray, rng: np.random.Generator) -> None:
        """Fill an empty slot with the best of some mutants of `old` and some new rules for misclassified rows."""
        result = self.evaluator.classify(rules)
        mutants = self._mutated(np.tile(old, (self._VARIANTS, 1)), 1.0, rng)
        variants = np.vstack([mutants, self._proposed(self._misclassified(result), self._VARIANTS // 2, rng)])
        labels, consistency = self.evaluator.classes_and_grades(variants)
        completeness = self.evaluator.sums(variants, ~result.correct)[np.arange(len(labels)), labels]
        rules[slot] = variants[(completeness * consistency).argmax()]
