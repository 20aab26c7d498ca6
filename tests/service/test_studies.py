import shutil
import signal
import subprocess
import time
from concurrent.futures import Future
from pathlib import Path

import polars as pl
import psutil
import pytest
from running_support import ISLANDS, everything, examples, results, until, write_table

from fuzzycore import InputError
from islands import run_job, run_study
from islands.service.cluster.fetching import copy_run
from islands.service.job import make_job, read_job_file
from islands.service.runs.listing import past_runs
from islands.service.studies.member import packed, run_member
from islands.service.studies.sweep import Study

ZDT = {"problem": "pygmo:zdt", "epochs": 1, "islands": 1, "population": 8, "generations": 1}


@pytest.fixture
def ran(monkeypatch):
    """Runs members in this process, which saves starting others. Gives the options of each that has run."""
    requests = []

    class Here:
        workers = 1

        def __init__(self, function, workers):
            self.capacity, self.close = lambda: 1, lambda: None

        def submit(self, request):
            requests.append(request.options)
            (done := Future()).set_result(run_member(request))
            return done

    monkeypatch.setattr("islands.service.studies.workers.Processes", Here)
    return requests


def members(**options):
    study = Study.of(options)
    return [study.options(member) for member in study.members()]


def test_a_sweep_gives_every_combination_and_a_table_in_a_list_sets_keys_together():
    sweep = {"method": ["chi", {}, {"method": "slave", "folds": 2}], "method_options": {"labels": [3, 5]}}
    assert members(target="y", workers=3, sweep=sweep) == [
        {"target": "y", **method, "method_options": {"labels": labels}}
        for method in ({"method": "chi"}, {}, {"method": "slave", "folds": 2})
        for labels in (3, 5)
    ]
    assert members(limits={"rules": 3}, sweep={"limits": [{"conditions": 9}]}) == [
        {"limits": {"rules": 3, "conditions": 9}}
    ]


def test_the_example_has_its_paths_from_its_own_folder():
    folder = Path(__file__).parents[2] / "examples"
    study = Study.of(read_job_file(folder / "frbs_study.toml"))
    assert (study.size, {Path(path).parent for path in study.files}) == (120, {folder})
    assert study.factors[0].labels() == ["iris.csv", "pima.csv", "wine.csv"]
    assert study.factors[1].labels()[-2:] == ["granularity-learning", "default"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"sweep": {}}, "a list for each key"),
        ({"sweep": {"seed": 3}}, "seed needs a list"),
        ({"sweep": {"seed": []}}, "seed needs a list"),
        ({"sweep": {"seed": [1, 1]}}, "twice"),
        ({"sweep": {"sead": [1]}}, "Did you mean 'seed'"),
        ({"sweep": {"workers": [1, 2]}}, "above"),
        ({"sweep": {"seed": [1], "both": [{"seed": 2}]}}, "two lists set seed"),
        ({"sweep": {"seed": [1, 2]}, "epochs": 0}, "epochs"),
        ({"sweep": {"table": ["s3://me:secret@bucket/t.csv"]}}, "holds a key"),
        (
            {"sweep": {"seed": range(1001), "epochs": range(1, 101)}},
            "100,100 members, and the limit is 100,000",
        ),
    ],
)
def test_a_bad_sweep_is_refused_before_anything_is_written(options, words, tmp_path):
    with pytest.raises(InputError, match=words):
        run_study(options, tmp_path / "study")
    assert not any(tmp_path.iterdir())


