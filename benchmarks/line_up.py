"""Do the islands earn their place, and does the seed matter? Into docs/benchmarks.md.

Usage: python benchmarks/line_up.py DATA
"""

import logging
import sys
from pathlib import Path

import numpy as np
from pages import folds_of, markdown, publish, split

from fuzzycore.data.columns.interpretation import Table
from islands import FuzzyClassifier
from islands.algorithms.names import DEFAULT_ALGORITHMS
from islands.archipelago.coordinator import Coordinator
from islands.archipelago.driver import search
from islands.archipelago.progress import hypervolume
from islands.service.job import make_job
from islands.service.tasks.supervised import learning_task

TABLES = [
    *(f"classification/{name}" for name in ("phoneme", "segment", "spambase", "vehicle")),
    *(f"regression/{name}" for name in ("concrete", "ele-2", "friedman")),
]
SETUPS = {
    "default": {},
    "ring": {"topology": "ring"},
    "no migration": {"topology": "none"},
    **{
        f"{name} alone": {"algorithms": [name], "islands": len(DEFAULT_ALGORITHMS)}
        for name in DEFAULT_ALGORITHMS
    },
}
SEEDS, LARGEST = range(5), 40


def tested_front(path, seed, setup):
    """The log of each model's test loss and of its size, and the evaluations spent."""
    train, test = split(path, seed)
    options = {"target": train.columns[-1], "task": path.parent.name, "seed": seed, "folds": 1, "workers": 1}
    job = make_job(options | {"epochs": 8, "max_conditions": LARGEST} | setup)
    task = learning_task(Table(train), job.task_options, job.search_options)
    search(coordinator := Coordinator(job.search_options, task))
    learner, archive = coordinator.task.learner, coordinator.state.archives[0].members
    truth, loss = (
        learner.examples.target.truth(test),
        learner.loss.measure,
    )
    models = [learner.form.model(genome, error) for genome, (error, _) in zip(*archive, strict=True)]
    points = [
        [loss(model.infer(test).scores, truth, np.ones(len(truth))), 1 + model.n_conditions]
        for model in models
    ]
    return np.log(points), coordinator.state.history[-1].evaluations


def line_ups(data):
    volumes, spent = [], []
    for table in TABLES:
        for seed in SEEDS:
            fronts, counts = zip(
                *(tested_front(data / f"{table}.csv", seed, each) for each in SETUPS.values()), strict=True
            )
            losses = np.concatenate(fronts)[:, 0]
            frame = np.array([[losses.min(), 0], [np.ptp(losses), np.log(1 + LARGEST)]])
            volumes.append([hypervolume(front, frame) for front in fronts])
            spent.append(counts)
    missing = np.array(volumes) - np.array(volumes)[:, :1]
    columns = (
        np.mean(volumes, axis=0),
        missing.mean(axis=0),
        1.96 * missing.std(axis=0, ddof=1) / np.sqrt(len(missing)),
    )
    rows = zip(SETUPS, *columns, np.mean(spent, axis=0), strict=True)
    return markdown(
        ["islands", "test hypervolume", "against the default, with 95% interval", "evaluations"],
        [
            [name, f"{mean:.4f}", f"{gap:+.4f} ± {error:.4f}", f"{count:.0f}"]
            for name, mean, gap, error, count in rows
        ],
    )


def accuracy(path, seed):
    """Over as many folds as it takes to test 1,000 rows."""
    right = []
    for fold in folds_of(path):
        if len(right) < 1000:
            train, test = split(path, fold)
            fit = FuzzyClassifier(random_state=seed).fit(train[:, :-1], train[:, -1])
            right += (fit.predict(test) == test[:, -1].to_numpy()).tolist()
    return 100 * np.mean(right)


def stability(data):
    paths = [
        path for path in sorted(data.glob("classification/*.csv")) if sum(map(len, split(path, 0))) >= 1000
    ]
    spreads = {path.stem: f"{np.std([accuracy(path, seed) for seed in SEEDS], ddof=1):.2f}" for path in paths}
    return markdown(["table", *spreads], [["standard deviation, points", *spreads.values()]])


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    publish("line-up", line_ups(Path(sys.argv[1])))
    publish("stability", stability(Path(sys.argv[1])))
