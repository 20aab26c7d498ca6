import numpy as np
import polars as pl
import pytest
from running_support import results
from sklearn import metrics

from fuzzycore import InputError
from islands import RunFolder, run_job
from islands.service.tasks.testing import split_table

QUICK = {"epochs": 1, "islands": 1, "folds": 1}


def rows_tested(job):
    return split_table(job.table, job.task_options)[1]


@pytest.mark.parametrize("target", ["y", "a"])
def test_the_test_rows_are_scored_and_have_no_say_in_the_run(target, job, parts, tmp_path):
    table = pl.read_csv(parts).with_columns(part=pl.int_range(300) % 3, weight=1 + pl.int_range(300) % 4)
    table.write_csv(tmp_path / "all.csv")
    table.filter(pl.col("part") != 1).drop("part").write_csv(tmp_path / "train.csv")
    options = QUICK | {"target": target, "weights": "weight"}
    run_job(job(table=tmp_path / "all.csv", test_fold=1, test_fold_column="Part", **options), tmp_path / "a")
    run_job(job(table=tmp_path / "train.csv", **options), tmp_path / "b")
    assert results(tmp_path / "a") == results(tmp_path / "b")
    run, test = RunFolder(tmp_path / "a"), table.filter(part=1)
    for model, row in zip(run.front(), run.figures().rows, strict=True):
        scorers = {"rmse": metrics.root_mean_squared_error, "mae": metrics.mean_absolute_error}
        if target == "y":
            scorers = {
                "accuracy": metrics.accuracy_score,
                "balanced_accuracy": metrics.balanced_accuracy_score,
            }
            loss = metrics.log_loss(test["y"], model.predict_proba(test), sample_weight=test["weight"])
            assert row["test_log_loss"] == pytest.approx(loss)
        for name, scorer in scorers.items():
            expected = scorer(test[target], model.predict(test), sample_weight=test["weight"])
            assert row[f"test_{name}"] == pytest.approx(expected)


def test_counted_folds_share_out_the_rows_by_class_whatever_the_seed(job, parts):
    folds = [rows_tested(job(test_fold=fold, test_folds=3, seed=fold)) for fold in range(3)]
    assert sorted(pl.concat(folds)["a"]) == sorted(pl.read_csv(parts)["a"])
    assert np.ptp([(fold["y"] == "keep").sum() for fold in folds]) <= 1


def test_the_command_takes_a_test_fold_and_tells_the_picks_score(islands, parts):
    flags = ("--method", "chi", "--folds", 1, "--test-fold", 1, "--test-folds", 3)
    done = islands("fit", parts, "--target", "y", *flags, "--out", "run")
    assert "On the 100 rows of test fold 1, the pick has accuracy" in done.err


def test_a_group_is_never_on_both_sides(job, parts, tmp_path):
    pl.read_csv(parts).with_columns(site=pl.int_range(300) % 11).write_csv(tmp_path / "t.csv")
    grouped = job(table=tmp_path / "t.csv", groups="site", test_fold=0)
    train, test = split_table(grouped.table, grouped.task_options)
    assert not set(train.frame["site"]) & set(test["site"])


def test_a_class_that_only_the_test_rows_have_counts_as_missed(job, parts, tmp_path):
    table = pl.read_csv(parts)
    table.with_columns(y=pl.when(pl.int_range(300) < 9).then(pl.lit("new")).otherwise("y")).write_csv(
        tmp_path / "t.csv"
    )
    (tmp_path / "t.folds").write_text("0\r\n" * 9 + "-1\r\n" * 291)
    run_job(
        job(table=tmp_path / "t.csv", test_fold=0, test_fold_file=tmp_path / "t.folds", **QUICK),
        tmp_path / "run",
    )
    assert {
        (row["test_rows"], row["test_accuracy"]) for row in RunFolder(tmp_path / "run").figures().rows
    } == {(9, 0)}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"test_fold": 5}, "5 test folds are 0 to 4, not 5"),
        ({"test_folds": 3}, "test_folds needs test_fold"),
        ({"test_fold": 0, "test_folds": 3, "test_fold_column": "a"}, "only one of"),
        ({"test_fold": 0, "ordered_by": "a"}, "later rows"),
        ({"test_fold": 0, "lags": 1}, "Lags count rows"),
        ({"test_fold": 0, "test_fold_column": "y"}, "whole numbers"),
        ({"test_fold": 70, "test_fold_column": "a"}, "has no row"),
        ({"test_fold": 0, "test_fold_file": "short"}, "2 rows, and the table has 300"),
        ({"test_fold": 0, "test_fold_file": "headed"}, "holds 'fold'"),
    ],
)
def test_test_rows_that_are_not_defined_are_refused(options, words, job, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "short").write_text("0\n1\n")
    (tmp_path / "headed").write_text("fold\n1\n")
    with pytest.raises(InputError, match=words):
        rows_tested(job(**options))
