"""Every option changes something or is refused. The job's fields drive these tests, so a new one needs a case."""

import json
from contextlib import chdir
from functools import cache
from types import SimpleNamespace

import polars as pl
import pytest
from made_tables import table
from small_jobs import JOBS, LAG, ROWS, write_files

from fuzzycore import InputError
from fuzzycore.tasks.control.options import ControlOptions
from islands import FuzzyClassifier, FuzzyRegressor, FuzzyRuleMiner, FuzzySubgroupMiner
from islands.archipelago.coordinator import Coordinator
from islands.archipelago.driver import search
from islands.archipelago.options import SearchOptions
from islands.cli.flags import Flags
from islands.service.job import Job, make_job
from islands.service.tasks.catalogue import FOR_EVERY_TASK, TASKS, load_task, own_options

# No task sees these, so the quickest task stands for all.
OF_THE_COORDINATOR = ("time", "topology", "lag", "front_size")
MIGRATING = {"epochs": 3, "islands": 2}
PURCHASES = {"table": "bought.csv", "basket": "order", "item": "good"}
SIZE = {"associations": "length", "subgroups": "support", "problem": "objective1", "control": "effort"}


@cache
def extremes(task):
    """Two values of each option, and then any options that it needs beside it."""
    target, size = (
        JOBS[task].get("target", "days"),
        SIZE.get(task, "rules" if task == "tuning" else "conditions"),
    )
    gain = {"associations": "confidence", "subgroups": "confidence", "problem": "objective2"}.get(
        task, "error"
    )
    tight = {"associations": 2, "subgroups": 0.4, "problem": 0.5, "control": 3}.get(task, 1)
    conclusion = "ill is no" if task == "classification" else "days is low"
    return {
        "limits": ({}, {size: tight}),
        "reference": ({size: 0}, {gain: 0 if gain in ("error", "objective2") else 1}),
        "priorities": ({size: 100}, {gain: 100}),
        "seed": (0, 1),
        "epochs": (1, 3),
        "time": (1e-6, 60, {"epochs": 3}),
        "algorithms": (["nsga2"], ["mpaes"]),
        "islands": (1, 2),
        "topology": ("none", "full", MIGRATING | {"lag": 1}),
        "population": (8, 20),
        "generations": (1, 3),
        "front_size": (8, 200, {"problem": "pygmo:dtlz", "population": 24}),
        "lag": (1, 16, MIGRATING),
        "table": (JOBS[task].get("table"), f"half-{JOBS[task].get('table')}"),
        "read": ({}, {"gaps": "east,north," + str(table("days", ROWS)["age"][0])}),
        "target": (target, "ward" if target == "ill" else "noise"),
        "kind": (None, "winner" if task == "classification" else "tsk"),
        "loss": ("squared", "poisson"),
        "quantile": (0.1, 0.9),
        "exposure": (None, "dose"),
        "event": (None, "ended", {"table": "ended.csv"}),
        "keep_extremes": (False, True, {"table": "slip.csv"}),
        "method": (None, "gccl" if task == "classification" else "thrift", {"table": f"plain-{target}.csv"}),
        "method_options": (
            {"labels": 2},
            {"labels": 4},
            {"method": "gccl" if task == "classification" else "thrift", "table": f"plain-{target}.csv"},
        ),
        "start_from": (None, "expert.json" if task == "regression" else "triage.json"),
        "objectives": (None, ["error", "rules"]),
        "column_costs": ({"age": 9}, {"dose": 9}, {"objectives": ["error", "cost"]}),
        "prior_rules": ([], [f"IF age is high THEN {conclusion}"]),
        "max_conditions": (1, 50),
        "max_rules": (1, 9),
        "longest_rule": (1, 4),
        "weights": (None, "weight"),
        "class_weight": (None, {"yes": 20}),
        "positive": (None, "no"),
        "threshold": (None, 0.1),
        "costs": (None, {"yes": 20}),
        "scoring": ("accuracy", "auc"),
        "monotone": ({}, {"age": "decreasing"}),
        "require": ([], ["noise"]),
        "exclude": ([], ["age", "ward"]),
        "terms": ({}, {"age": ["young", "old"]}),
        "folds": (1, 2),
        "groups": (None, "clinic", {"exclude": ["clinic"]}),
        "ordered_by": (None, "visit", {"exclude": ["visit"]}),
        "lags": (0, 2),
        "test_fold": (0, 1),
        "test_folds": (2, 9, {"test_fold": 1}),
        "test_fold_column": (None, "weight", {"test_fold": 1}),
        "test_fold_file": (None, "odd.folds", {"test_fold": 1}),
        "model": ("expert.json", "novice.json"),
        "tuning": ("lateral", "free", {"model": "novice.json"}),
        "freeze": ([], ["terms"]),
        "new_rules": (0, 3),
        "antecedents": ([], ["dose"]),
        "consequents": ([], ["ill=no"]),
        "granularity": (2, 7),
        "significance": (1e-30, 0.5),
        "target_kind": ("classes", "number", {"table": "grade.csv", "target": "grade"}),
        "partitions": ("quantiles", "learned", {"exclude": ["noise", "weight", "clinic"]}),
        "baskets": (False, True, {"table": "baskets.csv"}),
        "basket": ("order", "day", PURCHASES),
        "item": ("good", "brand", PURCHASES),
        "quantity": (None, "count", PURCHASES),
        "plant": (LAG, LAG | {"numerator": [2]}),
        "tune": (None, "controller.json"),
        "scenarios.count": (1, 4),
        "scenarios.duration": (1, 3),
        "scenarios.sample_time": (0.05, 0.2),
        "scenarios.step": (0.01, 0.1),
        "scenarios.saturation": (1, 9),
        "scenarios.delay": (0, 0.2),
        "scenarios.noise": (0, 0.1),
        "scenarios.target": (1, 2),
        "scenarios.profile": (None, {"times": [0, 0.5], "targets": [1, 2]}),
        "scenarios.rate_limit": (None, 0.5),
        "scenarios.initial_command": (None, 0.5),
        "scenarios.initial": (0, 0.5),
        "scenarios.disturbance": (0, 0.5),
        "scenarios.disturbance_time": (0.5, 1.5, {"scenarios": {"disturbance": 0.5}}),
        "scenarios.parameters": ({"K": 1}, {"K": 2}, {"plant": LAG | {"numerator": ["K"]}}),
        "controller.inputs": (["pd"], ["pi"]),
        "controller.ranges": (None, {"error": [-9, 9]}),
        "controller.symmetric": (False, True),
        "controller.incremental": (False, True),
        "controller.filter": (0, 1),
        "evaluations": (20, 1000),
        "timeout": (None, 60),
        "problem": ("pygmo:zdt", "pygmo:dtlz"),
        "arguments": ({}, {"prob_id": 2}),
    }


