"""Objectives, limits and the pick, with values worked out on paper."""

import logging

import numpy as np
import pytest
from made_tables import longest_text, patients, searched
from sklearn import metrics

from fuzzycore import InputError
from fuzzycore.audit import readability
from fuzzycore.decision.front import Front
from fuzzycore.decision.pick import by_validation, knee
from fuzzycore.decision.preferences import Preferences, repicked
from fuzzycore.training.measures import MEASURES
from islands import FuzzyClassifier

X, Y = patients(500)


def fitted(**options):
    return FuzzyClassifier(**{"epochs": 4, "random_state": 0} | options).fit(X, Y["ill"])


@pytest.mark.parametrize("classes", [2, 4])
def test_measures_agree_with_scikit_learn(classes):
    rng = np.random.default_rng(0)
    truth, weight = rng.integers(classes, size=500) * (rng.random(500) < 0.8), rng.uniform(1, 3, 500)
    scores = rng.normal(size=(classes, 500)) + (np.arange(classes)[:, None] == truth)
    shares, guess = (np.exp(scores) / np.exp(scores).sum(axis=0)).T, scores.argmax(axis=0)
    areas = [metrics.roc_auc_score(truth == at, shares[:, at], sample_weight=weight) for at in range(classes)]
    expected = {
        "accuracy": metrics.accuracy_score(truth, guess, sample_weight=weight),
        "balanced_accuracy": metrics.balanced_accuracy_score(truth, guess, sample_weight=weight),
        "g_mean": metrics.recall_score(truth, guess, average=None, sample_weight=weight).prod()
        ** (1 / classes),
        "f1": metrics.f1_score(
            truth, guess, average="binary" if classes == 2 else "macro", sample_weight=weight
        ),
        "auc": np.mean(areas),
        "log_loss": metrics.log_loss(truth, shares, sample_weight=weight),
    }
    assert {name: MEASURES[name](scores, truth, weight) for name in expected} == pytest.approx(
        expected, abs=2e-4
    )


@pytest.mark.parametrize(
    ("tuned", "expected"), [((0, 1, 2), 1), ((0.25, 1.25, 2.25), 0.7937), ((0, 1.25, 2), 0.6694)]
)
def test_gm3m(tuned, expected):
    assert readability.gm3m(np.array([[0, 1, 2.0]]), np.array([tuned])) == pytest.approx(expected, abs=1e-4)


def test_cofiring_and_uncovered():
    firing, weight = np.array([[0.9, 0.05, 0.0], [0.5, 0.3, 0.1]]), np.array([1, 1, 2])
    assert readability.cofiring(firing, weight) == 0.75
    assert readability.uncovered(firing, weight) == 0.5


def test_nauck_is_classes_over_conditions_times_the_partitions_plainness():
    model = fitted(terms={name: ["a", "b", "c"] for name in ("age", "dose", "marker", "noise")}).front_[-1]
    assert readability.nauck(model) == pytest.approx(2 / model.n_conditions * 0.5)


@pytest.mark.parametrize(
    ("name", "limit", "worse"),
    [
        ("gm3m", 0.9, np.less),
        ("variables", 2, np.greater),
        ("cofiring", 1.0, np.greater),
        ("error:yes", 0.02, np.greater),
    ],
)
def test_a_limit_holds_for_every_result_and_steers_the_search(name, limit, worse):
    limited, free = fitted(limits={name: limit}), fitted(limits={name: -1.0 if worse is np.less else 1e6})
    assert not worse([row[name] for row in limited.front_.rows], limit).any()
    assert worse(free.front_.rows[free.front_.pick][name], limit)
    assert limited.model_.score.training > 0.78


def test_impossible_limits_are_reported():
    with pytest.raises(InputError, match="nothing within the job's limits"):
        fitted(limits={"error": 0.001}, max_conditions=2)
    with pytest.raises(InputError, match="impossible"):
        fitted(limits={"rules": 0})


def test_class_errors_are_traded_by_refinement_too():
    rows = fitted(objectives=["class_errors", "rules"], max_conditions=1).front_.rows
    tilted = [row for row in rows if row["rules"] and row["error:yes"] < 1 and row["error:no"] < 1]
    assert np.ptp([row["error:yes"] for row in tilted]) > 0.3 and len(tilted) > 8


