"""Mining beside exhaustive enumeration, pysubgroup and niaarm, on shuffled tables, and on a million rows.

python benchmarks/mining.py DATA [exhaustive] [subgroups] [associations] [shuffled] [large]

DATA holds classification/NAME.csv and NAME.folds. The rows of folds 0 and 1 are the test rows.
pysubgroup asks for an old numpy but runs on ours: pip install --no-deps pysubgroup.
"""

import logging
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from itertools import combinations
from pathlib import Path
from typing import Any

import moocore
import numpy as np
import polars as pl

from fuzzycore.mining.finding import Finding, memberships
from fuzzycore.mining.patterns import Patterns
from fuzzycore.mining.records import TableRecords
from fuzzycore.mining.subgroups import Subgroups
from islands import FuzzyRuleMiner, FuzzySubgroupMiner
from islands.job import Job
from islands.mining.tasks import association_task
from islands.search.coordinator import Coordinator
from islands.search.driver import search

TABLES = ("pima", "german", "vehicle", "wdbc", "segment", "phoneme", "ring", "penbased", "magic")
# For each table, the longest association rules and subgroups that can be enumerated in a second or two.
ENUMERABLE = {
    "iris": (3, 3),
    "wine": (2, 3),
    "bupa": (3, 3),
    "pima": (2, 3),
    "german": (2, 2),
    "vehicle": (1, 2),
    "wdbc": (1, 2),
    "phoneme": (2, 3),
}
SHUFFLES = 40


def load(data: Path, name: str) -> tuple[pl.DataFrame, np.ndarray]:
    """The table with its last column as text, named `class`, and which rows are test rows."""
    frame = pl.read_csv(data / "classification" / f"{name}.csv", infer_schema_length=None)
    frame = frame.rename({frame.columns[-1]: "class"}).with_columns(pl.col("class").cast(pl.String) + "x")
    return frame, np.loadtxt(data / "classification" / f"{name}.folds") < 2


