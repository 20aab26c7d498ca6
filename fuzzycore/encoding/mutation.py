"""Mutation and crossover: changes to a model's rules, guided by the score test."""

from enum import IntEnum

import numpy as np

from fuzzycore.compilation import compiled, entry, vectorised
from fuzzycore.encoding.layout import (
    CATEGORIES,
    INITIAL,
    MAX_TERMS,
    OUTPUT,
    REQUIRED,
    WEIGHT,
    Genes,
    Space,
    clear,
    code_at,
    copy,
    count_rules,
    feature_at,
    genes_of,
    rule_length,
    set_condition,
)
from fuzzycore.encoding.repair import nearest_granularity, repair
from fuzzycore.encoding.score_test import (
    BEST_CODE,
    BEST_FEATURE,
    BEST_GAIN,
    BEST_TERMS,
    BEST_WEIGHT,
    Request,
    ScoreTest,
    best_condition,
    chance,
    fire,
    moments,
)
from fuzzycore.hyperparameters import (
    ADD_MATES_RULE_CHANCE,
    BRANCH_CHANCE,
    FURTHER_CONDITION_CHANCE,
    LENGTHEN_CHANCE,
    MATES_WEIGHT_SHARE,
    NEW_WEIGHT_SHARE,
    OTHER_CLASS_CHANCE,
    REMOVE_RULE_CHANCE,
    WEIGHT_STEP,
)
from fuzzycore.training.blocks import Rows
from fuzzycore.training.workspace import release, take_floats

NONE, FIRST, ADDED, REMOVED = -1, 0, 1, -1


class Mutation(IntEnum):
    NONE = 0  # repair only
    EXTEND = 1  # add a condition or a rule
    SHRINK = 2  # remove a condition or a rule
    REPLACE = 3  # exchange a condition for a better one
    REPARTITION = 4  # give a variable another number of terms
    CROSS = 5  # take a rule from the mate
    LONG_RULE = 6  # add a rule of the greatest length allowed


@vectorised
def below(count: int) -> int:
    """A random integer from 0 up to, but not including, `count`."""
    return int(chance() * count)


@vectorised
def uses(genes: Genes, feature: int) -> int:
    """How many conditions test the feature."""
    count = 0
    for rule in range(count_rules(genes.rules)):
        for slot in range(rule_length(genes.rules[rule])):
            count += feature_at(genes.rules[rule], slot) == feature
    return count


@vectorised
def _start_partition(space: Space, feature: int, terms: int, partition: np.ndarray) -> None:
    partition[0] = terms
    for term in range(terms):
        partition[1 + term] = space.peak_bounds[feature, terms, term, INITIAL]


@vectorised
def _remove_condition(rule: np.ndarray, slot: int) -> None:
    last = rule_length(rule) - 1
    set_condition(rule, slot, feature_at(rule, last), code_at(rule, last))
    set_condition(rule, last, NONE, 0)


@vectorised
def _lengthen(
    space: Space, genes: Genes, rows: Rows, score_test: ScoreTest, rule: np.ndarray, request: Request
) -> float:
    """Give a rule its best next condition. Returns the gain expected, which is very low if there is none."""
    if rule_length(rule) == space.longest_rule or not best_condition(
        space, genes, rows, score_test, rule, request
    ):
        return -1e30
    feature = int(score_test.best[BEST_FEATURE])
    set_condition(rule, rule_length(rule), feature, int(score_test.best[BEST_CODE]))
    if not genes.partitions[feature, 0]:
        _start_partition(space, feature, int(score_test.best[BEST_TERMS]), genes.partitions[feature])
    # A Newton step overshoots where the model is nearly certain, so it starts no further than this.
    stride = WEIGHT_STEP + abs(request.replaced)
    rule[WEIGHT] = min(max(score_test.best[BEST_WEIGHT], -stride), stride)
    return score_test.best[BEST_GAIN]


@vectorised
def _worst_fitted_output(score_test: ScoreTest) -> int:
    """Draw an output, each with a chance in proportion to its absolute residuals."""
    chosen, total = 0, 0.0
    for output in range(len(score_test.residual.misfit)):
        total += score_test.residual.misfit[output]
        if chance() * total < score_test.residual.misfit[output]:
            chosen = output
    return chosen


@vectorised
def _offset_bias(
    space: Space, genes: Genes, rows: Rows, score_test: ScoreTest, rule: np.ndarray, first: int, way: int
) -> float:
    """Shift the bias for a rule that is added (`way` 1) or removed (-1), so that the mean score stays.

    The rule's firing stays in `score_test` from `first` on. Returns its summed variance.
    """
    fire(space, genes, rows, score_test, rule, first)
    mean, variance = moments(score_test, int(rule[OUTPUT]), first, first)
    genes.biases[int(rule[OUTPUT])] -= way * rule[WEIGHT] * mean
    return variance


