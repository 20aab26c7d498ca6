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
SEEDS, SEEDS_FOR_LONG_RUNS = range(5), range(1)


def losses(path, seed, **options):
    """The log of the test loss of the largest model within each size, and the CPU seconds."""
    train, test = split(path, seed)
    fit, seconds = fitted(path.parent.name, train, seed, max_conditions=LARGEST, **options)
    within = [[model for model in fit.front_ if model.n_conditions <= size][-1] for size in SIZES]
    return np.log([loss_on_test(model, test) for model in within]), seconds


def changes(path):
    """For each comparison, the mean change in log test loss at each size."""
    evolved, longer = [], []
    for seed in SEEDS:
        default, seconds = losses(path, seed)
        evolved.append(default - losses(path, seed, epochs=1, islands=1)[0])
        if seed in SEEDS_FOR_LONG_RUNS:
            longer.append(losses(path, seed, time=10 * seconds)[0] - default)
    return np.mean(evolved, axis=0), np.mean(longer, axis=0)


if __name__ == "__main__":
    paths = [
        path for task in ("classification", "regression") for path in Path(sys.argv[1]).glob(f"{task}/*.csv")
    ]
    found = np.array(list(map(changes, sorted(paths)))).transpose(1, 2, 0)
    names = "the default, against one island's greedy start", "ten times the time, against the default"
    rows = [
        [name, size, *(f"{np.expm1(change):+.1%}" for change in (each.mean(), each.max()))]
        for name, sizes in zip(names, found, strict=True)
        for size, each in zip(SIZES, sizes, strict=True)
    ]
    publish(
        "line-up",
        markdown(["comparison", "most conditions", "mean change in test loss", "on the worst table"], rows),
    )
