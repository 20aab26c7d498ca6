"""Consistency: rules with like premises should have like conclusions."""

from typing import NamedTuple

import numpy as np

from fuzzycore.audit.agreement import Agreement
from fuzzycore.audit.regions import Regions
from fuzzycore.model.model import Model

ALIKE = 0.6  # premises at least this similar speak of the same cases
AGREEING = 0.5


class Pair(NamedTuple):
    """Two rules by position, from 0. `premises` and `conclusions` are similarities, from 0 to 1."""

    first: int
    second: int
    target: str
    premises: float
    conclusions: float


def rule_pairs(model: Model, prior: Model | None = None, least: float = 0.0) -> list[Pair]:
    """The pairs of rules for one target whose premises are more alike than `least`.

    With `prior` the second of each pair is its rule, and a premise within the other counts as alike.
    """
    models = (model, prior) if prior else (model,)
    regions = Regions(*models)
    agreement, owners = Agreement(regions, *models), regions.owners
    firsts = [box for box, (source, rule) in enumerate(owners) if source == 0 and model.rules[rule].weight]
    seconds = [box for box, (source, _) in enumerate(owners) if source] if prior else firsts
    likeness = regions.likeness(firsts, seconds, nested=bool(prior))
    best: dict[tuple[int, int], tuple[float, int, int]] = {}
    for row, column in np.argwhere(likeness > least).tolist():
        key = owners[firsts[row]][1], owners[seconds[column]][1]
        if prior or key[0] < key[1]:
            best[key] = max(
                best.get(key, (0.0, 0, 0)), (likeness[row, column].item(), firsts[row], seconds[column])
            )
    return [
        Pair(*key, found[1], premises, found[0])
        for key, (premises, first, second) in best.items()
        if (found := agreement.of(first, second))
    ]


def contradictions(model: Model, prior: Model | None = None) -> list[Pair]:
    """The pairs of the model's rules that contradict each other, or else those that contradict `prior`'s."""
    return [pair for pair in rule_pairs(model, prior, ALIKE) if pair.conclusions < AGREEING]


def inconsistency(model: Model, prior: Model | None = None) -> float:
    """The sum over pairs of rules of their premises' similarity times their conclusions' difference."""
    return sum(pair.premises * (1 - pair.conclusions) for pair in rule_pairs(model, prior))
