"""A model reads a table to predict as its training table was read, and says what it does not know."""

from datetime import date, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest
from fitting import QUICK, RANDOM, fitted, predicted, workbook, written

from fuzzycore import InputError, UnusualValuesWarning
from islands import FuzzyClassifier

SHARE = (RANDOM[0] * 3).round(2)
WEIGHT = (50 + 60 * RANDOM[0]).round()
Y = np.where(RANDOM[0] > 0.5, "high", "low")
DAYS = [date(2023, 1, 1) + timedelta(int(day)) for day in 730 * RANDOM[0]]


def answers(tmp_path, trained_on, given, *flags, **options):
    model = fitted(written(tmp_path / "old.csv", {"x": trained_on, "y": Y}), **options)
    return predicted(model, written(tmp_path / "new.csv", {"x": given, "other": 1}), *flags)["y"].to_list()


@pytest.mark.parametrize("old", ["workbook", "text", "points"])
def test_a_percentage_is_the_same_in_a_workbook_and_in_text(tmp_path, old):
    files = {
        "workbook": written(tmp_path / "a.xlsx", workbook({"x": SHARE, "y": Y}, {"x": "0%"})),
        "text": written(tmp_path / "b.csv", {"x": [f"{share:.0%}" for share in SHARE], "y": Y}),
        "points": written(tmp_path / "c.csv", {"x": SHARE * 100, "y": Y}),
    }
    model = fitted(files[old])
    expected = predicted(model, files[old])["y"]
    assert (expected == Y).mean() > 0.98
    assert predicted(model, files["workbook"])["y"].equals(expected)
    assert predicted(model, files["text"])["y"].equals(expected)


def test_a_percent_sign_on_plain_numbers_goes_by_their_size_or_is_refused(tmp_path):
    assert answers(tmp_path, RANDOM[0], ["5%", "95%"]) == ["low", "high"]
    with pytest.raises(InputError, match="'5%' in row 1, but the model learned it as plain numbers"):
        answers(tmp_path, SHARE, ["5%"])


@pytest.mark.parametrize(
    ("old", "new"), [("{} kg", "176 lb"), ("{} kg", "900 g"), ("${}", "€80"), ("{}", "80k")]
)
def test_another_unit_is_refused(tmp_path, old, new):
    with pytest.raises(InputError, match=f"'{new}' in row 2, but the model learned it"):
        answers(tmp_path, [old.format(each) for each in WEIGHT], [old.format(60), new])


def test_the_unit_may_be_left_out_or_in_capitals(tmp_path):
    assert answers(tmp_path, [f"{each} kg" for each in WEIGHT], ["55", "105KG"]) == ["low", "high"]


PAIRS = [("no", "yes"), ("N", "Y"), ("FALSE", "TRUE"), ("0", "1")]


@pytest.mark.parametrize("old", PAIRS)
def test_any_spelling_of_yes_and_no_fits(tmp_path, old):
    new = [word for pair in PAIRS for word in pair]
    assert answers(tmp_path, np.where(Y == "high", old[1], old[0]), new) == ["low", "high"] * 4


def test_a_letter_is_no_truth_value_among_other_categories(tmp_path, caplog):
    answers(tmp_path, np.where(Y == "high", "M", "F"), ["M", "false"])
    assert "1 of 2 is of a category that the model does not know" in caplog.text


def test_a_code_fits_without_its_leading_zeros_unless_two_would(tmp_path, caplog):
    assert answers(tmp_path, np.where(Y == "high", "02134", "10001"), [2134, 10001]) == ["high", "low"]
    assert "does not know" not in caplog.text
    answers(tmp_path, np.where(Y == "high", "007", "07"), [7])
    assert "does not know (such as '7' in row 1)" in caplog.text


@pytest.mark.parametrize(
    ("form", "cell"), [("%d/%m/%Y", "03/11/2024"), ("%m/%d/%y", "11/03/24"), ("%m.%d.%Y", "11.03.2024")]
)
def test_a_date_has_the_order_of_the_training_table(tmp_path, form, cell):
    model = fitted(written(tmp_path / "old.csv", {"x": [f"{day:{form}}" for day in DAYS], "y": Y}))
    assert model.values({"x": [cell]}).tolist() == model.values({"x": [date(2024, 11, 3)]}).tolist()


def test_two_digit_years_lie_in_one_century(tmp_path):
    births = [date(1940 + int(60 * share), 3, 15) for share in RANDOM[0]]
    model = fitted(written(tmp_path / "old.csv", {"x": [f"{day:%d/%m/%y}" for day in births], "y": Y}))
    assert model.predict({"x": ["15/03/41", "15/03/1941", "15/03/98"]}).tolist() == ["low", "low", "high"]
    ages = [f"15/03/{year % 100:02}" for year in range(300)]
    with pytest.raises(InputError, match="fill a whole century"):
        fitted(written(tmp_path / "old.csv", {"x": ages, "y": Y}))


@pytest.mark.parametrize("separator", [",", ";"])
def test_an_unused_column_has_no_say_in_the_decimal_mark(tmp_path, separator):
    model = fitted(
        written(tmp_path / "old.csv", {"x": [f"${4000 * each:,.2f}" for each in RANDOM[0]], "y": Y})
    )
    new = written(tmp_path / "new.csv", {"x": ["3,000"], "other": ["1,5"]}, separator=separator)
    assert predicted(model, new)["y"].to_list() == ["high"]


