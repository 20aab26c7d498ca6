"""Restate a model whose rules add up, so that each rule is true on its own.

Limits become round, and each rule is stated for its rarer side. Rules that single out a handful of rows, cancel or
repeat another, or do next to nothing are taken out. The amounts are then fitted to the scores that the model had.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fuzzycore.audit.overlap import LEAST_LOG_ODDS, LEAST_SHARE, Likeness, Overlap, floor_of
from fuzzycore.model.amounts import amounts_of
from fuzzycore.model.model import Model
from fuzzycore.model.rule import Label, Rule
from fuzzycore.tasks.supervised.departures.antecedents import Antecedent, Antecedents, Test
from fuzzycore.tasks.supervised.departures.outcomes import Outcomes
from fuzzycore.tasks.supervised.departures.refit import Refit
from fuzzycore.tasks.supervised.options import SupervisedOptions
from fuzzycore.training.quadratic import Design

# Stricter than the audit's, so that a model passes on other rows too.
LIKENESS, _MARGIN = Likeness(cancelling=0.88, repeating=0.97), 1.25
# Round limits change degrees by at most this share of their spread, and by less in a model with a small error.
_ROUNDING, _ROUNDING_BY_ERROR = 0.06, 0.12
# A rule that the others can stand in for, within this many nats, is taken out.
_REPLACEABLE = 0.1
# Two opposed rules on different columns measure their difference. They stay if the loss would rise by this share.
_WORTH_OF_A_DIFFERENCE = 0.02
# Training losses within this share of each other count as the same.
_SAME_LOSS = 0.01


class Restatement:
    def __init__(self, outcomes: Outcomes, settings: SupervisedOptions) -> None:
        self.outcomes, self.settings, self.learner = outcomes, settings, outcomes.learner
        examples = self.learner.examples
        self.target, self.count = examples.target, len(examples.weight)
        self.floor = floor_of(self.count).item()
        self.class_rows = np.bincount(examples.truth) if self.target.classes else np.array([np.inf])

    def front(self, models: Sequence[Model], errors: Sequence[float]) -> list[tuple[Model, int]]:
        """The restated models, each with the position of the given model whose estimates hold for it.

        That is its own if it fits as well as before, or else the largest that fits no better or is no larger.
        Of models of one size, the best fit comes last.
        """
        restated, *losses = zip(*map(self._restated, models, errors), strict=True)
        before, after = np.array(losses)
        sizes = np.array([model.n_conditions for model in models])
        is_matched = (before * (1 + _SAME_LOSS) >= after[:, None]) | (
            sizes <= [[each.n_conditions] for each in restated]
        )
        similar = (np.tril(is_matched) * np.arange(len(models))).max(axis=1).tolist()
        return [(restated[at], similar[at]) for at in np.argsort(-after, kind="stable")]

    def restated(self, model: Model, error: float) -> Model:
        """`error` is the search's, which sets how finely numbers are rounded."""
        return self._restated(model, error)[0]

    def _restated(self, model: Model, error: float) -> tuple[Model, float, float]:
        """The model, and the training loss before and after."""
        tolerance = min(_ROUNDING, _ROUNDING_BY_ERROR * error)
        antecedents = Antecedents(self.outcomes.columns, model.variables, self.settings.terms, tolerance)
        given, scores = amounts_of(model), self.outcomes.scores(model)
        floors = self._floors(given.outputs, given.amounts)
        read = [
            antecedents.read(rule.conditions, floor, self.settings.require)
            for rule, floor in zip(model.rules, floors, strict=True)
        ]
        rules = self._turned(antecedents, list(zip(given.outputs.tolist(), read, strict=True)))
        rules = [(output, antecedents.steepened(tests, self.floor)) for output, tests in rules]
        rules = self._with_disjoint_categories(antecedents, rules)
        firing = np.reshape([antecedents.firing(tests) for _, tests in rules], (len(rules), self.count))
        outputs = np.array([output for output, _ in rules], int)
        before = self.outcomes.quadratic(scores)
        fit = Refit(firing, outputs, scores, before.curvatures)
        overlap = Overlap(firing, outputs)
        overlap.fewest = np.minimum(overlap.fewest, [antecedents.rows_held(tests) for _, tests in rules])
        self._prune(fit, overlap, [tests for _, tests in rules], scores)
        # The weightiest rule is the one that moves the rows furthest from where they start.
        weights = np.abs(fit.amounts) * (firing @ self.outcomes.columns.weight)
        order = [at for at in np.argsort(-weights.round(9), kind="stable").tolist() if fit.kept[at]]
        conditions = antecedents.worded([rules[at][1] for at in order])
        # The cache refers to its owner, so only the garbage collector would free its rows.
        antecedents.degrees.cache_clear()
        after = self.outcomes.quadratic(
            fit.starts[:, None] + Design(firing, outputs).scores(fit.amounts, len(scores))
        )
        return self._model(model, error, fit, order, conditions), before.loss, after.loss

    def _turned(
        self, antecedents: Antecedents, rules: list[tuple[int, Antecedent]]
    ) -> list[tuple[int, Antecedent]]:
        """Turn a condition round if that is its rarer side and the rest of its rule is a rule too.

        The scores stay the same, since w·A·B = w·A - w·A·(1 - B). The start is the rule with no conditions.
        """
        done: dict[tuple[int, Antecedent], None] = {(output, ()): None for output, _ in rules}
        for output, tests in sorted(rules, key=lambda rule: len(rule[1])):
            is_free = len(tests) == 1 or not any(map(self._direction, tests))
            for at in range(len(tests) * is_free):
                rest = tests[:at] + tests[at + 1 :]
                if (output, rest) in done or (len(rest) == 1 and (output, (rest[0].turned(),)) in done):
                    tests = antecedents.rarer(tests, at)
                    break
            done[output, tests] = None
        stated = ((output, tuple(map(antecedents.named_directly, tests))) for output, tests in done if tests)
        return list(dict.fromkeys(stated))

    def _with_disjoint_categories(
        self, antecedents: Antecedents, rules: list[tuple[int, Antecedent]]
    ) -> list[tuple[int, Antecedent]]:
        """Each category of a variable gets at most one rule of its own, as far as the limits on size allow."""
        alone, space = defaultdict[tuple[int, str], list[Test]](list), self.learner.space
        for output, (test, *others) in rules:
            if not others and self.outcomes.columns.variables[test.variable].is_category:
                alone[output, test.variable].append(test)
        for (output, _), tests in alone.items():
            if len(tests) == 1:
                continue
            mended = [rule for rule in rules if rule not in {(output, (test,)) for test in tests}]
            mended += [(output, (test,)) for test in antecedents.disjoint(tests, self.floor)]
            if (
                len(mended) <= space.max_rules
                and sum(len(each) for _, each in mended) <= space.max_conditions
            ):
                rules = mended
        return rules

    def _prune(self, fit: Refit, overlap: Overlap, antecedents: list[Antecedent], scores: np.ndarray) -> None:
        """Take faulty rules out one by one, starting with the one that the others replace best."""
        variables = self.outcomes.columns.variables
        columns = [{variables[test.variable].column for test in tests} for tests in antecedents]
        are_apart = np.reshape([a.isdisjoint(b) for a in columns for b in columns], overlap.apart.shape)
        required = np.reshape(
            [name in each for name in self.settings.require for each in columns],
            (len(self.settings.require), len(columns)),
        ).astype(bool)
        directions = np.array([sum(map(self._direction, tests)) for tests in antecedents])
        least = _MARGIN * (LEAST_LOG_ODDS if self.target.classes else LEAST_SHARE * max(scores.std(), 1))
        worth = _WORTH_OF_A_DIFFERENCE * self.outcomes.rows.total / 2
        while fit.kept.any():
            amounts, costs = fit.amounts, fit.costs
            floors = self._floors(fit.outputs, amounts)
            is_difference = are_apart & (np.minimum(costs, costs[:, None]) > worth)
            pairs = overlap.cancelling(amounts, LIKENESS) & ~is_difference
            is_close = overlap.are_opposed(amounts) | (np.abs(overlap.correlation) >= LIKENESS.cancelling)
            pairs |= overlap.repeating(amounts, LIKENESS) | (overlap.singling_out(floors) & is_close)
            pairs &= fit.kept & fit.kept[:, None]
            faulty = (
                (overlap.fewest < floors) | (np.abs(amounts) * overlap.reach < least) | (costs < _REPLACEABLE)
            )
            faulty |= pairs.any(axis=0) | pairs.any(axis=1)
            # The last rule on a required column stays, unless it would break a monotone constraint.
            faulty &= ~required[(required & fit.kept).sum(axis=1) == 1].any(axis=0)
            faulty = fit.kept & (faulty | (directions * amounts < 0))
            if not faulty.any():
                return
            fit.drop(int(np.where(faulty, costs.round(6), np.inf).argmin()))

    def _direction(self, test: Test) -> int:
        """The sign that a monotone constraint asks of a rule with this test, or 0."""
        direction = self.outcomes.directions.get(test.variable, 0)
        return direction * (1 if test.corners[0] > -np.inf else -1) if direction and test.corners else 0

    def _floors(self, outputs: np.ndarray, amounts: np.ndarray) -> np.ndarray:
        classes = (amounts > 0).astype(int) if len(self.class_rows) == 2 else outputs
        return floor_of(self.count, self.class_rows[classes])

    def _model(
        self, model: Model, error: float, fit: Refit, order: list[int], conditions: list[tuple]
    ) -> Model:
        loss, form, classes = self.learner.loss, self.learner.form, model.classes
        labels: tuple[Label | None, ...] = classes or (None,)
        sign = 1
        if len(classes) == 2:
            labels, sign = (self.target.positive,), 1 if self.target.positive == classes[1] else -1
        rules = tuple(
            Rule(
                tested,
                model.rules[0].target,
                labels[fit.outputs[at]],
                form.rounded_weight(sign * loss.scale * float(fit.amounts[at]), error),
                link=model.link,
                signed=bool(classes),
            )
            for at, tested in zip(order, conditions, strict=True)
        )
        starts = (sign * (loss.centre + loss.scale * fit.starts)).tolist()
        default = dict(zip(labels, (form.rounded(start, error) for start in starts), strict=True))
        return replace(
            model,
            rules=rules,
            default=tuple(default.get(label, 0.0) for label in classes or labels),
            positive=self.target.positive,
            signed=bool(classes),
        )
