"""From parents to refined children. This is the search's one entry into compiled code."""

from typing import NamedTuple

import numpy as np

from fuzzycore.compilation import compiled, entry, vectorised
from fuzzycore.genome.candidates import Scan, make_scan, take_residual
from fuzzycore.genome.layout import REQUIRED, WEIGHT, Genes, Space, clear, copy, count_rules, genes_of
from fuzzycore.genome.moves import add_rule, chance, cross, extend, regrain, revise_rule, shrink, uses
from fuzzycore.genome.refinement import refine
from fuzzycore.genome.repair import repair
from fuzzycore.kernel.rows import Rows

_EXTEND, _SHRINK, _SWAP, _REPLACE, _REGRAIN, _CROSS = range(6)
_NEGLIGIBLE_WEIGHT = 1e-5


class Brood(NamedTuple):
    genomes: np.ndarray  # the parents, which become the children
    mates: np.ndarray
    strengths: np.ndarray  # from 0 to 1: the chance of each further move before a child is judged
    costs: np.ndarray  # filled in
    sizes: np.ndarray  # filled in


class Effort(NamedTuple):
    tries: int  # moves from each parent, each from the best model so far; with none it is only refined
    passes: int  # over the rows, at most, in one refinement
    grow: bool  # whether every move must add conditions


@vectorised
def _draw_move(space: Space, genes: Genes, effort: Effort) -> int:
    move, draw = _EXTEND, chance()
    if count_rules(genes.rules) and not effort.grow:
        while move < _CROSS and draw > space.tuning[20 + move]:
            move, draw = move + 1, draw - space.tuning[20 + move]
    return move


@compiled
def _vary(space: Space, genes: Genes, mate: Genes, rows: Rows, scan: Scan, effort: Effort, move: int) -> None:
    """Make one move from a model whose residual `scan` holds."""
    if move == _EXTEND:
        extend(space, genes, rows, scan, int(space.tuning[26] if effort.grow else space.tuning[27]))
    elif move in (_SHRINK, _SWAP):
        shrink(space, genes, rows, scan)
    elif move == _REPLACE:
        revise_rule(space, genes, rows, scan, np.bool_(True))
    elif move == _REGRAIN:
        regrain(space, genes)
    else:
        cross(space, genes, mate)


@vectorised
def _lacking(space: Space, genes: Genes) -> int:
    """A required feature that no rule tests, or -1. The model with no rules is excused."""
    for feature in range(len(space.features)):
        if space.features[feature, REQUIRED] and count_rules(genes.rules) and not uses(genes, feature):
            return feature
    return -1


@vectorised
def _drop_idle_rules(genes: Genes) -> bool:
    dropped = False
    for rule in range(count_rules(genes.rules)):
        if abs(genes.rules[rule, WEIGHT]) < _NEGLIGIBLE_WEIGHT:
            clear(genes.rules[rule])
            dropped = True
    return dropped


@entry
def breed(space: Space, rows: Rows, brood: Brood, effort: Effort, bars: np.ndarray, seed: int) -> None:
    """Vary and refine each genome in place. `bars` holds, for each size, the cost that a child has to beat.

    A child that lacks a required feature costs infinity.
    """
    np.random.seed(seed)  # noqa: NPY002
    kept, changed = make_scan(space, rows), make_scan(space, rows)
    base, child = genes_of(space, np.empty(brood.genomes.shape[1])), genes_of(space, np.empty(brood.genomes.shape[1]))
    for member in range(len(brood.genomes)):
        copy(brood.genomes[member], base.genome)
        repair(space, base)
        mate, least, stale, curvature = genes_of(space, brood.mates[member]), np.inf, True, 0.0
        for _ in range(max(effort.tries, 1)):
            if stale:
                curvature, stale = take_residual(space, base, rows, kept), False
            copy(base.genome, child.genome)
            scan, more, move = kept, effort.tries > 0, _draw_move(space, child, effort)
            size = repair(space, child) if not more else 0
            while more:
                _vary(space, child, mate, rows, scan, effort, move)
                size = repair(space, child)
                more = move == _SWAP or chance() < 0.6 * brood.strengths[member]
                if more:
                    refine(space, child, rows, int(space.tuning[19]), curvature, np.inf)
                    take_residual(space, child, rows, changed)
                    scan, move = changed, _EXTEND if move == _SWAP else _draw_move(space, child, effort)
            for _ in range(space.max_rules * (effort.tries > 0)):
                if _lacking(space, child) < 0:
                    break
                add_rule(space, child, rows, scan, _lacking(space, child))
                size = repair(space, child)
            space.tuning[30] += 1
            cost = refine(space, child, rows, effort.passes, curvature, bars[size] + space.tuning[28])
            if _drop_idle_rules(child):
                size = repair(space, child)
                cost = refine(space, child, rows, effort.passes, curvature, bars[size] + space.tuning[28])
            if _lacking(space, child) >= 0:
                cost = np.inf
            if least == np.inf or cost - bars[size] < least:
                least, brood.costs[member], brood.sizes[member] = cost - bars[size], cost, size
                copy(child.genome, brood.genomes[member])
                if least < 0:
                    copy(child.genome, base.genome)
                    stale = True
