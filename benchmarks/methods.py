"""The named methods beside their published figures and the default search.

    python benchmarks/methods.py DATA                      the two tables of the frbs paper, and the slowest fits
    python benchmarks/methods.py DATA --peers RESULTS.csv  farc-hd beside KEEL's
    python benchmarks/methods.py DATA --growth             how time grows on ten times the rows

DATA has regression/ and classification/, each with NAME.csv and NAME.folds. Times are CPU seconds on one
thread, validation included. The published figures are from Riza, Bergmeir, Herrera and Benítez (2015).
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
from pages import folds_of, markdown, split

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
    "chi": (97.34, 67.44, 92.67),
    "ishibuchi-weights": (96.00, 69.92, 92.67),
    "gccl": (94.00, 66.54, 84.91),
    "fh-gbml": (95.34, 68.62, 81.93),
    "slave": (97.33, 72.91, 88.17),
}
TASKS = {
    "regression": (REGRESSORS, ("gas-furnace", "mackey-glass")),
    "classification": (CLASSIFIERS, ("iris", "pima", "wine")),
}


def fitted(method, task, train):
    estimator = (FuzzyRegressor if task == "regression" else FuzzyClassifier)(method=method, random_state=0)
    began = time.process_time()
    estimator.fit(train[:, :-1], train[:, -1])
    return estimator.model_, time.process_time() - began


@cache
def warm_up(method, task, data):
    fitted(method, task, split(data / task / f"{TASKS[task][1][0]}.csv", 0)[0])


def measured(method, path, folds):
    """Each fold's test score, rules, conditions and seconds."""
    task, figures = path.parent.name, []
    warm_up(method, task, path.parents[1])
    for train, test in (split(path, fold) for fold in folds):
        model, seconds = fitted(method, task, train)
        predicted, truth = model.predict(test), test[:, -1].to_numpy()
        score = (
            100 * np.mean(predicted == truth) if model.classes else np.sqrt(np.mean((predicted - truth) ** 2))
        )
        figures.append((score, model.n_rules, model.n_conditions, seconds))
    return np.array(figures)


def reproduce(data, task):
    (methods, tables), rows = TASKS[task], []
    for method in (*methods, None):
        cells, slowest = [f"`{method}`" if method else "default search"], 0.0
        for at, table in enumerate(tables):
            path = data / task / f"{table}.csv"
            figures = measured(method, path, folds_of(path))
            (score, rules, *_), slowest = figures.mean(axis=0), max(slowest, figures[:, 3].max())
            published = PUBLISHED[method][at] if method in PUBLISHED else None
            short = published and (score > 1.1 * published if task == "regression" else score < published - 3)
            cells += [published or "", f"{score:#.3g}{' †' * bool(short)} ({rules:.0f})"]
        rows.append([*cells, f"{slowest:.1f}"])
    header = [f"{table}, {whose}" for table in tables for whose in ("published", "ours (rules)")]
    print(markdown(["method", *header, "slowest fit, s"], rows), end="\n\n", flush=True)


def beside_keel(data, peers, folds):
    results = pl.read_csv(peers, infer_schema_length=None).filter(
        pl.col("peer") == "FARC-HD", pl.col("task") == "classification", pl.col("fold") < folds
    )
    names, figures = [], []
    for (table,), theirs in results.drop_nulls("test_score").group_by("dataset", maintain_order=True):
        ours = measured("farc-hd", data / "classification" / f"{table}.csv", theirs["fold"]).mean(axis=0)
        keel = theirs.select(100 * pl.col("test_score"), "rules", "conditions", "cpu_s").mean().row(0)
        names.append(table)
        figures.append(np.column_stack([keel, ours]).ravel())
    means = np.append(np.mean(figures, axis=0)[:2], np.exp(np.log(figures).mean(axis=0))[2:])
    header = [
        f"{what}, {whose}" for what in ("accuracy", "rules", "conditions", "s") for whose in ("KEEL", "ours")
    ]
    lines = zip([*names, "mean (geometric but for accuracy)"], [*figures, means], strict=True)
    print(markdown(["table", *header], [[name, *(f"{each:.1f}" for each in line)] for name, line in lines]))


def growth(data):
    rows = []
    for task, table in (("regression", "mackey-glass"), ("classification", "phoneme")):
        train = pl.read_csv(data / task / f"{table}.csv").sample(fraction=1, shuffle=True, seed=0)
        for method in TASKS[task][0]:
            warm_up(method, task, data)
            few, many = (fitted(method, task, train.head(train.height // part))[1] for part in (10, 1))
            rows.append([f"`{method}`", train.height, f"{few:.2f}", f"{many:.2f}", f"{many / few:.1f}"])
    print(markdown(["method", "rows", "s on a tenth", "s on all", "ratio"], rows))


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--peers", type=Path)
    parser.add_argument("--folds", type=int, default=5, help="how many folds to compare with the peers")
    parser.add_argument("--growth", action="store_true")
    given = parser.parse_args()
    logging.disable(logging.WARNING)
    if given.peers:
        beside_keel(given.data, given.peers, given.folds)
    elif given.growth:
        growth(given.data)
    else:
        for task in TASKS:
            reproduce(given.data, task)


if __name__ == "__main__":
    main()
