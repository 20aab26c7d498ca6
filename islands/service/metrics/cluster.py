"""The metrics of all of a cluster's jobs, which its head serves at one port."""

import logging
import os

from fuzzycore.errors import InputError
from islands.archipelago.runtimes.ray.registry import HeadConnection
from islands.service.metrics.collector import RunCollector, serve
from islands.service.metrics.snapshot import Snapshot

log = logging.getLogger(__name__)

PORT = 9464


class ClusterMetrics:
    """Lives on the head, where it takes the snapshots of every job."""

    def __init__(self) -> None:
        self._collector, self._serving = RunCollector(), False

    def __call__(self, snapshot: Snapshot) -> str | None:
        """Returns why the metrics cannot be served, if they cannot."""
        self._collector.publish(snapshot)
        if not self._serving:
            host = os.environ.get("ISLANDS_METRICS_HOST")
            try:
                serve(self._collector, host, int(os.environ.get("ISLANDS_METRICS_PORT", PORT)))
            except InputError as error:
                return f"{error} Set ISLANDS_METRICS_PORT on the cluster's head."
            self._serving = True
        return None


class ClusterPublisher:
    """Sends a job's snapshots to the head. A problem there gives one warning, and never stops the search."""

    def __init__(self) -> None:
        self._head, self._has_warned = HeadConnection(ClusterMetrics), False

    def __call__(self, snapshot: Snapshot) -> None:
        try:
            problem = self._head.send(snapshot)
        except ConnectionError as error:
            problem = f"The cluster's metrics missed an update: {error}."
        if problem and not self._has_warned:
            log.warning(problem)
            self._has_warned = True
