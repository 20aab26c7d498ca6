"""What the tests of runs and of the service share."""

import os
import re
import socket
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import numpy as np
import polars as pl
from prometheus_client.parser import text_string_to_metric_families

from islands.service.runs.monitoring import Monitoring
from islands.service.runs.storage import Store

MISHAPS = Path(__file__).with_name("mishaps.py")
ISLANDS = [sys.executable, "-m", "islands"]


def write_table(path, rows=300):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(rows, 6)).round(3)
    score = x[:, 0] + x[:, 1] * x[:, 2] + np.sin(2 * x[:, 3]) + rng.normal(0, 0.3, rows)
    pl.DataFrame(x, list("abcdef")).with_columns(y=np.where(score > 0, "keep", "scrap")).write_csv(path)
    return path


def results(run):
    """The files that equal runs must have equal."""
    store = Store(run)
    models = [name for name in store.names("models") if name.endswith(".json")]
    return {name: store.read(name) for name in ["front.csv", *models, *["model.json"] * bool(models)]}


def everything(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def at_epoch(number, action):
    return Monitoring(lambda coordinator: coordinator.epoch == number and action())


def until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s in vain"
        time.sleep(0.05)
    return found


def islands(*arguments, env=None, cwd=None):
    command, environment = [*ISLANDS, *map(str, arguments)], os.environ | (env or {})
    return subprocess.run(command, env=environment, cwd=cwd, capture_output=True, text=True, timeout=240)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def samples(text, name, **labels):
    """The values of a metric in a scrape, for the series that have these labels."""
    return [
        sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
        if sample.name == name and labels.items() <= sample.labels.items()
    ]


def examples(page, language):
    text = (Path(__file__).parents[2] / "docs" / page).read_text()
    return [textwrap.dedent(block) for block in re.findall(rf"```{language}\n(.*?)```", text, re.S)]
