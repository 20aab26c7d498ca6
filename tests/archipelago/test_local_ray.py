import json
import os
import signal
import subprocess
from ipaddress import ip_address

import psutil
import pygmo
import pytest
from running_support import ISLANDS, MISHAPS, free_port, islands, results, until

from islands import RunFolder, run_job
from islands.archipelago.coordinator import Coordinator
from islands.archipelago.driver import Driver, RunStatistics, search
from islands.archipelago.runtimes.ray.session import session
from islands.archipelago.runtimes.runtime import InProcess, Unfinished
from islands.archipelago.runtimes.sharing import CpuShares
from islands.archipelago.runtimes.stopping import StopRequest
from islands.errors import SearchError
from islands.service.job import make_job
from islands.service.runs.monitoring import Monitoring
from islands.service.tasks.catalogue import load_task


@pytest.fixture(scope="class")
def cue(tmp_path_factory):
    """A local Ray of two CPUs, and the file that sets off the mishaps in its workers."""
    path = tmp_path_factory.mktemp("cue") / "cue"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MISHAP_CUE", str(path))
        with session(None, 2):
            yield path


@pytest.mark.services
class TestOnTwoCpus:
    def test_six_islands_and_a_killed_actor_give_the_front_of_one_process(self, job, cue, tmp_path):
        options = {"algorithms": ["mishaps:dies_on_cue", "moead", "spea2", "mpaes", "immune"], "islands": 6}
        run_job(job(**options), tmp_path / "here")
        strike = Monitoring(lambda coordinator: coordinator.epoch == 1 and cue.touch())
        run_job(job(**options, workers=6), tmp_path / "ray", monitoring=strike)
        assert results(tmp_path / "ray") == results(tmp_path / "here")
        assert sum(island["restarts"] for island in RunFolder(tmp_path / "ray").metrics()["islands"]) == 1

    def test_an_algorithm_that_is_an_object_reaches_the_workers(self, cue):
        options = {"problem": "pygmo:zdt", "algorithms": [pygmo.nspso(gen=2)] * 2, "epochs": 2}
        fronts = []
        for job in (make_job(options | {"workers": workers}) for workers in (1, 2)):
            search(coordinator := Coordinator(job.search_options, load_task(job)))
            fronts.append(coordinator.front().rows)
        assert fronts[0] == fronts[1]

    def test_an_error_in_a_worker_reaches_the_caller(self, job, cue, tmp_path):
        cue.touch()
        with pytest.raises(SearchError, match=r"^Island \d .* failed with ZeroDivisionError: no luck$"):
            run_job(job(algorithms=["mishaps:raises_on_cue"], islands=2, workers=2), tmp_path)


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.services
def test_local_ray_stays_on_loopback_and_ctrl_c_leaves_a_front_and_no_process(parts, tmp_path):
    out, home = tmp_path / "run", tmp_path / "home"
    home.mkdir()
    command = [*ISLANDS, "fit", parts, "--target", "y", "--out", out, "--workers", "2", "--time", "2m"]
    driver = psutil.Popen(
        command,
        env=os.environ | {"HOME": str(home)},
        start_new_session=True,
        stderr=subprocess.PIPE,
        text=True,
    )
    try:
        until(lambda: any(out.glob("checkpoints/*.msgpack")))
        family = [driver, *driver.children(recursive=True)]
        sockets = [found for process in family if alive(process) for found in process.net_connections()]
        commands = " ".join(word for process in family if alive(process) for word in process.cmdline())
    finally:
        os.killpg(driver.pid, signal.SIGINT)  # as a terminal does
        errors = driver.communicate(timeout=60)[1]
    hosts = [
        ip_address(end.ip.removeprefix("::ffff:"))
        for found in sockets
        for end in (found.laddr, found.raddr)
        if end
    ]
    assert hosts
    assert all(host.is_loopback for host in hosts)
    assert "raylet" in commands
    assert "dashboard.py" not in commands  # the process that would ask a cloud's metadata service
    assert not (home / ".ray").exists()
    assert driver.returncode == 130, errors
    assert "Traceback" not in errors
    assert len(RunFolder(out).front()) > 1
    until(lambda: not any(map(alive, family)), 10)


