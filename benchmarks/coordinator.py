"""What the coordinator costs as islands are added, what checkpoints cost, and what a second worker gains.

    python benchmarks/coordinator.py [scale] [slow] [checkpoints] [workers]

`workers` takes two minutes, and the others one together. With no part named, the tables go into the docs.
"""

import heapq
import pickle
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from pages import markdown, publish
from sklearn.datasets import make_classification

from islands import RunFolder, run_job
from islands.archipelago.coordinator import Coordinator
from islands.archipelago.driver import Driver, RunStatistics
from islands.archipelago.messages import EpochRequest, EpochResult, decode, encode, pack, unpack
from islands.archipelago.runtimes.ray.session import session
from islands.archipelago.runtimes.runtime import InProcess
from islands.archipelago.runtimes.stopping import StopRequest
from islands.service.job import Job, make_job
from islands.service.tasks.catalogue import load_task

LARGE_ROWS, LARGE_EPOCHS = 100_000, 10


def job_on(folder: Path, rows: int, **options: object) -> Job:
    X, y = make_classification(rows, 20, n_informative=8, n_clusters_per_class=4, random_state=0)
    pl.DataFrame(X).with_columns(y=np.where(y, "yes", "no")).write_parquet(path := folder / f"{rows}.parquet")
    return make_job({"table": str(path), "target": "y", "folds": 1, "workers": 1} | options)


def recorded(job: Job) -> list[list[EpochResult]]:
    """A real search's results, by epoch and island."""
    results: list[list[EpochResult]] = [[] for _ in range(job.epochs)]

    class Recorder(InProcess):
        def collect(self) -> EpochResult:
            result = super().collect()
            results[result.epoch].append(result)
            return result

    task = load_task(job)
    task.prepare()
    Driver(Coordinator(job.search_options, task), RunStatistics(), StopRequest(), None).drive(Recorder(task))
    return results


def multiplied(results: list[list[EpochResult]], count: int) -> dict[tuple[int, int], EpochResult]:
    """Results for `count` islands. Copies with equal scores would all lose to the first, so theirs are shaken."""
    copies = {}
    for epoch, real in enumerate(results):
        for island in range(count):
            found, stage = unpack((result := real[island % len(real)]).emigrants)
            found.objectives[:, 0] *= np.random.default_rng(island).normal(1, 1e-3, found.size)
            copies[island, epoch] = result._replace(island=island, emigrants=pack(found, stage))
    return copies


class Replay:
    """Stands in for a worker for each island. On its clock an epoch takes 1, plus any delay."""

    workers = 1

    def __init__(
        self, results: dict[tuple[int, int], EpochResult], delays: dict[tuple[int, int], float]
    ) -> None:
        self._results, self._delays = results, delays
        self._due: list[tuple[float, tuple[int, int]]] = []
        self.requests: list[EpochRequest] = []
        self.clock = 0.0

    def has_idle_worker(self) -> bool:
        return True

    def submit(self, request: EpochRequest) -> None:
        self.requests.append(request)
        key = request.island, request.epoch
        heapq.heappush(self._due, (self.clock + 1 + self._delays.get(key, 0), key))

    def collect(self) -> EpochResult:
        self.clock, key = heapq.heappop(self._due)
        return self._results[key]


class Replayer:
    """An actor that answers from a recording, which it gets in place of the task."""

    def __init__(self, hosted: bytes) -> None:
        self._answers = {key: encode(result) for key, result in pickle.loads(hosted)[0].items()}

    def ready(self) -> None: ...

    def run(self, request: bytes, *migrants: bytes) -> bytes:
        return self._answers[tuple(decode(request)[:2])]


class Alias:
    """One of the many workers that an actor stands for. Requests then go out together, as they would on a cluster."""

    def __init__(self, actor: Any) -> None:
        self.run = actor.run


def driving_seconds(job: Job, runtime: object, **changes: int) -> float:
    """The CPU time of this process, in all its threads, for each epoch."""
    job = job.model_copy(update=changes)
    driver = Driver(Coordinator(job.search_options, load_task(job)), RunStatistics(), StopRequest(), None)
    began = time.process_time()
    driver.drive(runtime)
    return (time.process_time() - began) / job.epochs


