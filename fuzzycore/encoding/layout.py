"""The genome: the vector of numbers that encodes one rule base.

    fingerprint | a bias for each output | rule slots | a partition for each feature

A rule slot is (output, weight) and then (feature + 1, code) for each condition slot; feature 0 switches
the slot off. A partition is its number of terms (1 for categories) and then their peaks, as ranks
from 0 to 1: see `peak_bounds`.
Unused genes are 0. The fingerprint is a hash of the rules, by which duplicates are found. Forms of rule that do not
add up have further genes at the end of each rule slot: see `forms.tail`.
"""

from typing import NamedTuple

import numpy as np

from fuzzycore.compilation import compiled, vectorised

MAX_TERMS = 7
MAX_WEIGHT = 60.0
KNOTS = 65
OUTPUT, WEIGHT, CONDITIONS = range(3)
# The last axis of `Space.peak_bounds`. A peak starts at INITIAL and stays from LOW to HIGH. Two peaks are at
# least the difference of their SPACING apart.
INITIAL, LOW, HIGH, SPACING = range(4)
# The columns of `Space.features`. CATEGORIES is 0 for a number. Bit k of GRANULARITIES allows k terms.
# DIRECTION is 1 or -1 where the output must rise or fall with the feature.
CATEGORIES, GRANULARITIES, DIRECTION, REQUIRED = range(4)
# The code of a run of terms is 8 * first + last. That of a set of categories has a bit for "not", and
# above it up to four digits, each a category + 1.
DIGIT_BITS = 11


class Prior(NamedTuple):
    """The penalties that the search adds to a model's loss, in nats. See `cost`."""

    ridge: float  # the precision of the normal prior on a rule's weight
    stiffness: float  # the precision of that on a peak's shift, as a share of the outer peaks' distance
    condition: float  # for each condition
    two_sides: float  # extra, for a run of terms that is closed on both sides
    term: float  # extra, for each term of a condition's variable beyond two
    categories: float  # extra, times the log of the number of sets of categories to choose from
    conjunction: float  # extra, for each condition of a rule beyond its first
    variable: float  # for each variable used
    support: float  # the rows that a new rule must fire on
    frozen: bool = False  # whether refinement leaves the peaks where they are

    def weakened(self, factor: float) -> "Prior":
        """Each penalty times this factor."""
        names = [name for name in self._fields if name not in ("support", "frozen")]
        return self._replace(**{name: factor * getattr(self, name) for name in names})


class Space(NamedTuple):
    """The models that a genome can encode."""

    outputs: int  # the scores that rules add to
    max_rules: int
    max_conditions: int
    longest_rule: int
    features: np.ndarray  # (features, 4)
    peak_bounds: np.ndarray  # (features, MAX_TERMS + 1, MAX_TERMS, 4): by number of terms, then by term
    knots: np.ndarray  # (features, KNOTS): the standardised values at evenly spaced ranks
    prior: Prior
    tail: int = 0  # the genes of a rule slot after its conditions. The first is always 0.


def genome_length(space: Space) -> int:
    rules = space.max_rules * (CONDITIONS + 2 * space.longest_rule + space.tail)
    return 1 + space.outputs + rules + len(space.features) * (1 + MAX_TERMS)


def split(space: Space, genomes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Views of the biases, rule slots and partitions of one genome or of several."""
    first, lead = 1 + space.outputs, genomes.shape[:-1]
    last = genomes.shape[-1] - len(space.features) * (1 + MAX_TERMS)
    rules = genomes[..., first:last].reshape(*lead, space.max_rules, (last - first) // space.max_rules)
    return (
        genomes[..., 1:first],
        rules,
        genomes[..., last:].reshape(*lead, len(space.features), 1 + MAX_TERMS),
    )


def bounds(space: Space) -> tuple[np.ndarray, np.ndarray]:
    lower, upper = np.zeros(genome_length(space)), np.ones(genome_length(space))
    (low_bias, low_rules, _), (bias, rules, partitions) = (
        split(space, lower),
        split(space, upper),
    )
    low_bias[:], bias[:] = -MAX_WEIGHT, MAX_WEIGHT
    low_rules[:, WEIGHT], rules[:, WEIGHT] = -MAX_WEIGHT, MAX_WEIGHT
    rules[:, OUTPUT] = space.outputs
    rules[:, CONDITIONS::2] = len(space.features) + 1
    rules[:, CONDITIONS + 1 :: 2] = 2 ** (4 * DIGIT_BITS + 1) if space.features[:, CATEGORIES].any() else 64
    tail = CONDITIONS + 2 * space.longest_rule
    rules[:, tail:] = max(MAX_WEIGHT, len(space.features) + 1)
    low_rules[:, tail + 1 :] = -MAX_WEIGHT
    partitions[:, 0] = MAX_TERMS + 1
    return lower, upper


class Genes(NamedTuple):
    """`split` for compiled code."""

    genome: np.ndarray
    biases: np.ndarray
    rules: np.ndarray
    partitions: np.ndarray


@compiled
def genes_of(space: Space, genome: np.ndarray) -> Genes:
    first, last = 1 + space.outputs, len(genome) - len(space.features) * (1 + MAX_TERMS)
    rules = genome[first:last].reshape(space.max_rules, CONDITIONS + 2 * space.longest_rule + space.tail)
    return Genes(genome, genome[1:first], rules, genome[last:].reshape(len(space.features), 1 + MAX_TERMS))


@vectorised
def value_at(space: Space, feature: int, rank: float) -> tuple[float, float]:
    """The standardised value that a rank stands for, and its derivative by the rank."""
    place = rank * (KNOTS - 1)
    knot = min(max(int(place), 0), KNOTS - 2)
    width = space.knots[feature, knot + 1] - space.knots[feature, knot]
    return space.knots[feature, knot] + (place - knot) * width, width * (KNOTS - 1)


@vectorised
def feature_at(rule: np.ndarray, slot: int) -> int:
    """The feature that a condition slot tests, or -1."""
    return int(rule[CONDITIONS + 2 * slot]) - 1


@vectorised
def code_at(rule: np.ndarray, slot: int) -> int:
    return int(rule[CONDITIONS + 2 * slot + 1])


@vectorised
def set_condition(rule: np.ndarray, slot: int, feature: int, code: int) -> None:
    rule[CONDITIONS + 2 * slot], rule[CONDITIONS + 2 * slot + 1] = feature + 1, code


@vectorised
def rule_length(rule: np.ndarray) -> int:
    """In a repaired genome, the slots that are on come first."""
    length = 0
    while CONDITIONS + 2 * length < len(rule) and rule[CONDITIONS + 2 * length]:
        length += 1
    return length


@vectorised
def count_rules(rules: np.ndarray) -> int:
    count = 0
    while count < len(rules) and rules[count, CONDITIONS]:
        count += 1
    return count


@vectorised
def category_at(code: int, place: int) -> int:
    """One of the four categories that a code can name, or -1."""
    return (code >> (1 + DIGIT_BITS * place)) % (1 << DIGIT_BITS) - 1


@vectorised
def copy(source: np.ndarray, target: np.ndarray) -> None:
    """Slice assignment, which would take seconds longer to compile."""
    for at in range(len(source)):
        target[at] = source[at]


@vectorised
def clear(genes: np.ndarray) -> None:
    for at in range(len(genes)):
        genes[at] = 0
