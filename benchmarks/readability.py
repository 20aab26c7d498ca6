"""Count the faults in every printed model of default fits, and measure what avoiding them costs. Into docs/reading.md.

    python benchmarks/readability.py FOLDER... [--seeds 3] [--jobs 2]

In a FOLDER, the folders classification, imbalanced and regression hold NAME.csv, with the target last, and
NAME.folds. The imbalanced ones are fitted with balanced class weights. Seed k leaves
out fold k. The cost compares each search's front with the same front before its rules were restated.
"""

import os

os.environ |= dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS"], "1")

import argparse
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from learners import fitted, loss_on_test
from pages import folds_of, markdown, publish, split

from fuzzycore.audit import audit
from fuzzycore.tasks.supervised.departures.restatement import Restatement

sys.path.append(str(Path(__file__).parents[1] / "tests" / "support"))
from printed_faults import FAULTS, faults_of

AUDIT = "`islands check` has a finding"


def run(path, seed):
    train, test = split(path, seed % len(folds_of(path)))
    pairs, restate = [], Restatement.front

    def recorded(self, models, errors):
        pairs[:] = [(model, self.restated(model, error)) for model, error in zip(models, errors, strict=True)]
        return restate(self, models, errors)

    with patch.object(Restatement, "front", recorded):
        front = fitted(path.parent.name, train, seed)[0].front_
    table, faults = train.to_pandas(), Counter()
    for model in front:
        faults.update(faults_of(str(model), table.iloc[:, :-1], table.iloc[:, -1]))
        faults[AUDIT] += len(audit(model, train).findings)
    before, after = min(pairs, key=lambda pair: abs(pair[1].n_conditions - front[front.pick].n_conditions))
    if +faults:
        print(path.stem, seed, dict(+faults), file=sys.stderr)
    return faults, {
        "table": f"{path.parent.parent.name}/{path.stem}",
        "models": len(front),
        "rules": sum(model.n_rules for model in front),
        "loss": np.log(loss_on_test(after, test) / loss_on_test(before, test)),
        "size": np.log((after.n_conditions or 1) / (before.n_conditions or 1)),
    }


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--jobs", type=int, default=2)
    arguments = parser.parse_args()
    paths = [
        path
        for folder in arguments.folders
        for task in ("classification", "imbalanced", "regression")
        for path in sorted(folder.glob(f"{task}/*.csv"))
    ]
    with ProcessPoolExecutor(arguments.jobs, get_context("spawn")) as pool:
        jobs = [pool.submit(run, path, seed) for path in paths for seed in range(arguments.seeds)]
        faults, records = zip(*(job.result() for job in jobs), strict=True)
    faults, records = sum(faults, Counter()), pd.DataFrame(records)
    costs = 100 * np.expm1(records.groupby("table").loss.mean()).sort_values()
    worst = ", ".join(f"{name.rpartition('/')[2]} {cost:+.1f}%" for name, cost in costs[:-4:-1].items())
    text = [
        f"{len(paths)} tables and {arguments.seeds} seeds gave {records.models.sum():,} models, "
        f"with {records.rules.sum():,} rules.",
        markdown(["fault", "times found"], [[name, faults[name]] for name in (*FAULTS, AUDIT)]),
        f"At the pick's size, restating changed the test loss by {100 * np.expm1(records.loss.mean()):+.2f}% "
        f"(the median table: {costs.median():+.2f}%), and the number of conditions by "
        f"{100 * np.expm1(records['size'].mean()):+.0f}%. The tables that lost most are {worst}.",
    ]
    publish("readability", "\n\n".join(text))


if __name__ == "__main__":
    main()
