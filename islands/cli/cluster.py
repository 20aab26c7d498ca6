"""The commands for jobs on a shared cluster."""

import sys
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from fuzzycore.errors import InputError
from fuzzycore.quoting import printable
from islands.cli import options as o
from islands.cli.flags import Flags

if TYPE_CHECKING:
    from islands.service.cluster.client import Cluster, Status

Url = Annotated[
    str | None,
    Option("--address", metavar="URL", envvar="RAY_API_SERVER_ADDRESS", help="The Ray dashboard's URL."),
]
Name = Annotated[str, Argument(metavar="JOB", help="The name that submit printed.")]
_ON_A_CLUSTER = {"workers": "The most workers to use. Unset, one for each island or member."}


def submit(
    job: o.JobFile,
    changes: Annotated[
        o.Options, Flags(("seed", "epochs", "time", "evaluations", "workers"), meanings=_ON_A_CLUSTER)
    ],
    address: Url = None,
    out: Annotated[
        str | None,
        Option(metavar="RUN", help="s3://..., or a folder on the cluster. [default: the job's name]"),
    ] = None,
    name: Annotated[str | None, Option(help="The job's name. [default: from the file's]")] = None,
    overwrite: o.Overwrite = False,
    resume: o.Resume = False,
    files: Annotated[
        list[Path] | None, Option("--with", exists=True, help="Another file or folder that your code needs.")
    ] = None,
    follow: Annotated[bool, Option("--follow", help="Print the log until the job ends.")] = False,
) -> None:
    """Check a job or a study, send it to a Ray cluster, and print its name."""
    cluster = _cluster(address)
    name = cluster.submit(
        job, out, name=name, overwrite=overwrite, resume=resume, files=files or (), **changes
    )
    print(name, flush=True)
    if follow:
        _follow(cluster, name, to_stderr=True)


def jobs(address: Url = None) -> None:
    """List a cluster's jobs."""
    lines = [("job", "state", "started", "seconds", "run folder")] + [
        (job.name, job.state, f"{job.started.astimezone():%Y-%m-%d %H:%M}", f"{job.seconds:.0f}", job.out)
        for job in _cluster(address).jobs()
    ]
    _print_columns(lines)


def runs(
    location: Annotated[
        str | None,
        Argument(
            metavar="FOLDER", help="A folder or a URL. [default: the cluster's runs, or else this folder]"
        ),
    ] = None,
    address: Url = None,
) -> None:
    """List the past runs and studies in a folder, in a bucket or on a cluster."""
    from islands.service.runs.listing import past_runs

    found = _cluster(address).runs() if address and not location else past_runs(location or ".")
    lines = [("folder", "task", "state", "written", "jobs", "subject")]
    for run in found:
        written = run.written and f"{datetime.fromisoformat(run.written).astimezone():%Y-%m-%d %H:%M}"
        lines.append((run.folder, run.task, run.state, written, ",".join(run.jobs), run.subject))
    _print_columns(lines)


def status(job: Name, address: Url = None) -> None:
    """Print a job's state and its latest progress. Exits with 1 if it failed."""
    cluster = _cluster(address)
    found = cluster.status(job)
    print(printable(f"{job}: {found.state} after {found.seconds:.0f} s, in {found.out}"))
    progress = [
        line for line in cluster.logs(job).splitlines() if line.startswith(("epoch ", "member ", "Waiting "))
    ]
    if progress and not found.ended:
        print(printable(progress[-1]))
    _exit_if_failed(found)


def logs(
    job: Name,
    address: Url = None,
    follow: Annotated[bool, Option("--follow", "-f", help="Go on until the job ends.")] = False,
) -> None:
    """Print a job's log."""
    if follow:
        _follow(_cluster(address), job, to_stderr=False)
    else:
        print(_printable_lines(_cluster(address).logs(job)), end="")


def stop(job: Name, address: Url = None) -> None:
    """Stop a job, and wait until it has written its front so far."""
    print(f"{job}: {_cluster(address).stop(job).state}")


def fetch(
    job: Annotated[
        str,
        Argument(
            metavar="JOB", help="A job's name, a folder that `runs` lists, or a URL such as s3://bucket/run."
        ),
    ],
    address: Url = None,
    out: Annotated[
        str | None, Option(metavar="RUN", help="The folder to write. [default: the job's name]")
    ] = None,
    overwrite: o.Overwrite = False,
) -> None:
    """Copy a job's run folder or study to this machine."""
    from islands.service.cluster.fetching import copy_run

    out = out or job.rstrip("/").rpartition("/")[2]
    if "://" in job or (not address and Path(job).is_dir()):
        copy_run(job, out, overwrite)
    else:
        _cluster(address).fetch(job, out, overwrite)
    print(f"Wrote {out}", file=sys.stderr)


def _print_columns(lines: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print(printable("  ".join(map(str.ljust, line, widths)).rstrip()))


def _cluster(address: str | None) -> "Cluster":
    from islands.service.cluster.client import Cluster

    if not address:
        raise InputError("Name the cluster with --address, such as --address http://127.0.0.1:8265.")
    return Cluster(address)


def _follow(cluster: "Cluster", job: str, to_stderr: bool) -> None:
    for piece in cluster.follow(job):
        print(_printable_lines(piece), end="", flush=True, file=sys.stderr if to_stderr else sys.stdout)
    _exit_if_failed(cluster.wait(job))


def _printable_lines(log: str) -> str:
    return "\n".join(map(printable, log.split("\n")))


def _exit_if_failed(found: "Status") -> None:
    if found.error:
        print(printable(f"Error: {found.name} failed: {found.error}"), file=sys.stderr)
        raise typer.Exit(1)