def scale(folder: Path) -> str:
    job, rows = job_on(folder, LARGE_ROWS, epochs=LARGE_EPOCHS), []
    real = recorded(job)
    epochs = [result.seconds for results in real for result in results]
    mean, median = statistics.mean(epochs), statistics.median(epochs)
    with session(None, 2):
        from islands.archipelago.runtimes.ray.actors import Actors

        class Replayers(Actors):
            worker_class = Replayer

        for count in (8, 64, 256):
            results = multiplied(real, count)
            own = driving_seconds(job, replay := Replay(results, {}), islands=count)
            actors = Replayers(results, [], 2, shared=False)
            while actors.workers < 2:
                actors.collect()
            both, actors._wanted = actors._idle, count
            actors._idle = [Alias(both[island % 2]) for island in range(count)]
            with_ray = driving_seconds(job, actors, islands=count)
            actors._idle = both
            actors.close()
            sent = sum(len(encode(message)) for message in [*replay.requests, *results.values()])
            shares = [f"{seconds / epoch:.1%}" for epoch in (mean, median) for seconds in (own, with_ray)]
            rows.append(
                [
                    count,
                    f"{sent / job.epochs / 1e6:.2f}",
                    f"{own * 1e3:.1f}",
                    f"{with_ray * 1e3:.1f}",
                    *shares,
                ]
            )
    header = ["islands", "MB", "coordinator, ms"]
    header += ["with Ray", "of an island's mean epoch", "with Ray", "of its median epoch", "with Ray"]
    about = f"One island's epoch takes {mean:.2f} s in the mean and {median:.2f} s in the median."
    return f"{markdown(header, rows)}\n\n{about}"


def slow(folder: Path) -> str:
    """In each epoch, another of 64 islands takes twice as long."""
    job, rows = job_on(folder, 2000, epochs=20), []
    results = multiplied(recorded(job), 64)
    for lag in (1, 2, 4):
        replay = Replay(results, {(epoch * 7 % 64, epoch): 1.0 for epoch in range(job.epochs)})
        driving_seconds(job, replay, islands=64, lag=lag)
        rows.append([lag, f"{replay.clock / job.epochs:.2f}"])
    return markdown(["`lag`", "run time, against that with no slow island"], rows)


def checkpoints(folder: Path) -> str:
    rows, out = [], folder / "run"
    for count, table_rows in ((5, 1000), (64, 1000), (5, LARGE_ROWS)):
        run_job(job_on(folder, table_rows, islands=count, time=4), str(out), overwrite=True)
        metrics, size = RunFolder(str(out)).metrics(), max(out.glob("checkpoints/*")).stat().st_size
        share = f"{metrics['checkpoint_seconds'] / metrics['seconds']:.1%}"
        rows.append(
            [count, f"{table_rows:,}", len(metrics["epochs"]), metrics["checkpoints"], size // 1000, share]
        )
    return markdown(["islands", "rows", "epochs", "checkpoints", "kB", "share of run time"], rows)


def workers(folder: Path) -> str:
    """The epochs that one worker finishes in a minute are then given to two. Time counts once a worker is up."""
    job, runs = job_on(folder, 20_000, time=60), []
    for count in (1, 2):
        driver = Driver(Coordinator(job.search_options, load_task(job)), RunStatistics(), StopRequest(), None)
        driver.coordinator.task.prepare()
        began = time.perf_counter()
        driver.search()
        runs.append((count, driver.coordinator.epoch, driver.statistics.seconds, time.perf_counter() - began))
        job = job.model_copy(update={"time": None, "epochs": driver.coordinator.epoch, "workers": 2})
    rows = [
        [count, epochs, f"{searching:.1f}", f"{runs[0][2] / searching:.2f}", f"{whole - searching:.1f}"]
        for count, epochs, searching, whole in runs
    ]
    return markdown(["workers", "epochs", "seconds of search", "speed-up", "start and stop, s"], rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (scale, slow, checkpoints, workers)}
    with tempfile.TemporaryDirectory() as scratch:
        tables = "\n\n".join(parts[name](Path(scratch)) for name in sys.argv[1:] or parts)
    if sys.argv[1:]:
        print(tables)
    else:
        publish("coordinator", tables)
