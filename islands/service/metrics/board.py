"""The latest report of each run, as Prometheus metrics."""

import time
from collections.abc import Iterator, Sequence
from typing import Any
from wsgiref.simple_server import WSGIServer

from prometheus_client import CollectorRegistry, Metric, start_http_server
from prometheus_client.registry import Collector

from fuzzycore.errors import InputError
from islands.service.metrics.report import Report

_LOOPBACK = "127.0.0.1"
STATES = ("starting", "running", "finished", "stopped", "failed", "lost")
# A driver that was killed cannot say so.
_LOST_SECONDS = 30
# A run stays for this long after its last report, so that even the shortest is scraped.
_KEPT_SECONDS = 15 * 60
_MOST_ENDED = 100


# The key of each figure in a report, the name of its metric, and its help.
_OF_RUNS = (
    ("epoch", "epoch", "Epochs merged so far."),
    ("size", "archive_size", "Members of the archive."),
    ("hypervolume", "hypervolume", "The archive's hypervolume, in the frame of the first epoch's."),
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


class Board(Collector):
    def __init__(self, is_local: bool = False) -> None:
        """A local board is served by its one run, and so goes silent when that ends."""
        self._is_local = is_local
        self._reports: dict[str, tuple[float, Report]] = {}

    def post(self, report: Report) -> None:
        # Replaced whole, since scrapes read it from other threads.
        self._reports = {kept.run: (heard, kept) for heard, kept in self._kept()} | {
            report.run: (time.monotonic(), report)
        }

    def collect(self) -> Iterator[Metric]:
        reports = [report for _, report in self._kept()]
        states = [
            ({"run": report.run, "state": state}, state == report.state)
            for report in reports
            for state in STATES
        ]
        yield _metric("run_state", "1 for the state that the run is in.", states)
        local = [({"run": report.run}, self._is_local) for report in reports]
        yield _metric(
            "run_local", "1 if the run serves these metrics itself, so that they end with it.", local
        )
        for key, name, text in _OF_RUNS:
            known = [report for report in reports if key in report.figures]
            yield _metric(f"run_{name}", text, [({"run": each.run}, each.figures[key]) for each in known])
        best = [
            ({"run": report.run, "objective": objective}, value)
            for report in reports
            for objective, value in report.best.items()
        ]
        yield _metric("run_best", "The least value of each objective in the archive.", best)
        islands = [
            (_labels(report.run, number, island), island)
            for report in reports
            for number, island in enumerate(report.islands)
        ]
        for key, name, text in _OF_ISLANDS:
            yield _metric(f"island_{name}", text, [(labels, island[key]) for labels, island in islands])

    def _kept(self) -> list[tuple[float, Report]]:
        now, live, ended = time.monotonic(), [], []
        for heard, report in sorted(self._reports.values(), key=lambda entry: entry[0]):
            going = report.state in ("starting", "running")
            if going and now - heard < _LOST_SECONDS:
                live.append((heard, report))
            elif now - heard < _KEPT_SECONDS:
                ended.append((heard, report._replace(state="lost") if going else report))
        return live + ended[-_MOST_ENDED:]


def serve(board: Board, host: str | None, port: int) -> WSGIServer:
    registry, host = CollectorRegistry(), host or _LOOPBACK
    registry.register(board)
    try:
        return start_http_server(port, host, registry)[0]
    except OSError as error:
        raise InputError(f"Cannot serve metrics on {host}:{port}: {error.strerror}.") from None


def _labels(run: str, number: int, island: dict[str, Any]) -> dict[str, str]:
    role = "validation" if island["search"] else "search"
    return {"run": run, "island": str(number), "algorithm": island["algorithm"], "role": role}


def _metric(name: str, text: str, samples: Sequence[tuple[dict[str, str], float]]) -> Metric:
    kind = "counter" if name.endswith("_total") else "gauge"
    metric = Metric(f"islands_{name.removesuffix('_total')}", text, kind)
    for labels, value in samples:
        metric.add_sample(f"islands_{name}", labels, float(value))
    return metric