def keys_of(task):
    """`workers` and `address` never change a result, which the tests of the runtimes hold them to."""
    for name in (*FOR_EVERY_TASK, *own_options(task)):
        if name in ("scenarios", "controller"):
            yield from (flag.key for flag in Flags((name,)).each())
        elif name not in ("task", "workers", "address"):
            yield name


def merged(job, options):
    return job | {
        name: job.get(name, {}) | value if name in ("scenarios", "controller", "read") else value
        for name, value in options.items()
    }


def with_value(job, key, value):
    part, _, name = key.rpartition(".")
    return merged(job, {part: {name: value}} if part else {name: value})


@cache
def outcome(job):
    """The work that was done, and what came of it."""
    job = make_job(json.loads(job))
    coordinator = Coordinator(job.search_options, load_task(job))
    search(coordinator)
    front = coordinator.front()
    work = [(epoch.evaluations, epoch.size, epoch.hypervolume) for epoch in coordinator.state.history]
    work += [(island.sent, island.accepted) for island in coordinator.state.island_statistics]
    return repr((work, front.rows, front.pick, list(map(str, front))))


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    write_files(folder := tmp_path_factory.mktemp("options"))
    (folder / "odd.folds").write_text("".join(f"{row % 2}\n" for row in range(ROWS)))
    table("days", ROWS).with_columns(ended=pl.col("noise") < 1).write_csv(folder / "ended.csv")
    return folder


@pytest.mark.parametrize(
    ("task", "key"),
    [
        (task, key)
        for task in TASKS
        for key in keys_of(task)
        if (task == "problem" or key not in OF_THE_COORDINATOR)
        and key != "timeout"  # It takes a simulator that hangs, as test_slow_evaluations.py has.
    ],
)
def test_an_option_changes_the_work_or_the_result(task, key, files):
    if (task, key) == ("regression", "scoring"):
        with chdir(files), pytest.raises(InputError, match="auc cannot score"):
            outcome(json.dumps(JOBS[task] | {"scoring": "auc"}))
        return
    first, second, *beside = extremes(task)[key]
    job = merged(JOBS[task], dict(*beside))
    if key == "keep_extremes":
        with chdir(files), pytest.raises(InputError, match="holds 99999"):
            outcome(json.dumps(with_value(job, key, first)))
        with chdir(files):
            assert outcome(json.dumps(with_value(job, key, second)))
        return
    with chdir(files):
        assert outcome(json.dumps(with_value(job, key, first))) != outcome(
            json.dumps(with_value(job, key, second))
        )


@pytest.mark.parametrize("task", TASKS)
def test_a_key_has_the_same_type_and_default_in_every_task_that_takes_it(task):
    """The job checks a key's value before it knows the task."""
    for name, field in own_options(task).items():
        flat = Job.model_fields[name]
        assert (field.annotation, field.metadata, field.default) == (
            flat.annotation,
            flat.metadata,
            flat.default,
        )


def test_a_job_is_split_into_the_options_of_its_task_and_of_the_search():
    job = Job(plant="dc-motor", max_rules=4, seed=7, epochs=2)
    assert job.task_options == ControlOptions(plant="dc-motor", max_rules=4, seed=7)
    assert job.search_options == SearchOptions(seed=7, epochs=2)
    assert Job(plant=job.plant).plant == job.plant
    with pytest.raises(InputError, match=r"^2 algorithms need as many islands, not 1.$"):
        Job(algorithms=["nsga2", "spea2"], islands=1)