def timed(work: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[Any, float]:
    began = time.perf_counter()
    return work(*arguments, **options), time.perf_counter() - began


def all_rules(task: Patterns, conclusion: int) -> np.ndarray:
    family, longest = task.catalogue.family, task.settings.longest_rule
    groups = [np.flatnonzero(task.usable & (family == at)) for at in set(family[1:]) - {family[conclusion]}]
    return np.concatenate(
        [
            np.stack(np.meshgrid([conclusion], *chosen, *[[0]] * (longest - size)), -1).reshape(
                -1, 1 + longest
            )
            for size in range(1, longest + 1)
            for chosen in combinations(groups, size)
        ]
    )


def recovered(task: Patterns, job: Job) -> float:
    """The archives' hypervolume over that of all rules, with the same measures on the same rows."""
    coordinator = Coordinator(job, task)
    search(coordinator)
    reference = [0, 0, 0, job.longest_rule + 2][: len(task.objectives)]
    fronts = [
        moocore.filter_dominated(task.scored(all_rules(task, at)).objectives) for at in task.conclusions
    ]
    true = fronts if task.searches > 1 else [np.concatenate(fronts)]
    found = [archive.members.objectives for archive in coordinator.state.archives]
    ours, best = (
        sum(moocore.hypervolume(task.spread(f), ref=reference) for f in side) for side in (found, true)
    )
    return ours / best


def exhaustive(data: Path) -> Iterator[list[str]]:
    yield ["table", "association rules", "conditions", "subgroups", "conditions"]
    for name, (rules, groups) in ENUMERABLE.items():
        frame, _ = load(data, name)
        job = Job(task="associations", longest_rule=rules, workers=1)
        first = recovered(association_task(TableRecords(frame), job)[0], job)
        job = Job(task="subgroups", target="class", longest_rule=groups, workers=1)
        yield [name, f"{first:.2%}", str(rules), f"{recovered(Subgroups(frame, job), job):.2%}", str(groups)]


def unusualness(covered: np.ndarray, hits: np.ndarray) -> float:
    return float((covered & hits).mean() - covered.mean() * hits.mean())


def beam_search(train: Any, label: str, depth: int, space: list[Any]) -> Any:
    import pysubgroup as ps

    task = ps.SubgroupDiscoveryTask(
        train, ps.BinaryTarget("class", label), space, ps.WRAccQF(), result_set_size=5, depth=depth
    )
    return ps.BeamSearch().execute(task).to_descriptions()[0][1]


def subgroups(data: Path) -> Iterator[list[str]]:
    """The best subgroup of each class with at most three conditions. A class with none scores 0."""
    import pysubgroup as ps

    def peer(train: Any, labels: list[str], intervals_only: bool) -> list[Any]:
        space = ps.create_selectors(train, ignore=["class"], intervals_only=intervals_only)
        return [beam_search(train, label, 3, space) for label in labels]

    yield ["table", "rows", "ours", "pysubgroup", "with thresholds", "our s", "its s", "with thresholds s"]
    for name in TABLES:
        frame, is_test = load(data, name)
        train, test, labels = frame.filter(~is_test), frame.filter(is_test), sorted(set(frame["class"]))
        miner, seconds = timed(FuzzySubgroupMiner(random_state=0).fit, train, "class")
        covered, conclusions = miner.transform(test) > 0.5, miner.rules_["conclusion"].to_list()
        hits = [(test["class"] == label).to_numpy() for label in labels]
        ours = [
            covered[:, conclusions.index(words)] if words in conclusions else np.zeros(test.height, bool)
            for words in (f"class is {label}" for label in labels)
        ]
        runs = [timed(peer, train.to_pandas(), labels, intervals_only) for intervals_only in (True, False)]
        theirs = [[best.covers(test.to_pandas()) for best in found] for found, _ in runs]
        scores = (np.mean(list(map(unusualness, each, hits))) for each in (ours, *theirs))
        times = (seconds, *(spent for _, spent in runs))
        yield [name, str(frame.height), *(f"{s:.4f}" for s in scores), *(f"{t:.3f}" for t in times)]


def volume(sides: list[tuple[np.ndarray, np.ndarray]]) -> float:
    """The hypervolume of crisp support, confidence and log lift, above 0."""
    points = [(0.0, 0.0, 0.0)]
    for left, right in sides:
        if both := (left & right).mean():
            points.append((both, both / left.mean(), np.log(both / left.mean() / right.mean())))
    return moocore.hypervolume(np.array(points), ref=0.0, maximise=True)


def associations(data: Path) -> Iterator[list[str]]:
    import niaarm

    def holds(features: list[Any], test: pl.DataFrame) -> np.ndarray:
        tests = (
            test[f.name] == f.categories[0]
            if f.dtype == "cat"
            else test[f.name].is_between(f.min_val, f.max_val)
            for f in features
        )
        return np.all([each.to_numpy() for each in tests], axis=0)

    def peer(train: Any) -> Any:
        """As in its README: differential evolution of 50 members for 30 generations."""
        metrics, options = ("support", "confidence"), {"max_iters": 30, "seed": 0}
        options |= {"population_size": 50, "differential_weight": 0.5, "crossover_probability": 0.9}
        return niaarm.get_rules(niaarm.Dataset(train), "DifferentialEvolution", metrics, **options).rules

    yield ["table", "ours", "niaarm", "our s", "its s"]
    for name in TABLES:
        frame, is_test = load(data, name)
        train, test = frame.filter(~is_test), frame.filter(is_test)
        miner, seconds = timed(FuzzyRuleMiner(random_state=0).fit, train)
        conclusions = [Finding((rule.conclusion,), rule.conclusion) for rule in miner.front_]
        sides = miner.transform(test).T > 0.5, memberships(conclusions, TableRecords(test)).T > 0.5
        rules, spent = timed(
            peer, train.to_pandas().astype({c.name: "category" for c in train if c.dtype == pl.String})
        )
        theirs = volume([(holds(rule.antecedent, test), holds(rule.consequent, test)) for rule in rules])
        yield [
            name,
            f"{volume(list(zip(*sides, strict=True))):.3f}",
            f"{theirs:.3f}",
            f"{seconds:.3f}",
            f"{spent:.2f}",
        ]


def shuffled(data: Path) -> Iterator[list[str]]:
    yield ["table", "runs", "with association rules", "with subgroups"]
    for name in ("iris", "pima", "german", "vehicle", "phoneme"):
        (frame, _), counts = load(data, name), np.zeros(2, int)
        for seed in range(SHUFFLES):
            rng = np.random.default_rng(seed)
            noise = pl.DataFrame([column.gather(rng.permutation(frame.height)) for column in frame])
            miners = FuzzyRuleMiner(random_state=seed), FuzzySubgroupMiner(random_state=seed)
            counts += [len(miner.fit(noise, "class").front_) > 0 for miner in miners]
        yield [name, str(SHUFFLES), *map(str, counts)]


def large(data: Path) -> Iterator[list[str]]:
    """The whole command, from a CSV file with a million rows and 20 columns."""
    rng, rows = np.random.default_rng(0), 1_000_000
    values = rng.normal(size=(rows, 19)) + rng.normal(size=(rows, 4)) @ (rng.random((4, 19)) < 0.3)
    chance = np.where((values[:, 0] > 0.5) & (values[:, 1] < 0), 0.7, 0.1)
    frame = pl.DataFrame(values.round(3)).with_columns(sold=rng.random(rows) < chance)
    yield ["command", "rules", "s"]
    with tempfile.TemporaryDirectory() as folder:
        frame.write_csv(table := f"{folder}/large.csv")
        for command, *more in (["mine"], ["subgroups", "--target", "sold"]):
            call = [sys.executable, "-m", "islands", command, table, *more, "--out", f"{folder}/{command}"]
            _, seconds = timed(subprocess.run, call, check=True, capture_output=True)
            yield [command, str(pl.read_csv(f"{folder}/{command}/front.csv").height), f"{seconds:.1f}"]


def main() -> None:
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")
    data, parts = Path(sys.argv[1]), (exhaustive, subgroups, associations, shuffled, large)
    FuzzyRuleMiner(random_state=0).fit(frame := load(data, "iris")[0])
    FuzzySubgroupMiner(random_state=0).fit(frame, "class")
    for part in parts:
        if part.__name__ in sys.argv[2:] or len(sys.argv) == 2:
            print(f"\n{part.__name__}\n")
            for at, cells in enumerate(part(data)):
                print(f"| {' | '.join(cells)} |" + ("\n|" + "---|" * len(cells)) * (at == 0), flush=True)


if __name__ == "__main__":
    main()
