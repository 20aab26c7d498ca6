"""How each variable, and each pair that share a rule, moves the typical row's score."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from math import isfinite, prod

import numpy as np

from fuzzycore.model.evidence import Evidence
from fuzzycore.model.model import Model
from fuzzycore.model.plan import Inference
from fuzzycore.model.text import short_cell_text
from fuzzycore.model.typical import typical_row, typical_value
from fuzzycore.model.uncompiled import numpy_first
from fuzzycore.model.variable import Variable

_POINTS_OF_A_CURVE, _POINTS_OF_A_MAP, _MOST_CATEGORIES = 41, 9, 30


@dataclass(frozen=True, eq=False)
class Effect:
    """The change in the typical row's score, as one variable or two take other values.

    A regressor's score is its prediction, or under a log link the log of that. Two classes have one score, the log
    odds of the positive one. With more, each class's score is taken less the mean of all.

    Attributes
    ----------
    variables : tuple of Variable
        One for a curve, and two for a map.
    values : tuple of ndarray
        For each variable, its values as `Model.values` codes them.
    scores : tuple of str
        The name of each score.
    effect : ndarray of shape (n_scores, n_values), or (n_scores, n_values, n_values) for a map
        The model's own effect, which is 0 at the typical values.
    low, high : ndarray of the same shape
        A 95% band for the true effect at each point. It is NaN where the model has no evidence.
    """

    variables: tuple[Variable, ...]
    values: tuple[np.ndarray, ...]
    scores: tuple[str, ...]
    effect: np.ndarray
    low: np.ndarray
    high: np.ndarray

    @property
    def labels(self) -> tuple[list[str], ...]:
        """For each variable, its `values` as a table would show them."""
        return tuple(
            [short_cell_text(variable, value) for value in values.tolist()]
            for variable, values in zip(self.variables, self.values, strict=True)
        )


@numpy_first()
def effect_curves(model: Model) -> list[Effect]:
    """A curve for each variable that the model uses, the most important first."""
    return [_effect(model, (each,), [_grid(model, each, _POINTS_OF_A_CURVE)]) for each in _ranked(model)]


@numpy_first()
def pair_maps(model: Model) -> list[Effect]:
    """A map for each pair of variables that share a rule."""
    shared = [{each.variable.name for each in rule.conditions} for rule in model.rules]
    return [
        _effect(model, pair, [_grid(model, each, _POINTS_OF_A_MAP) for each in pair])
        for pair in combinations(_ranked(model), 2)
        if any({pair[0].name, pair[1].name} <= names for names in shared)
    ]


def score_names(model: Model) -> tuple[str, ...]:
    if model.positive is not None:
        return (f"log odds of {model.positive}" if model.adds_up else f"lead of {model.positive}",)
    if model.classes:
        return tuple(f"score of {label}" for label in model.classes)
    return (f"log of {model.predicted[0]}" if model.link == "log" else model.predicted[0],)


def _ranked(model: Model) -> list[Variable]:
    ranks = {each.variable: at for at, each in enumerate(model.evidence)}
    return sorted(model.variables, key=lambda variable: ranks.get(variable.name, 0))


def _evidence(model: Model, variable: Variable) -> Evidence:
    return next(
        (each for each in model.evidence if each.variable == variable.name), Evidence(variable.name, 0)
    )


def _grid(model: Model, variable: Variable, points: int) -> np.ndarray:
    """The values to show: those of the band, the typical one, and all at which the model's curve bends."""
    known, typical = _evidence(model, variable).values, typical_value(variable)
    tests = [each for rule in model.rules for each in rule.conditions if each.variable.name == variable.name]
    missing = [np.nan] * (any(each.missing for each in tests) or variable.commonest == "")
    if variable.is_category:
        named = [at for each in tests for at in each.members]
        others = [variable.member(str(each)) for each in known] or range(len(variable.categories))
        chosen = list(dict.fromkeys([*named, *[typical] * isfinite(typical), *others]))
        return np.array(sorted(chosen[: max(_MOST_CATEGORIES, len(set(named)) + 1)]) + missing, float)
    low, high = variable.reach or (variable.fill, variable.fill)
    bends = [min(max(at, low), high) for term in variable.terms for at in term.reach or ()]
    if not model.adds_up or not known:
        bends += np.linspace(low, high, points).tolist()
    bends += [at for each in tests if each.terms and model.adds_up for at in each.terms[0].parameters]
    inside = [at for at in bends if low <= at <= high]
    return np.append(np.unique([*map(float, known), variable.fill, *inside]), missing)


