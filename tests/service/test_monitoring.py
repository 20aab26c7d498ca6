import json
import os
import re
import subprocess
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import urlopen

import pytest
import yaml
from running_support import free_port, until

pytestmark = pytest.mark.services

DEPLOY = Path(__file__).parents[2] / "deploy"


def test_each_alert_fires_when_it_should_and_only_then():
    subprocess.run(["promtool", "check", "config", DEPLOY / "prometheus/prometheus.yml"], check=True)
    subprocess.run(["promtool", "test", "rules", Path(__file__).with_name("alert_cases.yml")], check=True)


def test_every_query_finds_data_in_a_real_job(start, ray, cluster, small_table, tmp_path):
    settings, address = (
        yaml.safe_load((DEPLOY / "prometheus/prometheus.yml").read_text()),
        f"127.0.0.1:{free_port()}",
    )
    settings["global"]["scrape_interval"] = "1s"
    settings["rule_files"] = [str(DEPLOY / "prometheus" / name) for name in settings["rule_files"]]
    settings["scrape_configs"][0]["static_configs"][0]["targets"] = [ray.metrics]
    (tmp_path / "prometheus.yml").write_text(yaml.safe_dump(settings))

    def query(expression):
        return json.load(urlopen(f"http://{address}/api/v1/query?{urlencode({'query': expression})}"))[
            "data"
        ]["result"]

    name = cluster.submit({"table": str(small_table), "target": "y", "time": "10m"})
    flags = [f"--config.file={tmp_path}/prometheus.yml", f"--storage.tsdb.path={tmp_path}/data"]
    start(["prometheus", *flags, f"--web.listen-address={address}"], lambda: query("up == 1"))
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
