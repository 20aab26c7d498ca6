"""What the page needs to predict a row of the reader's own: a field for each column, and each model's arithmetic."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from fuzzycore.errors import InputError
from fuzzycore.io.exports.formula import formula
from fuzzycore.io.exports.steps import Input
from fuzzycore.model.model import Model
from fuzzycore.model.number_text import number_text
from fuzzycore.model.typical import has_typical_row, typical_value
from fuzzycore.model.variable import CALENDAR_NAMES, Variable
from islands.report import summaries
from islands.report.dataset import Dataset

_SHORT_LIST = 30
_MOST_TIMES = 6


def describe_trial(model: Model) -> dict[str, Any]:
    """What trial.js and reasons.js read of one model."""
    columns, times = [each.column for each in model.variables], None
    if baseline := model.baseline:
        times = list(zip(baseline.times, baseline.hazards, strict=True))[:0:-1]
        times = times[:: -(-len(times) // _MOST_TIMES)][::-1]
    is_plain = not model.is_type2 and all(rule.is_product for rule in model.rules)
    return {
        "formula": _formula(model),
        "columns": columns,
        "ranking": [*model.importances, *columns],
        "typicalRow": list(map(_typical, model.variables)) if has_typical_row(model) else None,
        "sharesByRule": model.adds_up and is_plain,
        "adds": model.adds_up,
        "signed": model.signed,
        "single_winner": model.single_winner,
        "cutOff": model.threshold,
        "baseline": times,
    }


def _typical(variable: Variable) -> float:
    """The typical value as a formula has it, where weekdays and months count through the calendar."""
    value = typical_value(variable)
    if variable.reading in CALENDAR_NAMES and value >= 0:
        return CALENDAR_NAMES[variable.reading].index(variable.categories[int(value)])
    return value


def _formula(model: Model) -> dict[str, Any] | None:
    """The arithmetic that the code exports print, if they can express this model."""
    try:
        made = formula(model)
    except InputError:
        return None
    tested = _tested_categories([model])
    inputs = [
        (cell.name, cell.column, cell.kind, [pair for pair in _codes(cell) if pair[0] in tested[cell.column]])
        for cell in made.inputs
    ]
    steps = [(step.name, _without_infinity(step.expression)) for step in made.steps]
    return made._asdict() | {"inputs": inputs, "steps": steps}


def _without_infinity(expression: Any) -> Any:
    """The expression with an operator in place of each infinity, which JSON lacks."""
    if isinstance(expression, tuple):
        return tuple(map(_without_infinity, expression))
    return ("infinity", np.sign(expression).item()) if expression in (np.inf, -np.inf) else expression


def _codes(cell: Input) -> list[tuple[str, int]]:
    return [(name, code) for code, name in enumerate(cell.categories)]


def _tested_categories(models: Sequence[Model]) -> dict[str, set[str]]:
    """The categories of each column that make a difference. All others count as one."""
    tested: dict[str, set[str]] = defaultdict(set)
    for condition in (each for model in models for rule in model.rules for each in rule.conditions):
        variable = condition.variable
        named = (variable.categories[at] for at in condition.members)
        tested[variable.column].update(named if variable.is_category else variable.categories)
    return tested


def fields(models: Sequence[Model], dataset: Dataset | None) -> list[dict[str, Any]]:
    """An input field for each column. It starts at a typical value, and never at a row of the table."""
    by_column: dict[str, dict[str, Variable]] = defaultdict(dict)
    for model in models:
        for variable in model.variables:
            by_column[variable.column][variable.reading] = variable
    tested, fields = _tested_categories(models), []
    for column, readings in by_column.items():
        variable = next(iter(readings.values()))
        field: dict[str, Any]
        if variable.is_calendar:
            day = np.datetime64(int(readings["date"].fill) if "date" in readings else "2000-01-01", "D")
            minutes = round((readings["hour"].fill if "hour" in readings else 0) * 60) % 1440
            start, is_time = str(day + np.timedelta64(minutes, "m")), readings.keys() == {"hour"}
            field = {"type": "time" if is_time else "datetime-local", "start": start[11 * is_time :]}
        elif variable.categories:
            common = [name for name, _ in summaries.by_category(variable, dataset)] if dataset else []
            typical = [] if variable.commonest is None else [variable.commonest or None]
            shown = {*tested[column], *common[:_SHORT_LIST], *filter(None, typical)}
            options = [name for name in variable.categories if name in shown] + sorted(
                shown - {*variable.categories}
            )
            usual = (
                [variable.categories[round(variable.fill)]]
                if variable.terms
                else [*typical, *common, *options]
            )
            field = {"type": "select", "options": options, "start": next(iter(usual), None)}
        else:
            middle = variable.fill if variable.fills_gaps else sum(variable.reach or ()) / 2
            start, unit = (
                number_text(middle) * (variable.commonest != ""),
                variable.notation and variable.notation.unit,
            )
            field = {"type": "number", "span": variable.reach, "start": start, "unit": unit or None}
        fields.append({"column": column, **field})
    return fields
