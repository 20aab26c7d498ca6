"""Convert arrays, lists of rows, dicts and pandas frames to polars frames, which all later code works on."""

from collections import Counter
from collections.abc import Iterable, Iterator, KeysView, Mapping, Sequence, ValuesView
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np
import polars as pl

from fuzzycore.errors import InputError

MAX_COLUMNS = 20_000


class CellTypeError(InputError, TypeError):
    """A cell holds something that no table can, such as a dict. scikit-learn expects a TypeError."""


def check_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(f"The table has {columns:,} columns, and the limit is {MAX_COLUMNS:,}.")


def as_frame(X: Any, names: Sequence[str] | None = None) -> pl.DataFrame:
    """`X` as a polars frame. Columns without names of their own take `names`, or x0, x1 and so on."""
    if hasattr(X, "toarray"):
        raise InputError("A sparse matrix is not supported as a table. Make it dense with X.toarray().")
    if hasattr(X, "iloc") and X.ndim == 2:
        return _from_columns(list(X.columns), [column for _, column in X.items()], len(X), names)
    if isinstance(X, pl.LazyFrame):
        X = X.collect()
    elif not isinstance(X, pl.DataFrame) and hasattr(X, "__arrow_c_stream__") and getattr(X, "ndim", 2) == 2:
        X = pl.DataFrame(X)
    if isinstance(X, pl.DataFrame):
        has_objects = pl.Object in X.dtypes
        return pl.DataFrame([as_series(column, column.name) for column in X]) if has_objects else X
    X = list(X) if isinstance(X, Iterator) else X
    if isinstance(X, list | tuple) and X and (hasattr(X[0], "keys") or hasattr(X[0], "_asdict")):
        rows = [row._asdict() if hasattr(row, "_asdict") else dict(row) for row in X]
        X = {key: [row.get(key) for row in rows] for key in dict.fromkeys(key for row in rows for key in row)}
    elif fields := getattr(getattr(X, "dtype", None), "names", None):
        X = {field: X[field] for field in fields}
    if isinstance(X, Mapping):
        columns = [[each] if _is_one_cell(each) else _listed(each) for each in X.values()]
        if len(lengths := set(map(len, columns))) > 1:
            raise InputError(f"A table's columns are equally long, but these have {sorted(lengths)} rows.")
        return _from_columns(list(X), columns, max(lengths, default=0), names)
    array = _array(X)
    if array.ndim != 2:
        raise InputError(
            f"A table has rows of equal length, but this has the shape {array.shape}. Reshape your data."
        )
    return pl.DataFrame([as_series(array[:, at], name) for at, name in enumerate(_names(array.shape, names))])


def as_series(values: Any, name: str) -> pl.Series:
    """One column, with null for every kind of missing value. Labels keep their type, in a pandas categorical too."""
    if isinstance(values, pl.Series):
        series = _from_objects(values.to_list(), name) if values.dtype == pl.Object else values
    elif hasattr(values, "isna") and values.ndim == 1:
        series = _from_pandas(values, name)
    elif isinstance(array := _array(_listed(values)), np.ma.MaskedArray):
        series = _from_array(array.data, "").scatter(np.flatnonzero(np.ma.getmaskarray(array)), None)
    else:
        series = _from_array(array, name)
    series = series.alias("")
    return (series.fill_nan(None) if series.dtype.is_float() and series.is_nan().any() else series).alias(
        name
    )


def _listed(values: Any) -> Any:
    """An iterator or a dict's view as a list, since it can be read only once or cannot be indexed."""
    return list(values) if isinstance(values, Iterator | KeysView | ValuesView) else values


def _is_one_cell(value: Any) -> bool:
    return isinstance(value, str | bytes) or not isinstance(value, Iterable) or getattr(value, "ndim", 1) == 0


def _array(values: Any) -> np.ndarray:
    """The values as an array. Masks are kept, also in a list of masked rows."""
    if isinstance(values, list | tuple) and any(np.ma.isMA(row) and row.ndim for row in values):
        values = [row.tolist() if isinstance(row, np.ndarray) else row for row in values]
    if isinstance(values, np.ma.MaskedArray):
        return np.ma.masked_array(np.asarray(values), np.ma.getmaskarray(values))
    return np.asarray(values) if hasattr(values, "__array__") else np.asarray(values, dtype=object)


def _from_columns(
    labels: list[Any], columns: list[Any], rows: int, expected: Sequence[str] | None
) -> pl.DataFrame:
    names = _names((rows, len(labels)), _column_names(labels, expected))
    return pl.DataFrame([_input(column, name) for column, name in zip(columns, names, strict=True)])


