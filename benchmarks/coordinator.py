"""What the coordinator costs as islands are added, what checkpoints cost, and what a second worker gains.

    python benchmarks/coordinator.py [scale] [slow] [checkpoints] [workers]

`workers` takes a minute and a half, and the others under a minute together.
"""

import heapq
import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.datasets import make_classification

from islands import RunFolder, run_job
from islands.job import Job, make_job
from islands.runtimes.runtime import InProcess
from islands.runtimes.stopping import Stop
from islands.search.coordinator import Coordinator
from islands.search.driver import Driver, Ledger, search
from islands.search.messages import Order, Outcome, decode, encode, pack, unpack
from islands.tasks import load_task

LARGE_ROWS = 100_000


def job_on(folder: Path, rows: int, **options: object) -> Job:
    X, y = make_classification(rows, 20, n_informative=8, n_clusters_per_class=4, random_state=0)
    pl.DataFrame(X).with_columns(y=np.where(y, "yes", "no")).write_parquet(path := folder / f"{rows}.parquet")
    return make_job({"table": str(path), "target": "y", "folds": 1, "workers": 1} | options)


def print_table(header: list[str], rows: list[list[object]]) -> None:
    for row in [header, ["---"] * len(header), *rows]:
        print("|", " | ".join(map(str, row)), "|")
    print(flush=True)


class Replay:
    """Stands in for many workers. It answers with the outcomes of a real search."""

    workers = 1

    def __init__(self, outcomes: dict[tuple[int, int], Outcome]) -> None:
        self._outcomes, self._islands = outcomes, 1 + max(island for island, _ in outcomes)
        self._due: list[tuple[float, bytes]] = []
        self.bytes, self.seconds, self.clock = 0, 0.0, 0.0
        self.delays: dict[tuple[int, int], float] = {}  # in epochs, by island and epoch

    def has_room(self) -> bool:
        return True

    def submit(self, packed: bytes) -> None:
        began, order = time.process_time(), Order(*decode(packed))
        real = self._outcomes[order.island % self._islands, order.epoch]
        # Copies with equal scores would all lose to the first, which would flatter the coordinator.
        found, stage = unpack(real.found)
        found.objectives[:, 0] *= np.random.default_rng(order.island).normal(1, 1e-3, found.size)
        outcome = encode(real._replace(island=order.island, found=pack(found, stage)))
        heapq.heappush(self._due, (self.clock + 1 + self.delays.get((order.island, order.epoch), 0), outcome))
        self.bytes += len(packed) + len(outcome)
        self.seconds += time.process_time() - began

    def collect(self) -> bytes:
        self.clock, outcome = heapq.heappop(self._due)
        return outcome


def recorded(job: Job) -> dict[tuple[int, int], Outcome]:
    outcomes = {}

    class Recorder(InProcess):
        def collect(self) -> bytes | None:
            if packed := super().collect():
                outcome = Outcome(*decode(packed))
                outcomes[outcome.island, outcome.epoch] = outcome
            return packed

    task = load_task(job)
    task.prepare()
    Driver(Coordinator(job, task), Ledger(), Stop(), None).drive(Recorder(task))
    return outcomes


def replayed(job: Job, replay: Replay, **changes: int) -> float:
    """The driver's own CPU seconds."""
    job = job.model_copy(update=changes)
    driver, began = Driver(Coordinator(job, load_task(job)), Ledger(), Stop(), None), time.process_time()
    driver.drive(replay)
    return time.process_time() - began - replay.seconds


def ray_seconds(count: int, size: int) -> float:
    """The driver's CPU seconds for sending `count` orders to real actors and taking their outcomes back."""
    from unittest.mock import patch

    from islands.runtimes.ray.session import session

    with session(None, 2):
        import ray

        from islands.runtimes.ray import actors

        class Echo:
            def __init__(self, task: None) -> None: ...

            def run(self, order: bytes) -> bytes:
                return order

        with patch.object(actors, "_Actor", ray.remote(num_cpus=1)(Echo)):
            pool = actors.Actors(None, 2, shared=False)
            while pool.workers < 2:
                pool.collect()
            began, sent, received = time.process_time(), 0, 0
            while received < count:
                while sent < count and pool.has_room():
                    pool.submit(bytes(size))
                    sent += 1
                received += pool.collect() is not None
            return time.process_time() - began


def scale(folder: Path) -> None:
    job = job_on(folder, LARGE_ROWS, epochs=(epochs := 6))
    outcomes, rows = recorded(job), []
    island = statistics.median(outcome.seconds for outcome in outcomes.values() if outcome.epoch)
    call = ray_seconds(2000, statistics.median_low(len(encode(each)) for each in outcomes.values())) / 2000
    for count in (8, 64, 256):
        own = replayed(job, replay := Replay(outcomes), islands=count) / epochs
        times = [f"{1000 * seconds:.1f}" for seconds in (own, call * count)]
        shares = [f"{seconds / island:.1%}" for seconds in (own, own + call * count)]
        rows.append([count, *times, f"{replay.bytes / epochs / 1e6:.2f}", *shares])
    print(f"For each epoch. One island's takes {island:.2f} s on {LARGE_ROWS:,} rows.\n")
    print_table(
        ["islands", "coordinator, ms", "Ray's calls, ms", "MB", "of an island's epoch", "with Ray's calls"],
        rows,
    )


def slow(folder: Path) -> None:
    """On a simulated clock. In each epoch, another of 64 islands takes twice as long."""
    job = job_on(folder, 2000, epochs=(epochs := 20))
    outcomes, rows = recorded(job), []
    for lag in (1, 2, 4):
        replay = Replay(outcomes)
        replay.delays = {(epoch * 7 % 64, epoch): 1.0 for epoch in range(epochs)}
        replayed(job, replay, islands=64, lag=lag)
        rows.append([lag, f"{replay.clock / epochs:.2f}"])
    print_table(["lag", "run time with a slow island in each epoch, against none"], rows)


def checkpoints(folder: Path) -> None:
    rows = []
    for count, table_rows in ((5, 1000), (64, 1000), (5, LARGE_ROWS)):
        run_job(job_on(folder, table_rows, islands=count, time=5), out := str(folder / "run"), overwrite=True)
        metrics = RunFolder(out).metrics()
        share, size = (
            metrics["checkpoint_seconds"] / metrics["seconds"],
            max(Path(out).glob("checkpoints/*")).stat().st_size,
        )
        rows.append(
            [
                count,
                f"{table_rows:,}",
                len(metrics["epochs"]),
                metrics["checkpoints"],
                size // 1000,
                f"{share:.1%}",
            ]
        )
    print_table(["islands", "rows", "epochs", "checkpoints", "kB", "share of run time"], rows)


def workers(folder: Path) -> None:
    """The epochs that one worker finishes in a minute are then given to two, Ray's start included."""
    job, seconds = job_on(folder, 20_000, time=60), []
    for count in (1, 2):
        coordinator = Coordinator(job, load_task(job))
        coordinator.task.prepare()
        began = time.perf_counter()
        search(coordinator)
        seconds.append([count, coordinator.epoch, time.perf_counter() - began])
        job = job.model_copy(update={"time": None, "epochs": coordinator.epoch, "workers": 2})
    rows = [
        [count, epochs, f"{taken:.1f}", f"{seconds[0][2] / taken:.2f}"] for count, epochs, taken in seconds
    ]
    print_table(["workers", "epochs", "seconds", "speed-up"], rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (scale, slow, checkpoints, workers)}
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or parts:
            parts[name](Path(scratch))
