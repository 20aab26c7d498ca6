import json
import os
import re
import subprocess
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import urlopen

import pytest
import yaml
from ray_cluster import ray_cluster
from running_support import free_port, islands, until

pytestmark = pytest.mark.services

DEPLOY = Path(__file__).parents[2] / "deploy"


def test_each_alert_fires_when_it_should_and_only_then():
    subprocess.run(["promtool", "check", "config", DEPLOY / "prometheus/prometheus.yml"], check=True)
    subprocess.run(["promtool", "test", "rules", Path(__file__).with_name("alert_cases.yml")], check=True)


@pytest.fixture
def prometheus(start, tmp_path):
    """Starts Prometheus with the project's settings for one head, and gives a function that queries it."""

    def started(target):
        settings = yaml.safe_load((DEPLOY / "prometheus/prometheus.yml").read_text())
        address = f"127.0.0.1:{free_port()}"
        settings["global"] |= {"scrape_interval": "1s", "evaluation_interval": "1s"}
        settings["rule_files"] = [str(DEPLOY / "prometheus" / name) for name in settings["rule_files"]]
        settings["scrape_configs"][0]["static_configs"][0]["targets"] = [target]
        (tmp_path / "prometheus.yml").write_text(yaml.safe_dump(settings))

        def query(expression):
            answer = urlopen(f"http://{address}/api/v1/query?{urlencode({'query': expression})}")
            return json.load(answer)["data"]["result"]

        flags = [f"--config.file={tmp_path}/prometheus.yml", f"--storage.tsdb.path={tmp_path}/data"]
        start(["prometheus", *flags, f"--web.listen-address={address}"], lambda: query("up"))
        return query

    return started


def test_a_refused_job_and_a_lost_head_raise_the_alert_and_an_unused_cluster_does_not(prometheus, tmp_path):
    """An alert is pending here. promtool's cases show that it fires two minutes later."""

    def alerts():
        return {(each["metric"]["alertname"], each["metric"].get("run")) for each in query("ALERTS")}

    def submit(name, *flags):
        words = ("submit", tmp_path / "job.toml", "--name", name, "--address", own.url, *flags)
        assert islands(*words, env=own.environment).returncode == 0

    (tmp_path / "job.toml").write_text('problem = "pygmo:zdt"\nworkers = 1\n')
    with ray_cluster({}) as own:
        query = prometheus(own.metrics)
        until(lambda: query("count_over_time(up[1m]) > 3"))
        assert alerts() == set()
        submit("done", "--epochs", 1, "--follow")
        submit("refused", "--out", "done", "--seed", 1)
        submit("long", "--time", "10m")
        until(lambda: query('islands_run_state{run="long", state="running"} == 1') and alerts())
        assert alerts() == {("IslandsJobDied", "refused")}
    until(lambda: len(alerts()) > 1)
    assert alerts() == {("IslandsJobDied", "refused"), ("IslandsJobDied", "long")}


def test_every_query_finds_data_in_a_real_job(prometheus, ray, cluster, small_table):
    name = cluster.submit({"table": str(small_table), "target": "y", "time": "10m"})
    query = prometheus(ray.metrics)
    until(lambda: query(f'changes(islands_run_hypervolume{{run="{name}"}}[1m]) > 0'))

    dashboard = json.loads((DEPLOY / "grafana/islands.json").read_text())
    queries = [target["expr"] for panel in dashboard["panels"] for target in panel.get("targets", [])]
    queries += re.findall(
        r"label_values\((.*), \w+\)$",
        "\n".join(each["query"] for each in dashboard["templating"]["list"]),
        re.M,
    )
    queries += re.findall(r"islands_\w+", (DEPLOY / "prometheus/alerts.yml").read_text())
    values = {"run": name, "objective": ".*", "__rate_interval": "1m", "__range": "5m"}
    # Without its fallback to zero, which would hide a query that finds nothing.
    filled = [
        re.sub(r"\$(\w+)", lambda match: values[match[1]], each.removesuffix(" or vector(0)"))
        for each in queries
    ]
    empty = [each for each in filled if not query(each)]
    cluster.stop(name)
    assert len(filled) > 25
    assert empty == []
    assert query("up == 1")
    subprocess.run(
        ["promtool", "check", "metrics"], input=urlopen(f"http://{ray.metrics}/metrics").read(), check=True
    )


def test_the_compose_file_is_valid_and_publishes_on_loopback_only():
    command = ["docker-compose", "-f", DEPLOY / "compose.yaml", "config", "--format", "json"]
    keys = {"RAY_AUTH_TOKEN": "a", "GRAFANA_PASSWORD": "b"}
    services = json.loads(subprocess.check_output(command, env=os.environ | keys))["services"].values()
    assert {port["host_ip"] for service in services for port in service.get("ports", [])} == {"127.0.0.1"}
    mounts = [
        mount for service in services for mount in service.get("volumes", []) if mount["type"] == "bind"
    ]
    assert mounts
    assert all(Path(mount["source"]).exists() for mount in mounts)
    assert subprocess.run(
        command, env=os.environ | keys | {"RAY_AUTH_TOKEN": ""}, capture_output=True
    ).returncode
