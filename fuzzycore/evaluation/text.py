"""An evaluation's figures as text for a terminal."""

from collections.abc import Iterator, Mapping
from typing import Any

from fuzzycore.decision.front import table_lines
from fuzzycore.model.number_text import short_text
from fuzzycore.quoting import printable

Figures = Mapping[str, Any]

_COMPARED = (
    "auc",
    "concordance",
    "recall",
    "specificity",
    "accuracy",
    "rmse",
    "bias",
    "observed_over_expected",
)
_MOST_COMPARED = 3
_MOST_CONFUSED = 12


def evaluation_text(found: Figures) -> str:
    blocks = [[f"{_size(found)}.", *found["notes"]], *_blocks(found, found)]
    if groups := found.get("groups"):
        blocks.append([f"By {found['by']}", *_comparison(groups)])
        for label, group in groups.items():
            blocks += [[f"== {found['by']}: {label} ({_size(group)})"], *_blocks(group, found)]
    return "\n\n".join("\n".join(map(printable, block)) for block in blocks)


def _size(found: Figures) -> str:
    rows, known = found["rows"], found["rows_with_outcome"]
    return f"{rows:,} row{'s' * (rows != 1)}" + f", {known:,} with an outcome" * (0 < known < rows)


def _number(value: float | None, digits: int = 4) -> str:
    if value is None:
        return "-"
    return f"{value:.0f}" if 1000 <= abs(value) < 1e15 else short_text(value, digits)


def _interval(estimate: Figures, digits: int = 4) -> str:
    ends = estimate["low"], estimate["high"]
    return "-" if None in ends else " to ".join(_number(end, digits) for end in ends)


def _with_interval(estimate: Figures | None) -> str:
    if not estimate or estimate["value"] is None:
        return "-"
    return f"{_number(estimate['value'], 3)} ({_interval(estimate, 3)})"


def _blocks(found: Figures, whole: Figures) -> Iterator[list[str]]:
    measures = {**found.get("measures", {})}
    if measures and "positive_rate" in found:
        measures["positive_rate"] = found["positive_rate"]
    if measures:
        rows = [
            {"measure": name, "value": _number(each["value"]), "95% interval": _interval(each)}
            for name, each in measures.items()
        ]
        yield table_lines(rows)
    elif "positive_rate" in found:
        yield [
            f"The share of rows that are predicted {whole['positive']} is {_with_interval(found['positive_rate'])}."
        ]
    if rates := found.get("decision_rates"):
        yield table_lines(
            [{"predicted": label, "share of rows": _with_interval(each)} for label, each in rates.items()]
        )
    if classes := found.get("classes"):
        yield table_lines([{"class": label} | _intervals(each) for label, each in classes.items()])
        if len(classes) <= _MOST_CONFUSED:
            lines = zip(classes, found["confusion"], strict=True)
            rows = [dict(enumerate([label, *map(_number, line)])) for label, line in lines]  # type: ignore[arg-type]
            yield table_lines(rows, ["true \\ predicted", *classes])
    if bins := found.get("calibration"):
        rows = [
            {name: _number(each[name]) for name in ("rows", "predicted", "observed")}
            | {"95% interval": _interval(each)}
            for each in bins
        ]
        yield [f"Calibration: {whole['calibrated']}", *table_lines(rows)]
    if thresholds := found.get("thresholds"):
        title = (
            f"Thresholds: a row is {whole['positive']} from this probability on. The cost is for each row."
        )
        yield [title, *_threshold_lines(thresholds)]
    if "score_drift" in found:
        indices = [*found["drift"].items(), ("(the score)", found["score_drift"])]
        words = [*found["shifts"].values(), found["score_shift"]]
        rows = [
            {"column": name, "stability index": f"{index:.3f}", "verdict": word}
            for (name, index), word in zip(indices, words, strict=True)
        ]
        yield [f"Drift against {whole['reference']}", *table_lines(rows)]


def _intervals(estimates: Figures) -> dict[str, str]:
    return {name: _with_interval(each) for name, each in estimates.items()}


def _threshold_lines(thresholds: list[Figures]) -> list[str]:
    names = {"positive_rate": "positive", "false_positives": "false +", "false_negatives": "false -"}
    shown = ("threshold", *names, "recall", "specificity", "precision", "cost")
    header, *lines = table_lines(
        [{names.get(name, name): _number(each[name], 3) for name in shown} for each in thresholds]
    )
    marks = (
        ", ".join(["the model's"] * each["is_used"] + ["cheapest on these rows"] * each["is_cheapest"])
        for each in thresholds
    )
    return [
        header,
        *(f"{line}  <- {mark}" if mark else line for line, mark in zip(lines, marks, strict=True)),
    ]


def _comparison(groups: Mapping[str, Figures]) -> list[str]:
    """A line for each group, with its rate of positive decisions and its main measures."""
    measured = {name for group in groups.values() for name in group.get("measures", ())}
    names, rows = [name for name in _COMPARED if name in measured][:_MOST_COMPARED], []
    for label, group in groups.items():
        estimates = {name: group[name] for name in ("positive_rate", "mean_prediction") if name in group}
        estimates |= {name: group.get("measures", {}).get(name) for name in names}
        rows.append({"group": label, "rows": group["rows"]} | _intervals(estimates))
    return table_lines(rows)
