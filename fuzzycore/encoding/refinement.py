"""Fit a genome's biases, weights and peaks together.

The descent moves each peak as a share, from 0 to 1, of the interval between its floor and its upper bound. The floor
follows the peak below. So box constraints keep the peaks in order and apart, and two peaks that press against each
other can still move as a pair.
"""

from typing import NamedTuple

import numpy as np

from fuzzycore.compilation import compiled, entry, vectorised
from fuzzycore.encoding.cost import penalise
from fuzzycore.encoding.layout import (
    HIGH,
    INITIAL,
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
from fuzzycore.hyperparameters import (
    HESSIAN_EVERY,
    OPTIMISM,
    PEAK_STEP,
    TOLERANCE,
    TOLERANCE_PER_ROW,
    WEIGHT_STEP,
)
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

_NEGLIGIBLE_WEIGHT = 1e-5
_BY_SHARE, _BY_PEAK_BELOW = range(2)


class Refinement(NamedTuple):
    genome_network: GenomeNetwork
    descent: Descent
    chain: np.ndarray  # (2, parameters): each parameter's derivatives, in the rows named above


@vectorised
def _interval(
    space: Space, genes: Genes, genome_network: GenomeNetwork, peak: int
) -> tuple[float, float, bool]:
    """A peak's floor, the width of its interval, and whether the peak below sets that floor."""
    peaks, parameters = genome_network.peaks, genome_network.genes[GENE]
    feature, term = peaks[peak, 0], peaks[peak, 1]
    own_bounds = space.peak_bounds[feature, int(genes.partitions[feature, 0])]
    floor = own_bounds[term, LOW]
    if peak and peaks[peak - 1, 0] == feature:
        below = parameters[len(parameters) - len(peaks) + peak - 1]
        floor = max(floor, below + own_bounds[term, SPACING] - own_bounds[peaks[peak - 1, 1], SPACING])
    return floor, max(own_bounds[term, HIGH] - floor, 0.0), floor > own_bounds[term, LOW]


@vectorised
def _place(space: Space, genes: Genes, refinement: Refinement, point: np.ndarray) -> None:
    """Set the network's parameters from a point of the descent."""
    genome_network, parameters, chain = (
        refinement.genome_network,
        refinement.genome_network.network.parameters,
        refinement.chain,
    )
    first = len(parameters) - len(genome_network.peaks)
    for at in range(len(parameters)):
        if at < first:
            parameters[at] = genome_network.genes[GENE, at] = point[at]
            genome_network.genes[RATE, at], chain[_BY_SHARE, at], chain[_BY_PEAK_BELOW, at] = 1.0, 1.0, 0.0
        else:
            floor, width, pushed = _interval(space, genes, genome_network, at - first)
            set_peak(space, genome_network, at - first, floor + point[at] * width)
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
def begin(space: Space, genes: Genes, genome_network: GenomeNetwork, workspace: np.ndarray) -> Refinement:
    """Set up a descent from the genome's own values, within the bounds on each weight and peak."""
    parameters = genome_network.network.parameters
    descent, first = make_descent(workspace, len(parameters)), len(parameters) - len(genome_network.peaks)
    vectors = descent.vectors
    for at in range(len(parameters)):
        if at < first:
            rule = at - space.outputs
            sign = (
                weight_sign(space, genes, genes.rules[rule])
                if 0 <= rule < len(genome_network.network.premises)
                else 0
            )
            vectors[LOWER, at], vectors[UPPER, at] = -MAX_WEIGHT * (sign <= 0), MAX_WEIGHT * (sign >= 0)
            vectors[TRIAL, at], vectors[STRIDE, at] = parameters[at], WEIGHT_STEP
        else:
            floor, width, _ = _interval(space, genes, genome_network, at - first)
            vectors[LOWER, at], vectors[UPPER, at], vectors[STRIDE, at] = 0.0, 1.0, PEAK_STEP
            vectors[TRIAL, at] = min(
                max((genome_network.genes[GENE, at] - floor) / (width + 1e-12), 0.0), 1.0
            )
            if space.prior.frozen:
                vectors[LOWER, at] = vectors[UPPER, at] = vectors[TRIAL, at]
    refinement = Refinement(
        genome_network, descent, take_floats(workspace, 2 * len(parameters)).reshape(2, len(parameters))
    )
    _place(space, genes, refinement, vectors[TRIAL])
    return refinement


@compiled
def step(space: Space, genes: Genes, refinement: Refinement, loss: float, rows: Rows, fresh: bool) -> float:
    """Take one step from the loss, gradient and Hessian that the network holds. Returns the gain still expected."""
    network = refinement.genome_network.network
    cost = penalise(space, genes, refinement.genome_network, loss, rows, fresh)
    _by_shares(refinement.chain, network.gradient)
    if fresh:
        _hessian_by_shares(refinement.chain, network.hessian)
    expected = advance(refinement.descent, cost, network.gradient, network.hessian, fresh)
    _place(space, genes, refinement, refinement.descent.vectors[TRIAL])
    return expected


@vectorised
def finish(space: Space, genes: Genes, refinement: Refinement) -> float:
    """Write the best point back and return its cost. Unused peaks return to their initial positions if they can."""
    _place(space, genes, refinement, refinement.descent.vectors[POINT])
    peaks, parameters = refinement.genome_network.peaks, refinement.genome_network.genes[GENE]
    first, peak = len(parameters) - len(peaks), len(peaks) - 1
    for output in range(space.outputs):
        genes.biases[output] = parameters[output]
    for rule in range(len(refinement.genome_network.network.premises)):
        genes.rules[rule, WEIGHT] = parameters[space.outputs + rule]
    while peak >= 0:
        feature = peaks[peak, 0]
        partition, terms = genes.partitions[feature], int(genes.partitions[feature, 0])
        own_bounds, ceiling = space.peak_bounds[feature, terms], 1e30
        for term in range(terms - 1, -1, -1):
            if peak >= 0 and peaks[peak, 0] == feature and peaks[peak, 1] == term:
                partition[1 + term] = parameters[first + peak]
                peak -= 1
            else:
                partition[1 + term] = min(own_bounds[term, INITIAL], ceiling + own_bounds[term, SPACING])
            ceiling = partition[1 + term] - own_bounds[term, SPACING]
        settle_peaks(space, feature, partition)
    return refinement.descent.state[VALUE]


@vectorised
def switch_off_idle_rules(genes: Genes) -> tuple[int, bool]:
    """Clear the rules that have no weight. Returns the number of conditions before, and whether any rule went."""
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
    """Run the descent and return the cost. `effort` holds the last three arguments of `refine`."""
    passes, curvature, cost_to_beat = effort
    for number in range(passes):
        fresh = number % HESSIAN_EVERY == 0
        loss, total = accumulate(
            refinement.genome_network.network, rows, (curvature + 1e-3) * fresh, aggregation
        )
        curvature = total if fresh else curvature
        expected = step(space, genes, refinement, loss, rows, fresh)
        cost = refinement.descent.state[VALUE]
        if (
            expected < (TOLERANCE + TOLERANCE_PER_ROW * rows.total) / passes
            or cost - OPTIMISM * expected > cost_to_beat
        ):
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
    cost_to_beat: float,
) -> tuple[float, int, bool]:
    """Refine a repaired genome in place, with up to `passes` passes over the rows.

    It gives up as soon as the cost cannot be expected to get under `cost_to_beat`, as happens to most children.
    `curvature` is a guess at the loss's total curvature. Returns the cost, the number of conditions, and
    whether rules were left with no weight: those are switched off, and the genome needs repair again.
    """
    genes = genes_of(space, genome)
    refinement = begin(space, genes, to_network(space, genes, workspace), workspace)
    cost = descend(space, genes, refinement, rows, (passes, curvature, cost_to_beat), None)
    size, idle = switch_off_idle_rules(genes)
    return cost, size, idle
