"""Export a model of two classes as a points scorecard in Markdown. Fewer points mean the positive class."""

from collections import defaultdict
from dataclasses import replace
from math import isfinite, log, nan

import numpy as np

from fuzzycore.errors import Inexpressible, InputError
from fuzzycore.io.exports.markdown import escaped, table
from fuzzycore.model.model import Model
from fuzzycore.model.number_text import value_text
from fuzzycore.model.rule import Rule
from fuzzycore.model.term import STRAIGHT
from fuzzycore.model.text import missing_text, notation_lines
from fuzzycore.model.variable import Variable
from fuzzycore.quoting import printable


def write(model: Model, base_score: float = 600, base_odds: float = 50, points_to_double: float = 20) -> str:
    """`base_score` stands for odds of `base_odds` to 1 against the positive class."""
    if len(model.classes) != 2 or model.kind != "vote" or model.is_type2:
        raise Inexpressible("points add up to log odds, so it needs two classes and rules that vote.")
    if not all(rule.is_product for rule in model.rules):
        raise Inexpressible(
            "it multiplies the degrees of conditions, and this model joins them in another way."
        )
    if not (isfinite(base_score + base_odds + points_to_double) and base_odds > 0 and points_to_double > 0):
        raise InputError("A scorecard needs a finite base score, and base odds and points to double above 0.")
    model, factor = printable(model.without_evidence()), points_to_double / log(2)
    at, offset = model.positive_at, base_score - factor * log(base_odds)
    positive, negative = (escaped(f"{model.target} is {model.classes[each]}") for each in (at, 1 - at))
    start = offset + factor * (model.default[1 - at] - model.default[at])
    cut = model.threshold or 0.5
    cut_off = _points(offset + factor * log((1 - cut) / cut), "")
    # Without a threshold, the first class wins a tie.
    side = f"below {cut_off}" if model.threshold is None and at else f"of {cut_off} or less"
    blocks = [
        f"# Scorecard for {escaped(model.target)}",
        f"Start at **{_points(start, '')}** points, and add the points below. A total of {base_score:g} stands for "
        f"odds of {base_odds:g} to 1 that {negative}, and every {points_to_double:g} points more double those odds.",
        f"Cut-off: with a total {side}, {positive}. Otherwise {negative}.",
    ]
    alone, joint = defaultdict[Variable, list[Rule]](list), list[Rule]()
    for rule in model.rules:
        (alone[rule.conditions[0].variable] if _is_piecewise_linear(rule) else joint).append(rule)
    if alone:
        lines = [line for each, rules in alone.items() for line in _lines(model, each, rules, factor)]
        between = (
            "Between two neighbouring values, the points lie on the straight line from one to the other."
        )
        blocks += ["## Points by characteristic", table(("characteristic", "value", "points"), lines)]
        blocks += [between] * any(not each.categories and not each.is_category for each in alone)
    if joint:
        part = replace(model, rules=tuple(joint))
        combinations = [
            (rule.premise_text(), _points(factor * rule.weight * (-1 if rule.label == model.positive else 1)))
            for rule in joint
        ]
        blocks += ["## Points for combinations", table(("IF", "points"), combinations)]
        blocks.append(
            "Each gives its points times the degree to which it holds, which is the product of its conditions' "
            "degrees. A degree is linear between the values in brackets."
        )
        blocks += [escaped(_reading(each)) for each in part.variables if each.terms]
    if notations := notation_lines(model):
        blocks += ["## Columns", *map(escaped, notations)]
    steps = range(-8, 5)
    chances = [
        (f"{base_score + step * points_to_double:g}", f"{1 / (1 + base_odds * 2.0**step):.2%}")
        for step in steps
    ]
    blocks += [
        "## From points to probability",
        table(("total", f"chance that {model.target} is {model.positive}"), chances),
    ]
    blocks.append(
        f"Exactly, that chance is 1 / (1 + {base_odds:g} x 2 ^ ((total - {base_score:g}) / {points_to_double:g}))."
    )
    return "\n\n".join(blocks) + "\n"


def _points(value: float, sign: str = "+") -> str:
    return f"{value:{sign}.2f}" if round(value, 2) else "0"


def _reading(variable: Variable) -> str:
    levels = f"; its levels are 1 apart: {' < '.join(variable.categories)}" * bool(variable.categories)
    return f"In {variable.name}, {missing_text(variable)}{levels}."


def _is_piecewise_linear(rule: Rule) -> bool:
    """Whether the rule tests one variable, and its degree is a line that bends only at the corners of its terms."""
    if len(rule.conditions) != 1 or rule.conditions[0].hedges:
        return False
    condition = rule.conditions[0]
    has_no_step = all(
        term.shape in STRAIGHT and len({*term.parameters[:2]}) == len({*term.parameters[-2:]}) == 2
        for term in condition.terms
    )
    return has_no_step and not condition.variable.clipped


def _lines(model: Model, variable: Variable, rules: list[Rule], factor: float) -> list[tuple[str, str, str]]:
    """A line for each category or level, or for each value at which the points bend, and one for a missing value."""
    part, at = replace(model, rules=tuple(rules), default=(0.0, 0.0)), model.positive_at

    def points(*values: float) -> np.ndarray:
        scores = part.infer_values(np.array(values, float)[:, None], np.arange(1)).scores
        return factor * (scores[1 - at] - scores[at])

    if variable.categories:
        # A level that the model does not know counts as missing.
        other = points(-1 if variable.is_category else nan)[0]
        named = zip(variable.categories, points(*range(len(variable.categories))), strict=True)
        lines = [(name, each) for name, each in named if each != other or not variable.is_category]
        lines.append(("any other", other))
    elif not variable.terms:
        lines = [("any", points(variable.fill)[0])]
    else:
        corners = np.unique([corner for term in variable.terms for corner in term.parameters])
        slopes = np.diff(points(*corners)) / np.diff(corners)
        bends = ~np.isclose(
            np.append(0, slopes), np.append(slopes, 0), rtol=0, atol=1e-9 * np.abs(slopes).max()
        )
        knots = corners[bends].tolist() or [corners[0]]
        words = [value_text(variable, knot) for knot in knots]
        first, last = ("or earlier", "or later") if variable.is_calendar else ("or less", "or more")
        words = [f"{words[0]} {first}", *words[1:-1], f"{words[-1]} {last}"] if words[1:] else ["any"]
        lines = list(zip(words, points(*knots), strict=True))
    return [(variable.name, words, _points(each)) for words, each in [*lines, ("missing", points(nan)[0])]]
