"""Compactness: find the rules that a model could do without."""

from dataclasses import replace
from typing import Any, Literal, NamedTuple

import numpy as np

from fuzzycore.audit.additive import AdditiveRules
from fuzzycore.audit.agreement import output_range
from fuzzycore.audit.consistency import AGREEING, rule_pairs
from fuzzycore.audit.coverage import latin_hypercube
from fuzzycore.audit.regions import Regions, key_of
from fuzzycore.model.combination import make_plan
from fuzzycore.model.model import Model
from fuzzycore.model.plan import Plan

_REPEATS = 0.9  # antecedents more similar than this count as the same
_NEGLIGIBLE = 1e-3  # a change below this share of an output's range, or of probability, counts as none
_POINTS = 128  # for each box


class Redundant(NamedTuple):
    """A rule that the model could do without.

    Attributes
    ----------
    rule : int
        Its position, from 0.
    reason : {"repeats", "never fires", "changes nothing"}
        Why it is redundant.
    other : int or None
        The position of the earlier rule that it repeats.
    """

    rule: int
    reason: Literal["repeats", "never fires", "changes nothing"]
    other: int | None = None


def redundant_rules(model: Model, X: Any = None) -> list[Redundant]:
    """Find each rule that repeats an earlier one, never fires within the inputs' ranges, or changes no answer.

    Rules are left out one after another, so of two rules that can replace each other only one is named.
    A rule that adds up repeats another only if it fires alike on every row, so that one rule could have both amounts.

    Parameters
    ----------
    model : Model
        The model to check.
    X : array or frame, optional
        The rows to judge rules that add up on. By default, rows that are spread over the inputs' ranges.

    Returns
    -------
    list of Redundant
    """
    if model.adds_up:
        return redundant_among(AdditiveRules(model, None if X is None else model.values(X)))
    model = replace(model, outputs=tuple(replace(each, holds=False) for each in model.outputs))
    found = {
        pair.second: Redundant(pair.second, "repeats", pair.first)
        for pair in reversed(rule_pairs(model, least=_REPEATS))
        if pair.conclusions >= AGREEING and _is_comparable(model, pair.first, pair.second)
    }
    regions, plan, positions = Regions(model), make_plan(model, tunable=True), np.arange(len(model.variables))
    anywhere, random = latin_hypercube(model.variables, _POINTS), np.random.default_rng(0)
    boxes: list[list[int]] = [[] for _ in model.rules]
    for box, (_, rule) in enumerate(regions.owners):
        boxes[rule].append(box)
    for rule in found:
        plan = _without(plan, rule)
    scales = _scales(model)
    for rule in (rule for rule in reversed(range(model.n_rules)) if rule not in found):
        rows = np.concatenate(
            [anywhere, *(_rows_in(regions, box, model, anywhere, random) for box in boxes[rule])]
        )
        scores, firing, *_ = plan.infer(rows, positions, firing=True)
        lighter = _without(plan, rule)
        if not firing[rule].any():
            found[rule], plan = Redundant(rule, "never fires"), lighter
        elif _are_alike(model, scores, lighter.infer(rows, positions).scores, scales):
            found[rule], plan = Redundant(rule, "changes nothing"), lighter
    return sorted(found.values())


def redundant_among(rules: AdditiveRules) -> list[Redundant]:
    found = {at: Redundant(at, "changes nothing") for at in rules.idle()}
    found |= {
        pair.second: Redundant(pair.second, "repeats", pair.first) for pair in reversed(rules.repeating())
    }
    found |= {at: Redundant(at, "never fires") for at in rules.never_firing()}
    return sorted(found.values())


def _is_comparable(model: Model, first: int, second: int) -> bool:
    """Whether the similarity of one box and one target shows that the whole second rule repeats the first."""
    one, other = model.rules[first], model.rules[second]
    covers = {each.target for each in one.conclusions} >= {each.target for each in other.conclusions}
    return covers and (not other.premise or one.premise_text() == other.premise_text())


def _without(plan: Plan, rule: int) -> Plan:
    numbers = plan.program.numbers.copy()
    numbers[plan.places["weight", rule]] = 0
    return replace(plan, program=plan.program._replace(numbers=numbers))


def _rows_in(
    regions: Regions, box: int, model: Model, anywhere: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """Random rows on which a box's conditions hold. The first row has the greatest membership in each."""
    rows = anywhere.copy()
    for at, variable in enumerate(model.variables):
        key = key_of(variable)
        if key in regions.sets and regions.choices[key][box]:
            (values, weights), degrees = regions.grids[key], regions.sets[key][regions.choices[key][box]]
            if degrees.any():
                rows[:, at] = random.choice(values, len(rows), p=degrees * weights / (degrees @ weights))
                rows[0, at] = values[degrees.argmax()]
    return rows


def _scales(model: Model) -> np.ndarray:
    if model.classes:
        return np.ones((1, 1))
    return np.array([np.diff(output_range(model, each.variable)) for each in model.outputs])


def _are_alike(model: Model, before: np.ndarray, after: np.ndarray, scales: np.ndarray) -> bool:
    if model.classes:
        if (model.decisions(before) != model.decisions(after)).any():
            return False
        before, after = model.probabilities(before), model.probabilities(after)
    return bool(np.isclose(before, after, rtol=1e-12, atol=_NEGLIGIBLE * scales, equal_nan=True).all())
