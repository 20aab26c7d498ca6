"""A scatter partition is kept distinct: sets that are alike become one, and so do rules that then test the same."""

import numpy as np
from numpy import float32

from fuzzycore.audit.similarity import BOUNDS
from fuzzycore.compilation import entry, vectorised
from fuzzycore.encoding.forms.tail import (
    FIRST,
    OWNER,
    SECOND,
    SET_GENES,
    Tail,
    extent,
    gene_of,
    same_set,
    set_gene,
)
from fuzzycore.encoding.layout import (
    OUTPUT,
    Genes,
    Space,
    clear,
    code_at,
    count_rules,
    feature_at,
    genes_of,
    rule_length,
)
from fuzzycore.training.aggregation import gaussian
from fuzzycore.training.blocks import BLOCK
from fuzzycore.training.elementary import ZERO
from fuzzycore.training.workspace import release, take_blocks, take_floats

# A little under what an audit allows, since the printed numbers are rounded.
_TOO_ALIKE = BOUNDS[1] - 0.03


@vectorised
def _similarity(one: np.ndarray, other: np.ndarray) -> float32:
    both, either = ZERO, float32(1e-9)
    for at in range(BLOCK):
        both += min(one[at], other[at])
        either += max(one[at], other[at])
    return both / either


@vectorised
def _most_alike(space: Space, genome: np.ndarray, sets: np.ndarray, degrees: np.ndarray) -> tuple[int, int]:
    """Where the two sets begin that are most alike over their variable's range, or -1 if none are too alike."""
    pair, most, grid = (-1, -1), float32(_TOO_ALIKE), degrees[len(sets)]
    for number in range(len(sets)):
        at = sets[number]
        low, high = extent(space, int(genome[at + OWNER]) - 1)
        for point in range(BLOCK):
            grid[point] = low + (point + 0.5) * (high - low) / BLOCK
        gaussian(genome[at + FIRST], genome[at + SECOND], grid, degrees[number])
        for earlier in range(number):
            if genome[sets[earlier] + OWNER] == genome[at + OWNER] and not same_set(
                genome, sets[earlier], at
            ):
                alike = _similarity(degrees[earlier], degrees[number])
                if alike > most:
                    pair, most = (sets[earlier], at), alike
    return pair


@vectorised
def _test_the_same(space: Space, tail: Tail, genes: Genes, one: int, other: int) -> bool:
    first, second = genes.rules[one], genes.rules[other]
    same = first[OUTPUT] == second[OUTPUT] and rule_length(first) == rule_length(second)
    for slot in range(rule_length(first)):
        at = set_gene(space, tail, slot)
        same &= feature_at(first, slot) == feature_at(second, slot)
        if first[at + OWNER]:
            same &= same_set(genes.genome, gene_of(space, genes, one, at), gene_of(space, genes, other, at))
        else:
            same &= code_at(first, slot) == code_at(second, slot)
    return same


@entry
def merge(space: Space, tail: Tail, genome: np.ndarray, workspace: np.ndarray) -> bool:
    """Returns whether anything was merged. If so, the genome needs repair and refinement again."""
    release(workspace)
    genes = genes_of(space, genome)
    rules, count, merged = count_rules(genes.rules), 0, False
    sets = take_floats(workspace, rules * space.longest_rule).view(np.int64)
    for rule in range(rules):
        for gene in range(set_gene(space, tail, 0), genes.rules.shape[1], SET_GENES):
            if genes.rules[rule, gene + OWNER]:
                sets[count] = gene_of(space, genes, rule, gene)
                count += 1
    degrees = take_blocks(workspace, count + 1)
    while True:
        one, other = _most_alike(space, genome, sets[:count], degrees)
        if one < 0:
            break
        centre = (genome[one + FIRST] + genome[other + FIRST]) / 2
        width, merged = (genome[one + SECOND] + genome[other + SECOND]) / 2, True
        for at in sets[:count]:
            if at != one and at != other and (same_set(genome, at, one) or same_set(genome, at, other)):
                genome[at + FIRST], genome[at + SECOND] = centre, width
        for at in (one, other):
            genome[at + FIRST], genome[at + SECOND] = centre, width
    for rule in range(rules - 1, 0, -1):
        for earlier in range(rule):
            if _test_the_same(space, tail, genes, earlier, rule):
                clear(genes.rules[rule])
                merged = True
    return merged
