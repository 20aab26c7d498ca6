"""Rules that do not add up: weighted averages and single winners, on straight, Gaussian or type-2 terms.

A rule's strength is its firing times e to the power of a parameter. The default has strength 1. An average
is the bias plus the mean of what the rules conclude beyond it. A class scores its bias plus the log of its
greatest strength, so the softmax of the scores gives each class its share.

A network with several scores has single winners, and one with a single score has an average. Only a search for one
of these kinds compiles this module: the others pass None for the aggregation.
"""

from typing import NamedTuple

import numpy as np
from numpy import float32

from fuzzycore.compilation import compiled, vectorised
from fuzzycore.training.blocks import BLOCK, Rows
from fuzzycore.training.elementary import ONE, ZERO, exp, log
from fuzzycore.training.forward import block_loss, forward, membership, others, through_side
from fuzzycore.training.network import END, FADING, FEATURE, FULL, GAUSSIAN, KIND, RUN, START, Network
from fuzzycore.training.workspace import take_blocks

# A slope and a Gaussian's width in these units, the latter as a log, suit the prior that all parameters share.
SLOPE_UNIT, WIDTH_UNIT = 2.0, 0.3
_UPPER, _LOWER = range(2)
# Further out a Gaussian counts as 0, which keeps products of degrees clear of the slow subnormal numbers.
_TAIL = float32(-14)


class Aggregation(NamedTuple):
    """Arrays that begin with `sides` have an upper and, for type-2 terms, a lower one."""

    strengths_at: int  # the first rule's parameter for its strength
    lead: float  # what is added to those parameters
    slopes_at: int
    slopes: np.ndarray  # (slopes, 2): the rule and the feature of each
    blurs: np.ndarray  # (features,): the parameter for the upper degree at which the lower one leaves 0

    degrees: np.ndarray  # (sides, conditions + 1, BLOCK)
    strengths: np.ndarray  # (sides, rules, BLOCK)
    pulls: np.ndarray  # (sides, rules, BLOCK): the score's derivatives by the strengths
    values: np.ndarray  # (rules, BLOCK): the conclusions, or a winner's mean strengths
    shares: np.ndarray  # (rules, BLOCK): the score's derivatives by the conclusions
    sums: np.ndarray  # (3, BLOCK)


@compiled
def make_aggregation(
    workspace: np.ndarray, network: Network, sides: int, lead: float, slopes: np.ndarray, blurs: np.ndarray
) -> Aggregation:
    rules, conditions = len(network.premises), len(network.conditions) + 1
    strengths_at = len(network.scores) + (0 if len(network.scores) > 1 else rules)
    return Aggregation(
        strengths_at,
        lead,
        strengths_at + rules,
        slopes,
        blurs,
        take_blocks(workspace, sides * conditions).reshape(sides, conditions, BLOCK),
        take_blocks(workspace, sides * rules).reshape(sides, rules, BLOCK),
        take_blocks(workspace, sides * rules).reshape(sides, rules, BLOCK),
        take_blocks(workspace, rules),
        take_blocks(workspace, rules),
        take_blocks(workspace, 3),
    )


@vectorised
def fill(block: np.ndarray, value: float32) -> None:
    for row in range(BLOCK):
        block[row] = value


@vectorised
def gaussian(centre: float, log_width: float, x: np.ndarray, degree: np.ndarray) -> None:
    middle, narrowness = float32(centre), float32(np.exp(-log_width) / WIDTH_UNIT)
    for row in range(BLOCK):
        distance = (x[row] - middle) * narrowness
        power = float32(-0.5) * distance * distance
        degree[row] = exp(power) * float32(power > _TAIL)


@vectorised
def _fire(network: Network, aggregation: Aggregation, rows: Rows, block: int) -> None:
    conditions, parameters, sides = network.conditions, network.parameters, len(aggregation.degrees)
    for side in range(sides):
        fill(aggregation.degrees[side, 0], ONE)
    for at in range(1, len(conditions)):
        about, upper = conditions[at], aggregation.degrees[_UPPER, at]
        x = rows.values[block, about[FEATURE]]
        if about[KIND] == GAUSSIAN:
            gaussian(parameters[about[START]], parameters[about[START] + 1], x, upper)
        else:
            membership(about, parameters, x, upper)
        if sides > 1:
            blur = float32(parameters[aggregation.blurs[about[FEATURE]]]) if about[KIND] == RUN else ZERO
            lower = aggregation.degrees[_LOWER, at]
            for row in range(BLOCK):
                lower[row] = max(upper[row] - blur, ZERO) / (ONE - blur)
    for side in range(sides):
        degrees = aggregation.degrees[side]
        for rule in range(len(network.premises)):
            first, strength = network.premises[rule, 0], aggregation.strengths[side, rule]
            second, third = others(network.premises, degrees, rule, 0)
            weight = float32(np.exp(parameters[aggregation.strengths_at + rule] + aggregation.lead))
            for row in range(BLOCK):
                strength[row] = weight * degrees[first, row] * degrees[second, row] * degrees[third, row]
            fill(aggregation.pulls[side, rule], ZERO)


