import json
import os
import random
import re
import shutil
import subprocess
import sys
from importlib.metadata import version
from urllib.request import urlopen

import fsspec
import pytest
from fault_run import KINDS, fault_run
from running_support import ISLANDS, MISHAPS, examples, islands, results, samples, until

from fuzzycore import InputError
from islands import RunFolder, run_job
from islands.service.job import make_job
from islands.service.runs.lock import locked
from islands.service.runs.storage import Store
from islands.service.studies.folder import StudyFolder

pytestmark = pytest.mark.services


def scraped(ray, name, **labels):
    return samples(urlopen(f"http://{ray.metrics}/metrics").read().decode(), name, **labels)


def succeeds(*arguments, **options):
    done = islands(*arguments, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_from_a_job_file_to_a_fetched_model(ray, small_table, tmp_path):
    """The table is one that git ignores, and the algorithm is the user's own."""
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    (tmp_path / ".gitignore").write_text("*.csv\n")
    shutil.copy(small_table, tmp_path / "my parts.csv")
    (tmp_path / "own.py").write_text("from islands.algorithms.spea2 import Spea2\n")
    job, at = tmp_path / "parts.toml", ("--address", ray.url)
    job.write_text('table = "my parts.csv"\ntarget = "y"\nepochs = 3\nalgorithms = ["nsga2", "own:Spea2"]\n')
    name = succeeds("submit", job, *at).strip()
    assert "<- pick" in succeeds("logs", name, "--follow", *at)
    assert succeeds("status", name, *at).startswith(f"{name}: succeeded")
    assert re.search(rf"{name} +succeeded", succeeds("jobs", *at, env={"RAY_ADDRESS": "http://127.0.0.1:9"}))
    succeeds("fetch", name, *at, cwd=tmp_path)
    succeeds("run", job, "--out", tmp_path / "here", "--workers", 1)
    assert results(tmp_path / name) == results(tmp_path / "here")
    assert "holds another run" in islands("fetch", name, *at, cwd=tmp_path).stderr
    # No scrape took place while it ran.
    assert scraped(ray, "islands_run_state", run=name, state="finished") == [1]
    assert scraped(ray, "islands_run_epoch", run=name) == [3]


def test_a_study_is_one_job_and_is_listed_and_fetched_after_ray_has_forgotten_it(
    ray, cluster, small_table, tmp_path
):
    from ray.job_submission import JobSubmissionClient

    options = {"table": str(small_table), "epochs": 1, "islands": 1, "folds": 1}
    sweep = {"target": ["y", "absent"], "test_fold": [0, 1, 2]}
    name = cluster.submit(options | {"sweep": sweep}, "s3://islands/studies/parts", name="parts-study")
    assert cluster.wait(name).error.startswith("3 of 6 members failed")
    assert scraped(ray, "islands_run_epoch", run=name) == [6]
    assert "3 finished, 3 failed" in succeeds("runs", "s3://islands/studies")
    # A second job finds the runs that are there, and it writes to the head, which no worker needs to reach.
    cluster.fetch(name, ray.home / "islands-runs/mended")
    again = cluster.submit(
        options | {"target": "y", "sweep": {"test_fold": [0, 1, 2, 3]}}, "mended", name="again"
    )
    assert cluster.wait(again).error is None
    assert "3 of the 4 members are finished already." in cluster.logs(again)
    JobSubmissionClient(ray.url).delete_job(again)
    assert [run.jobs for run in cluster.runs() if run.folder == "mended"] == [[again]]
    rows = StudyFolder(cluster.fetch(again, tmp_path / "study").location).results()
    run_job(make_job(options | {"target": "y", "test_fold": 3}), tmp_path / "alone")
    assert results(tmp_path / "study" / rows[3]["run"]) == results(tmp_path / "alone")


def test_jobs_share_the_cluster_use_new_nodes_and_stop_with_a_front(ray, cluster, small_table, tmp_path):
    def workers(name):
        return sum(scraped(ray, "islands_run_workers", run=name))

    job = {"table": str(small_table), "target": "y", "time": "10m", "workers": 8}
    first = cluster.submit(job)
    until(lambda: "epoch " in cluster.logs(first) and workers(first) == 2)
    study = cluster.submit({"problem": "pygmo:zdt", "epochs": 1, "sweep": {"seed": [0, 1, 2]}})
    assert cluster.wait(study, 90).state == "succeeded"
    second = cluster.submit(job, seed=1)
    until(lambda: (workers(first), workers(second)) == (1, 1))
    with pytest.raises(InputError, match="still running"):
        cluster.fetch(first, tmp_path)
    assert succeeds("stop", first, "--address", ray.url) == f"{first}: stopped\n"
    ray.add_node()
    until(lambda: workers(second) == 3)
    assert cluster.stop(second).state == "stopped"
    ray.kill_node()
    run = cluster.fetch(first, tmp_path)
    assert len(run.front()) > 1
    assert run.metrics()["state"] == "stopped"
    assert scraped(ray, "islands_run_state", run=first, state="stopped") == [1]


def test_a_killed_job_goes_on_from_object_storage_and_leaks_no_key(ray, cluster, s3, small_table, tmp_path):
    fsspec.filesystem("s3").put(str(small_table), "islands/tables/parts.csv")
    job, out = (
        {"table": "s3://islands/tables/parts.csv", "target": "y", "epochs": 10**6},
        "s3://islands/retried",
    )
    store, killed = Store(out), cluster.submit(job, out)
    until(lambda: len(store.names("checkpoints")) > 1)
    with pytest.raises(InputError, match="Another process is writing"):
        run_job(make_job(job), out)
    for driver in ray.processes("islands.service.cluster.entry search"):
        driver.kill()
    assert cluster.wait(killed).error.startswith("Its driver was killed by SIGKILL.")
    saved = int(re.search(r"\d+", store.names("checkpoints")[-1])[0])
    retried = cluster.submit(job, out, resume=True, epochs=saved + 2)
    assert cluster.wait(retried).state == "succeeded"
    assert f"Going on from epoch {saved}." in cluster.logs(retried)
    run_job(make_job(job | {"epochs": saved + 2, "workers": 1}), tmp_path / "calm")
    succeeds("fetch", out, "--out", tmp_path / "fetched")
    assert results(out) == results(tmp_path / "fetched") == results(tmp_path / "calm")
    assert "<- pick" in succeeds("show", out)
    assert succeeds("predict", out, job["table"]).count("\n") == 301

    shown = [
        cluster.logs(killed),
        cluster.logs(retried),
        urlopen(f"http://{ray.metrics}/metrics").read().decode(),
    ]
    files = [store.read(name) for name in store.names()]
    files += [path.read_bytes() for path in ray.home.glob("ray/session_latest/logs/*") if path.is_file()]
    everything = b"".join(files) + "".join(shown).encode()
    for key in (ray.environment["RAY_AUTH_TOKEN"], s3["AWS_SECRET_ACCESS_KEY"], s3["AWS_ACCESS_KEY_ID"]):
        assert key.encode() not in everything


def test_a_failed_job_says_why(ray, cluster, small_table, tmp_path):
    shutil.copy(MISHAPS, tmp_path)
    (tmp_path / "job.toml").write_text(
        f'table = {json.dumps(str(small_table))}\ntarget = "y"\nalgorithms = ["mishaps:raises_on_cue"]\n'
    )
    done = islands("submit", tmp_path / "job.toml", "--name", "doomed", "--follow", "--address", ray.url)
    assert done.returncode == 1
    assert re.match(
        r"Error: doomed failed: Island \d .* KeyError: 'MISHAP_CUE'", done.stderr.splitlines()[-1]
    )
    assert scraped(ray, "islands_run_state", run="doomed", state="failed") == [1]
    with pytest.raises(InputError, match="Did you mean 'doomed'"):
        cluster.logs("domed")


def test_a_job_is_fetched_only_with_its_own_results(ray, cluster, tmp_path):
    out = "s3://islands/shared"

    def ended(**options):
        name = cluster.submit({"problem": "pygmo:zdt", "epochs": 1, "workers": 1}, out, **options)
        cluster.wait(name)
        return name

    first, refused = ended(), ended(seed=1)
    hopeless = ended(overwrite=True, limits={"objective1": -1})
    for name, cause in ((refused, "holds another run"), (hopeless, "nothing within the job's limits")):
        with pytest.raises(InputError, match=f"{name} failed and left no front: .*{cause}"):
            cluster.fetch(name, tmp_path / "run")
        assert scraped(ray, "islands_run_state", run=name, state="failed") == [1]
    assert cluster.fetch(first, tmp_path / "run").job().seed == 0
    second = ended(seed=2, overwrite=True)
    with pytest.raises(InputError, match=f"Cannot fetch {first}: .* the job {second} wrote them"):
        cluster.fetch(first, tmp_path / "run", overwrite=True)
    assert cluster.fetch(second, tmp_path / "run", overwrite=True).job().seed == 2
    assert not Store(out).names(".replacement")


def test_a_cluster_of_another_ray_version_is_refused_with_both_versions(ray, tmp_path):
    (tmp_path / "job.toml").write_text('problem = "pygmo:zdt"')
    older = "import ray; ray.__version__ = '2.0.1'; from islands.cli import main; main()"
    command = [sys.executable, "-c", older, "run", "job.toml", "--out", "run", "--address", ray.address]
    environment = os.environ | {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=240)
    assert done.returncode == 1
    assert re.fullmatch(rf"Error: Cannot join .* Ray: {version('ray')} .* Ray: 2\.0\.1 .*\n", done.stderr), (
        done.stderr
    )


def test_a_wrong_token_or_port_gets_one_line(ray, small_table, tmp_path):
    wrong = {"RAY_AUTH_TOKEN": "not-the-token"}
    fit = ("fit", small_table, "--target", "y", "--out", tmp_path / "run", "--address")
    for done in (
        islands("jobs", "--address", ray.url, env=wrong),
        islands("jobs", "--address", ray.address),
        islands(*fit, ray.address, env=wrong),
        islands(*fit, ray.url.removeprefix("http://")),
    ):
        assert done.returncode == 1
        assert re.fullmatch(r"Error: .*127\.0\.0\.1.*\n", done.stderr), done.stderr
        assert "not-the-token" not in done.stderr


def test_a_driver_that_was_taken_for_dead_stops_writing(s3):
    store = Store("s3://islands/paused")
    with locked(store) as check:
        check()
        with pytest.raises(FileExistsError):
            store.create(store.names()[0], b"")
        store.create(".lock/00000001", b"")
        with pytest.raises(InputError, match="taken over"):
            check()


def test_storage_that_refuses_is_named(s3):
    with pytest.raises(InputError, match="no run"):
        RunFolder("s3://islands/absent").job()
    done = islands("show", "s3://islands/absent", env={"AWS_SECRET_ACCESS_KEY": "not-the-key"})
    assert done.returncode == 1
    assert re.fullmatch(r"Error: s3://islands/absent\S*: .*\n", done.stderr), done.stderr


def test_kills_of_every_kind_leave_the_front_as_it_would_have_been(ray, tmp_path):
    _, equal = fault_run(ray, KINDS, random.Random(0), tmp_path)
    assert equal


def test_local_ray_addresses_nothing_but_loopback(small_table, tmp_path):
    trace = [
        "strace",
        "-f",
        "--seccomp-bpf",
        "-e",
        "trace=connect,bind,sendto,sendmmsg",
        "-o",
        tmp_path / "trace",
    ]
    fit = ["fit", small_table, "--target", "y", "--out", tmp_path / "run", "--workers", "2", "--epochs", "2"]
    subprocess.run([*trace, *ISLANDS, *fit], check=True, timeout=240)
    calls = (tmp_path / "trace").read_text()
    hosts = set(re.findall(r'inet_(?:addr\(|pton\(AF_INET6, )"(?:::ffff:)?([^"]+)"', calls))
    assert "127.0.0.1" in hosts
    assert hosts <= {"127.0.0.1", "::1"}


def test_the_examples_of_the_operating_page(ray, small_table, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RAY_API_SERVER_ADDRESS", ray.url)
    shutil.copy(small_table, "table.csv")
    (tmp_path / "job.toml").write_text(examples("operating.md", "toml")[0])
    (commands,) = (block for block in examples("operating.md", "sh") if block.startswith("islands submit"))
    printed = [succeeds(*line.split()[1:]) for line in commands.splitlines()]
    assert printed[-1].count("\n") == 301
    exec(examples("operating.md", "python")[0], {})
    assert RunFolder("fetched").job().seed == 1
