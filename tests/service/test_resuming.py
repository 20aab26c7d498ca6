import errno
import json
import os
import shutil
import signal
import subprocess
import sys

import pytest
from running_support import MISHAPS, at_epoch, everything, islands, results

from fuzzycore import InputError
from islands import RunFolder, resume_run, run_job
from islands.errors import SearchError
from islands.service.runs.monitoring import Monitoring

pytestmark = pytest.mark.usefixtures("every_epoch_is_worth_a_checkpoint")


@pytest.mark.parametrize("first", [1, 2])
def test_an_extended_run_equals_one_that_never_paused(job, undisturbed, tmp_path, first):
    run_job(job(epochs=first), tmp_path)
    assert results(tmp_path) != undisturbed
    seen = []
    resume_run(tmp_path, Monitoring(lambda coordinator: seen.append(coordinator.epoch)), epochs=4)
    assert seen == list(range(first + 1, 5))
    assert results(tmp_path) == undisturbed
    assert RunFolder(tmp_path).job().epochs == 4


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_stop_keeps_the_front_and_the_same_command_goes_on(job, undisturbed, tmp_path, number):
    front, complete = run_job(job(), tmp_path, monitoring=at_epoch(2, lambda: signal.raise_signal(number)))
    assert not complete
    assert RunFolder(tmp_path).front().rows == front.rows
    assert RunFolder(tmp_path).metrics()["state"] == "stopped"
    assert run_job(job(), tmp_path)[1]
    assert results(tmp_path) == undisturbed


@pytest.mark.parametrize(
    ("write", "saved"), [(2, False), (4, True), (12, True)], ids=["job", "state", "models"]
)
def test_a_driver_killed_in_mid_write_is_resumed_at_once(job, undisturbed, tmp_path, write, saved):
    options = job().model_dump(exclude_unset=True)
    (tmp_path / "job.toml").write_text(
        "".join(f"{key} = {json.dumps(value)}\n" for key, value in options.items())
    )
    command = [sys.executable, MISHAPS, str(write), "run", "job.toml", "--out", "run"]
    assert subprocess.run(command, cwd=tmp_path).returncode == -signal.SIGKILL
    assert list(tmp_path.glob("run/**/*.partial"))
    assert any(tmp_path.glob("run/checkpoints/*.msgpack")) == saved
    resume_run(tmp_path / "run")
    assert results(tmp_path / "run") == undisturbed


def test_changed_data_is_refused_and_moved_data_is_not(job, parts, undisturbed, tmp_path):
    table, out = shutil.copy(parts, tmp_path / "own.csv"), tmp_path / "run"
    run_job(job(table=str(table), epochs=2), out)
    before = everything(out)
    table.write_text(table.read_text().replace("keep", "scrap", 1))
    with pytest.raises(InputError, match=r"own\.csv .* has changed"):
        resume_run(out, epochs=4)
    assert everything(out) == before
    resume_run(out, epochs=4, table=str(parts))
    assert results(out) == undisturbed


def fill_disk(monkeypatch):
    def no_space(descriptor):
        os.ftruncate(descriptor, 10)
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", no_space)


def test_a_full_disk_is_reported_and_leaves_the_last_checkpoint(job, undisturbed, tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(OSError, match=r"No space left.*islands resume"):
        run_job(job(), tmp_path, monitoring=at_epoch(1, lambda: fill_disk(patch)))
    assert [path.name for path in (tmp_path / "checkpoints").iterdir()] == ["00000001.msgpack"]
    resume_run(tmp_path)
    assert results(tmp_path) == undisturbed


def test_a_full_disk_leaves_the_earlier_results(job, tmp_path, monkeypatch):
    front, _ = run_job(job(epochs=1), tmp_path)
    before = everything(tmp_path)
    fill_disk(monkeypatch)
    with pytest.raises(OSError, match="No space left"):
        RunFolder(tmp_path).write_results(front, {})
    assert everything(tmp_path) == before


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-9], lambda data: data[:-1] + b"?"])
def test_a_damaged_checkpoint_gives_way_to_the_one_before(job, undisturbed, tmp_path, caplog, damage):
    run_job(job(epochs=3), tmp_path)
    latest = tmp_path / "checkpoints/00000003.msgpack"
    latest.write_bytes(damage(latest.read_bytes()))
    resume_run(tmp_path, epochs=4)
    assert "00000003.msgpack cannot be used: it is damaged" in caplog.text
    assert results(tmp_path) == undisturbed


