"""`islands evaluate` and `predict --keep`, on a run that was fitted with costs."""

import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import fuzzycore
from islands import FuzzyClassifier
from islands.service.runs.folder import RunFolder

ROOT = Path(__file__).parents[2]


def loans(count, seed):
    """One loan in twenty goes bad."""
    rng = np.random.default_rng(seed)
    debt, home = rng.lognormal(size=count), rng.choice(["own", "rent"], count)
    chance = 1 / (1 + np.exp(5.8 - 0.7 * np.minimum(debt, 5) - 2 * (home == "rent")))
    return pl.DataFrame(
        {"debt": debt, "home": home, "loan": np.where(rng.random(count) < chance, "bad", "good")}
    )


@pytest.fixture(scope="module")
def folder(command, tmp_path_factory):
    folder = tmp_path_factory.mktemp("loans")
    loans(2000, 0).write_csv(folder / "loans.csv")
    new = loans(1000, 1).with_columns(
        id=pl.int_range(1000).cast(pl.String).str.zfill(5),
        sex=pl.Series(["female", "male", " Male", "male", "NA"] * 200),
        age=pl.int_range(1000) % 50 + 20,
        day=pl.date(2024, 1, 1) + pl.duration(days=pl.int_range(1000) % 91),
    )
    new.write_csv(folder / "new.csv")
    flags = "--target", "loan", "--cost", "bad=9", "--epochs", 1, "--workers", 1, "--folds", 2
    command("fit", folder / "loans.csv", *flags, "--out", folder / "run")
    return folder


@pytest.fixture
def evaluate(islands, folder):
    def run(table, *flags, source=folder / "run"):
        result = islands("evaluate", source, folder / table, "--format", "json", *flags)
        return result.refusal or json.loads(result.out)

    return run


def test_costs_choose_a_threshold_and_leave_the_probabilities_true(folder, evaluate):
    model, found = fuzzycore.load(folder / "run/model.json"), evaluate("new.csv")
    assert (model.positive, model.threshold) == ("bad", 0.1)
    assert model.predict_proba(loans(1000, 1))[:, 0].mean() == pytest.approx(0.05, abs=0.015)
    costs = {row["threshold"]: row["cost"] for row in found["thresholds"]}
    assert found["measures"]["cost"]["value"] == pytest.approx(costs[0.1]) and costs[0.1] < costs[0.5]
    assert model.score.training == pytest.approx(evaluate("loans.csv")["measures"]["cost"]["value"])
    wrong = {(true, predicted): count for true, predicted, count in model.summary.confusion}
    assert model.score.expected == pytest.approx((9 * wrong[0, 1] + wrong[1, 0]) / 2000)


def test_a_released_job_still_weighs_its_classes_by_the_costs():
    assert RunFolder(str(ROOT / "tests/released/0.1.0/runs/costs")).given_job().class_weight == "costs"


def test_the_command_and_python_agree_in_any_batches(folder, evaluate, monkeypatch):
    model = fuzzycore.load(folder / "run/model.json")
    expected = model.evaluate(pl.read_csv(folder / "new.csv"), costs={"bad": 9})
    assert evaluate("new.csv") == expected and set(expected["drift"]) == {"debt", "home"}
    monkeypatch.setattr("fuzzycore.data.readers.batches.BLOCK_BYTES", 8000)
    found = evaluate("new.csv")
    assert found["drift"] == expected["drift"]
    for name, estimate in expected["measures"].items():
        assert found["measures"][name] == pytest.approx(estimate)


def test_it_says_which_table_the_model_learned_from(folder, evaluate, islands):
    training = pl.read_csv(folder / "loans.csv")
    training.reverse().write_parquet(folder / "copy.parquet")
    training.drop("loan").write_csv(folder / "inputs.csv")
    loans(2000, 2).write_csv(folder / "alike.csv")
    tables = {
        "loans.csv": True,
        "copy.parquet": True,
        "inputs.csv": True,
        "alike.csv": False,
        "new.csv": False,
    }
    assert {
        name: evaluate(name, source=folder / "run/model.json")["is_training_table"] for name in tables
    } == tables
    assert (
        "the table that the model learned from"
        in islands("evaluate", folder / "run", folder / "loans.csv").out
    )


def test_without_outcomes_it_gives_drift_alone(folder, evaluate, islands):
    loans(1000, 1).with_columns(pl.col("debt") * 3, loan=None).write_csv(folder / "open.csv")
    found = evaluate("open.csv", "--by", "home")
    assert "measures" not in found and found["shifts"] == {"debt": "large shift", "home": "stable"}
    assert (
        found["groups"]["rent"]["positive_rate"]["value"] > found["groups"]["own"]["positive_rate"]["value"]
    )
    assert re.search(r"debt +\S+ +large shift", islands("evaluate", folder / "run", folder / "open.csv").out)