@pytest.mark.parametrize("task", TASKS)
def test_a_task_refuses_the_options_of_others(task, files):
    for key in {key for other in TASKS for key in keys_of(other)} - set(keys_of(task)):
        name = key.partition(".")[0]
        with chdir(files), pytest.raises(InputError, match=f"The task {task} does not take {name}. "):
            make_job(with_value(JOBS[task], key, extremes("classification")[key][1]))


@pytest.mark.parametrize(
    ("estimator", "task"),
    [
        (FuzzyClassifier, "classification"),
        (FuzzyRegressor, "regression"),
        (FuzzyRuleMiner, "associations"),
        (FuzzySubgroupMiner, "subgroups"),
    ],
)
def test_an_estimators_parameters_are_its_tasks_options(estimator, task, files, monkeypatch):
    monkeypatch.chdir(files)
    given_otherwise = {"table", "read", "target", "weights", "groups", "seed", "lag", "lags"}
    given_otherwise |= {"exposure", "event", "test_fold", "test_folds", "test_fold_column", "test_fold_file"}
    values = {key: extremes(task)[key][1] for key in keys_of(task) if key not in given_otherwise}
    reading = {"gaps": ("-1",), "decimal": ",", "date_order": "mdy"}
    assert estimator().get_params().keys() == {*values, *reading, "random_state", "n_jobs", "address"}
    assert estimator(**reading)._job().read.model_dump(exclude_none=True) == reading
    for key, value in values.items():
        job = estimator(random_state=7, n_jobs=3, **{key: value})._job()
        assert job == make_job({"task": task, "seed": 7, "workers": 3, key: value})


def typed(flag, value):
    """An option as it is written on the command line."""
    if isinstance(value, dict):
        value = [
            f"{name}={','.join(each) if isinstance(each, list) else each}" for name, each in value.items()
        ]
    if value is True:
        return [flag]
    return [word for each in (value if isinstance(value, list) else [value]) for word in (flag, each)]


@pytest.mark.parametrize(
    ("line", "job"),
    [
        ("fit t --target y --task classification", {"task": "classification", "table": "t", "target": "y"}),
        ("fit t --target y --task regression", {"task": "regression", "table": "t", "target": "y"}),
        ("tune m t", {"task": "tuning", "model": "m", "table": "t"}),
        ("mine t", {"task": "associations", "table": "t"}),
        ("subgroups t --target y", {"task": "subgroups", "table": "t", "target": "y"}),
        ("control hvac", {"task": "control", "plant": "hvac"}),
    ],
)
def test_a_flag_fills_in_its_option(line, job, islands, tmp_path, monkeypatch):
    asked = SimpleNamespace()

    def run_job(job, *_):
        asked.job = job
        raise InputError("far enough")

    monkeypatch.setattr("islands.service.runs.running.run_job", run_job)
    write_files(tmp_path)
    values = {key: case[1] for key, case in extremes(job["task"]).items()}
    values |= {"workers": 3, "address": "head:6379", "read.encoding": "gbk", "read.separator": "tab"}
    values |= {
        "read.decimal": ",",
        "read.date_order": "dmy",
        "read.header_row": 0,
        "read.sheet": "s",
        "read.gaps": "?",
    }
    flags = Flags(task=job["task"], but=(*job, *["consequents"] * line.startswith("subgroups")))
    spelled = {parameter.name.replace("__", ".") for parameter in flags.parameters()}
    words = line.split()
    for flag in flags.each():
        # The test folds cannot go with lags, and have a test of their own.
        if flag.key in spelled and not flag.key.startswith("test_"):
            words += typed(flag.names[0], values[flag.key])
            job = with_value(job, flag.key, values[flag.key])
    assert islands(*words, "--out", "run").refusal == "Error: far enough"
    assert asked.job == make_job(job)


@pytest.mark.parametrize(
    ("text", "seconds"), [("90", 90), ("1.5 min", 90), ("2 Hours", 7200), (".5d", 43200), ("500ms", None)]
)
def test_a_time_is_read_or_refused(text, seconds):
    if seconds:
        assert make_job({"time": text}).time == seconds
    else:
        with pytest.raises(InputError, match="no length of time"):
            make_job({"time": text})


def test_one_name_may_stand_for_a_list_and_words_have_any_case():
    loose = make_job({"exclude": "Age", "algorithms": "NSGA2", "topology": "Ring"})
    assert (loose.exclude, loose.algorithms, loose.topology) == (("Age",), ("nsga2",), "ring")


def test_a_job_made_in_python_takes_paths_and_is_checked_like_any_other(tmp_path):
    assert Job(table=tmp_path / "t.csv", model=tmp_path).model == str(tmp_path / "model.json")
    with pytest.raises(InputError, match=r"^There is no option 'epoch'. Did you mean 'epochs'\?$"):
        Job(epoch=3)
    with pytest.raises(
        InputError, match=r"^partitions: Input should be 'quantiles' or 'learned', not 'a'; or .*integer"
    ):
        Job(task="associations", partitions="a")
