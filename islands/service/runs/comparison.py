"""Comparing runs' fronts: by quality indicators, by typical members and, given several seeds, by a test."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import moocore
import numpy as np

from fuzzycore.decision.preferences import error_column, signs, with_error
from fuzzycore.errors import InputError
from islands.archipelago.progress import bounding_box, hypervolume
from islands.service.runs.checkpoints import stored_fingerprint
from islands.service.runs.folder import RunFolder
from islands.service.runs.inputs import FILE_OPTIONS

# Runs that differ in nothing else are repeats of one job. Files are known by their content, wherever they lie.
_IGNORED = {"seed", "workers", "address", *FILE_OPTIONS}
# These say what the problem is, and what its objectives are measured on. The others say how to search.
PROBLEM_OPTIONS = {
    *("task", "target", "target_kind", "read", "weights", "groups", "ordered_by"),
    *("exposure", "event", "quantile", "test_fold", "test_folds", "test_fold_column"),
    *("consequents", "baskets", "basket", "item", "quantity", "plant", "scenarios", "problem", "arguments"),
}
_BUDGET = ("epochs", "evaluations")
_SAMPLES = 1 << 15  # for the hypervolume of many objectives
_SIZES = ("conditions", "rules")

Table = list[dict[str, Any]]


@dataclass(frozen=True)
class Comparison:
    objectives: tuple[str, ...]
    indicators: Table  # for each run
    coverage: Table  # for each run, the share of each other run's results that it matches or beats
    members: Table  # each run's most accurate, middle and simplest result
    tests: Table  # for each two jobs that both have several seeds


def compare(locations: Sequence[str]) -> Comparison:
    """Hypervolume and IGD+ are on scales from 0 to 1 over all the fronts. IGD+ refers to their joint best."""
    if len(set(locations)) < max(len(locations), 2):
        raise InputError("Name two or more different runs to compare, or a study.")
    folders = [RunFolder(location) for location in locations]
    objectives = _common_objectives(folders)
    _check_same_problem(folders, objectives)
    budgets = [_budget(folder) for folder in folders]
    fronts = [[with_error(row) for row in folder.front().rows] for folder in folders]
    for location, front in zip(locations, fronts, strict=True):
        if not front:
            raise InputError(f"{location} has no results to compare.")
    points = [_points(front, objectives) for front in fronts]
    box = bounding_box(np.concatenate(points))
    scaled = [(each - box[0]) / box[1] for each in points]
    best = moocore.filter_dominated(np.concatenate(scaled))
    volumes = [hypervolume(each, box, _SAMPLES) for each in points]
    indicators = [
        {
            "run": name,
            **budget,
            "results": len(each),
            "hypervolume": volume,
            "igd+": float(moocore.igd_plus(each, best)),
        }
        for name, budget, each, volume in zip(locations, budgets, scaled, volumes, strict=True)
    ]
    coverage = [
        {"run": name}
        | {f"over {other}": _coverage(mine, theirs) for other, theirs in zip(locations, points, strict=True)}
        for name, mine in zip(locations, points, strict=True)
    ]
    members = [
        {"run": name, "result": role, "model": at} | {each: front[at][each] for each in objectives}
        for name, front, own in zip(locations, fronts, points, strict=True)
        for role, at in _typical(own, objectives).items()
    ]
    tests = list(_tests(folders, indicators))
    tests = [test | {"p": p} for test, p in zip(tests, holm([test["p"] for test in tests]), strict=True)]
    return Comparison(objectives, indicators, coverage, members, tests)


def hypervolumes(folders: list[RunFolder]) -> list[float]:
    """The hypervolume of each front, in the bounding box of them all. An empty front has none."""
    objectives = _common_objectives(folders)
    fronts = [[with_error(row) for row in folder.figures().rows] for folder in folders]
    points = [_points(front, objectives) for front in fronts]
    box = bounding_box(np.concatenate(points)) if any(fronts) else np.empty(0)
    return [hypervolume(each, box, _SAMPLES) if len(each) else 0.0 for each in points]


def _points(front: Table, objectives: tuple[str, ...]) -> np.ndarray:
    values = np.array([[row[name] for name in objectives] for row in front], float)
    return signs(objectives) * values.reshape(-1, len(objectives))


def _common_objectives(folders: list[RunFolder]) -> tuple[str, ...]:
    first, *others = folders
    objectives = _objectives(first)
    for other in others:
        if set(theirs := _objectives(other)) != set(objectives):
            raise InputError(
                f"{first.location} trades {', '.join(objectives)}, but {other.location} {', '.join(theirs)}. "
                "Only runs with the same objectives can be compared."
            )
    if len(objectives) < 2:
        raise InputError(
            "These runs have a single objective, so `islands show` says all there is to compare."
        )
    return objectives


def _check_same_problem(folders: list[RunFolder], objectives: tuple[str, ...]) -> None:
    first, *others = folders
    problem, data = _problem(first, objectives), _data(first)
    for other in others:
        theirs, both = _problem(other, objectives), f"{first.location} and {other.location}"
        if differences := [name for name in problem | theirs if problem.get(name) != theirs.get(name)]:
            raise InputError(
                f"{both} differ in {', '.join(differences)}. Only runs of one problem can be compared."
            )
        if _data(other) != data:
            files = "table or model" if first.job().model else "table"
            raise InputError(
                f"{both} did not read the same {files}, or one read it from a pipe. "
                "Only runs on the same data can be compared."
            )


def _problem(folder: RunFolder, objectives: tuple[str, ...]) -> dict[str, Any]:
    """The settings that two runs must share, besides their data, for their objectives to mean the same."""
    job, names, problem = folder.job(), set(PROBLEM_OPTIONS), dict[str, Any]()
    if "error" in objectives:
        problem["how they measure error"] = measure = error_column(folder.front().header)
        if measure == "error":
            problem["their loss"] = job.task_options.model_dump().get("loss") or "squared"
        if measure in ("error", "expected_log_loss"):
            problem["how they weigh classes"] = (
                job.class_weight,
                job.costs,
                job.scoring in ("balanced_accuracy", "g_mean"),
            )
    names |= {"column_costs"} if "cost" in objectives else set()
    names |= {"prior_rules"} if "contradictions" in objectives else set()
    # Lags are further inputs, but they also move validation to the latest rows. `count` is the search's own.
    return (
        job.model_dump(include=names, exclude={"scenarios": {"count"}}) | {"lags": bool(job.lags)} | problem
    )


def _data(folder: RunFolder) -> str:
    """The fingerprint of a run's files. In version 1 of the folder, only the checkpoints hold it."""
    if not folder.job().table:
        return ""
    if not (data := folder.metrics()["data"] or stored_fingerprint(folder.store)):
        raise InputError(f"{folder.location} has lost its checkpoints, so nothing shows which table it read.")
    return data


