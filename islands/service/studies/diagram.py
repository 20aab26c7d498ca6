"""Demšar's critical-difference diagram: methods on an axis of mean ranks, with a bar under those that do not differ."""

import io
from collections.abc import Sequence

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from fuzzycore.quoting import printable
from islands.service.studies.ranking import SIGNIFICANCE, Ranking

_INK, _BAR = "#222222", "#1f5fa8"
_LINE_INCHES = 0.24


def diagram_files(methods: Sequence[str], measure: str, ranking: Ranking) -> dict[str, bytes]:
    files = {}
    # Dollar signs in users' names are not mathematics.
    with rc_context({"text.parse_math": False}):
        figure = _figure(methods, measure, ranking)
        for kind in ("png", "pdf"):
            figure.savefig(content := io.BytesIO(), format=kind, dpi=150, bbox_inches="tight")
            files[f"critical_difference.{kind}"] = content.getvalue()
    return files


def groups(ranks: np.ndarray, critical_difference: float) -> list[tuple[int, int]]:
    """The first and last position of each longest run of the sorted `ranks` in which no two differ significantly."""
    lasts = np.searchsorted(ranks, ranks + critical_difference, side="right") - 1
    return [
        (at, int(last)) for at, last in enumerate(lasts) if last > at and (at == 0 or last > lasts[at - 1])
    ]


def _figure(methods: Sequence[str], measure: str, ranking: Ranking) -> Figure:
    ranks, count, critical = ranking.mean_ranks[ranking.order], len(methods), ranking.critical_difference
    bars, half = groups(ranks, critical), (count + 1) // 2
    first_label = 0.5 * len(bars) + 1
    depth = first_label + half
    figure = Figure(figsize=(6, _LINE_INCHES * depth))
    ax = figure.add_axes((0, 0, 1, 1), xlim=(1, count), ylim=(depth, 0), yticks=[])
    ax.spines[["left", "right", "bottom"]].set_visible(False)
    ax.xaxis.tick_top()
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    for line, (first, last) in enumerate(bars, 1):
        ax.plot(ranks[[first, last]], [0.5 * line] * 2, color=_BAR, linewidth=4, clip_on=False, zorder=3)
    for place, (method, rank) in enumerate(zip(ranking.order, ranks, strict=True)):
        is_left = place < half
        y = first_label + (place if is_left else count - 1 - place)
        x = 1 - 0.03 * (count - 1) if is_left else count + 0.03 * (count - 1)
        ax.plot([rank, rank, x], [0, y, y], color=_INK, linewidth=0.8, clip_on=False)
        ax.text(
            x,
            y,
            f" {printable(methods[method])} ({rank:.2f}) ",
            ha="right" if is_left else "left",
            va="center",
        )
    ax.plot([1, min(1 + critical, count)], [-1.7, -1.7], "|-", color=_INK, clip_on=False)
    ax.text(1, -2.1, f"critical difference {critical:.2f} (Holm, {SIGNIFICANCE:.0%})")
    ax.text((1 + count) / 2, depth + 0.3, f"mean rank by {printable(measure)}", ha="center")
    return figure
