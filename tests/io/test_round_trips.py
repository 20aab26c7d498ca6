import logging
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sample_models import LEARNED, SHAPES, WRITTEN, X, additive, mamdani, mixed, rows_for, tipper
from typer.testing import CliRunner

from fuzzycore import InputError, System, parse
from fuzzycore.model.logic import DUALS
from fuzzycore.model.model import Model
from fuzzycore.model.rule import Condition, Rule
from islands.cli import app

FORMATS = ("fll", "fcl", "fis")
REFUSED = {
    **{("type2", format): "no type-2 terms" for format in FORMATS},
    ("winner", "fis"): "tests only inputs",
    ("shapes", "fis"): "one defuzzifier",
    ("norms", "fis"): "one disjunction",
    ("defuzzifiers", "fis"): "one defuzzifier",
    ("bisector", "fis"): "no shape|no term with a height",
    ("formulas", "fis"): "one defuzzifier",
    ("tsukamoto", "fis"): "cannot keep 'y' within its range|no shape|no term with a height",
    ("tsukamoto", "fcl"): "cannot keep 'y' within its range",
}


def assert_comes_back(model, format, rows):
    back = parse(model.export(format), format)
    np.testing.assert_allclose(back.infer(rows).scores, model.infer(rows).scores, rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("make", [*LEARNED, *WRITTEN])
def test_a_model_comes_back_with_its_scores_or_is_refused_by_name(make, format):
    if reason := REFUSED.get((make.__name__, format)):
        with pytest.raises(InputError, match=f"The format {format} cannot hold this model: .*({reason})"):
            make().export(format)
    else:
        assert_comes_back(make(), format, rows_for(make()))


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("name", ["petal width (cm)", "is", "max", "色", "y", "a\nrule: *) # % //", "2nd"])
def test_awkward_names_and_missing_values_come_back(name, format):
    variable = replace(X, name=name, column=name)
    rules = (Rule((Condition(variable, (0, 1), negated=True),), "y", None, 2.0),)
    model = Model("y", (), (1.0,), rules, ("unused", name))
    assert_comes_back(model, format, pl.DataFrame({name: [6.0, None, 9.0]}))


@pytest.mark.parametrize("format", FORMATS)
def test_a_model_with_no_rules(format):
    assert_comes_back(replace(additive(), rules=()), format, np.zeros((1, 2)))


def test_categories_and_tests_for_missing_values_are_refused():
    with pytest.raises(InputError, match="the column 'colour' is not one"):
        mixed().export("fll")
    with pytest.raises(InputError, match="cannot test for a missing value, as in 'x is missing'"):
        replace(mixed(), rules=mixed().rules[2:]).export("fll")


def test_what_other_tools_will_do_differently_is_said(caplog):
    with caplog.at_level(logging.WARNING):
        replace(mamdani(), default=(1.0,)).export("fis")
    for words in ("do not fill in missing values", "own resolution", "Where no rule fires"):
        assert words in caplog.text


CONDITIONS = st.builds(
    "{} is {} {}".format,
    st.sampled_from("xz"),
    st.sampled_from(["", "not", "very", "not somewhat"]),
    st.sampled_from("ab"),
)
PREMISES = st.recursive(
    CONDITIONS,
    lambda parts: st.builds(
        "{}({} {} {})".format, st.sampled_from(["", "NOT "]), parts, st.sampled_from(["AND", "OR"]), parts
    ),
    max_leaves=4,
)


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.sampled_from(SHAPES), min_size=6, max_size=6),
    st.sampled_from(list(DUALS)),
    st.lists(st.tuples(PREMISES, st.sampled_from("ab"), st.floats(0.01, 1)), min_size=1, max_size=4),
    st.sampled_from(["centroid", "bisector"]),
)
def test_any_system_comes_back(shapes, conjunction, rules, defuzzifier):
    system, terms = (
        System(conjunction),
        [dict(zip("ab", shapes[at : at + 2], strict=True)) for at in (0, 2, 4)],
    )
    system.input("x", (0, 10), terms[0]).input("z", (0, 4), terms[1])
    system.output("y", (0, 10), terms[2], defuzzifier, resolution=50)
    for premise, word, weight in rules:
        system.rule(f"IF {premise} THEN y is {word} WITH {weight}")
    model = system.model()
    for format in FORMATS:
        try:
            assert_comes_back(model, format, rows_for(model, 20))
        except InputError as error:
            assert str(error).startswith("The format fis cannot hold")


def test_the_commands_write_and_read_a_file(tmp_path):
    tipper().save(tmp_path / "model.json")
    (tmp_path / "rows.csv").write_text("food,service\n8,3\n")
    path = str(tmp_path / "tips.fis")
    CliRunner().invoke(app, ["export", str(tmp_path / "model.json"), "--format", "fis", "--out", path])
    printed = CliRunner().invoke(app, ["predict", path, str(tmp_path / "rows.csv")]).stdout.split()
    assert (printed[0], float(printed[1])) == ("tip", pytest.approx(tipper().predict([[3, 8]])[0]))
