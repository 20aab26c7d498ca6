"""What a submitted job runs on the cluster: `python -m islands.service.cluster.entry search | send`."""

import json
import os
import shutil
import tempfile
from contextlib import chdir
from importlib.metadata import version
from pathlib import Path

import typer

from fuzzycore.errors import InputError
from islands.service.cluster.fetching import log_line, run_files
from islands.service.console.program import run_program

app = typer.Typer(pretty_exceptions_enable=False)


@app.command()
def search() -> None:
    """Run the job that was uploaded into the working folder."""
    # Where nodes share a machine, each one that joins the job deletes the working folder and unpacks it anew.
    with tempfile.TemporaryDirectory() as own, chdir(shutil.copytree(".", own, dirs_exist_ok=True)):
        _search()


def _search() -> None:
    from islands.service.cluster.upload import REQUEST, VERSION
    from islands.service.console.display import search_and_print
    from islands.service.job import make_job
    from islands.service.runs.monitoring import Monitoring, reporting_refusal
    from islands.service.runs.running import run_job

    request = json.loads(Path(REQUEST).read_bytes())
    out = _located(request["out"])
    with reporting_refusal(out, "auto", request["name"]):
        if request["version"] != VERSION:
            raise InputError(
                f"The job was sent in format version {request['version']}, and the cluster's fuzzy-islands "
                f"{version('fuzzy-islands')} reads {VERSION}. Install the same release on both."
            )
        job = make_job(request["job"] | {"address": "auto"})
    search_and_print(
        lambda callback: run_job(
            job,
            out,
            request["overwrite"],
            request["resume"],
            Monitoring(callback, request["name"]),
            request["copies"],
            request["id"],
        ),
        out,
    )


@app.command()
def send(out: str, submission: str) -> None:
    """Print a run's files to the log, from which `Cluster.fetch` reads them."""
    print(log_line(run_files(_located(out), submission)))


def _located(out: str) -> str:
    """The run folder's location. A relative path goes under ISLANDS_RUNS, since Ray deletes a job's working folder."""
    if "://" in out or out.startswith(("/", "~")):
        return out
    return f"{os.environ.get('ISLANDS_RUNS', '~/islands-runs').rstrip('/')}/{out}"


if __name__ == "__main__":
    run_program(app)