def test_members_equal_runs_made_alone_and_failures_stop_no_other(ran, islands, parts, tmp_path):
    shutil.copy(parts, tmp_path)
    (tmp_path / "job.toml").write_text(
        'target = "y"\nepochs = 1\nislands = 1\nfolds = 1\n'
        '[sweep]\ntable = ["parts.csv", "=absent.csv"]\ntest_fold = [0, 1]\n'
    )
    done = islands("run", "job.toml", "--out", "study")
    assert (done.code, done.out) == (1, "Members: 2 finished, 2 failed\n")
    assert "2 of 4 members failed" in done.refusal and "member 1 of 4" in done.err
    rows = pl.read_csv("study/results.csv").to_dicts()
    assert [(row["table"], row["test_fold"], row["state"]) for row in rows] == [
        (table, fold, state)
        for table, state in (("parts.csv", "finished"), ("'=absent.csv", "failed"))
        for fold in (0, 1)
    ]
    assert rows[2]["failure"].startswith("There is no file")
    alone = {"table": "parts.csv", "target": "y", "epochs": 1, "islands": 1, "folds": 1, "test_fold": 1}
    front, _ = run_job(make_job(alone), "alone")
    member = Path("study", rows[1]["run"])
    assert results(member) == results("alone")
    assert rows[1]["test_accuracy"] == pl.read_csv("alone/test.csv")["test_accuracy"][front.pick]
    assert islands("resume", member, "--epochs", 2).code == 0
    assert "results.csv names" in islands("show", "study").refusal
    with pytest.raises(InputError, match="varies test_fold"):
        run_study("job.toml", "other", test_fold=1)


def test_only_what_is_missing_runs_again(ran, tmp_path):
    def seeds_run(seeds, **options):
        ran.clear()
        rows = run_study(ZDT | {"sweep": {"seed": seeds}}, tmp_path, **options)
        assert [(row["seed"], row["state"]) for row in rows] == [(seed, "finished") for seed in seeds]
        return sorted(options["seed"] for options in ran)

    assert seeds_run([0, 1]) == [0, 1]
    assert seeds_run([2, 1, 0]) == [2]
    next(tmp_path.glob("members/seed-1-*/front.csv")).unlink()
    next(tmp_path.glob("members/seed-2-*/metrics.json")).write_text("{")
    assert seeds_run([0, 1, 2]) == [1, 2]
    before = everything(tmp_path)
    with pytest.raises(InputError, match="holds another study: 2 of its runs"):
        seeds_run([0])
    assert everything(tmp_path) == before
    assert seeds_run([0], resume=True) == seeds_run([0]) == []
    assert len(list(tmp_path.glob("members/*"))) == 3
    assert seeds_run([0], overwrite=True) == [0]
    assert len(list(tmp_path.glob("members/*"))) == 1


def test_a_table_may_move_but_not_change(ran, tmp_path):
    def study(table):
        return run_study({"table": table, "target": "y", "sweep": {"method": ["chi"]}}, tmp_path / "study")

    study(first := write_table(tmp_path / "a.csv", 40))
    study(first.rename(tmp_path / "b.csv"))
    assert len(ran) == 1
    with pytest.raises(InputError, match=r"no file .*a\.csv, so the runs"):
        study(first)
    with pytest.raises(InputError, match="other options or data"):
        study(write_table(tmp_path / "b.csv", 41))


def test_a_worker_on_another_machine_reads_the_files_that_it_is_sent(tmp_path):
    from islands.service.runs.inputs import fingerprint
    from islands.service.studies.member import MemberRequest

    table = str(write_table(tmp_path / "a.csv", 40))
    options = {"table": "/far/a.csv", "target": "y", "method": "chi"}
    request = MemberRequest(options, {"table": "/far/a.csv"}, fingerprint(table))
    assert b'"/far/a.csv"' in run_member(request, table=packed(table)).files["job.json"]
    assert run_member(request._replace(data="other"), table=packed(table)).failure.startswith(
        "/far/a.csv has changed"
    )


def test_a_study_outlives_crashes_ctrl_c_and_a_kill_and_leaves_no_process(ran, islands, tmp_path):
    """Real processes. The algorithm `waits` holds its members back until the last attempt."""
    (tmp_path / "moods.py").write_text(
        "import os, time\nfrom islands.algorithms.nsga2 import Nsga2\n"
        "def waits():\n    print('waiting', flush=True)\n    open('waiting', 'w').close()\n"
        "    while not os.path.exists('go'):\n        time.sleep(0.05)\n    return Nsga2()\n"
    )
    lines = [f"{key} = {value!r}" for key, value in ZDT.items()]
    (tmp_path / "job.toml").write_text(
        "\n".join([*lines, "[sweep]", "algorithms = ['nsga2', 'moods:waits']"])
    )
    for ending, status in ((signal.SIGINT, 130), (signal.SIGKILL, -9)):
        Path("waiting").unlink(missing_ok=True)
        driver = psutil.Popen(
            [*ISLANDS, "run", "job.toml", "--out", "study", "--workers", "2"], stderr=subprocess.DEVNULL
        )
        try:
            until(lambda: Path("waiting").exists() and any(Path("study").glob("members/*/front.csv")))
            children = driver.children()
        finally:
            driver.send_signal(ending)
        assert driver.wait(30) == status
        until(lambda: not any(each.is_running() and each.status() != "zombie" for each in children), 10)  # noqa: B023
        assert pl.read_csv("study/results.csv")["state"].to_list() == ["finished", "missing"]
    Path("go").touch()
    assert islands("resume", "study").out.endswith("Members: 2 finished\n")
    assert [options["algorithms"] for options in ran] == ["moods:waits"]


