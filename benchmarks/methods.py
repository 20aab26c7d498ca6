"""Fills the tables of docs/methods.md: python benchmarks/methods.py SHARED [--tables frbs-regression ...]

SHARED holds data/TASK/NAME.csv with NAME.folds, and KEEL's results in peers/results.csv.
Times are CPU seconds on one thread, validation included. The published figures
are from Riza, Bergmeir, Herrera and Benítez (2015).
"""

import os

os.environ |= dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS"], "1")

import argparse
import logging
import time
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
from pages import markdown, publish, split
from scipy.stats import gmean

from fuzzycore.methods.catalogue import CLASSIFIERS, REGRESSORS
from islands import FuzzyClassifier, FuzzyRegressor

PUBLISHED = {
    "wang-mendel": (0.78, 0.019),
    "anfis": (0.64, 0.032),
    "hyfis": (0.87, 0.087),
    "subtractive-clustering": (0.72, 0.022),
    "denfis": (0.89, 0.101),
    "fir-dm": (1.23, 0.234),
    "fs-hgd": (0.83, 0.052),
    "thrift": (1.64, 0.225),
    "mogul": (1.08, 0.084),
}
TASKS = {
    "regression": (REGRESSORS, ("gas-furnace", "mackey-glass")),
    "classification": (CLASSIFIERS, ("iris",)),
}
# Where the paper's settings are not the defaults.
AS_PUBLISHED = {"anfis": {"ridge": 0}}


def fitted(method, task, train, options=None):
    make = FuzzyRegressor if task == "regression" else FuzzyClassifier
    estimator, began = make(method=method, method_options=options, random_state=0), time.process_time()
    estimator.fit(train[:, :-1], train[:, -1])
    return estimator.model_, time.process_time() - began


@cache
def warm_up(method, task, data):
    fitted(method, task, split(data / task / f"{TASKS[task][1][0]}.csv", 0)[0][::3])


def measured(method, path, folds, options=None):
    """Each fold's test score, rules, conditions and seconds."""
    task, figures = path.parent.name, []
    warm_up(method, task, path.parents[1])
    for train, test in (split(path, fold) for fold in folds):
        model, seconds = fitted(method, task, train, options)
        predicted, truth = model.predict(test), test[:, -1].to_numpy()
        score = (
            100 * np.mean(predicted == truth) if model.classes else np.sqrt(np.mean((predicted - truth) ** 2))
        )
        figures.append((score, model.n_rules, model.n_conditions, seconds))
    return np.array(figures)


def reproduced(shared):
    (methods, tables), rows = TASKS["regression"], []
    for method, options in (*((method, {}) for method in methods), *AS_PUBLISHED.items(), (None, {})):
        name = f"`{method}`" + "".join(f" with `{key}={value}`" for key, value in options.items())
        cells, slowest = [name if method else "default search"], 0.0
        for table, published in zip(tables, PUBLISHED.get(method, ("", "")), strict=True):
            ((score, rules, _, seconds),) = measured(
                method, shared / f"data/regression/{table}.csv", [0], options
            )
            slowest = max(slowest, seconds)
            cells += [
                published,
                f"{score:#.3g}{' †' * bool(published and score > 1.1 * published)} ({rules:.0f})",
            ]
        rows.append([*cells, f"{slowest:.1f}"])
    header = [f"{table}, {whose}" for table in tables for whose in ("published", "ours (rules)")]
    return markdown(["method", *header, "slowest fit, s"], rows)


def beside_keel(shared):
    peers = pl.read_csv(shared / "peers/results.csv", infer_schema_length=None).filter(task="classification")
    figures = {}
    for (table,), theirs in peers.filter(peer="FARC-HD").drop_nulls("test_score").group_by("dataset"):
        path = shared / "data/classification" / f"{table}.csv"
        ours = measured("farc-hd", path, theirs["fold"]).mean(axis=0)[:3]
        keel = theirs.select(100 * pl.col("test_score"), "rules", "conditions").mean().row(0)
        figures[table] = np.column_stack([keel, ours]).ravel()
    lines, every = sorted(figures.items()), list(figures.values())
    lines.append(("mean", np.append(np.mean(every, axis=0)[:2], gmean(every)[2:])))
    header = [
        f"{what}, {whose}" for what in ("accuracy", "rules", "conditions") for whose in ("KEEL", "ours")
    ]
    rows = [[name, *(f"{each:.1f}" for each in line)] for name, line in lines]
    return markdown(["table", *header], rows)


def growth(shared):
    rows, data = [], shared / "data"
    for task, table in (("regression", "mackey-glass"), ("classification", "phoneme")):
        train = pl.read_csv(data / task / f"{table}.csv").sample(fraction=1, shuffle=True, seed=0)
        for method in TASKS[task][0]:
            warm_up(method, task, data)
            few, many = (fitted(method, task, train.head(train.height // part))[1] for part in (10, 1))
            rows.append(
                [f"`{method}`", f"{train.height:,}", f"{few:.2f}", f"{many:.2f}", f"{many / few:.1f}"]
            )
    return markdown(["method", "rows", "s on a tenth", "s on all", "ratio"], rows)


TABLES = {"frbs-regression": reproduced, "farc-hd": beside_keel, "methods-growth": growth}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=TABLES)
    given = parser.parse_args()
    logging.disable(logging.WARNING)
    for name in given.tables:
        publish(name, TABLES[name](given.shared))
