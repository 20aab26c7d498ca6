"""DTLZ1, DTLZ2 and WFG4 beside pymoo's NSGA-III and a pygmo archipelago, at equal evaluations and result size.

Usage: python benchmarks/many_objectives.py [SEEDS [OBJECTIVES...]]

Times are CPU times, and two seeds run at once. With no arguments, the table goes into the docs.
"""

import sys
import time

import moocore
import numpy as np
import pygmo
from joblib import Parallel, delayed
from pages import markdown, publish
from pymoo.algorithms.moo.nsga3 import NSGA3
from pymoo.optimize import minimize
from pymoo.problems import get_problem

from islands.algorithms.reference_directions import uniform_directions
from islands.archipelago.coordinator import Coordinator
from islands.archipelago.driver import search
from islands.service.job import make_job
from islands.service.tasks.catalogue import load_task

SIZES = {5: 210, 10: 275, 15: 135, 16: 152}  # the directions of the NSGA-III paper
EVALUATIONS = 60_000


def problem(name, objectives):
    """How pygmo and pymoo make it, and 5,000 points of its true front."""
    simplex = np.random.default_rng(0).dirichlet(np.ones(objectives), 5000)
    sphere = simplex / np.linalg.norm(simplex, axis=1, keepdims=True)
    if name == "wfg4":
        k = 2 * (objectives - 1)
        ours = "pygmo:wfg", {"prob_id": 4, "dim_dvs": k + 20, "dim_obj": objectives, "dim_k": k}
        return ours, {"n_var": k + 20, "k": k}, sphere, 2 * np.arange(1, objectives + 1)
    variables = objectives - 1 + (5 if name == "dtlz1" else 10)
    ours = "pygmo:dtlz", {"prob_id": int(name[-1]), "dim": variables, "fdim": objectives}
    return ours, {"n_var": variables}, *((simplex, 0.5) if name == "dtlz1" else (sphere, 1))


class TimedCoordinator(Coordinator):
    seconds = 0.0

    def receive(self, outcome):
        began = time.process_time()
        merged = super().receive(outcome)
        self.seconds += time.process_time() - began
        return merged


def run_ours(maker, size, seed):
    job = make_job(
        {"problem": maker[0], "arguments": maker[1], "front_size": size, "seed": seed, "workers": 1}
    )
    task = load_task(job)
    plan = Coordinator(job.search_options, task).plan
    epochs = 1 + (EVALUATIONS // (plan.population_size * plan.main_islands) - 1) // plan.generations
    coordinator = TimedCoordinator(job.search_options.model_copy(update={"epochs": epochs}), task)
    search(coordinator)
    assert coordinator.state.history[-1].evaluations <= EVALUATIONS
    return np.array(
        [[row[name] for name in task.objectives] for row in coordinator.front().rows]
    ), coordinator.seconds


def run_pymoo(name, objectives, arguments, seed):
    algorithm = NSGA3(uniform_directions(objectives, SIZES[objectives]))
    found = minimize(
        get_problem(name, n_obj=objectives, **arguments), algorithm, ("n_eval", EVALUATIONS), seed=seed
    )
    return found.pop.get("F")


class Here:
    def run_evolve(self, algorithm, population):
        return algorithm, algorithm.evolve(population)


def run_archipelago(maker, size, seed):
    """Three islands of MOEA/D, pygmo's best algorithm here that takes any population, on a ring."""
    made, members = getattr(pygmo, maker[0].partition(":")[2])(**maker[1]), size // 3
    archipelago = pygmo.archipelago(t=pygmo.ring())
    for island in range(3):
        algorithm = pygmo.moead(20, "low discrepancy", seed=3 * seed + island)
        archipelago.push_back(udi=Here(), algo=algorithm, prob=made, size=members, seed=3 * seed + island)
    archipelago.evolve((EVALUATIONS // (3 * members) - 1) // 20)
    archipelago.wait_check()
    return np.concatenate([island.get_population().get_f() for island in archipelago])


def timed(function, *arguments):
    began = time.process_time()
    return function(*arguments), time.process_time() - began


def measure(name, objectives, seed):
    """IGD+ of the three, our time over pymoo's, and the archive's share of ours. The rivals stop at 15 objectives."""
    (maker, arguments, truth, scale), size = problem(name, objectives), SIZES[objectives]
    (ours, archive), seconds = timed(run_ours, maker, size, seed)
    if objectives > 15:
        return [moocore.igd_plus(ours / scale, truth), np.nan, np.nan, np.nan, archive / seconds]
    theirs, their_seconds = timed(run_pymoo, name, objectives, arguments, seed)
    fronts = ours, theirs, run_archipelago(maker, size, seed)
    return [
        *(moocore.igd_plus(front / scale, truth) for front in fronts),
        seconds / their_seconds,
        archive / seconds,
    ]


def table(seeds=5, *counts):
    cases = [(name, objectives) for objectives in counts or SIZES for name in ("dtlz1", "dtlz2", "wfg4")]
    records = Parallel(2)(delayed(measure)(*case, seed) for case in cases for seed in range(seeds))
    medians, forms = (
        np.median(np.reshape(records, (len(cases), seeds, -1)), axis=1),
        (".4f",) * 3 + (".2f", ".0%"),
    )
    rows = [
        [
            *case,
            *(
                "" if np.isnan(figure) else format(figure, form)
                for figure, form in zip(figures, forms, strict=True)
            ),
        ]
        for case, figures in zip(cases, medians, strict=True)
    ]
    header = [
        "problem",
        "objectives",
        "IGD+ ours",
        "pymoo",
        "archipelago",
        "time over pymoo's",
        "archive's share",
    ]
    return markdown(header, rows)


if __name__ == "__main__":
    if sys.argv[1:]:
        print(table(*map(int, sys.argv[1:])))
    else:
        publish("many-objectives", table())
