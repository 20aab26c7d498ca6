"""A folder's results change together or not at all, and nothing that showed the earlier ones stays."""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from running_support import MISHAPS, at_epoch, everything, results
from typer.testing import CliRunner

from fuzzycore import InputError
from fuzzycore.decision.front import Front
from islands import RunFolder, resume_run, run_job
from islands.cli import app
from islands.errors import SearchError
from islands.service.cluster.fetching import copy_run, run_files
from islands.service.job import make_job
from islands.service.runs.monitoring import Monitoring
from islands.service.runs.picking import PickRequest

pytestmark = pytest.mark.usefixtures("every_epoch_is_worth_a_checkpoint")


def command(*arguments):
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output


@pytest.fixture(scope="module")
def reported(job, tmp_path_factory):
    run_job(job(epochs=1, seed=1), out := tmp_path_factory.mktemp("reported"))
    command("report", out)
    (out / "notes.txt").write_text("mine")
    (out / "models/notes.txt").write_text("mine too")
    return out


@pytest.fixture
def run(reported, tmp_path):
    """A finished run of one epoch, with its page and some files of the user's."""
    return shutil.copytree(reported, tmp_path / "run")


@pytest.fixture
def cue(tmp_path, monkeypatch):
    monkeypatch.setenv("MISHAP_CUE", str(tmp_path / "cue"))
    return tmp_path / "cue"


def test_an_overwrite_that_fails_leaves_the_folder_as_it_was(job, run, cue, monkeypatch):
    before = everything(run)
    with pytest.raises(InputError, match="nothing within the job's limits"):
        run_job(job(epochs=1, folds=None, limits={"error": 0.001}, max_conditions=2), run, overwrite=True)
    cue.touch()
    with pytest.raises(SearchError, match="no luck"):
        run_job(job(algorithms=["mishaps:raises_on_cue"]), run, overwrite=True)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(
            "islands.service.runs.searching.load_task", lambda job: signal.raise_signal(signal.SIGINT)
        )
        run_job(job(), run, overwrite=True)
    assert everything(run) == before
    resume_run(run, epochs=2)
    assert RunFolder(run).job().seed == 1


def test_an_overwrite_that_was_cut_short_keeps_the_old_run_and_can_go_on(job, run, cue, tmp_path):
    fragile, before = job(algorithms=["mishaps:raises_on_cue"], epochs=3), everything(run)
    run_job(fragile, tmp_path / "calm")
    with pytest.raises(SearchError, match="no luck"):
        run_job(fragile, run, overwrite=True, monitoring=at_epoch(2, cue.touch))
    cue.unlink()
    assert before.items() <= everything(run).items()
    assert run_files(run).keys() == {str(path.relative_to(run)) for path in before}
    again, back, seen = shutil.copytree(run, tmp_path / "again"), shutil.copytree(run, tmp_path / "back"), []
    resume_run(run, Monitoring(lambda coordinator: seen.append(coordinator.epoch)))
    run_job(fragile, again)
    assert seen == [3]
    assert results(run) == results(again) == results(tmp_path / "calm")
    assert not (run / ".replacement").exists()

    run_job(job(epochs=2, seed=1), back, resume=True)
    resume_run(back)
    assert RunFolder(back).job().seed == 1


@pytest.mark.services
def test_an_overwrite_that_is_killed_keeps_the_old_run(job, run, undisturbed, tmp_path):
    options, before = job().model_dump(exclude_unset=True), everything(run)
    (tmp_path / "job.toml").write_text(
        "".join(f"{key} = {json.dumps(each)}\n" for key, each in options.items())
    )
    dying = [sys.executable, MISHAPS, "4", "run", "job.toml", "--out", "run", "--overwrite"]
    assert subprocess.run(dying, cwd=tmp_path).returncode == -signal.SIGKILL
    assert before.items() <= everything(run).items()
    resume_run(run)
    assert results(run) == undisturbed


def test_a_full_disk_at_the_last_step_of_an_overwrite_or_a_fetch_loses_nothing(
    job, run, tmp_path, monkeypatch
):
    before, sync = everything(run), os.fsync

    def no_space(descriptor):
        if Path(f"/proc/self/fd/{descriptor}").resolve() == run / "front.csv.partial":
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        sync(descriptor)

    monkeypatch.setattr(os, "fsync", no_space)
    for change in (
        lambda: command("pick", run, "--model", 0),
        lambda: run_job(job(epochs=1), run, overwrite=True),
        lambda: copy_run(run / ".replacement", run, overwrite=True),
    ):
        with pytest.raises(OSError, match="No space left"):
            change()
        assert before.items() <= everything(run).items()
    monkeypatch.undo()
    resume_run(run)
    assert RunFolder(run).job().seed == 0


