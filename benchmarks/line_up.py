"""What evolution, migration and more time gain on test rows. Into docs/accuracy.md.

Usage: python benchmarks/line_up.py FOLDER

FOLDER/classification and FOLDER/regression hold the tables, as for field.py. Each seed also names the test fold.
"""

import os

os.environ |= dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS"], "1")

import sys
from pathlib import Path

import numpy as np
from learners import fitted, loss_on_test
from pages import markdown, publish, split

SIZES, LARGEST = (10, 20), 40
SEEDS, MANY_EPOCHS = range(5), 50


def logs(path, seed, **options):
    """The logs of the test loss of the largest model within each size, and of the CPU seconds."""
    train, test = split(path, seed)
    fit, seconds = fitted(path.parent.name, train, seed, max_conditions=LARGEST, **options)
    within = [[model for model in fit.front_ if model.n_conditions <= size][-1] for size in SIZES]
    return np.log([*(loss_on_test(model, test) for model in within), seconds])


def comparisons(path):
    """For each comparison, the mean change in the log of the test loss at each size, and of the CPU time."""
    default = np.array([logs(path, seed) for seed in SEEDS])
    greedy = np.array([logs(path, seed, epochs=1, islands=1) for seed in SEEDS])
    return (default - greedy).mean(axis=0), logs(path, SEEDS[0], epochs=MANY_EPOCHS) - default[0]


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    paths = sorted([*folder.glob("classification/*.csv"), *folder.glob("regression/*.csv")])
    names = "the default, against one island's greedy start", f"{MANY_EPOCHS} epochs, against the default"
    rows = []
    for name, changes in zip(names, np.array(list(map(comparisons, paths))).transpose(1, 2, 0), strict=True):
        for size, each in zip(SIZES, changes, strict=False):
            percentages = (f"{np.expm1(change):+.1%}" for change in (each.mean(), each.max()))
            rows.append([name, f"{np.exp(changes[-1].mean()):.1f}", size, *percentages])
    header = [
        "comparison",
        "times the CPU time",
        "most conditions",
        "change in test loss",
        "on the worst table",
    ]
    publish("line-up", markdown(header, rows))
