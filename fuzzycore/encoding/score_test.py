"""A score test on the parent's residual says which condition a rule should get next.

For a candidate column z, the cost falls by about (sum z g)^2 / (2 sum z^2 h), where g and h are the rows'
first and second derivatives of the loss (slopes and curvatures). z is first made orthogonal to an *anchor*: a column
that the model already has, which is the constant or the rule that is being lengthened. A *ramp* rises from 0 at one
peak to 1 at the next. A run of terms is one ramp minus another, so four sums for each ramp score every run.
"""

from typing import NamedTuple

import numpy as np
from numpy import float32

from fuzzycore.compilation import compiled, vectorised
from fuzzycore.encoding.cost import selection_penalty
from fuzzycore.encoding.layout import (
    CATEGORIES,
    DIGIT_BITS,
    DIRECTION,
    INITIAL,
    MAX_TERMS,
    OUTPUT,
    Genes,
    Space,
    clear,
    code_at,
    feature_at,
    rule_length,
    value_at,
)
from fuzzycore.encoding.repair import NO_SIGN, joint_sign, nearest_granularity, weight_sign
from fuzzycore.encoding.residual import Residual
from fuzzycore.encoding.screening import trial_chances
from fuzzycore.encoding.to_network import describe
from fuzzycore.hyperparameters import GAIN_NOISE, GRANULARITY_POWER, LEAST_SUPPORT_SHARE
from fuzzycore.training.blocks import BLOCK, Rows, empty_blocks
from fuzzycore.training.elementary import ONE, ZERO
from fuzzycore.training.forward import membership
from fuzzycore.training.network import END

# What is summed against a candidate: the slope, the anchor, and the curvature against it and its square.
_SLOPE, _ANCHOR, _CURVATURE, _SQUARE = range(4)
# The entries of `ScoreTest.best`.
BEST_FEATURE, BEST_CODE, BEST_TERMS, BEST_WEIGHT, BEST_GAIN, _BEST_DRAW = range(6)
# The entries of `ScoreTest.test`: the anchor's slope and curvature, the gain of the rule as it stands,
# the penalty on the feature that is being tried, and the least curvature that a rule must cover.
_ANCHOR_SLOPE, _ANCHOR_CURVATURE, _BASELINE, _ENTRY_PENALTY, _SUPPORT = range(5)


class ScoreTest(NamedTuple):
    """A parent's residual, and the memory to test conditions against it."""

    residual: Residual
    firing: np.ndarray  # (2 * blocks + 1, BLOCK): of the new rule, of the rule that it replaces, and a spare
    terms: np.ndarray  # (3 * blocks, BLOCK): what the first three sums add up
    sums: np.ndarray  # (ramps or categories + 2, 4); the first row is for the rule as it stands
    condition: np.ndarray
    peaks: np.ndarray  # of that condition's feature, as standardised values
    test: np.ndarray
    best: np.ndarray
    # For a feature that the model does not use yet: the chance that it is tried, and what it must gain.
    chances: np.ndarray
    entry_penalties: np.ndarray


@vectorised
def chance() -> float:
    return np.random.random()  # noqa: NPY002 (numba's own generator, which each mutation seeds)


def make_score_test(space: Space, rows: Rows, residual: Residual) -> ScoreTest:
    blocks, members = len(rows.values), max(MAX_TERMS, space.features[:, CATEGORIES].max())
    return ScoreTest(
        residual,
        empty_blocks(2 * blocks + 1),
        empty_blocks(3 * blocks),
        np.empty((members + 2, 4)),
        np.empty(END + 1, np.int64),
        np.empty(MAX_TERMS),
        np.empty(5),
        np.empty(6),
        trial_chances(space, rows),
        np.full(len(space.features), space.prior.variable),
    )


@vectorised
def fire(space: Space, genes: Genes, rows: Rows, score_test: ScoreTest, rule: np.ndarray, first: int) -> None:
    """Put a rule's firing on every block into `score_test.firing`, from row `first` on."""
    firing, blocks, spare = score_test.firing, len(rows.values), len(score_test.firing) - 1
    for block in range(blocks):
        for row in range(BLOCK):
            firing[first + block, row] = ONE
    for slot in range(rule_length(rule)):
        feature = feature_at(rule, slot)
        describe(space, genes, feature, code_at(rule, slot), score_test.condition)
        for term in range(int(genes.partitions[feature, 0])):
            score_test.peaks[term] = value_at(space, feature, genes.partitions[feature, 1 + term])[0]
        for block in range(blocks):
            membership(score_test.condition, score_test.peaks, rows.values[block, feature], firing[spare])
            for row in range(BLOCK):
                firing[first + block, row] *= firing[spare, row]


