from dataclasses import replace
from datetime import date, datetime, timedelta

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_array_equal

import fuzzycore
from fuzzycore import InputError
from fuzzycore.data.columns import variables as inputs
from fuzzycore.data.columns.interpretation import interpret
from fuzzycore.data.columns.lags import with_lacking_lags, with_lags
from fuzzycore.data.columns.leaks import point_out_leaks
from fuzzycore.data.columns.spellings import UNSEEN
from fuzzycore.data.columns.values import variable_matrix, variable_values
from fuzzycore.data.frames import as_series
from fuzzycore.data.options import ReadOptions
from fuzzycore.model.model import Model
from fuzzycore.model.rule import Condition, Rule, value_text
from fuzzycore.model.variable import Variable, partition

ROWS = np.arange(200)
NOISE = np.random.default_rng(0).normal(size=(3, 200))
SHUFFLED = NOISE[0].argsort()


def choose_variables(frame, **options):
    return inputs.choose_variables(interpret(frame, ReadOptions()), **options)


def readings(**columns):
    return {variable.name: variable.reading for variable in choose_variables(pl.DataFrame(columns))}


def test_what_cannot_carry_over_is_left_out_with_a_note(caplog):
    left_out = {
        "instant": ROWS + 1 + (ROWS > 50),
        "CustomerID": SHUFFLED * 7 + 1000,
        "Sample Number": ROWS % 90,
        "name": [f"person {row}" for row in ROWS],
        "story": [f"it was the case that {row % 60} came" for row in ROWS],
        "Comments": ["Tube was half empty.", "Seen twice that day.", None, None] * 50,
        "constant": [1.5] * 199 + [None],
        "empty": [np.nan] * 200,
        "lists": [[1]] * 200,
    }
    assert readings(**left_out, x=NOISE[0]) == {"x": "number"}
    assert all(repr(name) in caplog.text for name in left_out)
    assert len(caplog.records) == 5


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("income", SHUFFLED * 13),
        ("rank", SHUFFLED),
        ("year", ROWS + 1800),
        ("day", ROWS + 1),
        ("x0", ROWS * 1.0),
        ("Reynolds number", SHUFFLED * 100),
        ("acid", SHUFFLED),
        ("pipe ID", NOISE[2]),
        ("NO", SHUFFLED % 50),
        ("index", np.sort(SHUFFLED * 0.5)),
    ],
)
def test_measurements_with_distinct_values_stay(name, values):
    assert readings(**{name: values}, other=NOISE[1])[name] == "number"


def test_kinds_of_category():
    assert readings(
        shop_id=ROWS % 5,
        ticked=["x", None] * 100,
        flag=ROWS % 2 == 0,
        code=["01", "02"] * 100,
        risk=["high", "Low", "medium", "Low"] * 50,
        age=["5-9", "10-14", "15+", "0-4"] * 50,
        colour=["red", "low", "high", "red"] * 50,
    ) == dict.fromkeys(["shop_id", "ticked", "flag", "code", "colour"], "category") | dict.fromkeys(
        ["risk", "age"], "ordered"
    )


def test_limits_on_categories(monkeypatch):
    frame = pl.DataFrame({"a": [f"c{row % 2500}" for row in range(12_000)]})
    (variable,) = choose_variables(frame)
    assert set(variable.categories) == {f"c{at}" for at in range(2000)}
    monkeypatch.setattr(inputs, "MAX_CATEGORIES_IN_ALL", 1000)
    with pytest.raises(InputError, match="more than 1,000 categories"):
        choose_variables(frame)


def test_a_table_with_nothing_usable_says_why():
    with pytest.raises(InputError, match=r"'a' \(one value only\)"):
        readings(a=[1, 1])
    frame = pl.DataFrame({"id": ROWS})
    assert choose_variables(frame, keep=["id"])[0].name == "id"


def test_a_bad_cell_among_numbers_is_missing_with_a_note(caplog):
    frame = pl.DataFrame({"a": ["1.5", " 2", "12O", "4", "NA"]})
    assert_array_equal(variable_matrix(choose_variables(frame), frame)[:, 0], [1.5, 2, np.nan, 4, np.nan])
    assert "'a' holds '12O' in row 3" in caplog.text


