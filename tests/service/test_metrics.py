import time
from urllib.request import urlopen

import psutil
import pytest
from prometheus_client import CollectorRegistry, generate_latest
from running_support import free_port, samples, until

from islands import RunFolder, run_job
from islands.service.metrics.collector import RunCollector
from islands.service.metrics.snapshot import Snapshot
from islands.service.runs.monitoring import Monitoring


def test_a_local_run_serves_on_loopback_and_writes_its_last_counts(job, tmp_path):
    port, seen = free_port(), {}

    def scrape():
        text = urlopen(f"http://127.0.0.1:{port}/metrics").read().decode()
        return samples(text, "islands_run_epoch", run="trial") == [4] and text

    def watch(coordinator):
        if coordinator.epoch == 4:
            seen["text"] = until(scrape)
            listening = [found for found in psutil.Process().net_connections() if found.status == "LISTEN"]
            seen["hosts"] = [found.laddr.ip for found in listening if found.laddr.port == port]

    run_job(job(), tmp_path, monitoring=Monitoring(watch, "trial", port))
    text, final = seen["text"], RunFolder(tmp_path).metrics()
    last, islands = final["epochs"][-1], final["islands"]
    assert seen["hosts"] == ["127.0.0.1"]
    assert samples(text, "islands_run_state", state="running") == [1]
    assert samples(text, "islands_run_local") == [1]
    assert samples(text, "islands_run_archive_size") == [last["size"]]
    assert samples(text, "islands_run_hypervolume") == [last["hypervolume"]]
    assert samples(text, "islands_run_best", objective=final["objectives"][0]) == last["best"][:1]
    assert samples(text, "islands_island_evaluations_total") == [island["evaluations"] for island in islands]
    assert sum(samples(text, "islands_island_archive_share", role="search")) == pytest.approx(1)
    accepted = sum(samples(text, "islands_island_migrants_accepted_total"))
    assert 0 < accepted == sum(island["accepted"] for island in islands)
    assert (final["state"], len(final["epochs"])) == ("finished", 4)
    with pytest.raises(OSError, match="refused"):
        scrape()


def test_the_collector_keeps_ended_runs_for_a_while_and_notices_silent_ones(monkeypatch):
    shown, registry, start = RunCollector(), CollectorRegistry(), time.monotonic()
    registry.register(shown)

    def counts(after):
        monkeypatch.setattr(time, "monotonic", lambda: start + after)
        text = generate_latest(registry).decode()
        return [
            sum(samples(text, "islands_run_state", state=state)) for state in ("running", "lost", "finished")
        ]

    for number in range(150):
        shown.publish(Snapshot(f"short-{number}", "finished", {}, {}, []))
    shown.publish(Snapshot('a "killed"\none', "running", {}, {}, []))
    assert counts(after=10) == [1, 0, 100]
    assert counts(after=60) == [0, 1, 99]
    assert counts(after=1000) == [0, 0, 0]
