"""Resamples of the rows, nested in the folds, and the models that forward selection finds on each."""

import numpy as np

from fuzzycore.hyperparameters import (
    EXTRA_PENALTIES,
    FOLDS_LEFT_OUT,
    RESAMPLE_FEATURE_CHANCE,
    RESAMPLE_PASSES,
    RESAMPLE_PROPOSALS,
    RESAMPLE_SHARE,
)
from fuzzycore.tasks.supervised.learner import Learner
from fuzzycore.tasks.task import Members


def folds_left_out(learner: Learner, number: int) -> np.ndarray:
    """The folds that a resample has no row of. Each run of as many resamples as folds leaves every fold out alike."""
    folds = learner.folds
    order = np.random.default_rng([learner.random_seed, number // folds, 0]).permutation(folds)
    return np.roll(order, -number)[: max(1, round(FOLDS_LEFT_OUT * folds))]


def search_resample(learner: Learner, number: int) -> Members:
    """One forward selection, and its best step under each of EXTRA_PENALTIES. So each is no larger than the last."""
    examples, rng = learner.examples, np.random.default_rng([learner.random_seed, number, 1])
    rows = np.flatnonzero(~np.isin(examples.fold, folds_left_out(learner, number)))
    count = int(np.ceil(RESAMPLE_SHARE * len(examples.fold)))
    chosen = np.sort(rng.permutation(rows)[:count])
    variation = learner.form.variation(learner.rows(examples.take(chosen)))
    variation.selection_proposals, variation.selection_passes = RESAMPLE_PROPOSALS, RESAMPLE_PASSES
    variation.score_test.chances[:] *= RESAMPLE_FEATURE_CHANCE
    genomes, sizes, costs = map(np.array, zip(*learner.forward_selection(variation, None, rng), strict=True))
    steps = Members(genomes, np.column_stack([learner.errors(variation, costs), sizes]))
    return steps.take(np.argmin(costs + np.outer(EXTRA_PENALTIES, sizes), axis=1))
