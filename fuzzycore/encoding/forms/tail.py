"""The further genes of a rule that does not add up. They stand at the end of its slot, as its *tail*.

    0 | strength | (feature + 1, slope) for each slope | (feature + 1, mark, first, second) for each set

A set is the membership function of the rule's condition on that feature. It holds a Gaussian's centre and log width,
or a type-2 term's blur: the width of its footprint of uncertainty. The mark says which run of terms a Gaussian came
from, so that it starts afresh when a mutation replaces that run. Mutations copy and clear whole slots and know nothing
of tails, which `tidy` repairs afterwards.
"""

from typing import NamedTuple

import numpy as np

from fuzzycore.compilation import vectorised
from fuzzycore.encoding.layout import (
    CATEGORIES,
    CONDITIONS,
    WEIGHT,
    Genes,
    Space,
    clear,
    code_at,
    copy,
    count_rules,
    feature_at,
    rule_length,
    value_at,
)
from fuzzycore.training.aggregation import WIDTH_UNIT

STRAIGHT, SCATTER, TYPE2 = range(3)
OWNER, MARK, FIRST, SECOND, SET_GENES = range(5)
WORDS = 7
STRENGTHS, LOG_WIDTHS, BLURS = (-3.0, 3.0), (-2.5, 0.8), (0.1, 0.7)
_HALF_HEIGHT = float(np.sqrt(2 * np.log(2)))  # how many widths from its centre a Gaussian is at one half


class Tail(NamedTuple):
    slopes: int  # the most in one conclusion
    sets: int  # STRAIGHT, SCATTER or TYPE2
    lead: float  # the log of a new rule's strength, where the default's is 1
    # A Mamdani output's words peak at even steps, in standardised units. Other kinds have no step.
    first_word: float = 0.0
    word_step: float = 0.0


def tail_length(tail: Tail, longest_rule: int) -> int:
    return 2 + 2 * tail.slopes + SET_GENES * longest_rule * (tail.sets != STRAIGHT)


@vectorised
def strength_gene(space: Space) -> int:
    return CONDITIONS + 2 * space.longest_rule + 1


@vectorised
def slope_gene(space: Space, number: int) -> int:
    """Where in a rule slot a slope's feature stands. Its value follows."""
    return strength_gene(space) + 1 + 2 * number


@vectorised
def set_gene(space: Space, tail: Tail, slot: int) -> int:
    """Where in a tidy rule slot the set of a condition begins."""
    return slope_gene(space, tail.slopes) + SET_GENES * slot


@vectorised
def gene_of(space: Space, genes: Genes, rule: int, gene: int) -> int:
    """Where a gene of a rule slot stands in the genome."""
    return 1 + space.outputs + rule * genes.rules.shape[1] + gene


@vectorised
def same_set(genome: np.ndarray, one: int, other: int) -> bool:
    """Whether the sets that begin at two genes are equal."""
    return (
        genome[one + OWNER] == genome[other + OWNER]
        and genome[one + FIRST] == genome[other + FIRST]
        and genome[one + SECOND] == genome[other + SECOND]
    )


@vectorised
def within(value: float, ends: tuple[float, float]) -> float:
    return min(max(value, ends[0]), ends[1])


@vectorised
def extent(space: Space, feature: int) -> tuple[float, float]:
    return space.knots[feature, 0], space.knots[feature, -1]


@vectorised
def _gaussian_like(space: Space, feature: int, partition: np.ndarray, code: int) -> tuple[float, float]:
    """The centre and log width of the Gaussian that is at one half where a run of terms is."""
    first, last, terms = code // 8, code % 8, int(partition[0])
    left = value_at(space, feature, (partition[max(first, 1)] + partition[first + 1]) / 2)[0]
    right = value_at(space, feature, (partition[last + 1] + partition[min(last + 2, terms)]) / 2)[0]
    centre = left if first == 0 else right if last == terms - 1 else (left + right) / 2
    return centre, np.log(max(centre - left, right - centre) / (_HALF_HEIGHT * WIDTH_UNIT))


@vectorised
def _tidy_sets(space: Space, tail: Tail, genes: Genes, rule: np.ndarray, old: np.ndarray) -> None:
    for slot in range(rule_length(rule)):
        feature, at = feature_at(rule, slot), set_gene(space, tail, slot)
        if space.features[feature, CATEGORIES]:
            continue
        mark, first, second = 0, 0.3, 0.0
        if tail.sets == SCATTER:
            mark = code_at(rule, slot)
            first, second = _gaussian_like(space, feature, genes.partitions[feature], mark)
        for other in range(set_gene(space, tail, 0), len(old), SET_GENES):
            if old[other + OWNER] == feature + 1 and old[other + MARK] == mark:
                first, second = old[other + FIRST], old[other + SECOND]
        rule[at + OWNER], rule[at + MARK], rule[at + SECOND] = feature + 1, mark, within(second, LOG_WIDTHS)
        rule[at + FIRST] = within(first, extent(space, feature) if tail.sets == SCATTER else BLURS)


@vectorised
def _tidy_slopes(space: Space, tail: Tail, rule: np.ndarray, old: np.ndarray, most: int) -> int:
    kept = 0
    for number in range(tail.slopes):
        feature = int(old[slope_gene(space, number)]) - 1
        valid = kept < most and 0 <= feature < len(space.features) and not space.features[feature, CATEGORIES]
        for earlier in range(kept):
            valid &= rule[slope_gene(space, earlier)] != feature + 1
        if valid:
            at = slope_gene(space, kept)
            rule[at], rule[at + 1], kept = feature + 1, old[slope_gene(space, number) + 1], kept + 1
    return kept


@vectorised
def nearest_word(tail: Tail, value: float) -> float:
    word = within(np.floor((value - tail.first_word) / tail.word_step + 0.5), (0.0, WORDS - 1.0))
    return tail.first_word + tail.word_step * word


@vectorised
def tidy(space: Space, tail: Tail, genes: Genes, spare: np.ndarray) -> tuple[int, int]:
    """Make the tails of a repaired genome valid. Returns its numbers of conditions and of slopes."""
    rules, conditions, slopes, strength = count_rules(genes.rules), 0, 0, strength_gene(space)
    for number in range(rules):
        conditions += rule_length(genes.rules[number])
    bias = genes.biases[0]
    if tail.word_step:
        genes.biases[0] = nearest_word(tail, bias)
    for number in range(rules):
        rule = genes.rules[number]
        copy(rule, spare)
        clear(rule[strength - 1 :])
        rule[strength] = 0.0 if space.outputs > 1 else within(spare[strength], STRENGTHS)
        slopes += _tidy_slopes(space, tail, rule, spare, space.max_conditions - conditions - slopes)
        if tail.sets != STRAIGHT:
            _tidy_sets(space, tail, genes, rule, spare)
        if tail.word_step:
            rule[WEIGHT] = nearest_word(tail, bias + rule[WEIGHT]) - genes.biases[0]
    return conditions, slopes
