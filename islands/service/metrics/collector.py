"""The latest snapshot of each run, as Prometheus metrics."""

import time
from collections.abc import Iterator, Sequence
from typing import Any
from wsgiref.simple_server import WSGIServer

from prometheus_client import CollectorRegistry, Metric, start_http_server
from prometheus_client.registry import Collector

from fuzzycore.errors import InputError
from islands.archipelago.roles import role_of
from islands.service.metrics.snapshot import Snapshot

_LOOPBACK = "127.0.0.1"
STATES = ("starting", "running", "finished", "stopped", "failed", "lost")
# A run that has been silent for this long is lost: a driver that was killed cannot say so.
_LOST_SECONDS = 30
# A run stays for this long after its last snapshot, so that even the shortest is scraped.
_KEPT_SECONDS = 15 * 60
_MOST_ENDED = 100


# The key of each value in a snapshot, the name of its metric, and its help.
_OF_RUNS = (
    ("epoch", "epoch", "Epochs merged so far."),
    ("size", "archive_size", "Members of the archive."),
    (
        "hypervolume",
        "hypervolume",
        "The archive's hypervolume, as a share of the first epoch's bounding box.",
    ),
    ("workers", "workers", "Workers that are up."),
    ("epoch_age", "epoch_age_seconds", "Time since the last epoch, or since the start."),
    ("checkpoint_age", "checkpoint_age_seconds", "Time since the last checkpoint, or since the start."),
    ("checkpoint_seconds", "checkpoint_seconds_total", "Time spent writing checkpoints."),
)
_OF_ISLANDS = (
    ("evaluations", "evaluations_total", "Candidates scored."),
    ("last_seconds", "epoch_seconds", "How long the last epoch took."),
    ("sent", "migrants_sent_total", "Migrants sent."),
    ("accepted", "migrants_accepted_total", "Migrants that joined the population."),
    ("share", "archive_share", "The share of its search's archive that this island found."),
    ("restarts", "restarts_total", "Epochs begun again because a worker was lost."),
)


class RunCollector(Collector):
    def __init__(self, is_local: bool = False) -> None:
        """`is_local` says that a single run serves these metrics itself, so that they end with it."""
        self._is_local = is_local
        self._snapshots: dict[str, tuple[float, Snapshot]] = {}

    def publish(self, snapshot: Snapshot) -> None:
        # The dict is replaced and never changed, since scrapes read it from other threads.
        self._snapshots = {kept.run: (arrived, kept) for arrived, kept in self._kept()} | {
            snapshot.run: (time.monotonic(), snapshot)
        }

    def collect(self) -> Iterator[Metric]:
        snapshots = [snapshot for _, snapshot in self._kept()]
        states = [
            ({"run": snapshot.run, "state": state}, state == snapshot.state)
            for snapshot in snapshots
            for state in STATES
        ]
        yield _metric("run_state", "1 for the state that the run is in.", states)
        local = [({"run": snapshot.run}, self._is_local) for snapshot in snapshots]
        yield _metric(
            "run_local", "1 if the run serves these metrics itself, so that they end with it.", local
        )
        for key, name, text in _OF_RUNS:
            known = [snapshot for snapshot in snapshots if key in snapshot.values]
            yield _metric(f"run_{name}", text, [({"run": each.run}, each.values[key]) for each in known])
        best = [
            ({"run": snapshot.run, "objective": objective}, value)
            for snapshot in snapshots
            for objective, value in snapshot.best.items()
        ]
        yield _metric("run_best", "The least value of each objective in the archive.", best)
        islands = [
            (_labels(snapshot.run, number, island), island)
            for snapshot in snapshots
            for number, island in enumerate(snapshot.islands)
        ]
        for key, name, text in _OF_ISLANDS:
            yield _metric(f"island_{name}", text, [(labels, island[key]) for labels, island in islands])

    def _kept(self) -> list[tuple[float, Snapshot]]:
        """The snapshots to serve, each with the time that it arrived: all live runs, and those that ended lately."""
        now, live, ended = time.monotonic(), [], []
        for arrived, snapshot in sorted(self._snapshots.values(), key=lambda entry: entry[0]):
            going = snapshot.state in ("starting", "running")
            if going and now - arrived < _LOST_SECONDS:
                live.append((arrived, snapshot))
            elif now - arrived < _KEPT_SECONDS:
                ended.append((arrived, snapshot._replace(state="lost") if going else snapshot))
        return live + ended[-_MOST_ENDED:]


def serve(collector: RunCollector, host: str | None, port: int) -> WSGIServer:
    """Serve the metrics from a thread, on loopback unless `host` names another address."""
    registry, host = CollectorRegistry(), host or _LOOPBACK
    registry.register(collector)
    try:
        return start_http_server(port, host, registry)[0]
    except OSError as error:
        raise InputError(f"Cannot serve metrics on {host}:{port}: {error.strerror}.") from None


def _labels(run: str, number: int, island: dict[str, Any]) -> dict[str, str]:
    role = role_of(island["search"])
    return {"run": run, "island": str(number), "algorithm": island["algorithm"], "role": role}


def _metric(name: str, text: str, samples: Sequence[tuple[dict[str, str], float]]) -> Metric:
    kind = "counter" if name.endswith("_total") else "gauge"
    metric = Metric(f"islands_{name.removesuffix('_total')}", text, kind)
    for labels, value in samples:
        metric.add_sample(f"islands_{name}", labels, float(value))
    return metric