def test_a_member_that_kills_its_worker_fails_alone(tmp_path, monkeypatch):
    monkeypatch.setattr("islands.service.studies.workers.run_member", "mishaps:member_that_crashes_on_seed_1")
    rows = run_study(ZDT | {"sweep": {"seed": [0, 1]}}, tmp_path, workers=1)
    assert rows[0]["failure"] == "Its worker lived."
    assert (
        rows[1]["failure"]
        == "It lost its worker 3 times, the last because its process was killed by SIGKILL."
    )


def test_the_manuals_study_is_ranked_listed_and_copied(ran, islands, tmp_path):
    for name, rows in (("plant-a.csv", 60), ("plant-b.csv", 70)):
        write_table(tmp_path / name, rows)
    (tmp_path / "study.toml").write_text(examples("studies.md", "toml")[0])
    printed = [islands(*line.split()[1:]) for line in examples("studies.md", "sh")[0].splitlines()]
    assert [done.code for done in printed] == [0, 0]
    assert "mean test_accuracy (higher is better) on 2 problems" in printed[1].out
    rows, ranks = pl.read_csv("study/results.csv"), pl.read_csv("study/comparison/ranks.csv")
    assert ranks.filter(method="chi")["plant-b.csv"].item() == pytest.approx(
        rows.filter(method="chi", table="plant-b.csv")["test_accuracy"].mean()
    )
    assert Path("study/comparison/critical_difference.png").read_bytes().startswith(b"\x89PNG")
    assert "Did you mean 'rules'" in islands("compare", "study", "--measure", "rule").refusal
    assert (
        "rules (lower is better)" in islands("compare", "study", "--measure", "rules", "--out", "sizes").out
    )
    assert pl.read_csv("sizes/ranks.csv")["method"][0] == "slave"
    exec(examples("studies.md", "python")[0], {})
    assert len(ran) == len(rows)

    copy_run("study", "kept/copy")
    assert len(everything(Path("kept/copy"))) == len(everything(Path("study")))
    run_job(make_job(ZDT), "kept/2024/zdt")
    (tmp_path / "kept/other").mkdir()
    (tmp_path / "kept/other/job.json").write_text("{}")
    assert [run[:3] + run[4:5] for run in past_runs("kept")] == [
        ("copy", "study", "8 finished", "table x method x test_fold"),
        ("2024/zdt", "problem", "finished", "pygmo:zdt"),
    ]
    assert time.strftime("%Y-") in islands("runs", "kept").out.splitlines()[2]


def test_algorithms_on_one_problem_are_ranked_by_hypervolume_over_seeds(ran, tmp_path):
    from islands.service.studies.comparison import compare_study
    from islands.service.studies.folder import StudyFolder

    rows = run_study(
        ZDT | {"population": 20, "generations": 10, "sweep": {"epochs": [1, 3, 0], "seed": [0, 1, 2]}},
        tmp_path,
    )
    assert [row["state"] for row in rows] == ["finished"] * 6 + ["failed"] * 3
    found = compare_study(StudyFolder(tmp_path))
    assert [(row["method"], row["mean_rank"]) for row in found.ranks] == [("epochs=3", 1), ("epochs=1", 2)]
    assert [(pair["wins"], pair["a12"]) for pair in found.pairs] == [(3, 1)]
    assert "that problem alone" in str(found) and "3 members are left out" in str(found)
