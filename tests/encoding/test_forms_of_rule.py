from functools import cache

import numpy as np
import pytest
from kind_tables import inputs, plant, rmse
from sklearn.datasets import load_digits

import fuzzycore
from fuzzycore import InputError, audit
from fuzzycore.data.columns.interpretation import Table
from fuzzycore.encoding.layout import bounds
from fuzzycore.tasks.supervised.options import SupervisedOptions
from fuzzycore.tasks.task import Stage
from islands import FuzzyClassifier, FuzzyRegressor
from islands.archipelago.options import SearchOptions
from islands.service.tasks.supervised import learning_task

TRAIN, TEST = plant(), plant(seed=1)
REGRESSORS = {
    "singleton": ("singleton", 0.3),
    "mamdani": ("mamdani", 0.5),
    "tsk": ("tsk", 0.16),
    "scatter": ("tsk", 0.25),
    "scatter-mamdani": ("mamdani", 0.7),
    "type2": ("singleton", 0.35),
    "type2-tsk": ("tsk", 0.2),
}
CLASSIFIERS = ["winner", "scatter-winner", "type2-winner"]
QUICK = {"epochs": 2, "folds": 1, "islands": 2, "random_state": 0}


@cache
def fitted(kind):
    if kind in CLASSIFIERS:
        return FuzzyClassifier(kind=kind, **QUICK).fit(inputs(TRAIN), TRAIN["grade"])
    return FuzzyRegressor(kind=kind, **QUICK).fit(inputs(TRAIN), TRAIN["y"])


def task_for(kind, **more):
    target, other = ("grade", "y") if kind in CLASSIFIERS else ("y", "grade")
    return learning_task(
        Table(TRAIN.drop(other)), SupervisedOptions(target=target, kind=kind, **more), SearchOptions()
    )


@pytest.mark.parametrize("kind", REGRESSORS)
def test_a_regressor_is_of_its_kind_and_predicts_new_rows(kind):
    found, (combination, worst) = fitted(kind), REGRESSORS[kind]
    assert found.front_[-1].kind == combination and found.front_[0].n_rules == 0
    assert found.model_.is_type2 == kind.startswith("type2")
    assert max(model.n_rules for model in found.front_) <= (15 if combination == "mamdani" else 10)
    assert rmse(found.model_, TEST) < worst < TEST["y"].std() / 3


@pytest.mark.parametrize("kind", CLASSIFIERS)
def test_a_single_winner_decides(kind):
    model = fitted(kind).model_
    assert model.kind == "winner" and all(0 < rule.weight <= 1 for rule in model.rules)
    assert np.mean(model.predict(TEST) == TEST["grade"].to_numpy()) > 0.92
    assert np.allclose(model.predict_proba(TEST).sum(axis=1), 1)


@pytest.mark.parametrize("kind", [*REGRESSORS, *CLASSIFIERS])
def test_any_vector_decodes_to_the_model_that_the_kernel_scored(kind):
    task, rng = task_for(kind, max_conditions=20), np.random.default_rng(0)
    learner, (lower, upper) = task.learner, bounds(task.learner.space)
    genomes = rng.uniform(np.maximum(lower, -1), np.minimum(upper, 6), (6, len(lower)))
    members = task.score(np.vstack([genomes, task.start(1, Stage(), rng).genomes[-1]]), Stage())
    assert (members.genomes >= lower).all() and (members.genomes <= upper).all()
    rows = np.arange(TRAIN.height)
    for genome, size, scores in zip(
        members.genomes, members.objectives[:, 1], learner.scores(members.genomes, rows), strict=True
    ):
        model = learner.form.model(genome, 1e-4)
        assert model.n_conditions <= size <= 20
        exact = learner.examples.infer(model).scores
        if model.classes:
            exact, scores = (np.exp(each) / np.exp(each).sum(axis=0) for each in (exact, scores))
        assert np.abs(exact - scores).mean() < 0.01


@pytest.mark.parametrize("kind", [*REGRESSORS, *CLASSIFIERS])
def test_the_pick_saves_and_explains(kind, tmp_path):
    model = fitted(kind).model_
    model.save(tmp_path / "model.json")
    assert np.array_equal(fuzzycore.load(tmp_path / "model.json").predict(TEST), model.predict(TEST))
    assert len(model.explain(TEST[:3])) == 3


