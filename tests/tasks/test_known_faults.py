"""Faults that users of other fuzzy tools have met, where no test of one part rules them out."""

import numpy as np
import polars as pl
import pytest
from export_runners import in_c, in_duckdb, in_python, in_sqlite

import fuzzycore
from fuzzycore import InputError
from fuzzycore.io.exports import EXCHANGED
from islands import FuzzyClassifier
from islands.algorithms.names import ALGORITHMS

QUICK = {"epochs": 2, "islands": 1, "folds": 1, "random_state": 0}
LOPSIDED = (
    fuzzycore.System()
    .input("x", (0, 2), {"one": "triangle 0 1 2"})
    .output("y", (0, 10), {"small": "triangle 0 1 10"})
    .rule("IF x is one THEN y is small")
    .model()
)
FULLY_FIRED = pl.DataFrame({"x": [1.0]})


def through_a_file(model, path):
    path.write_text(model.export(path.suffix[1:]), encoding="utf-8")
    return fuzzycore.load(path)


@pytest.mark.parametrize(
    "run", [in_sqlite, in_duckdb, in_python, pytest.param(in_c, marks=pytest.mark.services)]
)
def test_code_gives_a_lopsided_sets_centroid(run, tmp_path):
    assert np.ravel(run(LOPSIDED, FULLY_FIRED, tmp_path)) == pytest.approx([11 / 3], abs=1e-5)


@pytest.mark.parametrize("format", EXCHANGED)
def test_a_file_gives_a_lopsided_sets_centroid(format, tmp_path):
    model = through_a_file(LOPSIDED, tmp_path / f"model.{format}")
    assert model.predict(FULLY_FIRED) == pytest.approx([11 / 3], abs=1e-5)


def test_three_rules_cross_a_fis_file_and_a_foreign_shape_is_named(tmp_path):
    system = fuzzycore.System().input("x", (0, 9), ["a", "b", "c"]).output("y", (0, 1), ["a", "b", "c"])
    for condition, conclusion in ("ab", "bc", "ca"):
        system.rule(f"IF x is {condition} THEN y is {conclusion}")
    model, rows, path = system.model(), np.linspace(-1, 10, 23)[:, None], tmp_path / "model.fis"
    assert through_a_file(model, path).predict(rows) == pytest.approx(model.predict(rows))
    path.write_text(path.read_text().replace("trimf", "zigzagmf"))
    with pytest.raises(InputError, match="zigzagmf"):
        fuzzycore.load(path)


def test_colours_have_no_order_and_gaps_and_new_colours_get_an_answer():
    colour, size = np.tile(["amber", "blue", "green", "red", "white"], 40), np.tile([1.5, np.nan, 3.5, 7], 50)
    fate = np.where(np.isin(colour, ["blue", "red"]), "scrap", "keep")
    classifier = FuzzyClassifier(**QUICK).fit(pl.DataFrame({"colour": colour, "size": size}), fate)
    (rule,) = classifier.model_.rules
    assert rule.n_conditions == 1 and classifier.expected_score_ == 1
    condition, conclusion = str(rule).split(" THEN ")
    assert "colour is" in condition and rule.label in conclusion
    new = pl.DataFrame({"colour": ["red", "green", "violet"], "size": np.nan})
    assert classifier.predict(new).tolist()[:2] == ["scrap", "keep"]
    assert "does not know" in " ".join(classifier.model_.explain(new).flags(2))


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_each_algorithm_reports_a_limit_that_nothing_keeps(algorithm):
    rng = np.random.default_rng(0)
    options = {
        "limits": {"error": 0.01},
        "max_rules": 3,
        "algorithms": algorithm,
        "population": 8,
        "generations": 1,
    }
    with pytest.raises(InputError, match="nothing within the job's limits"):
        FuzzyClassifier(**options, **QUICK).fit(rng.random((100, 2)), rng.integers(2, size=100))
