"""Which result of a front to recommend."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

Row = Mapping[str, float]

# A reader hardly minds a few conditions more, so a model's size counts from here.
_GLANCE = 15
# Each time that size grows by a factor of e, the usual error has to fall by this share. Smaller
# errors have to fall by a greater share, since it is fewer rows. An RMSE has to fall by the third.
_PRICE, _USUAL_ERROR, _RMSE_PRICE = 0.09, 0.16, 0.035
# A count of wrong rows is noisy, and this much of the log loss steadies it, down to the second value.
_LOSS_SHARE, _SURE_ENOUGH = 0.3, 0.05
# With more held-out rows than this, smaller gains are certain, and the price falls with the root of the rows.
_MANY_ROWS = 4000
# There a rare pattern hardly moves the error, so conditions that each gain this many held-out nats are kept too.
_EVIDENT = 8
# Errors are smoothed over models whose sizes differ by about this much, on a log scale.
_BANDWIDTH = 0.5
# The front ends with the last model whose error is within this share of the least.
_TOLERANCE = 0.02


def is_validated(row: Row) -> bool:
    return "held_out_rows" in row and loss_column(row) is not None


def loss_column(columns: Iterable[str]) -> str | None:
    """The column with the loss that is expected on new rows. It is the last of a front's estimates."""
    return next((name for name in reversed(list(columns)) if name.startswith("expected_")), None)


def by_validation(rows: Sequence[Row]) -> int:
    """The model with the least held-out error, once its size has been paid for."""
    errors, count = _log_errors(rows), rows[0]["held_out_rows"]
    sizes, classify = np.array([row["conditions"] for row in rows]), "expected_log_loss" in rows[0]
    price = _PRICE * np.sqrt(_USUAL_ERROR / max(np.exp(errors.min()), 0.013)) if classify else _RMSE_PRICE
    priced = int(np.argmin(errors + price * min(1, np.sqrt(_MANY_ROWS / count)) * np.log(_GLANCE + sizes)))
    if not classify or count <= _MANY_ROWS:
        return priced
    evident = int(np.argmin([count * row["expected_log_loss"] for row in rows] + _EVIDENT * sizes))
    larger = sizes[evident] > sizes[priced] and errors[evident] < errors[priced] + _TOLERANCE
    return evident if larger else priced


def supported(rows: Sequence[Row]) -> int:
    """How many of the models, smallest first, to keep. Larger ones did worse on held-out rows."""
    errors = _log_errors(rows)
    return max(2, int(np.flatnonzero(errors <= errors.min() + _TOLERANCE)[-1]) + 1)


def _log_errors(rows: Sequence[Row]) -> np.ndarray:
    """The log of each model's held-out error, by the most specific measure that the rows have."""
    estimates = {
        name: np.array([row[name] for row in rows]) for name in rows[0] if name.startswith("expected_")
    }
    sizes, count = np.log1p([row["conditions"] for row in rows]), rows[0]["held_out_rows"]
    # Once every row is right, a model that is only surer of it is no better.
    is_sure = "expected_log_loss" in estimates and len(estimates) > 1
    losses = estimates.popitem()[1]
    losses = np.log(np.maximum(losses, _SURE_ENOUGH if is_sure else 1e-12 * losses.max() or 1))
    errors, noise = losses, np.sqrt(0.5 / count)
    if estimates:
        name, values = list(estimates.items())[-1]
        wrong = values / (values.max() + 1e-300) / 2 if name == "expected_cost" else 1 - values
        # A few rows more or less say nothing once hardly any are wrong.
        wrong = wrong + min(0.01, 20 / count)
        errors, noise = np.log(wrong), 1 / np.sqrt(wrong * count)
    # Models of one size differ in other objectives, and then neighbours say nothing.
    if len(np.unique(sizes)) == len(sizes):
        smooth = errors + np.clip(_smoothed(sizes, errors) - errors, -noise, noise)
        # A line would round off a sharp knee and so pick past it. The next few models' own errors prevent that.
        padded = np.lib.stride_tricks.sliding_window_view(np.pad(errors, (2, 3), "edge"), 6)
        errors = np.clip(smooth, padded[:, :5].min(axis=1), padded[:, 2:].max(axis=1))
    return errors + _LOSS_SHARE * (losses - errors)


def _smoothed(sizes: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """A local straight line through the errors, taken at each size."""
    apart = sizes - sizes[:, None]
    near = np.exp(-0.5 * (apart / _BANDWIDTH) ** 2)
    total, mean, spread = ((near * apart**power).sum(axis=1, keepdims=True) for power in range(3))
    spread += 1e-3
    return (near * (spread - apart * mean) * errors / (total * spread - mean**2)).sum(axis=1)


def knee(objectives: np.ndarray) -> int:
    """The result that lies furthest towards the ideal point once each objective runs from 0 to 1.

    Of equals, such as the two ends of a straight front, it is the one that is best in the first objective.
    """
    scaled = (objectives - objectives.min(axis=0)) / (np.ptp(objectives, axis=0) + 1e-300)
    return int(np.argmin(scaled.sum(axis=1) + 1e-9 * scaled[:, 0]))
