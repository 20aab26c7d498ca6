"""Publishing a run's metrics, from before its job is checked until after its results are written."""

import logging
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING, NamedTuple

from fuzzycore.errors import InputError
from islands.service.metrics.monitor import Monitor, Publisher
from islands.service.runs.environment import seconds_for_scrape
from islands.service.runs.storage import Store

if TYPE_CHECKING:
    from islands.archipelago.coordinator import Coordinator

log = logging.getLogger(__name__)


class Monitoring(NamedTuple):
    """How a run's progress is reported while it lasts."""

    callback: Callable[["Coordinator"], None] | None = None  # is called after each epoch
    name: str | None = None  # the run's label in the metrics; unset, it comes from the folder
    metrics_port: int | None = None
    metrics_host: str | None = None


@contextmanager
def monitored(out: str, address: str | None, monitoring: Monitoring) -> Iterator[Monitor]:
    """Publish a run's metrics while the block lasts: to the cluster at `address`, and at a local port if one is set.

    The cluster is joined first and left last, so that its metrics show a failure at any point.
    """
    monitor, publishers = Monitor(monitoring.name or _label(out)), list[Publisher]()
    wait = seconds_for_scrape()
    with ExitStack() as stack:
        if address:
            from islands.archipelago.runtimes.ray.session import session

            stack.enter_context(session(address, 0))
            from islands.service.metrics.cluster import ClusterPublisher

            publishers.append(ClusterPublisher())
            stack.callback(lambda: time.sleep(wait if monitor.state == "failed" else 0))
        if monitoring.metrics_port is not None:
            from islands.service.metrics.collector import RunCollector, serve

            collector = RunCollector(is_local=True)
            publishers.append(collector.publish)
        with monitor.publishing(publishers):
            if monitoring.metrics_port is not None:
                server = stack.enter_context(
                    serve(collector, monitoring.metrics_host, monitoring.metrics_port)
                )
                stack.callback(server.shutdown)
                log.info("Serving metrics at http://%s:%d/metrics", *server.server_address[:2])
            yield monitor


@contextmanager
def reporting_refusal(out: str, address: str | None, name: str | None = None) -> Iterator[None]:
    """Mark the run as failed in the cluster's metrics if the block raises. For the steps before `monitored`."""
    try:
        yield
    except Exception:
        # The job's own error is the one to show, even if the cluster cannot be told.
        with suppress(InputError), monitored(out, address, Monitoring(name=name)) as monitor:
            monitor.state = "failed"
        raise


def _label(out: str) -> str:
    """The `run` label of the metrics: the folder's name and a hash of its path."""
    try:
        root = Store(out).root
    except InputError:  # Such a folder is refused later, and its name may hold a key.
        return "refused"
    return f"{root.rpartition('/')[2][:48]}-{zlib.crc32(root.encode()):08x}"
