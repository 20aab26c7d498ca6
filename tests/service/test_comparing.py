"""Only runs of one problem on one table are compared, and their budgets are shown."""

import shutil
from pathlib import Path

import pytest

from fuzzycore import InputError
from islands import RunFolder, resume_run, run_job
from islands.service.job import make_job
from islands.service.runs.comparison import compare

RELEASED = Path(__file__).parents[1] / "released/0.1.0"
SMALL = {"epochs": 1, "islands": 1, "population": 8, "generations": 1, "workers": 1}
ZDT = {"problem": "pygmo:zdt"}
LAG = {"plant": {"numerator": [1], "denominator": [1, 1]}, "max_rules": 2}
LAG["scenarios"] = {"count": 1, "duration": 4, "sample_time": 0.4, "saturation": 5}


@pytest.fixture
def runs(tmp_path):
    def made(*jobs):
        folders = [str(tmp_path / f"run-{at}") for at in range(len(jobs))]
        for options, folder in zip(jobs, folders, strict=True):
            run_job(make_job(SMALL | options), folder)
        return folders

    return made


@pytest.mark.parametrize(
    ("first", "change", "named"),
    [
        (ZDT, {"arguments": {"prob_id": 2}}, "arguments"),
        (ZDT, {"problem": "pygmo:wfg", "arguments": {"dim_obj": 2}}, "problem"),
        (LAG, {"plant": {"numerator": [2], "denominator": [1, 1]}}, "plant"),
        (LAG, {"scenarios": LAG["scenarios"] | {"duration": 8}}, "scenarios"),
    ],
)
def test_other_problems_are_refused(runs, first, change, named):
    with pytest.raises(InputError, match=f"differ in .*{named}.*Only runs of one problem"):
        compare(runs(first, first | change))


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"ordered_by": "f"}, "ordered_by"),
        ({"scoring": "auc"}, "measure error"),
        ({"read": {"gaps": "0"}}, "read"),
    ],
)
def test_errors_that_mean_different_things_are_refused(runs, parts, change, named):
    fit = {"table": parts, "target": "y", "folds": 1}
    with pytest.raises(InputError, match=f"differ in .*{named}"):
        compare(runs(fit, fit | change))


def test_a_table_is_known_by_its_content(runs, parts, tmp_path):
    fit = {"table": parts, "target": "y", "folds": 1}
    moved = fit | {"table": shutil.copy(parts, tmp_path / "moved.csv"), "seed": 1}
    folders = runs(fit, moved, fit | {"max_rules": 2}, moved | {"max_rules": 2})
    assert [test["seeds"] for test in compare(folders).tests] == ["2 and 2"]
    moved["table"].write_text(parts.read_text().replace("keep", "scrap", 9))
    run_job(make_job(SMALL | moved), tmp_path / "changed")
    with pytest.raises(InputError, match="did not read the same table"):
        compare([folders[1], str(tmp_path / "changed")])


def test_released_runs_are_known_by_their_checkpoints(tmp_path):
    fan, later = str(RELEASED / "runs/kind"), shutil.copytree(RELEASED / "runs/picked", tmp_path / "later")
    resume_run(later, epochs=3, table=RELEASED / "training/fan.csv")
    assert len(compare([fan, str(RELEASED / "runs/method"), str(later)]).indicators) == 3
    run_job(
        RunFolder(fan).given_job().model_copy(update={"table": str(RELEASED / "new/fan.csv")}),
        tmp_path / "new",
    )
    with pytest.raises(InputError, match="did not read the same table"):
        compare([fan, str(tmp_path / "new")])
    bare = shutil.copytree(fan, tmp_path / "bare", ignore=shutil.ignore_patterns("checkpoints"))
    with pytest.raises(InputError, match="nothing shows which table"):
        compare([fan, str(bare)])


def test_budgets_are_shown(runs):
    folders = runs(*(ZDT | {"epochs": epochs, "seed": seed} for epochs in (1, 3) for seed in (0, 1)))
    found, spent = (
        compare(folders),
        [RunFolder(each).metrics()["epochs"][-1]["evaluations"] for each in folders],
    )
    assert [(row["epochs"], row["evaluations"]) for row in found.indicators] == list(
        zip([1, 1, 3, 3], spent, strict=True)
    )
    (test,) = found.tests
    assert test["median epochs"] == "1 and 3"
    assert test["median evaluations"] == f"{sum(spent[:2]) / 2:.0f} and {sum(spent[2:]) / 2:.0f}"
