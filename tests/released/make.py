"""Stores models and run folders as a release writes them, with its predictions, for test_released.py.

It runs once for each release, against a checkout of it. Release 0.1.0 is commit 7038b77:

    git worktree add ../release 7038b77
    PYTHONPATH=../release python tests/released/make.py tests/released/0.1.0

What it has stored is never edited or made again: users' files are not either.
"""

import io
import signal
import sys
import tempfile
from contextlib import chdir
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import polars as pl
from typer.testing import CliRunner

import fuzzycore
from islands import Job, RunFolder, run_job
from islands.cli import app
from islands.service.runs.running import Monitoring

SMALL = {"epochs": 2, "workers": 1, "population": 8, "generations": 1, "front_size": 8}
CLINIC = {"table": "clinic.csv", "target": "ill", "exclude": ["stay", "route"], "max_conditions": 8}
ROUTES = {"table": "clinic.csv", "target": "route", "exclude": ["stay", "ill"], "max_conditions": 6}
STAYS = {"table": "clinic.csv", "target": "stay", "exclude": ["ill", "route"], "max_conditions": 10}
FAN = {"table": "fan.csv", "target": "fan", "folds": 1, "max_rules": 4}
CONTROL = {
    "plant": {"numerator": [1], "denominator": [1, 2, 1]},
    "scenarios": {"count": 2, "duration": 8, "sample_time": 0.2, "saturation": 5},
    "controller": {"inputs": "pi"},
    "max_rules": 3,
    "algorithms": ["spea2"],
}

# The last model of each of these fronts is stored, since the largest has the most in it.
MODELS = {
    "additive": STAYS,
    "additive-dates": {"table": "shop.csv", "target": "sales", "max_conditions": 12},
    "additive-lags": {"table": "series.csv", "target": "level", "lags": 2, "max_conditions": 6},
    "vote-two-classes": CLINIC,
    "vote-three-classes": ROUTES,
    "singleton": FAN | {"kind": "singleton"},
    "mamdani": FAN | {"kind": "mamdani"},
    "tsk": STAYS | {"kind": "tsk"},
    "winner": ROUTES | {"kind": "winner"},
    "scatter": FAN | {"kind": "scatter"},
    "type2": FAN | {"kind": "type2"},
    "type2-winner": CLINIC | {"kind": "type2"},
    "anfis": {"table": "fan.csv", "target": "fan", "method": "anfis", "method_options": {"labels": 2}},
    "tuned": {"table": "fan.csv", "model": "expert.json", "tuning": "free"},
    "controller": CONTROL,
}
RUNS = {
    "cross-validation": CLINIC,
    "hold-out": ROUTES | {"folds": 1, "topology": "ring"},
    "costs": CLINIC | {"folds": 2, "costs": {"yes": {"no": 5}}},
    "many-objectives": CLINIC
    | {"objectives": ["error", "conditions", "variables", "gm3m"], "limits": {"rules": 4}, "islands": 2},
    "regression": STAYS | {"folds": 2},
    "seeded": STAYS | {"folds": 1, "start_from": "models/additive.json", "reference": {"conditions": 4}},
    "kind": FAN | {"kind": "tsk"},
    "method": {"table": "fan.csv", "target": "fan", "method": "thrift", "method_options": {"labels": 3}}
    | {"front_size": None},
    "tuning": {"table": "fan.csv", "model": "expert.json"},
    "associations": {"task": "associations", "table": "clinic.csv", "exclude": ["stay"]},
    "subgroups": {"task": "subgroups", "table": "clinic.csv", "target": "ill", "exclude": ["stay", "route"]},
    "control": CONTROL | {"limits": {"overshoot": 30}},
    "problem": {"problem": "pygmo:zdt", "arguments": {"prob_id": 1, "param": 4}},
    "stopped": FAN | {"epochs": 3},
    "picked": FAN,
}


