import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from kind_tables import inputs, plant, rmse

import fuzzycore
from fuzzycore import InputError
from fuzzycore.tasks.tuning.fitting import Fitting, Sample, make_tuner, refine_model
from islands import FuzzyClassifier, FuzzyRegressor, tune
from islands.algorithms.spea2_acc import Spea2Acc

ROOT = Path(__file__).parents[2]
FCL = """FUNCTION_BLOCK fan
VAR_INPUT heat : REAL; load : REAL; END_VAR
VAR_OUTPUT y : REAL; END_VAR
FUZZIFY heat RANGE := (0 .. 10);
  TERM cool := trape 0 0 {0} {1}; TERM warm := trian {2} {3} {4}; TERM hot := (6, 0) (9, 1); END_FUZZIFY
FUZZIFY load RANGE := (-1 .. 1); TERM light := gauss -1 0.6; TERM heavy := gauss {5} 0.6; END_FUZZIFY
DEFUZZIFY y RANGE := (0 .. 10); TERM slow := trian 0 2 4; TERM brisk := trian 3 5 7; TERM fast := trian 6 8 10;
  METHOD : COG; DEFAULT := 5; END_DEFUZZIFY
RULEBLOCK rules AND : MIN; ACT : MIN; ACCU : MAX;
  RULE 1 : IF heat IS cool THEN y IS slow;
  RULE 2 : IF heat IS warm AND load IS light THEN y IS brisk;
  RULE 3 : IF heat IS warm AND load IS heavy THEN y IS fast;
  RULE 4 : IF heat IS hot THEN y IS fast;
  {6}
END_RULEBLOCK
END_FUNCTION_BLOCK"""
TEXT = FCL.format(2, 5, 2, 5, 8, 1, "RULE 5 : IF load IS heavy THEN y IS slow;")
# The truth has shifted terms, and lacks the expert's fifth rule.
EXPERT, TRUTH = (
    fuzzycore.parse(text, "fcl") for text in (TEXT, FCL.format(2.6, 5.6, 2.7, 5.7, 8.7, 0.7, ""))
)
TABLE = plant(300).select("heat", "load")
TABLE = TABLE.with_columns(y=TRUTH.predict(TABLE))


def sample_of(model, table):
    values = table.select([each.column for each in model.variables]).to_numpy()
    return Sample(values, table["y"].to_numpy()[None], np.ones(table.height))


def test_selection_drops_the_wrong_rule_and_refinement_finds_the_shifts():
    tuner, origin = make_tuner(EXPERT, sample_of(EXPERT, TABLE), frozen=["terms"]), np.zeros(0)
    selected = tuner.model(
        origin, Fitting(tuner, sample_of(EXPERT, TABLE)).pruned(origin, np.ones(5, bool))[1]
    )
    assert [rule.words for rule in selected.rules] == [rule.words for rule in TRUTH.rules]
    refined = refine_model(selected, sample_of(selected, TABLE), frozen=["y"], tuning="lateral")
    assert refined.variables[0].term("warm").parameters == pytest.approx((2.7, 5.7, 8.7), abs=0.03)
    assert refined.variables[0].term("cool").parameters[:2] == (0, 0)
    assert refined.outputs == EXPERT.outputs and rmse(refined, TABLE) < 0.02


def test_a_lateral_shift_has_the_gm3m_of_the_formula():
    tuner = make_tuner(
        EXPERT, sample_of(EXPERT, TABLE), "lateral", ["load", "y", "heat is cool", "heat is hot"]
    )
    shift = tuner.model(np.array([0.5]), np.ones(5, bool)).variables[0].term("warm").peak - 5
    assert tuner.gm3m(np.array([0.5])) == pytest.approx((1 - 2 * shift / 3) ** (1 / 3), abs=1e-3)
    assert tuner.gm3m(np.zeros(1)) == 1


@pytest.mark.parametrize("tuning", ["lateral", "free"])
@pytest.mark.parametrize(
    "kind", ["expert", "additive", "tsk", "mamdani", "scatter", "type2", "vote", "winner"]
)
def test_any_point_is_a_model_that_infers_as_the_search_saw_it(kind, tuning):
    table, model, rng = plant(150).drop("idle", "shift"), EXPERT, np.random.default_rng(0)
    if kind != "expert":
        estimator, target = (
            (FuzzyClassifier, "grade") if kind in ("vote", "winner") else (FuzzyRegressor, "y")
        )
        found = estimator(kind=kind, epochs=1, folds=1, islands=1, random_state=0).fit(
            inputs(table), table[target]
        )
        model = found.front_[-1]
    sample = sample_of(model, table)
    tuner = make_tuner(model, sample, tuning)
    for point in (tuner.lower, tuner.upper, rng.uniform(tuner.lower, tuner.upper)):
        kept = np.arange(model.n_rules) != 1
        seen = tuner.infer(point, kept, sample.values, np.arange(len(model.variables))).scores
        assert np.abs(tuner.model(point, kept).infer(table).scores - seen).mean() < 0.01 * np.abs(seen).mean()


