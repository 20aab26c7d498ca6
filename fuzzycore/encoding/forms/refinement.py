"""Refinement and residuals for rules that do not add up. `encoding.refinement` has those for rules that do."""

import numpy as np

from fuzzycore.compilation import entry, vectorised
from fuzzycore.encoding.forms.least_squares import solve_conclusions
from fuzzycore.encoding.forms.tail import Tail, tidy
from fuzzycore.encoding.forms.to_network import GENE, LEAST, MOST, PARAMETER, STEP, to_aggregating_network
from fuzzycore.encoding.layout import Genes, Space, count_rules, genes_of
from fuzzycore.encoding.refinement import begin, descend, switch_off_idle_rules
from fuzzycore.encoding.residual import Residual, fill_residual
from fuzzycore.training.blocks import Rows
from fuzzycore.training.quasi_newton import LOWER, STRIDE, TRIAL, UPPER
from fuzzycore.training.workspace import release, take_floats


@vectorised
def _tidy(space: Space, tail: Tail, genes: Genes, workspace: np.ndarray) -> tuple[int, int]:
    release(workspace)
    return tidy(space, tail, genes, take_floats(workspace, genes.rules.shape[1]))


@entry
def refine_kind(
    space: Space, tail: Tail, genome: np.ndarray, rows: Rows, workspace: np.ndarray, effort: tuple
) -> tuple[float, int, bool]:
    """Like `refine`, whose last three arguments are in `effort`. A Mamdani rule keeps its nearest word."""
    genes = genes_of(space, genome)
    conditions, slopes = _tidy(space, tail, genes, workspace)
    genome_network, aggregation, links = to_aggregating_network(space, tail, genes, workspace)
    refinement = begin(space, genes, genome_network, workspace)
    vectors = refinement.descent.vectors
    for link in range(len(links)):
        at = int(links[link, PARAMETER])
        vectors[LOWER, at], vectors[UPPER, at] = links[link, LEAST], links[link, MOST]
        vectors[STRIDE, at] = links[link, STEP]
    for at in range((1 + count_rules(genes.rules)) * (tail.word_step > 0)):
        vectors[LOWER, at] = vectors[UPPER, at] = vectors[TRIAL, at]
        vectors[STRIDE, at] = 1e-6
    stated = slopes * (space.prior.condition + space.prior.two_sides)
    cost = stated + descend(
        space, genes, refinement, rows, (effort[0], effort[1], effort[2] - stated), aggregation
    )
    for link in range(len(links)):
        genome[int(links[link, GENE])] = genome_network.network.parameters[int(links[link, PARAMETER])]
    return cost, conditions + slopes, space.outputs > 1 and switch_off_idle_rules(genes)[1]


@entry
def residual_or_conclusions(
    space: Space,
    tail: Tail,
    genome: np.ndarray,
    rows: Rows,
    residual: Residual,
    workspace: np.ndarray,
    choice: tuple | None,
    solving: bool,
) -> float:
    """Tidy a repaired genome, then either `take_residual` or `solve_conclusions`, which returns the new size.

    One entry does both, since each entry has the whole forward pass optimised again. A classifier has no
    `choice`, and so does not compile the least squares.
    """
    genes = genes_of(space, genome)
    _tidy(space, tail, genes, workspace)
    aggregating = to_aggregating_network(space, tail, genes, workspace)
    if choice is not None:  # noqa: SIM102 (numba leaves out a branch only for so plain a test)
        if solving:
            solve_conclusions(space, tail, genes, aggregating, rows, workspace, choice)
            conditions, slopes = _tidy(space, tail, genes, workspace)
            return conditions + slopes
    return fill_residual(space, aggregating.genome_network.network, rows, residual, aggregating.aggregation)