def test_with_no_whole_checkpoint_nothing_is_touched(job, tmp_path):
    run_job(job(epochs=2), tmp_path)
    for path in (tmp_path / "checkpoints").iterdir():
        path.write_bytes(b"\x80\x04cos\nabort\n(tR.")
    before = everything(tmp_path)
    with pytest.raises(InputError, match=r"damaged\. There is no earlier checkpoint"):
        resume_run(tmp_path, epochs=4)
    assert everything(tmp_path) == before


def test_an_islands_error_leaves_a_run_that_can_go_on(job, tmp_path, monkeypatch):
    cue, fragile = tmp_path / "cue", job(algorithms=["mishaps:raises_on_cue"])
    monkeypatch.setenv("MISHAP_CUE", str(cue))
    run_job(fragile, tmp_path / "calm")
    with pytest.raises(SearchError, match="ZeroDivisionError: no luck"):
        run_job(fragile, tmp_path / "run", monitoring=at_epoch(2, cue.touch))
    cue.unlink()
    resume_run(tmp_path / "run")
    assert results(tmp_path / "run") == results(tmp_path / "calm")


def test_a_second_driver_is_refused(job, undisturbed, tmp_path):
    second = []
    run_job(job(), tmp_path, monitoring=at_epoch(2, lambda: second.append(islands("resume", tmp_path))))
    assert second[0].returncode == 1
    assert second[0].stderr.startswith("Error: Another process is writing")
    assert results(tmp_path) == undisturbed


def test_a_time_budget_counts_the_time_already_spent(job, tmp_path):
    run_job(job(epochs=None, time=0.2), tmp_path)
    first = RunFolder(tmp_path).metrics()
    resume_run(tmp_path, time=first["seconds"] / 2)
    assert RunFolder(tmp_path).metrics() == first
    resume_run(tmp_path, time=first["seconds"] + 0.2)
    assert RunFolder(tmp_path).metrics()["seconds"] >= first["seconds"] + 0.2


def test_a_deadline_ends_the_search_with_a_front_and_a_retry_goes_on(job, undisturbed, tmp_path, monkeypatch):
    monkeypatch.setenv("ISLANDS_DEADLINE_SECONDS", "0")
    front, complete = run_job(job(), tmp_path, resume=True)
    assert (complete, len(RunFolder(tmp_path).metrics()["epochs"])) == (True, 1)
    assert RunFolder(tmp_path).front().rows == front.rows
    monkeypatch.setenv("ISLANDS_DEADLINE_SECONDS", "4h")
    with pytest.raises(InputError, match="whole number of seconds"):
        run_job(job(), tmp_path, resume=True)
    monkeypatch.setenv("ISLANDS_DEADLINE_SECONDS", "3600")
    run_job(job(), tmp_path, resume=True)
    assert results(tmp_path) == undisturbed


def test_a_finished_run_keeps_its_pick_and_cannot_be_shortened(job, tmp_path):
    run_job(job(epochs=2), tmp_path)
    RunFolder(tmp_path).write_pick(0)
    assert resume_run(tmp_path)[0].pick == 0
    assert RunFolder(tmp_path).model().n_rules == 0
    with pytest.raises(InputError, match="has run 2 epochs already"):
        resume_run(tmp_path, epochs=1)


def test_a_folder_does_not_choose_the_cluster(job, undisturbed, tmp_path):
    RunFolder(tmp_path).write_job(job(address="127.0.0.1:1", workers=40), {})
    resume_run(tmp_path)
    assert results(tmp_path) == undisturbed
