"""What a user wants of the objectives: limits, a point to get near, or priorities. And the pick that follows."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from fuzzycore.decision.columns import loss_column
from fuzzycore.decision.front import Front
from fuzzycore.decision.pick import by_validation, is_validated, knee
from fuzzycore.errors import InputError, unknown

MAX_OBJECTIVES = 16
# Every other objective is minimised. The search holds these negated.
MAXIMISED = {
    *(
        "accuracy",
        "weighted_accuracy",
        "concordance",
        "balanced_accuracy",
        "g_mean",
        "f1",
        "auc",
        "gm3m",
        "nauck",
        "least_similarity",
    ),
    *("support", "confidence", "lift", "unusualness"),
    *("return", "mean_return", "worst_return"),
}


class Preferences(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    limits: dict[str, float] = Field({}, description="The worst value allowed of any objective.")
    reference: dict[str, float] = Field({}, description="Values of objectives to get as near to as possible.")
    priorities: dict[str, Annotated[float, Field(gt=0)]] = Field(
        {}, description="How much each objective matters. Unnamed ones count 1."
    )

    @property
    def has_preference(self) -> bool:
        """Whether one part of the front is favoured. Limits only cut it off."""
        return bool(self.reference or self.priorities)


def signs(names: Iterable[str]) -> np.ndarray:
    """1 for each objective or column that is minimised, and -1 for each that is maximised."""
    return np.array(
        [
            -1.0 if name.removeprefix("expected_").removeprefix("training_") in MAXIMISED else 1.0
            for name in names
        ]
    )


def excess(values: Mapping[str, float], limits: Mapping[str, float]) -> float:
    """How far the limits are broken, each relative to its own size. 0 if all hold."""
    over = signs(limits) * [values[name] - limit for name, limit in limits.items()]
    return float((np.maximum(over, 0) / (np.abs(list(limits.values())) + 1e-3)).sum())


def check_preferences(wishes: Preferences, objectives: Sequence[str]) -> None:
    for name in (*wishes.reference, *wishes.priorities):
        if name not in objectives:
            raise unknown("objective of this search named", name, objectives)


def preferred_direction(
    wishes: Preferences, names: Sequence[str], frame: np.ndarray, spread: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """Where the preferred part of the front lies, seen from the ideal point of a frame (ideal, nadir)."""
    direction = np.ones(len(names))
    if wishes.reference:
        point = spread(signs(names) * np.array([[wishes.reference.get(name, np.nan) for name in names]]))[0]
        direction = np.clip(
            np.nan_to_num((point - frame[0]) / (frame[1] - frame[0] + 1e-12), nan=0.5), 0.02, 1
        )
    return direction / [wishes.priorities.get(name, 1) for name in names]


def repicked(front: Front, objectives: Sequence[str], wishes: Preferences, at_knee: bool = False) -> Front:
    """The front with the pick that these preferences lead to. They may name any of its numeric columns."""
    if not front.rows:
        return front
    rows = [with_error(row) for row in front.validated or front.rows]
    known = [name for name, value in rows[0].items() if not isinstance(value, str)]
    wishes = wishes.model_copy(
        update={"limits": {_limited(name, known): most for name, most in wishes.limits.items()}}
    )
    for name in (*wishes.limits, *wishes.reference, *wishes.priorities):
        if name not in known:
            raise unknown("column of this front named", name, known)
    allowed = np.flatnonzero([excess(row, wishes.limits) == 0 for row in rows])
    if not len(allowed):
        raise InputError("No result on this front is within those limits. Loosen them, or search with them.")
    names = list(dict.fromkeys([*objectives, *wishes.reference, *wishes.priorities]))
    values = signs(names) * np.array([[row[name] for name in names] for row in rows], float)
    ideal, reach = values.min(axis=0), np.ptp(values, axis=0)
    # A column in which all results are equal cannot tell them apart.
    reach[reach == 0] = np.inf
    points = ((values - ideal) / reach)[allowed]
    if wishes.has_preference:
        # Priorities alone aim at the ideal point. A reference leaves the objectives that it does not name free.
        goal = (signs(names) * [wishes.reference.get(name, np.nan) for name in names] - ideal) / reach
        weights = np.array([wishes.priorities.get(name, 1) for name in names])
        misses = weights * (points - np.nan_to_num(goal))
        distances = np.abs(misses[:, np.isfinite(goal) if wishes.reference else slice(None)])
        # The least weighted Chebyshev distance. Of equally near results, the best over all objectives.
        nearness = np.round([distances.sum(axis=1), distances.max(axis=1)], 12)
        chosen = int(np.lexsort([misses.sum(axis=1), *nearness])[0])
    elif not at_knee and is_validated(rows[0]):
        chosen = by_validation([rows[at] for at in allowed])
    else:
        chosen = knee(points)
    return replace(front, pick=int(allowed[chosen]))


def _limited(name: str, columns: Collection[str]) -> str:
    """The column that a limit is on. For a controller it is the worst scenario's, unless the limit is `mean_NAME`."""
    if f"worst_{name}" in columns:
        return f"worst_{name}"
    return (
        name.removeprefix("mean_") if name not in columns and name.removeprefix("mean_") in columns else name
    )


def error_column(columns: Collection[str]) -> str | None:
    """The column that gives a front's `error`: its own, or else the one that is expected on new rows."""
    return next((name for name in ("error", "expected_accuracy") if name in columns), loss_column(columns))


def with_error(row: dict) -> dict:
    """The row with an `error`, if any of its columns gives one."""
    if (name := error_column(row)) is None:
        return row
    return {"error": 1 - row[name] if name == "expected_accuracy" else row[name]} | row