@vectorised
def add_rule(space: Space, genes: Genes, rows: Rows, score_test: ScoreTest, only: int, steps: int) -> float:
    """A new rule of at least `steps` conditions, from scratch or branching off some conditions of another.

    Returns its gain for each condition.
    """
    count = count_rules(genes.rules)
    if count == space.max_rules:
        return -1e30
    rule, anchored = genes.rules[count], False
    if count and only < 0 and steps == 1 and chance() < BRANCH_CHANCE:
        copy(genes.rules[below(count)], rule)
        while rule_length(rule) == space.longest_rule or (rule_length(rule) > 1 and chance() < 0.5):
            _remove_condition(rule, below(rule_length(rule)))
        anchored = chance() < 0.5
        if chance() < OTHER_CLASS_CHANCE:
            rule[OUTPUT] = _worst_fitted_output(score_test)
    else:
        rule[OUTPUT] = _worst_fitted_output(score_test)
        while only < 0 and steps < space.longest_rule and chance() < FURTHER_CONDITION_CHANCE:
            steps += 1
    gain = 0.0
    for _ in range(steps):
        gain += _lengthen(space, genes, rows, score_test, rule, Request(0.0, anchored, only, NONE, NONE))
    rule[WEIGHT] *= NEW_WEIGHT_SHARE
    _offset_bias(space, genes, rows, score_test, rule, FIRST, ADDED)
    return gain / max(rule_length(rule), 1)


@vectorised
def revise_rule(space: Space, genes: Genes, rows: Rows, score_test: ScoreTest, replace: bool) -> float:
    """Give a rule one more condition, or another in place of one. Returns the gain expected."""
    count = count_rules(genes.rules)
    rule = genes.rules[below(count)]
    for _ in range(0 if replace else 4):
        if rule_length(rule) == space.longest_rule:
            rule = genes.rules[below(count)]
    _offset_bias(space, genes, rows, score_test, rule, len(rows.values), REMOVED)
    feature, code = NONE, NONE
    if replace:
        slot = below(rule_length(rule))
        feature, code = feature_at(rule, slot), code_at(rule, slot)
        if uses(genes, feature) == 1:
            clear(genes.partitions[feature])
        _remove_condition(rule, slot)
    gain = _lengthen(space, genes, rows, score_test, rule, Request(rule[WEIGHT], False, NONE, feature, code))
    _offset_bias(space, genes, rows, score_test, rule, FIRST, ADDED)
    return gain


@compiled
def extend(
    space: Space,
    genes: Genes,
    rows: Rows,
    score_test: ScoreTest,
    workspace: np.ndarray,
    proposals: int,
    steps: int,
) -> None:
    """Make several proposals for a new condition or rule, and keep the one with the greatest expected gain."""
    release(workspace)
    draft, best = (
        genes_of(space, take_floats(workspace, len(genes.genome))),
        take_floats(workspace, len(genes.genome)),
    )
    copy(genes.genome, best)
    most = -1e20
    for _ in range(proposals):
        copy(genes.genome, draft.genome)
        if count_rules(genes.rules) and steps == 1 and chance() < LENGTHEN_CHANCE:
            gain = revise_rule(space, draft, rows, score_test, False)
        else:
            gain = add_rule(space, draft, rows, score_test, NONE, steps)
        if gain > most:
            most = gain
            copy(draft.genome, best)
    copy(best, genes.genome)


@vectorised
def shrink(space: Space, genes: Genes, rows: Rows, score_test: ScoreTest, proposals: int) -> None:
    """Take out one condition or a whole rule, from the least important of a few rules."""
    count = count_rules(genes.rules)
    chosen, least = genes.rules[0], 1e30
    for _ in range(1 + below(proposals + 1)):
        rule = genes.rules[below(count)]
        worth = (
            rule[WEIGHT] ** 2
            * _offset_bias(space, genes, rows, score_test, rule, FIRST, 0)
            / rule_length(rule)
        )
        if worth < least:
            chosen, least = rule, worth
    _offset_bias(space, genes, rows, score_test, chosen, len(rows.values), REMOVED)
    if chance() < REMOVE_RULE_CHANCE or least < 2 * space.prior.condition or rule_length(chosen) == 1:
        clear(chosen)
        return
    _remove_condition(chosen, below(rule_length(chosen)))
    variance = _offset_bias(space, genes, rows, score_test, chosen, FIRST, 0)
    kept = moments(score_test, int(chosen[OUTPUT]), FIRST, len(rows.values))[1] / (variance + 1e-9)
    chosen[WEIGHT] *= min(max(kept, 0.05), 1.0)
    _offset_bias(space, genes, rows, score_test, chosen, FIRST, ADDED)


