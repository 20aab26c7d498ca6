"""What a submitted job runs on the cluster: `python -m islands.service.cluster.entry COMMAND`."""

import json
import os
import shutil
import tempfile
from contextlib import chdir
from importlib.metadata import version
from pathlib import Path
from typing import Any

import typer

from fuzzycore.errors import InputError, unknown
from islands.service.cluster.fetching import log_line, run_files
from islands.service.console.program import run_program
from islands.service.runs.listing import PastRun, past_runs
from islands.service.runs.storage import Store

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
        job = None if "study" in request else make_job(request["job"] | {"address": "auto"})
    if job is None:
        return _study(request, out)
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


def _study(request: dict[str, Any], out: str) -> None:
    from islands.service.console.study_display import run_and_print
    from islands.service.runs.monitoring import Monitoring
    from islands.service.studies.running import StudySettings
    from islands.service.studies.sweep import Study

    given = {key: request[key] for key in ("overwrite", "resume", "workers", "copies")}
    settings = StudySettings(
        address="auto", monitoring=Monitoring(name=request["name"]), submission=request["id"], **given
    )
    run_and_print(Study(**request["study"]), out, settings)


@app.command()
def send(out: str, submission: str) -> None:
    """Print a run's files to the log, from which `Cluster.fetch` reads them."""
    print(log_line(run_files(_located(out), submission)))


@app.command()
def send_past(name: str) -> None:
    """Do the same for a job that Ray has forgotten. `name` is its folder, or else the job's name."""
    location = _located(name)
    if not Store(location).exists():
        folders = {job: run.folder for run in _past_runs("") for job in (run.folder, *run.jobs)}
        if name not in folders:
            raise (
                unknown("job or run", name, reversed(folders))
                if folders
                else InputError("The cluster has no runs.")
            )
        location = _located(folders[name])
    print(log_line(run_files(location)))


@app.command()
def runs(folder: str) -> None:
    """Print the runs in a folder to the log, from which `Cluster.runs` reads them."""
    print(log_line({"runs.json": json.dumps(_past_runs(folder)).encode()}))


def _past_runs(folder: str) -> list[PastRun]:
    """ISLANDS_RUNS itself is absent until the first job."""
    return past_runs(_located(folder)) if folder or Store(_located("")).exists() else []


def _located(out: str) -> str:
    """The run folder's location. A relative path goes under ISLANDS_RUNS, since Ray deletes a job's working folder."""
    if "://" in out or out.startswith(("/", "~")):
        return out
    return f"{os.environ.get('ISLANDS_RUNS', '~/islands-runs').rstrip('/')}/{out}"


if __name__ == "__main__":
    run_program(app)
