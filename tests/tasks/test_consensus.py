from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from made_tables import coordinator_for, searched, table

from fuzzycore.tasks.supervised.consensus import Consensus
from fuzzycore.tasks.supervised.resamples import folds_left_out, search_resample
from islands.archipelago.island import run_epoch
from islands.archipelago.resampling import RESAMPLING_ISLANDS, consensus_size, resample_numbers


def consensus_of(learner):
    return Consensus(learner, (search_resample(learner, number).genomes for number in range(20)))


@pytest.mark.parametrize("folds", [2, 5, 7, 20])
def test_the_first_resamples_leave_out_every_fold(folds):
    learner = coordinator_for(folds=folds).task.learner
    left_out = [set(folds_left_out(learner, number)) for number in range(consensus_size(0))]
    assert set.union(*left_out) == set(range(folds)) and all(len(each) < folds for each in left_out)


def test_every_resample_is_searched_once_and_in_time():
    numbers = []
    for epoch in range(60):
        numbers += [each for island in range(RESAMPLING_ISLANDS) for each in resample_numbers(epoch, island)]
        assert numbers == list(range(len(numbers))) and consensus_size(epoch) <= len(numbers)
    assert len(numbers) == consensus_size(59) == 180


def test_a_folds_outcomes_do_not_reach_the_consensus_that_its_search_is_fitted_to():
    learners = [coordinator_for("ill", folds=5).task.learner for _ in range(2)]
    examples = learners[1].examples
    learners[1].examples = replace(
        examples, truth=np.where(examples.fold == 2, 1 - examples.truth, examples.truth)
    )
    first, second = (consensus_of(learner).means for learner in learners)
    assert (first[3] == second[3]).all() and (first[0] != second[0]).any()


def test_the_consensus_is_nearer_the_truth_than_its_resamples():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(400, 8))
    frame = pl.DataFrame(x).with_columns(y=x.sum(axis=1) + rng.normal(0, 2, 400))
    learner = coordinator_for("y", frame, folds=5).task.learner
    truth, variation = learner.examples.values.sum(axis=1), learner.variation(None)

    def error(scores):
        return np.std(learner.loss.answers(scores[0, :400]) - truth)

    alone = [
        error(variation.scores(search_resample(learner, at).genomes[0], variation.rows)) for at in range(5)
    ]
    assert error(consensus_of(learner).means[0, 0]) < 0.75 * np.mean(alone)


def test_the_order_of_arrival_changes_nothing_when_the_consensus_grows():
    options = {"frame": table("ill", 80), "epochs": 12, "islands": 2, "generations": 1, "max_conditions": 6}
    coordinator, waiting = coordinator_for(**options), []
    while not coordinator.finished:
        waiting += iter(coordinator.next_request, None)
        coordinator.receive(run_epoch(coordinator.task, waiting.pop()))
    assert len(coordinator.state.resamples) == 64
    assert coordinator.front().rows == searched(**options).front().rows


def test_a_pure_interaction_survives_the_consensus():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(1600, 8))
    frame = pl.DataFrame(x).with_columns(y=(x[:, 0] > 0) ^ (x[:, 1] > 0) ^ (rng.random(1600) < 0.1))
    front, new = searched("y", frame[:600], folds=5).front(), frame[600:]
    assert np.mean(front[front.pick].predict(new) == new["y"].to_numpy()) > 0.8