@vectorised
def _reduce(aggregation: Aggregation, way: float32) -> None:
    """Leave the greatest (`way` 1) or least (-1) average in `sums[0]`, and its total strength in `sums[1]`.

    This is Karnik and Mendel's iteration, on all rows of the block at once.
    """
    best, weight, total, sides = (
        aggregation.sums[0],
        aggregation.sums[1],
        aggregation.sums[2],
        len(aggregation.strengths),
    )
    fill(best, ZERO)
    for _ in range(len(aggregation.values) + 2 if sides > 1 else 1):
        fill(weight, ONE)
        fill(total, ZERO)
        for rule in range(len(aggregation.values)):
            value = aggregation.values[rule]
            upper, lower = aggregation.strengths[_UPPER, rule], aggregation.strengths[sides - 1, rule]
            for row in range(BLOCK):
                high, low = upper[row], lower[row]
                strength = high if way * (value[row] - best[row]) >= ZERO else low
                weight[row] += strength
                total[row] += strength * value[row]
        moved = ZERO
        for row in range(BLOCK):
            average = total[row] / weight[row]
            moved += abs(average - best[row])
            best[row] = average
        if moved < 1e-3:
            break


@vectorised
def _average(network: Network, aggregation: Aggregation, rows: Rows, block: int) -> None:
    parameters, score, sides = network.parameters, network.scores[0], len(aggregation.strengths)
    for rule in range(len(aggregation.values)):
        fill(aggregation.values[rule], float32(parameters[1 + rule]))
        fill(aggregation.shares[rule], ZERO)
    for at in range(len(aggregation.slopes)):
        value, x = (
            aggregation.values[aggregation.slopes[at, 0]],
            rows.values[block, aggregation.slopes[at, 1]],
        )
        slope = float32(SLOPE_UNIT * parameters[aggregation.slopes_at + at])
        for row in range(BLOCK):
            value[row] += slope * x[row]
    fill(score, float32(parameters[0]))
    best, weight, part = aggregation.sums[0], aggregation.sums[1], float32(1 / sides)
    for end in range(sides):
        way = float32(1 - 2 * end)
        _reduce(aggregation, way)
        for row in range(BLOCK):
            score[row] += part * best[row]
            weight[row] = part / weight[row]
        for side in range(sides):
            facing = way * float32((sides - 1) * (1 - 2 * side))
            for rule in range(len(aggregation.values)):
                value, share = aggregation.values[rule], aggregation.shares[rule]
                strength, pull = aggregation.strengths[side, rule], aggregation.pulls[side, rule]
                for row in range(BLOCK):
                    beyond = value[row] - best[row]
                    chosen = weight[row] * float32(facing * (beyond + float32(1e-12)) >= ZERO)
                    pull[row] += chosen * beyond
                    share[row] += chosen * strength[row]


@vectorised
def _winner(network: Network, aggregation: Aggregation) -> None:
    scores, sides = network.scores, len(aggregation.strengths)
    for output in range(len(scores)):
        fill(scores[output], ONE)
    for rule in range(len(aggregation.values)):
        value, top = aggregation.values[rule], scores[network.outputs[rule]]
        upper, lower = aggregation.strengths[_UPPER, rule], aggregation.strengths[sides - 1, rule]
        for row in range(BLOCK):
            value[row] = (upper[row] + lower[row]) * float32(0.5)
            top[row] = max(top[row], value[row])
    for side in range(sides):
        for rule in range(len(aggregation.values)):
            value, top, pull = (
                aggregation.values[rule],
                scores[network.outputs[rule]],
                aggregation.pulls[side, rule],
            )
            for row in range(BLOCK):
                pull[row] = float32(value[row] >= top[row]) / (float32(sides) * top[row])
    for output in range(len(scores)):
        bias, score = float32(network.parameters[output]), scores[output]
        for row in range(BLOCK):
            score[row] = bias + log(score[row])


