"""One actor on a cluster's head that outlives jobs. It serves their metrics and settles their shares."""

import logging
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import ray

from fuzzycore.errors import InputError
from islands.archipelago.runtimes.sharing import CpuShares
from islands.service.metrics.board import Board, serve
from islands.service.metrics.report import Report

log = logging.getLogger(__name__)

PORT = 9464
_ASKING_SECONDS = 1
_ANSWER_SECONDS = 15


@ray.remote(num_cpus=0, max_restarts=-1, resources={"node:__internal_head__": 0.001})
class Registry:
    def __init__(self) -> None:
        self._board, self._shares, self._serving = Board(), CpuShares(), False

    def post(self, report: Report) -> str | None:
        """Returns why the metrics cannot be served, if they cannot."""
        self._board.post(report)
        if not self._serving:
            host = os.environ.get("ISLANDS_METRICS_HOST")
            try:
                serve(self._board, host, int(os.environ.get("ISLANDS_METRICS_PORT", PORT)))
            except InputError as error:
                return f"{error} Set ISLANDS_METRICS_PORT on the cluster's head."
            self._serving = True
        return None

    def allowed(self, job: str, wanted: int, held: int) -> int:
        return self._shares.allowed(job, wanted, held, int(ray.cluster_resources().get("CPU", 0)))


def _registry() -> Any:
    options = {"name": "registry", "namespace": "fuzzy-islands", "lifetime": "detached"}
    return Registry.options(get_if_exists=True, **options).remote()  # type: ignore[attr-defined]


class Poster:
    """Sends a job's reports to the registry. A search never fails because its metrics do."""

    def __init__(self) -> None:
        self._registry, self._said = _registry(), False

    def __call__(self, report: Report) -> None:
        try:
            problem = ray.get(self._registry.post.remote(report), timeout=_ANSWER_SECONDS)
        except ray.exceptions.RayError as error:
            problem = f"The cluster's metrics missed a report: {type(error).__name__}."
            self._registry = _registry()
        if problem and not self._said:
            log.warning(problem)
            self._said = True


class Share:
    """A job's part of the cluster, kept up to date without ever waiting for an answer."""

    def __init__(self, wanted: int) -> None:
        self._registry, self._job = _registry(), ray.get_runtime_context().get_job_id()
        self._wanted = self._allowed = wanted
        self._question: ray.ObjectRef | None = None
        self._ask_at = 0.0

    def allowed(self, held: int) -> int:
        if self._question is None:
            if time.monotonic() >= self._ask_at:
                self._question = self._registry.allowed.remote(self._job, self._wanted, held)
        elif ray.wait([self._question], timeout=0)[0]:
            try:
                self._allowed = ray.get(self._question)
            except ray.exceptions.RayError:
                self._registry, self._allowed = _registry(), self._wanted
            self._question, self._ask_at = None, time.monotonic() + _ASKING_SECONDS
        return self._allowed

    def leave(self) -> None:
        with suppress(ray.exceptions.RayError):
            ray.get(self._registry.allowed.remote(self._job, 0, 0), timeout=1)


@contextmanager
def claiming(cpus: int) -> Iterator[None]:
    """Other jobs make room while the block lasts. The claim then lapses by itself, since another often follows."""
    share, ended = Share(cpus), threading.Event()

    def claim() -> None:
        while not ended.wait(_ASKING_SECONDS / 2):
            share.allowed(held=0)

    thread = threading.Thread(target=claim, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
