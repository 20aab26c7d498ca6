"""Candidate rules to add to a given system. They use its own terms, and cover the rows where it errs most."""

from dataclasses import replace

import numpy as np

from fuzzycore.encoding.term_tuning.shifts import equivalent_triangle
from fuzzycore.errors import InputError
from fuzzycore.model.degrees import term_degrees
from fuzzycore.model.model import Model
from fuzzycore.model.output import Conclusion, Output
from fuzzycore.model.rounding import round_to
from fuzzycore.model.rule import Condition, Rule
from fuzzycore.model.term import Term
from fuzzycore.tasks.tuning.fitting import Loss, Sample


def with_proposals(model: Model, sample: Sample, count: int) -> Model:
    """The model with up to `count` new rules after its own.

    As in Wang and Mendel's method, each row proposes the terms in which it has the highest membership.
    """
    if not model.outputs or model.kind == "tsukamoto":
        raise InputError(
            f"New rules can be proposed for Mamdani, singleton and TSK systems, not for a {model.kind} model."
        )
    used = [
        (each, column) for each, column in zip(model.variables, sample.values.T, strict=True) if each.terms
    ]
    degrees = [term_degrees(each, np.where(np.isnan(column), each.fill, column)) for each, column in used]
    if not used:
        return model
    residuals = Loss(model, sample).row_values(
        model.infer_values(sample.values, np.arange(len(model.variables))).scores
    )
    cells, cell = np.unique([each.argmax(axis=0) for each in degrees], axis=1, return_inverse=True)
    cell_errors = np.bincount(cell.ravel(), sample.weight * np.square(residuals).sum(axis=0))
    rules, known = list[Rule](), {frozenset(rule.conditions) for rule in model.rules}
    for members in cells.T[np.argsort(-cell_errors, kind="stable")].tolist():
        conditions = [Condition(each, (member,)) for (each, _), member in zip(used, members, strict=True)]
        firing = sample.weight * np.prod(
            [each[at] for each, at in zip(degrees, members, strict=True)], axis=0
        )
        if frozenset(conditions) not in known and firing.any():
            conclusions = [
                _conclusion(*each, firing) for each in zip(model.outputs, sample.truth, strict=True)
            ]
            rules.append(Rule.concluding(conditions, *conclusions, logic=model.rules[0].logic))
        if len(rules) == count:
            break
    return replace(model, rules=model.rules + tuple(rules))


def _conclusion(output: Output, truth: np.ndarray, firing: np.ndarray) -> Conclusion:
    mean = float(np.average(truth, weights=firing))
    if output.is_sampled:
        return Conclusion(
            output.name, min(output.variable.terms, key=lambda term: abs(equivalent_triangle(term)[1] - mean))
        )
    return Conclusion(output.name, Term("", "constant", (round_to(mean, (truth.std() or 1.0) / 100),)))
