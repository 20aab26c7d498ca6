"""Each kind's pick against boosting: python benchmarks/kinds.py SHARED [--folds N] [--kinds ...] [--noise]

SHARED holds data/regression/NAME.csv with NAME.folds, and boosting's RMSE in peers/results.csv.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import polars as pl
from pages import folds_of, split

from islands import FuzzyRegressor

KINDS = ["additive", "singleton", "mamdani", "tsk", "scatter", "type2", "scatter-singleton"]


def splits(path, folds):
    for fold in folds_of(path)[:folds]:
        training, test = split(path, fold)
        yield fold, training[:, :-1], training[:, -1], test[:, :-1], test[:, -1].to_numpy()


def rmse(model, X, y):
    return float(np.sqrt(np.mean((model.predict(X) - y) ** 2)))


def geometric_mean(values):
    return float(np.exp(np.mean(np.log(values))))


def noisy(X, rng, share):
    """Each number moved by normal noise of this share of its column's spread."""
    numbers = [column for column in X if column.dtype.is_numeric()]
    return X.with_columns(column + rng.normal(0, share * column.std(), len(X)) for column in numbers)


def compare(paths, boosting, kinds, folds):
    print(
        "| kind |", " | ".join(path.stem for path in paths), "| over boosting | rules | conditions | CPU s |"
    )
    print("|---" * (len(paths) + 5) + "|")
    for kind in kinds:
        errors, ratios, sizes = [], [], []
        FuzzyRegressor(kind=kind, epochs=1).fit(np.eye(20), np.arange(20.0)).predict(np.eye(20))
        began = time.process_time()
        for path in paths:
            pairs = []
            for fold, X, y, test, truth in splits(path, folds):
                model = FuzzyRegressor(kind=kind, random_state=0).fit(X, y).model_
                pairs.append((rmse(model, test, truth), boosting[path.stem, fold]))
                sizes.append((model.n_rules, model.n_conditions))
            ours, theirs = np.mean(pairs, axis=0)
            errors.append(f"{ours:.4g}")
            ratios.append(ours / theirs)
        cells = [f"{geometric_mean(ratios):.3f}", *(f"{size:.1f}" for size in np.mean(sizes, axis=0))]
        print("|", " | ".join([kind, *errors, *cells, f"{time.process_time() - began:.0f}"]), "|", flush=True)


def under_noise(paths, folds):
    print("| noise in training | noise in testing | RMSE, type2 over singleton | fits that type2 wins |")
    print("|---" * 4 + "|")
    for training in (0.0, 0.3):
        ratios = {0.0: [], 0.3: []}
        for path in paths:
            for fold, X, y, test, truth in splits(path, folds):
                rng = np.random.default_rng(fold)
                X, y = noisy(X, rng, training), noisy(y.to_frame(), rng, training).to_series()
                plain, blurred = (
                    FuzzyRegressor(kind=kind, random_state=0).fit(X, y) for kind in ("singleton", "type2")
                )
                for testing, found in ratios.items():
                    rows = noisy(test, rng, testing)
                    found.append(rmse(blurred, rows, truth) / rmse(plain, rows, truth))
        for testing, found in ratios.items():
            wins = f"{sum(ratio < 1 for ratio in found)} of {len(found)}"
            print(f"| {training:.0%} | {testing:.0%} | {geometric_mean(found):.3f} | {wins} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--folds", type=int, default=1)
    parser.add_argument("--kinds", nargs="+", default=KINDS)
    parser.add_argument("--without", nargs="*", default=[], help="tables to leave out")
    parser.add_argument("--noise", action="store_true", help="compare type-2 with type-1 terms on noisy rows")
    given = parser.parse_args()
    tables = [
        path for path in sorted(given.shared.glob("data/regression/*.csv")) if path.stem not in given.without
    ]
    peers = pl.read_csv(given.shared / "peers/results.csv", infer_schema_length=None).filter(peer="HGB")
    scores = {(name, fold): score for name, fold, score in peers["dataset", "fold", "test_score"].rows()}
    if given.noise:
        under_noise(tables, given.folds)
    else:
        compare(tables, scores, given.kinds, given.folds)
