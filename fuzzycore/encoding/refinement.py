"""Fit a genome's biases, weights and peaks together.

The descent moves each peak as a share, from 0 to 1, of the play between its floor and the top of its
limits. The floor follows the peak below, so plain bounds keep the peaks in order and apart, and two peaks
that press against each other can still move as a pair.
"""

from typing import NamedTuple

import numpy as np

from fuzzycore.compilation import compiled, entry, vectorised
from fuzzycore.encoding.cost import penalise
from fuzzycore.encoding.layout import (
    HIGH,
    HOME,
    LOW,
    MAX_WEIGHT,
    SPACING,
    WEIGHT,
    Genes,
    Space,
    clear,
    count_rules,
    genes_of,
    rule_length,
)
from fuzzycore.encoding.repair import settle_peaks, weight_sign
from fuzzycore.encoding.to_network import GENE, RATE, GenomeNetwork, set_peak, to_network
from fuzzycore.training.aggregation import Aggregation
from fuzzycore.training.blocks import Rows
from fuzzycore.training.gradient import accumulate
from fuzzycore.training.quasi_newton import (
    LOWER,
    POINT,
    STRIDE,
    TRIAL,
    UPPER,
    VALUE,
    Descent,
    advance,
    make_descent,
)
from fuzzycore.training.workspace import take_floats

_HESSIAN_EVERY = 8
# Refinement ends when less than this is left to gain, in nats on a small table and spread over its passes.
_SETTLED = 0.3
# A child is given up if this many times its expected gain would not get it under the bar.
_HOPE = 2.0
_NEGLIGIBLE_WEIGHT = 1e-5
_BY_SHARE, _BY_PEAK_BELOW = range(2)


class Refinement(NamedTuple):
    linked: GenomeNetwork
    descent: Descent
    chain: np.ndarray  # (2, parameters): each parameter's derivatives, in the rows named above


@vectorised
def _play(space: Space, genes: Genes, linked: GenomeNetwork, peak: int) -> tuple[float, float, bool]:
    """A peak's floor, the play above it, and whether the peak below sets that floor."""
    peaks, parameters = linked.peaks, linked.genes[GENE]
    feature, term = peaks[peak, 0], peaks[peak, 1]
    limits = space.peak_bounds[feature, int(genes.partitions[feature, 0])]
    floor = limits[term, LOW]
    if peak and peaks[peak - 1, 0] == feature:
        below = parameters[len(parameters) - len(peaks) + peak - 1]
        floor = max(floor, below + limits[term, SPACING] - limits[peaks[peak - 1, 1], SPACING])
    return floor, max(limits[term, HIGH] - floor, 0.0), floor > limits[term, LOW]


@vectorised
def _place(space: Space, genes: Genes, refinement: Refinement, point: np.ndarray) -> None:
    """Set the network's parameters from a point of the descent."""
    linked, parameters, chain = refinement.linked, refinement.linked.network.parameters, refinement.chain
    first = len(parameters) - len(linked.peaks)
    for at in range(len(parameters)):
        if at < first:
            parameters[at] = linked.genes[GENE, at] = point[at]
            linked.genes[RATE, at], chain[_BY_SHARE, at], chain[_BY_PEAK_BELOW, at] = 1.0, 1.0, 0.0
        else:
            floor, width, pushed = _play(space, genes, linked, at - first)
            set_peak(space, linked, at - first, floor + point[at] * width)
            chain[_BY_SHARE, at], chain[_BY_PEAK_BELOW, at] = width, (1 - point[at]) * pushed


@vectorised
def _by_shares(chain: np.ndarray, derivatives: np.ndarray) -> None:
    """The chain rule, from derivatives by the parameters to derivatives by the descent's point."""
    carried = 0.0
    for at in range(len(derivatives) - 1, -1, -1):
        total = derivatives[at] + carried
        derivatives[at], carried = total * chain[_BY_SHARE, at], total * chain[_BY_PEAK_BELOW, at]


@vectorised
def _hessian_by_shares(chain: np.ndarray, hessian: np.ndarray) -> None:
    for row in range(len(hessian) - 1, -1, -1):
        carry, scale = chain[_BY_PEAK_BELOW, row], chain[_BY_SHARE, row]
        if carry:
            for column in range(len(hessian)):
                hessian[row - 1, column] += carry * hessian[row, column]
        for column in range(len(hessian)):
            hessian[row, column] *= scale
        _by_shares(chain, hessian[row])


