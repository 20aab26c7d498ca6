"""Classifiers and regressors: how well they predict, what matters to them, their rules and errors, and a row to try."""

import logging
from dataclasses import astuple
from typing import Any

from fuzzycore.explain.effects import score_names
from fuzzycore.model.model import Model
from fuzzycore.model.outcome_text import outcome_lines
from fuzzycore.plots.front_axes import measure_words
from fuzzycore.quoting import printable
from islands.report import summaries
from islands.report.comparison import comparison
from islands.report.dataset import Dataset, NoDataset, load_dataset, training_path
from islands.report.effects import describe_effects
from islands.report.rules import describe_rules
from islands.report.run import Run
from islands.report.trial import describe_trial, fields

log = logging.getLogger(__name__)

NOUN = "model"
_MOST_CLASSES_NAMED = 8


def fits(result: Any) -> bool:
    return isinstance(result, Model)


def describe(run: Run) -> dict[str, Any]:
    models: list[Model] = list(run.front)
    first, dataset, note = models[0], None, ""
    try:
        dataset = load_dataset(run)
    except NoDataset as reason:
        note = f"{reason} What needs its rows is left out; --table supplies them."
        log.warning("%s", printable(note))
    view = describe_rules(models, dataset)
    for model, own in zip(models, view["models"], strict=True):
        score = model.score and (
            measure_words(model.score.measure),
            model.score.expected,
            model.score.training,
        )
        own |= {"score": score, "used": len({each.column for each in model.variables})}
        own |= describe_effects(model) | describe_trial(model) | _errors(model, dataset, run)
    return view | {
        "title": f"Model of {', '.join(first.targets)}",
        "purpose": _purpose(first),
        "predicted": first.predicted,
        "scoreNames": score_names(first),
        "multiplies": first.link == "log",
        "quantile": first.outcome.quantile,
        "calibrated": _calibration_axes(first),
        "hasEvents": first.baseline is not None,
        "note": note,
        "weighted": bool(run.job and run.job.weights),
        "least": summaries.LEAST_ROWS,
        "comparison": comparison(run, training_path(run, dataset)),
        "fields": fields(models, dataset),
    }


def _errors(model: Model, dataset: Dataset | None, run: Run) -> dict[str, Any]:
    """Rows that the model has not seen come first: those of a given table, or else those that validation held out."""
    found = summaries.performance(model, dataset) if dataset else {}
    summary = model.summary
    if summary and summary.calibration and (dataset is None or dataset.is_training):
        source = "rows that were held out from the search"
        errors = {"source": source, "calibration": list(map(astuple, summary.calibration))}
        return found | {"errors": errors | {"confusion": summary.confusion}}
    return found | (summaries.errors(model, dataset, run.job and run.job.costs) if dataset else {})


def _purpose(model: Model) -> str:
    if model.positive is not None:
        other = model.classes[1 - model.positive_at]
        return f"The model predicts the probability that {model.target} is {model.positive}, and not {other}."
    if model.classes:
        names = f": {', '.join(map(str, model.classes))}" * (len(model.classes) <= _MOST_CLASSES_NAMED)
        return f"The model predicts {model.target}, as one of {len(model.classes)} classes{names}."
    what = ", ".join(model.predicted)
    what = f"the risk of {model.outcome.event} over {model.target}" if model.baseline else what
    return " ".join([f"The model predicts {what}.", *outcome_lines(model)[:1]])


def _calibration_axes(model: Model) -> tuple[str, str]:
    if model.positive is not None:
        return f"predicted probability of {model.positive}", f"observed share of {model.positive}"
    if model.classes:
        return "probability of the predicted class", "share that is right"
    name = model.predicted[0]
    return (
        f"predicted {name}",
        "share at or below the prediction" if model.outcome.quantile else f"observed {name}",
    )
