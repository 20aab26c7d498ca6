"""Estimates and the pick hold with default settings, on tables whose rows are not what they seem."""

import json
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from made_tables import coordinator_for, searched, table

from fuzzycore import InputError
from fuzzycore.training.measures import MEASURES
from islands import FuzzyClassifier, FuzzyRegressor, Job, resume_run, run_job


def examples_of(frame, **options):
    return coordinator_for("y", frame, **{"folds": None} | options).task.learner.examples


def noise(rng, rows, columns=5):
    return pl.DataFrame(rng.normal(size=(rows, columns)))


def days(count):
    return pl.Series([date(2020, 1, 1) + timedelta(day) for day in range(count)])


def test_repeated_rows_with_random_labels_claim_no_skill(caplog):
    rng = np.random.default_rng(0)
    frame = pl.concat([noise(rng, 100).with_columns(y=rng.random(100) < 0.5)] * 5)
    fit = FuzzyClassifier(random_state=0, epochs=1).fit(frame.drop("y"), frame["y"])
    assert max(row["expected_accuracy"] for row in fit.front_.rows) < 0.65
    assert fit.front_.rows[0]["held_out_rows"] == 500 and "keeps equal rows together" in caplog.text
    # 100 independent rows give a standard error of 0.05, and 500 would give 0.022.
    assert fit.front_.rows[-1]["standard_error_accuracy"] > 0.03


def test_repeats_in_a_table_of_few_categories_are_evidence():
    rng = np.random.default_rng(0)
    a, b = rng.integers(3, size=(2, 600))
    frame = pl.DataFrame({"a": a, "b": b, "same": a, "y": rng.random(600) < 0.2 + 0.3 * a})
    assert not examples_of(frame).is_dependent


def visits(rng, name="patient_id"):
    patients = noise(rng, 60).with_columns(y=rng.random(60) < 0.5).with_row_index(name)
    return pl.concat([patients] * 3).with_columns(pl.col("^column.*$") + pl.Series(rng.normal(0, 0.05, 180)))


def test_the_visits_of_a_patient_stay_in_one_fold(caplog):
    frame = visits(np.random.default_rng(0))
    fit = FuzzyClassifier(random_state=0, epochs=1).fit(frame.drop("y"), frame["y"])
    assert max(row["expected_accuracy"] for row in fit.front_.rows) < 0.68
    assert "each 'patient_id' together" in caplog.text


def test_groups_override_an_id_and_a_measurement_is_no_id():
    frame = visits(np.random.default_rng(0))
    assert not examples_of(frame.with_columns(ward=np.arange(180) % 7), groups="ward").is_dependent
    assert not examples_of(frame.rename({"patient_id": "age"})).is_dependent
    assert examples_of(frame.with_columns(pl.col("patient_id").replace(3, None))).is_dependent


def test_a_random_walk_is_validated_on_its_latest_rows(caplog):
    rng = np.random.default_rng(0)
    frame = noise(rng, 500, 2).with_columns(when=days(500), y=rng.normal(size=500).cumsum())
    examples = examples_of(frame.sample(fraction=1, shuffle=True, seed=0))
    when = examples.dates["when"]
    assert when[examples.fold == 0].min() > when[examples.fold < 0].max()
    assert "close in 'when' share their errors" in caplog.text
    assert not examples_of(frame.drop("when")).is_dependent
    assert not examples_of(frame, folds=5).is_dependent


def test_a_trend_with_independent_errors_is_no_series():
    rng = np.random.default_rng(0)
    frame = noise(rng, 500, 2).with_columns(when=days(500), y=np.arange(500) / 100 + rng.normal(size=500))
    assert not examples_of(frame).is_dependent


def test_noise_gets_no_rules():
    sizes = []
    for seed in range(10):
        rng = np.random.default_rng(seed)
        kind, y = (
            (FuzzyRegressor, rng.normal(size=150)) if seed % 2 else (FuzzyClassifier, rng.random(150) < 0.4)
        )
        sizes.append(kind(random_state=seed, epochs=2).fit(noise(rng, 150), y).model_.n_conditions)
    assert sizes.count(0) >= 9


@pytest.mark.parametrize(("value", "count"), [(99_999, 1), (-999, 40)])
def test_a_far_target_is_refused_with_the_options_that_mend_it(value, count):
    rng = np.random.default_rng(0)
    X, y = noise(rng, 500), np.append(rng.normal(size=500 - count), [value] * count)
    with pytest.raises(InputError, match=f"holds {value} in {count} row.*--gaps y={value}.*--keep-extremes"):
        FuzzyRegressor().fit(X, y)
    quick = {"epochs": 1, "islands": 1, "max_conditions": 2}
    assert FuzzyRegressor(gaps={"y": value}, **quick).fit(X, y).expected_score_ < 1.1
    assert FuzzyRegressor(keep_extremes=True, **quick).fit(X, y).expected_score_ > 100


def test_skewed_targets_are_let_through():
    rng = np.random.default_rng(0)
    for _ in range(10):
        claims = rng.lognormal(7, 1.5, 300) * (rng.random(300) < 0.1)
        for y in (
            rng.lognormal(0, 2, 300),
            rng.pareto(1.5, 300),
            rng.negative_binomial(0.3, 0.05, 300),
            claims,
        ):
            assert len(examples_of(noise(rng, 300, 1).with_columns(y=y), task="regression").truth) == 300


def test_a_rare_class_is_picked_by_log_loss_though_every_model_has_one_accuracy():
    rng = np.random.default_rng(0)
    X = noise(rng, 3000, 4)
    y = rng.logistic(size=3000) < -3.5 + 0.55 * X[:, :3].to_numpy().sum(axis=1)
    front = FuzzyClassifier(random_state=0, epochs=2).fit(X, y).front_
    losses = [row["expected_log_loss"] for row in front.rows]
    assert len(front[front.pick].variables) >= 3 and losses[front.pick] == min(losses[: front.pick + 1])
    assert front.rows[front.pick]["expected_auc"] > 0.68
    assert "+/-" in str(front) and f"log_loss {front.rows[0]['consensus_log_loss']:.4g}" in str(front)


def test_scoring_decides_the_pick():
    front = searched("ill", table("ill"), scoring="auc", folds=5, epochs=1).front()
    areas = [row["expected_auc"] for row in front.rows]
    assert areas[front.pick] == max(areas[: front.pick + 1])
    assert front.rows[0]["penalised_error"] == pytest.approx(1.02 - areas[0])


def test_the_standard_error_of_a_mean_is_the_textbook_one():
    hits = np.array([1, 1, 1, 0, 1, 0, 1, 1])
    scores, blocks = np.array([np.zeros(8), np.ones(8)]), list(np.arange(8)[:, None])
    found = MEASURES["accuracy"].with_standard_error(scores, hits, np.ones(8), blocks)
    assert found == pytest.approx((0.75, hits.std(ddof=1) / np.sqrt(8)))


def test_a_run_that_began_with_a_far_target_resumes(tmp_path):
    table("days", 100).with_columns(pl.col("days").shift(1, fill_value=99_999)).write_csv(tmp_path / "t.csv")
    options = {"table": str(tmp_path / "t.csv"), "target": "days", "epochs": 1, "islands": 1, "folds": 1}
    run_job(Job(**options, keep_extremes=True), run := tmp_path / "run")
    stored = json.loads((run / "job.json").read_text())
    del stored["given"]["keep_extremes"], stored["job"]["keep_extremes"]
    (run / "job.json").write_text(json.dumps(stored))
    assert resume_run(run, epochs=2)[1]
