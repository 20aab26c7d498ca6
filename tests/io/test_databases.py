"""The SQL export in real PostgreSQL and MariaDB servers."""

from dataclasses import replace
from datetime import date, time
from decimal import Decimal

import databases
import numpy as np
import polars as pl
import pytest
import sample_models as samples
from export_runners import assert_as_any_kind, assert_same, table_for
from model_fixtures import CELLS, MODELS, UNREADABLE, drawn_cells

from fuzzycore import System

pytestmark = pytest.mark.services


@pytest.fixture(scope="module", params=[databases.postgresql, databases.mariadb])
def run(request):
    with request.param() as database:
        yield database


def test_every_reading_under_awkward_names(run, model, rows):
    assert_same(run(model, rows), model, rows)


def test_the_threshold_decides(run, rows):
    model = MODELS["numbered classes"].with_threshold(0.2)
    assert_same(run(model, rows), model, rows)


@pytest.mark.parametrize("make", [*samples.LEARNED[2:], *samples.WRITTEN[:4], samples.tsukamoto])
def test_every_kind(run, make):
    model = make()
    rows = table_for(model)[:6]
    assert_as_any_kind(run(model, rows), model, rows)


def test_degrees_may_vanish_and_powers_explode(run):
    """The rows pass through all sizes of degree, down to those that underflow alone or in a product."""
    rows = pl.DataFrame({"x": [*np.arange(10.0, 120.0, 0.37), 1e6]}).with_columns(z=pl.col("x") / 4)
    model = samples.scatter()
    # Below 1e-308 a double has too few digits for an average.
    is_exact = ~((strongest := model.infer(rows, firing=True).firing.max(axis=0)) < 1e-308) | (strongest == 0)
    found = np.ravel(run(model, rows))
    np.testing.assert_allclose(found[is_exact], model.predict(rows)[is_exact], rtol=1e-9)
    system = (
        System()
        .input("x", (0, 10), {"a": "bell 5 0.1 60", "b": "sigmoid 4 -9"})
        .input("z", (0, 4), ("c", "d"))
    )
    system.output("y", (0, 9)).rule("IF x is very a THEN y is 1").rule("IF x is b THEN y is 0.3")
    model = system.rule("IF z is d THEN y is 5").model()
    assert_same(run(model, rows), model, rows)


def test_a_probability_may_vanish(run, rows):
    model = MODELS["numbered classes"]
    model = replace(model, rules=tuple(replace(rule, weight=400 * rule.weight) for rule in model.rules))
    assert_same(run(model, rows), model, rows)


def test_any_spelling_that_training_saw(run, learned_notations):
    assert_same(run(learned_notations, drawn_cells()), learned_notations, drawn_cells())


def test_other_spellings_get_no_answer(run, learned_notations):
    usual = {name: cells[0] for name, cells in CELLS.items()}
    rows = pl.DataFrame([usual | {column: cell} for column, cell in UNREADABLE])
    assert run(learned_notations, rows) == [(None,)] * len(UNREADABLE)


def test_typed_columns_and_a_key(run, learned_notations):
    rows = pl.DataFrame(
        {
            "id": ["007", "008"],
            "amount": [Decimal("1.25"), Decimal("2751.50")],
            "flag": [True, False],
            "owner": [False, None],
            "city": ["Oslo", "Köln"],
            "zip": [2134, 10001],
            "born": [date(1984, 11, 3), None],
        }
    )
    found = run(learned_notations, rows, keep=["id"])
    assert_same(found, learned_notations, rows)
    assert [line[1] for line in found] == ["007", "008"]


def test_times_of_day_and_iso_text(run, regressor, rows):
    texts = ["2024-02-29T23:30:00-02:00", "2024-03-01 00:30:00+05:30", "2023-12-31T08:15:07.25Z", "", "NA"]
    rows = rows.head(len(texts)).with_columns(when=pl.Series(texts))
    assert_same(run(regressor, rows), regressor, rows)
    rule = regressor.rules[6]
    model = replace(regressor, rules=(replace(rule, conditions=rule.conditions[1:]),))
    rows = pl.DataFrame({"when": [time(4, 30), time(11, 0, 1, 500000), None]})
    assert_same(run(model, rows), model, rows)
