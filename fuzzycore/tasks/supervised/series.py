"""Recognise a time series that the user has not declared, and validate on its latest rows."""

import logging
from dataclasses import replace

import numpy as np

from fuzzycore.data.dependence import neighbours_agree
from fuzzycore.data.folds import latest_fold, time_blocks
from fuzzycore.hyperparameters import PILOT_CONDITIONS, PILOT_ROWS
from fuzzycore.tasks.supervised.examples import Examples
from fuzzycore.tasks.supervised.learner import Learner
from fuzzycore.tasks.supervised.options import SupervisedOptions

log = logging.getLogger(__name__)


def validated_as_series(examples: Examples, settings: SupervisedOptions) -> Examples:
    """The examples with their latest rows held out, if neighbours by some date share their errors.

    Random folds would then score each row by its neighbours. Outcomes that are alike only through a season or
    another column are no such case, so the errors are those of a quick model.
    """
    if not examples.dates:
        return examples
    target, errors = examples.target, None
    outcomes = np.atleast_2d(examples.truth.T)[:1]
    if target.classes:
        outcomes = outcomes == np.arange(len(target.classes))[:, None]
    for name, times in examples.dates.items():
        if not neighbours_agree(times, outcomes.astype(float)):
            continue
        errors = _pilot_errors(examples, settings) if errors is None else errors
        if neighbours_agree(times, errors) and np.nanmin(times) < np.nanmax(times):
            log.warning(
                "Rows that are close in %r share their errors, so the latest fifth is held out for validation. "
                "Set --folds 5 if new rows will be no later than these.",
                name,
            )
            # Rows without a date count as the earliest.
            times = np.nan_to_num(times, nan=np.nanmin(times))
            fold = latest_fold(times)
            return replace(examples, fold=fold, block=time_blocks(times, fold), is_dependent=True)
    return examples


def _pilot_errors(examples: Examples, settings: SupervisedOptions) -> np.ndarray:
    options = SupervisedOptions(max_conditions=PILOT_CONDITIONS)
    learner, rng = Learner(examples, options), np.random.default_rng(settings.seed)
    variation = learner.form.variation(
        learner.rows(examples.take(np.arange(len(examples.truth))[:PILOT_ROWS]))
    )
    variation.prepare()
    genome = learner.forward_selection(variation, None, rng)[-1].genome
    scores = variation.scores(genome, learner.rows(examples))[:, : len(examples.truth)]
    loss, truth = learner.loss, examples.truth
    return (loss.targets(truth) - loss.expected(scores)) * loss.exposures(truth)
