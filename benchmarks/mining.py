"""Mining beside exhaustive enumeration, pysubgroup and niaarm, on shuffled tables, and on large tables.

python benchmarks/mining.py DATA [exhaustive] [subgroups] [associations] [shuffled] [large]

Each part fills its table in docs/mining.md.
DATA holds classification/NAME.csv and NAME.folds. The rows of folds 0 and 1 are the test rows.
pysubgroup asks for an old numpy but runs on ours: pip install --no-deps pysubgroup.
"""

import logging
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
from measuring import measured
from pages import markdown, publish

from fuzzycore.data.columns.interpretation import Table
from fuzzycore.tasks.mining.finding import Finding, memberships
from fuzzycore.tasks.mining.patterns import Patterns
from fuzzycore.tasks.mining.records import TableRecords
from fuzzycore.tasks.mining.subgroups import Subgroups
from islands import FuzzyRuleMiner, FuzzySubgroupMiner
from islands.archipelago.coordinator import Coordinator
from islands.archipelago.driver import search
from islands.service.job import Job
from islands.service.tasks.mining import associations_in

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


def timed(work: Callable[..., Any], *arguments: Any, repeats: int = 1) -> tuple[Any, float]:
    """The result, and the least of the times."""
    times = []
    for _ in range(repeats):
        began, result = time.perf_counter(), work(*arguments)
        times.append(time.perf_counter() - began)
    return result, min(times)


def all_rules(task: Patterns, conclusion: int) -> np.ndarray:
    family, longest = task.catalogue.column_of, task.settings.longest_rule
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
    coordinator = Coordinator(job.search_options, task)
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
        first = recovered(associations_in(TableRecords(Table(frame)), job.task_options)[0], job)
        job = Job(task="subgroups", target="class", longest_rule=groups, workers=1)
        yield [
            name,
            f"{first:.2%}",
            str(rules),
            f"{recovered(Subgroups(Table(frame), job.task_options), job):.2%}",
            str(groups),
        ]


def unusualness(covered: np.ndarray, hits: np.ndarray) -> float:
    return float((covered & hits).mean() - covered.mean() * hits.mean())


def pysubgroup_search(frame: pl.DataFrame, intervals_only: bool = False) -> list[Any]:
    """Its beam search's best description, of up to three conditions, for each label of `class` in their order."""
    import pysubgroup as ps

    train = frame.to_pandas()
    space = ps.create_selectors(train, ignore=["class"], intervals_only=intervals_only)
    tasks = (
        ps.SubgroupDiscoveryTask(
            train, ps.BinaryTarget("class", label), space, ps.WRAccQF(), result_set_size=5, depth=3
        )
        for label in frame["class"].unique().sort()
    )
    return [ps.BeamSearch().execute(task).to_descriptions()[0][1] for task in tasks]


def subgroups(data: Path) -> Iterator[list[str]]:
    """The best subgroup of each class with at most three conditions. A class with none scores 0."""
    yield ["table", "rows", "ours", "pysubgroup", "with thresholds", "our s", "its s", "with thresholds s"]
    for name in TABLES:
        frame, is_test = load(data, name)
        train, test, labels = frame.filter(~is_test), frame.filter(is_test), sorted(set(frame["class"]))
        miner, seconds = timed(FuzzySubgroupMiner(random_state=0).fit, train, "class", repeats=2)
        covered, conclusions = miner.transform(test) > 0.5, miner.rules_["conclusion"].to_list()
        hits = [(test["class"] == label).to_numpy() for label in labels]
        ours = [
            covered[:, conclusions.index(words)] if words in conclusions else np.zeros(test.height, bool)
            for words in (f"class is {label}" for label in labels)
        ]
        runs = [
            timed(pysubgroup_search, train, intervals_only, repeats=2) for intervals_only in (True, False)
        ]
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


def niaarm_search(frame: pl.DataFrame) -> Any:
    """As in its README: differential evolution of 50 members for 30 generations."""
    import niaarm

    train = frame.to_pandas().astype(
        {column.name: "category" for column in frame if column.dtype == pl.String}
    )
    options = {"population_size": 50, "differential_weight": 0.5, "crossover_probability": 0.9}
    metrics = ("support", "confidence")
    return niaarm.get_rules(
        niaarm.Dataset(train), "DifferentialEvolution", metrics, max_iters=30, seed=0, **options
    ).rules


def holds(features: list[Any], test: pl.DataFrame) -> np.ndarray:
    tests = (
        test[f.name] == f.categories[0] if f.dtype == "cat" else test[f.name].is_between(f.min_val, f.max_val)
        for f in features
    )
    return np.all([each.to_numpy() for each in tests], axis=0)


def associations(data: Path) -> Iterator[list[str]]:
    yield ["table", "ours", "niaarm", "our s", "its s"]
    for name in TABLES:
        frame, is_test = load(data, name)
        train, test = frame.filter(~is_test), frame.filter(is_test)
        miner, seconds = timed(FuzzyRuleMiner(random_state=0).fit, train)
        conclusions = [Finding((rule.conclusion,), rule.conclusion) for rule in miner.front_]
        sides = miner.transform(test).T > 0.5, memberships(conclusions, TableRecords(Table(test))).T > 0.5
        rules, spent = timed(niaarm_search, train)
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
    """The whole command, from a CSV file: at one size, with ten times the rows, and with ten times the columns."""
    yield ["rows", "columns", "command", "rules", "s", "MB"]
    for rows, columns in ((100_000, 20), (1_000_000, 20), (100_000, 200)):
        rng = np.random.default_rng(0)
        values = rng.normal(size=(rows, columns - 1))
        values += rng.normal(size=(rows, 4)) @ (rng.random((4, columns - 1)) < 0.3)
        chance = np.where((values[:, 0] > 0.5) & (values[:, 1] < 0), 0.7, 0.1)
        frame = pl.DataFrame(values.round(3)).with_columns(sold=rng.random(rows) < chance)
        with tempfile.TemporaryDirectory() as folder:
            frame.write_csv(table := f"{folder}/large.csv")
            for command, *more in (["mine"], ["subgroups", "--target", "sold"]):
                out = f"{folder}/{command}"
                seconds, megabytes, _ = measured(
                    [sys.executable, "-m", "islands", command, table, *more, "--out", out]
                )
                found = pl.read_csv(f"{out}/front.csv").height
                yield [f"{rows:,}", str(columns), command, str(found), f"{seconds:.1f}", str(megabytes)]


def main() -> None:
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")
    data, parts = Path(sys.argv[1]), (exhaustive, subgroups, associations, shuffled, large)
    FuzzyRuleMiner(random_state=0).fit(frame := load(data, "iris")[0])
    FuzzySubgroupMiner(random_state=0).fit(frame, "class")
    for part in parts:
        if part.__name__ in sys.argv[2:] or len(sys.argv) == 2:
            header, *rows = part(data)
            publish(f"mining {part.__name__}", markdown(header, rows))


if __name__ == "__main__":
    main()
