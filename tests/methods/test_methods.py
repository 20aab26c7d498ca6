"""What every method promises, and the values that some give on tables small enough to work out on paper."""

import re
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn.datasets import load_iris

import fuzzycore
import islands
from fuzzycore import InputError
from fuzzycore.data.columns.interpretation import Table
from fuzzycore.methods.catalogue import CLASSIFIERS, METHODS, REGRESSORS
from fuzzycore.methods.components import clusters
from fuzzycore.methods.components.certainty_grades import RuleEvaluator
from fuzzycore.methods.components.evolutionary import EvolutionaryMethod
from fuzzycore.methods.components.grid import Grid
from fuzzycore.methods.components.training_set import TrainingSet
from fuzzycore.methods.wang_mendel import wang_mendel
from fuzzycore.tasks.supervised.examples import make_examples
from fuzzycore.tasks.supervised.options import SupervisedOptions
from fuzzycore.tasks.task import Parents, Stage
from islands import FuzzyClassifier, FuzzyRegressor

ROOT = Path(__file__).parents[2]
CLUSTERING = ("subtractive-clustering", "denfis", "mogul", "imofm", "imofm-mamdani")
SEARCHING = [
    name
    for name, maker in METHODS.items()
    if isinstance(maker, type) and issubclass(maker, EvolutionaryMethod)
]


def table(method, rows=150, seed=0, columns=2):
    X = np.random.default_rng(seed).uniform(0, 10, (rows, columns))
    y = np.sin(X[:, 0] / 2) + X[:, 1] / 5
    frame = pl.DataFrame(X, [f"x{at}" for at in range(columns)], orient="row")
    return frame, pl.Series("y", y if method in REGRESSORS else np.where(y > 1.2, "high", "low"))


def fit(method, X, y, **options):
    budget = {"epochs": 2, "generations": 15} if method in SEARCHING else {}
    kind = FuzzyRegressor if method in REGRESSORS else FuzzyClassifier
    return kind(method=method, random_state=0, **{"folds": 1} | budget | options).fit(X, y)


def rows_of(task, **columns):
    return TrainingSet(make_examples(Table(pl.DataFrame(columns)), SupervisedOptions(target="y", task=task)))


@pytest.mark.parametrize("method", METHODS)
def test_a_method_gives_an_ordinary_model_that_has_learned(method, tmp_path):
    estimator, (X, y) = fit(method, *table(method)), table(method, seed=1)
    model = estimator.model_
    assert estimator.score(X, y) > 0.8
    assert abs(estimator.expected_score_ - model.score.training) < 0.25
    assert str(model.rules[0]) in str(model)
    assert len(list(model.explain(X.head(2)).records())) == 2
    model.save(tmp_path / "model.json")
    assert (fuzzycore.load(tmp_path / "model.json").predict(X) == model.predict(X)).all()
    exec(model.export("python"), exported := {})
    assert exported["predict"](X.row(0, named=True)) == pytest.approx(model.predict(X)[0])


@pytest.mark.parametrize("method", SEARCHING)
def test_the_search_scores_the_model_that_it_gives(method):
    X, y = table(method)
    rows = rows_of("regression" if method in REGRESSORS else "classification", **X.to_dict(), y=y)
    search, rng = METHODS[method](rows), np.random.default_rng(0)
    first = search.start(8, Stage(), rng)
    parents = Parents(first.genomes[1:2], first.genomes[2:3], np.array([0.5]))
    (genome,) = search.vary(parents, first.objectives, Stage(), rng).genomes
    model, (error, size) = search.model(genome), search.fitness(genome)
    scores, firing, *_ = rows.examples.infer(model, firing=True)
    # As in the papers on single winners, the search counts a row that no rule covers as an error.
    labels = np.where(firing.any(axis=0) | (not model.single_winner), scores.argmax(axis=0), -1)
    assert model.n_conditions == size
    penalty = getattr(search, "condition_penalty", 0) * size
    assert rows.errors(labels if rows.classes else scores[0]) == pytest.approx(
        error - penalty, abs=0.015 if rows.classes else 0.001
    )


@pytest.mark.parametrize("method", ["chi", "fh-gbml", "farc-hd"])
def test_noise_is_learned_but_not_expected(method):
    X, _ = table(method, 300, columns=6)
    score = fit(method, X, pl.Series("y", np.arange(300) % 2), folds=3).model_.score
    assert score.training > 0.62 > score.expected > 0.38


@pytest.mark.services
@pytest.mark.parametrize("method", METHODS)
def test_missing_values_categories_and_tiny_tables(method):
    X, y = table(method)
    X = X.with_columns(pl.when(pl.col("x0") > 1).then("x0"))
    assert fit(method, X.head(6), y.head(6)).predict(X).shape == (150,)
    X = X.with_columns(site=pl.Series(["north", "south", None] * 50))
    if method in CLUSTERING:
        with pytest.raises(InputError, match="categories of 'site'"):
            fit(method, X, y)
    else:
        assert fit(method, X, y).score(X, y) > 0.5


def test_wang_mendel_keeps_the_strongest_proposal_of_a_cell():
    model = wang_mendel(rows_of("regression", x=[0.0, 1.5, 3.5, 10.0], y=[10.0, 0.0, 1.0, 0.0]), labels=2)
    assert [rule.words for rule in model.rules] == [
        "IF x is low THEN y is high",
        "IF x is high THEN y is low",
    ]


