import logging

import numpy as np
import pandas as pd
import polars as pl
import pytest
from made_tables import own_algorithm, patients, ramp
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from fuzzycore import InputError
from islands import FuzzyClassifier, FuzzyRegressor

X, Y = patients(600)
NEW_X, NEW_Y = patients(4000, seed=1)
QUICK = {"epochs": 2, "islands": 2, "random_state": 0}


def excused(estimator):
    return {
        "check_sample_weight_equivalence_on_dense_data": "folds are drawn over rows, as a forest's samples are"
    }


@parametrize_with_checks(
    [kind(epochs=1, islands=1, folds=2, random_state=0) for kind in (FuzzyClassifier, FuzzyRegressor)],
    expected_failed_checks=excused,
)
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def test_the_planted_rules_are_found_and_the_estimate_holds():
    classifier = FuzzyClassifier(random_state=0).fit(X, Y["ill"])
    sizes = [model.n_conditions for model in classifier.front_]
    assert sizes[0] == 0 and sizes == sorted(set(sizes))
    planted = next(model for model in classifier.front_ if model.n_conditions == 4)
    assert {variable.name for variable in planted.variables} == {"age", "dose", "marker", "ward"}
    assert "marker is" in str(planted) and "missing" in str(planted)
    assert 4 <= classifier.model_.n_conditions <= 8
    assert classifier.score(NEW_X, NEW_Y["ill"]) == pytest.approx(classifier.expected_score_, abs=0.03)
    assert classifier.expected_score_ > 0.9


def test_a_regressor_gets_near_the_noise_and_says_so():
    regressor = FuzzyRegressor(random_state=0).fit(X, Y["days"])
    rmse = np.sqrt(np.mean((regressor.predict(NEW_X) - NEW_Y["days"].to_numpy()) ** 2))
    assert rmse < 1.08 * 3 * 0.4 * np.pi / np.sqrt(3)
    assert regressor.expected_score_ == pytest.approx(rmse, rel=0.1)


@pytest.mark.parametrize(("rows", "folds", "most"), [(300, 5, 0.56), (3000, 1, 0.53)])
@pytest.mark.parametrize("kind", ["vote", "winner"])
def test_pure_noise_gets_no_optimistic_estimate(rows, folds, most, kind):
    """Votes are fitted to a consensus. A winner is not, so it does fit the noise of its training rows."""
    rng, options = (
        np.random.default_rng(0),
        QUICK | {"folds": folds, "kind": kind, "epochs": 1, "max_rules": 12},
    )
    tables = ((rng.normal(size=(rows, 30)), rng.integers(2, size=rows)) for _ in range(3))
    largest = [FuzzyClassifier(**options).fit(*each).front_[-1].score for each in tables]
    assert np.mean([score.expected for score in largest]) < most
    assert kind == "vote" or np.mean([score.training for score in largest]) > most


def test_stored_scores_and_coverage_are_those_of_the_rounded_models():
    for model in FuzzyClassifier(**QUICK).fit(X, Y["grade"]).front_:
        assert model.score.training == pytest.approx(np.mean(model.predict(X) == Y["grade"].to_numpy()))
        assert [rule.covers for rule in model.rules] == (model.infer(X, firing=True).firing >= 0.5).sum(
            axis=1
        ).tolist()


@pytest.mark.parametrize("labels", [("no", "yes"), (-1, 7), (False, True)])
def test_labels_come_back_as_given(labels):
    y = np.where(Y["ill"].to_numpy() == "yes", labels[1], labels[0])
    classifier = FuzzyClassifier(**QUICK).fit(X, y)
    assert set(classifier.predict(X).tolist()) == set(labels)
    assert classifier.score(X, y) > 0.85
    assert all(f"likely {labels[1]} (" in str(rule).partition("THEN")[2] for rule in classifier.model_.rules)


def test_rows_that_no_rule_covers_get_sound_probabilities():
    classifier = FuzzyClassifier(**QUICK).fit(X, Y["grade"])
    odd = pl.DataFrame(
        {"age": [-50.0, None], "dose": [1e9, None], "marker": [0.0, 1], "ward": ["moon", None], "noise": 0.0}
    )
    shares = classifier.predict_proba(odd)
    assert shares.sum(axis=1) == pytest.approx(1)
    assert classifier.classes_[shares.argmax(axis=1)].tolist() == classifier.predict(odd).tolist()


def test_pandas_and_polars_agree_and_columns_go_by_name():
    frame = pd.DataFrame({name: X[name].to_numpy() for name in X.columns})
    first, second = (FuzzyClassifier(**QUICK).fit(each, Y["ill"]) for each in (X, frame))
    assert str(first.model_) == str(second.model_)
    assert (first.predict(frame[X.columns[::-1]]) == first.predict(X)).all()
    with pytest.raises(InputError, match="no column 'age'"):
        first.predict(X.drop("age"))


def test_names_may_be_any_sequence():
    given = (["age", "noise"], ("age", "noise"), np.array(["age", "noise"]), pd.Index(["age", "noise"]))
    models = {str(FuzzyClassifier(exclude=names, **QUICK).fit(X, Y["ill"]).model_) for names in given}
    assert len(models) == 1 and "age" not in models.pop()


