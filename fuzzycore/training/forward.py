"""The forward pass: from a block of rows to degrees of membership, firing strengths, scores and the loss."""

import numpy as np
from numpy import float32

from fuzzycore.compilation import vectorised
from fuzzycore.training.blocks import BLOCK, Rows
from fuzzycore.training.elementary import ONE, ZERO
from fuzzycore.training.losses.calling import call_loss
from fuzzycore.training.network import (
    END,
    FADING,
    FEATURE,
    FULL,
    KIND,
    NOT_AMONG,
    RUN,
    START,
    Network,
)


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
def forward(network: Network, rows: Rows, block: int) -> float32:
    """One block's weighted loss. Its intermediate values stay in `network`."""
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
    """The block's weighted loss. Its derivatives by the scores go into `network`."""
    loss, scores = rows.loss, network.scores
    targets, weight = rows.targets[block], rows.weight[block]
    return call_loss(
        loss.address, scores, targets, weight, network.slopes, network.curvatures, len(scores), loss.setting
    )
