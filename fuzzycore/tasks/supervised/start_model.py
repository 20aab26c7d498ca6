"""Encode any model's rules as a genome, so that a search can start from them."""

import numpy as np

from fuzzycore.encoding.features import Feature
from fuzzycore.encoding.layout import (
    CONDITIONS,
    DIGIT_BITS,
    GRANULARITIES,
    INITIAL,
    MAX_TERMS,
    OUTPUT,
    WEIGHT,
    genome_length,
    split,
)
from fuzzycore.encoding.peak_bounds import values_at
from fuzzycore.errors import InputError
from fuzzycore.model.degrees import condition_degrees
from fuzzycore.model.model import Model
from fuzzycore.model.rule import CATEGORIES_PER_CONDITION, Condition
from fuzzycore.tasks.supervised.learner import Learner

_ROWS = 2000  # on which conditions are compared
_VOTE = 2.0  # a rule's weight for its class, until refinement sets it


def seed_genome(learner: Learner, model: Model) -> np.ndarray:
    """The rules that cover most rows come first, and one that is too long keeps its narrowest conditions."""
    space, examples, problem = learner.space, learner.examples, learner.form.problem
    if set(model.classes) != set(problem.classes):
        raise InputError(
            f"The model to start from predicts {list(model.classes) or 'numbers'}, "
            f"and {problem.target!r} is taken as {list(problem.classes) or 'numbers'}."
        )
    genome, values = np.zeros(genome_length(space)), examples.values[:_ROWS]
    _, slots, partitions = split(space, genome)
    features = {
        each.variable.name: (at, each)
        for at, each in enumerate(problem.features)
        if each.variable.is_category or not each.members
    }
    for slot, rule in zip(slots, sorted(model.rules, key=lambda rule: -rule.covers), strict=False):
        tests = []
        for condition in rule.conditions:
            at, feature = features.get(condition.variable.name, (0, None))
            if feature and feature.variable.is_category == condition.variable.is_category:
                column = values[:, feature.position]
                if feature.members:
                    tests.append((at, *_among(condition, feature, column)))
                else:
                    peaks = _partition(learner, at, len(condition.variable.terms), partitions[at])
                    tests.append((at, *_most_similar_run(condition, feature, column, peaks)))
        tests = sorted(tests, key=lambda test: test[2].mean())[: space.longest_rule]
        slot[CONDITIONS : CONDITIONS + 2 * len(tests)] = [n for at, code, _ in tests for n in (at + 1, code)]
        if rule.label is None:
            firing = np.prod([np.ones(len(values)), *(degrees for *_, degrees in tests)], axis=0) + 1e-12
            loss, truth = problem.loss, examples.truth[:_ROWS]
            mean = np.average(loss.targets(truth)[0], weights=firing * loss.exposures(truth))
            slot[WEIGHT] = mean - loss.expected(np.zeros(1)).item()
        elif space.outputs > 1:
            slot[OUTPUT], slot[WEIGHT] = problem.classes.index(rule.label), _VOTE
        else:
            slot[WEIGHT] = _VOTE if problem.classes.index(rule.label) else -_VOTE
    if not slots[:, CONDITIONS].any():
        raise InputError("The model to start from has no rule on a column that this search uses.")
    return genome


def _partition(learner: Learner, feature: int, wanted: int, genes: np.ndarray) -> np.ndarray:
    """Give a feature the allowed number of terms that is nearest to the model's. Returns the peaks' values."""
    allowed = learner.space.features[feature, GRANULARITIES]
    terms = min((n for n in range(2, MAX_TERMS + 1) if allowed >> n & 1), key=lambda n: abs(n - wanted))
    genes[0], genes[1:] = terms, learner.space.peak_bounds[feature, terms, :, INITIAL]
    return values_at(learner.space.knots[feature], genes[1 : 1 + terms])


def _most_similar_run(
    condition: Condition, feature: Feature, column: np.ndarray, peaks: np.ndarray
) -> tuple[int, np.ndarray]:
    """The code and the degrees of the run of terms that is most similar to a condition on these rows."""
    wanted, terms = condition_degrees([condition], np.ascontiguousarray(column))[0], len(peaks)
    each = np.array([np.interp(feature.encode(column), peaks, term) for term in np.eye(terms)])
    runs = [(first, last) for first in range(terms) for last in range(first, terms - (first == 0))]
    degrees = np.array([each[first : last + 1].sum(axis=0) for first, last in runs])
    both, either = np.minimum(degrees, wanted).sum(axis=1), np.maximum(degrees, wanted).sum(axis=1)
    best = int((both / (either + 1e-12)).argmax())
    return 8 * runs[best][0] + runs[best][1], degrees[best]


def _among(condition: Condition, feature: Feature, column: np.ndarray) -> tuple[int, np.ndarray]:
    """The code and the degrees of a condition on categories, which are matched by name."""
    names = [None if at is None else feature.variable.categories[at] for at in feature.members]
    named = [condition.variable.categories[at] for at in condition.members] + [None] * condition.missing
    codes = [at for at, name in enumerate(names) if name in named][:CATEGORIES_PER_CONDITION]
    code = sum((at + 1) << (1 + DIGIT_BITS * place) for place, at in enumerate(codes))
    return code + condition.negated, np.isin(feature.encode(column), codes) ^ condition.negated