def test_groups_are_values_bands_or_months(folder, evaluate):
    model, new = fuzzycore.load(folder / "run/model.json"), pl.read_csv(folder / "new.csv")
    groups = evaluate("new.csv", "--by", "sex")["groups"]
    assert {label: group["rows"] for label, group in groups.items()} == {
        "female": 200,
        "male": 600,
        "(missing)": 200,
    }
    women = new.filter(sex="female")
    alone = model.evaluate(women, costs={"bad": 9})
    assert groups["female"] == {name: alone[name] for name in groups["female"]}
    assert groups["female"]["positive_rate"]["value"] == np.mean(model.predict(women) == "bad")
    bands = evaluate("new.csv", "--by", "age")["groups"]
    assert len(bands) == 5 and all(160 <= band["rows"] <= 240 for band in bands.values())
    assert list(evaluate("new.csv", "--by", "day")["groups"]) == ["2024-01", "2024-02", "2024-03"]


def test_another_threshold_is_tried_without_a_new_fit(folder, evaluate, islands):
    rate = evaluate("new.csv", "--threshold", 0.04)["positive_rate"]["value"]
    printed = islands("predict", folder / "run", folder / "new.csv", "--threshold", 0.04).out
    assert printed.count("\nbad,") / 1000 == rate > evaluate("new.csv")["positive_rate"]["value"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--by", "sexx"], "Did you mean 'sex'"),
        (["--target", "sex"], "no class 'female'"),
        (["--target", "outcome"], "no column 'outcome'"),
        (["--cost", "baad=2"], "Did you mean 'bad'"),
        (["--cost", "bad=much"], "0 or more"),
        (["--threshold", "20"], "between 0 and 1"),
        (["--weights", "home"], "missing or negative in row 1"),
    ],
)
def test_bad_requests_are_refused(evaluate, flags, message):
    assert message in evaluate("new.csv", *flags)


def test_a_model_without_a_summary_takes_the_runs_table_or_a_reference(folder, evaluate, tmp_path):
    shutil.copytree(folder / "run", run := tmp_path / "run")
    replace(fuzzycore.load(run / "model.json"), summary=None).save(run / "model.json")
    expected = pytest.approx(evaluate("new.csv")["drift"])
    assert evaluate("new.csv", source=run)["drift"] == expected
    assert "--reference" in evaluate("new.csv", source=run / "model.json")["notes"][0]
    assert (
        evaluate("new.csv", "--reference", folder / "loans.csv", source=run / "model.json")["drift"]
        == expected
    )


def test_the_stored_summary_holds_no_rows_value(folder):
    stored = json.dumps(json.loads((folder / "run/model.json").read_text())["summary"])
    numbers = [float(each) for each in re.findall(r"\d+\.\d+", stored)]
    assert (
        numbers
        and not np.isclose(np.array(numbers)[:, None], loans(2000, 0)["debt"], rtol=1e-7, atol=0).any()
    )


def test_predict_passes_keys_on_as_they_are_typed(folder, islands):
    lines = islands(
        "predict", folder / "run", folder / "new.csv", "--keep", "id", "--keep", "day"
    ).out.splitlines()
    assert lines[0] == "loan,p(bad),p(good),id,day" and lines[8].endswith(",00007,2024-01-08")
    refused = islands("predict", folder / "run", folder / "new.csv", "--keep", "key")
    assert "no column 'key'" in refused.refusal and not refused.out


def test_a_tuned_model_keeps_the_threshold_and_is_scored_by_it(folder, evaluate, islands, tmp_path):
    loans(300, 3).write_csv(table := tmp_path / "later.csv")
    islands("tune", folder / "run", table, "--out", "tuned", "--epochs", 1, "--islands", 1, "--workers", 1)
    model, found = (
        fuzzycore.load(tmp_path / "tuned/model.json"),
        evaluate(table, source=tmp_path / "tuned/model.json"),
    )
    assert model.threshold == 0.1 and model.score.training == pytest.approx(
        found["measures"]["accuracy"]["value"]
    )
    assert found["is_training_table"] and found["score_drift"] == 0


def test_a_limit_on_a_classs_error_holds_at_the_threshold():
    table = loans(600, 0)
    fit = FuzzyClassifier(threshold=0.03, limits={"error:bad": 0.3}, epochs=1, islands=1, random_state=0)
    found = fit.fit(table.drop("loan"), table["loan"]).model_.evaluate(table)["measures"]
    assert found["recall"]["value"] >= 0.7 and found["specificity"]["value"] > 0.4
    assert found["observed_over_expected"]["value"] == pytest.approx(1, abs=0.15)


def test_a_class_that_is_never_predicted_brings_advice_to_set_the_threshold(caplog):
    table = loans(300, 0)
    FuzzyClassifier(max_rules=1, epochs=1, islands=1, folds=1, random_state=0).fit(
        table.select("home"), table["loan"]
    )
    assert "--threshold" in caplog.text and "weights" not in caplog.text


def test_a_published_method_is_scored_at_the_threshold_of_the_positive_class():
    table = loans(300, 0).select("debt", "loan")
    model = (
        FuzzyClassifier(method="chi", threshold=0.02, folds=1, random_state=0)
        .fit(table[:, :1], table["loan"])
        .model_
    )
    assert model.score.training == pytest.approx(np.mean(model.predict(table) == table["loan"].to_numpy()))
    assert "bad" in model.predict(table)
