"""Time prediction beside scikit-learn's histogram boosting, the `predict` command's memory, and the report.

python benchmarks/results.py
"""

import os
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.ensemble import HistGradientBoostingClassifier

from fuzzycore.model.model import Model
from fuzzycore.tasks.front import Front
from islands.runs.folder import RunFolder

ROWS, COLUMNS, TRAINING_ROWS, MODELS = 1_000_000, 20, 5000, 50
# The memory of this script would count towards that of its own child, so a small process stands between.
LAUNCHER = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def islands(*arguments: object) -> tuple[float, float]:
    """The seconds and the peak megabytes of a command."""
    command = [sys.executable, "-c", LAUNCHER, sys.executable, "-m", "islands", *map(str, arguments)]
    start = time.perf_counter()
    peak = subprocess.run(command, capture_output=True, check=True).stdout
    return time.perf_counter() - start, int(peak) / 1e3


def best(call: Callable[[], object], number: int = 1, repeat: int = 3) -> float:
    return min(timeit.repeat(call, number=number, repeat=repeat)) / number


def line(what: str, figure: str, target: str = "") -> None:
    print(f"| {what} | {figure} | {target} |", flush=True)


def in_python(models: dict[str, Model], frame: pl.DataFrame, y: np.ndarray) -> None:
    X = np.ascontiguousarray(frame.to_numpy())
    boosting = HistGradientBoostingClassifier(random_state=0).fit(X[:TRAINING_ROWS], y[:TRAINING_ROWS])
    theirs = best(lambda: boosting.predict(X), repeat=2)
    line("boosting, a million rows", f"{theirs:.2f} s")
    for name, model in models.items():
        name = f"{name} ({model.n_conditions} conditions)"
        for row in (X[:1], X[:1].astype(np.float32), X[:1].astype(object)):
            one = best(lambda model=model, row=row: model.predict(row), 1000)
            line(f"{name}, one row of {row.dtype}", f"{one * 1e6:.0f} µs", "under 100 µs")
        for kind, table in (("an array", X), ("a polars frame", frame)):
            ours = best(lambda model=model, table=table: model.predict(table))
            line(f"{name}, a million rows of {kind}", f"{ours:.3f} s, {theirs / ours:.0f}x as fast", "5x")


def by_command(frame: pl.DataFrame) -> None:
    for millions in (1, 4):
        rows = pl.concat([frame.lazy()] * millions)
        rows.sink_parquet("rows.parquet")
        rows.sink_csv("rows.csv")
        for file in ("rows.parquet", "rows.csv"):
            seconds, peak = islands("predict", "run", file)
            line(
                f"islands predict {file}, {millions},000,000 rows", f"{seconds:.1f} s, {peak:.0f} MB", "flat"
            )


def report(folder: RunFolder, front: Front) -> None:
    """On a front of exactly MODELS, spread over those found and repeated if they are fewer."""
    chosen = np.linspace(0, len(front) - 1, MODELS).round().astype(int)
    models, rows = zip(*((front[at], front.rows[at]) for at in chosen), strict=True)
    folder.write_results(Front(models, rows, MODELS // 2), folder.metrics())
    seconds = min(islands("report", "run")[0] for _ in range(3))
    size, largest = Path("run/report.html").stat().st_size / 1e6, models[-1].n_conditions
    what = f"islands report, {MODELS} models of up to {largest} conditions"
    line(what, f"{seconds:.2f} s, {size:.2f} MB", "under 3 s and 2 MB")


def main() -> None:
    random = np.random.default_rng(0)
    X = random.normal(size=(ROWS, COLUMNS)).round(4)
    y = (np.sin(2 * X).sum(axis=1) + X[:, 0] * X[:, 1] + random.normal(size=ROWS) > 0).astype(int)
    frame = pl.DataFrame(X)
    frame.with_columns(y=y).head(TRAINING_ROWS).write_csv("training.csv")
    islands("fit", "training.csv", "--target", "y", "--out", "run", "--epochs", 4, "--workers", 1)
    folder = RunFolder("run")
    front = folder.front()
    print("| what | measured | target |\n|---|---|---|")
    in_python({"the pick": front[front.pick], "the largest model": front[-1]}, frame, y)
    by_command(frame)
    report(folder, front)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main()
