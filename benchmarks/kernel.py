"""The kernel beside ex-fuzzy, and the command's start-up, into docs/benchmarks.md.

Usage: python benchmarks/kernel.py DATA
"""

import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from ex_fuzzy.evolutionary_fit import FitRuleBase
from measuring import measured
from pages import markdown, publish

from fuzzycore.data.columns.interpretation import Table
from fuzzycore.encoding.layout import CONDITIONS, WEIGHT, split
from fuzzycore.encoding.residual import take_residual
from islands.service.job import make_job
from islands.service.tasks.supervised import learning_task

RULES, LENGTH, CANDIDATES = 20, 3, 50


def each_takes(function, candidates):
    function(candidates[0])
    began = time.process_time()
    for candidate in candidates[1:]:
        function(candidate)
    return (time.process_time() - began) / (len(candidates) - 1)


def ours(table, rng):
    """Every candidate has its own terms, whose memberships are part of the time."""
    job = make_job({"target": table.columns[-1]})
    task = learning_task(Table(table), job.task_options, job.search_options)
    variation, genomes = task.learner.variation(None), []
    while len(genomes) < CANDIDATES:
        genome = rng.uniform(*task.bounds())
        _, rules, partitions = split(variation.space, genome)
        rules[RULES:], rules[:RULES, WEIGHT], partitions[:, 0] = 0, 1, 3
        rules[:RULES, CONDITIONS::2] = 1 + rng.random((RULES, len(partitions))).argsort(axis=1)[:, :LENGTH]
        rules[:RULES, CONDITIONS + 1 :: 2] = 9 * rng.integers(3, size=(RULES, LENGTH))
        if (child := variation.refined(genome, 1)).size == RULES * LENGTH:
            genomes.append(child.genome)
    space, rows, residual, workspace = (
        variation.space,
        variation.rows,
        variation.score_test.residual,
        variation.workspace,
    )
    return each_takes(lambda genome: take_residual(space, genome, rows, residual, workspace), genomes)


def theirs(table, rng):
    X, y = table[:, :-1].to_numpy().astype(float), np.unique(table[:, -1].to_numpy(), return_inverse=True)[1]
    problem = FitRuleBase(X, y, nRules=RULES, nAnts=LENGTH, n_classes=2)
    genes = rng.integers(
        np.maximum(problem.xl, 0).astype(int), problem.xu.astype(int) + 1, (CANDIDATES, problem.n_var)
    )
    return each_takes(lambda candidate: problem._evaluate(candidate, {}), genes)


def main(data):
    with tempfile.TemporaryDirectory() as scratch:
        fit = [
            "fit",
            data / "classification/pima.csv",
            "--target",
            "class",
            "--out",
            f"{scratch}/run",
            "--overwrite",
        ]
        runs = {
            "first `islands fit` of pima, which compiles": fit,
            "any later one": fit,
            "`islands --help`": ["--help"],
        }
        fresh = os.environ | {"NUMBA_CACHE_DIR": f"{scratch}/cache"}
        found = {name: measured(["islands", *arguments], fresh) for name, arguments in runs.items()}
    rows = [[name, f"{seconds:.2f}", peak] for name, (seconds, peak, _) in found.items()]
    publish("start-up", markdown(["command", "wall s", "peak MB"], rows))
    rows = []
    for name in ("pima", "magic"):
        table = pl.read_csv(data / f"classification/{name}.csv", infer_schema_length=None)
        mine, rival = (each(table, np.random.default_rng(0)) for each in (ours, theirs))
        rows.append([name, f"{1e6 * mine:.0f}", f"{1e6 * rival:.0f}", f"{rival / mine:.0f}x"])
    publish("kernel", markdown(["table", "ours, µs", "ex-fuzzy, µs", "ratio"], rows))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
