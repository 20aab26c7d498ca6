"""Genetic learning of single-winner class rules, which GCCL, FH-GBML and SLAVE share.

A genome is a list of antecedents on a grid. Each rule's class and weight follow from the training rows. The weight is
Ishibuchi's first certainty grade, since the penalised one is 0 for nearly every rule when there are many classes.
"""

import numpy as np

from fuzzycore.methods.components.certainty_grades import Classification, RuleEvaluator
from fuzzycore.methods.components.evolutionary import EvolutionaryMethod
from fuzzycore.methods.components.grid import Grid
from fuzzycore.model.model import Model
from fuzzycore.tasks.task import Members, Stage

# A new rule tests about this many variables. With a fixed chance of "don't care", rules on a wide table never fire.
_CONDITIONS = 2.5


class RuleSetSearch(EvolutionaryMethod):
    """The scoring of rule sets, and the operators that the methods build their children from."""

    condition_penalty = 1e-6  # added to the error for each condition; this small, it only breaks ties

    def __init__(self, grid: Grid, rules: int) -> None:
        self.grid, self.rows, self.evaluator = grid, grid.rows, RuleEvaluator(grid)
        self.shape = rules, len(grid.first_item)
        self.upper = np.tile(grid.first_item + grid.counts - 1.0, rules)
        self.lower = np.zeros_like(self.upper)
        self.cumulative_degrees = np.cumsum(grid.degrees.T, axis=1)

    def start(self, count: int, stage: Stage, rng: np.random.Generator) -> Members:
        all_rows = np.arange(len(self.rows.truth))
        return self.score(self._proposed(all_rows, count * self.shape[0], rng).reshape(count, -1), stage)

    def fitness(self, genome: np.ndarray) -> tuple[float, int]:
        rules = self._rules(genome)
        result, weight = self.evaluator.classify(rules), self.rows.weight
        size = int(np.count_nonzero(rules[self._useful(result)]))
        return 1 - result.correct @ weight / len(weight) + self.condition_penalty * size, size

    def model(self, genome: np.ndarray) -> Model:
        rules = self._rules(genome)
        result = self.evaluator.classify(rules)
        kept = self._useful(result)
        premises = self.grid.premises(rules[kept])
        return self.rows.classifier(premises, result.labels[kept], result.grades[kept], winner=True)

    def _rules(self, genome: np.ndarray) -> np.ndarray:
        return genome.astype(np.int64).reshape(self.shape)

    def _useful(self, result: Classification) -> np.ndarray:
        """Which rules are the winner on at least one row."""
        return np.bincount(result.winner + 1, minlength=self.shape[0] + 1)[1:] > 0

    def _proposed(self, rows: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
        """New rules, each made for one of these rows. An item is drawn in proportion to its membership on that row."""
        grid, variables = self.grid, self.shape[1]
        rule, variable = np.nonzero(rng.random((count, variables)) < min(_CONDITIONS / variables, 0.6))
        reach = self.cumulative_degrees[rows[rng.integers(len(rows), size=count)[rule]]]
        rules = np.zeros((count, variables), np.int64)
        each, first = np.arange(len(rule)), grid.first_item[variable]
        low, high = reach[each, first - 1], reach[each, first + grid.counts[variable] - 1]
        drawn = low + rng.random(len(rule)) * (high - low)
        rules[rule, variable] = (reach <= drawn[:, None]).sum(axis=1) * (drawn < high)
        return rules

    def _mutated(self, rules: np.ndarray, chance: float, rng: np.random.Generator) -> np.ndarray:
        """With this chance, a rule has one variable set to a random item or, as often, to "don't care"."""
        rule = np.flatnonzero(rng.random(len(rules)) < chance)
        variable, item = rng.integers(self.shape[1], size=len(rule)), rng.uniform(-1, 1, len(rule))
        rules[rule, variable] = (item > 0) * (
            self.grid.first_item[variable] + item * self.grid.counts[variable]
        )
        return rules

    def _misclassified(self, result: Classification) -> np.ndarray:
        """The indices of the misclassified rows, or of all rows if there is none."""
        return np.flatnonzero(result.correct.all() | ~result.correct)

    def _michigan_step(self, rules: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Replace the fifth of the rules that classify fewest rows correctly.

        Half of the new rules are children of the better ones, and half are made for misclassified rows.
        """
        result, half = self.evaluator.classify(rules), max(len(rules) // 10, 1)
        order = result.correct_weight(self.rows.weight).argsort(kind="stable")
        parents = rules[order[rng.integers(len(rules), size=(2, 2, half)).max(axis=0)]]
        rules[order[:half]] = self._mutated(np.where(rng.random(parents[0].shape) < 0.5, *parents), 0.3, rng)
        rules[order[half : 2 * half]] = self._proposed(self._misclassified(result), half, rng)
        return rules