def test_a_table_of_another_country_is_read_by_the_size_of_its_numbers(tmp_path):
    model = fitted(written(tmp_path / "old.csv", {"x": 4000 * RANDOM[0], "y": Y}))
    assert predicted(model, written(tmp_path / "new.csv", "x;other\n3.000;a\n900;b\n"))["y"].to_list() == [
        "high",
        "low",
    ]


@pytest.mark.parametrize(
    "rows",
    [
        ["Shell,none,missing", "BP,90,1", "BP,60,2"],
        ["Shell,unknown,refused", "BP,90,1", "BP,60,2"],
        ["BP,90,1", "BP,60,2", "Shell,70,1", "Total,80,2"],
        ["BP,,", "Shell,none,none", "BP,90,1", "BP,60,2"],
    ],
)
def test_every_row_gets_a_line(tmp_path, rows):
    model = fitted(written(tmp_path / "old.csv", {"x": WEIGHT, "y": Y}))
    assert len(predicted(model, written(tmp_path / "new.csv", "\n".join(["brand,x,z", *rows])))) == len(rows)


def test_what_can_be_no_row_of_data_gets_no_line(tmp_path):
    model = fitted(written(tmp_path / "old.csv", {"x": WEIGHT, "y": Y}))
    text = "Our sales,,\n\nbrand,x,z\n,kg,cm\nBP,100,1\nBP,60,2\nShell,55,1\nTotal,215,4\n"
    assert predicted(model, written(tmp_path / "new.csv", text))["y"].to_list() == ["high", "low", "low"]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (WEIGHT, WEIGHT * 1000, "far outside the range of 50 to 110"),
        (WEIGHT, WEIGHT / 1000, "far outside"),
        (WEIGHT, ["heavy"] * 300, "not a number"),
        (Y, np.where(Y == "high", "H", "L"), "of a category that the model does not know"),
    ],
)
def test_a_column_with_nothing_known_is_counted_and_in_a_long_table_refused(tmp_path, caplog, old, new, said):
    assert len(answers(tmp_path, old, new[:99])) == 99
    assert caplog.text.count(f"In the column 'x', 99 of 99 are {said}") == 1
    with pytest.raises(InputError, match=f"knows no value in the column 'x': 100 of 100 are {said}"):
        answers(tmp_path, old, new[:100])
    model = fitted(tmp_path / "old.csv")
    for table in (pl.DataFrame({"x": new}), np.array(new)[:, None]):
        with pytest.warns(UnusualValuesWarning, match=f"300 of 300 are {said}") as caught:
            model.predict(table)
        assert len(caught) == 1


def test_an_empty_column_is_refused_and_a_usual_table_is_answered_in_silence(tmp_path, caplog, recwarn):
    with pytest.raises(InputError, match="all 100 values are missing"):
        answers(tmp_path, WEIGHT, [None] * 100)
    model = fitted(tmp_path / "old.csv")
    caplog.clear()
    predicted(model, written(tmp_path / "new.csv", {"x": [*WEIGHT, None, 120], "other": 1}))
    model.predict(WEIGHT[:, None])
    assert not caplog.records and not recwarn
    with pytest.warns(UnusualValuesWarning, match="all 100 values are missing"):
        model.predict(np.full((100, 1), np.nan))


@pytest.mark.parametrize("gaps", ["-9999", {"X": [-9999]}])
def test_a_code_for_missing_matches_by_value_and_is_remembered(tmp_path, gaps):
    coded = np.where(RANDOM[1] < 0.2, -9999.0, RANDOM[0])
    model = fitted(written(tmp_path / "old.csv", {"x": coded, "y": Y}), read={"gaps": gaps})
    assert model.variables[0].span[0] >= 0 and "x: -9999 means missing" in str(model)
    for rows in ({"x": ["-9999.00", "-9999"]}, np.full((2, 1), -9999.0), np.full((50, 1), -9999)):
        assert np.isnan(model.values(rows)).all()
    assert predicted(model, written(tmp_path / "new.csv", "x,z\n-9999,1\n,1\n")).n_unique() == 1


def test_an_estimator_takes_codes_for_all_columns_or_by_column():
    X, y = (
        pd.DataFrame({"a": np.where(RANDOM[1] < 0.2, 0, WEIGHT), "b": RANDOM[2].round()}),
        1 * (Y == "high"),
    )
    for gaps, is_missing in ((0, [True, True]), ({"a": [0]}, [True, False])):
        model = FuzzyClassifier(gaps=gaps, require=["a", "b"], **QUICK).fit(X, y).front_[-1]
        values = dict(zip((each.name for each in model.variables), model.values(X * 0)[0], strict=True))
        assert model.classes == (0, 1) and np.isnan([values["a"], values["b"]]).tolist() == is_missing
    with pytest.raises(InputError, match="no column 'c'"):
        FuzzyClassifier(gaps={"c": 0}).fit(X, y)


def test_a_columns_name_may_be_typed_in_any_case(tmp_path):
    path = written(tmp_path / "t.csv", {"Body Weight": WEIGHT, "Noise": RANDOM[1], "ILL": Y})
    model = fitted(path, "ill", exclude=["noise"], monotone={"body_weight": "increasing"})
    assert (model.target, [each.name for each in model.variables]) == ("ILL", ["Body Weight"])
    assert model.predict({"BODY WEIGHT": [55]}).tolist() == ["low"]
