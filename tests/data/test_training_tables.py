"""What a table to learn from may hold besides its data."""

import io
from datetime import timedelta

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
from fitting import QUICK, RANDOM, fitted, predicted, workbook, written

from fuzzycore import InputError
from fuzzycore.data.folds import time_ranks
from fuzzycore.data.readers import delimited
from islands import FuzzyClassifier, FuzzyRegressor

Y = np.where(RANDOM[0] > 0.5, "high", "low")


@pytest.mark.parametrize("is_large", [False, True])
def test_na_is_a_label_among_pairs_of_capitals_only(tmp_path, read, monkeypatch, is_large):
    monkeypatch.setattr(delimited, "_HEAD_BYTES", 100 if is_large else 1 << 19)
    frame = read("a,b,c\n" + "EU,red,1.5\nNA,NA,NA\nAS,tan,2\n" * 100)
    assert frame.row(1) == ("NA", None, None)
    regions = np.array(["NA", "EU", "AS"])[(3 * RANDOM[0]).astype(int)]
    model = fitted(path := written(tmp_path / "t.csv", {"x": regions, "y": regions}))
    assert predicted(model, path)["y"].to_list() == regions.tolist()


@pytest.mark.parametrize("is_large", [False, True])
def test_labels_that_are_equal_as_numbers_stay_apart(tmp_path, monkeypatch, is_large):
    monkeypatch.setattr(delimited, "_HEAD_BYTES", 100 if is_large else 1 << 19)
    labels = np.array(["1.1", "1.10", "2.1"])[(3 * RANDOM[0]).astype(int)]
    assert fitted(written(tmp_path / "t.csv", {"x": RANDOM[0], "y": labels})).classes == (
        "1.1",
        "1.10",
        "2.1",
    )


SALES = pd.DataFrame(
    {
        "region": np.repeat(["north", "south", "west"], 8),
        "units": (1 + 9 * RANDOM[0, :24]).round(),
        "price": RANDOM[1, :24].round(2),
    }
)


def total(rows, label):
    return pd.DataFrame([{"region": label, "units": rows.units.sum(), "price": rows.price.sum().round(2)}])


def with_subtotals(label):
    return [part for name, rows in SALES.groupby("region") for part in (rows, total(rows, label(name)))]


@pytest.mark.parametrize(
    ("parts", "below"),
    [
        (with_subtotals("{} Total".format), ""),
        ([*with_subtotals(lambda name: "Subtotal"), total(SALES, "Grand Total")], ""),
        ([*with_subtotals(lambda name: name), total(SALES, None)], ""),
        ([SALES, total(SALES, None)], ""),
        ([SALES, total(SALES, "All regions")], ",,\nSource: our own count,,\n"),
        ([total(SALES, "World"), SALES], ""),
        ([SALES, total(SALES, "Total").assign(price=0.5)], ""),
    ],
)
def test_rows_that_add_up_others_are_left_out(read, parts, below, caplog):
    assert read(pd.concat(parts).to_csv(index=False) + below).equals(read(SALES.to_csv(index=False)))
    assert "which is a total of other rows" in caplog.text


def test_a_row_that_equals_a_sum_by_chance_stays(read):
    for seed in range(100):
        rng = np.random.default_rng(seed)
        table = pd.DataFrame(rng.integers(0, rng.integers(2, 8), (30, rng.integers(1, 5)))).add_prefix("c")
        assert read(table.assign(brand=rng.choice(["Total", "BP"], 30)).to_csv(index=False)).height == 30


def test_a_merged_cell_holds_for_each_of_its_rows(read):
    def merge(sheet):
        for at, name in enumerate(["north", "south", "west"]):
            sheet.merge_range(2 + 8 * at, 1, 9 + 8 * at, 1, name)

    frame = read(workbook({"region": [], "units": SALES.units}, edit=merge), "t.xlsx")
    assert frame["region"].to_list() == SALES.region.tolist()