def test_the_front_runs_from_the_original_to_a_far_better_model():
    front = tune(EXPERT, TABLE, epochs=2, freeze=["rule 1", "load is light"])
    assert any(row["gm3m"] == 1 and row["rules"] == 5 for row in front.rows)
    assert rmse(front[front.pick], TABLE) < rmse(EXPERT, TABLE) / 5
    for model in front:
        assert model.rules[0].words == EXPERT.rules[0].words
        assert {each.name: each for each in model.inputs}["load"].term("light").parameters == (-1, 0.6)


def test_only_free_tuning_lets_a_partition_s_terms_come_apart():
    model = FuzzyRegressor(method="fs-hgd", folds=1).fit(TABLE.drop("y"), TABLE["y"]).model_
    for tuning in ("lateral", "free"):
        tuner = make_tuner(model, sample_of(model, TABLE), tuning, ["conclusions"])
        point, kept = np.random.default_rng(0).uniform(tuner.lower, tuner.upper), np.ones(model.n_rules, bool)
        assert tuner.model(point, kept).variables[0].is_partition == (tuning == "lateral")


def test_what_no_row_reaches_is_left_as_the_expert_wrote_it():
    for model in tune(EXPERT, TABLE.filter(pl.col("heat") < 4.5), epochs=1, tuning="free"):
        (rule,) = [each for each in model.rules if each.words == EXPERT.rules[3].words]
        assert rule.conditions[0].terms == EXPERT.rules[3].conditions[0].terms


def test_new_rules_fill_what_the_expert_left_out():
    partial = fuzzycore.parse(re.sub(r"RULE [145] .*", "", TEXT), "fcl")
    errors = [
        min(row["error"] for row in tune(partial, TABLE, epochs=1, freeze=["terms"], new_rules=count).rows)
        for count in (0, 6)
    ]
    assert errors[1] < 0.8 * errors[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"freeze": ["heta"]}, "Did you mean 'heat'"),
        ({"freeze": ["terms", "rules"]}, "nothing to tune"),
        ({"freeze": ["terms"], "tuning": "free"}, "no term to reshape"),
        ({"target": "speed"}, "no column 'speed'"),
        ({"max_rules": 3}, "does not take max_rules"),
        ({"limits": {"cost": 1}}, "no objective of tuning"),
    ],
)
def test_bad_requests_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        tune(EXPERT, TABLE, **options)


def test_spea2_acc_narrows_mating_to_the_accurate_half_and_then_restarts():
    strategy, rng = Spea2Acc(), np.random.default_rng(0)
    points = np.column_stack([np.linspace(1, 0, 20), np.linspace(0, 1, 20)])
    first, _, _, fourth, fifth = (strategy.mate(points, 200, rng) for _ in range(5))
    assert first.parents.min() == 0 and fourth.parents.min() == 10
    assert set(fifth.parents) == {19} and fifth.strengths == 1


def test_the_command_writes_a_run(tmp_path):
    (tmp_path / "fan.fcl").write_text(TEXT)
    TABLE.write_csv(tmp_path / "log.csv")
    (line,) = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/kinds.md").read_text(encoding="utf-8"), re.DOTALL)
    command = f"-m {line} --tuning free --epochs 1 --workers 1"
    done = subprocess.run(
        [sys.executable, *shlex.split(command)], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert pl.read_csv(tmp_path / "run/front.csv")["gm3m"].min() >= 0.7
    assert rmse(fuzzycore.load(tmp_path / "run/model.json"), TABLE) < rmse(EXPERT, TABLE) / 2


def test_the_manual_and_the_example_run(capsys):
    text, names = (ROOT / "docs/kinds.md").read_text(encoding="utf-8"), {}
    for example in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(example, names)
    assert names["model"].kind == "tsk"
    front = runpy.run_path(str(ROOT / "examples/tune_an_expert_system.py"))["front"]
    assert all(row["uncovered"] <= 0.01 and row["gm3m"] >= 0.5 for row in front.rows)
    assert front.rows[front.pick]["expected_rmse"] < 1 and "<- pick" in capsys.readouterr().out
