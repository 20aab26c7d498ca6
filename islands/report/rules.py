"""A model's rules and membership functions, for the pages of models and of controllers."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from fuzzycore.model.legend import legend
from fuzzycore.model.model import Model
from fuzzycore.model.number_text import degrees_text, value_text
from fuzzycore.model.outcome_text import outcome_lines
from fuzzycore.model.rule import Rule
from fuzzycore.model.term import CRISP, STRAIGHT, Term
from fuzzycore.model.text import default_text, size_text, threshold_text
from fuzzycore.model.variable import Variable
from fuzzycore.plots.term_curves import extent, label_position, term_curves
from islands.report import summaries
from islands.report.dataset import Dataset


def describe_rules(models: Sequence[Model], dataset: Dataset | None) -> dict[str, Any]:
    """What rules.js shows: the variables that all models share, and each model's own rules and terms."""
    first, readings = models[0], defaultdict(list)
    for model in models:
        for variable in _drawn(model):
            readings[variable.name].append(variable)
    variables = {name: _variable(forms, dataset) for name, forms in readings.items()}
    return {
        "target": first.target,
        "classes": [str(label) for label in first.classes],
        "positive": None if first.positive is None else first.positive_at,
        "source": dataset and dataset.source,
        "unit": "row",
        "variables": list(variables.values()),
        "models": [_model(model, variables) for model in models],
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
    about["isNumber"] = variable.reading in ("number", "hour")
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


def _model(model: Model, variables: dict[str, dict]) -> dict[str, Any]:
    order, places = list(variables), {each.name: at for at, each in enumerate(model.variables)}
    has_counts = model.score or any(rule.covers for rule in model.rules)
    return {
        "size": size_text(model),
        "default": default_text(model).replace("\n", ". "),
        "threshold": threshold_text(model),
        "legend": " ".join([legend(model), *_sentences(outcome_lines(model))]) if model.rules else "",
        "rules": [
            {
                "if": _premise(rule),
                "then": rule.conclusion,
                "class": model.classes.index(rule.label) if model.classes else None,
                "covers": rule.covers if has_counts else None,
                # The first remark is the coverage, which has a column of its own.
                "remarks": rule.remarks[rule.covers > 0 :],
                "variables": list(dict.fromkeys(places.get(each.variable.name) for each in rule.conditions)),
            }
            for rule in model.rules
        ],
        "variables": [
            {
                "at": order.index(each.name),
                **_terms(each, variables[each.name], each.name not in model.targets),
            }
            for each in _drawn(model)
        ],
    }


def _sentences(lines: list[str]) -> list[str]:
    """Lines of the printed model, with the entries of an indented list run together."""
    entries = "; ".join(line.strip() for line in lines if line.startswith(" "))
    return [line for line in lines if not line.startswith(" ")] + [f"{entries}."] * bool(entries)


def _premise(rule: Rule) -> list[tuple[str, str, str, str]]:
    """For each condition: the word that joins it on, its words, its numbers, and the brackets it closes."""
    outline = rule.clause.text([str(at) for at in range(len(rule.conditions))])
    lines = []
    for joint, opening, at, closing in re.findall(r"(AND|OR)? ?(\D*)(\d+)(\)*) ?", outline):
        condition = rule.conditions[int(at)]
        numbers = str(condition).removeprefix(condition.words)
        lines.append((joint or "IF", opening + condition.words, numbers, closing))
    return lines or [("IF", outline, "", "")]


def _term_words(variable: Variable, term: Term) -> str:
    if variable.is_partition or term.shape not in STRAIGHT:
        return f"{term.name} at {value_text(variable, label_position(term))}"
    return f"{term.name} ({degrees_text([term], lambda value: value_text(variable, value))})"


def _terms(variable: Variable, shared: dict[str, Any], is_input: bool) -> dict[str, Any]:
    """Each term's name, its peak as text and its membership function, in thousandths of the picture's size."""
    if not variable.terms:
        return {} if variable.is_category else {"plain": True}
    (low, high), fills = shared["extent"], is_input and variable.fills_gaps
    curves = [(curve - (low, 0)) / (high - low, 1) for curve in term_curves(variable, low, high)]
    terms = [
        (
            _term_words(variable, term),
            peak,
            value_text(variable, peak),
            (curve * 1000).round().astype(int).tolist(),
        )
        for term, peak, curve in zip(variable.terms, map(label_position, variable.terms), curves, strict=True)
    ]
    return {"terms": terms, "fill": value_text(variable, variable.fill) if fills else None}