@vectorised
def run_forward(network: Network, rows: Rows, block: int, aggregation: Aggregation | None) -> float32:
    """The forward pass over one block, for any form of rule. Returns the block's loss."""
    if aggregation is None:
        return forward(network, rows, block)
    _fire(network, aggregation, rows, block)
    if len(network.scores) > 1:
        _winner(network, aggregation)
    else:
        _average(network, aggregation, rows, block)
    return block_loss(network, rows, block)


@vectorised
def _through_rule(network: Network, aggregation: Aggregation, side: int, rule: int) -> None:
    premises, degrees, by_score = (
        network.premises,
        aggregation.degrees[side],
        network.by_score[network.outputs[rule]],
    )
    weight = float32(np.exp(network.parameters[aggregation.strengths_at + rule] + aggregation.lead))
    by_weight, pull = network.by_parameter[aggregation.strengths_at + rule], aggregation.pulls[side, rule]
    strength, through = aggregation.strengths[side, rule], aggregation.sums[0]
    for row in range(BLOCK):
        by_weight[row] += by_score[row] * pull[row] * strength[row]
    for slot in range(premises.shape[1]):
        condition = premises[rule, slot]
        kind, feature = network.conditions[condition, KIND], network.conditions[condition, FEATURE]
        if not condition or (kind != RUN and kind != GAUSSIAN):
            continue
        first, second = others(premises, degrees, rule, slot)
        for row in range(BLOCK):
            through[row] = weight * by_score[row] * pull[row] * degrees[first, row] * degrees[second, row]
        if side == _LOWER:
            stretch = float32(1 / (1 - network.parameters[aggregation.blurs[feature]]))
            lower, by_blur = degrees[condition], network.by_parameter[aggregation.blurs[feature]]
            for row in range(BLOCK):
                through[row] *= stretch * float32(lower[row] > ZERO)
                by_blur[row] += through[row] * (lower[row] - ONE)
        by_degree = network.by_degree[condition]
        for row in range(BLOCK):
            by_degree[row] += through[row]


@vectorised
def _through_gaussian(network: Network, condition: int, degree: np.ndarray, x: np.ndarray) -> None:
    at, by_degree = network.conditions[condition, START], network.by_degree[condition]
    middle = float32(network.parameters[at])
    narrowness = float32(np.exp(-network.parameters[at + 1]) / WIDTH_UNIT)
    by_centre, by_width = network.by_parameter[at], network.by_parameter[at + 1]
    for row in range(BLOCK):
        distance = (x[row] - middle) * narrowness
        pull = by_degree[row] * degree[row] * distance
        by_centre[row], by_width[row] = pull * narrowness, pull * distance


@vectorised
def aggregation_backward(network: Network, aggregation: Aggregation, rows: Rows, block: int) -> None:
    """The derivative of each row's sum of scores by each parameter. See `Network.by_score`."""
    conditions, by_parameter, rules = network.conditions, network.by_parameter, len(network.premises)
    for at in range(len(by_parameter)):
        if at < aggregation.strengths_at:
            source = network.by_score[at] if at < len(network.scores) else aggregation.shares[at - 1]
            for row in range(BLOCK):
                by_parameter[at, row] = source[row]
        else:
            fill(by_parameter[at], ZERO)
    for at in range(len(aggregation.slopes)):
        share, x = (
            aggregation.shares[aggregation.slopes[at, 0]],
            rows.values[block, aggregation.slopes[at, 1]],
        )
        by_slope = by_parameter[aggregation.slopes_at + at]
        for row in range(BLOCK):
            by_slope[row] = float32(SLOPE_UNIT) * share[row] * x[row]
    for condition in range(len(conditions)):
        fill(network.by_degree[condition], ZERO)
    for side in range(len(aggregation.degrees)):
        for rule in range(rules):
            _through_rule(network, aggregation, side, rule)
    for condition in range(1, len(conditions)):
        about = conditions[condition]
        x = rows.values[block, about[FEATURE]]
        if about[KIND] == GAUSSIAN:
            _through_gaussian(network, condition, aggregation.degrees[_UPPER, condition], x)
        for foot, shoulder in ((about[START], about[FULL]), (about[END], about[FADING])):
            if about[KIND] == RUN and foot >= 0:
                through_side(network, condition, x, foot, shoulder)
