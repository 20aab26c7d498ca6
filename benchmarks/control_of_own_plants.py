"""Nonlinear plants against fair PIDs, Gymnasium's environments, and slow evaluations. Each fills a table in docs.

python benchmarks/control_of_own_plants.py nonlinear [--seeds N ...] [--workers N] [--keep FOLDER]
python benchmarks/control_of_own_plants.py environments [--seeds N ...] [--workers N] [--keep FOLDER]
python benchmarks/control_of_own_plants.py workers

With --keep, the runs stay in that folder, and one that is there already is not done again.
"""

import argparse
import tempfile
import time
from pathlib import Path

import gymnasium
import numpy as np
import polars as pl
from own_simulators import JOBS
from pages import markdown, publish
from scipy.optimize import differential_evolution

from fuzzycore.tasks.control.baselines import linear_law
from fuzzycore.tasks.control.problem import ControlProblem
from fuzzycore.tasks.control.search import Controller
from islands import Job, RunFolder, run_job

ENVIRONMENTS = {"CartPole-v1": 475, "MountainCarContinuous-v0": 90, "Pendulum-v1": -200}


def scipy_pid(problem, most_effort):
    """The least error of a PID with a bias and a filter, tuned by SciPy on the very scenarios that score it."""
    reads, ((least, most),) = problem.plant.indices(["error", "integral", "change"]), problem.loop.saturation
    units = (most - least) / np.array(
        [problem.plant.ranges[name][1] for name in ("error", "integral", "change")]
    )

    def penalised(numbers):
        loop = problem.loop._replace(filter=problem.loop.sample_time * (10 ** numbers[4] - 1))
        controller = Controller(linear_law(reads, units * 10 ** numbers[None, :3], numbers[3]), loop)
        trajectory = problem.plant.respond(controller, problem.test)
        found = problem.figures(controller, trajectory, problem.test.weights, ["error", "effort"])
        return found["error"] * (1 + 10 * max(found["effort"] / most_effort - 1, 0)) if found else 1e9

    bounds = [(-3, 2)] * 3 + [(2 * least - most, 2 * most - least), (0, 2.5)]
    return differential_evolution(
        penalised, bounds, popsize=8, maxiter=70, tol=0.002, seed=0, polish=False
    ).fun


def finished(job, run):
    if not RunFolder(run).has_front:
        run_job(job, run)
    return RunFolder(run).front()


def nonlinear(folder, seeds, workers):
    rows = []
    for name, options in JOBS.items():
        for seed in seeds:
            front = finished(
                job := Job(**options, seed=seed, workers=workers), run := folder / f"{name}-{seed}"
            )
            pick, problem = front.rows[front.pick], ControlProblem(job.task_options, seed)
            ours = (
                pl.read_csv(run / "baselines.csv").filter(pl.col("effort") <= pick["effort"]).sort("error")[0]
            )
            best = min(ours["error"][0], scipy_pid(problem, pick["effort"]))
            behind = ours["error"][0] / scipy_pid(problem, ours["effort"][0]) - 1
            figures = (f"{value:.4g}" for value in (pick["effort"], pick["error"], best))
            rows.append(
                [name, seed, pick["rules"], *figures, f"{1 - pick['error'] / best:.0%}", f"{behind:.1%}"]
            )
            print(*rows[-1], flush=True)
    header = [
        "plant",
        "seed",
        "rules",
        "effort",
        "error",
        "best PID's error",
        "gain",
        "our PID behind SciPy's",
    ]
    publish("control nonlinear", markdown(header, rows))


def episode(environment, model, seed):
    (observation, _), total, is_over = environment.reset(seed=seed), 0.0, False
    while not is_over:
        action = model.predict(np.array([observation], float))
        observation, reward, *ends, _ = environment.step(action[0] if model.classes else action)
        total, is_over = total + reward, any(ends)
    return total


def environments(folder, seeds, workers):
    rows = []
    for name, aim in ENVIRONMENTS.items():
        for seed in seeds:
            job, began = Job(plant={"environment": name}, seed=seed, workers=workers), time.monotonic()
            front = finished(job, run := folder / f"{name}-{seed}")
            print(f"{time.monotonic() - began:.0f} s from start to end", flush=True)
            model, environment = front[front.pick], gymnasium.make(name)
            mean = np.mean([episode(environment, model, each) for each in range(100)])
            linear = pl.read_csv(run / "baselines.csv")["return"].max()
            evaluations = RunFolder(run).metrics()["epochs"][-1]["evaluations"]
            rows.append([name, seed, model.n_rules, f"{mean:.1f}", aim, f"{linear:.1f}", f"{evaluations:,}"])
            print(*rows[-1], flush=True)
    header = ["environment", "seed", "rules", "return", "solved from", "linear baseline", "evaluations"]
    publish("control environments", markdown(header, rows))


def slow(folder):
    seconds, fronts = {}, []
    for workers in (1, 2):
        job = Job(problem="own_simulators:Slow", islands=1, evaluations=600, workers=workers)
        fronts.append(run_job(job, run := folder / f"slow-{workers}")[0].rows)
        seconds[workers] = RunFolder(run).metrics()["seconds"]
    assert fronts[0] == fronts[1]
    rows = [[workers, f"{each:.1f}", f"{seconds[1] / each:.2f}"] for workers, each in seconds.items()]
    publish("slow evaluations", markdown(["workers", "seconds of search", "speed-up"], rows))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=["nonlinear", "environments", "workers"])
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--workers", type=int)
    parser.add_argument("--keep", type=Path)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if given.part == "workers":
            slow(Path(scratch))
        else:
            part = nonlinear if given.part == "nonlinear" else environments
            part(given.keep or Path(scratch), given.seeds, given.workers)
