"""Each task as a submitted job and on local Ray, and each kind and method in a Ray worker."""

import pytest
from outcome_tables import INPUTS, people
from running_support import results, write_table
from typer.testing import CliRunner

import fuzzycore
from fuzzycore.methods.catalogue import CLASSIFIERS, METHODS
from islands import RunFolder, resume_run, run_job
from islands.archipelago.messages import EpochResult, decode, encode
from islands.archipelago.runtimes.ray.session import session
from islands.archipelago.runtimes.runtime import InProcess
from islands.cli import app
from islands.service.cluster.fetching import copy_run
from islands.service.job import make_job

pytestmark = pytest.mark.services

TASKS = {
    "classification": {"table": "parts.csv", "target": "y", "folds": 1},
    "regression": {"table": "parts.csv", "target": "a", "folds": 1, "kind": "tsk"},
    "tuning": {"table": "parts.csv", "model": "expert.json"},
    "associations": {"table": "parts.csv"},
    "subgroups": {"table": "parts.csv", "target": "y"},
    "control": {"plant": "dc-motor", "scenarios": {"count": 2}},
    "problem": {"problem": "pygmo:zdt"},
}
WITH_MODELS = ("classification", "regression", "tuning", "control")
KINDS = {"a": ("singleton", "mamdani", "scatter", "scatter-mamdani", "type2", "type2-tsk")}
KINDS["y"] = ("winner", "scatter-winner", "type2-winner")
LEARNERS = [{"kind": kind, "target": target} for target, kinds in KINDS.items() for kind in kinds]
LEARNERS += [{"method": name, "target": "y" if name in CLASSIFIERS else "a"} for name in METHODS]
LEARNERS += [
    outcome | {"table": "people.csv", "exclude": sorted({*people(1).columns} - {*INPUTS, *outcome.values()})}
    for outcome in (
        {"exposure": "years", "target": "claims"},
        {"event": "died", "target": "time"},
        {"loss": "huber", "target": "level"},
    )
]


def options_of(task, **more):
    return {"task": task, "algorithms": ["nsga2", "spea2"], "generations": 2} | TASKS[task] | more


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    write_table((folder := tmp_path_factory.mktemp("tasks")) / "parts.csv")
    people(200).write_csv(folder / "people.csv")
    system = fuzzycore.System().input("b", (-3, 3), ["low", "high"]).output("a", (-3, 3), ["low", "high"])
    system.rule("IF b is low THEN a is low").rule("IF b is high THEN a is high").model().save(
        folder / "expert.json"
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        yield folder


@pytest.fixture(scope="module")
def fetched(ray, cluster, folder):
    """Each task's run after two epochs on the cluster. Tuning, which sends two files, takes them one by one."""
    for task in TASKS:
        cluster.submit(options_of(task, epochs=2 - (task == "tuning"), workers=1), name=task)
    assert cluster.wait("tuning").error is None
    again = cluster.submit(options_of("tuning", epochs=2, workers=1), "tuning", resume=True)
    for task in TASKS:
        name = again if task == "tuning" else task
        assert cluster.wait(name).error is None
        copy_run(ray.home / "islands-runs" / task, task)  # as `fetch` does, without a job to send the files
    assert "Going on from epoch 1." in cluster.logs(again)


@pytest.fixture(scope="module")
def local_ray(fetched):
    """It has a token of its own, though this process has used the cluster's."""
    with session(None, 2):
        yield


@pytest.mark.parametrize("task", TASKS)
def test_a_submitted_task_goes_on_with_local_ray_and_gives_the_results_of_one_process(task, local_ray):
    resume_run(task, epochs=3, workers=2)
    run_job(make_job(options_of(task, epochs=3, workers=1)), f"{task}-here")
    assert results(task) == results(f"{task}-here")
    commands = [["report", task]] + [["export", task, "--format", "python"]] * (task in WITH_MODELS)
    for command in commands:
        done = CliRunner().invoke(app, command, catch_exceptions=False)
        assert (done.exit_code, bool(done.stdout)) == (0, True)
    assert b"cannot be used" not in RunFolder(task).store.read("report.html")


@pytest.mark.parametrize("learner", LEARNERS, ids=lambda learner: next(iter(learner.values())))
def test_a_kind_or_method_gives_the_same_results_in_a_worker(learner, local_ray, monkeypatch, tmp_path):
    """Ray's tasks stand in for actors, which would each start a process."""
    import ray

    from islands.archipelago.runtimes.ray.actors import Worker

    work = ray.remote(lambda hosted, request, *migrants: Worker(hosted).run(request, *migrants))

    def collect(runtime):
        request, runtime._request = runtime._request, None
        hosted = ray.cloudpickle.dumps((runtime._task, {request.island: request.algorithm}))
        return EpochResult(*decode(ray.get(work.remote(hosted, encode(request), *request.migrants))))

    searches = "method" not in learner or isinstance(METHODS[learner["method"]], type)
    budget = {"epochs": 2, "generations": 2} if searches else {}
    unused = ["d", "e", "f"] + ["y"] * (learner["target"] != "y")
    job = make_job({"table": "parts.csv", "exclude": unused, "folds": 1, "workers": 1} | learner | budget)
    run_job(job, tmp_path / "here")
    monkeypatch.setattr(InProcess, "collect", collect)
    run_job(job.model_copy(update={"epochs": 1} if searches else {}), tmp_path / "there")
    resume_run(tmp_path / "there", epochs=job.epochs)
    assert results(tmp_path / "there") == results(tmp_path / "here")