@pytest.mark.parametrize("change", ["pick", "resume", "overwrite", "fetch"])
def test_pages_of_earlier_results_go_and_the_users_files_stay(change, job, run, tmp_path):
    for name in ("model.html", "models/1.html"):
        shutil.copy(run / "report.html", run / name)
    if change == "pick":
        command("pick", run, "--model", 0)
    elif change == "resume":
        resume_run(run, epochs=2)
    elif change == "overwrite":
        run_job(job(epochs=1), run, overwrite=True)
    else:
        run_job(job(epochs=1), tmp_path / "other")
        copy_run(tmp_path / "other", run, overwrite=True)
    assert not list(run.rglob("*.html"))
    assert [path.read_text() for path in sorted(run.rglob("notes.txt"))] == ["mine too", "mine"]


def test_a_page_stays_while_the_results_do(run):
    command("pick", run, "--model", RunFolder(run).front().pick)
    resume_run(run)
    assert (run / "report.html").exists()


def test_a_fetch_does_not_write_over_a_file_of_the_users(run, tmp_path):
    other, before = shutil.copytree(run, tmp_path / "other"), everything(run)
    (other / "notes.txt").write_text("theirs")
    with pytest.raises(InputError, match=r"notes\.txt is no part of the run"):
        copy_run(other, run, overwrite=True)
    assert everything(run) == before


@pytest.mark.parametrize(
    "flags", ["--limit conditions=2", "--reference conditions=1", "--priority conditions=3", "--knee", ""]
)
def test_a_resumed_run_is_picked_by_the_same_request(flags, job, run):
    command("pick", run, "--model", 0)
    command("pick", run, *flags.split())
    front, _ = resume_run(run, epochs=2)
    resumed = results(run)
    command("pick", run, *flags.split())
    assert results(run) == resumed
    assert RunFolder(run).front().pick == front.pick > 0
    assert front[front.pick].n_conditions <= 2 or flags in ("--knee", "")


def test_a_pick_by_number_keeps_its_size_until_the_run_is_overwritten(job, run, undisturbed):
    size = RunFolder(run).write_pick(2)[2].n_conditions
    for epochs in (2, 3):
        resume_run(run, epochs=epochs)
        assert RunFolder(run).model().n_conditions == size
    run_job(job(), run, overwrite=True)
    assert results(run) == undisturbed
    assert RunFolder(run).pick_request() is None


def test_a_pick_by_number_follows_its_result_to_another_number():
    def front(*pairs):
        rows = tuple({"conditions": size, "expected_rmse": error} for size, error in pairs)
        return Front(rows, rows, 0)

    objectives = ("error", "conditions")
    request = PickRequest.for_result(front((0, 9), (5, 4)).rows[1], objectives)
    assert request.applied(front((0, 9), (1, 6), (4, 4), (5, 1), (40, 0.5)), objectives).pick == 3
    assert request.applied(front((0, 9), (1, 4), (6, 1), (40, 0.5)), objectives).pick == 2


def test_a_request_that_the_new_front_cannot_meet_is_not_dropped(run):
    stored = {"format": "fuzzy-islands pick", "version": 2, "limits": {"error": 0.0}}
    (run / "pick.json").write_text(json.dumps(stored))
    before = results(run)
    with pytest.raises(InputError, match="cannot be picked as `islands pick` last asked"):
        resume_run(run, epochs=2)
    assert results(run) == before
    command("pick", run, "--knee")
    resume_run(run)
    assert len(RunFolder(run).metrics()["epochs"]) == 2


def test_results_are_fetched_only_for_the_submissions_that_they_belong_to(job, run, cue):
    def owners():
        return [name for name in "abcd" if _is_fetched(run, name)]

    def submit(name, **options):
        flags = {flag: options.pop(flag) for flag in ("overwrite", "resume") if flag in options}
        run_job(job(**options), run, monitoring=Monitoring(name=f"job-{name}"), submission=name, **flags)

    assert owners() == []
    submit("a", epochs=1, overwrite=True)
    with pytest.raises(InputError, match="holds another run"):
        submit("b", epochs=1, seed=5)
    assert owners() == ["a"]
    submit("c", epochs=1, resume=True)
    assert owners() == ["a", "c"]
    submit("d", epochs=2, resume=True)
    assert owners() == ["d"]
    with pytest.raises(InputError, match="not its own: the job job-d wrote them"):
        run_files(run, "a")
    resume_run(run, epochs=3)
    assert owners() == []


def _is_fetched(run, submission):
    try:
        return "model.json" in run_files(run, submission)
    except InputError:
        return False


def test_a_run_is_not_replaced_by_a_job_that_reads_its_files(run, parts, tmp_path):
    (tmp_path / "link.json").symlink_to(run / "models/1.json")
    before = everything(run)
    for options in (
        {"model": run, "table": parts},
        {"model": tmp_path / "link.json", "table": parts},
        {"table": f"file://{run}/front.csv", "target": "rules"},
    ):
        with pytest.raises(InputError, match="which its results would replace"):
            run_job(make_job(options), run, overwrite=True)
    assert everything(run) == before
