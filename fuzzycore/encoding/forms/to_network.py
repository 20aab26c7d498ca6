"""From a tidy genome to the kernel's network and aggregation."""

from typing import NamedTuple

import numpy as np

from fuzzycore.compilation import compiled, vectorised
from fuzzycore.encoding.forms.tail import (
    BLURS,
    FIRST,
    LOG_WIDTHS,
    OWNER,
    SCATTER,
    SECOND,
    STRENGTHS,
    TYPE2,
    Tail,
    extent,
    gene_of,
    same_set,
    set_gene,
    slope_gene,
    strength_gene,
)
from fuzzycore.encoding.layout import MAX_WEIGHT, Genes, Space, code_at, count_rules, feature_at, rule_length
from fuzzycore.encoding.to_network import GenomeNetwork, connect, describe, list_conditions
from fuzzycore.training.aggregation import Aggregation, make_aggregation
from fuzzycore.training.network import END, FEATURE, GAUSSIAN, KIND, START
from fuzzycore.training.workspace import release, take_floats, take_integers

# The columns of `AggregatingNetwork.links`: a gene, its parameter, that one's bounds and its longest step.
GENE, PARAMETER, LEAST, MOST, STEP = range(5)


class AggregatingNetwork(NamedTuple):
    genome_network: GenomeNetwork
    aggregation: Aggregation
    links: np.ndarray  # for each gene of the tails that is refined. Genes may share a parameter.


@vectorised
def _link(link: np.ndarray, gene: int, parameter: int, ends: tuple[float, float], step: float) -> None:
    link[GENE], link[PARAMETER], link[LEAST], link[MOST], link[STEP] = gene, parameter, ends[0], ends[1], step


@vectorised
def _list_gaussians(
    space: Space, tail: Tail, genes: Genes, conditions: np.ndarray, premises: np.ndarray
) -> int:
    """`list_conditions` for a scatter partition. For now a Gaussian's START is where its set begins."""
    count = 1
    for number in range(len(premises)):
        rule = genes.rules[number]
        for slot in range(premises.shape[1]):
            premises[number, slot] = 0
        for slot in range(rule_length(rule)):
            describe(space, genes, feature_at(rule, slot), code_at(rule, slot), conditions[count])
            at, found = gene_of(space, genes, number, set_gene(space, tail, slot)), count
            if genes.genome[at + OWNER]:
                conditions[count, KIND], conditions[count, START], found = GAUSSIAN, at, 1
                while conditions[found, KIND] != GAUSSIAN or not same_set(
                    genes.genome, conditions[found, START], at
                ):
                    found += 1
            premises[number, slot] = found
            count += found == count
    return count


@compiled
def to_aggregating_network(
    space: Space, tail: Tail, genes: Genes, workspace: np.ndarray
) -> AggregatingNetwork:
    """Parameters between the weights and the peaks: an average's strengths, the slopes, then the sets."""
    release(workspace)
    rules, longest = count_rules(genes.rules), space.longest_rule
    conditions, premises = (
        take_integers(workspace, rules * longest + 2, END + 1),
        take_integers(workspace, rules, longest),
    )
    if tail.sets == SCATTER:
        conditions = conditions[: _list_gaussians(space, tail, genes, conditions, premises)]
    else:
        conditions = conditions[: list_conditions(space, genes, conditions, premises)]
    links = take_floats(workspace, 5 * rules * space.tail).reshape(rules * space.tail, 5)
    slopes, blurs = (
        take_integers(workspace, rules * tail.slopes, 2),
        take_floats(workspace, len(space.features)).view(np.int64),
    )
    first, count, sloped = space.outputs + rules, 0, 0
    for rule in range(0 if space.outputs > 1 else rules):
        _link(links[count], gene_of(space, genes, rule, strength_gene(space)), first + count, STRENGTHS, 1.0)
        count += 1
    for rule in range(rules):
        for number in range(tail.slopes):
            at = gene_of(space, genes, rule, slope_gene(space, number))
            if genes.genome[at]:
                slopes[sloped, 0], slopes[sloped, 1] = rule, int(genes.genome[at]) - 1
                _link(links[count], at + 1, first + count, (-MAX_WEIGHT, MAX_WEIGHT), 4.0)
                count, sloped = count + 1, sloped + 1
    following = first + count
    for condition in range(1, len(conditions)):
        blurs[conditions[condition, FEATURE]] = 0
        if conditions[condition, KIND] == GAUSSIAN:
            conditions[condition, START], following = following, following + 2
    for rule in range(rules * (tail.sets == SCATTER or tail.sets == TYPE2)):
        for slot in range(longest):
            at = gene_of(space, genes, rule, set_gene(space, tail, slot))
            feature = int(genes.genome[at + OWNER]) - 1
            if feature >= 0 and tail.sets == SCATTER:
                centre = conditions[premises[rule, slot], START]
                _link(links[count], at + FIRST, centre, extent(space, feature), 0.15)
                _link(links[count + 1], at + SECOND, centre + 1, LOG_WIDTHS, 0.5)
                count += 2
            elif feature >= 0:
                if not blurs[feature]:
                    blurs[feature], following = following, following + 1
                _link(links[count], at + FIRST, blurs[feature], BLURS, 0.2)
                count += 1
    genome_network = connect(space, genes, workspace, conditions, premises, following - first)
    for at in range(count - 1, -1, -1):
        genome_network.network.parameters[int(links[at, PARAMETER])] = genes.genome[int(links[at, GENE])]
    aggregation = make_aggregation(
        workspace, genome_network.network, 1 + (tail.sets == TYPE2), tail.lead, slopes[:sloped], blurs
    )
    return AggregatingNetwork(genome_network, aggregation, links[:count])
