"""Time prediction beside scikit-learn's histogram boosting, and the commands that use a finished run.

python benchmarks/results.py
"""

import os
import sys
import tempfile
import timeit
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import polars as pl
from measuring import measured
from pages import markdown, publish
from sklearn.ensemble import HistGradientBoostingClassifier

from fuzzycore.decision.front import Front
from fuzzycore.model.model import Model
from islands.service.runs.folder import RunFolder

ROWS, COLUMNS, TRAINING_ROWS, MODELS = 1_000_000, 20, 5000, 50
Lines = Iterator[tuple[str, str, str]]


def islands(words: str, repeat: int = 1, **environment: str) -> str:
    """The least time and memory of a command."""
    command = ["sh", "-c", f'exec "$0" -m islands {words} > /dev/null', sys.executable]
    seconds, peak = min(measured(command, os.environ | environment)[:2] for _ in range(repeat))
    return f"{seconds:.2f} s, {peak} MB"


def best(call: Callable[[], object], number: int = 1, repeat: int = 3) -> float:
    return min(timeit.repeat(call, number=number, repeat=repeat)) / number


def in_python(models: dict[str, Model], frame: pl.DataFrame, y: np.ndarray) -> Lines:
    X = np.ascontiguousarray(frame.to_numpy())
    boosting = HistGradientBoostingClassifier(random_state=0).fit(X[:TRAINING_ROWS], y[:TRAINING_ROWS])
    theirs = best(lambda: boosting.predict(X), repeat=2)
    yield "boosting, a million rows", f"{theirs:.2f} s", ""
    for name, model in models.items():
        name = f"{name} ({model.n_conditions} conditions)"
        for row in (X[:1], X[:1].astype(object)):
            one = best(lambda model=model, row=row: model.predict(row), 1000)
            yield f"{name}, one row of {row.dtype}", f"{one * 1e6:.0f} µs", "under 100 µs"
        for kind, table in (("an array", X), ("a polars frame", frame)):
            ours = best(lambda model=model, table=table: model.predict(table))
            yield f"{name}, a million rows of {kind}", f"{ours:.3f} s, {theirs / ours:.0f}x as fast", "5x"


def on_a_small_run() -> Lines:
    for words in ("show run", "export run --format sql", "check run", "predict run training.csv"):
        yield f"`islands {words}`", islands(words, 3), ""
    yield (
        "the same with no kernel compiled yet",
        islands(words, NUMBA_CACHE_DIR=str(Path("empty").absolute())),
        "",
    )
    for words in ("explain run training.csv", "report run"):
        yield f"`islands {words}`", islands(words, 3), ""


def on_long_tables(frame: pl.DataFrame) -> Lines:
    frame.head(10 * TRAINING_ROWS).write_csv("rows.csv")
    for form in ("text", "csv"):
        yield (
            f"`islands explain` as {form}, {10 * TRAINING_ROWS:,} rows",
            islands(f"explain run rows.csv --format {form}"),
            "",
        )
    for millions in (1, 4):
        rows = pl.concat([frame.lazy()] * millions)
        rows.sink_parquet("rows.parquet")
        rows.sink_csv("rows.csv")
        for words in ("predict run rows.parquet", "predict run rows.csv", "report run --table rows.parquet"):
            yield f"`islands {words}`, {millions * ROWS:,} rows", islands(words), "flat memory"
        for words in (
            "evaluate run rows.parquet",
            "evaluate run rows.csv",
            "evaluate run rows.csv --by column_0",
        ):
            target = "under 5 s" if millions == 1 else "flat memory"
            yield f"`islands {words}`, {millions * ROWS:,} rows", islands(words), target


def on_a_long_front(folder: RunFolder, front: Front) -> Lines:
    """On a front of exactly MODELS, spread over those found and repeated if they are fewer."""
    chosen = np.linspace(0, len(front) - 1, MODELS).round().astype(int)
    models, rows = zip(*((front[at], front.rows[at]) for at in chosen), strict=True)
    folder.write_results(Front(models, rows, MODELS // 2), folder.metrics())
    figures, size = islands("report run", 3), Path("run/report.html").stat().st_size / 1e6
    what = f"`islands report`, {MODELS} models of up to {models[-1].n_conditions} conditions"
    yield what, f"{figures}; a page of {size:.2f} MB", "under 3 s; 2 MB"


def main() -> None:
    random = np.random.default_rng(0)
    X = random.normal(size=(ROWS, COLUMNS)).round(4)
    y = (np.sin(2 * X).sum(axis=1) + X[:, 0] * X[:, 1] + random.normal(size=ROWS) > 0).astype(int)
    frame = pl.DataFrame(X)
    frame.with_columns(y=y).head(TRAINING_ROWS).write_csv("training.csv")
    islands("fit training.csv --target y --out run --epochs 4 --workers 1")
    folder = RunFolder("run")
    front = folder.front()
    lines = [
        *in_python({"the pick": front[front.pick], "the largest model": front[-1]}, frame, y),
        *on_a_small_run(),
        *on_long_tables(frame.with_columns(y=y)),
        *on_a_long_front(folder, front),
    ]
    publish("results", markdown(["what", "measured", "target"], lines))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main()
