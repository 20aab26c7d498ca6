"""From a block of rows to memberships, firing, scores and loss.

Every loss is a function of one margin for each row: the residual of a number, or the log odds of
the wrong classes against the right one. So one backward pass serves regression and any number of classes.
"""

import numpy as np
from numpy import float32

from fuzzycore.compilation import vectorised
from fuzzycore.training.blocks import BLOCK, Rows
from fuzzycore.training.elementary import ONE, ZERO, exp, log
from fuzzycore.training.network import (
    CURVATURE,
    END,
    FADING,
    FEATURE,
    FULL,
    KIND,
    MISS,
    NOT_AMONG,
    RUN,
    SLOPE,
    START,
    SUM,
    TOP,
    Network,
)

_NEVER = float32(-1e30)


@vectorised
def side(parameters: np.ndarray, foot: int, shoulder: int) -> tuple[float32, float32]:
    """Slope and intercept of the line that is 0 at one peak and 1 at another. An open side is always 1."""
    if foot < 0:
        return ZERO, ONE
    slope = 1 / (parameters[shoulder] - parameters[foot])
    return float32(slope), float32(-parameters[foot] * slope)


@vectorised
def through_side(network: Network, condition: int, x: np.ndarray, foot: int, shoulder: int) -> None:
    """Carry the derivatives by a condition's degree on to the two peaks of one of its sides."""
    slope, at_zero = side(network.parameters, foot, shoulder)
    by_degree, by_parameter = network.by_degree, network.by_parameter
    for row in range(BLOCK):
        degree = slope * x[row] + at_zero
        pull = by_degree[condition, row] * slope * float32((degree > ZERO) & (degree < ONE))
        by_parameter[foot, row] += pull * (degree - ONE)
        by_parameter[shoulder, row] -= pull * degree


@vectorised
def membership(condition: np.ndarray, parameters: np.ndarray, x: np.ndarray, degree: np.ndarray) -> None:
    if condition[KIND] == RUN:
        rise, rise_at_zero = side(parameters, condition[START], condition[FULL])
        fall, fall_at_zero = side(parameters, condition[END], condition[FADING])
        for row in range(BLOCK):
            degree[row] = max(min(rise * x[row] + rise_at_zero, fall * x[row] + fall_at_zero, ONE), ZERO)
    else:
        a, b = float32(condition[START]), float32(condition[FULL])
        c, d = float32(condition[FADING]), float32(condition[END])
        inside = ZERO if condition[KIND] == NOT_AMONG else ONE
        for row in range(BLOCK):
            named = (x[row] == a) | (x[row] == b) | (x[row] == c) | (x[row] == d)
            degree[row] = inside if named else ONE - inside


@vectorised
def others(premises: np.ndarray, degrees: np.ndarray, rule: int, slot: int) -> tuple[int, int]:
    """Two rows of `degrees` whose product is that of the rule's conditions besides the one in `slot`."""
    first, second, spare = 0, 0, len(degrees) - 1
    for other in range(premises.shape[1]):
        condition = premises[rule, other]
        if other == slot or condition == 0:
            continue
        if second:
            for row in range(BLOCK):
                degrees[spare, row] = degrees[first, row] * degrees[second, row]
            second = spare
        elif first:
            second = first
        first = condition
    return first, second


@vectorised
def _add_rules(network: Network) -> None:
    degrees, firing, scores = network.degrees, network.firing, network.scores
    for output in range(len(scores)):
        bias = float32(network.parameters[output])
        for row in range(BLOCK):
            scores[output, row] = bias
    for rule in range(len(firing)):
        first, output = network.premises[rule, 0], network.outputs[rule]
        second, third = others(network.premises, degrees, rule, 0)
        weight = float32(network.parameters[len(scores) + rule])
        for row in range(BLOCK):
            strength = degrees[first, row] * degrees[second, row] * degrees[third, row]
            firing[rule, row] = strength
            scores[output, row] += weight * strength


@vectorised
def _squared_loss(network: Network, target: np.ndarray, weight: np.ndarray) -> float32:
    scores, margin, by_score, loss = network.scores, network.margin, network.by_score, ZERO
    for row in range(BLOCK):
        residual = scores[0, row] - target[row]
        margin[SLOPE, row] = weight[row] * residual
        loss += weight[row] * residual * residual
    for row in range(BLOCK):
        margin[CURVATURE, row], margin[MISS, row], by_score[0, row] = weight[row], ZERO, ONE
    return loss / float32(2)


@vectorised
def _odds_of_two(network: Network, target: np.ndarray) -> None:
    """Two classes need one score: the log odds of the second."""
    scores, margin, by_score = network.scores, network.margin, network.by_score
    for row in range(BLOCK):
        sign = ONE - float32(2) * target[row]
        by_score[0, row], margin[TOP, row] = sign, sign * scores[0, row]


@vectorised
def _odds_of_many(network: Network, target: np.ndarray) -> None:
    scores, margin, by_score = network.scores, network.margin, network.by_score
    for row in range(BLOCK):
        margin[TOP, row], margin[SUM, row] = _NEVER, ZERO
    for output in range(len(scores)):
        for row in range(BLOCK):
            score = scores[output, row]
            margin[TOP, row] = max(margin[TOP, row], _NEVER if target[row] == float32(output) else score)
    for output in range(len(scores)):
        for row in range(BLOCK):
            share = exp(min(scores[output, row] - margin[TOP, row], ZERO)) * float32(
                target[row] != float32(output)
            )
            by_score[output, row] = share
            margin[SUM, row] += share
    for row in range(BLOCK):
        margin[TOP, row] += log(margin[SUM, row])
        margin[SUM, row] = ONE / margin[SUM, row]
    for output in range(len(scores)):
        for row in range(BLOCK):
            right = float32(target[row] == float32(output))
            margin[TOP, row] -= right * scores[output, row]
            by_score[output, row] = by_score[output, row] * margin[SUM, row] - right


@vectorised
def _log_loss(margin: np.ndarray, weight: np.ndarray) -> float32:
    loss = ZERO
    for row in range(BLOCK):
        odds = margin[TOP, row]
        lesser = exp(-abs(odds))
        likelier = ONE / (ONE + lesser)
        miss = likelier if odds > ZERO else lesser * likelier
        margin[MISS, row], margin[SLOPE, row] = miss, weight[row] * miss
        # A row that is badly wrong has hardly any curvature, and would pull a Newton step far too far.
        margin[CURVATURE, row] = weight[row] * miss * (ONE / (float32(2) + odds) if odds > ZERO else likelier)
        loss += weight[row] * (max(odds, ZERO) + log(ONE + lesser))
    return loss


@vectorised
def forward(network: Network, rows: Rows, block: int) -> float32:
    """One block's weighted log loss or half squared error. Its intermediate values stay in `network`."""
    conditions, degrees = network.conditions, network.degrees
    for row in range(BLOCK):
        degrees[0, row] = ONE
    for at in range(1, len(conditions)):
        membership(
            conditions[at], network.parameters, rows.values[block, conditions[at, FEATURE]], degrees[at]
        )
    _add_rules(network)
    return block_loss(network, rows, block)


@vectorised
def block_loss(network: Network, rows: Rows, block: int) -> float32:
    if not network.classify:
        return _squared_loss(network, rows.target[block], rows.weight[block])
    if len(network.scores) == 1:
        _odds_of_two(network, rows.target[block])
    else:
        _odds_of_many(network, rows.target[block])
    return _log_loss(network.margin, rows.weight[block])
