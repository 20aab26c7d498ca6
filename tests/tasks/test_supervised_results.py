import numpy as np
import polars as pl
import pytest
from made_tables import coordinator_for, ramp, searched

from fuzzycore import InputError
from fuzzycore.decision.pick import by_validation
from fuzzycore.tasks.supervised.calibration import Calibration


def rows_of(count, *models):
    names = "conditions", "expected_accuracy", "expected_log_loss"
    return [dict(zip(names, model, strict=True)) | {"held_out_rows": count} for model in models]


def test_the_largest_model_of_a_noisy_table_is_not_too_sure():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(2200, 30))
    frame = pl.DataFrame(x).with_columns(y=rng.logistic(size=2200) < x[:, 0] - 1)
    model, new = searched("y", frame[:200], folds=5).front()[-1], frame[200:]
    chances = model.predict_proba(new)[np.arange(2000), new["y"].to_numpy().astype(int)]
    # The true probabilities score 0.53, and the classes' shares 0.61.
    assert model.n_rules and -np.log(chances).mean() < 0.58


def test_scores_twice_too_sure_keep_half_their_strength():
    rng = np.random.default_rng(0)
    odds = rng.normal(0, 2, 20_000)
    frame = pl.DataFrame({"odds": odds, "y": rng.logistic(size=20_000) < odds})
    learner = coordinator_for("y", frame).task.learner
    true = learner.examples.values[learner.validated, 0] * np.array([[0], [1]])
    assert Calibration(learner).share(2 * true) == pytest.approx(0.5, abs=0.04)
    assert Calibration(learner).share(true / 2) == 1


def test_a_rare_pattern_is_proposed_whole_among_doubtful_rows():
    rng = np.random.default_rng(0)
    x = rng.random((8, 60_000))
    rare = (x[5] > 0.9) & (x[6] > 0.9) & (x[7] < 0.1)
    y = (rng.logistic(size=60_000) < 7 * ramp(x[0], 0.25, 0.75) - 7) | rare
    learner = coordinator_for("y", pl.DataFrame(x.T).with_columns(y=y)).task.learner
    variation = learner.variation(None)
    parent = next(step for step in learner.forward_selection(variation, None, rng) if step.size)
    child = min(
        (variation.with_exception(parent, learner.loss.expected, rng) for _ in range(4)),
        key=lambda child: child.cost,
    )
    rules = learner.form.model(child.genome, 0.5).rules
    tested = [{each.variable.name for each in rule.conditions} for rule in rules]
    assert {"column_5", "column_6", "column_7"} in tested


def test_a_small_gain_in_loss_is_picked_on_many_rows_though_it_hardly_moves_the_accuracy():
    plain = (0, 0.7, 0.6), (5, 0.92, 0.19)
    assert by_validation(rows_of(100_000, *plain, (8, 0.9201, 0.1895))) == 2
    assert by_validation(rows_of(100_000, *plain, (8, 0.9201, 0.18995))) == 1
    assert by_validation(rows_of(1000, *plain, (8, 0.9201, 0.1895))) == 1


@pytest.mark.parametrize(
    ("options", "words"),
    [({"folds": 5, "ordered_by": "age"}, "Leave folds unset"), ({"groups": "ill"}, "cannot also")],
)
def test_validation_that_cannot_be_done_is_refused(options, words):
    with pytest.raises(InputError, match=words):
        coordinator_for(**options)
