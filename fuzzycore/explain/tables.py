"""Explain the rows of a table, whole or in batches."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl

from fuzzycore.data.columns.cells import tidy, unreadable_rows
from fuzzycore.data.columns.spellings import UNSEEN
from fuzzycore.data.columns.values import variable_columns, variable_matrix
from fuzzycore.data.frames import as_frame
from fuzzycore.errors import InputError
from fuzzycore.explain.outputs import OutputExplanation
from fuzzycore.explain.scores import Explanation
from fuzzycore.model.model import Model
from fuzzycore.model.notes import row_offset
from fuzzycore.model.uncompiled import numpy_first
from fuzzycore.model.variable import Variable

Batches = Iterable[tuple[int, pl.DataFrame]]  # the number of earlier rows, and the batch

# An explanation holds a few numbers for each row and rule, so a model with many rules takes fewer rows at once.
_ROWS_AT_ONCE, _CELLS_AT_ONCE = 4096, 1 << 20


@numpy_first()
def explain(model: Model, X: Any) -> Explanation:
    frame, variables = as_frame(X, model.columns), model.variables
    values = variable_matrix(variables, frame)
    inference = model.infer_values(values, np.arange(len(variables)), firing=True)
    firing = inference.firing.T
    outside, unseen = np.zeros((2, *values.shape), bool)
    for at, variable in enumerate(variables):
        if variable.span and not variable.categories:
            outside[:, at] = (values[:, at] < variable.span[0]) | (values[:, at] > variable.span[1])
        unseen[:, at] = _unseen(variable, values[:, at], frame)
    scores = inference.scores.T if model.classes or len(model.targets) > 1 else inference.scores[0]
    amounts = firing * [rule.weight for rule in model.rules]
    kind = OutputExplanation if model.outputs else Explanation
    return kind(model, scores, firing, amounts, values, outside, unseen)


def explained(
    model: Model, batches: Batches, rows: Sequence[int] | None
) -> Iterator[tuple[int, Explanation]]:
    """Explain the given `rows`, or else all. Yields the number of a first row, from 1, and an explanation."""
    size = min(max(_CELLS_AT_ONCE // (model.n_rules + len(model.default)), 1), _ROWS_AT_ONCE)
    holds = any(output.holds for output in model.outputs)
    for done, frame, is_wanted in _runs(batches, rows or (), size):
        if is_wanted:
            with row_offset(done):
                explanation = explain(model, frame)
            yield done + 1, explanation
            model = model.continued(np.atleast_2d(explanation.scores.T))
        elif holds:
            with row_offset(done):
                model = model.continued(model.infer(frame).scores)


def _runs(batches: Batches, rows: Sequence[int], size: int) -> Iterator[tuple[int, pl.DataFrame, bool]]:
    """Split the batches into runs of wanted and unwanted rows, up to the last wanted one.

    Yields the number of earlier rows, the run, and whether it is wanted.
    """
    if rows and min(rows) < 1:
        raise InputError(f"Rows count from 1, so there is no row {min(rows)}.")
    done = 0
    for done, frame in batches:
        if not rows:
            for start in range(0, max(frame.height, 1), size):
                yield done + start, frame.slice(start, size), True
            continue
        start = 0
        for at in sorted({row - done - 1 for row in rows if done < row <= done + frame.height}):
            yield done + start, frame[start:at], False
            yield done + at, frame.slice(at, 1), True
            start = at + 1
        if done + frame.height >= max(rows):
            return
        yield done + start, frame[start:], False
        done += frame.height
    if rows:
        raise InputError(f"The table has {done:,} rows, so there is no row {max(rows)}.")


def _unseen(variable: Variable, values: np.ndarray, frame: pl.DataFrame) -> np.ndarray:
    found = (values == UNSEEN) & variable.is_category
    if variable.reading == "ordered":
        # An unseen level has no place in the order, so it was read as a missing value.
        column = variable_columns([variable], frame)[variable.column]
        found[unreadable_rows(tidy(column), pl.Series(values, nan_to_null=True)).to_numpy()] = True
    return found