def test_pipelines_grid_searches_and_a_users_algorithm():
    numbers = X.select("age", "dose").to_numpy()
    pipeline = make_pipeline(StandardScaler(), FuzzyRegressor(algorithms=["nsga2", own_algorithm], **QUICK))
    grid = GridSearchCV(pipeline, {"fuzzyregressor__max_conditions": [1, 4]}, cv=2).fit(numbers, Y["days"])
    assert grid.best_params_ == {"fuzzyregressor__max_conditions": 4}


def test_row_weights_count_from_partitions_to_scores_whatever_their_unit():
    x = np.linspace(0, 1, 400)
    weight, y = np.where(x > 0.5, 1.0, 1e-6), np.where(x > 0.5, x, 5 * np.cos(40 * x))
    first, second = (FuzzyRegressor(**QUICK).fit(x[:, None], y, weight * unit) for unit in (1, 1024))
    assert str(first.model_) == str(second.model_)
    assert first.expected_score_ < 0.02
    assert first.model_.variables[0].fill == pytest.approx(0.75, abs=0.01)


@pytest.mark.parametrize("kind", [FuzzyClassifier, FuzzyRegressor])
def test_monotone_constraints_hold_far_beyond_the_training_rows(kind):
    rng = np.random.default_rng(0)
    train, anywhere = rng.uniform(0, 1, (500, 3)), rng.uniform(-1, 2, (3000, 3))
    y = np.sin(9 * train[:, 0]) + 2 * train[:, 0] * train[:, 2] - np.cos(9 * train[:, 1]) - 2 * train[:, 1]
    fit = kind(monotone={"x0": "increasing", "x1": "decreasing"}, **QUICK).fit(
        train, y > 0 if kind is FuzzyClassifier else y
    )
    assert {"x0", "x1"} <= {variable.name for variable in fit.front_[-1].variables}
    for model in fit.front_:
        base, up, down = (
            np.diff(model.infer(anywhere + step).scores, axis=0, prepend=0)[-1]
            for step in (0, [0.1, 0, 0], [0, -0.1, 0])
        )
        assert (up >= base - 1e-9).all() and (down >= base - 1e-9).all()


def test_required_columns_and_own_words():
    front = (
        FuzzyClassifier(require=["noise"], terms={"age": ["young", "grown", "old"]}, **QUICK)
        .fit(X, Y["ill"])
        .front_
    )
    assert all("noise" in {variable.name for variable in model.variables} for model in front[1:])
    assert [variable.member_names for variable in front[-1].variables if variable.name == "age"] == [
        ("young", "grown", "old")
    ]


def test_validation_by_groups_sees_through_repeated_subjects():
    rng = np.random.default_rng(0)
    subject = np.repeat(np.arange(30), 20)
    inputs, y = (
        rng.normal(size=(30, 6))[subject] + rng.normal(0, 0.01, (600, 6)),
        rng.normal(size=30)[subject],
    )
    plain, grouped = (FuzzyRegressor(**QUICK).fit(inputs, y, groups=groups) for groups in (None, subject))
    assert plain.expected_score_ < 0.3 * y.std() and grouped.expected_score_ > 0.7 * y.std()


def test_validation_in_time_order_sees_a_change():
    x = np.random.default_rng(0).uniform(0, 1, 500)
    frame, y = pl.DataFrame({"day": np.arange(500)[::-1], "x": x}), np.where(np.arange(500) < 100, -x, x)
    assert (
        FuzzyRegressor(ordered_by="day", **QUICK).fit(frame, y).expected_score_
        > 1.4 * FuzzyRegressor(**QUICK).fit(frame[:, 1:], y).expected_score_
    )


@pytest.mark.parametrize(
    "option",
    [
        {"class_weight": "balanced"},
        {"scoring": "balanced_accuracy"},
        {"scoring": "g_mean"},
        {"costs": {1: {0: 20}}},
    ],
)
def test_a_rare_class_can_be_made_to_count(option):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(1500, 2))
    y = (rng.random(1500) < 0.3 * ramp(x[:, 0], 0.5, 2.5)).astype(int)
    assert FuzzyClassifier(**QUICK).fit(x, y).predict(x)[y == 1].mean() < 0.2
    assert FuzzyClassifier(**option, **QUICK).fit(x, y).predict(x)[y == 1].mean() > 0.7


def test_a_class_of_a_few_rows_is_pointed_out(caplog):
    y = Y["ill"].to_list()
    y[:2] = ["unsure", "unsure"]
    with caplog.at_level(logging.WARNING):
        classifier = FuzzyClassifier(**QUICK).fit(X, y)
    assert "unsure" in classifier.classes_
    assert "'unsure' (2)" in caplog.text and "predicts 'unsure' for no training row" in caplog.text


def test_a_plain_front_plots_its_score_against_its_size():
    from matplotlib.figure import Figure

    assert (
        FuzzyClassifier(**QUICK).fit(X, Y["ill"]).front_.plot(Figure().subplots()).get_xlabel()
        == "conditions"
    )
