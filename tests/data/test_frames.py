from datetime import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

from fuzzycore import InputError
from fuzzycore.data.frames import as_frame, as_series


def test_mixed_cells_get_a_type_for_each_column():
    rows = [[1, "a", np.float32(0.5), 1], [2.5, np.nan, pd.NA, "x"], [None, "b", Decimal("2"), None]]
    expected = [(1.0, "a", 0.5, "1"), (2.5, None, None, "x"), (None, "b", 2.0, None)]
    assert as_frame(rows).rows() == as_frame(np.array(rows, object)).rows() == expected
    assert as_frame(np.ma.masked_equal([[1, 9]], 9)).rows() == [(1, None)]


def test_pandas_types():
    frame = as_frame(
        pd.DataFrame(
            {
                "ordered": pd.Categorical(["b", None], categories=["b", "a"], ordered=True),
                "codes": pd.Categorical([7, None]),
                "bands": pd.cut([1, np.nan], [0, 2]),
                "whole": pd.array([1, None], "Int64"),
                "flag": pd.array([True, None], "boolean"),
                "text": pd.array(["x", None], "string"),
                "when": pd.to_datetime(["2024-01-02", None]).as_unit("s"),
                "month": pd.PeriodIndex(["2024-01", None], freq="M"),
                3: [0.5, np.nan],
            }
        )
    )
    assert frame.row(0) == ("b", "7", "(0, 2]", 1, True, "x", datetime(2024, 1, 2), datetime(2024, 1, 1), 0.5)
    assert set(frame.row(1)) == {None}
    assert frame.dtypes[:2] == [pl.Enum(["b", "a"]), pl.Categorical]
    assert frame.columns[-1] == "3"


def test_positions_are_not_names():
    assert as_frame(pd.DataFrame([[1, "a"]])).columns == ["x0", "x1"]
    assert as_frame(pd.DataFrame([[1, "a"]]), ["p", "q"]).columns == ["p", "q"]
    assert as_frame(pd.DataFrame({2020: [1], 2019: [2]}), ["2019", "2020"])["2019"][0] == 2


@pytest.mark.parametrize("wrap", [list, np.array, pd.Series, pd.Categorical, pd.Index, pl.Series])
@pytest.mark.parametrize("labels", [[-1, 7], ["no", "yes"], [False, True]])
def test_labels_keep_their_type(wrap, labels):
    assert repr(as_series(wrap(labels), "y").to_list()) == repr(labels)


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (sparse.csr_array(np.eye(2)), "sparse"),
        (np.eye(2, dtype=complex), "Complex data not supported"),
        ([1, 2], "Reshape your data"),
        ([[1, 2], [3]], "rows of equal length"),
        (np.empty((3, 0)), "0 feature"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "named 'a'"),
    ],
)
def test_what_is_no_table_is_refused(X, message):
    with pytest.raises(InputError, match=message):
        as_frame(X)


def test_a_dict_in_a_cell_is_a_type_error():
    with pytest.raises(TypeError, match=r"argument must be .* string.* number"):
        as_frame([[1.0, {"a": 1}]])
