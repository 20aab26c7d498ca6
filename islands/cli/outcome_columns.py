"""The columns of a regressor's predictions: the number, its interval, and a rate or survival beside it."""

import numpy as np
import polars as pl

from fuzzycore.data.prediction import exposures
from fuzzycore.model.intervals import intervals_of
from fuzzycore.model.model import Model
from fuzzycore.model.notes import held_notes
from fuzzycore.model.outcome import baseline_of, survival_name
from fuzzycore.model.uncompiled import numpy_first
from fuzzycore.model.unusual import UnusualValues
from fuzzycore.model.variable import Variable

Columns = list[tuple[str, np.ndarray]]


class OutcomeColumns:
    """What the model cannot give is refused here, before any row is read."""

    def __init__(self, model: Model, coverage: float | None, times: list[float] | None) -> None:
        self.model, self.coverage, self.spread = model, coverage, None
        if coverage is not None:
            intervals_of(model).multiples(coverage)
            self.spread = intervals_of(model).spread
        self.unusual = UnusualValues(self.spread) if self.spread else None
        self.hazards = {survival_name(time): baseline_of(model).at(time) for time in times or ()}
        self.lacks_exposures = False

    @property
    def variables(self) -> list[Variable]:
        """Those to read besides the model's own."""
        exposure = [Variable(name, name) for name in [self.model.outcome.exposure] if name]
        return [*exposure, *(self.spread.variables if self.spread else ())]

    def columns(self, frame: pl.DataFrame, scores: np.ndarray) -> Columns:
        """The count comes first where the table has the exposures. An interval is the count's, so it needs them."""
        model, exposure = self.model, self.model.outcome.exposure
        columns = list(zip(model.predicted, model.responses(scores), strict=True))
        self.lacks_exposures = bool(exposure) and exposure not in frame.columns and self.coverage is None
        if exposure and not self.lacks_exposures:
            columns.insert(0, (model.target, columns[0][1] * exposures(model, frame, exposure, len(frame))))
        names = [f"{end}({name})" for name in model.targets for end in ("lower", "upper")]
        columns += zip(names, self._ends(frame, columns[0][1]), strict=False)
        return columns + [(name, np.exp(-hazard * columns[0][1])) for name, hazard in self.hazards.items()]

    def notes(self) -> list[str]:
        """What to say once all rows are read."""
        exposure = self.model.outcome.exposure
        rates = f"The table has no column {exposure!r}, so the predictions are for one unit of it."
        return [rates] * self.lacks_exposures + (self.unusual.lines() if self.unusual else [])

    def _ends(self, frame: pl.DataFrame, predictions: np.ndarray) -> list[np.ndarray]:
        model, spread = self.model, np.ones(len(frame))
        if self.coverage is not None:
            if self.spread and self.unusual:
                spread = np.exp(self.spread.infer_counting(frame, self.unusual).scores[0])
            return list(intervals_of(model).ends(predictions, spread, self.coverage).T)
        if not model.is_type2:
            return []
        with held_notes(), numpy_first():
            ends = model.infer_bounds(model.values(frame), np.arange(len(model.variables)))
        return list(ends[: len(model.targets)].reshape(2 * len(model.targets), len(frame)))
