"""What is printed about one controller of a run: how it compares with the baselines, and where its signals go."""

from collections.abc import Mapping, Sequence

import numpy as np

from fuzzycore.decision.front import table_lines
from fuzzycore.decision.preferences import signs
from fuzzycore.quoting import printable
from fuzzycore.tasks.control.record import LoopRecord

_LEVEL = 0.005  # a difference below this share counts as none


def summary(loop: LoopRecord, row: Mapping[str, float], number: int, label: str) -> str:
    """For the controller with this number and row on the front, which the text calls `label`."""
    parts = [_comparison(loop, row, label)]
    if loop.ranges:
        parts.append(
            "\n".join(
                [
                    f"Ranges under {label}, over {loop.scenarios} test scenarios:",
                    *range_lines(loop.ranges[number]),
                ]
            )
        )
    return "\n\n".join(parts)


def range_lines(ranges: Mapping[str, Sequence[float]]) -> list[str]:
    return table_lines(
        [{"signal": name, "least": least, "greatest": most} for name, (least, most) in ranges.items()]
    )


def _comparison(loop: LoopRecord, row: Mapping[str, float], label: str) -> str:
    rivals, verdict = against_baselines(loop, row, label)
    if not rivals:
        return verdict
    columns = [name for name in loop.printed or row if name not in ("rules", "conditions", "filter")]
    rows = {label: row} | {title: loop.baselines[at].row for title, at in rivals.items()}
    lines = table_lines(
        [{"": title} | {name: each[name] for name in columns} for title, each in rows.items()]
    )
    lines += [printable(f"{title}: {loop.baselines[at].text}") for title, at in rivals.items()]
    return "\n".join([*lines, printable(verdict)])


def against_baselines(loop: LoopRecord, row: Mapping[str, float], label: str) -> tuple[dict[str, int], str]:
    """The positions of the baselines to compare with, by their titles, and the verdict.

    The best baseline is the one that is best in the first objective, of those that are no worse in the others.
    """
    if not loop.baselines:
        return {}, "No baseline holds the plant within the limits."
    names = [name for name in loop.objectives if name not in ("rules", "conditions")] or ["effort"]
    first, others = names[0], names[1:]
    ours = signs(names) * [row[name] for name in names]
    theirs = signs(names) * np.array([[each.row[name] for name in names] for each in loop.baselines])
    overspent = (np.maximum(theirs - ours, 0) / (np.abs(ours) + 1e-300))[:, 1:].sum(axis=1)
    at, leader = int(np.lexsort([theirs[:, 0], overspent])[0]), int(theirs[:, 0].argmin())
    shown = {"best baseline": at} | ({f"best in {first}": leader} if leader != at else {})
    gain = (theirs[at, 0] - ours[0]) / max(abs(theirs[at, 0]), abs(ours[0]), 1e-300)
    named = " and ".join(others) if len(others) < 3 else "the other objectives"
    lead = f"its {first} is {abs(gain):.0%} {'lower' if signs([first])[0] > 0 else 'higher'}"
    if overspent[at] and gain < _LEVEL:
        verdict = f"Neither is better in everything: no baseline matches {label} in {named}."
    elif abs(gain) < _LEVEL:
        verdict = f"The baseline is as good as {label}, and simpler."
    elif gain < 0:
        verdict = (
            f"The baseline is better than {label}: {lead}{f', and it is no worse in {named}' * bool(others)}."
        )
    else:
        rivals = (
            "every baseline" if overspent[at] or not others else f"every baseline that is no worse in {named}"
        )
        verdict = f"{label.capitalize()} is better than {rivals}: {lead}."
    return shown, verdict