def test_many_words_among_numbers_are_categories_with_a_note(caplog):
    assert readings(a=["0", "1", "2", "3+"] * 50) == {"a": "category"}
    assert "'3+'" in caplog.text


@pytest.mark.parametrize(
    ("reading", "cells", "message"),
    [
        ("number", [1.0, -np.inf], "'a' holds an infinite value in row 2"),
        ("number", [date(2024, 1, 1)], "needs numbers"),
        ("date", [True], "needs dates"),
    ],
)
def test_cells_of_the_wrong_kind_are_named(reading, cells, message):
    with pytest.raises(InputError, match=message):
        variable_values(Variable("a", "a", reading), pl.DataFrame({"a": cells}))


@pytest.mark.parametrize(
    ("cells", "codes"),
    [
        (["01", "1", "1.0", " RED ", "blue", "NA", None], [0, 1, 1, 2, UNSEEN, np.nan, np.nan]),
        ([1.0, np.nan, 2.0], [1, np.nan, UNSEEN]),
        ([None], [np.nan]),
    ],
)
def test_categories_match_however_they_are_spelled(cells, codes):
    variable = Variable("a", "a", "category", categories=("01", "1", "Red"))
    assert_array_equal(variable_values(variable, pl.DataFrame({"a": cells})), codes)


