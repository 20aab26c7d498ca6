"""Reasons by column, and effects, against the typical row."""

import io

import numpy as np
import polars as pl
import pytest
from loans import STATUS, X, classifier, regressor

import fuzzycore
from fuzzycore import InputError
from islands import FuzzyClassifier

TYPICAL = {
    "income": 36_000,
    "amount": 8000,
    "price": 12_000,
    "arrears": 0,
    "cards": 1,
    "home": "own",
    "noise": 0.0,
}
WORKED = """fuzzy-islands rules, version 2
model {"target": "y", "columns": ["a", "b"]}
column {"name": "a", "column": "a", "fill": 2, "span": [0, 10]}
column {"name": "b", "column": "b", "fill": 5, "span": [0, 10]}
y starts at 1
IF a is high (0 up to 0, 1 from 10) AND b is high (0 up to 0, 1 from 10) THEN y +100
IF b is low (1 up to 0, 0 from 10) THEN y +10
"""


def test_reasons_worked_out_on_paper():
    """The product goes from 0.2 x 0.5 to 1 x 0.9. Each column gets its change times the other's mean degree."""
    reasons = fuzzycore.parse(WORKED).explain({"a": [10], "b": [9]}).reasons
    assert reasons.columns == ("a", "b") and reasons.typical.tolist() == [16]
    assert reasons.amounts[0] == pytest.approx([100 * 0.8 * 0.7, 100 * 0.4 * 0.6 - 4])
    curve, _, pair = fuzzycore.parse(WORKED).effects()
    assert curve.effect[0] == pytest.approx(5 * (curve.values[0] - 2)) and pair.effect[
        0, -1, -1
    ] == pytest.approx(85)


def test_a_low_income_is_the_first_reason_for_a_refusal():
    explanation = classifier().model_.explain(pl.DataFrame([TYPICAL | {"income": 6000}]))
    lines = str(explanation).split("\n")
    assert lines[1].startswith("  log odds of bad for the typical row: -")
    assert lines[2].startswith("  +") and "income is 6000 (typically 3" in lines[2]
    assert next(explanation.records())["reasons"][0]["column"] == "income"


def test_reasons_add_up_to_the_score():
    grades = pl.Series("grade", np.where(X["cards"] > 2, "fair", STATUS))
    several = FuzzyClassifier(epochs=1, islands=1, folds=1).fit(X, grades).model_
    winner = FuzzyClassifier(method="chi").fit(X.select("income", "amount"), STATUS).model_
    for model in (regressor().model_, classifier().model_, several, winner):
        explanation = model.explain(X[:200])
        reasons, scores = explanation.reasons, explanation.scores
        if model.classes:
            scores = (
                np.sort(scores)[:, -1] - np.sort(scores)[:, -2]
                if model is several
                else scores[:, 0] - scores[:, 1]
            )
        assert reasons.typical + reasons.amounts.sum(axis=1) == pytest.approx(scores)
    assert classifier().model_.explain(X[:5]).contributions.shape == (5, classifier().model_.n_rules, 2)


def test_predict_gives_the_largest_reasons(islands, tmp_path):
    (model := classifier().model_).save(tmp_path / "model.json")
    X[:50].write_csv(tmp_path / "new.csv")
    printed = pl.read_csv(io.StringIO(islands("predict", "model.json", "new.csv", "--reasons", 9).out))
    for record, row in zip(model.explain(X[:50]).records(), printed.iter_rows(named=True), strict=True):
        assert [row[f"reason_{at + 1}"] for at in range(len(record["reasons"]))] == [
            each["column"] for each in record["reasons"]
        ]
        assert row["amount_1"] == pytest.approx(record["reasons"][0]["amount"]) and row["reason_9"] is None


def test_a_written_system_has_no_typical_row():
    system = fuzzycore.parse(
        "input x from 0 to 1: low, high\noutput y\nIF x is low THEN y is 1\nIF x is high THEN y is 3"
    )
    assert "typical" not in str(system.explain({"x": [0.5]}))
    with pytest.raises(InputError, match="learned from a table"):
        system.effects()


def test_effects_are_drawn():
    figure = classifier().model_.plot_effects()
    assert figure.axes[0].get_ylabel() == "change in log odds of bad"
    assert {"income", "home"} <= {ax.get_xlabel() for ax in figure.axes}
