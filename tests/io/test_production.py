"""The threshold in every export, ONNX, and the scorecard."""

import re
from dataclasses import replace
from math import log

import numpy as np
import polars as pl
import pytest
import sample_models as samples
from export_runners import RUNNERS, assert_same, in_onnx
from markdown_it import MarkdownIt
from model_fixtures import MODELS, drawn_cells

import fuzzycore
from fuzzycore import InputError
from fuzzycore.model.rule import Condition, Rule

TWO_CLASSES = MODELS["numbered classes"]


def two_classes(make):
    model = make()
    return replace(model, classes=("keep", "scrap"), default=(0.01, 0.1), positive="keep")


@pytest.mark.parametrize("positive", [-1, 7])
def test_a_threshold_moves_decisions_and_no_probability(positive, rows, tmp_path):
    plain = replace(TWO_CLASSES, positive=positive)
    plain.with_threshold(0.2).save(tmp_path / "model.json")
    model = fuzzycore.load(tmp_path / "model.json")
    chances = plain.predict_proba(rows)
    assert (model.predict_proba(rows) == chances).all()
    assert ((model.predict(rows) == positive) == (chances[:, model.classes.index(positive)] >= 0.2)).all()
    assert (model.predict(rows) != plain.predict(rows)).any()
    assert (model.explain(rows).predictions == model.predict(rows)).all()
    assert model.score is None and f"{positive} from 0.2 on" in str(model.explain(rows[:1]))
    for text in (str(model), model.export("markdown"), model._repr_html_()):
        assert f"is {positive} from a probability of 0.2 on" in text and "highest score" not in text


@pytest.mark.parametrize("threshold", [0, 1.0, 20.0, "0.2", float("nan")])
def test_a_threshold_is_a_probability_between_two_classes(threshold, classifier):
    with pytest.raises(InputError, match="between 0 and 1"):
        TWO_CLASSES.with_threshold(threshold)
    with pytest.raises(InputError, match="between two classes"):
        classifier.with_threshold(0.2)


def assert_threshold_holds(run, tmp_path):
    for make in (samples.vote, samples.winner):
        model = two_classes(make).with_threshold(0.62)
        rows = pl.DataFrame(samples.rows_for(model), list(model.columns), orient="row")
        assert (model.predict(rows) != model.with_threshold(None).predict(rows)).any()
        (folder := tmp_path / make.__name__).mkdir()
        assert_same(run(model, rows, folder), model, rows)


@RUNNERS
def test_code_honours_the_threshold(run, tmp_path):
    assert_threshold_holds(run, tmp_path)


def test_onnx_honours_the_threshold(tmp_path):
    assert_threshold_holds(in_onnx, tmp_path)


@pytest.mark.parametrize("make", [samples.vote, samples.winner])
def test_another_tools_highest_score_is_the_decision_at_the_threshold(make, tmp_path):
    model = two_classes(make).with_threshold(0.62)
    (tmp_path / "model.fll").write_text(model.export("fll"))
    rows = samples.rows_for(model)
    scores = fuzzycore.load(tmp_path / "model.fll").predict(rows)
    assert (np.array(model.classes)[scores.argmax(axis=1)] == model.predict(rows)).all()


def test_onnx_gives_the_models_own_predictions(model, rows):
    assert_same(in_onnx(model, rows, None), model, rows)


def test_onnx_reads_any_spelling_of_a_category(learned_notations):
    rows = drawn_cells()
    amount, flag, *_, born = learned_notations.values(rows).T
    given = rows.with_columns(
        amount=np.where(rows["amount"] == "-9999", -9999, amount), flag=flag, born=born * 86400
    )
    assert_same(in_onnx(learned_notations, given, None), learned_notations, rows)


def test_the_command_writes_onnx_with_an_input_for_each_column(islands, tmp_path):
    import onnx

    samples.mixed().save("model.json")
    assert islands("export", "model.json", "--format", "onnx", "--out", "model.onnx").code == 0
    inputs = {each.name: each.type.tensor_type.elem_type for each in onnx.load("model.onnx").graph.input}
    assert inputs == {"colour": onnx.TensorProto.STRING, "x": onnx.TensorProto.DOUBLE}


def tables_in(card):
    tables, row = [], []
    for token in MarkdownIt().enable("table").parse(card):
        if token.type == "table_open":
            tables.append([])
        elif token.type == "tr_open":
            tables[-1].append(row := [])
        elif token.type == "inline" and token.level > 1:
            row.append("".join(child.content for child in token.children))
    return [table[1:] for table in tables]


def test_a_scorecards_points_add_up_to_the_models_odds_and_decisions():
    x, colour = samples.X, samples.COLOUR
    premises = [
        [Condition(x, (0,))],
        [Condition(x, (1,))],
        [Condition(x, missing=True)],
        [Condition(colour, (0, 2))],
    ]
    premises.append([Condition(x, (2,)), Condition(colour, (1,))])
    votes = zip(premises, ("bad", "good", "bad", "bad", "good"), (1.5, 0.4, 0.7, -0.9, 2.0), strict=True)
    rules = tuple(Rule(tuple(premise), "loan", label, weight) for premise, label, weight in votes)
    model = fuzzycore.Model(
        "loan", ("bad", "good"), (-1.0, 0.2), rules, ("x", "colour"), positive="bad", threshold=0.2
    )
    card = model.export("scorecard", base_score=500, base_odds=20, points_to_double=40)
    alone, [(premise, joint)], chances = tables_in(card)
    points = {(name, value): float(amount) for name, value, amount in alone}
    knots = [
        (float(value.split()[0]), amount) for (name, value), amount in points.items() if value[0].isdigit()
    ]
    rows = pl.DataFrame(
        {
            "x": [-3, 0, 2, 5, 7.5, 30, None],
            "colour": ["red", "blue", None, "mauve", "green", "green", "red"],
        },
        strict=False,
    )
    totals = float(re.search(r"Start at \*\*(.*?)\*\*", card)[1]) + np.array(
        [
            (points["x", "missing"] if x is None else np.interp(x, *zip(*knots, strict=True)))
            + points.get(("colour", colour or "missing"), points["colour", "any other"])
            + float(joint) * (colour == "green" and np.interp(x, (5, 10), (0, 1)))
            for x, colour in rows.rows()
        ]
    )
    bad, good = model.predict_proba(rows).T
    assert totals == pytest.approx(500 + 40 / log(2) * np.log(good / bad / 20), abs=0.02)
    cut_off = float(re.search(r"a total of (\S+) or less, loan is bad", card)[1])
    assert ((totals <= cut_off) == (model.predict(rows) == "bad")).all() and len(
        set(model.predict(rows))
    ) == 2
    assert premise == rules[-1].premise_text() and ["500", f"{1 / 21:.2%}"] in chances


def test_a_scorecard_renders_names_as_text():
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(TWO_CLASSES.export("scorecard"))
    assert {child.type for token in tokens for child in token.children or ()} == {
        "text",
        "strong_open",
        "strong_close",
    }


@pytest.mark.parametrize(
    ("model", "format", "options", "message"),
    [
        (samples.vote(), "scorecard", {}, "needs two classes"),
        (two_classes(samples.winner), "scorecard", {}, "rules that vote"),
        (TWO_CLASSES, "scorecard", {"points_to_double": 0}, "above 0"),
        (TWO_CLASSES, "sql", {"dialect": "postgre"}, "Did you mean 'postgres'"),
    ],
)
def test_bad_requests_are_refused(model, format, options, message):
    with pytest.raises(InputError, match=message):
        model.export(format, **options)