@compiled
def begin(space: Space, genes: Genes, linked: GenomeNetwork, workspace: np.ndarray) -> Refinement:
    parameters = linked.network.parameters
    descent, first = make_descent(workspace, len(parameters)), len(parameters) - len(linked.peaks)
    vectors = descent.vectors
    for at in range(len(parameters)):
        if at < first:
            rule = at - space.outputs
            sign = (
                weight_sign(space, genes, genes.rules[rule])
                if 0 <= rule < len(linked.network.premises)
                else 0
            )
            vectors[LOWER, at], vectors[UPPER, at] = -MAX_WEIGHT * (sign <= 0), MAX_WEIGHT * (sign >= 0)
            vectors[TRIAL, at], vectors[STRIDE, at] = parameters[at], 4.0
        else:
            floor, width, _ = _play(space, genes, linked, at - first)
            vectors[LOWER, at], vectors[UPPER, at], vectors[STRIDE, at] = 0.0, 1.0, 0.5
            vectors[TRIAL, at] = min(max((linked.genes[GENE, at] - floor) / (width + 1e-12), 0.0), 1.0)
            if space.prior.frozen:
                vectors[LOWER, at] = vectors[UPPER, at] = vectors[TRIAL, at]
    refinement = Refinement(
        linked, descent, take_floats(workspace, 2 * len(parameters)).reshape(2, len(parameters))
    )
    _place(space, genes, refinement, vectors[TRIAL])
    return refinement


@compiled
def step(space: Space, genes: Genes, refinement: Refinement, loss: float, rows: Rows, fresh: bool) -> float:
    """Mutation on from the sums that the network holds. Returns the gain still expected."""
    network = refinement.linked.network
    cost = penalise(space, genes, refinement.linked, loss, rows, fresh)
    _by_shares(refinement.chain, network.gradient)
    if fresh:
        _hessian_by_shares(refinement.chain, network.hessian)
    expected = advance(refinement.descent, cost, network.gradient, network.hessian, fresh)
    _place(space, genes, refinement, refinement.descent.vectors[TRIAL])
    return expected


@vectorised
def finish(space: Space, genes: Genes, refinement: Refinement) -> float:
    """Write the best point back and return its cost. Peaks that no rule uses go as near home as they can."""
    _place(space, genes, refinement, refinement.descent.vectors[POINT])
    peaks, parameters = refinement.linked.peaks, refinement.linked.genes[GENE]
    first, peak = len(parameters) - len(peaks), len(peaks) - 1
    for output in range(space.outputs):
        genes.biases[output] = parameters[output]
    for rule in range(len(refinement.linked.network.premises)):
        genes.rules[rule, WEIGHT] = parameters[space.outputs + rule]
    while peak >= 0:
        feature = peaks[peak, 0]
        partition, terms = genes.partitions[feature], int(genes.partitions[feature, 0])
        limits, ceiling = space.peak_bounds[feature, terms], 1e30
        for term in range(terms - 1, -1, -1):
            if peak >= 0 and peaks[peak, 0] == feature and peaks[peak, 1] == term:
                partition[1 + term] = parameters[first + peak]
                peak -= 1
            else:
                partition[1 + term] = min(limits[term, HOME], ceiling + limits[term, SPACING])
            ceiling = partition[1 + term] - limits[term, SPACING]
        settle_peaks(space, feature, partition)
    return refinement.descent.state[VALUE]


@vectorised
def switch_off_idle_rules(genes: Genes) -> tuple[int, bool]:
    size, idle = 0, False
    for rule in range(count_rules(genes.rules)):
        size += rule_length(genes.rules[rule])
        if abs(genes.rules[rule, WEIGHT]) < _NEGLIGIBLE_WEIGHT:
            clear(genes.rules[rule])
            idle = True
    return size, idle


@compiled
def descend(
    space: Space,
    genes: Genes,
    refinement: Refinement,
    rows: Rows,
    effort: tuple,
    aggregation: Aggregation | None,
) -> float:
    """`effort` holds the passes, curvature and bar of `refine`. Returns the cost."""
    passes, curvature, bar = effort
    for number in range(passes):
        fresh = number % _HESSIAN_EVERY == 0
        loss, total = accumulate(refinement.linked.network, rows, (curvature + 1e-3) * fresh, aggregation)
        curvature = total if fresh else curvature
        expected = step(space, genes, refinement, loss, rows, fresh)
        cost = refinement.descent.state[VALUE]
        if expected < _SETTLED * (1 + 1e-3 * rows.total) / passes or cost - _HOPE * expected > bar:
            break
    return finish(space, genes, refinement)


@entry
def refine(
    space: Space,
    genome: np.ndarray,
    rows: Rows,
    workspace: np.ndarray,
    passes: int,
    curvature: float,
    bar: float,
) -> tuple[float, int, bool]:
    """Refine a repaired genome in place, with up to `passes` passes over the rows.

    It gives up as soon as the cost cannot be expected to get under `bar`, which is the fate of most
    children. `curvature` is a guess at the rows' total. Returns the cost, the number of conditions, and
    whether rules were left with no weight: those are switched off, and the genome needs repair again.
    """
    genes = genes_of(space, genome)
    refinement = begin(space, genes, to_network(space, genes, workspace), workspace)
    cost = descend(space, genes, refinement, rows, (passes, curvature, bar), None)
    size, idle = switch_off_idle_rules(genes)
    return cost, size, idle
