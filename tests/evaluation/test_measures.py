"""The measures against scikit-learn's, and their intervals against the truth."""

from dataclasses import replace

import numpy as np
import pytest
import sample_models as samples
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

from fuzzycore import InputError
from fuzzycore.evaluation import evaluator, frames
from fuzzycore.model.outcome import Baseline, Outcome
from fuzzycore.statistics.costs import cheapest_thresholds, cost_matrix

RISK = replace(
    samples.vote(), classes=("keep", "scrap"), default=(0.5, -0.5), positive="scrap", threshold=0.2
)


def drawn(model, count, seed=0):
    """Rows, and classes that follow the model's own probabilities."""
    rng = np.random.default_rng(seed)
    X = rng.uniform(0, 1, (count, 2)) * (10, 4)
    return X, np.array(model.classes)[
        (model.predict_proba(X).cumsum(axis=1) < rng.random((count, 1))).sum(axis=1)
    ]


def values(evaluation):
    return {name: each["value"] for name, each in evaluation["measures"].items()}


def with_link(**changes):
    rules = tuple(replace(rule, weight=rule.weight / 4, link="log") for rule in samples.additive().rules)
    return replace(samples.additive(), rules=rules, link="log", **changes)


@pytest.fixture
def in_batches(monkeypatch):
    monkeypatch.setattr(frames, "BATCH_ROWS", 100)


def test_two_classes_have_scikit_learns_measures(in_batches):
    X, labels = drawn(RISK, 700)
    weight = np.random.default_rng(1).uniform(0.5, 3, 700)
    found = RISK.evaluate(X, labels, sample_weight=weight, costs={"scrap": 4})
    y, chance, decided = labels == "scrap", RISK.predict_proba(X)[:, 1], RISK.predict(X) == "scrap"
    line = LogisticRegression(C=np.inf, tol=1e-10).fit(np.log(chance / (1 - chance))[:, None], y, weight)
    by_chance = {
        "auc": metrics.roc_auc_score,
        "log_loss": metrics.log_loss,
        "brier": metrics.brier_score_loss,
    }
    by_decision = ("accuracy", "balanced_accuracy", "recall", "precision", "f1")
    assert values(found) == pytest.approx(
        {name: measure(y, chance, sample_weight=weight) for name, measure in by_chance.items()}
        | {name: getattr(metrics, f"{name}_score")(y, decided, sample_weight=weight) for name in by_decision}
        | {
            "average_precision": metrics.average_precision_score(y, chance, sample_weight=weight),
            "specificity": metrics.recall_score(~y, ~decided, sample_weight=weight),
            "observed_over_expected": weight @ y / (weight @ chance),
            "calibration_slope": line.coef_[0, 0],
            "cost": np.average(4 * (y & ~decided) + (decided & ~y), weights=weight),
        },
        rel=1e-5,
    )
    for row in found["thresholds"]:
        counts = metrics.confusion_matrix(y, chance >= row["threshold"], sample_weight=weight).ravel()
        names = ("true_negatives", "false_positives", "false_negatives", "true_positives")
        assert [row[name] for name in names] == pytest.approx(counts)
        assert row["cost"] == pytest.approx((counts[1] + 4 * counts[2]) / weight.sum())
        assert row["is_used"] == (row["threshold"] == 0.2)
    assert min(found["thresholds"], key=lambda row: (row["cost"], -row["is_cheapest"]))["is_cheapest"]
    assert sum(each["rows"] for each in found["calibration"]) == 700


def test_more_classes_have_scikit_learns_measures():
    model = samples.vote()
    X, y = drawn(model, 500)
    found, chances = model.evaluate(X, y), model.predict_proba(X)
    assert values(found) == pytest.approx(
        {
            "auc": metrics.roc_auc_score(y, chances, multi_class="ovr"),
            "log_loss": metrics.log_loss(y, chances),
            "brier": metrics.brier_score_loss(y, chances),
            "accuracy": metrics.accuracy_score(y, model.predict(X)),
            "balanced_accuracy": metrics.balanced_accuracy_score(y, model.predict(X)),
        }
    )
    assert found["confusion"] == metrics.confusion_matrix(y, model.predict(X)).tolist()
    assert "true \\ predicted" in str(found)


@pytest.mark.parametrize("unit", [1, 1e200])
def test_numbers_have_scikit_learns_measures_in_any_unit(unit, in_batches):
    plain, X = samples.additive(), samples.rows_for(samples.additive(), 500)
    predicted = plain.predict(X)
    y = predicted + np.random.default_rng(0).normal(0.2, 1, 500)
    rules = tuple(replace(rule, weight=rule.weight * unit) for rule in plain.rules)
    found = replace(plain, rules=rules, default=(unit,)).evaluate(X, y * unit)
    assert values(found) == pytest.approx(
        {
            "rmse": unit * metrics.root_mean_squared_error(y, predicted),
            "mae": unit * metrics.mean_absolute_error(y, predicted),
            "r2": metrics.r2_score(y, predicted),
            "bias": unit * np.mean(predicted - y),
        }
    )
    assert all(each["low"] < each["value"] < each["high"] for each in found["measures"].values())