def test_slopes_are_sparse():
    read = {name for rule in fitted("tsk").model_.rules for name in rule.conclusions[0].term.inputs}
    assert "load" in read and "idle" not in read


@pytest.mark.parametrize("kind", ["scatter", "scatter-mamdani", "scatter-winner"])
def test_scattered_sets_and_rules_are_distinct(kind):
    for model in fitted(kind).front_:
        assert {term.shape for each in model.variables for term in each.terms} <= {"gaussian"}
        assert all(pair.similarity <= 0.5 for pair in audit.neighbours(model))
        assert len({(rule.conditions, rule.label) for rule in model.rules}) == model.n_rules


def test_a_type2_prediction_is_the_middle_of_its_interval():
    model = fitted("type2").model_
    ends = model.predict_interval(TEST)
    assert (ends[:, 0] <= ends[:, 1]).all() and (ends[:, 0] < ends[:, 1]).any()
    assert np.allclose(ends.mean(axis=1), model.predict(TEST))


def test_a_child_does_not_depend_on_what_was_bred_before():
    def ladder(task, seed):
        return task.start(1, Stage(), np.random.default_rng(seed)).genomes

    used = task_for("tsk")
    ladder(used, 1)
    assert np.array_equal(ladder(used, 0), ladder(task_for("tsk"), 0))


@pytest.mark.parametrize("kind", ["tsk", "mamdani", "scatter", "type2"])
def test_objectives_and_limits_hold_for_other_kinds(kind):
    options = QUICK | {
        "epochs": 1,
        "objectives": ["error", "rules"],
        "limits": {"variables": 2, "conditions": 7},
    }
    front = FuzzyRegressor(kind=kind, **options).fit(inputs(TRAIN), TRAIN["y"]).front_
    assert all(len(model.variables) <= 2 and model.n_conditions <= 7 for model in front) and len(front) > 1


@pytest.mark.parametrize(
    ("kind", "more", "message"),
    [
        ("mamdami", {}, "Did you mean 'mamdani'"),
        ("vote", {}, "cannot predict 'y'"),
        ("tsk", {"monotone": {"heat": "increasing"}}, "Monotone constraints"),
        ("scatter", {"terms": {"heat": ("cold", "hot")}}, "one partition"),
        ("scatter", {"objectives": ("error", "gm3m")}, "gm3m needs"),
        ("tsk", {"max_rules": 101}, "at most 100 rules"),
    ],
)
def test_what_a_kind_cannot_do_is_refused(kind, more, message):
    with pytest.raises(InputError, match=message):
        task_for(kind, **more)


@pytest.mark.parametrize("kind", ["singleton", "mamdani"])
def test_prior_rules_have_words_for_the_target(kind):
    options = QUICK | {"epochs": 1, "islands": 1, "max_rules": 3}
    found = FuzzyRegressor(kind=kind, prior_rules=["IF heat is high THEN y is high"], **options)
    assert {row["contradictions"] for row in found.fit(inputs(TRAIN), TRAIN["y"]).front_.rows} == {0}


def test_pygmos_own_algorithms_take_the_longer_genome():
    found = FuzzyRegressor(kind="scatter", algorithms=["pygmo.nsga2"], **QUICK).fit(inputs(TRAIN), TRAIN["y"])
    assert rmse(found.model_, TEST) < 0.5


def test_winners_find_rules_for_many_classes():
    X, y = load_digits(return_X_y=True)
    found = FuzzyClassifier(kind="winner", **QUICK | {"epochs": 1, "islands": 1}).fit(X[::2], y[::2])
    assert found.score(X[1::2], y[1::2]) > 0.68


def test_a_table_in_pieces_is_fitted_on_its_sample_and_scored_on_all_rows(monkeypatch):
    monkeypatch.setattr("fuzzycore.tasks.supervised.creation.LARGE", 100)
    found = FuzzyRegressor(kind="tsk", **QUICK | {"epochs": 1}).fit(inputs(TRAIN), TRAIN["y"])
    assert found.model_.score.training == pytest.approx(rmse(found.model_, TRAIN))
    assert found.model_.kind == "tsk" and rmse(found.model_, TEST) < 0.25
