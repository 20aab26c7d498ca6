"""What the search minimises, in nats: the rows' negative log likelihood plus a prior that penalises complexity.

The prior matters on small tables, where it keeps weights modest and terms simple. On large ones the rows outweigh it.
"""

import numpy as np

from fuzzycore.compilation import vectorised
from fuzzycore.encoding.layout import (
    CATEGORIES,
    INITIAL,
    Genes,
    Space,
    category_at,
    code_at,
    count_rules,
    feature_at,
    rule_length,
)
from fuzzycore.encoding.to_network import GENE, RATE, GenomeNetwork
from fuzzycore.training.blocks import Rows


@vectorised
def dispersion(rows: Rows, loss: float) -> float:
    """What the loss is divided by to give a log likelihood, such as the variance of a normal error."""
    return min(max(2 * loss / rows.total, rows.loss.least_dispersion), rows.loss.most_dispersion)


@vectorised
def selection_penalty(space: Space, feature: int, code: int, terms: int) -> float:
    """A condition that was chosen from many alternatives fits noise more easily, so it has to gain more."""
    categories = space.features[feature, CATEGORIES]
    if not categories:
        return space.prior.two_sides * (code // 8 > 0 and code % 8 < terms - 1) + space.prior.term * (
            terms - 2
        )
    choices = 1.0
    for place in range(4):
        if category_at(code, place) >= 0:
            choices *= (categories - place) / (place + 1)
    return space.prior.categories * np.log(choices / 2)


@vectorised
def _structure(space: Space, genes: Genes) -> float:
    """The penalties for the variables and conditions, which refinement cannot change."""
    cost = 0.0
    for feature in range(len(space.features) * (space.prior.variable > 0)):
        cost += space.prior.variable * (genes.partitions[feature, 0] > 0)
    for number in range(count_rules(genes.rules)):
        rule = genes.rules[number]
        for slot in range(rule_length(rule)):
            feature = feature_at(rule, slot)
            cost += space.prior.condition + selection_penalty(
                space, feature, code_at(rule, slot), int(genes.partitions[feature, 0])
            )
            cost += space.prior.conjunction * (slot > 0)
    return cost


@vectorised
def penalise(
    space: Space, genes: Genes, genome_network: GenomeNetwork, loss: float, rows: Rows, with_hessian: bool
) -> float:
    """Turn the kernel's sums into the cost and its derivatives by the genes, in place."""
    parameters, rates = genome_network.genes[GENE], genome_network.genes[RATE]
    gradient, hessian = genome_network.network.gradient, genome_network.network.hessian
    scale, first = 1 / dispersion(rows, loss), len(parameters) - len(genome_network.peaks)
    cost = scale * loss - 0.5 * rows.total * np.log(scale)
    for at in range(len(parameters)):
        centre, strength = 0.0, space.prior.ridge if at >= space.outputs else 1e-3
        if at >= first:
            feature = genome_network.peaks[at - first, 0]
            terms = int(genes.partitions[feature, 0])
            own_bounds = space.peak_bounds[feature, terms]
            centre = own_bounds[genome_network.peaks[at - first, 1], INITIAL]
            strength = space.prior.stiffness / (own_bounds[terms - 1, INITIAL] - own_bounds[0, INITIAL]) ** 2
        cost += 0.5 * strength * (parameters[at] - centre) ** 2
        gradient[at] = scale * rates[at] * gradient[at] + strength * (parameters[at] - centre)
        if with_hessian:
            for other in range(len(parameters)):
                hessian[at, other] *= scale * rates[at] * rates[other]
            hessian[at, at] += strength
    return cost + _structure(space, genes)