def test_counts_amounts_and_quantiles_have_their_own_measures():
    rng, X = np.random.default_rng(0), samples.rows_for(samples.additive(), 400)
    years, means = rng.uniform(0.5, 3, 400), with_link().predict(X)
    counts, amounts = rng.poisson(means * years), rng.gamma(2, means / 2)
    found = values(with_link(outcome=Outcome("poisson", exposure="years")).evaluate(X, np.c_[counts, years]))
    assert found["poisson_deviance"] == pytest.approx(metrics.mean_poisson_deviance(counts, means * years))
    assert found["observed_over_expected"] == pytest.approx(counts.sum() / (means @ years))
    found = values(with_link(outcome=Outcome("gamma")).evaluate(X, amounts))
    assert found["gamma_deviance"] == pytest.approx(metrics.mean_gamma_deviance(amounts, means))
    model = replace(samples.additive(), outcome=Outcome("quantile", 0.8))
    assert values(model.evaluate(X, amounts)) == pytest.approx(
        {
            "pinball_loss": metrics.mean_pinball_loss(amounts, model.predict(X), alpha=0.8),
            "share_below": np.mean(amounts <= model.predict(X)),
        }
    )


def test_survival_has_harrells_concordance_and_is_calibrated_if_true(in_batches):
    model = with_link(outcome=Outcome("cox", event="died"), baseline=Baseline((0.0, 10.0), (0.0, 1.0)))
    rng, X = np.random.default_rng(0), samples.rows_for(model, 600)
    risks = model.predict(X)
    lives, ends = rng.exponential(10 / risks), rng.uniform(0, 12, 600)
    events, times = lives <= ends, np.minimum(lives, ends)
    found = model.evaluate(X, np.rec.fromarrays([events, times]))["measures"]
    comparable = events[:, None] & (times[:, None] < times)
    assert found["concordance"]["value"] == pytest.approx(
        (np.sign(risks[:, None] - risks)[comparable].mean() + 1) / 2
    )
    assert found["observed_over_expected"]["low"] < 1 < found["observed_over_expected"]["high"]


def test_intervals_hold_the_truth_in_about_nineteen_tables_of_twenty():
    """Each group is a small table of its own, and all rows together stand for the truth."""
    X, labels = drawn(RISK, 40_000)
    numbers = samples.additive().predict(X) + np.random.default_rng(1).standard_t(8, len(X))
    for model, y in ((RISK, labels), (samples.additive(), numbers)):
        found = model.evaluate(X, y, by=[f"group {at // 400}" for at in range(len(X))])
        for name, truth in values(found).items():
            ends = np.array(
                [
                    [each["measures"][name][end] for end in ("low", "high")]
                    for each in found["groups"].values()
                ]
            )
            held = (ends[:, 0] <= truth) & (truth <= ends[:, 1])
            spread = np.std([each["measures"][name]["value"] for each in found["groups"].values()])
            assert held.mean() >= 0.89 and np.diff(ends).mean() < 1.5 * 2 * 1.96 * spread, name


def test_merging_neighbouring_predictions_hardly_moves_a_measure(in_batches, monkeypatch):
    X, y = drawn(RISK, 5000)
    exact = values(RISK.evaluate(X, y))
    monkeypatch.setattr(evaluator, "_MOST_DISTINCT", 500)
    merged = values(RISK.evaluate(X, y))
    assert merged != exact and merged == pytest.approx(exact, rel=0.01)


def test_what_the_rows_cannot_tell_is_none():
    X, _ = drawn(RISK, 3)
    found = RISK.evaluate(X, ["keep"] * 3)
    assert found["measures"]["auc"] == {"value": None, "low": None, "high": None}
    assert found["calibration"] == [] and "auc" in str(found)


def test_costs_are_given_for_a_class_or_for_a_cell():
    expected = [[0, 5, 5], [1, 0, 2], [3, 1, 0]]
    assert cost_matrix(("a", "b:1", "c"), {"a": 5, "b:1:c": 2, "c": {"A": 3}}).tolist() == expected
    with pytest.raises(InputError, match="0 or more"):
        cost_matrix(("a", "b"), {"a": -1})


def test_held_out_rows_move_the_threshold_only_where_probabilities_mislead():
    rng = np.random.default_rng(0)
    chances, block = rng.beta(1, 4, 5000), np.arange(5000) % 20
    is_positive = rng.random(5000) < chances
    assert cheapest_thresholds(chances, is_positive, np.ones(5000), block, 0.2)[0] == 0.2
    threshold, of_rows = cheapest_thresholds(np.sqrt(chances), is_positive, np.ones(5000), block, 0.2)
    assert threshold == pytest.approx(0.2**0.5, abs=0.06)
    # A row's own outcome has no say in the threshold that it is judged by.
    changed = cheapest_thresholds(np.sqrt(chances), is_positive | (block == 0), np.ones(5000), block, 0.2)[1]
    assert (changed[block == 0] == of_rows[block == 0]).all() and (changed != of_rows).any()
