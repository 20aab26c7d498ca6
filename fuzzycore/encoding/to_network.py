"""From a repaired genome to the kernel's network."""

from typing import NamedTuple

import numpy as np

from fuzzycore.compilation import compiled, vectorised
from fuzzycore.encoding.layout import (
    CATEGORIES,
    MAX_TERMS,
    OUTPUT,
    WEIGHT,
    Genes,
    Space,
    category_at,
    code_at,
    count_rules,
    feature_at,
    rule_length,
    value_at,
)
from fuzzycore.training.blocks import BLOCK
from fuzzycore.training.network import (
    AMONG,
    END,
    FADING,
    FEATURE,
    FULL,
    KIND,
    RUN,
    START,
    Network,
    make_network,
)
from fuzzycore.training.workspace import make_workspace, release, take_floats, take_integers

GENE, RATE = range(2)  # the rows of `GenomeNetwork.genes`


class GenomeNetwork(NamedTuple):
    """A network, with the genes that its parameters came from."""

    network: Network
    peaks: np.ndarray  # (peaks, 2): the feature and term of each peak among the parameters, in rising order
    # (2, parameters). The network has a peak as a value, and the genome has it as a rank. These are the
    # parameters as the genome has them, and the network's derivatives by those.
    genes: np.ndarray


def workspace_for(space: Space) -> np.ndarray:
    """Enough workspace to evaluate and refine the largest model."""
    peaks = min(4 * space.max_conditions, MAX_TERMS * len(space.features))
    size = space.outputs + space.max_rules * (1 + space.tail) + peaks + 8
    squares, vectors = 64 * size * size, 32 * BLOCK * (size + space.longest_rule * space.max_rules)
    return make_workspace(squares + vectors + 256 * len(space.features))


@vectorised
def describe(space: Space, genes: Genes, feature: int, code: int, condition: np.ndarray) -> None:
    """Fill in one of the kernel's conditions, with corners as positions among the feature's own peaks."""
    condition[FEATURE] = feature
    if space.features[feature, CATEGORIES]:
        condition[KIND] = AMONG + (code & 1)
        for place in range(4):
            condition[START + place] = category_at(code, place)
        return
    first, last = code // 8, code % 8
    rises, falls = first > 0, last < genes.partitions[feature, 0] - 1
    condition[KIND] = RUN
    condition[START], condition[FULL] = (first - 1, first) if rises else (-1, -1)
    condition[FADING], condition[END] = (last, last + 1) if falls else (-1, -1)


@vectorised
def list_conditions(space: Space, genes: Genes, conditions: np.ndarray, premises: np.ndarray) -> int:
    """A condition that several rules share is listed once. Returns the length of the list."""
    count = 1
    for rule in range(len(premises)):
        for slot in range(premises.shape[1]):
            premises[rule, slot] = 0
        for slot in range(rule_length(genes.rules[rule])):
            feature = feature_at(genes.rules[rule], slot)
            describe(space, genes, feature, code_at(genes.rules[rule], slot), conditions[count])
            found, column = 1, 0
            while column <= END:
                same = conditions[found, column] == conditions[count, column]
                found, column = (found, column + 1) if same else (found + 1, 0)
            premises[rule, slot] = found
            count += found == count
    return count


@vectorised
def _list_peaks(conditions: np.ndarray, first: int, places: np.ndarray, peaks: np.ndarray) -> int:
    """Make parameters of the peaks that some condition has as a corner, and point the conditions at them."""
    for feature in range(len(places)):
        for term in range(MAX_TERMS):
            places[feature, term] = 0
    for condition in range(1, len(conditions)):
        for corner in range(START, END + 1):
            if conditions[condition, KIND] == RUN and conditions[condition, corner] >= 0:
                places[conditions[condition, FEATURE], conditions[condition, corner]] = 1
    count = 0
    for feature in range(len(places)):
        for term in range(MAX_TERMS):
            if places[feature, term]:
                places[feature, term], peaks[count, 0], peaks[count, 1] = first + count, feature, term
                count += 1
    for condition in range(1, len(conditions)):
        for corner in range(START, END + 1):
            if conditions[condition, KIND] == RUN and conditions[condition, corner] >= 0:
                conditions[condition, corner] = places[
                    conditions[condition, FEATURE], conditions[condition, corner]
                ]
    return count


@compiled
def to_network(space: Space, genes: Genes, workspace: np.ndarray) -> GenomeNetwork:
    """The network takes over the workspace, so only one lives at a time."""
    release(workspace)
    rules = count_rules(genes.rules)
    conditions = take_integers(workspace, rules * space.longest_rule + 2, END + 1)
    premises = take_integers(workspace, rules, space.longest_rule)
    count = list_conditions(space, genes, conditions, premises)
    return connect(space, genes, workspace, conditions[:count], premises, 0)


@compiled
def connect(
    space: Space, genes: Genes, workspace: np.ndarray, conditions: np.ndarray, premises: np.ndarray, more: int
) -> GenomeNetwork:
    """The network of these rules, with `more` parameters between the weights and the peaks for the caller to fill."""
    rules, places = len(premises), take_integers(workspace, len(space.features), MAX_TERMS)
    first, peaks = space.outputs + rules + more, take_integers(workspace, 4 * len(conditions), 2)
    peaks = peaks[: _list_peaks(conditions, first, places, peaks)]
    network = make_network(workspace, space.outputs, conditions, premises, first + len(peaks))
    for output in range(space.outputs):
        network.parameters[output] = genes.biases[output]
    for rule in range(rules):
        network.outputs[rule] = genes.rules[rule, OUTPUT]
        network.parameters[space.outputs + rule] = genes.rules[rule, WEIGHT]
    genome_network = GenomeNetwork(
        network,
        peaks,
        take_floats(workspace, 2 * len(network.parameters)).reshape(2, len(network.parameters)),
    )
    for peak in range(len(peaks)):
        set_peak(space, genome_network, peak, genes.partitions[peaks[peak, 0], 1 + peaks[peak, 1]])
    return genome_network


@vectorised
def set_peak(space: Space, genome_network: GenomeNetwork, peak: int, rank: float) -> None:
    at = len(genome_network.network.parameters) - len(genome_network.peaks) + peak
    genome_network.network.parameters[at], genome_network.genes[RATE, at] = value_at(
        space, genome_network.peaks[peak, 0], rank
    )
    genome_network.genes[GENE, at] = rank