def test_certainty_factors():
    evaluator = RuleEvaluator(
        Grid.even(rows_of("classification", x=[0.5, 0.0, *[1.0] * 6], y=list("bcaaaaaa")), 2)
    )
    assert evaluator.classes_and_grades(np.array([[0]]), penalised=True)[1] == pytest.approx((6 - 2) / 8)
    assert evaluator.classes_and_grades(np.array([[0]]))[1] == pytest.approx((6 - 1) / 8)
    assert evaluator.classes_and_grades(np.array([[2]]), penalised=True)[1] == pytest.approx((6 - 0.5) / 6.5)


def test_both_clusterings_find_two_clusters():
    points = np.random.default_rng(0).normal(0, 0.02, (60, 2)) + np.arange(60)[:, None] % 2
    for centres in (
        clusters.subtractive_centres(points, np.ones(60), 0.3),
        clusters.evolving_centres(points, 0.15),
    ):
        assert np.sort(centres, axis=0) == pytest.approx(np.array([[0, 0], [1, 1]]), abs=0.05)


def test_farc_hd_gives_every_class_a_rule():
    X, y = load_iris(return_X_y=True)
    assert {rule.label for rule in fit("farc-hd", X, y).model_.rules} == {0, 1, 2}


def test_weights_decide_between_rows_that_disagree():
    X, y = np.tile([[0.0], [0.3], [1.0]], (20, 1)), np.repeat(["a", "b"], 30)
    for label in "ab":
        estimator = FuzzyClassifier(method="chi").fit(X, y, sample_weight=1 + 4 * (y == label))
        assert set(estimator.predict(X)) == {label}


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("anfiss", {}, "Did you mean 'anfis'"),
        ("anfis", {"epochs": 3}, "does not take epochs"),
        ("thrift", {"max_rules": 3, "kind": "tsk"}, "does not take kind, max_rules"),
        ("anfis", {"method_options": {"radius": 1}}, "It has labels"),
        ("anfis", {"method_options": {"labels": 2.5}}, "whole number from 2 to 25"),
        (None, {"method_options": {"labels": 3}}, "no method"),
        ("chi", {}, "cannot predict 'y'"),
        ("thrift", {}, "more than 3,000 rules.*subtractive-clustering"),
    ],
)
def test_refusals(method, options, message):
    with pytest.raises(InputError, match=message):
        FuzzyRegressor(method=method, **options).fit(*table("anfis", columns=30))


def test_the_manual_runs_and_lists_every_method():
    text = (ROOT / "docs" / "methods.md").read_text("utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)), {})
    assert set(re.findall(r"^\| `([a-z-]+)` \| [a-z]", text, re.MULTILINE)) == {*REGRESSORS, *CLASSIFIERS}


def test_a_seed_gives_the_islands_a_rule_that_they_would_not_find():
    X, _ = table("chi", 600, columns=40)
    y = pl.Series("y", (X["x0"] > 5) ^ (X["x1"] > 5) ^ (X["x2"] > 5))
    seed = fit("chi", X[:, :3], y, method_options={"labels": 2}).model_
    plain, seeded = (
        FuzzyClassifier(start_from=model, epochs=1, islands=1, folds=1, max_conditions=30, random_state=0)
        .fit(X, y)
        .expected_score_
        for model in (None, seed)
    )
    assert seeded > 0.85 and plain < 0.7
    with pytest.raises(InputError, match=r"predicts \[False, True\]"):
        FuzzyRegressor(start_from=seed).fit(X, X["x0"] + X["x1"])
    with pytest.raises(InputError, match="no rule on a column"):
        FuzzyClassifier(start_from=seed).fit(X[:, 3:], y)


@pytest.mark.parametrize("method", ["gccl", "fh-gbml", "slave"])
def test_rule_sets_find_rules_among_many_classes(method):
    X, _ = table(method, 300)
    y = pl.Series("y", (X["x0"] * 1.2).floor().cast(int))
    assert len({rule.label for rule in fit(method, X, y).model_.rules}) >= 3


@pytest.mark.services
def test_a_method_s_model_can_be_tuned():
    X, y = table("wang-mendel")
    model = fit("wang-mendel", X, y, method_options={"labels": 3}).model_
    front = islands.tune(model, X.with_columns(y), epochs=2)
    assert front[front.pick].score.expected < model.score.training


@pytest.mark.services
def test_the_command_and_the_example(tmp_path, capsys):
    X, y = table("chi")
    X.with_columns(y).write_csv(tmp_path / "table.csv")
    for command in (
        "fit table.csv --target y --method gccl --method-option labels=4 --out run",
        "report run",
        "resume run",
        "fit table.csv --target y --start-from run/model.json --epochs 1 --workers 1 --out seeded",
        "resume seeded --epochs 2 --workers 1",
    ):
        subprocess.run([sys.executable, "-m", "islands", *command.split()], cwd=tmp_path, check=True)
    assert len(fuzzycore.load(tmp_path / "run" / "models" / "0.json").variables[0].terms) == 4
    runpy.run_path(str(ROOT / "examples" / "named_methods.py"))
    assert "farc-hd: " in capsys.readouterr().out