@pytest.mark.parametrize("workers", [None, 2])
@pytest.mark.parametrize("islands", [1, 2])
@pytest.mark.parametrize("task", ["control", "classification", "subgroups"])
def test_a_long_search_moves_to_ray_unless_it_has_one_island(task, islands, workers, parts, monkeypatch):
    """Each of these tasks has further islands: for its baselines, its folds or its classes."""
    plant = {"plant": {"numerator": [1], "denominator": [1, 1]}}
    plant["scenarios"] = {"count": 1, "duration": 4, "sample_time": 0.4, "saturation": 5}
    options = plant if task == "control" else {"table": parts, "target": "y"}
    small = {"task": task, "epochs": 2, "population": 8, "generations": 1}
    job, moved = make_job(options | small | {"islands": islands, "workers": workers}), []
    monkeypatch.setattr("islands.archipelago.driver._SECONDS_WITHOUT_RAY", 0)
    monkeypatch.setattr("joblib.cpu_count", lambda: 4)
    monkeypatch.setattr(Driver, "_drive_actors", lambda driver: moved.append(driver))
    assert search(Coordinator(job.search_options, load_task(job)))
    assert len(moved) == (islands > 1)


def test_an_unreachable_address_gets_one_line(parts, tmp_path):
    address = f"127.0.0.1:{free_port()}"
    done = islands("fit", parts, "--target", "y", "--out", tmp_path / "run", "--address", address)
    assert (done.returncode, done.stderr) == (
        1,
        f"Error: Cannot reach Ray at {address}: Connection refused.\n",
    )
    assert not (tmp_path / "run").exists()


def test_an_islands_error_gets_one_line_and_a_failing_status(parts, tmp_path):
    options = {
        "table": str(parts),
        "target": "y",
        "task": "classification",
        "algorithms": ["mishaps:raises_on_cue"],
    }
    (tmp_path / "job.toml").write_text(
        "".join(f"{key} = {json.dumps(value)}\n" for key, value in options.items())
    )
    cued = {"MISHAP_CUE": str(parts)}
    done = islands("run", tmp_path / "job.toml", "--out", tmp_path / "run", env=cued, cwd=MISHAPS.parent)
    assert done.returncode == 1
    assert done.stderr == "Error: Island 0 (mishaps:raises_on_cue) failed with ZeroDivisionError: no luck\n"


def test_an_epoch_that_kills_every_worker_ends_the_search(job):
    class Doomed(InProcess):
        def collect(self):
            request, self._request = self._request, None
            return Unfinished(request, crashed=True)

    task = load_task(job())
    with pytest.raises(SearchError, match=r"Island \d+ .* lost its worker 5 times in epoch 1"):
        Driver(Coordinator(job().search_options, task), RunStatistics(), StopRequest(), None).drive(
            Doomed(task)
        )


def test_a_job_makes_room_only_while_another_is_short_of_its_share():
    shares = CpuShares()
    assert shares.allowed("first", wanted=20, held=8, cpus=8) == 20
    assert shares.allowed("second", wanted=3, held=0, cpus=8) == 3
    assert shares.allowed("first", wanted=20, held=8, cpus=8) == 4
    assert shares.allowed("second", wanted=3, held=3, cpus=8) == 3
    assert shares.allowed("first", wanted=20, held=4, cpus=8) == 20


def test_a_study_whose_tasks_only_wait_is_short_of_its_share():
    shares = CpuShares()
    shares.allowed("search", wanted=20, held=8, cpus=8)
    assert shares.allowed("study", wanted=99, held=16, cpus=8, queues=True) == 99
    assert shares.allowed("search", wanted=20, held=8, cpus=8) == 4
