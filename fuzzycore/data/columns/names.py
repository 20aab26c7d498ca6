"""Name a table's columns from its header, and match the names that users type to them."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

import polars as pl

from fuzzycore.data.columns.cells import tidy
from fuzzycore.data.columns.lags import lag_of
from fuzzycore.data.columns.spellings import name_key
from fuzzycore.errors import InputError
from fuzzycore.model.variable import Variable


def own_name(name: str, columns: Collection[str]) -> str:
    """The table's own spelling of a column's name, if exactly one column matches. Otherwise the name as given."""
    if name in columns:
        return name
    alike = [column for column in columns if name_key(column) == name_key(name)]
    return alike[0] if len(alike) == 1 else name


def as_typed(names: Iterable[str]) -> list[Variable]:
    """Variables that make a table's reader keep these columns, and leave their cells as they are."""
    return [Variable(name, name, "category", categories=("",)) for name in names]


def variables_by_column(variables: Sequence[Variable]) -> dict[str, Variable]:
    """A variable for each column that a model reads. A lag's variable is also listed under its series' column."""
    return {lag_of(each.column)[0]: each for each in variables} | {each.column: each for each in variables}


def named(names: Sequence[str], frame: pl.DataFrame, used: dict[str, Variable] | None) -> pl.DataFrame:
    """The frame with the header's names. A name that matches a model's column in `used` takes the model's spelling.

    Empty columns without a name are dropped.
    """
    names = list(names)
    for wanted in (used or {}).keys() - set(names):
        alike = [
            at
            for at, name in enumerate(names)
            if name_key(name) == name_key(wanted) and name not in (used or {})
        ]
        for at in alike:
            names[at] = wanted
    counts, taken, columns = Counter(names), set(names), []
    for at, (name, column) in enumerate(zip(names, frame, strict=True), 1):
        if not name and not tidy(column).count():
            continue
        if name and counts[name] > 1 and (used is None or name in used):
            first, second, *_ = (place for place, other in enumerate(names, 1) if other == name)
            raise InputError(f"columns {first} and {second} are both named {name!r}. Rename one.")
        if not name or counts[name] > 1:
            name = f"{name or ('unnamed' if at == 1 else 'column')} {at}"
            while name in taken:
                name += "'"
        columns.append(column.alias(name))
    return pl.DataFrame(columns)
