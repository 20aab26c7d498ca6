"""The summary that each learned model keeps: its training rows in bins, and its errors on held-out rows."""

from collections.abc import Sequence
from dataclasses import astuple, replace

import numpy as np

from fuzzycore.model.inference import softmax
from fuzzycore.model.model import Model
from fuzzycore.model.number_text import significant
from fuzzycore.model.summary import CalibrationBin, Summary
from fuzzycore.statistics.drift import make_bins, score_columns
from fuzzycore.statistics.ranking import Ranking, calibration_rows
from fuzzycore.tasks.supervised.examples import Examples, positions_among
from fuzzycore.training.measures import confusion

# A model's calibration comes from the first so many held-out rows, which are in a shuffled order.
_MOST_ROWS = 20_000


def class_errors(examples: Examples, held: np.ndarray, decided: np.ndarray) -> Summary:
    """A classifier's errors on the validated rows. The highest of the scores `decided` is its decision."""
    truth, weight = (each[examples.fold >= 0] for each in (examples.truth, examples.weight))
    counts, ranking = confusion(decided, truth, weight), Ranking(_MOST_ROWS)
    chances, truth, weight = softmax(held[:, :_MOST_ROWS]), truth[:_MOST_ROWS], weight[:_MOST_ROWS]
    if len(held) == 2:
        ranking.add(chances[examples.target.positive_at], truth == examples.target.positive_at, weight)
    else:
        ranking.add(chances.max(axis=0), truth == chances.argmax(axis=0), weight)
    cells = tuple((int(true), int(at), _rounded(counts[true, at])) for true, at in np.argwhere(counts))
    return Summary(calibration=_calibration(ranking, is_share=True), confusion=cells)


def number_errors(examples: Examples, model: Model, held: np.ndarray) -> Summary:
    """A regressor's errors on the validated rows."""
    truth, weight = (each[examples.fold >= 0][:_MOST_ROWS] for each in (examples.truth, examples.weight))
    predicted, outcomes, weight = calibration_rows(model, held[0, :_MOST_ROWS], truth, weight)
    if model.baseline:
        # Held-out risks are multiples of another baseline than the model's, so only their ratios mean anything.
        predicted = predicted * (outcomes @ weight) / (predicted @ weight)
    (ranking := Ranking(_MOST_ROWS)).add(predicted, outcomes, weight)
    return Summary(calibration=_calibration(ranking, is_share=bool(model.outcome.quantile)))


def with_summaries(examples: Examples, models: Sequence[Model], errors: Sequence[Summary]) -> list[Model]:
    """Each model with its `errors`, joined by the distributions of its variables and scores."""
    positions, found = {each.name: at for at, each in enumerate(examples.variables)}, []
    bins = {
        name: make_bins(
            examples.variables[positions[name]], examples.values[:, positions[name]], examples.boost
        )
        for name in {each.name for model in models for each in model.variables}
    }
    rows = len(examples.truth) if examples.boost is None else None
    for model, summary in zip(models, errors, strict=True):
        places = positions_among(examples.variables, model)
        columns = zip(*score_columns(model, model.infer_values(examples.values, places).scores), strict=True)
        scores = tuple(make_bins(*column, examples.boost) for column in columns)
        variables = tuple(bins[each.name] for each in model.variables)
        found.append(replace(model, summary=replace(summary, rows=rows, variables=variables, scores=scores)))
    return found


def _calibration(ranking: Ranking, is_share: bool) -> tuple[CalibrationBin, ...]:
    bins = ranking.calibration(is_share)
    return tuple(CalibrationBin(each.rows, *map(_rounded, astuple(each)[1:])) for each in bins)


def _rounded(value: float) -> float:
    return significant(value, 7)
