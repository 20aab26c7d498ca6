"""Measure what the training rows say about each model's rules and variables."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from math import ceil, floor, log10

import numpy as np

from fuzzycore.audit.overlap import Overlap
from fuzzycore.explain.reasons import variable_reasons
from fuzzycore.model.amounts import amounts_of
from fuzzycore.model.evidence import Evidence
from fuzzycore.model.model import Model
from fuzzycore.model.rule import Rule
from fuzzycore.model.typical import has_typical_row
from fuzzycore.tasks.supervised.departures.bands import Bands
from fuzzycore.tasks.supervised.departures.outcomes import Outcomes
from fuzzycore.tasks.supervised.departures.restatement import LIKENESS
from fuzzycore.tasks.supervised.options import SupervisedOptions

# Importances are measured on this many rows, or on fewer where each variable costs two passes of the whole model.
_ROWS, _ROWS_FOR_OTHER_KINDS = 20_000, 500


class EvidenceBuilder:
    """`chosen` has the share of the resamples that chose each variable. It is empty if there were none."""

    def __init__(self, outcomes: Outcomes, settings: SupervisedOptions, chosen: Mapping[str, float]) -> None:
        self.outcomes, self.chosen, examples = outcomes, chosen, outcomes.examples
        self.adds_up = outcomes.learner.form.adds_up and not settings.method
        is_dependent = examples.is_dependent or settings.groups or settings.ordered_by or settings.lags
        self.blocks = examples.block if is_dependent else None

    def with_evidence(self, models: Sequence[Model], pick: int) -> list[Model]:
        """The bands say what the true effects can be, so all models share those that start from the pick."""
        bands = Bands(self.outcomes, models[pick], self.blocks) if self.adds_up else None
        return [self._with_evidence(model, bands) for model in models]

    def _with_evidence(self, model: Model, bands: Bands | None) -> Model:
        positive = self.outcomes.examples.target.positive
        if not (model.variables and has_typical_row(model)):
            return model.annotated(positive=positive)
        evidence = []
        for variable, importance in zip(model.variables, self._importances(model), strict=True):
            chosen = round(self.chosen[variable.name], 2) if self.chosen else None
            evidence.append(
                Evidence(variable.name, importance, chosen, *(bands.of(variable.name) if bands else ()))
            )
        evidence.sort(key=lambda each: -each.importance)
        return model.annotated(
            rules=self._rules(model) if bands else model.rules,
            evidence=tuple(evidence),
            positive=positive,
        )

    def _importances(self, model: Model) -> list[float]:
        """Each variable's mean absolute reason, as a share. A shift of all classes' scores alike changes nothing."""
        rows = _ROWS if model.adds_up else _ROWS_FOR_OTHER_KINDS
        reasons = variable_reasons(model, self.outcomes.values(model, rows))
        if model.classes:
            reasons -= reasons.mean(axis=1, keepdims=True)
        sizes = np.abs(reasons).sum(axis=1) @ self.outcomes.examples.weight[:rows]
        return (sizes / sizes.sum() if sizes.any() else np.full(len(sizes), 1 / len(sizes))).round(6).tolist()

    def _rules(self, model: Model) -> tuple[Rule, ...]:
        """The rules with their intervals, which are widened to hold the weight itself, and their adjustments."""
        outcomes, given, count = self.outcomes, amounts_of(model), self.outcomes.loss.outputs
        design = outcomes.design(model)
        estimate = outcomes.estimate(design, outcomes.quadratic(outcomes.scores(model, design)), self.blocks)
        ends = (
            np.array(estimate.bounds(np.eye(len(design.outputs))[count:])) * given.signs * outcomes.loss.scale
        )
        firing, amounts = design.functions[count:], outcomes.coefficients(model)[count:]
        plain = -(firing * self._plain_slopes[given.outputs]).sum(axis=1)
        is_adjustment = plain * amounts < 0
        # Of two rules that measure a difference, one corrects the other even where neither opposes the target.
        for first, second in np.argwhere(Overlap(firing, given.outputs).cancelling(amounts, LIKENESS)):
            is_adjustment[second] |= not is_adjustment[first]
        return tuple(
            replace(
                rule,
                interval=_rounded_outwards(min(*ends[:, at], rule.weight), max(*ends[:, at], rule.weight)),
                adjusts=self._adjusted(model, at, firing, amounts) if is_adjustment[at] else None,
            )
            for at, rule in enumerate(model.rules)
        )

    @cached_property
    def _plain_slopes(self) -> np.ndarray:
        """The loss's slopes under the model without rules. They are the outcomes' distances from their mean."""
        learner = self.outcomes.learner
        quadratic = self.outcomes.quadratic(
            np.repeat(learner.without_rules, len(learner.examples.weight), axis=1)
        )
        slopes, curvatures = quadratic.slopes, quadratic.curvatures
        return slopes - curvatures * (slopes.sum(axis=1) / curvatures.sum(axis=1))[:, None]

    def _adjusted(self, model: Model, at: int, firing: np.ndarray, amounts: np.ndarray) -> str | None:
        """The column whose rules do most to push this rule's rows the other way."""
        weight, outputs = self.outcomes.examples.training_weight, amounts_of(model).outputs
        covariances = firing @ (weight * (firing[at] - np.average(firing[at], weights=weight)))
        # A rule for another class pushes this one's class the opposite way.
        pushes = -np.sign(amounts[at]) * amounts * covariances * np.where(outputs == outputs[at], 1, -0.5)
        own, totals = (
            {each.variable.column for each in model.rules[at].conditions},
            defaultdict[str, float](float),
        )
        for other, (rule, push) in enumerate(zip(model.rules, pushes.tolist(), strict=True)):
            columns = sorted({each.variable.column for each in rule.conditions})
            for column in ([each for each in columns if each not in own] or columns) * (other != at):
                totals[column] += push / len(columns)
        return max(totals, key=totals.__getitem__, default=None)


def _rounded_outwards(low: float, high: float) -> tuple[float, float]:
    """To a tenth of the interval's width or finer."""
    power = floor(log10(max(high - low, 1e-9 * abs(high), 1e-300) / 10))
    first, last = (end(round(each / 10.0**power, 6)) for end, each in ((floor, low), (ceil, high)))
    return float(f"{first}e{power}"), float(f"{last}e{power}")
