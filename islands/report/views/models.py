"""Classifiers and regressors: rules, membership functions over the data, errors, and a row to try out."""

import logging
import re
from collections import defaultdict
from typing import Any

import numpy as np

from fuzzycore.errors import InputError
from fuzzycore.io.exports.formula import formula
from fuzzycore.io.exports.steps import Input
from fuzzycore.model.legend import legend
from fuzzycore.model.model import Model
from fuzzycore.model.rule import Rule, value_text
from fuzzycore.model.term import CRISP
from fuzzycore.model.text import default_text, size_text
from fuzzycore.model.variable import Variable
from fuzzycore.plots.front_axes import measure_words
from fuzzycore.plots.term_curves import extent, label_position, term_curves
from fuzzycore.quoting import printable
from islands.report import summaries
from islands.report.dataset import Dataset, NoDataset, load_dataset
from islands.report.run import Run

log = logging.getLogger(__name__)

_SHORT_LIST = 30


def fits(result: Any) -> bool:
    return isinstance(result, Model)


def describe(run: Run) -> dict[str, Any]:
    models: list[Model] = list(run.front)
    dataset, note = None, ""
    try:
        dataset = load_dataset(run)
    except NoDataset as reason:
        note = f"{reason} Errors and the data behind the terms are left out; --table supplies the rows."
        log.warning("%s", printable(note))
    readings = defaultdict(list)
    for model in models:
        for variable in _drawn(model):
            readings[variable.name].append(variable)
    variables = {name: _variable(forms, dataset) for name, forms in readings.items()}
    return {
        "title": f"Model of {', '.join(models[0].targets)}",
        "target": models[0].target,
        "targets": models[0].targets,
        "classes": [str(label) for label in models[0].classes],
        "note": note,
        "source": dataset and dataset.source,
        "weighted": bool(dataset and (dataset.weight != 1).any()),
        "least": summaries.LEAST_ROWS,
        "variables": list(variables.values()),
        "fields": _fields(models, dataset),
        "models": [_model(model, variables, dataset) for model in models],
    }


def _drawn(model: Model) -> tuple[Variable, ...]:
    """The inputs, then the outputs whose terms are fuzzy sets."""
    outputs = (each.variable for each in model.outputs if each.variable.terms)
    return model.variables + tuple(
        each for each in outputs if all(term.shape not in CRISP for term in each.terms)
    )


def _variable(forms: list[Variable], dataset: Dataset | None) -> dict[str, Any]:
    """What all models share about a variable, such as its histogram. `forms` has it as each model defines it."""
    variable = forms[0]
    about: dict[str, Any] = {"name": variable.name, "span": None if variable.categories else variable.span}
    values = dataset.values.get(variable.name, dataset.truth) if dataset else np.empty(0)
    if not variable.is_category and (shaped := [form for form in forms if form.terms]):
        lows, highs = zip(*(extent(form, summaries.central_range(values)) for form in shaped), strict=True)
        about["extent"] = (min(lows), max(highs))
    if dataset and variable.is_category:
        about["categories"] = summaries.by_category(variable, dataset)
    elif dataset and "extent" in about:
        low, high = about["extent"]
        about["histogram"] = summaries.histogram(values, low, high, dataset.groups)
        about["extent"] = (about["histogram"]["edges"][0], about["histogram"]["edges"][-1])
    return about | {"missing": int(np.isnan(values).sum())}


def _model(model: Model, variables: dict[str, dict], dataset: Dataset | None) -> dict[str, Any]:
    score, order = model.score, list(variables)
    about = {
        "size": size_text(model),
        "score": score and (measure_words(score.measure), score.expected, score.training),
        "default": default_text(model).replace("\n", ". "),
        "legend": legend(model) if model.rules else "",
        "rules": [
            {
                "if": _premise(rule),
                "then": rule.conclusion,
                "class": model.classes.index(rule.label) if model.classes else None,
                "covers": rule.covers if score or rule.covers else None,
            }
            for rule in model.rules
        ],
        "variables": [
            {
                "at": order.index(variable.name),
                **_terms(variable, variables[variable.name], variable.name not in model.targets),
            }
            for variable in _drawn(model)
        ],
        "used": len(model.variables),
        "adds": model.kind in ("additive", "vote"),
        "formula": _formula(model),
        "single_winner": model.single_winner,
    }
    return about | (summaries.performance(model, dataset) if dataset else {})


def _premise(rule: Rule) -> list[tuple[str, str, str, str]]:
    """For each condition: the word that joins it on, its words, its numbers, and the brackets it closes."""
    outline = rule.clause.text([str(at) for at in range(len(rule.conditions))])
    lines = []
    for joint, opening, at, closing in re.findall(r"(AND|OR)? ?(\D*)(\d+)(\)*) ?", outline):
        condition = rule.conditions[int(at)]
        numbers = str(condition).removeprefix(condition.words)
        lines.append((joint or "IF", opening + condition.words, numbers, closing))
    return lines or [("IF", outline, "", "")]


def _terms(variable: Variable, shared: dict[str, Any], is_input: bool) -> dict[str, Any]:
    """Each term's name, its peak as text and its membership function, in thousandths of the picture's size."""
    if not variable.terms:
        return {} if variable.is_category else {"plain": True}
    (low, high), fills = shared["extent"], is_input and variable.fills_gaps
    curves = [(curve - (low, 0)) / (high - low, 1) for curve in term_curves(variable, low, high)]
    terms = [
        (term.name, peak, value_text(variable, peak), (curve * 1000).round().astype(int).tolist())
        for term, peak, curve in zip(variable.terms, map(label_position, variable.terms), curves, strict=True)
    ]
    return {"terms": terms, "fill": value_text(variable, variable.fill) if fills else None}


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


def _tested_categories(models: list[Model]) -> dict[str, set[str]]:
    """The categories of each column that make a difference. All others count as one."""
    tested: dict[str, set[str]] = defaultdict(set)
    for condition in (each for model in models for rule in model.rules for each in rule.conditions):
        variable = condition.variable
        named = (variable.categories[at] for at in condition.members)
        tested[variable.column].update(named if variable.is_category else variable.categories)
    return tested


def _fields(models: list[Model], dataset: Dataset | None) -> list[dict[str, Any]]:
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
            minutes = round((readings["hour"].fill if "hour" in readings else 12) * 60) % 1440
            start, is_time = str(day + np.timedelta64(minutes, "m")), readings.keys() == {"hour"}
            field = {"type": "time" if is_time else "datetime-local", "start": start[11 * is_time :]}
        elif variable.categories:
            common = [name for name, _ in summaries.by_category(variable, dataset)] if dataset else []
            shown = {*tested[column], *common[:_SHORT_LIST]}
            options = [name for name in variable.categories if name in shown] + sorted(
                shown - {*variable.categories}
            )
            usual = [variable.categories[round(variable.fill)]] if variable.terms else common + options
            field = {"type": "select", "options": options, "start": next(iter(usual), None)}
        else:
            middle = variable.fill if variable.fills_gaps else sum(variable.reach or ()) / 2
            field = {"type": "number", "span": variable.reach, "start": middle}
        fields.append({"column": column, **field})
    return fields