@vectorised
def _prepare(score_test: ScoreTest, output: int, replaced: float, anchored: bool) -> None:
    """Fill `score_test.terms`, as if the rule that is being replaced, of weight `replaced`, were taken out."""
    firing, terms, blocks = score_test.firing, score_test.terms, len(score_test.terms) // 3
    clear(score_test.test)
    clear(score_test.sums[0])
    for block in range(blocks):
        slopes, curvatures = (
            score_test.residual.slopes[output * blocks + block],
            score_test.residual.curvatures[output * blocks + block],
        )
        old = firing[blocks + block if replaced else block]
        anchor_slope, anchor_curvature = ZERO, ZERO
        for row in range(BLOCK):
            strength, curvature = firing[block, row], curvatures[row]
            slope, anchor = (
                slopes[row] - float32(replaced) * old[row] * curvature,
                strength if anchored else ONE,
            )
            terms[3 * block + _SLOPE, row] = strength * slope
            terms[3 * block + _ANCHOR, row] = strength * anchor * curvature
            terms[3 * block + _CURVATURE, row] = strength * strength * curvature
            anchor_slope += anchor * slope
            anchor_curvature += anchor * anchor * curvature
        score_test.test[_ANCHOR_SLOPE] += anchor_slope
        score_test.test[_ANCHOR_CURVATURE] += anchor_curvature + 1e-6
        for term in range(3):
            total = ZERO
            for row in range(BLOCK):
                total += terms[3 * block + term, row]
            score_test.sums[0, term] += total
    score_test.sums[0, _SQUARE] = score_test.sums[0, _CURVATURE]


@vectorised
def _newton(
    space: Space, score_test: ScoreTest, slope: float, anchor: float, square: float
) -> tuple[float, float]:
    """The weight that a column with these sums would get, and what it would gain."""
    share = anchor / score_test.test[_ANCHOR_CURVATURE]
    slope -= share * score_test.test[_ANCHOR_SLOPE]
    weight = -slope / (max(square - share * anchor, 0.0) + 1e-4 * square + space.prior.ridge + 0.05)
    return weight, -0.5 * weight * slope


@vectorised
def _keep_if_best(space: Space, score_test: ScoreTest, candidate: tuple, sums: tuple, sign: int) -> None:
    """Keep the candidate if its gain, with a little noise, beats the best so far."""
    feature, code, terms = candidate
    weight, gain = _newton(space, score_test, sums[0], sums[1], sums[2])
    if sign == NO_SIGN or sign * weight < 0 or sums[2] < score_test.test[_SUPPORT]:
        return
    gain -= score_test.test[_BASELINE]
    if gain + GAIN_NOISE * abs(gain) <= score_test.best[_BEST_DRAW]:
        return
    gain -= selection_penalty(space, feature, code, terms) + score_test.test[_ENTRY_PENALTY]
    draw = gain + GAIN_NOISE * abs(gain) * chance() ** 2
    if draw > score_test.best[_BEST_DRAW]:
        best = score_test.best
        best[BEST_FEATURE], best[BEST_CODE], best[BEST_TERMS] = feature, code, terms
        best[BEST_WEIGHT], best[BEST_GAIN], best[_BEST_DRAW] = weight, gain, draw


@vectorised
def _sum_ramp(
    rows: Rows, terms: np.ndarray, feature: int, foot: float, shoulder: float, sums: np.ndarray
) -> None:
    rise, at_zero = float32(1 / (shoulder - foot)), float32(-foot / (shoulder - foot))
    clear(sums)
    for block in range(len(rows.values)):
        x, slope, anchor, curvature, square = rows.values[block, feature], ZERO, ZERO, ZERO, ZERO
        for row in range(BLOCK):
            ramp = max(min(rise * x[row] + at_zero, ONE), ZERO)
            slope += ramp * terms[3 * block + _SLOPE, row]
            anchor += ramp * terms[3 * block + _ANCHOR, row]
            curved = ramp * terms[3 * block + _CURVATURE, row]
            curvature += curved
            square += curved * ramp
        sums[_SLOPE] += slope
        sums[_ANCHOR] += anchor
        sums[_CURVATURE] += curvature
        sums[_SQUARE] += square


@vectorised
def _test_runs(
    space: Space, genes: Genes, rows: Rows, score_test: ScoreTest, feature: int, sign: int, barred: int
) -> None:
    """Try every run of terms. A feature that the model does not use yet gets a random number of terms."""
    partition, sums = genes.partitions[feature], score_test.sums
    terms = int(partition[0])
    if not terms:
        draw = chance() ** GRANULARITY_POWER
        terms = nearest_granularity(space, feature, 2 + int(draw * (MAX_TERMS - 1)))
    own_bounds = space.peak_bounds[feature, terms]
    for term in range(1, terms):
        foot, shoulder = (
            (partition[term], partition[term + 1])
            if partition[0]
            else (own_bounds[term - 1, INITIAL], own_bounds[term, INITIAL])
        )
        foot, shoulder = value_at(space, feature, foot)[0], value_at(space, feature, shoulder)[0]
        _sum_ramp(rows, score_test.terms, feature, foot, shoulder, sums[term])
    clear(sums[terms])
    for first in range(terms):
        for last in range(first, terms - (first == 0)):
            up, down, code = sums[first], sums[last + 1], 8 * first + last
            # Where the second ramp has left 0, the first is 1.
            square = up[_SQUARE] + down[_SQUARE] - 2 * down[_CURVATURE]
            if code != barred:
                needed = joint_sign(sign, space.features[feature, DIRECTION], code, terms)
                run = (up[_SLOPE] - down[_SLOPE], up[_ANCHOR] - down[_ANCHOR], square)
                _keep_if_best(space, score_test, (feature, code, terms), run, needed)


