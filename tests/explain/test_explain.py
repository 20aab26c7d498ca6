from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from fuzzycore.explain.tables import explained
from fuzzycore.quoting import spreadsheet_text


def test_contributions_add_up_to_the_prediction(model, rows):
    explanation = model.explain(rows)
    np.testing.assert_allclose(
        explanation.default + explanation.contributions.sum(axis=1), explanation.scores
    )
    assert explanation.predictions.tolist() == model.predict(rows).tolist()
    keys = ["row", "class"] if model.classes else ["row"]
    sums = explanation.to_frame().group_by(keys, maintain_order=True).agg(pl.sum("contribution"))
    np.testing.assert_allclose(sums["contribution"], explanation.scores.ravel(), atol=1e-12)


def test_a_row_worked_out_by_hand(regressor):
    model = replace(regressor, rules=regressor.rules[:2])
    size, colour = model.columns[:2]
    (record,) = model.explain({size: [-1.5], colour: ["red"]}).records()
    assert [(rule["rule"], rule["firing"], rule["contribution"]) for rule in record["rules"]] == [
        (1, pytest.approx(0.8), pytest.approx(1.2)),
        (2, pytest.approx(0.2), pytest.approx(-0.45)),
    ]
    assert (record["prediction"], record["flags"]) == (pytest.approx(1.0), [])


def test_odd_rows_are_flagged(regressor):
    model = replace(regressor, rules=regressor.rules[:3])
    size, colour, grade, _ = model.columns
    table = {size: [9.0, 50.0, None], colour: ["red", "mauve", "red"], grade: ["high", "low", "enormous"]}
    explanation = model.explain(table)
    assert explanation.flags(0) == []
    assert explanation.flags(1) == [
        f"{size} is 50, outside the training range of -5 to 9",
        f"{colour} has a category that the model does not know",
        "no rule fires, so the default answers",
    ]
    assert explanation.flags(2) == [
        f"{size} is missing, and counts as 1",
        "x1 has a category that the model does not know",
    ]


def test_text_holds_no_control_characters(classifier, rows):
    text = str(classifier.explain(rows))
    assert "\x1b" not in text and "\\x1b[2J" in text and "380 more rows" in text


@pytest.mark.parametrize("text", ["-1", "+2.5", "-1e3", "-5%", "-", "+/-", "<=50K", "a-b", "a; -b"])
def test_ordinary_labels_stay_as_typed(text):
    assert spreadsheet_text(text) == text


@pytest.mark.parametrize("text", ["=1+1", "-1+1", "+cmd|x!A0", "@SUM(A1)", " =A1", "\tx", "a;=1+1"])
def test_formulas_become_text(text):
    assert "'" in spreadsheet_text(text)[:3] and spreadsheet_text(text).replace("'", "") == text


def test_a_model_of_many_rules_is_explained_in_smaller_batches(regressor, rows):
    model = replace(regressor, rules=regressor.rules * 1000)
    sizes = [len(explanation) for _, explanation in explained(model, [(0, rows)], None)]
    assert sum(sizes) == rows.height and max(sizes) * model.n_rules <= 2**20
