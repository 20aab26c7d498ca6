"""A run's counts and times: for Prometheus while it lasts, and for metrics.json at its end."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from datetime import date
from typing import TYPE_CHECKING, Any

from islands.service.metrics.snapshot import Snapshot

if TYPE_CHECKING:
    from islands.archipelago.driver import Driver
    from islands.service.runs.checkpoints import Checkpoints

Publisher = Callable[[Snapshot], None]

_INTERVAL_SECONDS = 1


class Monitor:
    """Takes snapshots of one run. Until `watch` or `count` has been called, they hold only its state."""

    def __init__(self, run: str) -> None:
        self.run, self.state = run, "starting"
        self._watched: tuple[Driver, Checkpoints] | None = None
        self._epoch, self._advanced = 0, time.monotonic()
        self._counts: dict[str, float] = {}

    def count(self, members: int, workers: int) -> None:
        """Report on a study, in which each member that ends counts as an epoch."""
        if members != self._epoch:
            self._epoch, self._advanced = members, time.monotonic()
        self._counts, self.state = {"epoch": members, "workers": workers}, "running"

    def watch(self, driver: "Driver", checkpoints: "Checkpoints") -> None:
        self._watched, self.state = (driver, checkpoints), "running"

    @contextmanager
    def publishing(self, publishers: Sequence[Publisher]) -> Iterator[None]:
        """Publish a snapshot every second while the block lasts. A thread does it, so a search that hangs shows."""
        ended = threading.Event()

        def publish_until_ended() -> None:
            last = False
            while not last:
                last = ended.is_set()
                for publish in publishers:
                    publish(self._snapshot())
                ended.wait(_INTERVAL_SECONDS)

        thread = threading.Thread(target=publish_until_ended, daemon=True)
        thread.start()
        try:
            yield
        except BaseException as error:
            self.state = "failed" if isinstance(error, Exception) else "stopped"
            raise
        finally:
            ended.set()
            thread.join()

    def _snapshot(self) -> Snapshot:
        now = time.monotonic()
        if not self._watched:
            return Snapshot(self.run, self.state, {"epoch_age": now - self._advanced} | self._counts, {}, [])
        driver, checkpoints = self._watched
        coordinator = driver.coordinator
        if coordinator.epoch != self._epoch:
            self._epoch, self._advanced = coordinator.epoch, now
        values = {
            "epoch": self._epoch,
            "workers": driver.workers,
            "epoch_age": now - self._advanced,
            "checkpoint_age": now - checkpoints.written,
            "checkpoint_seconds": driver.statistics.checkpoint_seconds,
        }
        best = {}
        for latest in coordinator.state.history[-1:]:
            values |= {"size": latest.size, "hypervolume": latest.hypervolume}
            best = dict(zip(coordinator.task.objectives, latest.best, strict=False))
        return Snapshot(self.run, self.state, values, best, _islands(driver))


def final_metrics(driver: "Driver", state: str) -> dict[str, Any]:
    """The search's part of metrics.json."""
    coordinator, statistics = driver.coordinator, driver.statistics
    return {
        "state": state,
        "date": date.today().isoformat(),
        "seconds": statistics.seconds,
        "checkpoints": statistics.checkpoints,
        "checkpoint_seconds": statistics.checkpoint_seconds,
        "objectives": coordinator.task.objectives,
        "epochs": [epoch._asdict() for epoch in coordinator.state.history],
        "islands": _islands(driver),
    } | ({"test_runs": task.test_runs} if hasattr(task := coordinator.task, "test_runs") else {})


def _islands(driver: "Driver") -> list[dict[str, Any]]:
    state, islands = driver.coordinator.state, driver.coordinator.islands
    held, shares = Counter[int](), {}
    for archive in state.archives:
        counts = Counter(archive.origins.tolist())
        held.update(counts)
        shares.update({number: count / len(archive.origins) for number, count in counts.items()})
    return [
        island._asdict()
        | asdict(statistics)
        | {
            "in_archive": held[number],
            "share": shares.get(number, 0.0),
            "restarts": driver.statistics.restarts.get(number, 0),
        }
        for number, (island, statistics) in enumerate(zip(islands, state.island_statistics, strict=True))
    ]
