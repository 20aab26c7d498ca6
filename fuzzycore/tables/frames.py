"""Arrays, lists and pandas frames become polars frames here, once."""

from collections import Counter
from collections.abc import Sequence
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
    if isinstance(X, pl.DataFrame):
        return X
    if isinstance(X, pl.LazyFrame):
        return X.collect()
    if hasattr(X, "toarray"):
        raise InputError("A sparse matrix is not supported as a table. Make it dense with X.toarray().")
    if hasattr(X, "iloc") and X.ndim == 2:
        names = _names(X.shape, _own_names(list(X.columns), names))
        return pl.DataFrame(
            [_input(column, name) for (_, column), name in zip(X.items(), names, strict=True)]
        )
    if hasattr(X, "column_names") or isinstance(X, dict) or getattr(getattr(X, "dtype", None), "names", None):
        return pl.DataFrame(X, strict=False)
    if isinstance(X, list) and X and isinstance(X[0], dict):
        return pl.DataFrame(X, strict=False, infer_schema_length=None)
    array = _array(X)
    if array.ndim != 2:
        raise InputError(
            f"A table has rows of equal length, but this has the shape {array.shape}. Reshape your data."
        )
    return pl.DataFrame([as_series(array[:, at], name) for at, name in enumerate(_names(array.shape, names))])


def as_series(values: Any, name: str) -> pl.Series:
    """One column, with null for every kind of gap. Labels keep their type, in a pandas categorical too."""
    if isinstance(values, pl.Series):
        series = values
    elif hasattr(values, "isna") and values.ndim == 1:
        series = _from_pandas(values, name)
    else:
        series = _from_array(_array(values), name)
    series = series.alias("")
    return (series.fill_nan(None) if series.dtype.is_float() and series.is_nan().any() else series).alias(
        name
    )


def _array(values: Any) -> np.ndarray:
    if isinstance(values, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(values), np.array(None), values.data)
    return np.asarray(values) if hasattr(values, "__array__") else np.asarray(values, dtype=object)


def _own_names(labels: list[Any], expected: Sequence[str] | None) -> Sequence[str] | None:
    """A pandas frame's names as text, or the expected ones where its labels are mere positions."""
    own = [str(label) for label in labels]
    if any(isinstance(label, str) for label in labels):
        return own
    if expected is None:
        return None if labels == list(range(len(labels))) else own
    return own if set(expected) <= set(own) else expected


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
    """A pandas column as an input: a categorical stays one, and is an Enum if it is ordered."""
    if column.dtype.name != "category":
        return as_series(column, name)
    levels = pl.Series("", [str(level) for level in column.cat.categories], pl.String)
    dtype = pl.Enum(levels.unique(maintain_order=True)) if column.cat.ordered else pl.Categorical()
    return _decode(levels.cast(dtype), column.cat.codes.to_numpy()).alias(name)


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
    """The cell as a built-in value, or None for a gap."""
    if isinstance(cell, np.generic):
        cell = (cell.astype(f"{cell.dtype.kind}8[us]") if cell.dtype.kind in "Mm" else cell).item()
    if cell is None or type(cell).__name__ in ("NAType", "NaTType"):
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