def test_costly_columns_are_traded_against_error():
    front = fitted(objectives=["error", "cost"], column_costs={"age": 10, "ward": 1}).front_
    assert {0, 1, 11} <= {row["cost"] for row in front.rows}
    for model, row in zip(front, front.rows, strict=True):
        names = {variable.name for variable in model.variables}
        assert row["cost"] == 10 * ("age" in names) + ("ward" in names)


def test_a_users_own_objective():
    front = fitted(objectives=["error", longest_text]).front_
    assert [row["made_tables:longest_text"] for row in front.rows] == [longest_text(model) for model in front]
    assert len(front) > 2


def test_prior_rules_are_not_contradicted():
    prior = ["IF ward is east or annex THEN ill is no", "IF ward is north or south or west THEN ill is yes"]
    counted = fitted(prior_rules=prior, limits={"contradictions": 100}).front_
    assert counted.rows[counted.pick]["contradictions"] > 0
    rows = fitted(prior_rules=prior).front_.rows
    assert {row["contradictions"] for row in rows} == {0} and len(rows) > 2


def test_many_objectives_bring_in_nsga3_and_drop_those_that_agree(caplog):
    names = ["error", "accuracy", "conditions", "longest_rule", "cofiring", "nauck", "inconsistency"]
    with caplog.at_level(logging.WARNING):
        coordinator = searched(objectives=names, front_size=30, epochs=5)
    assert coordinator.islands[0].algorithm == "nsga3" and len(coordinator.front()) <= 30
    assert "accuracy agrees with error" in caplog.text
    assert 1 not in coordinator.state.decisions[-1].active_objectives


def ladder(accuracies, rows):
    return [
        {
            "conditions": size,
            "expected_accuracy": accuracy,
            "expected_log_loss": 1 - accuracy,
            "held_out_rows": rows,
        }
        for size, accuracy in zip((0, 1, 2, 4, 8, 16, 32), accuracies, strict=True)
    ]


def test_a_small_gain_is_picked_only_when_many_rows_vouch_for_it():
    accuracies = (0.5, 0.8, 0.895, 0.9, 0.901, 0.902, 0.903)
    assert by_validation(ladder(accuracies, 500)) in (3, 4)
    assert by_validation(ladder(accuracies, 1_000_000)) == 6


def test_preferences_pick_again():
    rows = tuple({"objective1": a, "objective2": b} for a, b in [(0, 10), (1, 4), (2, 2), (6, 1), (10, 0)])
    front = Front(rows, rows, 0)

    def picked(**wishes):
        return repicked(front, ("objective1", "objective2"), Preferences(**wishes)).pick

    assert picked() == knee(np.array([list(row.values()) for row in rows])) == 2
    assert picked(limits={"objective2": 1}) == 3
    assert picked(reference={"objective1": 0.5, "objective2": 5}) == 1
    assert picked(reference={"objective2": 1}) == 3
    assert picked(priorities={"objective2": 20}) == 4
    with pytest.raises(InputError, match="No result"):
        picked(limits={"objective1": 1, "objective2": 1})


@pytest.mark.parametrize("unit", [1, 1e-15])
@pytest.mark.parametrize(
    ("reference", "conditions"),
    [
        ({"conditions": 9}, 9),
        ({"conditions": 15}, 12),
        ({"conditions": 1000}, 30),
        ({"rules": 6}, 9),
        ({"error": 31}, 3),
        ({"error": 0}, 30),
        ({"error": 28, "conditions": 9}, 9),
        ({"conditions": 9, "held_out_rows": 5}, 9),
    ],
)
def test_a_reference_picks_the_nearest_result(reference, conditions, unit):
    """The model with 8 conditions beats that with 9 on held-out rows, as noise often makes one do."""
    figures = [(0, 0, 80), (3, 3, 32), (5, 8, 27), (6, 9, 28), (8, 12, 25), (20, 30, 24)]
    rows = tuple(
        {"rules": rules, "conditions": size, "expected_rmse": error * unit, "held_out_rows": 500}
        for rules, size, error in figures
    )
    wishes = Preferences(
        reference={name: each * (unit if name == "error" else 1) for name, each in reference.items()}
    )
    assert (
        rows[repicked(Front(rows, rows, 0), ("error", "conditions"), wishes).pick]["conditions"] == conditions
    )