def _column_names(labels: list[Any], expected: Sequence[str] | None) -> Sequence[str] | None:
    """A frame's column labels as text. The labels 0, 1 and so on are only positions, and take the
    `expected` names.
    """
    own = [str(label) for label in labels]
    if any(isinstance(label, str) for label in labels) or (expected and set(expected) <= set(own)):
        return own
    if own == [str(at) for at in range(len(own))]:
        return expected
    are_positions = expected is not None and list(expected) == [f"x{at}" for at in range(len(expected))]
    # A model's columns x0, x1 and so on also match the labels 0, 1 and so on in any order.
    if are_positions and expected and set(own) <= {name[1:] for name in expected}:
        return [f"x{label}" for label in own]
    return expected if are_positions else own


def _names(shape: tuple[int, ...], names: Sequence[str] | None) -> Sequence[str]:
    if not shape[1]:
        raise InputError(f"The table has 0 feature(s) (shape={shape}) while a minimum of 1 is required.")
    check_width(shape[1])
    if names is None:
        return [f"x{at}" for at in range(shape[1])]
    if len(names) != shape[1]:
        raise InputError(f"The table has {shape[1]} unnamed columns, but {len(names)} are expected.")
    if len(set(names)) < len(names):
        raise InputError(f"Several columns are named {Counter(names).most_common(1)[0][0]!r}. Rename them.")
    return [str(name) for name in names]


def _input(column: Any, name: str) -> pl.Series:
    """One input column. A pandas categorical becomes a Categorical, or an Enum if it is ordered."""
    if getattr(getattr(column, "dtype", None), "name", None) != "category":
        return as_series(column, name)
    column = getattr(column, "array", column)
    levels = pl.Series("", [str(level) for level in column.categories], pl.String)
    dtype = pl.Enum(levels.unique(maintain_order=True)) if column.ordered else pl.Categorical()
    return _decode(levels.cast(dtype), column.codes).alias(name)


def _decode(levels: pl.Series, codes: np.ndarray) -> pl.Series:
    return levels.alias("").gather(pl.Series(codes).cast(pl.UInt32, strict=False))


def _from_pandas(values: Any, name: str) -> pl.Series:
    if values.dtype.name == "category":
        values = getattr(values, "array", values)
        return _decode(_from_pandas(values.categories, name), values.codes)
    if isinstance(values.dtype, np.dtype) and values.dtype != object:
        return _from_array(values.to_numpy(), name)
    if values.dtype.name.startswith("period"):
        return _from_pandas(getattr(values, "array", values).to_timestamp(), name)
    if values.dtype == object or values.dtype.name.startswith(("interval", "Sparse")):
        return _from_array(np.asarray(values, dtype=object), name)
    return pl.Series(name, values if hasattr(values, "iloc") else values.tolist())


def _from_array(array: np.ndarray, name: str) -> pl.Series:
    if array.ndim != 1:
        raise InputError(f"{name!r} must be one column, but it has the shape {array.shape}.")
    match array.dtype.kind:
        case "c":
            raise InputError(f"Complex data not supported: the column {name!r} must hold real numbers.")
        case "O" | "T":
            return _from_objects(array.tolist(), name)
        case "S":
            array = np.char.decode(array, errors="replace")
        case "M" | "m":
            array = array.astype(f"{array.dtype.kind}8[us]")
        case "f" if array.itemsize not in (4, 8):
            array = array.astype(np.float64)
    return pl.Series(name, array.astype(array.dtype.newbyteorder("="), copy=False))


def _from_objects(cells: list[Any], name: str) -> pl.Series:
    if set(map(type, cells)) <= {str, type(None)}:
        return pl.Series(name, cells, pl.String)
    cells = [_plain(cell, name, row) for row, cell in enumerate(cells)]
    kinds = set(map(type, cells)) - {type(None)}
    if len(kinds) > 1 and kinds <= {bool, int, float}:
        return pl.Series(name, [None if cell is None else float(cell) for cell in cells], pl.Float64)
    if len(kinds) > 1:
        return pl.Series(name, [None if cell is None else str(cell) for cell in cells], pl.String)
    return pl.Series(name, cells, strict=False)


def _plain(cell: Any, name: str, row: int) -> Any:
    """The cell as a built-in value, or None for a missing value."""
    if isinstance(cell, np.generic):
        cell = (cell.astype(f"{cell.dtype.kind}8[us]") if cell.dtype.kind in "Mm" else cell).item()
    if cell is None or type(cell).__name__ in ("NAType", "NaTType", "MaskedConstant"):
        return None
    if isinstance(cell, str | bool | datetime | date | time | timedelta):
        return cell
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    if isinstance(cell, Integral):
        return int(cell)
    if isinstance(cell, Real | Decimal):
        return None if cell != cell else float(cell)
    if type(cell).__name__ in ("Interval", "UUID"):
        return str(cell)
    if isinstance(cell, complex):
        raise InputError(f"Complex data not supported: the column {name!r} must hold real numbers.")
    raise CellTypeError(
        f"The column {name!r} holds a {type(cell).__name__} in row {row + 1}, but each cell of the "
        "argument must be a string, a date or a number."
    )
