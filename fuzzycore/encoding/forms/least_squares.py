"""An average is linear in its conclusions, so least squares sets them, and stepwise regression keeps slopes few."""

import numpy as np
from numpy import float32

from fuzzycore.compilation import compiled, vectorised
from fuzzycore.encoding.forms.tail import Tail, slope_gene, within
from fuzzycore.encoding.forms.to_network import AggregatingNetwork
from fuzzycore.encoding.layout import MAX_WEIGHT, WEIGHT, Genes, Space, clear
from fuzzycore.training.aggregation import SLOPE_UNIT, run_forward
from fuzzycore.training.blocks import BLOCK, Rows
from fuzzycore.training.gradient import gram
from fuzzycore.training.workspace import take_floats

# So many slopes that the model lacks are tried at a time, on at most so many blocks of rows.
CANDIDATES, SAMPLE = 40, 12
_DAMPING = 2e-5  # well above the rounding of float32 sums
_RULE, _FEATURE, _IN_USE = range(3)


@vectorised
def _list_columns(aggregating: AggregatingNetwork, offered: np.ndarray, columns: np.ndarray) -> int:
    """The bias, each rule's constant, the slopes in use, and then those of `offered` that are new."""
    slopes, rules = aggregating.aggregation.slopes, len(aggregating.aggregation.values)
    count = 1 + rules + len(slopes)
    for at in range(count):
        sloped = at - 1 - rules
        columns[at, _RULE] = at - 1 if sloped < 0 else slopes[sloped, 0]
        columns[at, _FEATURE], columns[at, _IN_USE] = -1 if sloped < 0 else slopes[sloped, 1], 1
    last = count + CANDIDATES
    for at in range(len(offered)):
        rule, feature = offered[at, 0], offered[at, 1]
        new = rule < rules and count < last
        for earlier in range(len(slopes)):
            new &= slopes[earlier, 0] != rule or slopes[earlier, 1] != feature
        if new:
            columns[count, _RULE], columns[count, _FEATURE], columns[count, _IN_USE] = rule, feature, 0
            count += 1
    return count


@vectorised
def _sample(aggregating: AggregatingNetwork, rows: Rows, columns: np.ndarray, table: np.ndarray) -> None:
    """Each column on the first rows, and then the residual, all times the root of the rows' weights."""
    network, aggregation = aggregating.genome_network.network, aggregating.aggregation
    for block in range(table.shape[1] // BLOCK):
        run_forward(network, rows, block, aggregation)
        root, residual = table[0, block * BLOCK :], table[len(columns), block * BLOCK :]
        for row in range(BLOCK):
            root[row] = np.sqrt(rows.weight[block, row])
            residual[row] = root[row] * (rows.targets[block, 0, row] - network.scores[0, row])
        for at in range(1, len(columns)):
            share, column = aggregation.shares[columns[at, _RULE]], table[at, block * BLOCK :]
            x, sloped = rows.values[block, max(columns[at, _FEATURE], 0)], columns[at, _FEATURE] >= 0
            slope, constant = float32(SLOPE_UNIT * sloped), float32(not sloped)
            for row in range(BLOCK):
                column[row] = root[row] * share[row] * (slope * x[row] + constant)


@vectorised
def _sweep(matrix: np.ndarray, pivot: int) -> None:
    """Take a column into the regression, or out again. The last column then holds the coefficients."""
    line, size = matrix[pivot], matrix[pivot, pivot]
    for at in range(len(line)):
        line[at] /= size
    for other in range(len(matrix)):
        if other != pivot:
            row, share = matrix[other], matrix[other, pivot]
            for at in range(len(line)):
                row[at] -= share * line[at]
            row[pivot] = -share / size
    line[pivot] = 1 / size


@vectorised
def _step(matrix: np.ndarray, columns: np.ndarray, held: np.ndarray, most: tuple, least_share: float) -> int:
    """The slope to drop because it explains less than this share of the error, or else the best to add, or -1."""
    last, total = len(columns), 0.0
    for rule in range(len(held)):
        total += held[rule]
    chosen, best, threshold = -1, 0.0, least_share * abs(matrix[last, last]) + 1e-9
    for at in range(1 + len(held), last):
        worth = matrix[at, last] ** 2 / matrix[at, at]
        if columns[at, _IN_USE]:
            urge = 1e30 * (1 - worth / threshold)
        else:
            urge = (worth - threshold) * (held[columns[at, _RULE]] < most[0] and total < most[1])
        if urge > best:
            chosen, best = at, urge
    return chosen


@compiled
def solve_conclusions(
    space: Space,
    tail: Tail,
    genes: Genes,
    aggregating: AggregatingNetwork,
    rows: Rows,
    workspace: np.ndarray,
    choice: tuple,
) -> None:
    """`choice` holds the slopes offered as (rule, feature), the most slopes, the nats that one must gain,
    the error's variance before the last mutation, and memory for the sample.
    """
    offered, most, price, variance, table = choice
    aggregation, parameters, rules = (
        aggregating.aggregation,
        aggregating.genome_network.network.parameters,
        len(aggregating.aggregation.values),
    )
    columns = take_floats(workspace, 3 * len(table)).view(np.int64).reshape(len(table), 3)
    count, used = _list_columns(aggregating, offered, columns), 1 + rules + len(aggregation.slopes)
    _sample(aggregating, rows, columns[:count], table)
    matrix, held = (
        take_floats(workspace, (count + 1) ** 2).reshape(count + 1, count + 1),
        take_floats(workspace, rules),
    )
    scale = len(rows.values) * BLOCK / table.shape[1]
    gram(table, table.shape[1], scale, matrix)
    # The sums are of the residual, which keeps them exact near a close fit. Add what the model gives now.
    for at in range(count):
        matrix[at, at] *= 1 + _DAMPING
    for at in range(used):
        now = parameters[at if at <= rules else at + rules]
        matrix[count, count] += now * (2 * matrix[at, count] + now * matrix[at, at])
        for other in range(count):
            matrix[count, other] = matrix[other, count] = matrix[other, count] + now * matrix[other, at]
    for at in range(count):
        matrix[at, at] += space.prior.ridge * variance * (1.0 if at else 1e-3) + 1e-9
    clear(held)
    for at in range(used):
        _sweep(matrix, at)
        if at > rules:
            held[columns[at, _RULE]] += 1
    for _ in range(count):
        at = _step(matrix, columns[:count], held, (tail.slopes, most), 2 * max(price, 2 * scale) / rows.total)
        if at < 0:
            break
        _sweep(matrix, at)
        columns[at, _IN_USE] ^= 1
        held[columns[at, _RULE]] += 2 * columns[at, _IN_USE] - 1
    genes.biases[0] = within(matrix[0, count], (-MAX_WEIGHT, MAX_WEIGHT))
    clear(held)
    for at in range(1, count):
        rule, value = genes.rules[columns[at, _RULE]], within(matrix[at, count], (-MAX_WEIGHT, MAX_WEIGHT))
        if at <= rules:
            rule[WEIGHT] = value
            clear(rule[slope_gene(space, 0) : slope_gene(space, tail.slopes)])
        elif columns[at, _IN_USE]:
            gene = slope_gene(space, int(held[columns[at, _RULE]]))
            rule[gene], rule[gene + 1] = columns[at, _FEATURE] + 1, value
            held[columns[at, _RULE]] += 1