def _budget(folder: RunFolder) -> dict[str, Any]:
    """What the search really spent, which is less than its job allows if it was stopped."""
    metrics = folder.metrics()
    epochs = metrics["epochs"]
    return {"epochs": len(epochs), "evaluations": epochs[-1]["evaluations"], "seconds": metrics["seconds"]}


def _objectives(folder: RunFolder) -> tuple[str, ...]:
    """The objectives to compare a run by. A method that only minimises error is also compared by its conditions."""
    traded = tuple(dict.fromkeys(folder.metrics()["objectives"]))
    return ("error", "conditions") if traded == ("error",) else traded


def _coverage(mine: np.ndarray, theirs: np.ndarray) -> float:
    return float((mine[:, None] <= theirs).all(axis=2).any(axis=0).mean())


def _typical(points: np.ndarray, objectives: tuple[str, ...]) -> dict[str, int]:
    """The positions of the most accurate, the median and the simplest result. A model with no rules is left out."""
    error = points[:, objectives.index("error") if "error" in objectives else 0]
    size = next((points[:, objectives.index(name)] for name in _SIZES if name in objectives), None)
    with_rules = np.flatnonzero(size > 0) if size is not None and size.any() else np.arange(len(points))
    order = with_rules[error[with_rules].argsort(kind="stable")]
    simplest = order[-1] if size is None else order[size[order].argmin()]
    return {"most accurate": int(order[0]), "middle": int(order[len(order) // 2]), "simplest": int(simplest)}


def _tests(folders: list[RunFolder], indicators: Table) -> Iterator[dict[str, Any]]:
    """Mann and Whitney's two-sided test on the hypervolumes. A seed that was run twice counts once."""
    from scipy.stats import mannwhitneyu

    jobs: dict[str, dict[int, dict[str, Any]]] = {}
    for folder, run in zip(folders, indicators, strict=True):
        job = folder.job()
        # A run that fell short of its epochs is no repeat of one that had them all.
        job = job.model_copy(update={"epochs": run["epochs"]} if job.epochs and not job.time else {})
        jobs.setdefault(job.model_dump_json(exclude=_IGNORED), {})[job.seed] = run
    for pair in combinations([list(seeds.values()) for seeds in jobs.values() if len(seeds) > 1], 2):
        mine, theirs = ([run["hypervolume"] for run in runs] for runs in pair)
        yield {
            "job of": pair[0][0]["run"],
            "against job of": pair[1][0]["run"],
            "seeds": f"{len(mine)} and {len(theirs)}",
            **{
                f"median {name}": " and ".join(
                    f"{np.median([run[name] for run in runs]):.0f}" for runs in pair
                )
                for name in _BUDGET
            },
            "median hypervolume": float(np.median(mine)),
            "against": float(np.median(theirs)),
            "p": float(mannwhitneyu(mine, theirs).pvalue),
        }


def holm(p_values: Sequence[float]) -> list[float]:
    """Correct each p-value for the number of tests, by Holm's method."""
    corrected, least = list(p_values), 0.0
    for rank, at in enumerate(np.argsort(p_values)):
        least = corrected[at] = min(1.0, max(least, float((len(p_values) - rank) * p_values[at])))
    return corrected