def uncalculated():
    book = openpyxl.Workbook()
    for row in [("z", "x", "y"), *((z, "=A2*2", y) for z, y in zip(RANDOM[1], Y, strict=True))]:
        book.active.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def with_errors(rows):
    def edit(sheet):
        for row in rows:
            sheet.write_formula(2 + row, 1, "=1/0", value="#DIV/0!")

    return workbook({"x": RANDOM[0], "z": RANDOM[1], "y": Y}, edit=edit)


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("t.csv", lambda: {"x": ["#DIV/0!"] * 300, "z": RANDOM[1], "y": Y}, "filled with the error #DIV/0!"),
        ("t.xlsx", lambda: with_errors(range(300)), "filled with the error"),
        ("t.xlsx", uncalculated, "never calculated"),
        ("t.xlsx", lambda: workbook({"x": ["=C3*2"] * 300, "z": RANDOM[1], "y": Y}), "never calculated"),
    ],
)
def test_a_broken_formula_is_refused_if_its_column_is_used(tmp_path, name, make, cause):
    model, path = (
        fitted(written(tmp_path / "old.csv", {"x": RANDOM[0], "y": Y})),
        written(tmp_path / name, make()),
    )
    for use in (fitted, lambda path: predicted(model, path)):
        with pytest.raises(InputError, match=f"'x' .*{cause}"):
            use(path)
    fitted(path, exclude=["x"])


def test_a_few_errors_are_missing_values(read):
    assert read(with_errors([3, 7]), "t.xlsx")["x"].is_null().arg_true().to_list() == [3, 7]


@pytest.mark.parametrize("repeats", [1, 200])
def test_a_point_that_may_group_thousands_is_refused(read, monkeypatch, repeats):
    monkeypatch.setattr(delimited, "_HEAD_BYTES", 100)
    text = "income,share\n" + "850,0.5\n2.751,0.25\n1.200,1\n" * repeats
    with pytest.raises(InputError, match=r"point of '2\.751'.*--decimal"):
        read(text)
    assert read(text, decimal=".")["income"][1] == 2.751
    assert read("a,b\n2.751,x\n3,x\n1.200,x\n")["a"][0] == 2.751
    assert read('a,b\n"$2,751",x\n$850,y\n')["a"].to_list() == [2751, 850]


@pytest.mark.parametrize(
    "times",
    [["Q4 2011", "Q1 2012", "q2-2012"], ["2011Q4", "2012Q1", "2012Q2"], ["week 09", "week 10", "week 11"]],
)
def test_text_is_put_in_time_order(times):
    assert time_ranks(pl.DataFrame({"t": times}), "t").tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    "times", [["week 9", "week 10"], ["spring 2012", "autumn 2012"], ["W52 2011", "W01 2012"]]
)
def test_text_with_no_known_order_in_time_is_refused(times):
    with pytest.raises(InputError, match="order in time is not known"):
        time_ranks(pl.DataFrame({"t": times}), "t")


def test_a_parquet_folder_is_read_as_pyarrow_reads_it(tmp_path):
    table = pd.DataFrame({"x": RANDOM[1], "region": np.where(Y == "high", "north", "south east"), "y": Y})
    table.to_parquet(folder := tmp_path / "rows", partition_cols=["region"])
    (folder / "_temporary").mkdir()
    table[["x", "y"]].to_parquet(folder / "_temporary" / "part.parquet")
    model = fitted(folder)
    assert model.score.training == 1 and model.variables[0].categories == ("north", "south east")
    assert predicted(model, folder)["y"].to_list() == pd.read_parquet(folder).y.tolist()


def test_arff_numbers_are_numbers_with_leading_zeros_too(read):
    assert read("@relation r\n@attribute a REAL\n@data\n01\n00202\n", "t.arff")["a"].to_list() == [1, 202]


@pytest.mark.parametrize(
    "y", [pd.cut(pd.Series(RANDOM[0] * 20), [0, 2, 10, 20]), pd.to_datetime(RANDOM[0].round(), unit="D")]
)
def test_labels_come_back_as_they_were_given(y):
    classifier = FuzzyClassifier(**QUICK).fit(RANDOM[:1].T, y)
    assert set(classifier.classes_) == set(y) == set(classifier.predict(RANDOM[:1].T))
    assert classifier.score(RANDOM[:1].T, y) > 0.95


@pytest.mark.parametrize("kind", [FuzzyClassifier, FuzzyRegressor])
def test_a_target_of_durations_is_refused(kind):
    with pytest.raises(InputError, match="holds durations"):
        kind().fit(RANDOM[:1].T, pd.Series([timedelta(days=round(3 * each)) for each in RANDOM[0]]))


def test_a_model_holds_no_rare_value_that_its_rules_do_not_name(tmp_path):
    names = [f"person {at}" if at < 120 else ["clinic", "ward"][at % 2] for at in range(300)]
    y = [int(name == "clinic") for name in names]
    model = fitted(written(tmp_path / "t.csv", {"x": names, "y": y}))
    model.save(tmp_path / "model.json")
    assert model.predict({"x": names}).tolist() == y
    for text in [(tmp_path / "model.json").read_text(), *map(model.export, ("sql", "python", "c"))]:
        assert "person" not in text
