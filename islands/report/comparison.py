"""Each model's estimates on held-out rows, beside those of the consensus, a linear model and no rules at all."""

from collections.abc import Mapping
from typing import Any

from fuzzycore.data.columns.interpretation import Table
from fuzzycore.decision.columns import CONSENSUS, EXPECTED, HELD_OUT_ROWS, STANDARD_ERROR
from fuzzycore.decision.preferences import MAXIMISED
from fuzzycore.errors import InputError
from fuzzycore.model.notes import silenced_notes
from fuzzycore.plots.front_axes import measure_words
from fuzzycore.statistics.intervals import above_zero, between_zero_and_one
from islands.report.run import Run

Row = Mapping[str, Any]

_UNLISTED = ("winsorised_rmse", "survival_deviance")  # losses that depend on what the search itself estimated


def comparison(run: Run, training_table: str | None) -> dict[str, Any] | None:
    """`training_table` is where the rows that the models learned from are now, if anywhere."""
    rows = run.front.rows
    names = [name.removeprefix(EXPECTED) for name in run.front.header if name.startswith(EXPECTED)]
    if not (names := [name for name in names if name not in _UNLISTED]):
        return None
    # A ranking says most at a glance.
    names.sort(key=lambda name: name != "auc")
    rivals: dict[str, tuple[str, Row]] = {}
    if CONSENSUS + names[0] in rows[0]:
        consensus = {EXPECTED + name: rows[0][CONSENSUS + name] for name in names}
        rivals["The consensus"] = "the mean of many models, too large to read", consensus
    baseline, note = _linear(run, training_table)
    rivals |= {"A linear baseline": baseline} if baseline else {}
    if not run.front[0].rules:
        rivals["No rules"] = "the same answer for every row", rows[0]
    return {
        "measures": list(map(measure_words, names)),
        "directions": [f"{'higher' if name in MAXIMISED else 'lower'} is better" for name in names],
        "rows": rows[0].get(HELD_OUT_ROWS),
        "models": [_estimates(row, names) for row in rows],
        "rivals": [(title, about, _estimates(row, names)) for title, (about, row) in rivals.items()],
        "verdicts": [_verdict(row, names[0], rivals) for row in rows],
        "note": note,
    }


def _linear(run: Run, table: str | None) -> tuple[tuple[str, Row] | None, str]:
    """The baseline's description and figures, or else why there is none."""
    if not run.job or run.job.implied_task == "tuning":
        return None, ""
    if table is None:
        return None, "A linear baseline needs the table that the models learned from."
    from fuzzycore.tasks.supervised.creation import read_examples
    from fuzzycore.tasks.supervised.linear_baseline import baseline_name, linear_estimates
    from islands.service.runs.folder import RunFolder
    from islands.service.tasks.supervised import training_table

    # The job as it was given makes the same folds again. Its search has accepted the target.
    options = (
        RunFolder(run.source)
        .given_job()
        .model_copy(update={"table": table, "keep_extremes": True})
        .task_options
    )
    try:
        with silenced_notes():
            rows = training_table(options)
            settings = options.for_learner.matched_to(
                rows.frame.columns if isinstance(rows, Table) else rows.columns
            )
            examples = read_examples(rows, settings, None)
            figures = linear_estimates(examples, settings)
    except InputError as error:
        return None, f"There is no linear baseline. {str(error).replace(table, 'The table')}"
    return (f"{baseline_name(examples)} on all usable columns", figures), ""


def _estimates(row: Row, names: list[str]) -> list[tuple[float, ...] | None]:
    return [_estimate(row, name) for name in names]


def _estimate(row: Row, name: str) -> tuple[float, ...] | None:
    value, error = row.get(EXPECTED + name), row.get(STANDARD_ERROR + name)
    if value is None or error is None:
        return None if value is None else (value,)
    return (
        between_zero_and_one(value, error, row[HELD_OUT_ROWS])
        if name in MAXIMISED
        else above_zero(value, error)
    )


def _verdict(row: Row, name: str, rivals: Mapping[str, tuple[str, Row]]) -> str:
    """Where the model stands by one measure. A rival within the model's own interval counts as level with it."""
    if len(own := _estimate(row, name) or ()) < 3:
        return ""
    parts, (_, low, high) = [], own
    for title in (each for each in ("A linear baseline", "The consensus") if each in rivals):
        theirs = rivals[title][1][EXPECTED + name]
        is_better = (theirs < low) == (name in MAXIMISED)
        parts.append(
            f"{'level with' if low <= theirs <= high else 'better than' if is_better else 'worse than'} {title.lower()}"
        )
    return f"By {measure_words(name)} on held-out rows, this model is {' and '.join(parts)}." * bool(parts)
