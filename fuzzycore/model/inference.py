"""Membership, then firing, then combination, in float64. This defines what a model means."""

from collections.abc import Callable, Sequence
from functools import cache
from math import inf
from typing import Any, NamedTuple, cast

import numpy as np
from numba import float64, int64, njit, types

from fuzzycore import compilation  # noqa: F401 (announces the first compilation)
from fuzzycore.model.rule import Label, Rule
from fuzzycore.model.variable import Variable

_CHUNK = 256
_VARIABLE, _IS_RUN, _MISSING, _NEGATED, _FIRST, _END = range(6)


class Plan(NamedTuple):
    """A model as arrays. A condition that several rules share stands once."""

    conditions: np.ndarray  # (conditions, 6), with the columns named above
    corners: np.ndarray  # (conditions, 5): a run's trapezoid, then the value that a gap counts as
    categories: np.ndarray  # the codes that conditions name; each has the slice from _FIRST to _END
    premises: np.ndarray  # (rules, longest rule): positions in `conditions`, then -1
    outputs: np.ndarray  # (rules,): the score that each rule adds to
    weights: np.ndarray
    default: np.ndarray


def make_plan(
    variables: Sequence[Variable], rules: Sequence[Rule], classes: Sequence[Label], default: Sequence[float]
) -> Plan:
    position = {variable.name: at for at, variable in enumerate(variables)}
    seen: dict[tuple, int] = {}
    conditions, corners, categories = [], [], list[int]()
    premises = np.full((len(rules), max((len(rule.conditions) for rule in rules), default=0)), -1)
    for number, rule in enumerate(rules):
        for slot, condition in enumerate(rule.conditions):
            variable = condition.variable
            key = (variable.name, condition.members, condition.missing, condition.negated)
            if key not in seen:
                seen[key] = len(seen)
                is_run, first = bool(condition.members) and not variable.is_category, len(categories)
                categories += () if is_run else condition.members
                conditions.append((position[variable.name], is_run, *key[2:], first, len(categories)))
                corners.append((*condition.corners, variable.fill) if is_run else (0.0,) * 5)
            premises[number, slot] = seen[key]
    return Plan(
        np.array(conditions, np.int64).reshape(-1, 6),
        np.array(corners, np.float64).reshape(-1, 5),
        np.array(categories, np.float64),
        premises,
        np.array([classes.index(rule.label) if rule.label is not None else 0 for rule in rules], np.int64),
        np.array([rule.weight for rule in rules], np.float64),
        np.array(default, np.float64),
    )


@njit(error_model="numpy", inline="always")
def _membership(plan: Plan, condition: int, values: np.ndarray, degrees: np.ndarray, rows: int) -> None:
    about, corners = plan.conditions, plan.corners
    variable = about[condition, _VARIABLE]
    if about[condition, _IS_RUN]:
        start, end, fill = corners[condition, 0], corners[condition, 3], corners[condition, 4]
        rise, fall = corners[condition, 1] - start, end - corners[condition, 2]
        for row in range(rows):
            value = fill if np.isnan(values[variable, row]) else values[variable, row]
            up = 1.0 if start == -inf else (value - start) / rise
            down = 1.0 if end == inf else (end - value) / fall
            degrees[condition, row] = max(min(up, down, 1.0), 0.0)
    else:
        for row in range(rows):
            degrees[condition, row] = 0.0
        for at in range(about[condition, _FIRST], about[condition, _END]):
            code = plan.categories[at]
            for row in range(rows):
                degrees[condition, row] += values[variable, row] == code
    if about[condition, _MISSING]:
        for row in range(rows):
            degrees[condition, row] = 1.0 if np.isnan(values[variable, row]) else degrees[condition, row]
    if about[condition, _NEGATED]:
        for row in range(rows):
            degrees[condition, row] = 1.0 - degrees[condition, row]


@njit(cache=True, nogil=True, error_model="numpy")
def _infer(
    arrays: tuple,
    table: np.ndarray,
    columns: np.ndarray,
    scores: np.ndarray,
    firing: np.ndarray,
    covers: np.ndarray,
) -> int:
    """Fill `scores` (outputs, rows) and `covers` (rules,), and `firing` (rules, rows) unless it is empty.

    `table` is (rows, columns), and `columns` says where each variable stands in it. Returns the
    first variable with an infinite value, or -1.
    """
    plan = Plan(*arrays)
    width = max(min(_CHUNK, len(table)), 1)
    values, degrees = np.empty((len(columns), width)), np.empty((len(plan.conditions), width))
    strength, total = np.empty(width), np.empty((len(plan.default), width))
    for start in range(0, len(table), width):
        rows = min(width, len(table) - start)
        for variable in range(len(columns)):
            infinite, column = False, table[start:, columns[variable]]
            for row in range(rows):
                values[variable, row] = column[row]
                infinite |= abs(column[row]) == inf
            if infinite:
                return variable
        for condition in range(len(plan.conditions)):
            _membership(plan, condition, values, degrees, rows)
        for output in range(len(total)):
            for row in range(rows):
                total[output, row] = plan.default[output]
        for rule in range(len(plan.weights)):
            for row in range(rows):
                strength[row] = 1.0
            for slot in range(plan.premises.shape[1]):
                condition = plan.premises[rule, slot]
                if condition >= 0:
                    for row in range(rows):
                        strength[row] *= degrees[condition, row]
            output, weight, covered = plan.outputs[rule], plan.weights[rule], 0
            for row in range(rows):
                total[output, row] += weight * strength[row]
                covered += strength[row] >= 0.5
            covers[rule] += covered
            if firing.size:
                for row in range(rows):
                    firing[rule, start + row] = strength[row]
        for output in range(len(total)):
            out = scores[output, start:]
            for row in range(rows):
                out[row] = total[output, row]
    return -1


@cache
def inference_kernel() -> Callable[..., int]:
    """`_infer` under one signature, so that tables of any layout, read-only or not, share one compilation."""
    whole, real = int64[::1], float64[::1]
    wholes, reals = int64[:, ::1], float64[:, ::1]
    plan = types.Tuple((wholes, reals, real, wholes, whole, real, real))
    table = types.Array(float64, 2, "A", readonly=True)
    return cast(Any, _infer).compile((plan, table, whole, reals, reals, whole))


def softmax(scores: np.ndarray) -> np.ndarray:
    """Probabilities from scores, both as (classes, rows)."""
    shares = np.exp(scores - scores.max(axis=0))
    shares /= shares.sum(axis=0)
    return shares
