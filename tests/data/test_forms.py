"""One table gives the same predictions in each form that people save it in, or hand it over in."""

import io
from collections import namedtuple
from datetime import date, timedelta

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
from fitting import QUICK, fitted, predicted, workbook, written

from islands import FuzzyClassifier, FuzzyRegressor


def made_table(seed):
    rng, rows = np.random.default_rng(seed), 150
    frame = pl.DataFrame(
        {
            "income": pl.Series(
                np.where(rng.random(rows) < 0.1, np.nan, rng.lognormal(8, 1, rows).round(2))
            ).fill_nan(None),
            "rate": rng.integers(1, 300, rows) / 1000,
            "owner": rng.choice(["no", "yes"], rows),
            "city": rng.choice(["New York", "Köln", "Oslo"], rows),
            "since": [date(1995, 1, 1) + timedelta(int(day)) for day in rng.integers(0, 4000, rows)],
        }
    )
    parts = (pl.col("income").fill_null(0) > 3000, pl.col("rate") > 0.15, pl.col("owner") == "yes")
    parts += (pl.col("city") == "Köln", pl.col("since") > date(2001, 1, 1))
    return frame.with_columns(y=pl.sum_horizontal(parts) + rng.normal(0, 0.1, rows).round(3))


def cells(frame, **writers):
    return frame.with_columns(
        pl.Series(name, [None if cell is None else write(cell) for cell in frame[name]])
        for name, write in writers.items()
    )


def as_parquet(frame):
    frame.write_parquet(content := io.BytesIO())
    return content.getvalue()


SAVED_AS = {
    "plain.csv": lambda frame: frame.write_csv(),
    "german.csv": lambda frame: (
        cells(frame, income=lambda cell: f"{cell:,.2f}".translate(str.maketrans(".,", ",.")))
        .write_csv(separator=";", decimal_comma=True, date_format="%d.%m.%Y")
        .encode("cp1252")
    ),
    "american.csv": lambda frame: (
        "Loans,,,,,\r\n\r\n"
        + cells(
            frame, income="${:,.2f}".format, rate="{:.1%}".format, owner=lambda cell: cell[0].upper()
        ).write_csv(date_format="%m/%d/%y", line_terminator="\r\n", null_value="N/A")
    ),
    "typed.tsv": lambda frame: (
        cells(frame, owner=lambda cell: cell == "yes", city=lambda cell: f" {cell.upper()}")
        .select(frame.columns[::-1])
        .write_csv(separator="\t", date_format="%d %b %Y")
    ),
    "book.xlsx": lambda frame: workbook(frame.to_dict(as_series=False), {"rate": "0.0%"}),
    "typed.parquet": as_parquet,
    "text.parquet": lambda frame: as_parquet(frame.cast(pl.String)),
}


@pytest.mark.parametrize(("seed", "trained_on"), enumerate(SAVED_AS))
def test_a_model_of_any_file_answers_every_file_alike(tmp_path, seed, trained_on):
    frame = made_table(seed)
    files = {name: written(tmp_path / name, save(frame)) for name, save in SAVED_AS.items()}
    model = fitted(files[trained_on])
    assert len({variable.column for variable in model.variables}) == 5
    expected = fitted(files["plain.csv"]).predict(frame)
    for name, path in files.items():
        # A bare 0.05 does not show that it stands for what the training table wrote as 5%.
        if trained_on != "american.csv" or name in ("american.csv", "book.xlsx"):
            np.testing.assert_allclose(
                predicted(model, path)["y"].cast(float), expected, atol=1e-9, err_msg=name
            )


X = np.random.default_rng(0).normal(size=(120, 2)).round(3)
X[::7, 0] = np.nan
Y, FRAME = np.where(np.isnan(X[:, 0]), 5, X[:, 0]) + X[:, 1], pd.DataFrame(X, columns=["x0", "x1"])
MASKED = np.ma.masked_array(np.nan_to_num(X, nan=-99), np.isnan(X))
HANDED_AS = {
    "masked array": lambda: MASKED,
    "masked rows": lambda: list(MASKED),
    "masked cells": lambda: [list(row) for row in MASKED],
    "masked records": lambda: np.ma.masked_array(
        np.rec.fromarrays(MASKED.data.T, names="x0,x1"), np.rec.fromarrays(MASKED.mask.T, names="x0,x1")
    ),
    "generator of rows": lambda: (tuple(row) for row in X),
    "generator of dicts": lambda: iter(FRAME.to_dict("records")),
    "dicts that leave cells out": lambda: [
        row.dropna().to_dict() for _, row in FRAME[["x1", "x0"]].iterrows()
    ],
    "series": lambda: [row for _, row in FRAME[["x1", "x0"]].iterrows()],
    "named tuples": lambda: [namedtuple("Row", "x1 x0")(b, a) for a, b in X],
    "dict with pd.NA": lambda: {name: list(column) for name, column in FRAME.convert_dtypes().items()},
    "numbered columns": lambda: pd.DataFrame(X),
    "sparse columns": lambda: FRAME.astype(pd.SparseDtype(float)),
    "arrow columns": lambda: FRAME.convert_dtypes(dtype_backend="pyarrow"),
    "text": lambda: X.astype(str),
    "lazy frame": lambda: pl.DataFrame(X, ["x0", "x1"]).lazy(),
    "stream": lambda: pl.DataFrame(FRAME).to_arrow().to_reader(50),
    "query": lambda: duckdb.connect().from_df(FRAME),
}


@pytest.fixture(scope="module")
def regressor():
    return FuzzyRegressor(random_state=0, **QUICK).fit(X, Y)


@pytest.mark.parametrize("form", HANDED_AS)
def test_any_container_is_learned_and_predicted_as_the_plain_array(regressor, form):
    make, expected = HANDED_AS[form], regressor.predict(X).tolist()
    assert regressor.predict(make()).tolist() == expected
    assert FuzzyRegressor(random_state=0, **QUICK).fit(make(), Y).predict(FRAME).tolist() == expected


def test_numbered_columns_are_matched_by_their_numbers(regressor):
    assert regressor.predict(pd.DataFrame(X)[[1, 0]]).tolist() == regressor.predict(X).tolist()


@pytest.mark.filterwarnings("ignore:A column-vector y")
@pytest.mark.parametrize(
    "wrap",
    [
        iter,
        lambda y: np.array([np.nan if each is None else each for each in y]),
        lambda y: np.ma.masked_equal([each or "?" for each in y], "?")[:, None],
        lambda y: pd.DataFrame({"y": pd.array(y, "string")}),
        lambda y: [[each] for each in y],
    ],
)
def test_a_missing_label_is_no_class(wrap):
    y = [None if at % 9 == 0 else "ab"[int(each > 0)] for at, each in enumerate(X[:, 1])]
    assert FuzzyClassifier(**QUICK).fit(X, wrap(y)).classes_.tolist() == ["a", "b"]
