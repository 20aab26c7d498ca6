"""What `genome.refinement` and `genome.residual` do for the default, for the other kinds."""

import numpy as np

from fuzzycore.compilation import entry, vectorised
from fuzzycore.encoding.forms.linear import solve_conclusions
from fuzzycore.encoding.forms.tail import Form, tidy
from fuzzycore.encoding.forms.to_network import GENE, LEAST, MOST, PARAMETER, STEP, wire_blend
from fuzzycore.encoding.layout import Genes, Space, count_rules, genes_of
from fuzzycore.encoding.refinement import begin, descend, switch_off_idle_rules
from fuzzycore.encoding.residual import Residual, fill_residual
from fuzzycore.training.blocks import Rows
from fuzzycore.training.quasi_newton import LOWER, STRIDE, TRIAL, UPPER
from fuzzycore.training.workspace import reals, vacate


@vectorised
def _tidy(space: Space, form: Form, genes: Genes, room: np.ndarray) -> tuple[int, int]:
    vacate(room)
    return tidy(space, form, genes, reals(room, genes.rules.shape[1]))


@entry
def refine_kind(
    space: Space, form: Form, genome: np.ndarray, rows: Rows, room: np.ndarray, effort: tuple
) -> tuple[float, int, bool]:
    """`refine`, with its passes, curvature and bar in `effort`. A Mamdani rule keeps its nearest word."""
    genes = genes_of(space, genome)
    conditions, slopes = _tidy(space, form, genes, room)
    wired, blend, links = wire_blend(space, form, genes, room)
    refinement = begin(space, genes, wired, room)
    vectors = refinement.descent.vectors
    for link in range(len(links)):
        at = int(links[link, PARAMETER])
        vectors[LOWER, at], vectors[UPPER, at] = links[link, LEAST], links[link, MOST]
        vectors[STRIDE, at] = links[link, STEP]
    for at in range((1 + count_rules(genes.rules)) * (form.word_step > 0)):
        vectors[LOWER, at] = vectors[UPPER, at] = vectors[TRIAL, at]
        vectors[STRIDE, at] = 1e-6
    stated = slopes * (space.prior.condition + space.prior.two_sides)
    cost = stated + descend(space, genes, refinement, rows, (effort[0], effort[1], effort[2] - stated), blend)
    for link in range(len(links)):
        genome[int(links[link, GENE])] = wired.network.parameters[int(links[link, PARAMETER])]
    return cost, conditions + slopes, space.classify and switch_off_idle_rules(genes)[1]


@entry
def survey(
    space: Space,
    form: Form,
    genome: np.ndarray,
    rows: Rows,
    residual: Residual,
    room: np.ndarray,
    choice: tuple | None,
    solving: bool,
) -> float:
    """Tidy a repaired genome, then either `take_residual` or `solve_conclusions`, which returns the new size.

    One entry does both, since each entry has the whole forward pass optimised again. A classifier has no
    `choice`, and so does not compile the least squares.
    """
    genes = genes_of(space, genome)
    _tidy(space, form, genes, room)
    blended = wire_blend(space, form, genes, room)
    if choice is not None:  # noqa: SIM102 (numba leaves out a branch only for so plain a test)
        if solving:
            solve_conclusions(space, form, genes, blended, rows, room, choice)
            conditions, slopes = _tidy(space, form, genes, room)
            return conditions + slopes
    return fill_residual(space, blended.wired.network, rows, residual, blended.blend)
