"""Where a study's members run: in processes on this machine, or in the tasks of a Ray cluster."""

from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Protocol

from fuzzycore.cpus import usable_cpus
from islands.archipelago.runtimes.processes import Processes
from islands.service.studies.member import MemberRequest, packed, run_member


class Workers(Protocol):
    @property
    def workers(self) -> int:
        """How many may be at work."""

    def capacity(self) -> int:
        """How many members to keep under way."""

    def submit(self, request: MemberRequest, /) -> Future:
        """The future gives a MemberOutcome, or raises WorkerLost."""

    def close(self) -> None: ...


@contextmanager
def started_workers(count: int | None, members: int, on_cluster: bool) -> Iterator[Workers]:
    """With no `count`, there is a worker for each CPU. The caller has joined the cluster, if there is one."""
    workers: Workers
    if on_cluster:
        workers = _ClusterWorkers(min(count or members, members))
    else:
        workers = Processes(run_member, min(count or usable_cpus(), members))
    with closing(workers):
        yield workers


class _ClusterWorkers:
    """Sends the driver's local files along with the members that read them."""

    def __init__(self, wanted: int) -> None:
        from islands.archipelago.runtimes.ray.calls import RemoteCalls

        calls = self._calls = RemoteCalls(run_member, wanted)
        self._stored = cache(lambda path: calls.stored(packed(path)))

    @property
    def workers(self) -> int:
        return self._calls.workers

    def capacity(self) -> int:
        return self._calls.capacity()

    def submit(self, request: MemberRequest) -> Future:
        local = {
            key: path for key, path in request.copies.items() if "://" not in path and Path(path).exists()
        }
        return self._calls.submit(request, **{key: self._stored(path) for key, path in local.items()})

    def close(self) -> None:
        self._calls.close()
