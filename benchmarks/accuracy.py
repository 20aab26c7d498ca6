"""Accuracy, size and time on folders of tables with fixed folds, beside the rivals, into docs/accuracy.md.

    python benchmarks/accuracy.py DATA/classification DATA/regression DATA/imbalanced --peers RESULTS.csv

A folder holds NAME.csv, with the target last, and NAME.folds, with each row's test fold. Its name says what
the task is. Every learner runs on one thread, and times are CPU seconds after compilation.
"""

import os

os.environ |= dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS"], "1")

import argparse
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import learners
import numpy as np
import pandas as pd
from pages import DOCS, folds_of, markdown, publish, split

FOLD = ["table", "fold"]
SIZES = (5, 10, 20, 40)


def task_of(folder):
    return next((task for task in ("regression", "imbalanced") if task in folder.name), "classification")


def run_fold(path, fold):
    fit = (task_of(path.parent), *split(path, fold), fold)
    records = [*learners.ours(*fit), *learners.rivals(*fit)]
    if fit[0] == "classification":
        records += learners.ours(*fit, "ours, small budget", **learners.SMALL_BUDGET)
    return [record | {"table": path.stem, "fold": fold} for record in records]


def published(peers, results):
    """The Java learners' results on the same folds. Their times are from another machine, so they are left out."""
    rows = pd.read_csv(peers).query("peer in ['FARC-HD', 'FURIA']").dropna(subset="test_score")
    rows = rows.rename(columns={"dataset": "table", "peer": "learner", "test_score": "score"}).assign(
        pick=True
    )
    return rows[rows.table.isin(results.table)][[*FOLD, "learner", "score", "conditions", "pick"]]


class Summary:
    """Means over a table's folds, then over tables. Sizes, times and RMSEs over boosting's get geometric means."""

    def __init__(self, results, task):
        self.results, self.task = results, task
        self.picks = {
            name: rows.set_index(FOLD) for name, rows in results[results.pick].groupby("learner", sort=False)
        }

    def by_table(self, values):
        return values.groupby("table").mean()

    def geometric(self, values):
        return np.exp(np.log(values.dropna()).mean())

    def scores(self, values):
        base = self.by_table(self.picks["boosting"].score) if self.task == "regression" else 0.01
        return self.by_table(values) / base

    def text(self, value):
        return f"{value:.3f}" if self.task == "regression" else f"{value:.2f}"

    def overall(self, values):
        return (
            self.geometric(self.scores(values)) if self.task == "regression" else self.scores(values).mean()
        )

    def size(self, learner):
        return self.geometric(self.by_table(self.picks[learner].conditions).clip(lower=1))

    def within(self, learner, limit):
        """The score of each fold's largest model within a limit, which may be one for each fold."""
        rows = self.results[self.results.learner == learner].set_index(FOLD)
        allowed = limit if np.isscalar(limit) else limit.reindex(rows.index)
        return rows[rows.conditions <= allowed].sort_values("conditions").groupby(FOLD).score.last()

    def learners(self):
        for name, rows in self.picks.items():
            cells = [self.size(name), self.geometric(self.by_table(rows.seconds))]
            cells += [self.by_table(rows.log_loss).mean()] if "log_loss" in rows else []
            yield [
                name,
                self.text(self.overall(rows.score)),
                *("" if np.isnan(cell) else f"{cell:.3g}" for cell in cells),
            ]

    def sections(self):
        measure = {"regression": "RMSE over boosting's", "imbalanced": "balanced accuracy"}.get(
            self.task, "accuracy"
        )
        header = ["learner", measure, "conditions", "CPU s"]
        yield markdown([*header, *["log loss"] * ("log_loss" in self.results)], self.learners())
        if self.task == "imbalanced":
            return
        limits = {f"within {size} conditions": size for size in SIZES}
        if "FARC-HD" in self.picks:
            limits["within a seventh of FARC-HD's"] = (self.picks["FARC-HD"].conditions / 7).clip(lower=2)
        rows = [["ours", *(self.text(self.overall(self.within("ours", limit))) for limit in limits.values())]]
        yield markdown(["largest model", *limits], rows)
        ours = self.picks["ours"]
        real, expected = self.by_table(ours.score), self.by_table(ours.expected)
        kinder, unit = (
            (100 * (1 - expected / real), "%")
            if self.task == "regression"
            else (100 * (expected - real), " points")
        )
        yield (
            f"`expected_score_` misses the test score by {kinder.abs().mean():.1f}{unit} on the mean table and by "
            f"{kinder.abs().median():.1f}{unit} on the median one. Its mean optimism is {kinder.mean():+.1f}{unit}."
        )
        others = [name for name in ("FARC-HD", "FURIA", "boosting") if name in self.picks]
        columns = [self.scores(values).map(self.text) for values in (ours.score, ours.expected)]
        columns += [self.by_table(ours.conditions).round(1)]
        columns += [self.scores(self.picks[name].score).map(self.text) for name in others]
        yield markdown(
            ["table", "pick", "expected", "conditions", *others],
            pd.concat(columns, axis=1).itertuples(),
        )

    def plot(self, file):
        from matplotlib.figure import Figure

        axes, sizes = (
            Figure(figsize=(7, 4), layout="constrained").subplots(),
            [2, 3, 5, 7, 10, 14, 20, 28, 40, 60],
        )
        for name, rows in self.picks.items():
            height = self.overall(rows.score)
            if name == "ours":
                (line,) = axes.plot(
                    sizes, [self.overall(self.within(name, size)) for size in sizes], label=f"{name}: front"
                )
                axes.plot(
                    self.size(name), height, "*", markersize=13, color=line.get_color(), label=f"{name}: pick"
                )
            elif rows.conditions.isna().all():
                axes.axhline(height, color="grey", linestyle=":")
                axes.annotate(name, (2, height), va="bottom", color="grey")
            elif not name.startswith("ours"):
                axes.plot(self.size(name), height, "o", color="black")
                axes.annotate(name, (self.size(name), height), xytext=(5, -9), textcoords="offset points")
        label = "test RMSE over boosting's" if self.task == "regression" else "test accuracy, %"
        axes.set(xscale="log", xlabel="conditions", ylabel=label)
        axes.set_xticks(sizes, sizes)
        axes.minorticks_off()
        axes.legend()
        axes.figure.savefig(file, dpi=110)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--peers", type=Path, help="results of FARC-HD and FURIA on the same folds")
    parser.add_argument("--jobs", type=int, default=1, help="folds to run at once")
    options = parser.parse_args()
    with ProcessPoolExecutor(options.jobs, get_context("spawn")) as pool:
        for folder in options.folders:
            paths, task = sorted(folder.glob("*.csv")), task_of(folder)
            runs = [pool.submit(run_fold, path, fold) for path in paths for fold in folds_of(path)]
            results = pd.DataFrame([record for run in runs for record in run.result()])
            if options.peers:
                results = pd.concat([results, published(options.peers, results)])
            summary, section = Summary(results.astype({"pick": bool}), task), task
            publish(section, "\n\n".join(summary.sections()))
            if task != "imbalanced":
                summary.plot(DOCS / "images" / f"{section}.png")


if __name__ == "__main__":
    main()