def _at(model: Model, variables: Sequence[Variable], grids: Sequence[np.ndarray]) -> Inference:
    """The inference on a grid of typical rows, and lastly on the typical row itself."""
    names = [each.name for each in model.variables]
    rows = np.tile(typical_row(model), (prod(map(len, grids)) + 1, 1))
    for variable, values in zip(variables, np.meshgrid(*grids, indexing="ij"), strict=True):
        rows[:-1, names.index(variable.name)] = values.ravel()
    return model.infer_values(rows, np.arange(len(names)), firing=True)


def _changes(model: Model, variables: Sequence[Variable], grids: Sequence[np.ndarray]) -> np.ndarray:
    scores = _at(model, variables, grids).scores
    if model.classes:
        scores = scores - scores.mean(axis=0)
    if model.positive is not None:
        scores = 2 * scores[[model.positive_at]]
    return (scores[:, :-1] - scores[:, -1:]).reshape(len(scores), *map(len, grids))


def _effect(model: Model, variables: tuple[Variable, ...], grids: list[np.ndarray]) -> Effect:
    effect = _changes(model, variables, grids)
    margins = [
        _margins(model, variable, grid, len(effect)) for variable, grid in zip(variables, grids, strict=True)
    ]
    if len(variables) == 2:
        squares = margins[0][..., None] ** 2 + margins[1][..., None, :] ** 2
        margins = [np.sqrt(squares + _joint_margins(model, variables, grids) ** 2)]
    below, above = margins[0]
    return Effect(variables, tuple(grids), score_names(model), effect, effect - below, effect + above)


def _margins(model: Model, variable: Variable, grid: np.ndarray, scores: int) -> np.ndarray:
    """How far the band reaches below and above the model's curve, as (2, scores, values)."""
    evidence, margins = _evidence(model, variable), np.full((2, scores, len(grid)), np.nan)
    if len(evidence.low) != scores:
        return margins
    points = np.array(
        [variable.member(str(at)) if variable.is_category else at for at in evidence.values], float
    )
    own = _changes(model, [variable], [points])
    known = np.maximum([own - evidence.low, evidence.high - own], 0)
    # Between two points, the true curve may bend anywhere, so the wider of their margins holds.
    before, after = (np.searchsorted(points, grid, side) - (side == "right") for side in ("right", "left"))
    margins = np.maximum(*(known[..., each.clip(0, len(points) - 1)] for each in (before, after)))
    margins[..., ~np.isin(grid, points) if variable.is_category else np.isnan(grid)] = np.nan
    return margins


def _joint_margins(model: Model, pair: tuple[Variable, ...], grids: list[np.ndarray]) -> np.ndarray:
    """What the intervals of the rules on both variables add to a map's band, as (values, values)."""
    grids = [np.append(grid, typical_value(variable)) for variable, grid in zip(pair, grids, strict=True)]
    firing = _at(model, pair, grids).firing[:, :-1].reshape(model.n_rules, *map(len, grids))
    joint = firing[:, :-1, :-1] - firing[:, -1:, :-1] - firing[:, :-1, -1:] + firing[:, -1:, -1:]
    margins = [
        max((abs(end - rule.weight) for end in rule.interval or ()), default=0) for rule in model.rules
    ]
    return np.sqrt(np.tensordot(np.square(margins), joint**2, 1))