@vectorised
def _nearest_ramp(source: np.ndarray, ramp: int, target: np.ndarray) -> int:
    """The ramp of one partition nearest to a ramp of another. Ramp k joins the peaks k - 1 and k."""
    chosen, least = 1, 1e30
    for other in range(1, int(target[0])):
        distance = abs(target[other] - source[ramp]) + abs(target[other + 1] - source[ramp + 1])
        if distance < least:
            chosen, least = other, distance
    return chosen


@vectorised
def _translate(code: int, source: np.ndarray, target: np.ndarray, carry_peaks: bool) -> int:
    """The run in `target` that is most like a run in `source`."""
    first, last = 0, int(target[0]) - 1
    if code // 8:
        first = _nearest_ramp(source, code // 8, target)
        if carry_peaks:
            target[first], target[first + 1] = source[code // 8], source[code // 8 + 1]
    if code % 8 < source[0] - 1:
        last = max(_nearest_ramp(source, code % 8 + 1, target) - 1, first)
        if carry_peaks and last < target[0] - 1:
            target[last + 1], target[last + 2] = source[code % 8 + 1], source[code % 8 + 2]
    return 8 * first + last


@vectorised
def repartition(space: Space, genes: Genes, workspace: np.ndarray) -> None:
    """Give a variable another number of terms, and keep its conditions as they are as far as that allows."""
    rule = genes.rules[below(count_rules(genes.rules))]
    feature = feature_at(rule, below(rule_length(rule)))
    if space.features[feature, CATEGORIES]:
        return
    partition, old = genes.partitions[feature], take_floats(workspace, 1 + MAX_TERMS)
    copy(partition, old)
    terms = 2 + below(MAX_TERMS - 2)
    _start_partition(
        space, feature, nearest_granularity(space, feature, terms + (terms >= old[0])), partition
    )
    for number in range(count_rules(genes.rules)):
        rule = genes.rules[number]
        for slot in range(rule_length(rule)):
            if feature_at(rule, slot) == feature:
                set_condition(rule, slot, feature, _translate(code_at(rule, slot), old, partition, True))


@vectorised
def cross(space: Space, genes: Genes, mate: Genes) -> None:
    """Take one of the mate's rules, in this model's own terms, beside the others or in place of one."""
    count, offered = count_rules(genes.rules), count_rules(mate.rules)
    if not offered:
        return
    beside = count < space.max_rules and (not count or chance() < ADD_MATES_RULE_CHANCE)
    rule = genes.rules[count if beside else below(count)]
    copy(mate.rules[below(offered)], rule)
    rule[WEIGHT] *= MATES_WEIGHT_SHARE
    for slot in range(rule_length(rule)):
        feature = feature_at(rule, slot)
        theirs, ours = mate.partitions[feature], genes.partitions[feature]
        if not ours[0]:
            copy(theirs, ours)
        elif ours[0] != theirs[0]:
            set_condition(rule, slot, feature, _translate(code_at(rule, slot), theirs, ours, False))


@entry
def mutate(
    space: Space,
    genome: np.ndarray,
    mate: np.ndarray,
    rows: Rows,
    score_test: ScoreTest,
    workspace: np.ndarray,
    mutation: int,
    proposals: int,
    seed: int,
) -> int:
    """Change a repaired genome, whose residual `score_test` holds, and repair it. Returns its number of conditions.

    With Mutation.NONE it only repairs, and takes any genome.
    """
    np.random.seed(seed)  # noqa: NPY002
    genes = genes_of(space, genome)
    if mutation == Mutation.NONE:
        pass
    elif mutation == Mutation.EXTEND or mutation == Mutation.LONG_RULE or not count_rules(genes.rules):
        extend(
            space,
            genes,
            rows,
            score_test,
            workspace,
            proposals,
            space.longest_rule if mutation == Mutation.LONG_RULE else 1,
        )
    elif mutation == Mutation.SHRINK:
        shrink(space, genes, rows, score_test, proposals)
    elif mutation == Mutation.REPLACE:
        revise_rule(space, genes, rows, score_test, True)
    elif mutation == Mutation.REPARTITION:
        repartition(space, genes, workspace)
    else:
        cross(space, genes, genes_of(space, mate))
    size = repair(space, genes, workspace)
    for feature in range(len(space.features) * (mutation != Mutation.NONE)):
        if space.features[feature, REQUIRED] and not uses(genes, feature):
            add_rule(space, genes, rows, score_test, feature, 1)
            size = repair(space, genes, workspace)
    return size
