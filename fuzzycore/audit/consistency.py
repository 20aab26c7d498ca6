"""Consistency: rules with similar antecedents (premises) should have similar consequents (conclusions)."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from fuzzycore.audit.additive import AdditiveRules
from fuzzycore.audit.agreement import Agreement
from fuzzycore.audit.regions import Regions
from fuzzycore.model.model import Model
from fuzzycore.model.rule import Condition

# Two rules contradict each other if their antecedents are more similar than the first of these, and their
# consequents less similar than the second.
_SIMILAR_PREMISES = 0.6
AGREEING = 0.5


class Pair(NamedTuple):
    """Two rules, and how similar they are.

    Attributes
    ----------
    first, second : int
        The rules' positions, from 0. In a comparison with a prior, the second rule is the prior's.
    target : str
        The output on which their consequents are least similar.
    premises : float
        The similarity of their antecedents, from 0 to 1.
    conclusions : float
        The similarity of their consequents, from 0 to 1.
    """

    first: int
    second: int
    target: str
    premises: float
    conclusions: float


def rule_pairs(model: Model, prior: Model | None = None, least: float = 0.0) -> list[Pair]:
    """The pairs of rules with a common target whose antecedents have a similarity above `least`.

    With `prior`, the second rule of each pair is the prior's, and an antecedent that lies within the other
    counts as similar.
    """
    models = (model, prior) if prior else (model,)
    regions = Regions(*models)
    agreement, owners = Agreement(regions, *models), regions.owners
    firsts = [box for box, (source, rule) in enumerate(owners) if source == 0 and model.rules[rule].weight]
    seconds = [box for box, (source, _) in enumerate(owners) if source] if prior else firsts
    similarity = regions.similarity(firsts, seconds, nested=bool(prior))
    best: dict[tuple[int, int], tuple[float, int, int]] = {}
    for row, column in np.argwhere(similarity > least).tolist():
        key = owners[firsts[row]][1], owners[seconds[column]][1]
        if prior or key[0] < key[1]:
            best[key] = max(
                best.get(key, (0.0, 0, 0)), (similarity[row, column].item(), firsts[row], seconds[column])
            )
    return [
        Pair(*key, found[1], premises, found[0])
        for key, (premises, first, second) in best.items()
        if (found := agreement.of(first, second))
    ]


def contradictions(model: Model, prior: Model | None = None, X: Any = None) -> list[Pair]:
    """Find rules whose antecedents have a similarity above 0.6, and whose consequents have one below 0.5.

    Rules that add up contradict each other only if they cancel: they pull opposite ways on nearly the same rows.

    Parameters
    ----------
    model : Model
        The model to check.
    prior : Model, optional
        Rules that are known to hold. If it is given, the model's rules are compared with these, and not with
        each other.
    X : array or frame, optional
        The rows to judge rules that add up on. By default, rows that are spread over the inputs' ranges.

    Returns
    -------
    list of Pair
    """
    if model.adds_up and not prior:
        pairs = AdditiveRules(model, None if X is None else model.values(X)).cancelling()
        return [Pair(each.first, each.second, model.target, each.likeness, 0.0) for each in pairs]
    found: dict[tuple, Pair] = {}
    for stated in (_turned_round(model), model) if model.adds_up else (model,):
        pairs_of = rule_pairs(stated, prior, _SIMILAR_PREMISES)
        found |= {pair[:2]: pair for pair in pairs_of if pair.conclusions < AGREEING}
    return sorted(
        pair
        for pair in found.values()
        if not (model.adds_up and prior) or _share_a_column(model, prior, pair)
    )


def _share_a_column(model: Model, prior: Model, pair: Pair) -> bool:
    """A rule that adds up says nothing about the effect of columns that it does not test."""
    rules = model.rules[pair.first], prior.rules[pair.second]
    own, known = ({each.variable.column for each in rule.conditions} for rule in rules)
    return not own.isdisjoint(known)


def _turned_round(model: Model) -> Model:
    """A rule that raises the score where a value is low also says that the score is lower where it is not."""
    rules = (
        replace(
            rule,
            conditions=(replace(rule.conditions[0], negated=not rule.conditions[0].negated),),
            weight=-rule.weight,
        )
        if len(rule.conditions) == 1 and _has_two_sides(rule.conditions[0])
        else rule
        for rule in model.rules
    )
    return replace(model, rules=tuple(rules))


def _has_two_sides(condition: Condition) -> bool:
    """Whether the condition's variable has only this term, or two categories."""
    variable = condition.variable
    return len(variable.categories) == 2 if variable.is_category else len(variable.terms) == 1


def inconsistency(model: Model, prior: Model | None = None) -> float:
    """Sum, over all pairs of rules, the similarity of their antecedents times the dissimilarity of their consequents.

    Parameters
    ----------
    model : Model
        The model to measure.
    prior : Model, optional
        Rules that are known to hold. If it is given, each pair is one of the model's rules and one of these.

    Returns
    -------
    float
        0 if no two rules conflict at all.
    """
    return sum(pair.premises * (1 - pair.conclusions) for pair in rule_pairs(model, prior))