def test_dates_give_a_time_line_and_calendar_units():
    moments = [datetime(1970, 1, 2, 6) + timedelta(hours=61 * int(row)) for row in ROWS]
    frame = pl.DataFrame({"t": moments, "t (month)": NOISE[0]})
    variables = choose_variables(frame)
    assert [each.name for each in variables] == [
        "t",
        "t (month)'",
        "t (weekday)",
        "t (time of day)",
        "t (month)",
    ]
    values = variable_matrix(variables[:4], frame)
    assert values[0].tolist() == [1.25, 0, 4, 6]  # a Friday in January
    as_text = frame.with_columns(pl.col("t").dt.to_string("%d %b %Y %H:%M"))
    assert choose_variables(as_text) == variables
    assert_array_equal(variable_matrix(variables[:4], as_text), values)
    assert np.isnan(variable_matrix(variables[:4], pl.DataFrame({"t": [None]}))).all()
    assert readings(t=[date(2020 + row // 12, row % 12 + 1, 1) for row in range(30)]) == {
        "t": "date",
        "t (month)": "month",
    }


@pytest.mark.parametrize("name", ["^a$", "*", "count", "cell"])
@pytest.mark.parametrize(
    "cells",
    [
        NOISE[0],
        ROWS % 7,
        [f"{row},5" for row in ROWS],
        ["a", "b", None, "B "] * 50,
        ["2024-01-01", "2025-03-04"] * 100,
    ],
    ids=["floats", "integers", "numbers as text", "categories", "dates"],
)
def test_a_name_that_means_something_to_polars_is_only_a_name(name, cells):
    odd, plain = (pl.DataFrame([as_series(cells, each)]) for each in (name, "a"))
    variables = choose_variables(odd)
    assert variables[0].name == name
    assert_array_equal(variable_matrix(variables, odd), variable_matrix(choose_variables(plain), plain))
    point_out_leaks(variables, odd, as_series(NOISE[1], name), False)
    assert with_lags(odd, name, 1).columns == [name, f"{name} (t-1)"]


def model_on(variable, peaks):
    variable = replace(variable, terms=partition(peaks, variable.term_names(2)), fill=peaks[0])
    return Model("y", (), (0.0,), (Rule((Condition(variable, (1,)),), "y", None, 1.0),), (variable.column,))


def test_dates_print_as_dates(tmp_path):
    model_on(Variable("t", "t", "date"), [19723.0, 19725.001]).save(tmp_path / "model.json")
    model = fuzzycore.load(tmp_path / "model.json")
    assert "t is late (0 up to 2024-01-01, 1 from 2024-01-03 00:01:26.4)" in str(model)
    assert model.predict(pl.DataFrame({"t": ["2024-01-02"]})) == pytest.approx(1 / 2.001)
    assert [value_text(Variable("t", "t", "hour"), hour) for hour in (0, 14.5, 10)] == [
        "00:00",
        "14:30",
        "10:00",
    ]


def test_ordered_categories_print_their_levels():
    frame = pl.DataFrame({"grade": pl.Series(["C", "A", "B"], dtype=pl.Enum(["C", "B", "A"]))})
    model = model_on(choose_variables(frame)[0], [0.4, 2.0])
    assert "(0 up to 0.4 past C, 1 from A)" in str(model)
    assert "C < B < A" in str(model)
    with pytest.warns(fuzzycore.UnusualValuesWarning, match="'F' in row 3"):
        assert model.predict(pl.DataFrame({"grade": ["b", "A", "F"]})) == pytest.approx([0.6 / 1.6, 1, 0])


def test_lags_are_rebuilt_for_a_saved_model(read):
    frame = with_lags(pl.DataFrame({"y": [1.0, 2.0, None, 4.0]}), "y", 2)
    assert frame.rows() == [(1, None, None), (2, 1, None), (None, 2, 1), (4, None, 2)]
    model = model_on(Variable("y (t-2)", "y (t-2)"), [0.0, 10.0])
    series = read("day;Y\n1;1,5\n2;2\n3;\n4;\n", variables=model.variables)
    assert model.predict(with_lacking_lags(series, model.variables)) == pytest.approx([0, 0, 0.15, 0.2])
    assert with_lacking_lags(frame.drop("y"), model.variables).columns == ["y (t-1)", "y (t-2)"]
    with pytest.raises(InputError, match="from 0 to 3"):
        with_lags(frame, "y", 4)
    with pytest.raises(InputError, match="already has"):
        with_lags(frame, "y", 1)


AMOUNT = np.sort(NOISE[0])
LABEL = np.where(AMOUNT > 0.3, "yes", "no")


@pytest.mark.parametrize(
    ("target", "column", "leaks"),
    [
        (LABEL, np.where(LABEL == "yes", "paid", "open"), True),
        (LABEL, (LABEL == "yes") ^ (ROWS == 5), True),
        (LABEL, AMOUNT, True),
        (LABEL, np.where(LABEL == "yes", NOISE[1], np.nan), True),
        (AMOUNT, np.exp(-AMOUNT), True),
        (AMOUNT, AMOUNT + 0.01 * NOISE[1], True),
        (AMOUNT, np.where(AMOUNT > 0, "much", "little"), True),
        (LABEL, AMOUNT + 0.2 * NOISE[1], False),
        (LABEL, [f"group {row % 70}" for row in SHUFFLED], False),
        (np.where(ROWS == 199, "yes", "no"), AMOUNT, False),
        (AMOUNT, AMOUNT + 0.2 * NOISE[1], False),
        (AMOUNT, SHUFFLED % 2, False),
    ],
)
def test_leaks(caplog, target, column, leaks):
    frame, target = pl.DataFrame({"suspect": column, "other": NOISE[2]}), pl.Series("y", target)
    point_out_leaks(choose_variables(frame), frame, target, target.dtype == pl.String)
    assert ("'suspect' gives the target 'y' away" in caplog.text) == leaks
    assert "other" not in caplog.text


def test_serial_numbers_under_a_dates_name_are_dates(caplog):
    days = [45_292.5, 45_351.25, 45_700.0]
    moments = [datetime(2024, 1, 1, 12), datetime(2024, 2, 29, 6), datetime(2025, 2, 12)]
    serials = pl.DataFrame({"OrderDate": days, "sales to date": days})
    dates = serials.with_columns(OrderDate=pl.Series(moments))
    variables = choose_variables(serials)
    assert variables == choose_variables(dates) and variables[-1].reading == "number"
    assert "'OrderDate' as a spreadsheet's serial dates" in caplog.text
    mixed = serials.with_columns(OrderDate=pl.Series(["45292,5", "2024-02-29 06:00", "45700"]))
    for frame in (serials, mixed):
        assert_array_equal(variable_matrix(variables, frame), variable_matrix(variables, dates))