@vectorised
def _test_categories(
    space: Space, rows: Rows, score_test: ScoreTest, feature: int, sign: int, barred: int
) -> None:
    """Try the one to four categories with the most extreme mean residual at each end, and their complements."""
    categories, sums, terms = space.features[feature, CATEGORIES], score_test.sums, score_test.terms
    for category in range(categories + 1):
        clear(sums[1 + category])
    for block in range(len(rows.values)):
        for row in range(BLOCK):
            at = 1 + int(rows.values[block, feature, row])
            for term in range(3):
                sums[at, term] += terms[3 * block + term, row]
    mean = sums[0, _SLOPE] / (sums[0, _CURVATURE] + 1e-9)
    shrink = sums[0, _CURVATURE] / categories + 1e-9
    for way in (1.0, -1.0):
        code, slope, anchor, square, ceiling = 0, 0.0, 0.0, 0.0, 1e30
        for place in range(min(4, categories // 2)):
            chosen, strongest = 0, 0.0
            for at in range(1, categories + 1):
                pull = (
                    way * (sums[at, _SLOPE] - mean * sums[at, _CURVATURE]) / (sums[at, _CURVATURE] + shrink)
                )
                if strongest < pull < ceiling:
                    chosen, strongest = at, pull
            if not chosen:
                break
            code, ceiling = code | chosen << (1 + DIGIT_BITS * place), strongest * (1 - 1e-12)
            slope, anchor = slope + sums[chosen, _SLOPE], anchor + sums[chosen, _ANCHOR]
            square += sums[chosen, _CURVATURE]
            rest = (sums[0, _SLOPE] - slope, sums[0, _ANCHOR] - anchor, sums[0, _SQUARE] - square)
            if code != barred:
                _keep_if_best(space, score_test, (feature, code, 0), (slope, anchor, square), sign)
                _keep_if_best(space, score_test, (feature, code | 1, 0), rest, sign)


class Request(NamedTuple):
    """What `best_condition` needs to know about the rule that is to get a condition."""

    replaced: float  # the weight of the rule that it stands in for, whose firing `score_test` holds; or 0
    anchored: bool  # whether the model keeps the rule as it stands now, too
    only: int  # the one feature to try, or -1
    barred_feature: int  # with `barred_code`, the condition that was just taken out
    barred_code: int


@compiled
def best_condition(
    space: Space, genes: Genes, rows: Rows, score_test: ScoreTest, rule: np.ndarray, request: Request
) -> bool:
    """Find the best condition to add to a rule, and leave it in `score_test.best`. Returns whether there is one."""
    fire(space, genes, rows, score_test, rule, 0)
    _prepare(score_test, int(rule[OUTPUT]), request.replaced, request.anchored)
    score_test.test[_BASELINE] = _newton(
        space,
        score_test,
        score_test.sums[0, _SLOPE],
        score_test.sums[0, _ANCHOR],
        score_test.sums[0, _SQUARE],
    )[1]
    score_test.test[_SUPPORT] = (
        min(space.prior.support, rows.total * LEAST_SUPPORT_SHARE) / score_test.residual.dispersion[0]
    )
    score_test.best[BEST_FEATURE], score_test.best[_BEST_DRAW] = -1, -1e30
    sign, length = weight_sign(space, genes, rule), rule_length(rule)
    for feature in range(len(space.features)):
        taken = request.only >= 0 and feature != request.only
        for slot in range(length):
            taken |= feature_at(rule, slot) == feature
        new = not genes.partitions[feature, 0] and request.only < 0
        if taken or (new and score_test.chances[feature] < 1 and chance() > score_test.chances[feature]):
            continue
        score_test.test[_ENTRY_PENALTY] = score_test.entry_penalties[feature] * new
        barred = request.barred_code if feature == request.barred_feature else -1
        if space.features[feature, CATEGORIES]:
            _test_categories(space, rows, score_test, feature, sign, barred)
        else:
            _test_runs(
                space, genes, rows, score_test, feature, sign, barred if genes.partitions[feature, 0] else -1
            )
    return score_test.best[BEST_FEATURE] >= 0


@vectorised
def moments(score_test: ScoreTest, output: int, first: int, second: int) -> tuple:
    """The mean of one firing in `score_test`, and its summed covariance with another, weighted by curvature."""
    blocks, total, mean, other_mean, product = len(score_test.terms) // 3, float32(1e-9), ZERO, ZERO, ZERO
    for block in range(blocks):
        curvatures = score_test.residual.curvatures[output * blocks + block]
        one, other = score_test.firing[first + block], score_test.firing[second + block]
        for row in range(BLOCK):
            total += curvatures[row]
            mean += curvatures[row] * one[row]
            other_mean += curvatures[row] * other[row]
            product += curvatures[row] * one[row] * other[row]
    return mean / total, product - mean * other_mean / total
