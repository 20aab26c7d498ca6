"""Tables with known rules, and the shortest way to search them."""

import numpy as np
import polars as pl

from fuzzycore.data.columns.interpretation import Table
from islands.archipelago.coordinator import Coordinator
from islands.archipelago.driver import search
from islands.service.job import make_job
from islands.service.tasks.supervised import learning_task


def ramp(values, foot, shoulder):
    return np.clip((values - foot) / (shoulder - foot), 0, 1)


def patients(rows=400, seed=0):
    """Numbers, a category, missing values and noise, with targets of two classes, three classes and a number."""
    rng = np.random.default_rng(seed)
    age, dose, marker = rng.uniform(18, 90, rows), rng.gamma(2, 10, rows), rng.normal(5, 1, rows)
    ward = rng.choice(["north", "south", "east", "west", "annex"], rows)
    lacking = rng.random(rows) < 0.2
    risk = 6 * ramp(age, 45, 70) * ramp(dose, 8, 25) + 3 * np.isin(ward, ["east", "annex"]) + 3 * lacking - 4
    noisy = risk + rng.logistic(0, 0.4, rows)
    inputs = {"age": age, "dose": dose, "marker": np.where(lacking, np.nan, marker), "ward": ward}
    targets = {
        "ill": np.where(noisy > 0, "yes", "no"),
        "grade": np.digitize(noisy, [-2.5, 0.5]) + 1,
        "days": 20 + 3 * noisy,
    }
    return pl.DataFrame(inputs | {"noise": rng.normal(size=rows)}), pl.DataFrame(targets)


def table(target, rows=400, seed=0):
    inputs, targets = patients(rows, seed)
    return inputs.with_columns(targets[target])


def coordinator_for(target="ill", frame=None, state=None, **options):
    job = make_job({"target": target, "workers": 1, "epochs": 3, "folds": 1} | options)
    rows = Table(table(target) if frame is None else frame)
    return Coordinator(job.search_options, learning_task(rows, job.task_options, job.search_options), state)


def searched(target="ill", frame=None, **options):
    coordinator = coordinator_for(target, frame, **options)
    search(coordinator)
    return coordinator


def longest_text(model):
    """A user's own objective."""
    return max((len(str(rule.conditions[0].words)) for rule in model.rules), default=0)


def own_algorithm():
    import pygmo

    return pygmo.nspso(gen=2, omega=0.5)


def broken(model):
    raise RuntimeError("this objective is broken")


class Diverging:
    """A pygmo problem that gives NaN on half of its range, and has a constraint."""

    def fitness(self, x):
        return [np.nan, np.inf, 0] if x[1] > 0.5 else [x[0], 1 - x[0] + x[1], 0.2 - x[0]]

    def get_bounds(self):
        return [0, 0], [1, 1]

    def get_nobj(self):
        return 2

    def get_nic(self):
        return 1