def tables(count, rng):
    age, dose = rng.integers(20, 90, count), rng.uniform(0, 30, count).round(1)
    ward, pain = rng.choice(["annex", "east", "süd"], count), rng.integers(3, size=count)
    untested = rng.random(count) < 0.2
    risk = (age - 55) / 12 + 2.5 * (ward == "annex") + 1.5 * pain + np.where(untested, 3, dose / 10) - 4.2
    clinic = {
        "age": age,
        "dose": pl.Series(np.where(untested, np.nan, dose)).fill_nan(None),
        "ward": [None if rng.random() < 0.08 else name for name in ward.tolist()],
        "pain": np.array(["low", "medium", "high"])[pain],
        "ill": np.where(risk + rng.normal(0, 0.5, count) > 0, "yes", "no"),
        "route": np.where(pain == 2, "surgery", np.where(age + rng.normal(0, 4, count) > 55, "ward", "home")),
        "stay": (9 + risk + rng.normal(0, 0.3, count)).round(2),
    }
    times = [datetime(2022, 1, 1) + timedelta(hours=int(hours)) for hours in rng.integers(0, 20_000, count)]
    sales = [
        at.toordinal() / 60 - 12_290 + 9 * (at.weekday() > 4) + 14 * (at.month == 12) + at.hour / 2
        for at in times
    ]
    level = [5.0, 6.0]
    for shock in rng.normal(0, 0.4, count - 2):
        level.append(3 + 1.2 * level[-1] - 0.8 * level[-2] + shock)
    heat, damp = rng.uniform(10, 35, count).round(1), rng.uniform(20, 90, count).round()
    fan = 1 + 6 / (1 + np.exp(12 - heat / 2)) + damp / 40 + rng.normal(0, 0.1, count)
    return {
        "clinic.csv": clinic,
        "shop.csv": {"time": [f"{at:%Y-%m-%d %H:%M}" for at in times], "sales": np.round(sales, 1)},
        "series.csv": {"level": np.round(level, 2), "rain": rng.uniform(0, 1, count).round(2)},
        "fan.csv": {"heat": heat, "damp": damp, "fan": fan.round(2)},
        "signals.csv": {name: rng.uniform(-1, 1, count).round(2) for name in ("error", "integral")},
    }


def expert():
    return (
        fuzzycore.System()
        .input("heat", (10, 35), ["cool", "mild", "hot"])
        .input("damp", (20, 90), ["dry", "humid"])
        .output("fan", (0, 10), ["slow", "steady", "fast"])
        .rule("IF heat is cool OR damp is very dry THEN fan is slow")
        .rule("IF heat is mild AND damp is not dry THEN fan is steady")
        .rule("IF heat is hot THEN fan is fast")
        .model()
    )


def search(options, out, stop_at=None):
    """A run records the full path of a local file, so the job names its files by relative URLs."""
    files = {key: f"training/{options[key]}" for key in ("table", "model") if key in options}
    budget = {} if options.get("method") == "anfis" else SMALL
    job = Job(**budget | options | {key: f"file://{path}" for key, path in files.items()})
    watch = Monitoring(
        lambda coordinator: coordinator.epoch == stop_at and signal.raise_signal(signal.SIGTERM)
    )
    return run_job(job, out, monitoring=watch, copies=files)[0]


def command(*arguments):
    done = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def store_predictions(source, options, numbers):
    """What `islands predict` prints for new rows, after columns that name the table and the model."""
    table, frames = options.get("table", "signals.csv"), []
    for number in numbers:
        printed = command("predict", source, f"new/{table}", *["--model", str(number)] * (number is not None))
        frame = pl.read_csv(io.StringIO(printed), infer_schema=False)
        frames.append(frame.select(pl.lit(table).alias("table"), pl.lit(number).alias("model"), pl.all()))
    pl.concat(frames).write_csv(Path("predictions", source).with_suffix(".csv"))


def make():
    for folder in ("training", "new", "models", "predictions/models", "predictions/runs"):
        Path(folder).mkdir(parents=True)
    for folder, count, seed in (("training", 300, 0), ("new", 20, 1)):
        for name, columns in tables(count, np.random.default_rng(seed)).items():
            if (folder, name) != ("training", "signals.csv"):
                pl.DataFrame(columns).write_csv(Path(folder, name))
    expert().save("training/expert.json")
    for name, options in MODELS.items():
        with tempfile.TemporaryDirectory() as scratch:
            search(options, scratch)[-1].save(f"models/{name}.json")
        store_predictions(f"models/{name}.json", options, [None])
    for name, options in RUNS.items():
        front = search(options, run := f"runs/{name}", stop_at=2 if name == "stopped" else None)
        if name == "picked":
            command("pick", run, "--model", "1")
            assert RunFolder(run).front().pick != front.pick
        if Path(run, "model.json").exists():
            store_predictions(run, options, range(len(front)))


if __name__ == "__main__":
    print(f"Storing with {Path(fuzzycore.__file__).parents[1]}")
    Path(sys.argv[1]).mkdir()
    with chdir(sys.argv[1]):
        make()
