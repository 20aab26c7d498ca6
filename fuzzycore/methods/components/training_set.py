"""The rows that one fit of a method learns from, and the models that it builds from rules on them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from fuzzycore.model.logic import PRODUCT, Logic
from fuzzycore.model.model import Model
from fuzzycore.model.output import Conclusion, Output
from fuzzycore.model.rounding import round_to
from fuzzycore.model.rule import Condition, Rule
from fuzzycore.model.term import Term
from fuzzycore.model.variable import Variable
from fuzzycore.tasks.supervised.examples import Examples, infer_on

Premises = Iterable[Sequence[Condition]]
# The default score of the majority class, which is predicted where no rule fires. For a single winner it must be below
# any product of many Gaussians. Votes go through a softmax, in which so small a lead would be lost.
_WINNER_FALLBACK, _VOTE_FALLBACK = 1e-100, 1e-6


def with_range(variable: Variable, column: np.ndarray) -> Variable:
    """The variable with the range and the median of these values."""
    known = column[~np.isnan(column)]
    if variable.is_category:
        return variable
    low, fill, high = np.quantile(known, [0, 0.5, 1]).tolist() if known.size else (0.0, 0.0, 0.0)
    return replace(variable, fill=fill, span=(low, high if high > low else low + max(abs(low), 1.0)))


def extent(variable: Variable) -> tuple[float, float]:
    """Where a numeric variable's range starts, and its width."""
    low, high = variable.span or (0.0, 1.0)
    return low, high - low


def rounding_step(variable: Variable) -> float:
    return extent(variable)[1] / 2000


def rounded(variable: Variable, values: Iterable[float]) -> tuple[float, ...]:
    return tuple(round_to(float(value), rounding_step(variable)) for value in values)


def _tested(rules: Iterable[Rule]) -> dict[str, Variable]:
    return {each.variable.name: each.variable for rule in rules for each in rule.conditions}


class TrainingSet:
    """Training rows, with each variable's range and median taken from them. `numbers` are the numeric variables."""

    def __init__(self, examples: Examples) -> None:
        self.examples, self.values, self.truth = examples, examples.values, examples.truth
        self.classes, self.name = examples.target.classes, examples.target.name
        self.weight = examples.training_weight / (examples.training_weight.mean() or 1.0)
        self.variables = tuple(map(with_range, examples.variables, self.values.T))
        self.output = with_range(Variable(self.name, self.name), self.truth.astype(float))
        self.numbers = [each for each in self.variables if not each.is_category]

    def scaled(self) -> np.ndarray:
        """The numeric variables and then the target as columns from 0 to 1. A missing value becomes the median."""
        pairs = zip((*self.variables, self.output), (*self.values.T, self.truth), strict=True)
        return np.column_stack(
            [
                (np.nan_to_num(column, nan=each.fill) - extent(each)[0]) / extent(each)[1]
                for each, column in pairs
                if not each.is_category
            ]
        )

    def positions(self, model: Model) -> np.ndarray:
        """The column of `values` for each of the model's variables."""
        names = [each.name for each in self.variables]
        return np.array([names.index(each.name) for each in model.variables], np.int64)

    def firing(self, premises: Premises) -> np.ndarray:
        """The firing strength of each premise on each row, as (premises, rows)."""
        rules = tuple(Rule(tuple(premise), self.name, None, 1.0) for premise in premises)
        probe = Model(self.name, (), (0.0,), rules, self.examples.columns)
        return infer_on(probe, self.variables, self.values, firing=True).firing

    def errors(self, predicted: np.ndarray) -> np.ndarray:
        """The share of wrong rows, or the RMSE over the target's range, along the last axis."""
        if self.classes:
            return (predicted != self.truth) @ self.weight / len(self.weight)
        return (
            np.sqrt((predicted - self.truth) ** 2 @ self.weight / len(self.weight)) / extent(self.output)[1]
        )

    @property
    def majority_class(self) -> int:
        return int(np.bincount(self.truth, self.weight).argmax())

    @property
    def mean(self) -> float:
        return rounded(self.output, [self.truth @ self.weight / len(self.truth)])[0]

    def classifier(self, premises: Premises, labels: np.ndarray, grades: np.ndarray, winner: bool) -> Model:
        """Rules weighted by `grades`, which vote unless the single `winner` decides."""
        rules = tuple(
            Rule(tuple(premise), self.name, self.classes[label], float(f"{grade:.4g}"))
            for premise, label, grade in zip(premises, labels.tolist(), grades.tolist(), strict=True)
        )
        lead = _WINNER_FALLBACK if winner else _VOTE_FALLBACK
        default = tuple(lead * (at == self.majority_class) for at in range(len(self.classes)))
        inputs = tuple(_tested(rules).values())
        return Model(self.name, self.classes, default, rules, self.examples.columns, None, (), inputs, winner)

    def regressor(
        self,
        premises: Premises,
        terms: Iterable[Term],
        output_terms: Sequence[Term] = (),
        logic: Logic = PRODUCT,
    ) -> Model:
        """A weighted average of crisp terms. With `output_terms`, the centroid of the scaled sets' sum."""
        rules = tuple(
            Rule.concluding(premise, Conclusion(self.name, term), logic=logic)
            for premise, term in zip(premises, terms, strict=True)
        )
        output = Output(self.output)
        if output_terms:
            ends = [end for term in output_terms for end in term.reach or ()]
            low, high = rounded(self.output, (min(ends), max(ends)))
            variable = replace(self.output, terms=tuple(output_terms), span=(low, high))
            output = Output(variable, "centroid", "sum", 200)
        inputs = tuple(({each.name: each for each in self.numbers} | _tested(rules)).values())
        return Model(self.name, (), (self.mean,), rules, self.examples.columns, None, (output,), inputs)
