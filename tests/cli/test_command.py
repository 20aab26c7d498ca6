import csv
import io
import json
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from made_tables import table

import fuzzycore

QUICK = ("--epochs", 2, "--workers", 1)


@pytest.fixture(autouse=True)
def tables(tmp_path):
    for target in ("ill", "grade", "days"):
        table(target).fill_nan(None).write_csv(tmp_path / f"{target}.csv")


def front_of(run):
    return list(csv.DictReader(io.StringIO((run / "front.csv").read_text())))


@pytest.mark.parametrize(
    ("target", "task"), [("ill", "classification"), ("grade", "classification"), ("days", "regression")]
)
def test_fit_show_and_predict(islands, tmp_path, target, task):
    fit = islands("fit", f"{target}.csv", "--target", target, "--out", "run", *QUICK)
    assert fit.code == 0 and f"Task: {task}" in fit.err and "epoch 1" in fit.err
    assert (
        islands("show", "run").out == fit.out and "<- pick" in fit.out and "expected on new rows" in fit.out
    )
    predicted = pl.read_csv(io.StringIO(islands("predict", "run", f"{target}.csv").out))
    expected = fuzzycore.load(tmp_path / "run/model.json").predict(table(target)).tolist()
    assert predicted.columns[0] == target
    assert predicted[target].to_list() == (pytest.approx(expected) if task == "regression" else expected)


def test_many_whole_numbers_are_a_quantity(islands, tmp_path):
    table("days").with_columns(pl.col("days").cast(int)).write_csv(tmp_path / "whole.csv")
    assert "Task: regression" in islands("fit", "whole.csv", "--target", "days", "--out", "run", *QUICK).err


def test_a_job_file_equals_the_flags(islands, tmp_path):
    (tmp_path / "job.toml").write_text(
        'table = "ill.csv"\ntarget = "ill"\nepochs = 2\nseed = 4\n[limits]\nrules = 2\n'
    )
    islands("run", "job.toml", "--out", "a", "--workers", 1)
    islands("fit", "ill.csv", "--target", "ill", "--out", "b", "--seed", 4, "--limit", "rules=2", *QUICK)
    assert front_of(tmp_path / "a") == front_of(tmp_path / "b")
    assert max(row["rules"] for row in front_of(tmp_path / "a")) == "2"


def test_lags_forecast_a_series(islands, tmp_path):
    series = np.sin(np.arange(300) / 3)
    pl.DataFrame({"level": series}).write_csv(tmp_path / "series.csv")
    assert islands("fit", "series.csv", "--target", "level", "--lags", 2, "--out", "run", *QUICK).code == 0
    predicted = pl.read_csv(io.StringIO(islands("predict", "run", "series.csv").out))["level"].to_numpy()
    assert np.abs(predicted - series)[2:].mean() < 0.06


@pytest.mark.parametrize(
    ("content", "arguments", "cause"),
    [
        (None, ["--target", "y"], "no file"),
        ("age,class\n1,a\n2,b\n", ["--target", "Clas"], "Did you mean 'class'"),
        ("x,y\n1,a\n2,a\n3,a\n", ["--target", "y"], "one class only"),
        ("x,y\n1,a\n1,b\n1,a\n", ["--target", "y"], "no usable column"),
        ("y\n1\n2\n3\n", ["--target", "y"], "no usable column"),
        ("x,y\n1.5,a\ninf,b\n3.5,a\n", ["--target", "y"], "infinite"),
        ("x,y\n1.5,0.5\n2,inf\n3,1\n", ["--target", "y"], "infinite"),
        ("x,w,y\n1.5,1,a\n2,-1,b\n", ["--target", "y", "--weights", "w"], "negative"),
        ("x,y\n1.5,a\n2,b\n", ["--target", "y", "--objectives", "error,rule"], "Did you mean 'rules'"),
        ("x,y\n1.5,a\n2,b\n", ["--target", "y", "--scoring", "rmse"], "cannot score"),
        ("x,y\n1.5,a\n2,b\n", ["--target", "y", "--class-weight", "c=2"], "no class 'c'"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(islands, tmp_path, content, arguments, cause):
    if content:
        (tmp_path / "bad.csv").write_text(content)
    result = islands("fit", "bad.csv", "--out", "run", *arguments, *QUICK)
    assert result.code == 1 and cause in result.refusal and "\n" not in result.refusal
    assert not (tmp_path / "run").exists()


def test_pick_again_with_no_new_search(islands, tmp_path):
    run = tmp_path / "run"
    islands("fit", "ill.csv", "--target", "ill", "--out", "run", *QUICK)
    first, metrics = (run / "model.json").read_text(), (run / "metrics.json").read_text()
    assert islands("pick", "run", "--limit", "conditions=1").code == 0
    assert fuzzycore.load(run / "model.json").n_conditions == 1
    assert [row["conditions"] for row in front_of(run) if row["pick"] == "1"] == ["1"]
    assert "No result" in islands("pick", "run", "--limit", "error=0").refusal
    islands("pick", "run")
    assert ((run / "model.json").read_text(), (run / "metrics.json").read_text()) == (first, metrics)


def test_compare_tests_jobs_over_their_seeds(islands, tmp_path):
    from islands.service.runs.comparison import compare

    (tmp_path / "job.toml").write_text('problem = "pygmo:zdt"\nislands = 1\n')
    runs = [f"{epochs}-{seed}" for epochs in (1, 4) for seed in range(4)]
    for run in runs:
        islands("run", "job.toml", "--out", run, "--epochs", run[0], "--seed", run[2], "--workers", 1)
    found = compare(runs)
    assert found.tests[0]["p"] == pytest.approx(2 / 70)
    assert found.coverage[4]["over 1-0"] > 0.9 > 0.1 > found.coverage[0]["over 4-0"]
    assert found.indicators[4]["igd+"] < found.indicators[0]["igd+"]
    assert [row["result"] for row in found.members[:3]] == ["most accurate", "middle", "simplest"]
    assert "Mann-Whitney" in islands("compare", *runs).out
    islands("fit", "ill.csv", "--target", "ill", "--out", "other", *QUICK)
    assert "same objectives" in islands("compare", "1-0", "other").refusal
    assert json.loads((tmp_path / "other/job.json").read_text())["job"]["task"] == "classification"


def test_help_imports_nothing_heavy():
    code = (
        "import sys, islands.cli; print(*{'numpy', 'polars', 'numba', 'ray', 'pydantic'} & set(sys.modules))"
    )
    assert (
        subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
        == "\n"
    )
