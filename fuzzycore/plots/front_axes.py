"""Which columns of a front go on which axis, and their labels. matplotlib and the report's page share this."""

from collections.abc import Sequence
from numbers import Real
from typing import Any, NamedTuple

from fuzzycore.decision.columns import STANDARD_ERROR, is_about_validation

_SIZES = ("conditions", "rules")
_SOURCES = {"expected": "expected on new rows", "training": "on the training rows"}
_MEASURE_NAMES = {
    "rmse": "RMSE",
    "mae": "MAE",
    "auc": "AUC",
    "f1": "F1",
    "brier": "Brier score",
    "r2": "R²",
    "g_mean": "G-mean",
}


class FrontAxes(NamedTuple):
    """The column on the horizontal axis and those on the vertical one. With no `across`, `up` are parallel axes."""

    across: str | None
    up: list[str]


def front_axes(rows: Sequence[dict[str, Any]], objectives: Sequence[str] = ()) -> FrontAxes:
    """Choose the axes. If the search's `objectives` are not given, any column but sizes and scores counts as one."""
    names = [name for name in (rows[0] if rows else ()) if not is_about_validation(name)]
    numbers = [name for name in names if all(isinstance(row[name], Real) for row in rows)]
    scores = [name for name in numbers if column_words(name)[1]]
    others = [name for name in numbers if name not in scores]
    named = [name for name in objectives if name in others]
    if len(objectives) > 2 or (not objectives and scores and set(others) - set(_SIZES)):
        return FrontAxes(None, numbers)
    if scores and (across := named or [name for name in _SIZES if name in others]):
        measure = column_words(scores[0])[0]
        return FrontAxes(across[-1 if named else 0], [n for n in scores if column_words(n)[0] == measure])
    pair = named if len(named) == 2 else numbers
    return FrontAxes(pair[1], pair[:1]) if len(pair) == 2 else FrontAxes(None, numbers)


def column_words(name: str) -> tuple[str, str]:
    """What a column of the front measures and, for a score, on which rows."""
    if name.startswith(STANDARD_ERROR):
        return measure_words(name.removeprefix(STANDARD_ERROR)), "standard error"
    source, _, measure = name.partition("_")
    if source not in _SOURCES or not measure:
        return name, ""
    return measure_words(measure), _SOURCES[source]


def measure_words(measure: str) -> str:
    return _MEASURE_NAMES.get(measure, measure.replace("_", " "))
