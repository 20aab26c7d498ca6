"""A model as it prints is read back, also after an expert has edited it."""

import datetime as dt
import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from loans import STATUS, X, classifier, regressor

import fuzzycore
from fuzzycore import InputError
from fuzzycore.audit.coverage import latin_hypercube
from islands import FuzzyRegressor, FuzzySurvival

QUICK = {"epochs": 1, "islands": 1, "folds": 1, "random_state": 0}
RELEASED = sorted(Path(__file__).parents[1].glob("released/*/models/*.json"))


def read_back(model):
    return fuzzycore.parse(model.export("text"))


def test_the_export_is_what_show_prints_and_predicts_the_same(tmp_path):
    model = classifier().model_.with_threshold(0.2)
    (path := tmp_path / "model.txt").write_text(text := model.export("text"), "utf-8")
    assert text.startswith("fuzzy-islands rules, version 2\n") and str(model) in text
    back = fuzzycore.load(path)
    assert back.predict_proba(X) == pytest.approx(model.predict_proba(X))
    assert (back.predict(X) == model.predict(X)).all() and back.score is None


def test_every_released_model_reads_back():
    assert len(RELEASED) > 10
    for model in map(fuzzycore.load, RELEASED):
        back, values = read_back(model), latin_hypercube(model.variables, 100)
        values[::7] = np.nan
        places = np.array(
            [[each.name for each in model.variables].index(own.name) for own in back.variables], int
        )
        expected = model.infer_values(values, np.arange(values.shape[1])).scores
        assert back.infer_values(values, places).scores == pytest.approx(expected, nan_ok=True)


def test_dates_levels_odd_names_and_factors_read_back():
    rng = np.random.default_rng(0)
    days, grade, kind = rng.integers(0, 300, 900), rng.integers(0, 4, 900), rng.integers(0, 4, 900)
    table = pl.DataFrame(
        {
            "start (day)": [dt.datetime(2020, 1, 1, int(at) % 24) + dt.timedelta(int(at)) for at in days],
            "pain is": np.array(["none", "mild", "moderate", "severe"])[grade],
            "#side": np.array(["east", "west", "east or west", "north AND south"])[kind],
        }
    )
    means = np.exp((days > 200) + 0.4 * grade + 1.0 * (kind == 2) - (days % 24 > 18))
    counts = FuzzyRegressor(loss="poisson", **QUICK).fit(table, rng.poisson(means)).front_[-1]
    assert len(counts.variables) >= 4 and read_back(counts).predict(table) == pytest.approx(
        counts.predict(table)
    )
    outcomes = np.rec.fromarrays([rng.random(900) < 0.8, rng.exponential(50 / means)], names="event,time")
    survival = FuzzySurvival(**QUICK).fit(table, outcomes).model_
    assert read_back(survival).predict_survival(table, [5]) == pytest.approx(
        survival.predict_survival(table, [5])
    )


def test_an_expert_edits_and_tune_refits_round_what_is_frozen(islands, tmp_path):
    text = classifier().model_.export("text")
    text = re.sub(r"(IF arrears is yes THEN status is more likely bad) \(\S+\)", r"\1 (+3)", text)
    text += "if noise is big (0 up to 1, 1 from 2) and home is Rent then status is more likely good (+0.5)\n"
    (tmp_path / "edited.txt").write_text(text, "utf-8")
    edited = fuzzycore.load(tmp_path / "edited.txt")
    number = next(at for at, rule in enumerate(edited.rules, 1) if rule.weight == 3)
    assert edited.rules[-1].words == "IF noise is big AND home is rent THEN status is less likely bad (-0.5)"
    X.with_columns(STATUS).write_csv(tmp_path / "loans.csv")
    frozen = "--freeze", "terms", "--freeze", f"rule {number}"
    result = islands(
        "tune", "edited.txt", "loans.csv", *frozen, "--out", "run", "--epochs", 1, "--workers", 1
    )
    assert not result.refusal
    tuned = fuzzycore.load(tmp_path / "run/model.json")
    assert "IF arrears is yes THEN status is more likely bad (+3)" in str(tuned)
    assert {each for rule in tuned.rules for each in rule.conditions} <= {
        each for rule in edited.rules for each in rule.conditions
    }
    assert tuned.default != edited.default
    assert len((tmp_path / "run/front.csv").read_text().splitlines()) <= 9


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("IF incme is low (1 up to 1, 0 from 2) THEN loss +1", "incme"),
        ("IF income is odd THEN loss +1", "no term of 'income' named 'odd'"),
        ("IF income is low (1 up to 9, 0 from 2) THEN loss +1", "must rise"),
        ("IF income is low (1 until 9) THEN loss +1", "Expected degrees"),
        ("IF home is castle THEN loss +1", "castle"),
        ("IF home is rent THEN loss 1,5", "an amount such as"),
        ("12. WHEN home is rent THEN loss +1", "Expected a rule"),
        ("fuzzy-islands rules, version 3", "format version 3"),
        ('column {"name": 1}', "header is damaged"),
    ],
)
def test_a_slip_gets_its_line(line, cause):
    text = regressor().model_.export("text")
    with pytest.raises(InputError, match=f"line {len(text.splitlines()) + 1}: .*{re.escape(cause)}"):
        fuzzycore.parse(text + line)


def test_very_is_a_hedge_only_in_a_text_without_a_version():
    written = fuzzycore.parse(
        "input x from 0 to 1: low, high\noutput y\nIF x is very high THEN y is 1\nIF x is low THEN y is 0"
    )
    assert written.infer({"x": [0.5]}, firing=True).firing[0] == 0.25
    assert read_back(written).predict({"x": [0.5]}) == written.predict({"x": [0.5]})
    rule = "IF noise is very high (0 up to 0, 1 from 1) THEN loss +1"
    printed = fuzzycore.parse(regressor().model_.export("text") + rule)
    assert printed.infer(X[:1].with_columns(noise=0.5), firing=True).firing[-1] == 0.5
