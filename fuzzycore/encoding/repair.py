"""Any vector within the bounds becomes a valid model here, so limits and readability hold by construction."""

import numpy as np

from fuzzycore.compilation import compiled, entry, vectorised
from fuzzycore.encoding.layout import (
    CATEGORIES,
    DIGIT_BITS,
    DIRECTION,
    GRANULARITIES,
    HIGH,
    LOW,
    MAX_TERMS,
    MAX_WEIGHT,
    OUTPUT,
    SPACING,
    WEIGHT,
    Genes,
    Space,
    category_at,
    clear,
    code_at,
    copy,
    feature_at,
    genes_of,
    genome_length,
    rule_length,
    set_condition,
)
from fuzzycore.training.workspace import make_workspace, release, take_floats

NO_SIGN = 2


@vectorised
def nearest_granularity(space: Space, feature: int, terms: int) -> int:
    """The most terms up to `terms` that a feature allows, or else the fewest that it does."""
    allowed, nearest = space.features[feature, GRANULARITIES], 0
    for count in range(2, MAX_TERMS + 1):
        if allowed >> count & 1 and (count <= terms or not nearest):
            nearest = count
    return nearest


@vectorised
def joint_sign(sign: int, direction: int, code: int, terms: int) -> int:
    """The sign that a rule's weight needs (0 for any) once it has this run of terms, or NO_SIGN.

    Degrees are never negative, so a rule is monotone everywhere if its run is open on one side and
    its weight has the matching sign.
    """
    if not direction:
        return sign
    needed = direction * ((code % 8 == terms - 1) - (code // 8 == 0))
    return needed if needed and sign in (0, needed) else NO_SIGN


@vectorised
def weight_sign(space: Space, genes: Genes, rule: np.ndarray) -> int:
    """With more than two classes a rule only speaks for its class, so its weight is positive."""
    sign = int(space.outputs > 1)
    for slot in range(rule_length(rule)):
        feature = feature_at(rule, slot)
        terms = int(genes.partitions[feature, 0])
        sign = joint_sign(sign, space.features[feature, DIRECTION], code_at(rule, slot), terms)
    return sign


@vectorised
def _valid_categories(code: int, categories: int) -> int:
    """The same set in rising order, or -1 if it names none or all. Of two categories, "not" is the other."""
    valid, named, last = 0, 0, -1
    for _ in range(4):
        following = categories
        for place in range(4):
            category = (category_at(code, place) + 1) % (categories + 1) - 1
            if last < category < following:
                following = category
        if following < categories:
            valid, named, last = valid | (following + 1) << (1 + DIGIT_BITS * named), named + 1, following
    if not 0 < named < categories:
        return -1
    return (2 - last) << 1 if categories == 2 and code & 1 else valid | code & 1


@vectorised
def _valid_run(code: int, terms: int) -> int:
    first, last = min(code // 8 % 8, terms - 1), min(code % 8, terms - 1)
    return -1 if abs(last - first) == terms - 1 else 8 * min(first, last) + max(first, last)


@vectorised
def _repair_rule(space: Space, genes: Genes, rule: np.ndarray, most: int) -> int:
    """Keep up to `most` valid conditions on different features, in order of feature. Returns how many."""
    length, sign = 0, int(space.outputs > 1)
    for slot in range(space.longest_rule):
        feature, code = min(feature_at(rule, slot), len(space.features) - 1), code_at(rule, slot)
        set_condition(rule, slot, -1, 0)
        if feature < 0 or length == most:
            continue
        needed = sign
        if space.features[feature, CATEGORIES]:
            code = _valid_categories(code, space.features[feature, CATEGORIES])
        else:
            terms = nearest_granularity(space, feature, int(genes.partitions[feature, 0]))
            genes.partitions[feature, 0] = terms
            code = _valid_run(code, terms)
            needed = joint_sign(sign, space.features[feature, DIRECTION], code, terms)
        place, repeated = 0, False
        for earlier in range(length):
            place += feature_at(rule, earlier) < feature
            repeated |= feature_at(rule, earlier) == feature
        if code < 0 or repeated or needed == NO_SIGN:
            continue
        for later in range(length, place, -1):
            set_condition(rule, later, feature_at(rule, later - 1), code_at(rule, later - 1))
        set_condition(rule, place, feature, code)
        length, sign = length + 1, needed
    rule[OUTPUT] = min(int(rule[OUTPUT]), space.outputs - 1)
    rule[WEIGHT] = min(max(rule[WEIGHT], 0.0 if sign > 0 else -MAX_WEIGHT), 0.0 if sign < 0 else MAX_WEIGHT)
    return length


@vectorised
def settle_peaks(space: Space, feature: int, partition: np.ndarray) -> None:
    """Move each peak into its bounds, and far enough above the one before."""
    terms = int(partition[0])
    own_bounds = space.peak_bounds[feature, terms]
    for term in range(MAX_TERMS):
        floor = (
            partition[term] + own_bounds[term, SPACING] - own_bounds[term - 1, SPACING]
            if term
            else own_bounds[0, LOW]
        )
        peak = min(max(partition[1 + term], floor, own_bounds[term, LOW]), own_bounds[term, HIGH])
        partition[1 + term] = peak if term < terms else 0.0


@vectorised
def _fingerprint(space: Space, genes: Genes, rule: np.ndarray) -> int:
    """A hash of a rule without its weight."""
    mixed = int(rule[OUTPUT]) + 1
    for slot in range(rule_length(rule)):
        feature = feature_at(rule, slot)
        terms = 0 if space.features[feature, CATEGORIES] else int(genes.partitions[feature, 0])
        for part in (feature, code_at(rule, slot), terms):
            mixed = (mixed ^ mixed >> 29 ^ part) * 0x2545F4914F6CDD1D
    return mixed >> 24 & (1 << 40) - 1


@compiled
def repair(space: Space, genes: Genes, workspace: np.ndarray) -> int:
    """Bring a genome to the canonical form of its model. Returns its number of conditions."""
    release(workspace)
    rules, marks, used = (
        genes.rules,
        take_floats(workspace, space.max_rules),
        take_floats(workspace, len(space.features)),
    )
    clear(used)
    kept, size, fingerprint = 0, 0, 0
    for rule in range(len(rules)):
        length = _repair_rule(space, genes, rules[rule], space.max_conditions - size)
        if length:
            marks[kept], duplicate = _fingerprint(space, genes, rules[rule]), 0
            while marks[duplicate] != marks[kept]:
                duplicate += 1
            if duplicate < kept:
                rules[duplicate, WEIGHT] = min(
                    max(rules[duplicate, WEIGHT] + rules[rule, WEIGHT], -MAX_WEIGHT), MAX_WEIGHT
                )
            else:
                for slot in range(length):
                    used[feature_at(rules[rule], slot)] = 1
                copy(rules[rule], rules[kept])
                kept, size, fingerprint = kept + 1, size + length, fingerprint + int(marks[kept])
        if kept <= rule:
            clear(rules[rule])
    for feature in range(len(used)):
        if used[feature] and not space.features[feature, CATEGORIES]:
            settle_peaks(space, feature, genes.partitions[feature])
        else:
            clear(genes.partitions[feature])
            genes.partitions[feature, 0] = used[feature]
    genes.genome[0] = fingerprint % (1 << 40) / (1 << 40)
    return size


@entry
def _repair_each(space: Space, genomes: np.ndarray, length: int, workspace: np.ndarray) -> None:
    for at in range(len(genomes)):
        repair(space, genes_of(space, genomes[at, :length]), workspace)


def repair_all(space: Space, genomes: np.ndarray) -> None:
    """Repair genomes in place, for a task that varies them in Python. Genes after the rule base are left alone."""
    _repair_each(
        space,
        genomes,
        genome_length(space),
        make_workspace(8 * (space.max_rules + len(space.features)) + 256),
    )
